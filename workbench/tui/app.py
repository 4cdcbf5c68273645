"""The app: it hands keys to their actions in order, and paints the session after each."""

import asyncio
import inspect
import time
import traceback
from collections.abc import Callable, Sequence
from typing import Any, cast

from rich.segment import Segment
from rich.text import Text
from textual import events
from textual.app import App
from textual.color import Color
from textual.filter import LineFilter
from textual.screen import Screen
from textual.theme import Theme

from workbench.errors import WorkbenchError
from workbench.session.session import Session
from workbench.text import printable
from workbench.tui.action import Offer, nothing
from workbench.tui.base import SessionScreen
from workbench.tui.keys import offers
from workbench.tui.palette import PLAIN, Palette
from workbench.tui.screens.main import MainScreen
from workbench.tui.themes import DARK, LIGHT
from workbench.tui.widgets.box import Box

PATIENCE = 5.0  # Seconds that a key may wait for the results that it is meant for.
_TIME_TO_WRITE = 0.001  # Textual writes a paint out on a thread, which needs the interpreter too.
_WIDTHS = [(0, "-narrow"), (66, "-medium"), (112, "-broad"), (140, "-wide")]
_HEIGHTS = [(0, "-low"), (20, "-short"), (32, "-tall")]


class _Styled(LineFilter):
    """Plots leave some segments with no style, on which Textual's NO_COLOR filter fails."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(text, style or PLAIN) for text, style, _ in segments]


_STYLED = _Styled()


def _palette_of(theme: Theme) -> Palette:
    return Palette(theme.to_color_system().generate(), theme.dark)


class WorkbenchApp(App[None], inherit_bindings=False):
    """Shows a session. `first` is a screen to open over the main one."""

    TITLE = "workbench"
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False  # Textual's searches in the background, and loses typed keys
    HORIZONTAL_BREAKPOINTS = _WIDTHS
    VERTICAL_BREAKPOINTS = _HEIGHTS

    def __init__(
        self,
        session: Session,
        first: Callable[[], SessionScreen] | None = None,
        *,
        tips: bool = False,
    ) -> None:
        super().__init__()
        self.session = session
        self.main = MainScreen(session, tips=tips)
        self.handling_key = False
        self._first = first
        self.update_asked = False  # whether an `update` is on its way
        self._drop_keys_before = 0.0
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        own = {"textual-dark": DARK.name, "textual-light": LIGHT.name}
        self.theme = own.get(self.theme, self.theme)  # TEXTUAL_THEME may have chosen another
        self.palette = _palette_of(self.current_theme)

    def get_line_filters(self) -> Sequence[LineFilter]:
        filters = super().get_line_filters()
        return [_STYLED, *filters] if self.no_color else filters

    def get_default_screen(self) -> Screen[None]:
        return self.main

    async def on_mount(self) -> None:
        self.theme_changed_signal.subscribe(self, self._change_palette)
        self.main.call_after_refresh(self._start_jobs)  # their threads would delay the first paint
        if self._first:
            self.main.call_later(self.main.focus_results)
            await self.push_screen(self._first())

    def on_unmount(self) -> None:
        self.session.jobs.close()

    def update(self) -> None:
        """Bring the jobs and the screen up to date. Call it after any change to the session."""
        self.update_asked = False
        self.session.background.update()
        self._paint()

    def respond(self) -> None:
        """As `update`, after a key. Scoring and saving wait for the paint, so as not to slow it."""
        self.update_asked = True
        self.session.background.update_results()
        self._paint()
        self.main.call_after_refresh(self.main.set_timer, _TIME_TO_WRITE, self._update_if_due)

    def _paint(self) -> None:
        for notice in self.session.jobs.take_notices():
            self.notify(notice.text, severity=notice.severity)
        for screen in self.screen_stack[-2:]:  # the one below shows through a dialog
            if isinstance(screen, SessionScreen) and screen.is_mounted and screen.is_current:
                screen.show()

    def offers(self, screen: SessionScreen) -> list[Offer]:
        return list(offers(screen))

    def attempt(self, change: Callable[[], object]) -> None:
        """Make a change for the mouse. If it is refused, say why."""
        try:
            change()
        except WorkbenchError as error:
            self.notify(str(error), severity="warning")
        self.update()

    def press(self, key: str) -> None:
        """Act on a key for a click. It takes its turn behind those that were typed."""
        self.post_message(events.Key(key, key if len(key) == 1 else None))

    async def perform(self, offer: Offer) -> None:
        """Run an action, once the screen shows what it is meant for."""
        screen = self.screen
        assert isinstance(screen, SessionScreen)
        try:
            if offer.action.waits_for is not nothing:
                await self._wait(
                    lambda: offer.action.waits_for(screen) and not self.session.opening
                )
            result = offer.action.run(offer.owner)
            if inspect.isawaitable(result):
                await result
        except WorkbenchError as error:
            self.notify(str(error), severity="warning")
        self.respond()
        if self.screen is not screen:
            await self.screen.wait_for_refresh()  # the next key may depend on its layout

    async def on_event(self, event: events.Event) -> None:
        """Finish each key before the next one is read.

        Left to Textual, keys travel through several queues, and those typed ahead change places.
        """
        if not isinstance(event, events.Key | events.Paste) or event.is_forwarded:
            await super().on_event(event)
        elif event.time >= self._drop_keys_before and isinstance(self.screen, SessionScreen):
            self.app_focus = True
            self.handling_key = True
            try:
                await self._handle(self.screen, event)
            finally:
                self.handling_key = False

    def notify(self, message: str, **options: Any) -> None:
        super().notify(printable(message[:600], lines=True), **{**options, "markup": False})

    async def _handle(self, screen: SessionScreen, event: events.Key | events.Paste) -> None:
        box = screen.focused if isinstance(screen.focused, Box) else None
        if isinstance(event, events.Paste):
            if box:
                box.take(event.text)
                self.update()
            return
        character = event.character if event.is_printable else None
        if character and event.key.startswith("alt+"):
            # No key uses Alt, so this is how the terminal sends Escape and a letter in one burst.
            for part in events.Key("escape", None), events.Key(character, character):
                await self._handle(cast(SessionScreen, self.screen), part)
            return
        if box and character and screen.takes_as_text(character):
            box.take(character)
            self.respond()
        elif box and await box.edit(event.key):
            self.respond()
        else:
            key = character if character and character != " " else event.key
            for offer in offers(screen):
                if key in offer.action.keys.split():
                    await self.perform(offer)
                    break

    async def _wait(self, ready: Callable[[], bool]) -> None:
        """Later keys wait behind this one, and are dropped with it if it waits in vain."""
        deadline = time.monotonic() + PATIENCE
        self.session.jobs.update()
        while not ready():
            if time.monotonic() > deadline:
                self._drop_keys_before = events.Event().time
                raise WorkbenchError("The results have not come yet, so those keys did nothing.")
            await asyncio.sleep(0.002)
            self.session.jobs.update()

    def _change_palette(self, theme: Theme) -> None:
        self.palette = _palette_of(theme)
        self.update()

    def _start_jobs(self) -> None:
        self.session.jobs.wake = self._ask_for_update
        self.main.set_interval(0.25, self._update_if_due)
        self.update()

    def _ask_for_update(self) -> None:
        """Any thread may call this. The main screen's queue runs even while a key waits."""
        if not self.update_asked:
            self.update_asked = True
            self.main.call_later(self._update_if_due)

    def _update_if_due(self) -> None:
        if self.update_asked or self.session.jobs.due:
            self.update()

    def _fatal_error(self) -> None:
        """Textual's own report lists local variables, which may hold a cluster's credentials."""
        self.panic(Text(printable(traceback.format_exc(), lines=True)))
