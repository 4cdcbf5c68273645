"""Plots of precision against recall, and of gain against rank."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np
from rich.segment import Segment
from rich.style import Style
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal
from textual_plot import HiResMode, PlotWidget

from workbench.arrays import Floats
from workbench.evaluation.formulas import ELEVEN_POINTS
from workbench.evaluation.judged_ranks import JudgedRanks
from workbench.progress import Progress
from workbench.session.curves import Curves, curves, gain
from workbench.tui.base import CLOSE, HELP, key
from workbench.tui.palette import BOLD, Line
from workbench.tui.screens.tuning import KnobKeys
from workbench.tui.widgets.hints import Hints
from workbench.tui.widgets.pane import Painted
from workbench.tui.widgets.queries import Queries

_MARKERS = {"current": "●", "baseline": "×", "ideal": "·"}


class CurvesScreen(KnobKeys):
    """The curves."""

    BINDINGS: ClassVar[list[BindingType]] = [
        key("a", "all", "All queries", "Plot the mean of all queries, or this query", True),
        key("n", "next_query(1)", "Next", "Next query", True),
        key("p", "next_query(-1)", "Previous", "Previous query"),
        CLOSE,
        HELP,
    ]
    _all = False
    _asked: object = None

    def compose(self) -> ComposeResult:
        self._plots = [PlotWidget(allow_pan_and_zoom=False) for _ in range(2)]
        titles = "Precision by recall", "Discounted cumulative gain by rank"
        for plot, title in zip(self._plots, titles, strict=True):
            plot.border_title, plot.can_focus = title, False
        yield Painted(self._legend, classes="line")
        yield Horizontal(*self._plots, classes="fill")
        yield Hints()

    def on_mount(self) -> None:
        for plot in self._plots:
            plot.margin_left, plot.margin_bottom, plot.margin_top = 6, 2, 1

    def action_all(self) -> None:
        self._all = not self._all

    def action_next_query(self, direction: int) -> None:
        self._all = False
        self.app.screen_stack[0].query_one(Queries).step(direction)

    @property
    def _single(self) -> bool:
        return bool(self.session.query.grades) and not self._all

    def show(self) -> None:
        session = self.session
        queries = [session.query] if self._single else session.grading.listing.judged
        systems = {"baseline": session.baseline, "current": session.system}
        depth = min(max(2 * session.k, 20), 200)

        def job(progress: Progress) -> tuple[Floats, dict[str, Curves]]:
            drawn = {name: curves(s, queries, depth, progress) for name, s in systems.items() if s}
            return gain(JudgedRanks.ideal(queries), depth), drawn

        if queries and (asked := (queries, systems, depth)) != self._asked:
            self._asked = asked
            self.live.errands.run(job, self._draw, patient=True)
        super().show()

    def _draw(self, result: tuple[Floats, dict[str, Curves]]) -> None:
        if not self.is_attached:
            return
        (ideal, drawn), (left, right) = result, self._plots
        ranks = np.arange(1, ideal.shape[1] + 1)
        lines = [(right, "ideal", ranks, ideal)]
        for name, one in drawn.items():
            lines += (
                (left, name, np.array(ELEVEN_POINTS), one.precision),
                (right, name, ranks, one.gain),
            )
        for plot in self._plots:
            plot.clear()
        for plot, name, x, by_query in lines:
            y, style = by_query.mean(axis=0), str(self._style(name))
            plot.plot(x, y, line_style=style, hires_mode=HiResMode.BRAILLE)
            every = max(len(x) // 10, 1) * (1 if plot is left else 2)
            plot.scatter(x[::every], y[::every], marker=_MARKERS[name], marker_style=style)
        left.set_xlimits(0, 1)
        left.set_ylimits(0, 1)
        right.set_xlimits(0, len(ranks))
        right.set_ylimits(0, 1.05 * float(ideal.mean(axis=0).max()) or 1)

    def _style(self, name: str) -> Style:
        return self.palette.term({"current": 0, "baseline": 1, "ideal": 3}[name])

    def _legend(self, width: int) -> Iterator[Line]:
        session = self.session
        subject = session.query.text[:28] if self._single else "Mean of all queries"
        names = {
            "current": session.system.name,
            "baseline": session.baseline and "baseline",
            "ideal": "ideal",
        }
        keys = [
            Segment(f"  {_MARKERS[n]} {text}", self._style(n)) for n, text in names.items() if text
        ]
        yield [Segment(f" {subject}", BOLD), *keys]
