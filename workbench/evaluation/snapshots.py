"""Rankings kept from earlier days, and how they all measure by today's judgments."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from workbench.errors import WorkbenchError, unknown
from workbench.evaluation.auditing.stretches import find_stretches
from workbench.evaluation.comparing.comparison import Comparison
from workbench.evaluation.experiment import Experiment
from workbench.evaluation.measuring.judged_ranks import JudgedRanks
from workbench.evaluation.measuring.measures import DEPTH, Measure
from workbench.evaluation.measuring.scores import Scores
from workbench.evaluation.records import read_record, text_digest, write_record
from workbench.evaluation.systems.run_files import RunFile, run_file
from workbench.evaluation.systems.system import System
from workbench.judgments.model import Anchor, Judgment, Query
from workbench.passages.grades import span_of
from workbench.progress import Progress, quiet
from workbench.ranking.collection import Collection
from workbench.ranking.document import Document
from workbench.ranking.placing import Placer
from workbench.ranking.ranker import Ranking
from workbench.settings.syntax import SNAPSHOT

_HEADING = """A snapshot of a ranking. Its results are in the run file of the same name.
Each query that it was asked is listed with a digest of its text, and so are the documents that
were judged or near the top, which may be renamed later."""
_REMEMBERED_DEPTH = 20

OpenCorpus = Callable[[], Collection | None]


@dataclass(frozen=True)
class SnapshotRecord:
    """When and why a snapshot was taken, and of what."""

    note: str
    taken: datetime
    system: str
    depth: int
    queries: Mapping[str, str]
    texts: Mapping[str, str]  # by document id, digests of its fingerprints, between spaces
    anchors: Mapping[str, Anchor] = field(default_factory=dict)  # of the passages near the top
    passages: tuple[int, ...] = ()  # their size and overlap, if a setting cut them


class Snapshot(System):
    """A system's results on the day that they were kept. They are read when first needed."""

    stored = True

    def __init__(self, path: Path, number: int, corpus: OpenCorpus = lambda: None) -> None:
        self.record = read_record(path, SnapshotRecord)
        self.name = f"{SNAPSHOT}{number}"
        self.number = number
        self._path = path
        self._corpus = corpus

    def corpus(self) -> Collection | None:
        return self._corpus()

    @property
    def date(self) -> str:
        return f"{self.record.taken.astimezone():%Y-%m-%d %H:%M}"

    @property
    def title(self) -> str:
        return f"{self.name} ({self.record.note}, {self.date})"

    @property
    def cutting(self) -> Hashable:
        return self.record.passages or super().cutting

    def was_asked(self, query: Query) -> bool:
        """A query whose text has been edited since is another query."""
        return self.record.queries.get(query.id) == text_digest(query)

    def check(self, queries: Sequence[Query]) -> list[str]:
        if self.record.depth >= DEPTH:
            return []
        return [f"{self.name} kept only the top {self.record.depth:,}, so deeper measures are low."]

    def rankings(self, queries: Sequence[Query], depth: int) -> Iterator[Ranking]:
        for query, ranking in zip(queries, self._run.rankings(queries, depth), strict=True):
            if new_ids := self._new_ids(query):
                pairs = [(new_ids.get(doc_id, doc_id), score) for doc_id, score in ranking.pairs()]
                ranking = Ranking.of(pairs)
            yield ranking

    def judged_ranks(
        self, queries: Sequence[Query], measures: Sequence[Measure], progress: Progress
    ) -> JudgedRanks:
        if any(map(self._new_ids, queries)):
            return super().judged_ranks(queries, measures, progress)
        return self._run.judged_ranks(queries, measures, progress)

    def _new_ids(self, query: Query) -> dict[str, str]:
        """Grades follow their texts to other ids, so the results that had those texts must too."""
        if self.record.anchors and self._passages_now is not None:
            return self._passages_now
        new_ids = {}
        for target, details in query.details.items():
            old_ids = self._ids_by_text.get(_digest(details.get("fingerprint", "")), [])
            if len(old_ids) == 1 and target not in old_ids:
                new_ids[old_ids[0]] = target
        return {target: f"{target} (former text)" for target in new_ids.values()} | new_ids

    @cached_property
    def _passages_now(self) -> dict[str, str] | None:
        """The new ids of the passages whose text has moved, if the corpus is at hand."""
        if not (collection := self.corpus()):
            return None
        kept = [Judgment(old, 0, anchor=anchor) for old, anchor in self.record.anchors.items()]
        new_ids = {}
        for judgment, place in find_stretches(kept, collection).items():
            span = place.span if place else span_of(judgment.target)
            new_ids[judgment.target] = span.id if place else f"(former text) {span.id}"
        return {old: new for old, new in new_ids.items() if old != new}

    @cached_property
    def _ids_by_text(self) -> dict[str, list[str]]:
        ids = defaultdict(list)
        for doc_id, digests in self.record.texts.items():
            for digest in digests.split():
                ids[digest].append(doc_id)
        return ids

    @cached_property
    def _run(self) -> RunFile:
        return RunFile.read(str(_run_path(self._path)), placer=Placer(self._corpus))


class HistoryRow(NamedTuple):
    """One system of the history, and how today's compares with it on the lead measure."""

    system: System
    scores: Scores
    comparison: Comparison | None  # None in the last row, which is today's


def take_snapshot(
    folder: Path,
    system: System,
    queries: Sequence[Query],
    note: str,
    depth: int = DEPTH,
    progress: Progress = quiet,
) -> Snapshot:
    if not note.strip():
        raise WorkbenchError("a snapshot needs a note, such as 'before the new synonyms'.")
    taken = datetime.now(UTC)
    words = "-".join(re.findall(r"[a-z0-9]+", note.lower()))[:40]
    path = folder / f"{taken:%Y%m%d-%H%M%S-%f}-{words}.snapshot.toml"
    with run_file(_run_path(path)) as file:
        if not any(system.write(file, queries, depth, progress)):
            raise WorkbenchError(f"{system.name} has no results for any query. Nothing is kept.")
    asked = {query.id: text_digest(query) for query in queries}
    rankings = RunFile.read(str(_run_path(path))).rankings(queries, _REMEMBERED_DEPTH)
    corpus = system.corpus()
    top_ids = sorted({doc_id for ranking in rankings for doc_id in ranking.doc_ids})
    tops = list(corpus.documents(top_ids).values()) if corpus else []
    anchors = {passage.id: anchor for passage in tops if (anchor := passage.anchor)}
    texts = _texts(tops, queries)
    passages = tuple(system.tunable.setting.passages or ()) if system.tunable else ()
    record = SnapshotRecord(
        note.strip(), taken, system.title, depth, asked, texts, anchors, passages
    )
    # The record comes last, so that an interrupted snapshot is never listed.
    write_record(path, record, _HEADING)
    return Snapshot(path, _paths(folder).index(path) + 1, system.corpus)


def read_snapshots(folder: Path, corpus: OpenCorpus) -> list[Snapshot]:
    """Oldest first."""
    return [Snapshot(path, number, corpus) for number, path in enumerate(_paths(folder), 1)]


def snapshot_named(folder: Path, name: str, corpus: OpenCorpus) -> Snapshot:
    """`snapshot:2`, or `snapshot:NOTE` for the latest with that note."""
    snapshots = read_snapshots(folder, corpus)
    if not snapshots:
        raise WorkbenchError("there are no snapshots yet. Take one with `workbench snapshot NOTE`.")
    known = {SNAPSHOT + s.record.note: s for s in snapshots} | {s.name: s for s in snapshots}
    if name not in known:
        raise WorkbenchError(unknown("snapshot", name, known))
    return known[name]


def history(
    experiment: Experiment,
    snapshots: Sequence[Snapshot],
    today: System,
    measures: Sequence[Measure],
    lead: Measure,
    progress: Progress = quiet,
) -> list[HistoryRow]:
    """Every row is measured on the same queries, or else the trend would mean nothing."""
    scores = experiment.each_scores([*snapshots, today], measures, progress)
    rows = []
    for snapshot, before in zip(snapshots, scores, strict=False):
        [comparison] = experiment.compare_scores((snapshot, today), before, scores[-1], [lead])
        rows.append(HistoryRow(snapshot, before, comparison))
    return [*rows, HistoryRow(today, scores[-1], None)]


def _texts(tops: Sequence[Document], queries: Sequence[Query]) -> dict[str, str]:
    """The fingerprints that the documents' grades have, or would have if they were judged now."""
    fingerprints = defaultdict(set)
    for query in queries:
        for target, details in query.details.items():
            if "fingerprint" in details:
                fingerprints[target].add(details["fingerprint"])
    for document in tops:
        fingerprints[document.id].add(document.fingerprint)
    return {doc: " ".join(sorted(map(_digest, fingerprints[doc]))) for doc in sorted(fingerprints)}


def _digest(fingerprint: str) -> str:
    return hashlib.sha256(fingerprint.encode(errors="replace")).hexdigest()[:12]


def _paths(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.snapshot.toml"))


def _run_path(record_path: Path) -> Path:
    return record_path.with_name(record_path.name.replace(".snapshot.toml", ".run.gz"))
