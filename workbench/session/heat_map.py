"""A measure over two numeric parameters, with the rest of the setting held."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field

from workbench.errors import WorkbenchError
from workbench.evaluation.comparing.comparison import Comparison
from workbench.evaluation.measuring.measures import Measure
from workbench.evaluation.systems.setting import SettingSystem
from workbench.progress import Progress
from workbench.session.experiments import Evidence
from workbench.session.session import Session
from workbench.session.sliders import CUTOFF, neighbour, sliders
from workbench.tuning.cross_validation import Cell, Tuning, best_of
from workbench.tuning.grid import Grid, tune

Place = tuple[float, float]  # the values across and up
MapAxes = tuple[tuple[str, Sequence[float]], ...]  # the key and the values, across and then up
_MOST_VALUES = 21  # on an axis: as many rows as fit on a screen of 24 lines


@dataclass(eq=False)
class MeasuredCells:
    """What a sweep has measured so far."""

    evidence: Evidence
    by_place: dict[Place, Cell] = field(default_factory=dict)


class HeatMap:
    """Sweeps the lead measure in the background. Moving over the map changes the live setting."""

    def __init__(self, session: Session) -> None:
        session.need_grades()
        self._session = session
        if len(keys := self.possible_keys) < 2:
            name = session.name_of(session.system)
            raise WorkbenchError(f"{name} does not have two numbers to map.")
        if "alpha" in keys:  # under a fusion, it matters more than any other
            keys = ["alpha", *(key for key in keys if key != "alpha")]
        self.across = keys[0]
        self.up = keys[1]
        self.shows_coverage = False
        self._start = session.tuned  # a variable's stops depend on its value, and must not move
        self._cells: tuple[object, MeasuredCells] = (
            None,
            MeasuredCells(session.experiments.evidence),
        )
        self.sweeping = session.jobs.derive("Mapping", self._inputs, _sweep, self._swept)

    @property
    def possible_keys(self) -> list[str]:
        return [s.key for s in sliders(self._session) if s.active and s.key != CUTOFF]

    @property
    def columns(self) -> Sequence[float]:
        return _axis(self._start, self.across)

    @property
    def rows(self) -> Sequence[float]:
        return _axis(self._start, self.up)

    @property
    def here(self) -> Place:
        """The cell that is nearest to the live setting."""
        setting = self._session.setting
        x = min(self.columns, key=lambda value: abs(value - (setting[self.across] or 0)))
        y = min(self.rows, key=lambda value: abs(value - (setting[self.up] or 0)))
        return x, y

    @property
    def values(self) -> dict[Place, float]:
        cells = self._cells[1].by_place.copy()  # the sweep may be adding to it
        return {at: c.judged if self.shows_coverage else c.value for at, c in cells.items()}

    @property
    def best(self) -> Cell | None:
        cells = list(self._cells[1].by_place.values())
        return best_of(cells, self._session.saved) if cells else None

    @property
    def held_out(self) -> Comparison | None:
        """What choosing the best cell gains over the saved values, on queries that had no say."""
        tuning = self.sweeping.current
        return tuning.held_out if tuning else None

    def place_of(self, cell: Cell) -> Place:
        return cell.setting[self.across], cell.setting[self.up]

    def go(self, place: Place) -> None:
        self._session.change({self.across: place[0], self.up: place[1]})

    def step(self, across: int, up: int) -> None:
        x, y = self.here
        if across:
            x = neighbour(self.columns, x, across)
        if up:
            y = neighbour(self.rows, y, up)
        self.go((x, y))

    def _inputs(self) -> tuple[SettingSystem, MapAxes, Measure, MeasuredCells]:
        session = self._session
        # The two mapped values are the saved ones, so that moving over the map is no new input.
        system = session.tuned.changed({key: session.saved[key] for key in (self.across, self.up)})
        axes = {self.across: self.columns, self.up: self.rows}
        inputs = system, tuple(axes.items()), session.lead
        if (inputs, session.grading.listing) != self._cells[0]:
            self._cells = (
                (inputs, session.grading.listing),
                MeasuredCells(session.experiments.evidence),
            )
        return *inputs, self._cells[1]

    def _swept(self, tuning: Tuning) -> None:
        self._session.experiments.add_tuning(tuning.record)


def _sweep(
    system: SettingSystem,
    axes: MapAxes,
    measure: Measure,
    cells: MeasuredCells,
    progress: Progress,
) -> Tuning:
    (across, _), (up, _) = axes

    def show(cell: Cell) -> None:
        cells.by_place[cell.setting[across], cell.setting[up]] = cell

    grid = Grid.over(dict(axes))
    return tune(system, cells.evidence.experiment, measure, grid, progress=progress, each_cell=show)


def _axis(system: SettingSystem, key: str) -> Sequence[float]:
    """The slider's stops, or the values that tuning tries if the stops are too many."""
    parameter = system.collection.parameter(system.setting, key)
    return parameter.stops if len(parameter.stops) <= _MOST_VALUES else parameter.tried


class Levels:
    """Shares the cells out evenly among the shades.

    Most settings score near the best, so equal steps of the measure would give them one shade.
    """

    def __init__(self, values: Sequence[float], count: int) -> None:
        self._distinct = sorted({round(value, 9) for value in values})
        self.count = count

    def of(self, value: float) -> int:
        below = bisect_right(self._distinct, round(value, 9)) - 1
        return min(self.count * below // max(len(self._distinct) - 1, 1), self.count - 1)

    @property
    def ranges(self) -> dict[int, tuple[float, float]]:
        """The least and greatest value of each level that has any."""
        found: dict[int, tuple[float, float]] = {}
        for value in self._distinct:
            level = self.of(value)
            found[level] = found.get(level, (value, value))[0], value
        return found
