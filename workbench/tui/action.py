"""What a row of the table of keys is, and what a key can wait for."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from textual.keys import format_key

from workbench.session.session import Session
from workbench.tui.base import SessionScreen
from workbench.tui.widgets.pane import Pane


def results(screen: SessionScreen) -> bool:
    """The screen shows the outcome of every key so far. Most keys wait for this."""
    return screen.ready


def query(screen: SessionScreen) -> bool:
    """The results are of the query as typed, though perhaps of an earlier setting."""
    session = screen.session
    return session.ranked or not session.background.searching.busy


def query_order(screen: SessionScreen) -> bool:
    return screen.session.query_list.settled


def nothing(screen: SessionScreen) -> bool:
    return True


@dataclass(frozen=True)
class Action:
    """Something that a key does. The hints, the help and the palette are made from these."""

    keys: str  # characters or Textual's names, with spaces between: "down j"
    # It is given the screen or pane that has the key, and may refuse with a WorkbenchError.
    run: Callable[[Any], object]
    about: str | Callable[[Session], str]  # an action with nothing to say is not listed
    hint: str = ""  # its label in the footer, which neighbours may share
    # A key that is typed ahead waits for this, and so does what it would have done if typed later.
    waits_for: Callable[[SessionScreen], bool] = results

    def describe(self, session: Session) -> str:
        return self.about if isinstance(self.about, str) else self.about(session)

    @property
    def key_labels(self) -> list[str]:
        return [key_label(key) for key in self.keys.split()]


class Offer(NamedTuple):
    """An action that is available now, under its heading, with the screen or pane that has it."""

    heading: str
    action: Action
    owner: SessionScreen | Pane


def key_label(key: str) -> str:
    if len(key) == 1:
        return key
    return key.replace("ctrl+", "^") if "+" in key else format_key(key)


def opens(screen_class: Callable[[Session], SessionScreen]) -> Callable[[SessionScreen], object]:
    """The function for a key that opens a screen. The screen's constructor may refuse."""
    return lambda screen: screen.app.push_screen(screen_class(screen.session))
