"""What every screen and pane can rely on."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol, cast

from textual.binding import Binding
from textual.dom import DOMNode
from textual.screen import Screen

from workbench.session.session import Session
from workbench.tui.live import Live
from workbench.tui.palette import Palette

if TYPE_CHECKING:
    from textual.app import App


class Host(Protocol):
    session: Session
    live: Live
    palette: Palette


class SessionNode:
    """Mixed into nodes of the app."""

    if TYPE_CHECKING:

        @property
        def app(self) -> App[object]: ...

    @property
    def session(self) -> Session:
        return cast(Host, self.app).session

    @property
    def live(self) -> Live:
        return cast(Host, self.app).live

    @property
    def palette(self) -> Palette:
        return cast(Host, self.app).palette


def key(
    keys: str, action: str, label: str, about: str, show: bool = False, as_: str = ""
) -> Binding:
    """`label` is for the footer; `about` is for the help and the palette."""
    return Binding(keys, action, label, show=show, tooltip=about, key_display=as_ or None)


CLOSE = key("escape,q", "app.pop_screen", "Close", "Go back", True)
HELP = key("question_mark,f1", "app.help", "Help", "Show the keys", True)
GRADES = "digits"  # stands for the project's scale


class SessionScreen(Screen[None], SessionNode):
    AUTO_FOCUS = ""  # `on_mount` sets it at once, ahead of any keys that were typed ahead
    ALLOW_SELECT = False

    def on_mount(self) -> None:
        self.set_focus(next(iter(self.query(".focus")), None))

    def on_screen_resume(self) -> None:
        self.show()

    def show(self) -> None:
        """Bring everything on screen up to date with the session."""
        for node in self.walk_children(DOMNode):
            show: Callable[[], None] | None = getattr(node, "show", None)
            if isinstance(node, SessionNode) and show:
                show()
