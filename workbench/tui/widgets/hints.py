"""The footer. Textual's own mounts a widget for each key again whenever the focus moves."""

from rich.cells import cell_len
from rich.segment import Segment
from textual import events

from workbench.tui.base import GRADES
from workbench.tui.palette import BOLD, Line
from workbench.tui.widgets.box import Box
from workbench.tui.widgets.pane import Pane

_TYPED = ("enter", "up", "down", "escape", "tab", "f1")  # the keys that a box leaves alone
_FIRST = ("Less", "More", "Type", "Grade", "Query", "k1", "b", "Next", "Undo", "Open")
_PLACES = {**{label: place for place, label in enumerate(_FIRST)}, "Help": len(_FIRST) + 1}


class Hints(Pane):
    _hints: tuple[object, list[tuple[str, str, str]]] = ((), [])

    def on_mount(self) -> None:
        self.watch(self.screen, "focused", self.show, init=False)

    def paint(self, width: int, top: int, height: int) -> list[Line]:
        if (state := (self.screen.focused, width, not self.session.text)) != self._hints[0]:
            self._hints = state, self._fitting(width)
        style = self.palette.warning + BOLD
        pairs = (
            (Segment(f" {keys}", style), Segment(f" {label} ")) for _, keys, label in self._hints[1]
        )
        return [[segment for pair in pairs for segment in pair]]

    def on_click(self, event: events.Click) -> None:
        x = event.x
        for name, keys, label in self._hints[1]:
            if (x := x - cell_len(keys + label) - 3) < 0:
                if name != "0":  # that hint stands for several grades
                    self.app.simulate_key(name)
                return

    def _fitting(self, width: int) -> list[tuple[str, str, str]]:
        """Help comes last, and stays when others must go."""
        low, *_, high = self.session.project.scale
        typing = isinstance(self.screen.focused, Box)
        hints: dict[str, tuple[str, str, str]] = {}
        for name, (_, binding, *_) in self.screen.active_bindings.items():
            if binding.show and binding.tooltip and (name in _TYPED or not typing):
                keys = self.app.get_key_display(binding).replace(GRADES, f"{low}-{high}")
                hints.setdefault(binding.action, (name, keys, binding.description))
        listed = sorted(hints.values(), key=lambda hint: _PLACES.get(hint[2], len(_FIRST)))
        while len(listed) > 1 and sum(cell_len(k + label) + 3 for _, k, label in listed) > width:
            del listed[-2]
        return listed
