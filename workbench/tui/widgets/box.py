"""A line of text input."""

from textual.geometry import Size
from textual.reactive import reactive
from textual.widgets import Input

from workbench.ranking.source import MAX_QUERY_CHARACTERS
from workbench.text import printable


class Box(Input):
    """The app hands it text directly, so that keys typed ahead keep their order."""

    virtual_size = reactive(Size(0, 0))  # without Textual's new layout of the screen at each key

    def __init__(self, value: str = "", placeholder: str = "", *, classes: str = "") -> None:
        super().__init__(placeholder=placeholder, classes=classes, select_on_focus=False)
        self.set_reactive(Input.cursor_blink, False)
        self._start = value

    def on_mount(self) -> None:
        self.put(self._start)

    def put(self, text: str) -> None:
        """Replace the text, selected, so that typing replaces it in turn."""
        self.value = shown(text)
        self.select_all()

    def take(self, text: str) -> None:
        self.replace(shown(text), *self.selection)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not action.startswith(("submit", "scroll", "page"))  # those keys are the screen's


def shown(text: str) -> str:
    """One character more than the limit is kept, so that the limit is reported."""
    return printable(text[: MAX_QUERY_CHARACTERS + 1])
