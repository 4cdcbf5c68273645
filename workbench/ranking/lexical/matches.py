"""Candidates from the embedded index: one entry for each term that a candidate holds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.arrays import Bools, Floats, Ints, changes, offsets
from workbench.index.inverted import Index
from workbench.ranking.candidates import Candidates
from workbench.ranking.lexical.postings import Reader, saturation
from workbench.settings.region import Region
from workbench.settings.setting import Setting

# The documents that hold one query term, their tf, and the term's weight.
Entries = tuple[Ints, NDArray[Any], float]


def bounds(region: Region, weight: Any, tf: Any, relative_length: Any) -> tuple[Any, Any]:
    """The least and the most that entries can add anywhere in the region."""
    corners = [weight * saturation(corner, tf, relative_length) for corner in region.corners]
    return reduce(np.minimum, corners), reduce(np.maximum, corners)


@dataclass
class Matches(Candidates):
    """The entries of each query's terms follow one another, in the narrowest types that serve."""

    index: Index
    average_length: float
    starts: Ints
    docs: Ints  # by cell
    weights: Floats  # by term
    sizes: Ints  # each term's number of entries
    cell: Ints  # this and the rest by entry
    tf: NDArray[Any]
    length: NDArray[Any]

    @classmethod
    def gather(cls, reader: Reader, queries: Sequence[Sequence[Entries]]) -> "Matches":
        index = reader.index
        entries = [*chain.from_iterable(queries), (index.docs[:0], index.tf[:0], 0.0)]
        docs_by_term, tf_by_term, weights = zip(*entries, strict=True)
        docs = np.concatenate(docs_by_term, dtype=np.intp)
        firsts = np.arange(len(queries) + 1) * index.size
        keys = firsts[:-1].repeat([sum(len(docs) for docs, _, _ in query) for query in queries])
        keys += index.tie_order.take(docs)
        order = keys.argsort()
        keys = keys.take(order)
        first = changes(keys)
        cell = np.empty_like(order)
        cell[order] = first.cumsum() - 1
        return cls(
            index,
            reader.average_length,
            keys.compress(first).searchsorted(firsts),
            docs.take(order.compress(first)),
            np.array(weights),
            np.array([len(docs) for docs in docs_by_term]),
            cell,
            np.concatenate(tf_by_term),
            reader.length(docs),
        )

    def scores(self, setting: Setting) -> Floats:
        weight, tf, relative_length = self._entries()
        return self._sum(weight * saturation(setting, tf, relative_length))

    def doc_ids(self, cells: Ints) -> list[str]:
        return self.index.ids.take(self.docs.take(cells))

    def grades(self, judged: Sequence[Mapping[str, float]]) -> Floats:
        doc_ids = list(chain.from_iterable(judged))
        numbers = np.array(self.index.ids.find(doc_ids), np.int64)
        values = np.fromiter(chain.from_iterable(j.values() for j in judged), float, len(doc_ids))
        rows = np.arange(len(judged)).repeat([len(grades) for grades in judged])
        grades = np.full(len(self.docs), np.nan)
        if len(grades):
            keys = self.rows * self.index.size + self.index.tie_order.take(self.docs)
            sought = rows * self.index.size + self.index.tie_order.take(numbers)
            cells = keys.searchsorted(sought)
            found = (keys.take(cells, mode="clip") == sought) & (numbers >= 0)
            grades[cells[found]] = values[found]
        return grades

    def narrowed(self, region: Region, depth: int, wanted: Bools) -> tuple["Matches", Ints]:
        low, high = map(self._sum, bounds(region, *self._entries()))
        high += 1e-9 * (1 + abs(high))  # rounding can step outside the corners
        # A document goes if `depth` others always beat it, or if it never beats a wanted one.
        bar = np.full(len(self.starts) - 1, -np.inf)
        full = np.diff(self.starts) > depth
        if full.any():
            order, starts = self.top(low, depth)
            bar[full] = low[order[starts[:-1][full] + depth - 1]]
        wanted = wanted & (high >= bar[self.rows])
        lowest = np.full(len(bar), np.inf)
        np.minimum.at(lowest, self.rows[wanted], low[wanted])
        kept = high >= np.maximum(bar, lowest)[self.rows]
        cells, renumbered = np.flatnonzero(kept), offsets(kept.astype(np.int64))
        entries = np.flatnonzero(kept[self.cell])
        return replace(
            self,
            starts=renumbered[self.starts],
            docs=self.docs[cells],
            sizes=np.diff(entries.searchsorted(offsets(self.sizes))),
            cell=renumbered[self.cell[entries]].astype(np.min_scalar_type(len(cells))),
            tf=self.tf[entries],
            length=self.length[entries],
        ), cells

    def _entries(self) -> tuple[Floats, Floats, Floats]:
        weight = self.weights.repeat(self.sizes)
        return weight, self.tf.astype(float), self.length / self.average_length

    def _sum(self, by_entry: Floats) -> Floats:
        # bincount adds in the entries' order, so every path rounds alike and ties stay ties.
        return np.bincount(self.cell, by_entry, len(self.docs)).astype(float, copy=False)
