"""k1, b, k, the fields' weights, and the levers that are in use."""

from collections.abc import Iterator

from rich.cells import cell_len
from rich.segment import Segment
from textual import events

from workbench.session.sliders import CUTOFF, Slider, has_slider, sliders
from workbench.settings.parameters import parameter_of
from workbench.settings.setting import Setting
from workbench.settings.syntax import short_name
from workbench.tui.palette import BOLD, DIM, PLAIN, Line, fit
from workbench.tui.widgets.pane import Rows

_VALUE_WIDTH = 5
_BORDERS = 2


class Sliders(Rows):
    """Grows with the sliders. If some do not fit, it says so, and shows the one that last moved."""

    KEYS = ("On a slider", "In a list")

    def __init__(self) -> None:
        super().__init__()
        self._row = 0
        self._listed_for: object = None
        self._values: dict[str, float] = {}

    @property
    def about(self) -> str:
        return "\n".join(f"{slider.name}: {slider.help}" for slider in sliders(self.session))

    @property
    def cursor(self) -> int:
        return min(self._row, len(sliders(self.session)) - 1)

    @property
    def selected(self) -> Slider:
        return sliders(self.session)[self.cursor]

    def go(self, row: int) -> None:
        self._row = max(0, min(row, len(sliders(self.session)) - 1))

    def select(self, key: str) -> None:
        keys = [slider.key for slider in sliders(self.session)]
        if key in keys:
            self.go(keys.index(key))
            self.screen.set_focus(self)

    def turn(self, direction: int) -> None:
        self.selected.turn(direction)

    def show(self) -> None:
        # Done here and not while painting, since it must not depend on whether there is room.
        if self._setting_state() != self._listed_for:
            self._listed_for = self._setting_state()
            self._follow_setting()
        super().show()

    def inputs(self) -> object:
        return self._listed_for, self._row

    def _setting_state(self) -> object:
        session = self.session
        return session.tuned, session.saved, session.other, session.k, tuple(session.slider_keys)

    def _follow_setting(self) -> None:
        values = {slider.key: slider.value for slider in sliders(self.session)}
        moved = [row for row, key in enumerate(values) if values[key] != self._values.get(key)]
        if len(moved) == 1 and not self.has_focus:
            self._row = moved[0]
        if len(values) != len(self._values):
            self.styles.height = len(values) + _BORDERS
        self._values = values

    def paint(self, width: int, top: int, height: int) -> Iterator[Line]:
        listed = sliders(self.session)
        cursor = min(self._row, len(listed) - 1)
        self._label(len(listed) - height)
        top = self.follow((cursor, height), cursor, len(listed))
        name_width = self._name_width(listed)
        track = self._track_width(listed)
        for row, slider in enumerate(listed[top : top + height], top):
            filled = round(slider.position * (track - 1))
            whole = slider.key == CUTOFF or slider.value >= 10
            value = f"{slider.value:g}" if whole else f"{slider.value:.2f}"
            line = [
                fit(slider.name, name_width, PLAIN if slider.active else DIM),
                Segment(" " + "━" * filled + "●", self.palette.accent if slider.active else DIM),
                Segment("─" * (track - 1 - filled), DIM),
                Segment(value.rjust(_VALUE_WIDTH), BOLD if slider.active else DIM),
            ]
            yield self.shaded(line, width, row == cursor and self.has_focus)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if offset := event.get_content_offset(self):
            self.go(offset.y + round(self.scroll_y))
            if self._name_width(sliders(self.session)) + 1 < offset.x < self.width - _VALUE_WIDTH:
                self.capture_mouse()
                self._slide(event)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self.app.mouse_captured is self:
            self._slide(event)

    def _label(self, hidden: int) -> None:
        session = self.session
        parts = []
        if hidden > 0:
            parts.append(f"{hidden} more" if self.has_focus else f"{hidden} more: tab")
        if not session.other and session.setting != session.saved:
            parts.append("S saves")
        if sum(map(len, parts)) + 3 > self.width - 3:
            del parts[1:]
        others = [
            short_name(key) for key in session.setting.values if _unseen(session.setting, key)
        ]
        others = [name for name in others if name != "model_fields"]  # every model has them
        self.label(" + ".join([session.setting.ranker, *others]), " · ".join(parts))

    def _name_width(self, listed: list[Slider]) -> int:
        return min(max(cell_len(slider.name) for slider in listed), self.width // 2 - 1)

    def _track_width(self, listed: list[Slider]) -> int:
        return max(self.width - self._name_width(listed) - _VALUE_WIDTH - 2, 2)

    def _slide(self, event: events.MouseEvent) -> None:
        listed = sliders(self.session)
        x = event.get_content_offset_capture(self).x - self._name_width(listed) - 2
        self.workbench.attempt(lambda: self.selected.slide(x / (self._track_width(listed) - 1)))


def _unseen(setting: Setting, key: str) -> bool:
    """Whether this is a lever with no slider, which the title must then name."""
    return not (parameter_of(key).basic or has_slider(setting, key))
