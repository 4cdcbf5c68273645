"""The keys that grade, for every screen that shows a result."""

from functools import partial
from typing import ClassVar

from textual.binding import Binding, BindingType

from workbench.errors import WorkbenchError
from workbench.judgments.model import Query
from workbench.tui.base import GRADES, SessionScreen, key
from workbench.tui.screens.dialogs import Prompt


class GradeKeys(SessionScreen):
    """Grading."""

    BINDINGS: ClassVar[list[BindingType]] = [
        key("0", "grade(0)", "Grade", "Grade", True, GRADES),
        *(Binding(str(grade), f"grade({grade})", show=False) for grade in range(1, 10)),
        key("space", "toggle_relevant", "Relevant", "Mark as relevant (grade 1), or clear"),
        key("x", "grade(None)", "Clear", "Clear the grade"),
        key("c", "annotate", "Note", "Write a note on the grade"),
        key("u", "undo", "Undo", "Undo", True),
        key("U", "undo(True)", "Redo", "Redo"),
    ]

    async def target(self) -> tuple[Query, str] | None:
        """What a grade would go to."""
        doc_id = await self.live.ranked()
        return (self.session.query, doc_id) if doc_id else None

    def give(self, query: Query, doc_id: str, grade: int | None, advance: bool) -> None:
        session = self.session
        session.grading.grade(query, doc_id, grade, session.document(doc_id))
        session.select(session.cursor + advance)

    async def action_grade(self, grade: int | None) -> None:
        scale = self.session.project.scale
        if grade is not None and grade not in scale:
            raise WorkbenchError(f"The grades are {', '.join(f'{g} {scale[g]}' for g in scale)}.")
        if target := await self.target():
            self.give(*target, grade, advance=grade is not None)

    async def action_toggle_relevant(self) -> None:
        if target := await self.target():
            query, doc_id = target
            least = min(grade for grade in self.session.project.scale if grade)
            self.give(*target, None if query.grades.get(doc_id, 0) >= 1 else least, advance=False)

    async def action_annotate(self) -> None:
        if target := await self.target():
            query, doc_id = target
            if doc_id not in query.grades:
                raise WorkbenchError("A note belongs to a grade. Grade the document first.")
            note = query.details.get(doc_id, {}).get("note", "")
            accept = partial(self.session.grading.annotate, query, doc_id)
            await self.app.push_screen(Prompt(f"Note on {doc_id}", "Why this grade?", note, accept))

    def action_undo(self, redo: bool = False) -> None:
        grading = self.session.grading
        self.session.revisit(grading.redo() if redo else grading.undo())
