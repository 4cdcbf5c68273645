"""What tuned a setting, kept so that later comparisons do not trust the queries that chose it.

A record has the values that cross-validation chose for each fold. With them, any measure can be
taken again with every query ranked by values that it had no say in, whatever the grades are now.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError
from workbench.evaluation.measuring.scores import Scores
from workbench.evaluation.records import read_record, text_digest, write_record
from workbench.evaluation.systems.setting import SettingSystem
from workbench.evaluation.systems.system import System
from workbench.judgments.model import Query
from workbench.settings.setting import Setting
from workbench.settings.syntax import Changes, from_table, to_table, to_text

_HEADING = """The queries that tuned these values. Commit it with workbench.toml.
Each fold has digests of its queries' texts, and the values that the other folds chose."""

TunedKeys = frozenset[tuple[int, str]]  # each a record's number and a key that it tuned


@dataclass(frozen=True)
class Fold:
    """Some of the queries, and the values that were best for all the others."""

    values: Mapping[str, Any]
    queries: str  # their digests, between spaces


@dataclass(frozen=True)
class TuningRecord:
    """The values that tuning chose on all its queries, and those that it chose without each."""

    measure: str
    changed: Sequence[str]  # the keys whose values differ from those that tuning started with
    values: Mapping[str, Any]
    folds: Sequence[Fold]

    @classmethod
    def of(
        cls,
        measure: str,
        start: Setting,
        best: Setting,
        folds: Sequence[tuple[Setting, Sequence[Query]]],
    ) -> "TuningRecord | None":
        """None if tuning changed nothing. Each fold comes with the setting chosen without it."""
        if best == start:
            return None
        chosen = [best, *(setting for setting, _ in folds)]
        keys = sorted({key for setting in chosen for key in setting.changes_from(start)})
        return cls(
            measure,
            sorted(best.changes_from(start)),
            {key: best[key] for key in keys},
            [
                Fold(
                    {key: setting[key] for key in keys}, " ".join(sorted(map(text_digest, queries)))
                )
                for setting, queries in folds
            ],
        )

    def tuned(self, setting: Setting) -> list[str]:
        """The keys at which a setting has the tuned values, if it has kept most of the changes."""
        kept = [key for key, value in self.values.items() if setting[key] == value]
        return kept if len(set(kept).intersection(self.changed)) > len(self.changed) / 2 else []


class HeldOut:
    """A project's tunings, and the held-out scores that they have given so far."""

    def __init__(self, records: Sequence[TuningRecord]) -> None:
        self._records = records
        # Each measure, each tag and each step of a slider asks for the same scores again.
        self._scores: dict[Hashable, Scores | None] = {}

    def sides(
        self, systems: Sequence[System], scores: Sequence[Scores], difference: float
    ) -> list[Scores] | None:
        """The two systems' held-out scores, if these queries tuned the one that is ahead."""
        tuned_by = [self._tuning(system) for system in systems]
        # Values that both sides share flatter neither.
        own = tuned_by[0] - tuned_by[1], tuned_by[1] - tuned_by[0]
        ahead = 1 if difference > 0 else 0
        if not (difference and own[ahead]):
            return None
        held = [self._of(*side) for side in zip(systems, own, scores, strict=True)]
        if held[ahead] is None:
            return None
        return [held_out or measured for held_out, measured in zip(held, scores, strict=True)]

    def _tuning(self, system: System) -> TunedKeys:
        if not system.tunable:
            return frozenset()
        setting = system.tunable.setting
        numbered = enumerate(self._records)
        return frozenset((n, key) for n, record in numbered for key in record.tuned(setting))

    def _of(self, system: System, tuned: TunedKeys, scores: Scores) -> Scores | None:
        if not (system.tunable and tuned):
            return None
        asked = system, tuned, tuple(scores.measures), len(scores.queries)
        if asked not in self._scores:
            self._scores[asked] = _held_out_scores(system.tunable, self._changes(tuned), scores)
        return self._scores[asked]

    def _changes(self, tuned: TunedKeys) -> dict[str, dict[str, Any]]:
        """By the digest of each query that tuned these keys, the values chosen without it."""
        changes: dict[str, dict[str, Any]] = defaultdict(dict)
        for number, key in sorted(tuned):
            for fold in self._records[number].folds:
                for digest in fold.queries.split():
                    changes[digest][key] = fold.values.get(key)
        return changes


def _held_out_scores(
    system: SettingSystem, changes: Mapping[str, Changes], scores: Scores
) -> Scores | None:
    """The scores with each query that tuned the system held out, or None if none of them did."""
    columns: dict[str, list[int]] = defaultdict(list)  # by the values that rank them
    for column, query in enumerate(scores.queries):
        if (digest := text_digest(query)) in changes:
            columns[to_text(changes[digest])].append(column)
    if not columns:
        return None
    values = scores.values.copy()
    for chosen in columns.values():
        queries = [scores.queries[column] for column in chosen]
        variant = system.changed(changes[text_digest(queries[0])])
        values[:, chosen] = variant.scores(queries, scores.measures).values
    return replace(scores, values=values)


def read_tunings(folder: Path, root: Path) -> list[TuningRecord]:
    """`root` is the project's folder, from which the paths in a record start."""
    records = []
    for path in sorted(folder.glob("tuning-*.toml")):
        stored = read_record(path, TuningRecord)
        try:
            records.append(_converted(stored, from_table, root))
        except WorkbenchError as error:
            raise WorkbenchError(f"{error} Restore this file, or delete it.", path) from None
    return records


def write_tuning(record: TuningRecord, folder: Path, root: Path) -> Path:
    """Tunings that reach the same values on other queries each have a file."""
    stored = _converted(record, to_table, root)
    queries = sorted(digest for fold in record.folds for digest in fold.queries.split())
    name = hashlib.sha256(repr((stored.values, queries)).encode()).hexdigest()[:12]
    path = folder / f"tuning-{name}.toml"
    write_record(path, stored, _HEADING)
    return path


def _converted(
    record: TuningRecord, convert: Callable[[Changes, Path], Changes], root: Path
) -> TuningRecord:
    """In its file, a record's values are written as in workbench.toml."""
    folds = [replace(fold, values=convert(fold.values, root)) for fold in record.folds]
    return replace(record, values=convert(record.values, root), folds=folds)
