"""The selected document, full size."""

from textual.app import ComposeResult

from workbench.session.session import Session
from workbench.tui.screens.dialogs import Dialog
from workbench.tui.widgets.hints import Hints
from workbench.tui.widgets.reader import Reader


class DocumentScreen(Dialog):
    """For reading the results one after another, and grading them."""

    KEYS = ("Grading", "Reading", "Finding in the text", "Leaving")

    def __init__(self, session: Session) -> None:
        session.target()  # refuses if there is nothing to read
        super().__init__(session)

    def compose(self) -> ComposeResult:
        yield Reader(classes="dialog focus")
        yield Hints()

    def step(self, rows: int) -> None:
        self.session.move(rows)
