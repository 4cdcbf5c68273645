"""Small windows: a question, a choice, and a page of text."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from textwrap import wrap
from typing import ClassVar, NamedTuple

from rich.cells import cell_len
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import OptionList, Static

from workbench.errors import WorkbenchError
from workbench.session.session import Session
from workbench.text import printable
from workbench.tui.base import SessionScreen
from workbench.tui.palette import Line, fit
from workbench.tui.widgets.box import Box
from workbench.tui.widgets.hints import Hints
from workbench.tui.widgets.pane import Page

_CHOICE_LINES = 30
_CHOICE_MARGINS = 7  # the border, the padding and the scroll bar


class Dialog(SessionScreen):
    """A window over the screen that opened it."""

    KEYS: ClassVar[tuple[str, ...]] = ("Leaving",)


class InputDialog(Dialog):
    """Asks for a line of text. If `accept` raises WorkbenchError, the prompt shows it and stays."""

    KEYS = ("Answering", "Leaving")

    def __init__(
        self, session: Session, title: str, hint: str, value: str, accept: Callable[[str], object]
    ) -> None:
        super().__init__(session)
        self._heading = title
        self._accept = accept
        self._box = Box(value, classes="focus")
        self._hint = Static(Content(printable(hint, lines=True)))

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog prompt") as frame:
            frame.border_title = Content(printable(self._heading))
            frame.border_subtitle = "Enter accepts · Esc cancels"
            yield self._box
            yield self._hint

    def accept(self) -> None:
        try:
            self._accept(self._box.value.strip())
        except WorkbenchError as error:
            self._hint.update(Content(printable(str(error)[:600])))
            self._hint.add_class("error")
        else:
            self.close()


class Option(NamedTuple):
    """One line of a Choice. `choose` may be async, and may open another dialog."""

    label: str
    choose: Callable[[], object]
    about: str = ""


class Choice(Dialog):
    """Asks for one of several options. If it is `searchable`, typing narrows them down."""

    KEYS = ("Choosing", "Leaving")

    def __init__(
        self, session: Session, title: str, options: Sequence[Option], *, searchable: bool = False
    ) -> None:
        super().__init__(session)
        self._heading = title
        self._options = options
        self._listed = options
        self._list = OptionList()
        self._list.can_focus = False
        self._box = (
            Box("", "Type to search…", self._narrow, classes="focus") if searchable else None
        )

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog choice") as frame:
            # The height is set, so that the window stays still while typing narrows the list.
            lines = sum(self._text(option).plain.count("\n") + 1 for option in self._options)
            frame.styles.height = min(lines, _CHOICE_LINES) + (3 if self._box else 2)
            frame.styles.width = self._label_width + self._about_width + _CHOICE_MARGINS
            frame.border_title = Content(printable(self._heading))
            frame.border_subtitle = "Enter chooses · Esc cancels"
            if self._box:
                yield self._box
            yield self._list

    def on_mount(self) -> None:
        self._narrow("")

    def move(self, rows: int) -> None:
        if self._list.highlighted is not None:
            self._list.highlighted += rows

    async def choose(self) -> None:
        if self._list.highlighted is None:
            return
        self.close()
        result = self._listed[self._list.highlighted].choose()
        if inspect.isawaitable(result):
            await result

    def on_option_list_option_selected(self) -> None:
        """A click has highlighted an option."""
        self.workbench.press("enter")

    def _narrow(self, text: str) -> None:
        words = text.casefold().split()

        def matches(text: str) -> bool:
            return all(word in text.casefold() for word in words)

        found = [option for option in self._options if matches(f"{option.label} {option.about}")]
        self._listed = sorted(found, key=lambda option: not matches(option.label))
        self._list.set_options(self._text(option) for option in self._listed)
        self._list.highlighted = 0 if self._listed else None

    @cached_property
    def _label_width(self) -> int:
        longest = max((cell_len(option.label[:200]) for option in self._options), default=0)
        return min(longest + 2, min(self.app.size.width, 100) * 3 // 4)

    @cached_property
    def _about_width(self) -> int:
        longest = max((cell_len(option.about[:200]) for option in self._options), default=0)
        room = min(self.app.size.width, 100) - self._label_width - _CHOICE_MARGINS
        return max(min(max(longest, 36 - self._label_width), room), 1)

    def _text(self, option: Option) -> Content:
        """The label, and what it is about in a column beside it."""
        width = self._label_width
        about = wrap(printable(option.about[:400]), self._about_width)
        label = fit(option.label, width - 1).text
        return Content.assemble(label, " ", (("\n" + " " * width).join(about), "dim"))


class TextDialog(Dialog):
    """A page of text. A subclass calls `page.write` in its `show`."""

    def __init__(
        self, session: Session, title: str, text: Callable[[int], Iterable[Line]] | None = None
    ) -> None:
        super().__init__(session)
        self.page = Page(classes="dialog focus")
        self.page.label(title)
        if text:
            self.page.write(title, text)

    def compose(self) -> ComposeResult:
        yield self.page
        yield Hints()
