"""Judged queries' candidates, gathered once and then measured at any setting in a region."""

from collections.abc import Iterator, Sequence, Set
from functools import cached_property
from math import ceil
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from workbench.arrays import Floats, Ints
from workbench.evaluation.measuring.graded_results import by_id
from workbench.evaluation.measuring.judged_ranks import JudgedRanks
from workbench.evaluation.measuring.measures import Measure
from workbench.evaluation.measuring.passage_group import PassageGroup, passage_groups
from workbench.evaluation.measuring.scores import Evaluator, Scores
from workbench.judgments.model import Query
from workbench.progress import Progress, quiet
from workbench.ranking.candidates import Candidates, with_queries
from workbench.ranking.collection import Collection
from workbench.ranking.ranker import Ranker
from workbench.settings.region import Region
from workbench.settings.setting import Setting
from workbench.threads import THREADS

if TYPE_CHECKING:
    from concurrent.futures import Executor

THREAD_CELLS = 20_000  # a group this large is worth handing to a thread
_OWN = -np.inf  # in place of a grade, marks the document that is the query itself


class DocumentGroup(NamedTuple):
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

    def narrowed(self, region: Region) -> "DocumentGroup":
        """Without the candidates that cannot change a judged document's rank in the region."""
        candidates, cells = self.candidates.narrowed(region, self.depth, ~np.isnan(self.grades))
        dropped = self.dropped + np.diff(self.candidates.starts) - np.diff(candidates.starts)
        return self._replace(candidates=candidates, grades=self.grades[cells], dropped=dropped)


Group = DocumentGroup | PassageGroup


def grouped(
    candidates: Candidates,
    queries: Sequence[Query],
    measures: Sequence[Measure],
    collection: Collection,
    depth: int,
    own: Set[str],
    *,
    plain: bool,
) -> Group:
    """Some queries' candidates with their grades. `plain` says that ids alone tell the grades."""
    if not plain:
        return PassageGroup.of(candidates, queries, measures, collection, depth, own)
    judged = [{**q.grades, q.id: _OWN} if q.id in own else q.grades for q in queries]
    dropped = np.zeros(len(queries), np.int64)
    return DocumentGroup(candidates, candidates.grades(judged), dropped, depth, bool(own))


def groups(
    ranker: Ranker,
    queries: Sequence[Query],
    region: Region,
    measures: Sequence[Measure],
    progress: Progress,
) -> Iterator[Group]:
    """The queries' candidates with their grades, a group at a time."""
    collection = ranker.collection
    own = collection.whole.own_documents(queries)
    plain = by_id(queries, measures, collection.has_passages)
    gather = _plain_groups if plain else passage_groups
    done = 0
    for group in gather(ranker, queries, region, measures, own):
        yield group
        done += len(group.dropped)
        progress(done / len(queries))


def _plain_groups(
    ranker: Ranker,
    queries: Sequence[Query],
    region: Region,
    measures: Sequence[Measure],
    own: Set[str],
) -> Iterator[Group]:
    depth = max(measure.depth for measure in measures)
    depth += bool(own)  # one more, in place of the query's own document
    for candidates, some in with_queries(ranker.candidates(queries, region, depth), queries):
        yield grouped(candidates, some, measures, ranker.collection, depth, own, plain=True)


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
        gathered = groups(ranker, queries, region, measures, progress)
        self._shares = _by_thread([group.narrowed(region) for group in gathered])
        self.nbytes = sum(_nbytes(group) for share in self._shares for group in share)

    def scores(self, setting: Setting) -> Scores:
        def judged_ranks(share: list[Group]) -> JudgedRanks:
            return JudgedRanks.joined([group.judged_ranks(setting) for group in share])

        first, *others = self._shares
        pending = [self._helpers.submit(judged_ranks, share) for share in others]
        parts = [judged_ranks(first), *(future.result() for future in pending)]
        return self._evaluator.scores(JudgedRanks.joined(parts))

    @cached_property
    def _helpers(self) -> "Executor":
        """Starting threads for each step would take as long as a small step does."""
        from concurrent.futures import ThreadPoolExecutor

        return ThreadPoolExecutor(THREADS - 1)


def _nbytes(group: Group) -> int:
    """About how much memory a group holds."""
    held = group.grades, group.candidates.rows, *vars(group.candidates).values()
    return sum({id(a): a.nbytes for a in held if isinstance(a, np.ndarray)}.values())


def _by_thread(kept: list[Group]) -> list[list[Group]]:
    """The groups in a share for each thread, or in one share if they are small."""
    if sum(len(group.grades) for group in kept) <= THREAD_CELLS * len(kept):
        return [kept]
    size = ceil(len(kept) / THREADS)
    return [kept[start : start + size] for start in range(0, len(kept), size)]
