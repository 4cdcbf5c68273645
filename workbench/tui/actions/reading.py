"""Finding one's way in the document that is on screen."""

from functools import partial

from workbench.errors import WorkbenchError
from workbench.session.reading import Reading
from workbench.tui.base import SessionScreen
from workbench.tui.screens.dialogs import InputDialog
from workbench.tui.screens.marking import MarkingScreen
from workbench.tui.widgets.reader import Reader


def next_match(screen: SessionScreen, direction: int) -> None:
    screen.query_one(Reader).current().step(direction)


async def search(screen: SessionScreen) -> None:
    reading = screen.query_one(Reader).current()
    hint = "N goes on to the next place. With no text, it goes to the query's words."
    await screen.app.push_screen(
        InputDialog(screen.session, "Find in this document", hint, "", reading.search)
    )


async def mark_answer(screen: SessionScreen) -> None:
    session = screen.session
    doc_id = session.target()
    if screen.query(Reader):
        reading = screen.query_one(Reader).current()
    elif document := session.document(doc_id):
        reading = Reading(document, session.view)
    else:
        raise WorkbenchError("There is no document to read.")
    give = partial(session.grading.mark, session.query, doc_id)
    await screen.app.push_screen(MarkingScreen(session, session.query, reading, give))
