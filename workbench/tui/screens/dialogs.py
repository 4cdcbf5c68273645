"""Small windows: a question, a choice, and a page of text."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import ClassVar

from rich.segment import Segment
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Static

from workbench.errors import WorkbenchError
from workbench.text import printable
from workbench.tui.base import CLOSE, SessionScreen, key
from workbench.tui.palette import Line
from workbench.tui.widgets.box import Box
from workbench.tui.widgets.hints import Hints
from workbench.tui.widgets.pane import Page, Rows


class Dialog(SessionScreen, ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [CLOSE]


class Prompt(Dialog):
    """`accept` may raise WorkbenchError, which is shown, and the prompt stays."""

    BINDINGS: ClassVar[list[BindingType]] = [key("enter", "accept", "OK", "Accept", True)]

    def __init__(self, title: str, hint: str, value: str, accept: Callable[[str], object]) -> None:
        super().__init__()
        self._heading, self._accept = title, accept
        self._box, self._hint = Box(value, classes="focus"), Static(Content(printable(hint)))

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog prompt") as frame:
            frame.border_title = Content(printable(self._heading))
            frame.border_subtitle = "Enter accepts · Esc cancels"
            yield self._box
            yield self._hint

    def action_accept(self) -> None:
        try:
            self._accept(self._box.value.strip())
        except WorkbenchError as error:
            self._hint.update(Content(printable(str(error)[:600])))
            self._hint.add_class("error")
        else:
            self.app.pop_screen()


class Options(Rows):
    def __init__(self, title: str, labels: Sequence[str]) -> None:
        super().__init__(classes="dialog options focus")
        self._labels = labels
        self.label(title, "Enter chooses · Esc cancels")
        self.styles.height = len(labels) + 2

    def go(self, row: int) -> None:
        self.cursor = max(0, min(row, len(self._labels) - 1))

    def paint(self, width: int, top: int, height: int) -> Iterator[Line]:
        top = self.follow(self.cursor, self.cursor, len(self._labels))
        for row, label in enumerate(self._labels[top:], top):
            yield self.shaded([Segment(label)], width, row == self.cursor)


class Choice(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [key("enter", "choose", "Choose", "Choose", True)]

    def __init__(self, title: str, options: Sequence[tuple[str, Callable[[], object]]]) -> None:
        super().__init__()
        self._options, self._list = options, Options(title, [label for label, _ in options])

    def compose(self) -> ComposeResult:
        yield self._list

    def action_choose(self) -> None:
        self.app.pop_screen()
        self._options[self._list.cursor][1]()


class Sheet(Dialog):
    """A page of text."""

    def __init__(
        self, title: str = "", text: Callable[[int], Iterable[Line]] | None = None
    ) -> None:
        super().__init__()
        self.page = Page(classes="dialog focus")
        self.page.label(title)
        if text:
            self.page.write(title, text)

    def compose(self) -> ComposeResult:
        yield self.page
        yield Hints()

    def write(self, text: Callable[[int], Iterable[Line]]) -> None:
        self.page.write(text, text)
        self.page.show()
