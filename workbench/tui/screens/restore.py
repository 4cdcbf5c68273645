"""The grades that a checkout, a stash or an editor took out of the judgments file."""

from collections.abc import Iterator

from rich.segment import Segment

from workbench.errors import WorkbenchError
from workbench.judgments.journal import LostGrade
from workbench.session.session import Session
from workbench.text import count
from workbench.tui.palette import BOLD, DIM, Line
from workbench.tui.screens.dialogs import TextDialog


class RestoreScreen(TextDialog):
    """Lists the lost grades, so that the user sees what a key would put back."""

    KEYS = ("Lost grades", "Leaving")

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Lost grades")
        store = session.grading.store
        self._lost = self.derive("Comparing", lambda: (store.judgments,), lambda *_: store.lost())

    def restore(self) -> None:
        grading = self.session.grading
        lost = [grade for grade in grading.store.lost() if not grade.disputed]
        if not lost:
            raise WorkbenchError("There is no grade to restore.")
        grading.restore(lost)
        self.notify(f"Restored {count(len(lost), 'grade')}. u undoes it.")
        self.close()

    def forget(self) -> None:
        store = self.session.grading.store
        lost = store.forget_lost()
        self.notify(f"Forgot {count(len(lost), 'grade')}.")
        self.close()

    def show(self) -> None:
        self.page.write_result(self._lost, self._text)
        super().show()

    def _text(self, lost: list[LostGrade], width: int) -> Iterator[Line]:
        name = self.session.grading.store.path.name
        if not lost:
            yield [Segment(f"✓ {name} has lost no grades.", self.palette.good)]
        for disputed, fate, offer in (
            (False, f"no longer in {name}", "Enter restores them"),
            (True, "given again elsewhere", "these stay as they are"),
        ):
            if grades := [grade for grade in lost if grade.disputed == disputed]:
                yield [
                    Segment(f"{count(len(grades), 'grade')} {fate}", BOLD),
                    Segment(f": {offer}"),
                ]
                for grade in grades:
                    now = "" if grade.current is None else f" (now {grade.current:g})"
                    yield [
                        Segment(f"  {grade.judgment.grade:g}{now}  {grade.judgment.target}"),
                        Segment(f"  {grade.query.text or grade.query.id}", DIM),
                    ]
                yield []
