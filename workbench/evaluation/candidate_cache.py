"""Judged queries' candidates, gathered once and then measured at any setting in a region."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from functools import cached_property
from math import ceil
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from workbench.arrays import Bools, Floats, Ints
from workbench.evaluation.graded_results import GradedResults, by_id, depth_to_read
from workbench.evaluation.judged_ranks import JudgedRanks
from workbench.evaluation.measures import Measure
from workbench.evaluation.scores import Evaluator, Scores
from workbench.judgments.model import Query
from workbench.passages.span import document_of
from workbench.progress import Progress, quiet
from workbench.ranking.candidates import Candidates
from workbench.ranking.collection import Collection
from workbench.ranking.ranker import Ranker
from workbench.settings.region import Region
from workbench.settings.setting import Setting
from workbench.threads import THREADS

if TYPE_CHECKING:
    from concurrent.futures import Executor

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


class PassageGroup(NamedTuple):
    """The same, where passages or stretches of text keep an id from telling a grade."""

    candidates: Candidates
    results: GradedResults
    dropped: Ints
    depth: int
    is_own: Bools  # by cell, whether it is from the document that is the query itself

    @property
    def grades(self) -> Floats:
        return self.results.grades

    def judged_ranks(self, setting: Setting) -> JudgedRanks:
        order, starts = self.candidates.top(self.candidates.scores(setting), self.depth)
        if self.is_own.any():
            others = np.flatnonzero(~self.is_own.take(order))
            order = order.take(others)
            starts = others.searchsorted(starts)
        ranked = self.results.judged_ranks(order, starts, self.depth)
        return replace(ranked, retrieved=ranked.retrieved + self.dropped)

    def narrowed(self, region: Region) -> "PassageGroup":
        wanted = self.results.wanted() | self.is_own
        if text := self.results.text:
            # Every result that is read counts by its length, whether it is judged or not.
            most = text.most_read(self.results.measures, self.candidates.starts)
            if most >= self.depth or self.is_own.any():
                return self
            wanted[self.candidates.narrowed(region, most, np.ones(len(wanted), bool))[1]] = True
        candidates, cells = self.candidates.narrowed(region, self.depth, wanted)
        results = self.results.only(cells)
        dropped = self.dropped + self.results.sizes() - results.sizes()
        return PassageGroup(candidates, results, dropped, self.depth, self.is_own[cells])


def grouped(
    candidates: Candidates,
    queries: Sequence[Query],
    measures: Sequence[Measure],
    collection: Collection,
    depth: int,
    own: Set[str],
    *,
    plain: bool,
) -> Group | PassageGroup:
    """Some queries' candidates with their grades. `plain` says that ids alone tell the grades."""
    none = np.zeros(len(queries), np.int64)
    if plain:
        judged = [{**q.grades, q.id: _OWN} if q.id in own else q.grades for q in queries]
        return Group(candidates, candidates.grades(judged), none, depth, bool(own))
    ids = candidates.doc_ids(np.arange(candidates.starts[-1]))
    is_own = np.zeros(len(ids), bool)
    for row, query in enumerate(queries):
        if query.id in own:
            cells = slice(*candidates.starts[row : row + 2])
            is_own[cells] = [document_of(result_id) == query.id for result_id in ids[cells]]
    results = GradedResults.of(
        queries,
        ids,
        candidates.starts,
        measures,
        passages=collection.has_passages,
        source=lambda: collection.whole,
        ranked=collection,
    )
    return PassageGroup(candidates, results, none, depth, is_own)


def groups(
    ranker: Ranker,
    queries: Sequence[Query],
    region: Region,
    measures: Sequence[Measure],
    progress: Progress,
) -> Iterator[Group | PassageGroup]:
    """The queries' candidates with their grades, a group at a time."""
    collection = ranker.collection
    own = collection.whole.own_documents(queries)
    plain = by_id(queries, measures, collection.has_passages)
    depth = depth_to_read(queries, measures, collection.has_passages)
    depth += bool(own)  # one more, in place of the query's own document
    done = 0
    for candidates in ranker.candidates(queries, region, depth):
        some = queries[done : done + len(candidates.starts) - 1]
        yield grouped(candidates, some, measures, collection, depth, own, plain=plain)
        done += len(some)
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
        gathered = groups(ranker, queries, region, measures, progress)
        self._shares = _by_thread([group.narrowed(region) for group in gathered])
        self.nbytes = sum(_nbytes(group) for share in self._shares for group in share)

    def scores(self, setting: Setting) -> Scores:
        def judged_ranks(share: list[Group | PassageGroup]) -> JudgedRanks:
            return JudgedRanks.joined([group.judged_ranks(setting) for group in share])

        own, *others = self._shares
        pending = [self._helpers.submit(judged_ranks, share) for share in others]
        parts = [judged_ranks(own), *(future.result() for future in pending)]
        return self._evaluator.scores(JudgedRanks.joined(parts))

    @cached_property
    def _helpers(self) -> "Executor":
        """Starting threads for each step would take as long as a small step does."""
        from concurrent.futures import ThreadPoolExecutor

        return ThreadPoolExecutor(THREADS - 1)


def _nbytes(group: Group | PassageGroup) -> int:
    """About how much memory a group holds."""
    held = group.grades, group.candidates.rows, *vars(group.candidates).values()
    return sum({id(a): a.nbytes for a in held if isinstance(a, np.ndarray)}.values())


def _by_thread(kept: list[Group | PassageGroup]) -> list[list[Group | PassageGroup]]:
    """The groups in a share for each thread, or in one share if they are small."""
    if sum(len(group.grades) for group in kept) <= THREAD_CELLS * len(kept):
        return [kept]
    size = ceil(len(kept) / THREADS)
    return [kept[start : start + size] for start in range(0, len(kept), size)]
