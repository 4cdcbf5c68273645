"""The arithmetic of mixing two rankings.

A fused score depends on the other results, through their ranks or their highest and lowest score,
so it has no bounds at a region's corners. Each side therefore keeps all that can reach its own
top, and is rescored and scaled anew for each setting.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from workbench.arrays import Floats, Ints, changes
from workbench.ranking.candidates import Candidates, best_first
from workbench.ranking.listed import by_descending_id
from workbench.settings.region import Region
from workbench.settings.setting import Setting

FUSED_DEPTH = 100  # the results of each side that take part
RRF_CONSTANT = 60

_KEPT_MIXTURES = 32  # enough for a row of a heat map


def scaled(scores: Floats, starts: Ints, fusion: str) -> Floats:
    """What each result is worth in a fusion. Query i has `starts[i]:starts[i + 1]`, best first."""
    sizes = np.diff(starts)
    firsts = starts[:-1].repeat(sizes)
    if fusion == "rrf":
        ranks = np.arange(len(scores)) - firsts + 1
        return np.asarray(1 / (RRF_CONSTANT + ranks))
    lowest = scores[starts[1:].repeat(sizes) - 1]
    spread = scores[firsts] - lowest
    # If all score alike, as a lone result does, each is the best of its side.
    worth: Floats = np.divide(scores - lowest, spread, out=np.ones(len(scores)), where=spread > 0)
    return worth


class Mixture(NamedTuple):
    """The results of a fusion under any alpha. The arrays of numbers have a row for each side."""

    cells: Ints
    worth: Floats
    sizes: Ints  # by query
    least: Floats  # by query, what the side's result at the wanted depth is worth, or else 0

    def scored(self, alpha: float) -> tuple[Ints, Floats]:
        """The cells that may reach the wanted depth, and their scores."""
        first, second = self.worth
        scores = (1 - alpha) * first + alpha * second
        if not self.least.any():
            return self.cells, scores
        # That many results have this much from one side alone.
        bar = np.maximum((1 - alpha) * self.least[0], alpha * self.least[1])
        kept = np.flatnonzero(scores >= bar.repeat(self.sizes))
        return self.cells.take(kept), scores.take(kept)


class Fused(Candidates):
    """The candidates of two sides for the same queries, with a cell for each document of either.

    A document that is no result, or is sure to rank below `depth`, has a score of minus infinity.
    """

    def __init__(self, first: Candidates, second: Candidates, region: Region, depth: int) -> None:
        """`first` is rescored for each setting in the region, and `second` has fixed scores."""
        self._sides = (first, second)
        self.starts, self._cells = _united(first, second)
        self._size = int(self.starts[-1])
        self._depth = depth
        # A side may go deeper than a fusion does, for the end of alpha at which it stands alone.
        self._tops = list(zip(self._sides, self._cells, strict=True))
        if depth > FUSED_DEPTH:
            narrowed = (side.reaching(region, FUSED_DEPTH) for side in self._sides)
            self._tops = [(top, self._cells[n][kept]) for n, (top, kept) in enumerate(narrowed)]
        self._mixtures: dict[object, Mixture] = {}

    def scores(self, setting: Setting) -> Floats:
        alpha = setting["alpha"]
        scores = np.full(self._size, -np.inf)
        if alpha in (0, 1):
            side = int(alpha)
            scores[self._cells[side]] = self._sides[side].scores(setting)
            return scores
        cells, mixed = self._mixture(setting).scored(alpha)
        scores[cells] = mixed
        return scores

    def top(self, scores: Floats, depth: int) -> tuple[Ints, Ints]:
        results = np.flatnonzero(scores > -np.inf)
        order = best_first(self.rows.take(results), scores.take(results))
        return results.take(order), results.searchsorted(self.starts)

    def doc_ids(self, cells: Ints) -> list[str]:
        doc_ids = np.empty(len(cells), object)
        for side, own_cells in zip(self._sides, self._cells, strict=True):
            if len(own_cells):
                places = own_cells.searchsorted(cells)
                present = own_cells.take(places, mode="clip") == cells
                doc_ids[present] = side.doc_ids(places[present])
        return list(doc_ids)

    def grades(self, judged: Sequence[Mapping[str, float]]) -> Floats:
        grades = np.empty(self._size)
        for side, cells in zip(self._sides, self._cells, strict=True):
            if len(cells):
                grades[cells] = side.grades(judged)
        return grades

    def _mixture(self, setting: Setting) -> Mixture:
        """It is kept, so that a step of alpha only mixes its two columns again."""
        key = _without_alpha(setting)
        mixture = self._mixtures.get(key)
        if mixture is None:
            if len(self._mixtures) >= _KEPT_MIXTURES:
                self._mixtures.clear()
            mixture = self._mixed(setting)
            self._mixtures[key] = mixture
        return mixture

    def _mixed(self, setting: Setting) -> Mixture:
        columns = np.zeros((2, self._size))
        least = np.zeros((2, len(self.starts) - 1))
        is_result = np.zeros(self._size, bool)
        for side, (candidates, united_cells) in enumerate(self._tops):
            scores = candidates.scores(setting)
            top, starts = candidates.top_exactly(scores, FUSED_DEPTH)
            worth = scaled(scores[top], starts, setting["fusion"])
            cells = united_cells[top]
            columns[side, cells] = worth
            is_result[cells] = True
            deep_enough = np.diff(starts) >= self._depth
            least[side, deep_enough] = worth[starts[:-1][deep_enough] + self._depth - 1]
        cells = np.flatnonzero(is_result)
        sizes = np.diff(cells.searchsorted(self.starts))
        return Mixture(cells, columns.take(cells, axis=1), sizes, least)


@lru_cache(maxsize=4)  # every group of queries asks for it in turn
def _without_alpha(setting: Setting) -> frozenset[object]:
    return frozenset(item for item in setting.values.items() if item[0] != "alpha")


def _united(first: Candidates, second: Candidates) -> tuple[Ints, tuple[Ints, Ints]]:
    """Where each query's united cells start, and the united cell of each side's cells."""
    rows = np.concatenate([first.rows, second.rows])
    doc_ids = first.doc_ids(np.arange(len(first.rows)))
    doc_ids += second.doc_ids(np.arange(len(second.rows)))
    by_query = rows.argsort(kind="stable")
    ids = np.array(doc_ids, object)
    order = by_query[by_descending_id(ids[by_query].tolist(), first.starts + second.starts)]
    ids = ids[order]
    rows = rows[order]
    is_new = changes(rows)
    is_new[1:] |= ids[1:] != ids[:-1]
    cells = np.empty(len(order), np.int32)
    cells[order] = is_new.cumsum() - 1
    starts = rows[is_new].searchsorted(np.arange(len(first.starts)))
    return starts, (cells[: len(first.rows)], cells[len(first.rows) :])
