"""The footer. Textual's own mounts a widget for each key again whenever the focus moves."""

from typing import TYPE_CHECKING, NamedTuple, cast

from rich.cells import cell_len
from rich.segment import Segment
from textual import events

from workbench.tui.palette import BOLD, Line, spread
from workbench.tui.widgets.box import Box
from workbench.tui.widgets.pane import Pane

if TYPE_CHECKING:
    from workbench.tui.base import SessionScreen


class Hint(NamedTuple):
    """A label in the footer, with the keys of the actions that share it."""

    label: str
    keys: list[str]
    key_labels: list[str]

    @property
    def buttons(self) -> list[str]:
        """The text of each key. A grade is padded, since it is drawn as its badge."""
        return [f" {key} " if key.isdigit() else f" {key}" for key in self.key_labels]

    @property
    def width(self) -> int:
        return cell_len("".join(self.buttons) + self.label) + 2


class Hints(Pane):
    """Shows the most useful keys, and on the right a job that has failed or is taking long."""

    def __init__(self) -> None:
        super().__init__()
        self._hints: list[Hint] = []
        self._made_for: object = None

    def on_mount(self) -> None:
        self.watch(self.screen, "focused", self.show, init=False)

    def paint(self, width: int, top: int, height: int) -> list[Line]:
        screen = cast("SessionScreen", self.screen)
        status = self._job_status()
        room = width - sum(segment.cell_length for segment in status)
        state = screen.focused, screen.headings, self.session.scale, room
        if state != self._made_for:
            self._made_for = state
            self._hints = self._fitting(screen, room)
        line = []
        for hint in self._hints:
            for key, text in zip(hint.keys, hint.buttons, strict=True):
                style = self.badge(int(key)).style if key.isdigit() else self.palette.warning + BOLD
                line.append(Segment(text, style))
            line.append(Segment(f" {hint.label} "))
        return [spread(line, status, width)]

    def on_click(self, event: events.Click) -> None:
        """A click presses the key that it is on. On a label, it presses the label's only key."""
        x = event.x
        for hint in self._hints:
            for key, text in zip(hint.keys, hint.buttons, strict=True):
                x -= cell_len(text)
                if x < 0:
                    self.workbench.press(key)
                    return
            x -= cell_len(hint.label) + 2
            if x < 0:
                if len(hint.keys) == 1:
                    self.workbench.press(hint.keys[0])
                return

    def _job_status(self) -> Line:
        jobs = self.session.jobs
        if failed := jobs.failed:
            return [Segment(f" ✗ {failed[0].name[:30]} failed · ^r retries ", self.palette.bad)]
        background = self.session.background
        watched = [*jobs.long_running, background.opening_system, background.opening_baseline]
        watched.append(background.scoring.deep)
        for job in *watched, *cast("SessionScreen", self.screen).jobs:
            if job.slow:
                done = f" {job.progress:.0%}" if job.progress else "…"
                left = f", {job.pace.time_left}".removesuffix(", ")
                return [Segment(f" {job.name[:36]}{done}{left} ", self.palette.accent)]
        return []

    def _fitting(self, screen: "SessionScreen", width: int) -> list[Hint]:
        """Help comes last, and stays when others must go."""
        typing = isinstance(screen.focused, Box)
        by_label: dict[str, Hint] = {}
        taken: set[str] = set()
        for _, action, _ in self.workbench.offers(screen):
            keys = dict(zip(action.keys.split(), action.key_labels, strict=True))
            usable = [key for key in keys if key not in taken and not (typing and _is_text(key))]
            taken.update(keys)
            if usable and action.hint and action.describe(self.session):
                hint = by_label.setdefault(action.hint, Hint(action.hint, [], []))
                hint.keys.append(usable[0])
                hint.key_labels.append(keys[usable[0]])
        hints = list(by_label.values())
        while len(hints) > 1 and sum(hint.width for hint in hints) > width:
            del hints[-2]
        return hints


def _is_text(key: str) -> bool:
    return len(key) == 1 or key == "space"
