"""What every screen has: the session, its keys, and jobs that end when it closes."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar, TypeVarTuple, cast

from textual.screen import Screen

from workbench.progress import Progress
from workbench.session.jobs import Derived, Job
from workbench.session.session import Session
from workbench.tui.palette import Palette
from workbench.tui.widgets.pane import Pane

if TYPE_CHECKING:
    from workbench.tui.app import WorkbenchApp

T = TypeVar("T")
Inputs = TypeVarTuple("Inputs")


class SessionScreen(Screen[None], inherit_bindings=False):
    """A screen that draws the session. Its first widget of the class `focus` gets the focus."""

    KEYS: ClassVar[tuple[str, ...]] = ()  # headings in the table of keys
    AUTO_FOCUS = ""  # `on_mount` sets the focus at once, before any keys that were typed ahead
    ALLOW_SELECT = False

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.jobs: list[Job[Any]] = []  # closed with the screen
        self._panes: list[Pane] = []

    @property
    def workbench(self) -> "WorkbenchApp":
        return cast("WorkbenchApp", self.app)

    @property
    def palette(self) -> Palette:
        return self.workbench.palette

    @property
    def headings(self) -> tuple[str, ...]:
        """The parts of the table of keys that apply now."""
        return self.KEYS

    @property
    def ready(self) -> bool:
        """Whether what keys act on has caught up with the keys so far."""
        return self.session.ready and not any(job.imminent for job in self.jobs)

    def derive(
        self,
        name: str,
        inputs: Callable[[], tuple[*Inputs] | None],
        compute: Callable[[*Inputs, Progress], T],
        then: Callable[[T], object] | None = None,
    ) -> Derived[T]:
        """As `Jobs.derive`, for as long as this screen is open."""
        job = self.session.jobs.derive(name, inputs, compute, then)
        self.jobs.append(job)
        return job

    def takes_as_text(self, character: str) -> bool:
        """Whether a character that is typed into a text box goes there, or is a key."""
        return True

    def show(self) -> None:
        """Bring the screen up to date with the session. It is called after every change."""
        for pane in self._panes:
            pane.show()

    def close(self) -> None:
        """Go back to the screen below."""
        if self.app.screen is self:
            self.app.pop_screen()
            self._close_jobs()

    def on_mount(self) -> None:
        self._panes = list(self.query(Pane))
        self.set_focus(next(iter(self.query(".focus")), None))

    def on_unmount(self) -> None:
        self._close_jobs()

    def on_screen_resume(self) -> None:
        self.show()

    def _close_jobs(self) -> None:
        for job in self.jobs:
            job.close()
