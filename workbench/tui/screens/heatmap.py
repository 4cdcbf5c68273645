"""A measure over two parameters, with a key to its shades."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

from rich.segment import Segment
from textual.app import ComposeResult
from textual.containers import Horizontal

from workbench.evaluation.comparing.coverage import coverage
from workbench.session.heat_map import HeatMap
from workbench.session.session import Session
from workbench.settings.parameters import parameter_of
from workbench.settings.syntax import short_name
from workbench.text import count
from workbench.tui.base import SessionScreen
from workbench.tui.palette import BOLD, DIM, Line, number
from workbench.tui.screens.dialogs import Choice, Option
from workbench.tui.widgets.heat_grid import HeatGrid
from workbench.tui.widgets.hints import Hints
from workbench.tui.widgets.pane import Painted
from workbench.tui.widgets.verdict import verdict
from workbench.tuning.cross_validation import Cell


class HeatMapScreen(SessionScreen):
    """The map, and beside it the current and best cells and the query's top results."""

    KEYS = ("The heat map", "Leaving")

    def __init__(self, session: Session) -> None:
        self.map = HeatMap(session)
        super().__init__(session)
        self.jobs.append(self.map.sweeping)
        self._grid = HeatGrid(self.map)

    def compose(self) -> ComposeResult:
        yield Painted(self._heading, classes="line")
        with Horizontal(classes="fill"):
            yield self._grid
            yield Painted(self._notes, classes="notes")
        yield Hints()

    def step(self, across: int, up: int) -> None:
        self.map.step(across, up)

    def go_to_best(self) -> None:
        if best := self.map.best:
            self.map.go(self.map.place_of(best))

    def toggle_coverage(self) -> None:
        self.map.shows_coverage = not self.map.shows_coverage

    async def choose_axes(self) -> None:
        keys = self.map.possible_keys

        def choice(title: str, options: Mapping[str, Callable[[], object]]) -> Choice:
            listed = [Option(short_name(k), f, parameter_of(k).help) for k, f in options.items()]
            return Choice(self.session, title, listed)

        def accept(across: str, up: str) -> None:
            self.map.across = across
            self.map.up = up

        def ask_up(across: str) -> object:
            options = {key: partial(accept, across, key) for key in keys if key != across}
            return self.app.push_screen(choice(f"Map {short_name(across)} against", options))

        await self.app.push_screen(choice("Map across", {k: partial(ask_up, k) for k in keys}))

    def _heading(self, width: int) -> Iterator[Line]:
        session = self.session
        measure = coverage(session.lead) if self.map.shows_coverage else session.lead
        queries = count(len(session.grading.listing.judged), "query", "queries")
        axes = f"{short_name(self.map.across)} across, {short_name(self.map.up)} up"
        yield [
            Segment(f" {measure.name}", self.palette.accent),
            Segment(f" over {queries} · ", DIM),
            Segment(axes, BOLD),
        ]

    def _notes(self, width: int) -> Iterator[Line]:
        evaluation = self.session.evaluation
        yield from self._cell("◆ current", self._current())
        yield from self._cell("★ best", self.map.best)
        if held_out := self.map.held_out:
            gain = number(held_out.difference, True)
            yield [Segment("  held out ", DIM), self.palette.signed(gain, held_out.difference)]
            yield [Segment("  "), *verdict(held_out, self.palette)[:1]]
        if evaluation and (comparison := evaluation.comparisons.get(self.session.lead.name)):
            yield [Segment("Against the baseline", DIM)]
            yield verdict(comparison, self.palette)[:1]
        yield []
        for level, (low, high) in reversed(self._grid.levels.ranges.items()):
            values = " to ".join(dict.fromkeys([number(low), number(high)]))
            yield [self._grid.swatch(level, 3), Segment(f" {values}", DIM)]
        yield []
        yield from self._top_results()

    def _current(self) -> Cell | None:
        session = self.session
        means = session.evaluation.scores.mean if session.evaluation else {}
        lead = session.lead.name
        judged = coverage(session.lead).name
        if lead not in means or judged not in means:
            return None
        return Cell(session.setting, means[lead], means[judged])

    def _cell(self, label: str, cell: Cell | None) -> Iterator[Line]:
        if cell:
            keys = self.map.across, self.map.up
            place = ", ".join(f"{short_name(key)} {cell.setting[key] or 0:g}" for key in keys)
            yield [Segment(label, BOLD), Segment(f"  {place}")]
            yield [
                Segment(f"  {number(cell.value)}", BOLD),
                Segment(f" · {cell.judged:.0%} judged", DIM),
            ]

    def _top_results(self) -> Iterator[Line]:
        session = self.session
        top = session.view.ranking.doc_ids[:10]
        session.background.load(top)
        yield [Segment(session.query.text, BOLD)]
        for doc_id in top:
            preview = session.view.previews.get(doc_id)
            badge = self._grid.badge(session.grading.value(session.query, doc_id))
            yield [badge, Segment(f" {preview.title[0] if preview else doc_id}")]
