"""The grades and their meanings, as buttons."""

from rich.segment import Segment
from textual import events

from workbench.tui.palette import Line
from workbench.tui.widgets.pane import Pane


class ScaleLine(Pane):
    """A click on a grade presses its key."""

    def __init__(self) -> None:
        super().__init__(classes="line")

    def paint(self, width: int, top: int, height: int) -> list[Line]:
        return [[segment for button in self._buttons().values() for segment in button]]

    def on_click(self, event: events.Click) -> None:
        x = event.x
        for grade, button in self._buttons().items():
            x -= sum(segment.cell_length for segment in button)
            if x < 0:
                self.workbench.press(str(grade))
                return

    def _buttons(self) -> dict[int, Line]:
        scale = self.session.scale
        return {
            grade: [Segment(" "), self.badge(grade), Segment(f" {label} ")]
            for grade, label in scale.items()
        }
