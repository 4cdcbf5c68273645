"""A run file as a system, and writing one where it can replace nothing else."""

import gzip
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

import numpy as np

from workbench.errors import WorkbenchError
from workbench.evaluation.measuring.graded_results import by_id
from workbench.evaluation.measuring.judged_ranks import JudgedRanks
from workbench.evaluation.measuring.measures import Measure
from workbench.evaluation.systems.system import System
from workbench.files import replacing
from workbench.formats.options import DEFAULTS, ReadOptions
from workbench.formats.textfile import TextFile
from workbench.judgments.model import Query
from workbench.progress import Progress
from workbench.ranking.collection import Collection
from workbench.ranking.placing import JudgedTargets, Placer
from workbench.ranking.ranker import Ranking

if TYPE_CHECKING:
    from workbench.formats.run import Run

_RUN_START = re.compile(r"\Z|\S+[ \t]+Q0([ \t]+\S+){4}\n")


class RunFile(System):
    """Rankings that another program made, read from a file."""

    stored = True

    def __init__(self, run: "Run", name: str, placer: Placer | None = None) -> None:
        self.run = run
        self.name = name
        self._placer = placer or Placer()
        self._has_chunks = bool(run.chunks) or self._placer.own_ids

    @classmethod
    def read(
        cls, path: str, options: ReadOptions = DEFAULTS, placer: Placer | None = None
    ) -> "RunFile":
        from workbench.formats.runs import read_run

        return cls(read_run(path, options), "standard input" if path == "-" else path, placer)

    @property
    def tag(self) -> str:
        return self.run.tag

    def rankings(self, queries: Sequence[Query], depth: int) -> Iterator[Ranking]:
        own_ids = map(self.run.id_of, queries)
        if not self._has_chunks:
            return (Ranking.of(self.run.ranking(own_id, depth)) for own_id in own_ids)
        judged = JudgedTargets(queries)
        return (self._placer.ranking(self.run, own_id, judged).top(depth) for own_id in own_ids)

    def corpus(self) -> Collection | None:
        return self._placer.corpus()

    def caveats(self, queries: Sequence[Query]) -> list[str]:
        return self._placer.notes(self.name)

    def judged_ranks(
        self, queries: Sequence[Query], measures: Sequence[Measure], progress: Progress
    ) -> JudgedRanks:
        if self._has_chunks or not by_id(queries, measures, self.returns_passages(queries)):
            return super().judged_ranks(queries, measures, progress)
        own_ids = list(map(self.run.id_of, queries))
        query_ids = [own for own, q in zip(own_ids, queries, strict=True) for _ in q.grades]
        ranks = self.run.ranks(query_ids, [doc_id for query in queries for doc_id in query.grades])
        return JudgedRanks.at(queries, ranks, np.array(list(map(self.run.retrieved, own_ids))))

    def check(self, queries: Sequence[Query]) -> list[str]:
        own = self.run.query_ids
        shared = len(set(map(self.run.id_of, queries)).intersection(own))
        if not shared:
            raise WorkbenchError(
                f"the run and the judgments share no query: the run has ids like {own[0]!r}, "
                f"and the judgments like {queries[0].id!r}.",
                self.name,
            )
        if extra := len(own) - shared:
            return [f"{self.name}: its queries that have no judgments, left out: {extra:,}."]
        return []


@contextmanager
def run_file(path: Path) -> Iterator[TextIO]:
    """Yield a file to write a run to. It takes the place of an earlier run, and of nothing else."""
    if path.suffix.lower() == ".toml":
        raise WorkbenchError("TOML is for judgments and settings. Choose another name.", path)
    if path.exists() and not _holds_run(path):
        raise WorkbenchError("exists, and is not a run. Choose another name.", path)
    with replacing(path) as file:
        packed = path.suffix.lower() == ".gz"
        stream = gzip.GzipFile("", "wb", 6, file, mtime=0) if packed else file
        text = io.TextIOWrapper(stream, "utf-8", newline="")
        try:
            yield text
        finally:
            text.close() if packed else text.detach()


def _holds_run(path: Path) -> bool:
    with suppress(WorkbenchError):
        return path.is_file() and bool(_RUN_START.match(TextFile(path.absolute()).head))
    return False
