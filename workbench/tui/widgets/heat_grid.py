"""The cells of the heat map, drawn as large as they fit."""

from collections.abc import Iterator
from math import ceil

from rich.segment import Segment
from rich.style import Style
from textual import events

from workbench.session.heat_map import HeatMap, Levels, Place
from workbench.tui.palette import BOLD, DIM, HEAT_LEVELS, PLAIN, Line, number
from workbench.tui.widgets.pane import Pane

_AXIS_WIDTH = 6
_WIDEST_CELL = 8
_SHADE_GLYPHS = " ·░░▒▒▓█"  # stand in for the colours under NO_COLOR


class HeatGrid(Pane, can_focus=True):
    """Rows are measured in half lines, so that the map fills screens of most heights evenly."""

    about = (
        "Each cell is the mean over all judged queries, with two parameters set as on the axes. "
        "The key at the side gives each shade's values. ★ is the best cell, and ◆ the current one."
    )

    def __init__(self, heat_map: HeatMap) -> None:
        super().__init__(classes="focus")
        self._map = heat_map

    @property
    def levels(self) -> Levels:
        return Levels(list(self._map.values.values()), HEAT_LEVELS)

    def swatch(self, level: int, width: int) -> Segment:
        if self.app.no_color:
            return Segment(_SHADE_GLYPHS[level] * width, PLAIN)
        return Segment(" " * width, self.palette.heat[level])

    def paint(self, width: int, top: int, height: int) -> Iterator[Line]:
        heat_map = self._map
        values = heat_map.values
        levels = self.levels
        shades = {place: levels.of(value) for place, value in values.items()}
        here = heat_map.here
        marks = {here: "◆"}
        if best := heat_map.best:
            place = heat_map.place_of(best)
            marks[place] = marks.get(place, "") + "★"
        labelled = set()
        for upper, lower in self._line_rows():
            if upper != lower:
                cells = [
                    self._split_cell(shades.get((x, upper)), shades.get((x, lower)))
                    for x in heat_map.columns
                ]
                yield [Segment(" " * _AXIS_WIDTH), *cells]
                continue
            first = upper not in labelled
            labelled.add(upper)
            label = f"{upper:g} " if first else ""
            line = [Segment(label.rjust(_AXIS_WIDTH), BOLD if upper == here[1] else DIM)]
            for place in ((x, upper) for x in heat_map.columns):
                # Figures in every cell would hide the shape, so only those in line have them.
                in_line = place[0] == here[0] or upper == here[1] or place in marks
                value = values.get(place) if first and in_line else None
                line.append(self._cell(shades.get(place), value, marks.get(place, "") * first))
            yield line
        yield self._axis(here)

    def on_mouse_down(self, event: events.MouseEvent) -> None:
        if event.button and (offset := event.get_content_offset(self)):
            column = (offset.x - _AXIS_WIDTH) // self._cell_width
            rows = self._line_rows()
            if 0 <= column < len(self._map.columns) and offset.y < len(rows):
                place = self._map.columns[column], rows[offset.y][0]
                self.workbench.attempt(lambda: self._map.go(place))

    on_mouse_move = on_mouse_down

    @property
    def _cell_width(self) -> int:
        return max(1, min((self.width - _AXIS_WIDTH - 1) // len(self._map.columns), _WIDEST_CELL))

    def _line_rows(self) -> list[tuple[float, float]]:
        """For each line, the rows in its upper and its lower half."""
        rows = list(reversed(self._map.rows))
        lines = max(self.size.height - 1, 1)
        if len(rows) > lines:  # show those around the cursor
            start = rows.index(self._map.here[1]) - lines // 2
            start = max(0, min(start, len(rows) - lines))
            rows = rows[start : start + lines]
        halves = [row for row in rows for _ in range(min(2 * lines // len(rows), 6))]
        halves.append(halves[-1])
        return list(zip(halves[::2], halves[1::2], strict=False))

    def _cell(self, level: int | None, value: float | None, marks: str) -> Segment:
        width = self._cell_width
        figure = number(value).removeprefix("0")[:4] if value is not None and width >= 5 else ""
        style = DIM if level is None else self.palette.heat[level]
        if marks:
            text = marks + figure if len(marks + figure) <= width else marks[:width]
            return Segment(
                text.center(width), self.palette.marked if "◆" in marks else style + BOLD
            )
        if level is None:
            return Segment("·".center(width), DIM)
        return Segment(figure.center(width), style) if figure else self.swatch(level, width)

    def _split_cell(self, upper: int | None, lower: int | None) -> Segment:
        width = self._cell_width
        if upper is None or lower is None:
            return Segment(" " * width)
        if self.app.no_color:
            return self.swatch(upper, width)
        heat = self.palette.heat
        return Segment("▀" * width, Style(color=heat[upper].bgcolor, bgcolor=heat[lower].bgcolor))

    def _axis(self, here: Place) -> Line:
        width = self._cell_width
        every = ceil(5 / width)  # a label takes up to five cells
        labels = (
            Segment(f"{x:<{width * every}g}", BOLD if x == here[0] else DIM)
            for x in self._map.columns[::every]
        )
        line = [Segment(" " * _AXIS_WIDTH), *labels]
        if sum(segment.cell_length for segment in line) > self.width:
            line.pop()
        return line
