"""Measuring every setting of a grid, with as few gatherings of candidates as can serve."""

from collections.abc import Callable, Iterator, Mapping, Sequence, Sized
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
from workbench.settings.parameter import Parameter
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
            axes[key] = _usual_values(key, collection.parameter(system.setting, key))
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

    def preparing(_: float) -> None:
        progress(done / grid.size)

    for start, axes in _blocks(system, grid.axes, preparing):
        region = Region(start.setting, {key: (min(axes[key]), max(axes[key])) for key in axes})
        cache = CandidateCache(start.ranker(preparing), queries, measures, region, preparing)
        for changes in _combinations(axes):
            setting = start.setting.changed(changes)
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


def _usual_values(key: str, parameter: Parameter) -> Sequence[Any]:
    if not parameter.tried:
        raise WorkbenchError(f"{key} has no usual values to try. List some: {key}=A,B.")
    return parameter.tried


def _checked(axes: Mapping[str, Sequence[Any] | None]) -> Axes:
    listed = {}
    for key, values in axes.items():
        if values is None:
            values = _usual_values(key, parameter_of(key))
        elif isinstance(values, str) or not isinstance(values, Sized):
            raise WorkbenchError(f"in a grid, {key} needs a list of values, not {values!r}.")
        listed[key] = values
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


def _blocks(
    system: SettingSystem, axes: Axes, progress: Progress
) -> Iterator[tuple[SettingSystem, Axes]]:
    """The grid in parts that each need one gathering: a first cell, and the axes that move from it.

    The values that are no numbers are set first, since they decide what a ranker can rescore. A
    reranker, for one, cannot follow k1.
    """
    numbers = {key: axes[key] for key in axes if parameter_of(key).numeric}
    others = {key: axes[key] for key in axes if key not in numbers}
    for changes in _combinations(others):
        variant = system.changed(changes)
        ranker = variant.ranker(progress)
        pieces = {key: _pieces(key, values, ranker) for key, values in numbers.items()}
        for block in _combinations(pieces):
            start = variant.changed({key: values[0] for key, values in block.items()})
            yield start, {key: values for key, values in block.items() if len(values) > 1}


def _pieces(key: str, values: Sequence[float], ranker: Ranker) -> list[list[float]]:
    """A numeric axis, cut into the runs of values that can share their candidates."""
    if not ranker.rescores(key):
        return [[value] for value in values]
    parameter = parameter_of(key)
    off = [value for value in values if parameter.switched_off(value)]
    on = [value for value in values if not parameter.switched_off(value)]
    return [piece for piece in (off, on) if piece]


def _combinations(axes: Axes) -> Iterator[dict[str, Any]]:
    return (dict(zip(axes, values, strict=True)) for values in product(*axes.values()))
