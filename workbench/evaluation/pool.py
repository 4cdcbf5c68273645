"""Judged queries' candidates, gathered once and then measured at any setting in a region."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from workbench.arrays import Floats, Ints
from workbench.evaluation.found import Found
from workbench.evaluation.measures import Measure
from workbench.evaluation.scores import Evaluator, Scores
from workbench.judgments.model import Query
from workbench.ranking.candidates import Candidates
from workbench.ranking.setting import Region, Setting
from workbench.ranking.source import Source

Progress = Callable[[float], None]


def quiet(done: float) -> None:
    """Progress that nobody watches."""


class Group(NamedTuple):
    """Consecutive queries."""

    candidates: Candidates
    grades: Floats  # by cell; NaN where unjudged
    retrieved: Ints
    depth: int

    def found(self, setting: Setting) -> Found:
        order, starts = self.candidates.top(self.candidates.scores(setting), self.depth)
        grades = self.grades.take(order)
        places = (grades == grades).nonzero()[0]
        rows = np.arange(len(self.retrieved)).repeat(np.diff(places.searchsorted(starts)))
        return Found(rows, places + 1 - starts.take(rows), grades.take(places), self.retrieved)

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


class Pool:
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
        self._groups = [group.narrowed(region) for group in gathered]

    def scores(self, setting: Setting) -> Scores:
        found = Found.joined([group.found(setting) for group in self._groups])
        return self._evaluator.scores(found)
