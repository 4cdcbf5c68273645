"""Sweeping a grid of settings, and checking the winner on queries that did not choose it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from math import prod

import numpy as np

from workbench.errors import WorkbenchError
from workbench.evaluation.candidate_cache import CandidateCache
from workbench.evaluation.comparison import Comparison, compare, coverage, with_coverage
from workbench.evaluation.measures import Measure
from workbench.evaluation.scores import Scores
from workbench.evaluation.systems import Ranker
from workbench.judgments.model import Query
from workbench.progress import Progress, quiet
from workbench.settings.setting import USUAL_K1, Region, Setting

MAX_CELLS = 50_000
STEPS = 21


def steps(low: float, high: float, count: int = STEPS) -> tuple[float, ...]:
    if not 1 <= count <= MAX_CELLS:
        raise WorkbenchError(f"a range takes from 1 to {MAX_CELLS:,} steps, not {count:,}.")
    return tuple(dict.fromkeys(np.linspace(low, high, count).round(10).tolist()))


@dataclass(frozen=True)
class Grid:
    k1: Sequence[float] = steps(*USUAL_K1)
    b: Sequence[float] = steps(0, 1)
    weights: Mapping[str, Sequence[float]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not 1 <= self.size <= MAX_CELLS:
            raise WorkbenchError(
                f"the grid has {self.size:,} cells; it may have from 1 to {MAX_CELLS:,}. "
                "Change the number of steps."
            )
        for k1, b in product(self.k1, self.b):
            Setting(k1=k1, b=b)
        for name, weights in self.weights.items():
            for weight in weights:
                Setting(weights={name: weight})

    @property
    def size(self) -> int:
        return prod(map(len, (self.k1, self.b, *self.weights.values())))


@dataclass(frozen=True)
class Cell:
    setting: Setting
    value: float
    judged: float  # Judged@k


@dataclass(frozen=True)
class Tuning:
    measure: str
    baseline: Cell
    best: Cell
    held_out: Comparison | None  # None if there are too few queries for the folds
    folds: int
    cells: Sequence[Cell] = field(repr=False)


def sweep(
    ranker: Ranker, queries: Sequence[Query], measure: Measure, grid: Grid, progress: Progress
) -> Iterator[tuple[Cell, Scores]]:
    """Each cell in turn. An exception from `progress` stops the job."""
    if not ranker.setting.formula.tunable:
        if not grid.weights:
            raise WorkbenchError(f"{ranker.setting.ranker} has no k1 or b to tune. Try bm25.")
        grid = replace(grid, k1=[ranker.setting.k1], b=[ranker.setting.b])
    planes = [
        replace(ranker.setting, weights={**ranker.setting.weights, **dict(pairs)})
        for pairs in product(*([(name, w) for w in ws] for name, ws in grid.weights.items()))
    ]
    done = 0
    for plane in planes:
        low, high = (replace(plane, k1=end(grid.k1), b=end(grid.b)) for end in (min, max))
        pool = CandidateCache(
            ranker.source,
            queries,
            with_coverage([measure]),
            Region(low, high),
            lambda _, done=done: progress(done / grid.size),  # type: ignore[misc]
        )
        for k1, b in product(grid.k1, grid.b):
            setting = replace(plane, k1=k1, b=b)
            scores = pool.scores(setting)
            yield _cell(setting, scores), scores
            done += 1
            progress(done / grid.size)


def tune(
    ranker: Ranker,
    queries: Sequence[Query],
    measure: Measure,
    grid: Grid,
    *,
    folds: int = 5,
    seed: int = 0,
    progress: Progress = quiet,
) -> Tuning:
    """Each fold of the queries is measured at the setting that is best for the other folds."""
    if folds < 2 or seed < 0:
        raise WorkbenchError("cross-validation needs 2 folds or more, and a seed of 0 or more.")
    start = ranker.scores(queries, with_coverage([measure]))
    enough = len(queries) >= folds
    fold_of = np.random.default_rng(seed).permutation(len(queries)) % folds
    held_out = start.values.copy()
    leaders = [(-np.inf, 0.0)] * (folds if enough else 0)
    cells = []
    for cell, scores in sweep(ranker, queries, measure, grid, progress):
        cells.append(cell)
        by_fold = np.bincount(fold_of, measure.additive(scores.values[0]))
        for fold, leader in enumerate(leaders):
            standing = _standing(by_fold.sum() - by_fold[fold], cell.setting, ranker.setting)
            if standing > leader:
                leaders[fold] = standing
                held_out[:, fold_of == fold] = scores.values[:, fold_of == fold]
    tuned = replace(start, values=held_out)
    return Tuning(
        measure.name,
        _cell(ranker.setting, start),
        best_of(cells, ranker.setting),
        compare(start, tuned, measure, "tuned") if enough else None,
        folds,
        cells,
    )


def best_of(cells: Sequence[Cell], start: Setting) -> Cell:
    return max(cells, key=lambda cell: _standing(cell.value, cell.setting, start))


def _standing(value: float, setting: Setting, start: Setting) -> tuple[float, float]:
    """Among equals, the setting that changes least is best."""
    names = {*setting.weights, *start.weights}
    weights = sum(abs(setting.weight(name) - start.weight(name)) for name in names)
    return round(value, 12), -(abs(setting.k1 - start.k1) / 3 + abs(setting.b - start.b) + weights)


def _cell(setting: Setting, scores: Scores) -> Cell:
    measure = scores.measures[0]
    return Cell(setting, scores.mean[measure.name], scores.mean[coverage(measure).name])
