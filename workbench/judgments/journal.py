"""The grades that a judgments file has held, so that those it loses can be restored.

A checkout, a stash or an editor's stale buffer can take grades out of the file. The journal lives
in the user's state folder, outlasts the app, and never writes to the judgments file itself.
"""

import hashlib
import json
import os
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.files import state_folder
from workbench.judgments.change import Change, id_among, ids_by_text, same_query
from workbench.judgments.model import Judgment, Query, attributes, query_key
from workbench.judgments.toml import from_content, plain, plain_grade

_KEEP_SECONDS = 90 * 24 * 3600


@dataclass(frozen=True)
class LostGrade:
    """A judgment that the file held, and no longer does."""

    query: Query  # without grades, and with the id that it would be restored under
    former_id: str  # the id that the query had
    judgment: Judgment
    current: float | None  # the grade that the file has in its place
    disputed: bool  # whether that is a new grade from elsewhere, and not one that this replaced

    def was_in(self, queries: Mapping[str, Query]) -> bool:
        """Whether an earlier version of the file held this grade."""
        held = queries.get(self.former_id)
        if held is None or not same_query(held, self.query):
            return False
        return held.grades.get(self.judgment.target) == self.judgment.grade


@dataclass
class _History:
    """One query with its last judgments, and the grades that each target had before."""

    query: Query
    earlier: dict[str, set[float]] = field(default_factory=dict)


class Journal:
    """A log of changes, shared by the user's workbenches. Saving goes on if it cannot be kept."""

    def __init__(self, path: Path) -> None:
        self._histories: dict[tuple[str, str], _History] = {}
        self._replaced: defaultdict[str, set[str]] = defaultdict(set)  # targets, by query id
        self._file: Path | None = None
        self._offset = 0
        with suppress(OSError):
            folder = state_folder() / "grades"
            folder.mkdir(mode=0o700, exist_ok=True)
            self._file = folder / hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:32]
            for journal in folder.iterdir():
                if journal.stat().st_mtime < time.time() - _KEEP_SECONDS:
                    journal.unlink()

    def record(self, changes: Iterable[Change]) -> None:
        """Add changes that a workbench has made on purpose."""
        lines = [_to_json(change) for change in changes]
        self._catch_up()
        if self._file and lines:
            with suppress(OSError), self._file.open("ab") as file:
                # The first line break ends any half line that a killed writer has left.
                file.write("\n".join(["", *lines, ""]).encode())
        for line in lines:
            self._replay(line)

    def keep_dropped(self, changes: Iterable[Change]) -> None:
        """Add the judgments that an outside change took away, unless a workbench cleared them."""
        self._catch_up()
        additions = []
        for change in changes:
            if change.before is None:
                continue
            dropped = change.before.without(self._replaced[change.query_id])
            if change.after and _key(change.after) == _key(dropped):
                dropped = dropped.without(change.after.grades)
            if history := self._histories.get(_key(dropped)):
                dropped = dropped.without(history.query.grades)
            if dropped.grades and not _is_reworded(dropped, change.after):
                additions.append(Change(None, dropped))
        self.record(additions)

    def lost(self, queries: Mapping[str, Query]) -> list[LostGrade]:
        """The judgments that `queries` lacks, or has another grade for."""
        self._catch_up()
        queries = dict(queries)
        by_text = ids_by_text(queries)
        lost = []
        for history in self._histories.values():
            known = history.query
            if not known.grades or _is_reworded(known, queries.get(known.id)):
                continue
            query = replace(known.ungraded(), id=id_among(queries, known, by_text))
            if query.id != known.id and (successor := self._histories.get(_key(query))):
                # Grades that were restored under another id have their history there now.
                known = known.without([*successor.query.grades, *successor.earlier])
            held = queries.setdefault(query.id, query).grades
            for target, grade in known.grades.items():
                current = held.get(target)
                if current != grade and (judgment := known.judgment(target)):
                    disputed = current not in (None, *history.earlier.get(target, ()))
                    lost.append(LostGrade(query, known.id, judgment, current, disputed))
        return lost

    def forget(self, lost: Iterable[LostGrade]) -> None:
        """Treat these grades as cleared on purpose."""
        changes = []
        for grade in lost:
            query = replace(grade.query, id=grade.former_id)
            changes.append(Change(query.with_judgments([grade.judgment]), query))
        self.record(changes)

    def _catch_up(self) -> None:
        """Read what has been added since the last call. Replaying a line twice does no harm."""
        if self._file is None:
            return
        lines = []
        with suppress(OSError), self._file.open("rb") as file:
            if file.seek(0, os.SEEK_END) < self._offset:  # it was removed, and begun again
                self._offset = 0
            file.seek(self._offset)
            lines = [line for line in file if line.endswith(b"\n")]
        self._offset += sum(map(len, lines))
        for line in filter(bytes.strip, lines):
            self._replay(line)

    def _replay(self, line: str | bytes) -> None:
        try:
            before, after = map(_from_json, json.loads(line))
        except (ValueError, TypeError, WorkbenchError):
            return
        query = after or before
        if query is None:
            return
        history = self._histories.setdefault(_key(before or query), _History(query.ungraded()))
        known = history.query
        if before:
            known = known.without(before.grades)
            self._replaced[before.id].update(before.grades)
            for target, grade in before.grades.items():
                history.earlier.setdefault(target, set()).add(grade)
        history.query = replace(query, grades=known.grades, details=known.details)
        if after:
            history.query = history.query.with_judgments(after.judgments())
        if before and _key(before) != _key(query):
            self._histories[_key(query)] = self._histories.pop(_key(before))


def _key(query: Query) -> tuple[str, str]:
    """Two branches may use one id for different queries."""
    return query.id, query_key(query.text)


def _is_reworded(query: Query, holder: Query | None) -> bool:
    """Whether the query that now has this id holds all of these grades, whatever its text."""
    return holder is not None and query.grades.items() <= holder.grades.items()


def _to_json(change: Change) -> str:
    """Both sides of a change as their tables in a file, with only the judgments that differ."""
    sides: list[object] = []
    for query in (change.before, change.after):
        if query is None:
            sides.append(None)
            continue
        grades = {t: plain_grade(query.grades[t]) for t in change.targets if t in query.grades}
        details = {target: query.details[target] for target in grades if target in query.details}
        sides.append({query.id: plain({**attributes(query), "grades": grades, "details": details})})
    return json.dumps(sides)


def _from_json(side: object) -> Query | None:
    if side is None:
        return None
    [query] = from_content({"queries": side}, Path()).queries.values()
    return query
