"""Judged queries' candidates, gathered once and then measured at any setting in a region."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from workbench.arrays import Floats, Ints
from workbench.evaluation.judged_ranks import JudgedRanks
from workbench.evaluation.measures import Measure
from workbench.evaluation.scores import Evaluator, Scores
from workbench.judgments.model import Query
from workbench.progress import Progress, quiet
from workbench.ranking.candidates import Candidates
from workbench.ranking.source import Source
from workbench.settings.setting import Region, Setting
from workbench.threads import THREADS, in_threads

THREAD_CELLS = 20_000  # a group this large is worth handing to a thread


class Group(NamedTuple):
    """Consecutive queries."""

    candidates: Candidates
    grades: Floats  # by cell; NaN where unjudged
    retrieved: Ints
    depth: int

    def found(self, setting: Setting) -> JudgedRanks:
        order, starts = self.candidates.top(self.candidates.scores(setting), self.depth)
        grades = self.grades.take(order)
        places = (grades == grades).nonzero()[0]
        rows = np.arange(len(self.retrieved)).repeat(np.diff(places.searchsorted(starts)))
        return JudgedRanks(
            rows, places + 1 - starts.take(rows), grades.take(places), self.retrieved
        )

    def narrowed(self, region: Region) -> "Group":
        candidates, cells = self.candidates.narrowed(region, self.depth, ~np.isnan(self.grades))
        return self._replace(candidates=candidates, grades=self.grades[cells])


def groups(
    source: Source, queries: Sequence[Query], region: Region, depth: int, progress: Progress
) -> Iterator[Group]:
    done = 0
    for candidates in source.candidates([query.text for query in queries], region, depth):
        retrieved = np.diff(candidates.starts)
        judged = [query.grades for query in queries[done : done + len(retrieved)]]
        yield Group(candidates, candidates.grades(judged), retrieved, depth)
        done += len(retrieved)
        progress(done / len(queries))


class CandidateCache:
    def __init__(
        self,
        source: Source,
        queries: Sequence[Query],
        measures: Sequence[Measure],
        region: Region,
        progress: Progress = quiet,
    ) -> None:
        self.source, self.queries, self.region = source, queries, region
        self._evaluator = Evaluator(queries, measures)
        gathered = groups(source, queries, region, self._evaluator.depth, progress)
        kept = [group.narrowed(region) for group in gathered]
        large = sum(len(group.grades) for group in kept) > THREAD_CELLS * len(kept)
        size = -(-len(kept) // THREADS) if large else len(kept) or 1
        self._shares = [kept[at : at + size] for at in range(0, len(kept), size)]

    def scores(self, setting: Setting) -> Scores:
        def found(share: list[Group]) -> JudgedRanks:
            return JudgedRanks.joined([group.found(setting) for group in share])

        each = in_threads if len(self._shares) > 1 else map
        return self._evaluator.scores(JudgedRanks.joined(list(each(found, self._shares))))
