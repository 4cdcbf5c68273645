"""Sweeping a grid of settings, and checking the winner on queries that did not choose it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from math import prod
from typing import Any, NamedTuple, Self

import numpy as np

from workbench.arrays import Floats
from workbench.errors import WorkbenchError
from workbench.evaluation.candidate_cache import CandidateCache
from workbench.evaluation.comparison import Comparison
from workbench.evaluation.coverage import coverage, with_coverage
from workbench.evaluation.experiment import Experiment
from workbench.evaluation.held_out import TuningRecord
from workbench.evaluation.measures import Measure
from workbench.evaluation.scores import Scores
from workbench.evaluation.systems import SettingSystem
from workbench.judgments.model import Query
from workbench.progress import Progress, quiet
from workbench.ranking.ranker import Ranker
from workbench.settings.parameters import parameter_of
from workbench.settings.region import Region
from workbench.settings.setting import Setting
from workbench.settings.syntax import flattened, short_name

MAX_CELLS = 50_000
USUAL_KEYS = ("k1", "b")  # what is tuned and mapped unless the user names others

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


@dataclass(frozen=True)
class Cell:
    """One setting of a grid, and how it did."""

    setting: Setting
    value: float
    judged: float  # Judged@k


class Contribution(NamedTuple):
    """What one change adds: the fall in the measure when that change alone is undone."""

    key: str
    gain: float


@dataclass(frozen=True)
class Tuning:
    """The best setting that was found, and how much of its gain holds on other queries."""

    measure: str
    baseline: Cell
    best: Cell
    held_out: Comparison | None  # None if there are too few queries for the folds
    folds: int
    cells: Sequence[Cell] = field(repr=False)
    record: TuningRecord | None = field(default=None, repr=False)  # to be saved with the best
    notes: Sequence[str] = ()
    contributions: Sequence[Contribution] = ()


class CrossValidation:
    """Deals the queries into folds, and keeps each fold's values under a setting it did not choose.

    With fewer queries than folds nothing is held out, and `rows` is empty.
    """

    def __init__(
        self, start: SettingSystem, experiment: Experiment, measure: Measure, folds: int, seed: int
    ) -> None:
        if folds < 2 or seed < 0:
            raise WorkbenchError("cross-validation needs 2 folds or more, and a seed of 0 or more.")
        self.before = experiment.scores(start, with_coverage([measure]))
        self.queries = self.before.queries
        self.fold_of = np.random.default_rng(seed).permutation(len(self.queries)) % folds
        dealt = [np.flatnonzero(self.fold_of == n) for n in range(min(folds, len(self.queries)))]
        self.rows = dealt if len(dealt) == folds else []
        self._dealt = dealt
        self._start = start
        self._experiment = experiment
        self._folds = folds
        self._chosen = [start.setting] * len(dealt)
        self._held_out = self.before.values.copy()

    def choose(self, fold: int, setting: Setting, values: Floats) -> None:
        """Note the setting that the other folds chose, and this fold's values by measure."""
        self._chosen[fold] = setting
        self._held_out[:, self.rows[fold]] = values

    def outcome(self, best: Cell, cells: Sequence[Cell]) -> Tuning:
        start = self._start.setting
        measure = self.before.measures[0]
        baseline = cell_of(start, self.before)
        tuned = replace(self.before, values=self._held_out)
        systems = self._start, SettingSystem(self._start.engine, best.setting)
        held_out = self._experiment.measured(self.before, tuned, measure, "tuned", systems)
        folds = [
            (setting, [self.queries[row] for row in rows.tolist()])
            for setting, rows in zip(self._chosen, self._dealt, strict=True)
        ]
        kept = best_of([baseline, best], start).setting
        return Tuning(
            measure.name,
            baseline,
            best,
            held_out if self.rows else None,
            self._folds,
            cells,
            TuningRecord.of(measure.name, start, kept, folds),
            list(dict.fromkeys([*self.before.notes, *self._start.caveats(self.queries)])),
        )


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
        distance = _distance(cell.setting, system.setting)
        for fold, rows in enumerate(validation.rows):
            merit = _merit(by_fold.sum() - by_fold[fold], distance)
            if merit > leaders[fold]:
                leaders[fold] = merit
                validation.choose(fold, cell.setting, scores.values[:, rows])
    return validation.outcome(best_of(cells, system.setting), cells)


def best_of(cells: Sequence[Cell], start: Setting) -> Cell:
    return max(cells, key=lambda cell: _merit(cell.value, _distance(cell.setting, start)))


def cell_of(setting: Setting, scores: Scores) -> Cell:
    """The first measure is the one that is tuned."""
    measure = scores.measures[0]
    return Cell(setting, scores.mean[measure.name], scores.mean[coverage(measure).name])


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


def _merit(value: float, distance: float) -> tuple[float, float]:
    """Among settings that do equally well, the one that changes least is best."""
    return round(value, 12), -distance


def _distance(setting: Setting, start: Setting) -> float:
    """The changes, with each number's as a share of its usual range."""
    distance = 0.0
    for key, value in setting.changes_from(start).items():
        parameter = parameter_of(key)
        are_numbers = all(isinstance(each, int | float) for each in (value, start[key]))
        if parameter.numeric and len(parameter.tried) > 1 and are_numbers:
            distance += abs(value - start[key]) / (max(parameter.tried) - min(parameter.tried))
        else:
            distance += 1
    return distance
