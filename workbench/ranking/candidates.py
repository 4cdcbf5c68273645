"""The documents that may reach the top for some queries, ready to rank under any setting."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from workbench.arrays import Bools, Floats, Ints, changes, offsets, ranges
from workbench.judgments.model import Query
from workbench.settings.region import Region
from workbench.settings.setting import Setting

FEW_CELLS = 500  # sorting this many plainly costs less than being clever
FEW_TIES = 150  # and the same, where each has a tie order beside it


class Candidates(ABC):
    """The documents that may reach the top for several queries, packed to be scored at once.

    A cell is one document for one query. Query i has the cells `starts[i]:starts[i + 1]`, in
    descending order of id, which is the order that ties keep.
    """

    starts: Ints

    @abstractmethod
    def scores(self, setting: Setting) -> Floats:
        """Each cell's score, as float64. In a fusion, one that is no result has minus infinity."""

    @abstractmethod
    def doc_ids(self, cells: Ints) -> list[str]: ...

    def grades(self, judged: Sequence[Mapping[str, float]]) -> Floats:
        """Each cell's grade, or NaN, given each query's grades."""
        cells = zip(self.rows.tolist(), self.doc_ids(np.arange(self.starts[-1])), strict=True)
        return np.array([judged[row].get(doc_id, np.nan) for row, doc_id in cells], float)

    def narrowed(
        self, region: Region, depth: int | Ints, wanted: Bools
    ) -> tuple["Candidates", Ints]:
        """Fewer candidates that give the same ranks, down to `depth`, to the wanted cells.

        Each query may have a depth of its own. Also returns the cells that were kept. Keeping
        all of them is always right.
        """
        return self, np.arange(len(wanted))

    def reaching(self, region: Region, depth: int | Ints) -> tuple["Candidates", Ints]:
        """Just those that can reach the top `depth` somewhere in the region, and their cells."""
        return self.narrowed(region, depth, np.ones(int(self.starts[-1]), bool))

    @cached_property
    def rows(self) -> Ints:
        """Each cell's query."""
        return np.arange(len(self.starts) - 1).repeat(self.starts[1:] - self.starts[:-1])

    def top(self, scores: Floats, depth: int) -> tuple[Ints, Ints]:
        """Each query's best `depth` cells or more, best first, and where each query's start."""
        sizes = self.starts[1:] - self.starts[:-1]
        crowded = (sizes > depth + FEW_CELLS).nonzero()[0].tolist()
        if not crowded:
            return best_first(self.rows, scores), self.starts
        rough = scores.astype(np.float32)  # rounding keeps the order, and selects twice as fast
        kept = np.ones(len(scores), bool)
        for row in crowded:
            part = slice(self.starts[row], self.starts[row + 1])
            kept[part] = rough[part] >= nth_best(rough[part], depth)
        cells = kept.nonzero()[0]
        starts = cells.searchsorted(self.starts)
        rows = np.arange(len(sizes)).repeat(starts[1:] - starts[:-1])
        return cells.take(best_first(rows, scores.take(cells))), starts

    def top_exactly(self, scores: Floats, depth: int) -> tuple[Ints, Ints]:
        """Like `top`, but with no more than `depth` cells for a query."""
        order, starts = self.top(scores, depth)
        sizes = np.minimum(np.diff(starts), depth)
        return order[ranges(starts[:-1], sizes)], offsets(sizes)


def with_queries(
    groups: Iterable[Candidates], queries: Sequence[Query]
) -> Iterator[tuple[Candidates, Sequence[Query]]]:
    """Each group of candidates that a ranker yields, with the queries that it is for."""
    first = 0
    for candidates in groups:
        end = first + len(candidates.starts) - 1
        yield candidates, queries[first:end]
        first = end


def nth_best(scores: Floats, rank: int) -> float:
    copy = scores.copy()
    copy.partition(-rank)  # np.partition takes twice as long on a short array
    return float(copy[-rank])


def best_by_ties(scores: Floats, tie_order: Ints) -> Ints:
    """The places of one query's scores, from the highest down, and then by ascending tie order."""
    if len(scores) <= FEW_TIES:
        return np.lexsort((tie_order, -scores))
    # Two sorts of integers are faster than one of pairs. The first ranks the distinct scores.
    order = (-scores).argsort()
    keys = changes(scores.take(order)).astype(np.int64).cumsum()
    keys <<= 32
    keys |= tie_order.take(order)
    return order.take(keys.argsort())


def best_first(rows: Ints, scores: Floats) -> Ints:
    """The places by row, then by descending score, then as they stand.

    Sorting integers that pack those three is many times faster than a stable argsort.
    """
    if len(scores) <= FEW_CELLS:
        return np.lexsort((-scores, rows))
    place_bits = len(scores).bit_length()
    score_bits = min(52, 62 - place_bits - int(rows[-1]).bit_length())
    top = scores.max()
    scale = 2.0**score_bits / max(top - scores.min(), 1e-100)
    keys = ((top - scores) * scale).astype(np.int64)
    keys |= rows << score_bits + 1
    keys <<= place_bits
    keys |= np.arange(len(scores))
    keys.sort()
    order: Ints = keys & (1 << place_bits) - 1

    # Packing drops a score's last bits. Where those decide, sort that stretch properly.
    ranked = scores.take(order)
    rises = (ranked[1:] > ranked[:-1]).nonzero()[0]
    wrong = rises[keys[rises] >> place_bits == keys[rises + 1] >> place_bits]
    if len(wrong):
        stretch = np.cumsum(changes(keys >> place_bits))
        at = np.flatnonzero(np.isin(stretch, stretch[wrong]))
        order[at] = order[at][np.lexsort((-ranked[at], stretch[at]))]
    return order
