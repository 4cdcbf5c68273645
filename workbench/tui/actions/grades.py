"""Grading the selected result."""

from workbench.errors import WorkbenchError
from workbench.tui.base import SessionScreen
from workbench.tui.screens.dialogs import InputDialog
from workbench.tui.widgets.box import shown


def grade(screen: SessionScreen, grade: int) -> None:
    screen.session.grade(grade, advance=True)


def clear(screen: SessionScreen) -> None:
    screen.session.grade(None)


def toggle_relevant(screen: SessionScreen) -> None:
    session = screen.session
    relevant = session.query.grades.get(session.selected or "", 0) >= 1
    session.grade(None if relevant else session.least_relevant_grade)


async def annotate(screen: SessionScreen) -> None:
    session = screen.session
    query = session.query
    doc_id = session.target()
    judgment = query.judgment(doc_id)
    if judgment is None:
        raise WorkbenchError("A note belongs to a grade. Grade the document first.")

    def accept(note: str) -> None:
        if note != shown(judgment.note).strip():  # keep it as it was, line breaks and all
            session.grading.annotate(query, doc_id, note)

    prompt = InputDialog(session, f"Note on {doc_id}", "Why this grade?", judgment.note, accept)
    await screen.app.push_screen(prompt)


def undo(screen: SessionScreen) -> None:
    screen.session.revisit(screen.session.grading.undo())


def redo(screen: SessionScreen) -> None:
    screen.session.revisit(screen.session.grading.redo())
