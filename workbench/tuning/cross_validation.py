"""Choosing the best setting, and checking that choice on queries that did not make it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from workbench.arrays import Floats
from workbench.errors import WorkbenchError
from workbench.evaluation.comparing.comparison import Comparison
from workbench.evaluation.comparing.coverage import coverage, with_coverage
from workbench.evaluation.comparing.held_out import TuningRecord
from workbench.evaluation.experiment import Experiment
from workbench.evaluation.measuring.measures import Measure
from workbench.evaluation.measuring.scores import Scores
from workbench.evaluation.systems.setting import SettingSystem
from workbench.settings.parameters import parameter_of
from workbench.settings.setting import Setting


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


def best_of(cells: Sequence[Cell], start: Setting) -> Cell:
    return max(cells, key=lambda cell: merit_of(cell.value, distance_from(cell.setting, start)))


def cell_of(setting: Setting, scores: Scores) -> Cell:
    """The first measure is the one that is tuned."""
    measure = scores.measures[0]
    return Cell(setting, scores.mean[measure.name], scores.mean[coverage(measure).name])


def merit_of(value: float, distance: float) -> tuple[float, float]:
    """Among settings that do equally well, the one that changes least is best."""
    return round(value, 12), -distance


def distance_from(setting: Setting, start: Setting) -> float:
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
