"""A measure over k1 and b. Moving over the map changes the live setting."""

from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.color import Gradient
from textual.containers import Horizontal

from workbench.evaluation.comparison import coverage
from workbench.evaluation.tuning import Cell, Grid, best_of, sweep
from workbench.progress import Progress
from workbench.session.sliders import neighbour
from workbench.tui.base import CLOSE, HELP, SessionScreen, key
from workbench.tui.palette import BOLD, DIM, Line, number, wrapped
from workbench.tui.widgets.hints import Hints
from workbench.tui.widgets.measures import verdict
from workbench.tui.widgets.pane import Painted, Rows

GRID = Grid()
_AXIS = 5
_RAMP = Gradient.from_colors("#1c2541", "#1f5f8b", "#1f9e89", "#8ed645", "#fde725")
_SHADES = [
    Style(color="#10141a" if level > 4 else "#c9d3e3", bgcolor=_RAMP.get_rich_color(level / 9))
    for level in range(10)
]


class HeatMap(Rows, inherit_bindings=False):
    ABOUT = (
        "Each cell is the mean over all judged queries at one k1 (across) and b (up). Digits run "
        "from 0, the lowest on the map, to 9, the highest. ★ is the best, and ◆ the current."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        key("left,h,left_square_bracket", "step(-1, 0)", "k1", "Lower k1", True, "←→"),
        key("right,l,right_square_bracket", "step(1, 0)", "k1", "Raise k1"),
        key("up,k,equals_sign", "step(0, 1)", "b", "Raise b", True, "↑↓"),
        key("down,j,minus", "step(0, -1)", "b", "Lower b"),
    ]

    def __init__(self) -> None:
        super().__init__(classes="focus")
        self.cells: dict[tuple[float, float], Cell] = {}  # a sweep adds to it as it goes
        self.judged = False  # whether to show coverage

    @property
    def best(self) -> Cell | None:
        return best_of(cells, self.session.saved) if (cells := list(self.cells.values())) else None

    @property
    def values(self) -> dict[tuple[float, float], float]:
        return {at: c.judged if self.judged else c.value for at, c in self.cells.copy().items()}

    @property
    def _cell_width(self) -> int:
        return max(1, min((self.width - _AXIS) // len(GRID.k1), 6))

    @property
    def _tall(self) -> bool:
        return self.size.height > 2 * len(GRID.b)

    def paint(self, width: int, top: int, height: int) -> Iterator[Line]:
        setting, values, best, size = self.session.setting, self.values, self.best, self._cell_width
        low, high = min(values.values(), default=0), max(values.values(), default=0)
        here = _nearest(setting.k1, setting.b)
        rows = GRID.b[::-1]
        top = self.follow(here, rows.index(here[1]), len(rows) + 1)
        for b in rows[top:]:
            line = [Segment(f"{b:.2f} ", BOLD if b == here[1] else DIM)]
            for k1 in GRID.k1:
                text, style = "·", DIM
                if (value := values.get((k1, b))) is not None:
                    level = min(int(10 * (value - low) / (high - low or 1)), 9)
                    text = number(value).removeprefix("0")[:4] if size >= 5 else str(level)
                    style = _SHADES[level]
                marks = "◆" * ((k1, b) == here)
                marks += "★" * bool(best and (k1, b) == (best.setting.k1, best.setting.b))
                if marks:
                    text, style = (marks + text)[:size], style + Style(bold=True, reverse=True)
                line.append(Segment(text.rjust(size - (size in (3, 4))).ljust(size), style))
            yield line
            if self._tall:
                yield [Segment(" " * len(text), style) for text, style, _ in line]
        every = 2 if size > 3 else 4 if size > 1 else 10
        labels = "".join(f"{k1:<{size * every}g}" for k1 in GRID.k1[::every])
        yield [Segment(f"b/k1 {labels.rstrip()}", DIM)]

    def action_step(self, across: int, up: int) -> None:
        k1, b = _nearest(self.session.setting.k1, self.session.setting.b)
        k1 = neighbour(GRID.k1, k1, across) if across else k1
        self._tune(k1, neighbour(GRID.b, b, up) if up else b)

    def go(self, row: int) -> None:
        """The mouse has already set both k1 and b."""

    def on_mouse_down(self, event: events.MouseEvent) -> None:
        if event.button and (offset := event.get_content_offset(self)):
            column, row = (offset.x - _AXIS) // self._cell_width, offset.y + round(self.scroll_y)
            row //= 1 + self._tall
            if 0 <= column < len(GRID.k1) and row < len(GRID.b):
                self._tune(GRID.k1[column], GRID.b[-1 - row])
                self.live.update()

    on_mouse_move = on_mouse_down

    def _tune(self, k1: float, b: float) -> None:
        self.session.tune(replace(self.session.setting, k1=k1, b=b))


def _nearest(k1: float, b: float) -> tuple[float, float]:
    return min(GRID.k1, key=lambda x: abs(x - k1)), min(GRID.b, key=lambda y: abs(y - b))


class HeatMapScreen(SessionScreen):
    """The heat map."""

    BINDINGS: ClassVar[list[BindingType]] = [
        key("asterisk", "best", "Best", "Go to the best cell", True),
        key("y", "next_measure", "Measure", "Map the next measure", True),
        key("c", "coverage", "Judged", "Show judged coverage instead, or stop", True),
        key("enter", "app.pop_screen", "Close", "Go back, keeping the setting"),
        CLOSE,
        HELP,
    ]

    def __init__(self) -> None:
        super().__init__()
        self._map = HeatMap()

    def compose(self) -> ComposeResult:
        yield Painted(self._heading, classes="line")
        with Horizontal(classes="fill"):
            yield self._map
            yield Painted(self._notes, classes="notes")
        yield Hints()

    def on_mount(self) -> None:
        self._lane = self.live.lane()
        self._sweep()

    def on_unmount(self) -> None:
        self._lane.close()

    def action_best(self) -> None:
        if best := self._map.best:
            self.session.tune(best.setting)

    def action_next_measure(self) -> None:
        self.session.next_lead()
        self._sweep()

    def action_coverage(self) -> None:
        self._map.judged = not self._map.judged

    def _sweep(self) -> None:
        session = self.session
        ranker, queries, measure = session.ranker, session.grading.listing.judged, session.lead
        cells = self._map.cells = {}

        def job(progress: Progress) -> None:
            for cell, _ in sweep(ranker, queries, measure, GRID, progress) if queries else ():
                cells[cell.setting.k1, cell.setting.b] = cell

        self._lane.run(job, lambda _: self.show())

    def _heading(self, width: int) -> Iterator[Line]:
        session, values = self.session, self._map.values.values()
        name = (coverage(session.lead) if self._map.judged else session.lead).name
        span = f" · from {number(min(values))} to {number(max(values))}" if values else ""
        state = f" · {self._lane.progress:.0%} done" if self._lane.busy else ""
        about = f" over {len(session.grading.listing.judged):,} queries{span}{state}"
        yield [Segment(f" {name}", self.palette.accent), Segment(about, DIM)]

    def _notes(self, width: int) -> Iterator[Line]:
        session, best = self.session, self._map.best
        lead, judged = session.lead.name, coverage(session.lead).name
        means = session.evaluation.scores.mean if session.evaluation else {}
        here = Cell(session.setting, means[lead], means[judged]) if lead in means else None
        for label, cell in ("◆ current", here), ("★ best", best):
            if cell:
                place = f"  k1 {cell.setting.k1:g}, b {cell.setting.b:g}"
                yield [Segment(label, BOLD), Segment(place)]
                yield [
                    Segment(f"  {number(cell.value)}", BOLD),
                    Segment(f" · {cell.judged:.0%} judged", DIM),
                ]
        if session.evaluation and (comparison := session.evaluation.comparisons.get(lead)):
            yield from (
                [],
                [Segment("Against the baseline", DIM)],
                verdict(comparison, self.palette)[:1],
            )
        caution = "The best cell flatters itself. The tune command checks it on held-out queries."
        yield from ([], *wrapped(caution, width - 1, DIM), [])
        view, query = session.view, session.query
        yield [Segment(query.text, BOLD)]
        self.live.load(top := view.ranking.doc_ids[:10])
        for doc_id in top:
            passage = view.passages.get(doc_id)
            badge = self.palette.grade(query.grades.get(doc_id), max(session.project.scale))
            yield [badge, Segment(f" {passage.title[0] if passage else doc_id}")]
