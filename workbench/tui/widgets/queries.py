"""The saved queries, with their scores."""

from collections.abc import Iterator

from rich.segment import Segment

from workbench.judgments.model import Query
from workbench.session.session import ORDERS
from workbench.tui.palette import BOLD, DIM, PLAIN, Line, fit, wrapped
from workbench.tui.widgets.pane import Rows


class Queries(Rows):
    ABOUT = "Saved queries with the lead measure, or with its change once a baseline is pinned."
    cursor = -1
    _listed: tuple[object, list[Query], dict[str, int]] = (None, [], {})

    def queries(self) -> list[Query]:
        """Also puts the cursor on the current query. Sorts again only after a change."""
        session = self.session
        evaluation = (
            session.evaluation.scores if session.evaluation and session.order != ORDERS[0] else None
        )
        if (
            state := (session.grading.listing, session.order, session.lead, evaluation)
        ) != self._listed[0]:
            queries = session.queries()
            self._listed = state, queries, {query.id: row for row, query in enumerate(queries)}
        self.cursor = self._listed[2].get(session.query.id, -1)
        return self._listed[1]

    def go(self, row: int) -> None:
        if queries := self.queries():
            self.session.pick(queries[max(0, min(row, len(queries) - 1))])

    def step(self, direction: int) -> None:
        if queries := self.queries():
            start = self.cursor if self.cursor >= 0 else -1 if direction > 0 else 0
            self.go((start + direction) % len(queries))

    def paint(self, width: int, top: int, height: int) -> Iterator[Line]:
        session, queries = self.session, self.queries()
        lead, evaluation = session.lead.name, session.evaluation
        order = "" if session.order == ORDERS[0] else f", {session.order.split()[0]}"
        self.label(f"Queries {len(queries):,}", f"{'Δ ' * bool(session.baseline)}{lead}{order}")
        y = self.cursor if self.cursor >= 0 else top + 1
        top = self.follow((self.cursor, height), y, len(queries))
        if not queries:
            hint = wrapped("A query is saved at its first grade.", width - 2, DIM)
            yield from ([Segment(" "), *line] for line in [[], *hint])
        for row, query in enumerate(queries[top : top + height], top):
            figure = Segment("    –", DIM)
            if evaluation and (values := evaluation.value(query.id, lead)):
                value, gain = values
                figure = Segment(f"{value:5.2f}"[:5])
                if gain is not None:
                    figure = self.palette.signed(f"{gain:+.2f}"[:5] if gain else "    =", gain)
            style = BOLD if row == self.cursor else PLAIN if query.grades else DIM
            line = [fit(query.text or query.id, width - 8, style), Segment(" "), figure]
            yield self.shaded(line, width, row == self.cursor)
