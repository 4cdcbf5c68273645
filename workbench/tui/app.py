"""The app: wiring only."""

import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from rich.segment import Segment
from rich.text import Text
from textual import events
from textual.actions import ActionParseResult
from textual.app import App, SystemCommand
from textual.color import Color
from textual.dom import DOMNode
from textual.filter import LineFilter
from textual.screen import Screen
from textual.theme import Theme

from workbench.errors import WorkbenchError
from workbench.session.session import Session
from workbench.text import printable
from workbench.tui.base import SessionScreen
from workbench.tui.live import Live
from workbench.tui.palette import PLAIN, Palette
from workbench.tui.screens.help import groups, help_sheet, key_names
from workbench.tui.screens.main import MainScreen
from workbench.tui.widgets.box import Box

THEME = Theme(
    name="workbench",
    primary="#5aa2f7",
    secondary="#7d8ba1",
    accent="#f6b860",
    warning="#f6b860",
    error="#f2707a",
    success="#4fc984",
    foreground="#dde3ec",
    background="#12161d",
    surface="#1a202a",
    panel="#222a37",
)


class _Styled(LineFilter):
    """Plots leave some segments with no style, on which Textual's NO_COLOR filter fails."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(text, style or PLAIN) for text, style, _ in segments]


_STYLED = _Styled()


class Workbench(App[None]):
    TITLE = "workbench"
    CSS_PATH = "app.tcss"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (66, "-medium"), (130, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-low"), (20, "-short"), (32, "-tall")]  # noqa: RUF012

    def __init__(self, session: Session, first: Callable[[], Screen[None]] | None = None) -> None:
        super().__init__()
        self.session, self._first, self._main = session, first, MainScreen()
        self.live = Live(session, self._main, self._show)
        self.register_theme(THEME)
        self.theme = THEME.name if self.theme == "textual-dark" else self.theme
        self._palette: tuple[str, Palette] | None = None

    @property
    def palette(self) -> Palette:
        if not self._palette or self._palette[0] != self.theme:
            theme = self.current_theme
            self._palette = theme.name, Palette(theme.to_color_system().generate(), theme.dark)
        return self._palette[1]

    def get_line_filters(self) -> Sequence[LineFilter]:
        filters = super().get_line_filters()
        return [_STYLED, *filters] if self.no_color else filters

    def get_default_screen(self) -> Screen[None]:
        return self._main

    async def on_mount(self) -> None:
        self.theme_changed_signal.subscribe(self, lambda _: self._main.show())
        self._main.call_after_refresh(self.live.start)  # its threads would delay the first paint
        if self._first:
            self._main.call_later(self._main.action_focus_results)
            await self.push_screen(self._first())

    def on_unmount(self) -> None:
        self.live.close()

    async def on_event(self, event: events.Event) -> None:
        """Finish each key before the next one is read.

        Left to Textual, keys travel through several queues, and those typed ahead change places.
        """
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            screen = self.screen
            if isinstance(screen, SessionScreen):
                text = event.text if isinstance(event, events.Paste) else ""
                if isinstance(event, events.Key) and event.is_printable:
                    text = event.character or ""
                if text and isinstance(screen.focused, Box):
                    screen.focused.take(text)
                    self._main.on_input_changed()
                    return
                bound = isinstance(event, events.Key) and screen.active_bindings.get(event.key)
                if bound and await self.run_action(bound.binding.action, bound.node):
                    return
        await super().on_event(event)

    async def run_action(
        self,
        action: "str | ActionParseResult",
        default_namespace: DOMNode | None = None,
        namespaces: Mapping[str, DOMNode] | None = None,
    ) -> bool:
        """Any action may change the session, or refuse with a message."""
        self._main.on_input_changed()
        try:
            return await super().run_action(action, default_namespace, namespaces)
        except WorkbenchError as error:
            self.notify(str(error), severity="warning")
            return True
        finally:
            self._main.typed()
            self.live.update()

    def notify(self, message: str, **options: Any) -> None:
        super().notify(printable(message[:600], lines=True), **{**options, "markup": False})

    async def action_help(self) -> None:
        await self.push_screen(help_sheet(self.screen, self.palette, self.session.project.scale))

    def get_system_commands(self, screen: Screen[Any]) -> Iterator[SystemCommand]:
        if screen is self._main:
            for grade, label in self.session.project.scale.items():
                run = partial(self.run_action, f"grade({grade})", screen)
                yield SystemCommand(f"Grade {grade}", printable(label).replace("[", "("), run)
        for _, node, bindings in groups(screen):
            for binding in bindings:
                run = partial(self.run_action, binding.action, node)
                yield SystemCommand(binding.tooltip, f"key: {key_names(screen, binding)}", run)
        stock = super().get_system_commands(screen)
        yield from (command for command in stock if command.title in ("Theme", "Screenshot"))

    def _fatal_error(self) -> None:
        """Textual's own report lists local variables, which may hold a cluster's credentials."""
        self.panic(Text(printable(traceback.format_exc(), lines=True)))

    def _show(self) -> None:
        for screen in self.screen_stack[-2:]:  # the one below shows through a dialog
            if isinstance(screen, SessionScreen) and screen.is_mounted and screen.is_current:
                screen.show()
