"""The documents that may reach the top for some queries, ready to rank under any setting."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from workbench.arrays import Bools, Floats, Ints, changes
from workbench.ranking.setting import Region, Setting


class Candidates(ABC):
    """Query i owns the cells `starts[i]:starts[i + 1]`, one a document, by descending id."""

    starts: Ints

    @abstractmethod
    def scores(self, setting: Setting) -> Floats:
        """Each cell's score, as float64."""

    @abstractmethod
    def doc_ids(self, cells: Ints) -> list[str]: ...

    def grades(self, judged: Sequence[Mapping[str, float]]) -> Floats:
        """Each cell's grade, or NaN, given each query's grades."""
        cells = zip(self.rows.tolist(), self.doc_ids(np.arange(self.starts[-1])), strict=True)
        return np.array([judged[row].get(doc_id, np.nan) for row, doc_id in cells], float)

    def narrowed(self, region: Region, depth: int, wanted: Bools) -> tuple["Candidates", Ints]:
        """Fewer candidates that give the same ranks, down to `depth`, to the wanted cells.

        Also returns the cells that were kept. Keeping all of them is always right.
        """
        return self, np.arange(len(wanted))

    @cached_property
    def rows(self) -> Ints:
        """Each cell's query."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    @cached_property
    def _packing(self) -> tuple[Ints, int, int]:
        cell_bits = int(self.starts[-1]).bit_length()
        score_bits = min(52, 62 - cell_bits - (len(self.starts) - 2).bit_length())
        keys = np.arange(self.starts[-1])
        if len(self.starts) > 2:
            keys |= self.rows << score_bits + cell_bits + 1
        return keys, cell_bits, score_bits

    def order(self, scores: Floats) -> Ints:
        """The cells by query, then by descending score, then by descending id.

        Sorting integers that pack those three is many times faster than a stable argsort.
        """
        frame, cell_bits, score_bits = self._packing
        if not len(scores):
            return frame
        top = scores.max()
        scale = 2.0**score_bits / max(top - scores.min(), 1e-100)
        keys = ((top - scores) * scale).astype(np.int64)
        keys <<= cell_bits
        keys |= frame
        keys.sort()
        order: Ints = keys & (1 << cell_bits) - 1

        # Packing drops a score's last bits. Where those decide, sort that stretch properly.
        ranked = scores.take(order)
        rises = np.flatnonzero(ranked[1:] > ranked[:-1])
        wrong = rises[keys[rises] >> cell_bits == keys[rises + 1] >> cell_bits]
        if len(wrong):
            stretch = np.cumsum(changes(keys >> cell_bits))
            at = np.flatnonzero(np.isin(stretch, stretch[wrong]))
            order[at] = order[at][np.lexsort((-ranked[at], stretch[at]))]
        return order
