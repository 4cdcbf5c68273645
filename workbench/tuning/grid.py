"""Measuring every setting of a grid, with as few gatherings of candidates as can serve."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import product
from math import prod
from typing import Any, Self

import numpy as np

from workbench.errors import WorkbenchError
from workbench.evaluation.comparing.coverage import with_coverage
from workbench.evaluation.experiment import Experiment
from workbench.evaluation.measuring.candidate_cache import CandidateCache
from workbench.evaluation.measuring.measures import Measure
from workbench.evaluation.measuring.scores import Scores
from workbench.evaluation.systems.setting import SettingSystem
from workbench.judgments.model import Query
from workbench.progress import Progress, quiet
from workbench.ranking.ranker import Ranker
from workbench.settings.parameters import parameter_of
from workbench.settings.region import Region
from workbench.settings.syntax import flattened, short_name
from workbench.tuning.cross_validation import (
    Cell,
    CrossValidation,
    Tuning,
    best_of,
    cell_of,
    distance_from,
    merit_of,
)

MAX_CELLS = 50_000

Axes = Mapping[str, Sequence[Any]]  # the values to try, by key


class Grid:
    """The values to try for some parameters. Every combination of them is measured.

    Parameters are keywords, as in `Setting`: `Grid(k1=[0.6, 1.2], fields={"title": [1, 2]})`.
    k1 and b take their usual values unless they are given others. `Grid.over` leaves them alone.
    """

    _usual: frozenset[str] = frozenset()  # keys whose values the collection may choose

    def __init__(
        self,
        k1: Sequence[float] | None = None,
        b: Sequence[float] | None = None,
        weights: Mapping[str, Sequence[float]] | None = None,
        **parameters: Any,
    ) -> None:
        self.axes = _checked(flattened({"k1": k1, "b": b, "fields": weights or {}, **parameters}))

    @classmethod
    def over(cls, axes: Mapping[str, Sequence[Any] | None]) -> Self:
        """A grid of just these keys. None stands for a parameter's usual values."""
        grid = cls.__new__(cls)
        grid.axes = _checked(axes)
        grid._usual = frozenset(key for key in axes if axes[key] is None)
        return grid

    @property
    def size(self) -> int:
        return prod(map(len, self.axes.values()))

    def fitted(self, system: SettingSystem) -> "Grid":
        """With fields spelt as the collection spells them, and no axis that has no effect."""
        collection = system.collection
        axes = {collection.key(key): values for key, values in self.axes.items()}
        if len(axes) < len(self.axes):
            raise WorkbenchError("a field has two ranges. Give one for each.")
        for key in self._usual & axes.keys():
            axes[key] = collection.parameter(system.setting, key).tried
            if not axes[key]:
                raise WorkbenchError(f"{key} has no usual values to try. List some: {key}=A,B.")
        # One axis may switch another on, as the ranker does k1.
        trials = [collection.changed(system.setting, {k: v}) for k in axes for v in axes[k][-8:]]
        active = {key: axes[key] for key in axes if any(s.is_active(key) for s in trials)}
        if not active:
            names = " or ".join(map(short_name, axes))
            raise WorkbenchError(f"{system.name} has no {names} to tune.")
        return Grid.over(active)


def sweep(
    system: SettingSystem,
    queries: Sequence[Query],
    measure: Measure,
    grid: Grid,
    progress: Progress,
) -> Iterator[tuple[Cell, Scores]]:
    """Each cell in turn. An exception from `progress` stops the job."""
    grid = grid.fitted(system)
    measures = with_coverage([measure])
    done = 0

    def preparing(cells_done: int, _: float) -> None:
        progress(cells_done / grid.size)

    for block in _blocks(grid.axes, system.ranker(partial(preparing, 0))):
        start = system.collection.changed(system.setting, {key: block[key][0] for key in block})
        ranges = {key: (min(v), max(v)) for key, v in block.items() if len(v) > 1}
        ranker = system.engine.ranker(start, partial(preparing, done))
        region = Region(start, ranges)
        cache = CandidateCache(ranker, queries, measures, region, partial(preparing, done))
        for values in product(*(block[key] for key in ranges)):
            setting = start.changed(dict(zip(ranges, values, strict=True)))
            scores = cache.scores(setting)
            yield cell_of(setting, scores), scores
            done += 1
            progress(done / grid.size)


def tune(
    system: SettingSystem,
    experiment: Experiment,
    measure: Measure,
    grid: Grid,
    *,
    folds: int = 5,
    seed: int = 0,
    progress: Progress = quiet,
    each_cell: Callable[[Cell], object] = lambda cell: None,
) -> Tuning:
    """Each fold of the queries is measured at the setting that is best for the other folds."""
    validation = CrossValidation(system, experiment, measure, folds, seed)
    leaders = [(-np.inf, 0.0)] * len(validation.rows)
    cells = []
    for cell, scores in sweep(system, validation.queries, measure, grid, progress):
        cells.append(cell)
        each_cell(cell)
        by_fold = np.bincount(validation.fold_of, measure.additive(scores.values[0]))
        distance = distance_from(cell.setting, system.setting)
        for fold, rows in enumerate(validation.rows):
            merit = merit_of(by_fold.sum() - by_fold[fold], distance)
            if merit > leaders[fold]:
                leaders[fold] = merit
                validation.choose(fold, cell.setting, scores.values[:, rows])
    return validation.outcome(best_of(cells, system.setting), cells)


def _checked(axes: Mapping[str, Sequence[Any] | None]) -> Axes:
    listed = {key: parameter_of(key).tried if v is None else v for key, v in axes.items()}
    for key, values in axes.items():
        if values is None and not listed[key]:
            raise WorkbenchError(f"{key} has no usual values to try. List some: {key}=A,B.")
    size = prod(map(len, listed.values()))
    if not 1 <= size <= MAX_CELLS:
        raise WorkbenchError(
            f"the grid has {size:,} cells; it may have from 1 to {MAX_CELLS:,}. "
            "Change the number of steps."
        )
    checked = {}
    for key, values in listed.items():
        parameter = parameter_of(key)
        forms = (parameter.kind.checked(value, parameter.called(key)) for value in values)
        checked[key] = tuple(dict.fromkeys(forms))
    return checked


def _blocks(axes: Axes, ranker: Ranker) -> Iterator[Axes]:
    """The grid, cut into parts that each need only one gathering of candidates."""
    pieces = []
    for key, values in axes.items():
        parameter = parameter_of(key)
        if parameter.numeric and ranker.rescores(key):
            off = [value for value in values if parameter.switched_off(value)]
            on = [value for value in values if not parameter.switched_off(value)]
            pieces.append([piece for piece in (off, on) if piece])
        else:
            pieces.append([[value] for value in values])
    return (dict(zip(axes, block, strict=True)) for block in product(*pieces))
