"""Judged queries' candidates, gathered once and then measured at any setting in a region."""

from collections.abc import Iterator, Sequence
from math import ceil
from typing import NamedTuple

import numpy as np

from workbench.arrays import Floats, Ints
from workbench.evaluation.judged_ranks import JudgedRanks
from workbench.evaluation.measures import Measure
from workbench.evaluation.scores import Evaluator, Scores
from workbench.judgments.model import Query
from workbench.progress import Progress, quiet
from workbench.ranking.candidates import Candidates
from workbench.ranking.ranker import Ranker
from workbench.settings.region import Region
from workbench.settings.setting import Setting
from workbench.threads import THREADS, in_threads

THREAD_CELLS = 20_000  # a group this large is worth handing to a thread
_OWN = -np.inf  # in place of a grade, marks the document that is the query itself


class Group(NamedTuple):
    """The candidates and grades of several queries, packed so that one call rescores them."""

    candidates: Candidates
    grades: Floats  # by cell; NaN where unjudged
    dropped: Ints  # by query, the results that narrowing left out
    depth: int
    has_own: bool = False  # whether a query is itself among the documents

    def judged_ranks(self, setting: Setting) -> JudgedRanks:
        order, starts = self.candidates.top(self.candidates.scores(setting), self.depth)
        grades = self.grades.take(order)
        judged = np.flatnonzero(~np.isnan(grades))
        judged_by_query = np.diff(judged.searchsorted(starts))
        rows = np.arange(len(self.dropped)).repeat(judged_by_query)
        ranks = judged + 1 - starts.take(rows)
        ranked = JudgedRanks(rows, ranks, grades.take(judged), np.diff(starts) + self.dropped)
        return ranked.removing(ranked.grades == _OWN) if self.has_own else ranked

    def narrowed(self, region: Region) -> "Group":
        """Without the candidates that cannot change a judged document's rank in the region."""
        candidates, cells = self.candidates.narrowed(region, self.depth, ~np.isnan(self.grades))
        dropped = self.dropped + np.diff(self.candidates.starts) - np.diff(candidates.starts)
        return self._replace(candidates=candidates, grades=self.grades[cells], dropped=dropped)


def groups(
    ranker: Ranker, queries: Sequence[Query], region: Region, depth: int, progress: Progress
) -> Iterator[Group]:
    """The queries' candidates with their grades, a group at a time."""
    own = ranker.collection.own_documents(queries)
    depth += bool(own)  # one more, in place of the query's own document
    done = 0
    for candidates in ranker.candidates(queries, region, depth):
        size = len(candidates.starts) - 1
        judged = [
            {**query.grades, query.id: _OWN} if query.id in own else query.grades
            for query in queries[done : done + size]
        ]
        grades = candidates.grades(judged)
        yield Group(candidates, grades, np.zeros(size, np.int64), depth, bool(own))
        done += size
        progress(done / len(queries))


class CandidateCache:
    """Measures any setting in a region without going back to the index or the server."""

    def __init__(
        self,
        ranker: Ranker,
        queries: Sequence[Query],
        measures: Sequence[Measure],
        region: Region,
        progress: Progress = quiet,
    ) -> None:
        self.ranker = ranker
        self.queries = queries
        self.region = region
        self._evaluator = Evaluator(queries, measures)
        gathered = groups(ranker, queries, region, self._evaluator.depth, progress)
        self._shares = _by_thread([group.narrowed(region) for group in gathered])

    def scores(self, setting: Setting) -> Scores:
        def judged_ranks(share: list[Group]) -> JudgedRanks:
            return JudgedRanks.joined([group.judged_ranks(setting) for group in share])

        each = in_threads if len(self._shares) > 1 else map
        return self._evaluator.scores(JudgedRanks.joined(list(each(judged_ranks, self._shares))))


def _by_thread(kept: list[Group]) -> list[list[Group]]:
    """The groups in a share for each thread, or in one share if they are small."""
    if sum(len(group.grades) for group in kept) <= THREAD_CELLS * len(kept):
        return [kept]
    size = ceil(len(kept) / THREADS)
    return [kept[start : start + size] for start in range(0, len(kept), size)]
