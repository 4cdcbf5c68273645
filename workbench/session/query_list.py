"""The queries in the order that the user chose."""

from collections import Counter
from enum import Enum
from math import inf
from typing import TYPE_CHECKING

from workbench.judgments.model import Query

if TYPE_CHECKING:
    from workbench.session.session import Session


class Order(Enum):
    """Worst and best go by the lead measure, or by its change if there is a baseline."""

    FILE = "file order"
    WORST_FIRST = "worst"
    BEST_FIRST = "best"


class QueryList:
    """Lists the session's queries, and steps through them. It sorts again only after a change."""

    def __init__(self, session: "Session") -> None:
        self.order = Order.FILE
        self.tag: str | None = None  # only the queries that have it are listed
        self._session = session
        self._reordered_on: str | None = None  # the query on which the user asked for this order
        self._sorted_for: object = None
        self._queries: list[Query] = []
        self._rows: dict[str, int] = {}

    @property
    def queries(self) -> list[Query]:
        self._refresh()
        return self._queries

    @property
    def row(self) -> int:
        """Where the session's query is, or -1 if it is not listed."""
        self._refresh()
        return self._rows.get(self._session.query.id, -1)

    @property
    def settled(self) -> bool:
        """Whether the order is not about to change."""
        return self.order is Order.FILE or not self._session.background.scoring.lead.imminent

    @property
    def tags(self) -> dict[str, int]:
        """How many queries have each."""
        queries = self._session.grading.listing.by_id.values()
        return dict(sorted(Counter(tag for query in queries for tag in query.tags).items()))

    def show_tag(self, tag: str | None) -> None:
        """List only the queries with this tag, or all of them, and go to one that is listed."""
        self.tag = tag
        if tag and self.row < 0:
            self.go(0)

    def next_order(self) -> None:
        orders = list(Order)
        self.order = orders[(orders.index(self.order) + 1) % len(orders)]
        self._reordered_on = self._session.query.id

    def go(self, row: int) -> None:
        if queries := self.queries:
            self._session.pick(queries[max(0, min(row, len(queries) - 1))])

    def step(self, direction: int) -> None:
        """Go to the next or previous query, round the ends. A new order starts at its first."""
        if not self.queries:
            return
        row = self.row
        is_new_order = self._reordered_on == self._session.query.id and self.order is not Order.FILE
        self._reordered_on = None
        if is_new_order and direction > 0 and row > 0:
            row = -1
        if row < 0 and direction < 0:
            row = 0
        self.go((row + direction) % len(self.queries))

    def _refresh(self) -> None:
        session = self._session
        evaluation = None if self.order is Order.FILE else session.evaluation
        state = session.grading.listing, self.order, self.tag, session.lead, evaluation
        if state != self._sorted_for:
            self._sorted_for = state
            self._queries = self._sorted()
            self._rows = {query.id: row for row, query in enumerate(self._queries)}

    def _sorted(self) -> list[Query]:
        session = self._session
        queries = list(session.grading.listing.by_id.values())
        if self.tag:
            queries = [query for query in queries if self.tag in query.tags]
        evaluation = session.evaluation
        lead = session.lead.name
        if self.order is Order.FILE or not evaluation or lead not in evaluation.scores.mean:
            return queries
        values = evaluation.scores.of(lead)
        if evaluation.baseline:
            values = values - evaluation.baseline.of(lead)
        if self.order is Order.BEST_FIRST:
            values = -values
        by_id = dict(zip(evaluation.columns, values.tolist(), strict=True))
        return sorted(queries, key=lambda query: by_id.get(query.id, inf))
