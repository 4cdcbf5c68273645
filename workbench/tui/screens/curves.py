"""Plots of precision against recall, and of gain against rank."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from rich.segment import Segment
from textual.app import ComposeResult
from textual.containers import Horizontal

from workbench.evaluation.measuring.formulas import ELEVEN_POINTS
from workbench.evaluation.systems.system import System
from workbench.judgments.model import Query
from workbench.session.curves import Curves, curves
from workbench.session.session import Session
from workbench.tui.base import SessionScreen
from workbench.tui.palette import BOLD, Line
from workbench.tui.widgets.hints import Hints
from workbench.tui.widgets.pane import Painted


class Look(NamedTuple):
    """How one curve is drawn."""

    marker: str
    colour: int  # one of the palette's colours for terms
    offset: float  # of its markers


_LOOKS = {"ideal": Look("·", 3, 0.25), "baseline": Look("×", 1, 0.5), "current": Look("●", 0, 0)}


class CurvesScreen(SessionScreen):
    """The curves of the system and the baseline, for one query or as the mean of all."""

    KEYS = ("The curves", "Choosing a query", "The setting", "Leaving")

    def __init__(self, session: Session) -> None:
        from workbench.tui.widgets.plot import Plot

        session.need_grades()
        super().__init__(session)
        self._mean_chosen_at: str | None = None  # a query's id: going to another ends the choice
        self._precision = Plot("Precision by recall")
        self._gain = Plot("Discounted cumulative gain by rank")
        self._plotting = self.derive("Plotting", self._inputs, curves)
        self._drawn: Curves | None = None

    def compose(self) -> ComposeResult:
        yield Painted(self._legend, classes="line")
        yield Horizontal(self._precision, self._gain, classes="fill")
        yield Hints()

    def toggle_mean(self) -> None:
        self._mean_chosen_at = self.session.query.id if self._single else None

    def show(self) -> None:
        if (found := self._plotting.value) is not self._drawn:
            self._drawn = found
            self._precision.clear()
            self._gain.clear()
            if found:
                self._draw(found)
        super().show()

    @property
    def _single(self) -> bool:
        query = self.session.query
        return bool(query.grades) and query.id != self._mean_chosen_at

    def _inputs(self) -> tuple[dict[str, System], Sequence[Query], int] | None:
        session = self.session
        queries = [session.query] if self._single else session.grading.listing.judged
        systems = {"baseline": session.baseline} if session.baseline else {}
        depth = min(max(2 * session.k, 20), 200)
        return ({**systems, "current": session.system}, queries, depth) if queries else None

    def _draw(self, found: Curves) -> None:
        depth = len(found.gain["ideal"])
        charts = (
            (self._precision, np.array(ELEVEN_POINTS), found.precision),
            (self._gain, np.arange(1.0, depth + 1), found.gain),
        )
        for plot, x, by_name in charts:
            for name, y in by_name.items():
                plot.line(x, y, self.palette.term(_LOOKS[name].colour))
            # Markers come last, so that no line hides them.
            for name, y in by_name.items():
                look = _LOOKS[name]
                plot.markers(x, y, look.marker, self.palette.term(look.colour), look.offset)
        self._precision.set_xlimits(0, 1)
        self._precision.set_ylimits(0, 1)
        self._gain.set_xlimits(0, depth)
        self._gain.set_ylimits(0, 1.05 * float(found.gain["ideal"].max()) or 1)

    def _legend(self, width: int) -> Iterator[Line]:
        session = self.session
        subject = session.query.text[:28] if self._single else "Mean of all queries"
        labels = {
            "ideal": "ideal",
            "baseline": "baseline",
            "current": session.name_of(session.system),
        }
        if not session.baseline:
            del labels["baseline"]
        line = [Segment(f" {subject}", BOLD)]
        for name, label in labels.items():
            look = _LOOKS[name]
            line.append(Segment(f"  {look.marker} {label}", self.palette.term(look.colour)))
        yield line
