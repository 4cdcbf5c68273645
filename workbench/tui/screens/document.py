"""The selected document, full size. It can be graded here too."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType

from workbench.tui.base import HELP, key
from workbench.tui.screens.dialogs import Dialog
from workbench.tui.screens.grading import GradeKeys
from workbench.tui.widgets.hints import Hints
from workbench.tui.widgets.reader import Reader


class DocumentScreen(Dialog, GradeKeys):
    """Reading."""

    BINDINGS: ClassVar[list[BindingType]] = [
        key("right,n", "step(1)", "Next", "Read the next result", True, "→"),
        key("left,p", "step(-1)", "Previous", "Read the previous result", True, "←"),
        key("enter", "app.pop_screen", "Close", "Go back"),
        HELP,
    ]

    def compose(self) -> ComposeResult:
        yield Reader(classes="dialog focus")
        yield Hints()

    def show(self) -> None:
        self.live.load(list(filter(None, [self.session.selected])))
        super().show()

    def action_step(self, rows: int) -> None:
        self.session.select(self.session.cursor + rows)
