"""Candidates with their grades, where results or grades are on parts of documents."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from workbench.arrays import Bools, Floats, Ints
from workbench.evaluation.measuring.graded_results import GradedResults, depth_to_read
from workbench.evaluation.measuring.judged_ranks import JudgedRanks
from workbench.evaluation.measuring.measures import Measure
from workbench.judgments.model import Query
from workbench.passages.span import document_of
from workbench.ranking.candidates import Candidates, with_queries
from workbench.ranking.collection import Collection
from workbench.ranking.ranker import Ranker
from workbench.settings.region import Region
from workbench.settings.setting import Setting

# The first guess at how many results the measures read.
_PASSAGES_A_DOCUMENT = 10
_PASSAGE_LENGTH = 80


class PassageGroup(NamedTuple):
    """The candidates of several queries, packed so that one call rescores and grades them."""

    candidates: Candidates
    results: GradedResults
    dropped: Ints  # by query, the results that narrowing left out
    depth: int
    is_own: Bools | None  # by cell, whether it is from the document that is the query itself

    @classmethod
    def of(
        cls,
        candidates: Candidates,
        queries: Sequence[Query],
        measures: Sequence[Measure],
        collection: Collection,
        depth: int,
        own: Set[str],
    ) -> "PassageGroup":
        ids = candidates.doc_ids(np.arange(candidates.starts[-1]))
        is_own = None
        if own:
            own_ids = [query.id if query.id in own else None for query in queries]
            cells = zip(ids, candidates.rows.tolist(), strict=True)
            is_own = np.array([document_of(i) == own_ids[row] for i, row in cells], bool)
        results = GradedResults.of(
            queries,
            ids,
            candidates.starts,
            measures,
            passages=collection.has_passages,
            source=lambda: collection.whole,
            ranked=collection,
        )
        return cls(candidates, results, np.zeros(len(queries), np.int64), depth, is_own)

    @property
    def grades(self) -> Floats:
        return self.results.grades

    def judged_ranks(self, setting: Setting) -> JudgedRanks:
        order, starts = self.candidates.top(self.candidates.scores(setting), self.depth)
        if self.is_own is not None:
            others = np.flatnonzero(~self.is_own.take(order))
            order = order.take(others)
            starts = others.searchsorted(starts)
        ranked = self.results.judged_ranks(order, starts, self.depth)
        return replace(ranked, retrieved=ranked.retrieved + self.dropped)

    def depths_needed(self) -> Ints:
        """How many of each query's results the measures can read, in any order of them."""
        starts = self.candidates.starts
        needed = self.results.most_read(starts)
        # A query with fewer candidates than were asked for has no more.
        sizes = np.diff(starts)
        return np.where(sizes < self.depth, np.minimum(needed, sizes), needed).clip(min=1)

    def narrowed(self, region: Region) -> "PassageGroup":
        """Without the candidates that no measure reads, anywhere in the region."""
        if self.is_own is not None:
            return self
        group = self
        depths = np.full(len(self.dropped), self.depth)
        # With fewer candidates the worst order is less bad, so it pays to look again.
        while (needed := np.minimum(group.depths_needed(), depths)).sum() < 0.95 * depths.sum():
            depths = needed
            group = group._only(*group.candidates.reaching(region, depths))
        group = group._replace(depth=int(depths.max()))
        if group.results.text:
            return group  # every result that is read counts by its length, judged or not
        wanted = ~np.isnan(group.grades)
        narrow = group._only(*group.candidates.narrowed(region, depths, wanted))
        return narrow._replace(dropped=group.results.sizes() - narrow.results.sizes())

    def _only(self, candidates: Candidates, cells: Ints) -> "PassageGroup":
        return self._replace(candidates=candidates, results=self.results.only(cells))


def passage_groups(
    ranker: Ranker,
    queries: Sequence[Query],
    region: Region,
    measures: Sequence[Measure],
    own: Set[str],
) -> Iterator[PassageGroup]:
    """Few results are gathered at first, and all that may be read only where those fall short."""
    collection = ranker.collection
    most = depth_to_read(queries, measures, collection.has_passages)

    def gathered(some: Sequence[Query], depth: int) -> Iterator[PassageGroup]:
        for found, these in with_queries(ranker.candidates(some, region, depth), some):
            candidates, _ = found.reaching(region, depth)
            group = PassageGroup.of(candidates, these, measures, collection, depth, own)
            if depth < most and group.depths_needed().max() > depth:
                yield from gathered(these, most)
            else:
                yield group

    if own:
        return gathered(queries, 2 * most)  # more, in place of the query's own document
    guesses = [int(m.chars // _PASSAGE_LENGTH) + 1 if m.chars else m.depth for m in measures]
    if most > max(measure.depth for measure in measures):
        guesses += [_PASSAGES_A_DOCUMENT * m.depth for m in measures if not m.counts_text]
    return gathered(queries, min(max(guesses), most))
