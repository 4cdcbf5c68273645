"""The arithmetic of mixing two rankings.

A fused score depends on the other results, through their ranks or their highest and lowest score,
so it has no bounds at a region's corners. Each side therefore keeps all that can reach its own
top, and is rescored and scaled anew for each setting.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from workbench.arrays import Floats, Ints, changes, offsets
from workbench.ranking.candidates import Candidates, best_first
from workbench.ranking.listed import by_descending_id
from workbench.settings.setting import Setting

FUSED_DEPTH = 100  # the results of each side that take part
RRF_CONSTANT = 60

_KEPT_COLUMNS = 32  # enough for a row of a heat map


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


class Column(NamedTuple):
    """One side's top results among the fused candidates, and what each is worth."""

    cells: Ints
    worth: Floats


class Fused(Candidates):
    """The candidates of two sides for the same queries, with a cell for each document of either.

    A document that is in neither side's top has a score of minus infinity, and is no result.
    """

    def __init__(self, first: Candidates, second: Candidates) -> None:
        """`first` is rescored for each setting, and `second` has fixed scores."""
        self._sides = (first, second)
        self.starts, self._cells = _united(first, second)
        self._size = int(self.starts[-1])
        self._columns: dict[object, Column] = {}

    def scores(self, setting: Setting) -> Floats:
        scores = np.full(self._size, -np.inf)
        if setting.alpha in (0, 1):
            side = int(setting.alpha)
            scores[self._cells[side]] = self._sides[side].scores(setting)
            return scores
        first = self._column(0, setting, _without_alpha(setting))
        second = self._column(1, setting, setting.fusion)
        scores[second.cells] = 0
        scores[first.cells] = (1 - setting.alpha) * first.worth
        scores[second.cells] += setting.alpha * second.worth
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

    def _column(self, side: int, setting: Setting, key: object) -> Column:
        """It is kept under `key`, so that a step of alpha only mixes two columns again."""
        column = self._columns.get(key)
        if column is None:
            candidates = self._sides[side]
            scores = candidates.scores(setting)
            cells, starts = _top_exactly(candidates, scores, FUSED_DEPTH)
            column = Column(self._cells[side][cells], scaled(scores[cells], starts, setting.fusion))
            if len(self._columns) >= _KEPT_COLUMNS:
                self._columns.clear()
            self._columns[key] = column
        return column


@lru_cache(maxsize=4)  # every group of queries asks for it in turn
def _without_alpha(setting: Setting) -> frozenset[object]:
    return frozenset(item for item in setting.values.items() if item[0] != "alpha")


def _top_exactly(candidates: Candidates, scores: Floats, depth: int) -> tuple[Ints, Ints]:
    order, starts = candidates.top(scores, depth)
    sizes = np.diff(starts)
    places = np.arange(len(order)) - starts[:-1].repeat(sizes)
    return order[places < depth], offsets(np.minimum(sizes, depth))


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
