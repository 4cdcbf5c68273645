"""k1, b, k and the field weights."""

from collections.abc import Iterator

from rich.segment import Segment
from textual import events

from workbench.session.sliders import CUTOFF, Slider, sliders
from workbench.tui.palette import BOLD, DIM, PLAIN, Line, fit
from workbench.tui.widgets.pane import Rows


class Sliders(Rows):
    about = (
        "k1 sets how soon repeats of a term stop counting, b how much a long document is held "
        "back, and k where the top of the list ends. Below them are the fields' weights."
    )
    KEYS = ("On a slider", "In a list")
    _row = 0

    @property
    def cursor(self) -> int:
        return min(self._row, len(sliders(self.session)) - 1)

    @property
    def selected(self) -> Slider:
        return sliders(self.session)[self.cursor]

    @property
    def _name_width(self) -> int:
        return min(max(len(slider.name) for slider in sliders(self.session)), self.width // 3) + 1

    def go(self, row: int) -> None:
        self._row = max(0, min(row, len(sliders(self.session)) - 1))

    def turn(self, direction: int) -> None:
        self.selected.turn(direction)

    def paint(self, width: int, top: int, height: int) -> Iterator[Line]:
        session, listed, name_width = self.session, sliders(self.session), self._name_width
        self.styles.height = min(len(listed), 7) + 2
        state = "run" if session.other else "" if session.setting == session.saved else "S saves"
        self.label(session.setting.ranker, state)
        top = self.follow(self.cursor, self.cursor, len(listed))
        track = width - name_width - 6
        for row, slider in enumerate(listed[top:], top):
            at = round(slider.position * (track - 1))
            value = (
                f"{slider.value:g}"
                if slider.key == CUTOFF or slider.value >= 10
                else f"{slider.value:.2f}"
            )
            line = [
                fit(slider.name, name_width - 1, PLAIN if slider.active else DIM),
                Segment(" " + "━" * at + "●", self.palette.accent if slider.active else DIM),
                Segment("─" * (track - 1 - at), DIM),
                Segment(f"{value:>5}", BOLD if slider.active else DIM),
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
        self.selected.slide(x / max(self.width - self._name_width - 7, 1))
        self.workbench.update()
