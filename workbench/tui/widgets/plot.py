"""A line chart. Importing it is slow, so it is imported when a chart is first shown."""

import numpy as np
from rich.style import Style
from textual_plot import HiResMode, PlotWidget

from workbench.arrays import Floats

_MARKERS_A_LINE = 10


class Plot(PlotWidget, can_focus=False):
    """Lines with markers, so that they differ in more than colour."""

    def __init__(self, title: str) -> None:
        super().__init__(allow_pan_and_zoom=False)
        self.border_title = title

    def on_mount(self) -> None:
        self.margin_left = 6
        self.margin_bottom = 2
        self.margin_top = 1

    def line(self, x: Floats, y: Floats, style: Style) -> None:
        self.plot(x, y, line_style=str(style), hires_mode=HiResMode.BRAILLE)

    def markers(self, x: Floats, y: Floats, marker: str, style: Style, offset: float) -> None:
        """`offset` is a share of the gap between markers. It keeps two equal lines visible."""
        gap = (x[-1] - x[0]) / _MARKERS_A_LINE
        places = x[0] + gap * (np.arange(_MARKERS_A_LINE) + offset)
        self.scatter(places, np.interp(places, x, y), marker=marker, marker_style=str(style))
