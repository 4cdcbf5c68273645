"""A line of text input."""

from collections.abc import Callable

from textual.geometry import Size
from textual.reactive import reactive
from textual.widgets import Input

from workbench.ranking.ranker import MAX_QUERY_CHARACTERS
from workbench.text import printable


class Box(Input):
    """The app hands it keys directly, and it calls `changed` at once, so that keys keep order."""

    virtual_size = reactive(Size(0, 0))  # without Textual's new layout of the screen at each key

    def __init__(
        self,
        value: str = "",
        placeholder: str = "",
        changed: Callable[[str], object] = lambda text: None,
        *,
        classes: str = "",
    ) -> None:
        super().__init__(placeholder=placeholder, classes=classes, select_on_focus=False)
        self.set_reactive(Input.cursor_blink, False)
        self.about = ""  # for the help, while it has the focus
        self._first_value = value
        self._changed = changed

    def on_mount(self) -> None:
        self.put(self._first_value)

    @property
    def at_start(self) -> bool:
        """Whether the next character would be the only one."""
        return self.selected_text == self.value

    def put(self, text: str) -> None:
        """Replace the text, and select it so that typing replaces it in turn."""
        self.value = shown(text)
        self.select_all()

    def follow(self, text: str) -> None:
        """Show a text that may have been changed from elsewhere."""
        if self.value != shown(text):
            self.value = shown(text)
            self.cursor_position = 0

    def take(self, text: str) -> None:
        """Insert what was typed or pasted."""
        self.replace(shown(text), *self.selection)
        self._changed(self.value)

    async def edit(self, key: str) -> bool:
        """Apply a key such as Backspace. Returns False if it is not a key that edits."""
        for binding in self._bindings.key_to_bindings.get(key, ()):
            if not binding.action.startswith(("submit", "scroll", "page")):
                before = self.value
                await self.run_action(binding.action)
                if self.value != before:
                    self._changed(self.value)
                return True
        return False


def shown(text: str) -> str:
    """One character more than the limit is kept, so that the limit is reported."""
    return printable(text[: MAX_QUERY_CHARACTERS + 1])
