"""Choosing and changing queries."""

from dataclasses import replace

from workbench.errors import WorkbenchError
from workbench.judgments.model import Query
from workbench.ranking.ranker import checked_query
from workbench.session.highlights import telling_words
from workbench.session.session import Session
from workbench.tui.base import SessionScreen
from workbench.tui.screens.dialogs import InputDialog
from workbench.tui.widgets.box import shown
from workbench.tui.widgets.pane import Pane


def step(screen: SessionScreen, direction: int) -> None:
    screen.session.query_list.step(direction)


def next_order(screen: SessionScreen) -> None:
    screen.session.query_list.next_order()


def go_to_results(pane: Pane) -> None:
    pane.workbench.main.leave_query()


def list_judgments(screen: SessionScreen) -> None:
    screen.session.toggle_all_judged()


def find_similar(screen: SessionScreen) -> None:
    session = screen.session
    if document := session.document(session.target()):
        session.find_more(telling_words(session.view.ranker, document))


async def edit_text(screen: SessionScreen) -> None:
    session = screen.session
    query = chosen_query(session)

    def accept(text: str) -> None:
        if text == shown(query.text):  # keep it as it was, line breaks and all
            return
        if not checked_query(text):
            raise WorkbenchError("A query needs some text.")
        other = session.grading.query(text)
        if other.id != query.id and other.id in session.grading.listing.by_id:
            raise WorkbenchError("Another query has this text.")
        replace_query(session, query, replace(query, text=text))

    prompt = InputDialog(session, "Edit the query", "Its grades stay with it.", query.text, accept)
    await screen.app.push_screen(prompt)


async def edit_note(screen: SessionScreen) -> None:
    session = screen.session
    query = chosen_query(session)

    def accept(note: str) -> None:
        if note != shown(query.note):
            replace_query(session, query, replace(query, note=note))

    hint = "What counts as relevant? Judges see this."
    await screen.app.push_screen(
        InputDialog(session, "Note on the query", hint, query.note, accept)
    )


def delete(screen: SessionScreen) -> None:
    grading = screen.session.grading
    query = chosen_query(screen.session)
    if query.id not in grading.store.judgments.queries:
        raise WorkbenchError("This query is not saved.")
    grading.update(query, None)
    screen.notify(f"Deleted “{query.text[:60] or query.id}”. Press u to undo.")


def chosen_query(session: Session) -> Query:
    query = session.query
    if not (query.text or query.grades):
        raise WorkbenchError("Type or choose a query first.")
    return query


def replace_query(session: Session, query: Query, edited: Query) -> None:
    selected = session.selected if edited.text == query.text else None
    session.grading.update(query, edited)
    session.pick(edited, selected)
