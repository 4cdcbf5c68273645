"""k1, b, k and the field weights."""

from collections.abc import Iterator
from typing import ClassVar

from rich.segment import Segment
from textual import events
from textual.binding import BindingType

from workbench.bench.knobs import knobs
from workbench.tui.base import key
from workbench.tui.ink import BOLD, DIM, PLAIN, Line, fit
from workbench.tui.widgets.pane import Rows


class Sliders(Rows):
    ABOUT = (
        "k1 sets how soon repeats of a term stop counting, b how much a long document is held "
        "back, and k where the top of the list ends. Below them are the fields' weights."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        key("left", "turn(-1)", "Less", "Lower this value", True),
        key("right", "turn(1)", "More", "Raise this value", True),
        key("enter", "screen.type_value", "Type", "Type this value", True),
    ]

    @property
    def _name_width(self) -> int:
        return min(max(len(knob.name) for knob in knobs(self.bench)), self.width // 3) + 1

    def go(self, row: int) -> None:
        self.cursor = max(0, min(row, len(knobs(self.bench)) - 1))

    def action_turn(self, direction: int) -> None:
        knobs(self.bench)[self.cursor].turn(direction)

    def paint(self, width: int, top: int, height: int) -> Iterator[Line]:
        bench, listed, name_width = self.bench, knobs(self.bench), self._name_width
        self.go(self.cursor)
        self.styles.height = min(len(listed), 7) + 2
        state = "run" if bench.other else "" if bench.setting == bench.saved else "S saves"
        self.label(bench.setting.ranker, state)
        top = self.follow(self.cursor, self.cursor, len(listed))
        track = width - name_width - 6
        for row, knob in enumerate(listed[top:], top):
            at = round(knob.position * (track - 1))
            value = (
                f"{knob.value:g}" if knob.name == "k" or knob.value >= 10 else f"{knob.value:.2f}"
            )
            line = [
                fit(knob.name, name_width - 1, PLAIN if knob.active else DIM),
                Segment(" " + "━" * at + "●", self.ink.accent if knob.active else DIM),
                Segment("─" * (track - 1 - at), DIM),
                Segment(f"{value:>5}", BOLD if knob.active else DIM),
            ]
            yield self.shaded(line, width, row == self.cursor and self.has_focus)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if offset := event.get_content_offset(self):
            self.go(offset.y + round(self.scroll_y))
            if self._name_width < offset.x < self.width - 5:
                self.capture_mouse()
                self._slide(event)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self.app.mouse_captured is self:
            self._slide(event)

    def on_mouse_up(self) -> None:
        self.release_mouse()

    def _slide(self, event: events.MouseEvent) -> None:
        x = event.get_content_offset_capture(self).x - self._name_width - 1
        knobs(self.bench)[self.cursor].slide(x / max(self.width - self._name_width - 7, 1))
        self.live.update()
