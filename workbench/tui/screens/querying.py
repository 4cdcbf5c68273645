"""The keys that choose and change queries."""

from dataclasses import replace
from functools import partial
from typing import ClassVar

from textual.binding import BindingType

from workbench.errors import WorkbenchError
from workbench.judgments.model import Query
from workbench.ranking.source import checked_query
from workbench.session.highlights import telling_words
from workbench.session.session import ORDERS
from workbench.tui.base import SessionScreen, key
from workbench.tui.screens.dialogs import Prompt
from workbench.tui.widgets.box import shown
from workbench.tui.widgets.queries import Queries


class QueryKeys(SessionScreen):
    """Queries."""

    BINDINGS: ClassVar[list[BindingType]] = [
        key("n", "next_query(1)", "Next", "Next query", True),
        key("p", "next_query(-1)", "Previous", "Previous query"),
        key("a", "all_judged", "All", "List all of the query's judgments, and what was missed"),
        key("f", "find_more", "Find more", "Search in other words, grading for this query"),
        key("l", "find_like", "Like this", "Find documents like this one, grading for this query"),
        key("e", "edit('text')", "Edit", "Edit the saved query's text"),
        key("t", "edit('note')", "Note", "Write a note on what the query is after"),
        key("D", "delete", "Delete", "Delete the query and its grades (u undoes it)"),
        key("o", "order", "Order", "Sort the queries: file order, worst first, best first"),
    ]

    def action_next_query(self, direction: int) -> None:
        self.query_one(Queries).step(direction)

    async def action_all_judged(self) -> None:
        await self.live.ranked()
        self.session.toggle_all_judged()

    async def action_find_more(self) -> None:
        if self.session.finding:
            self.session.pick(self.session.query)
        else:
            self.session.find_more("")
            await self.app.run_action("focus_query", self)

    async def action_find_like(self) -> None:
        if document := self.session.document(await self.live.ranked() or ""):
            self.session.find_more(telling_words(self.session.source, document))

    async def action_edit(self, part: str) -> None:
        query = self._query()
        title, hint = {
            "text": ("Edit the query", "Its grades stay with it."),
            "note": ("Note on the query", "What counts as relevant? Judges see this."),
        }[part]
        accept = partial(self._edit, query, part)
        await self.app.push_screen(Prompt(title, hint, getattr(query, part), accept))

    def action_delete(self) -> None:
        query = self._query()
        if query.id not in self.session.grading.store.judgments.queries:
            raise WorkbenchError("This query is not saved.")
        self.session.grading.update(query, None)
        self.notify(f"Deleted “{query.text[:60] or query.id}”. Press u to undo.")

    def action_order(self) -> None:
        self.session.order = ORDERS[(ORDERS.index(self.session.order) + 1) % len(ORDERS)]

    def _query(self) -> Query:
        query = self.session.query
        if not (query.text or query.grades):
            raise WorkbenchError("Type or choose a query first.")
        return query

    def _edit(self, query: Query, part: str, text: str) -> None:
        grading = self.session.grading
        if text == shown(getattr(query, part)):  # as it was, line breaks and all
            return
        if part == "text" and not checked_query(text):
            raise WorkbenchError("A query needs some text.")
        other = grading.query(text)
        if part == "text" and other.id != query.id and other.id in grading.listing.by_id:
            raise WorkbenchError("Another query has this text.")
        edited = replace(query, text=text) if part == "text" else replace(query, note=text)
        grading.update(query, edited)
        self.session.pick(edited, self.session.selected)
