"""The saved queries, with their scores."""

from collections.abc import Iterator

from rich.segment import Segment

from workbench.judgments.model import Query
from workbench.session.query_list import Order
from workbench.tui.palette import BOLD, DIM, PLAIN, Line, fit, wrapped
from workbench.tui.widgets.pane import Rows


class Queries(Rows):
    """Draws the session's list of queries."""

    KEYS = ("In the list of queries", "In a list")
    about = "Saved queries with the lead measure, or with its change once a baseline is pinned."

    @property
    def cursor(self) -> int:
        return self.session.query_list.row

    def go(self, row: int) -> None:
        self.session.query_list.go(row)

    def inputs(self) -> object:
        session = self.session
        listed = session.query_list.queries, self.cursor, self._subtitle()
        return listed, session.background.scoring.lead.value

    def paint(self, width: int, top: int, height: int) -> Iterator[Line]:
        queries = self.session.query_list.queries
        cursor = self.cursor
        tag = self.session.query_list.tag
        self.label(f"Queries {len(queries):,}" + (f" #{tag}" if tag else ""), self._subtitle())
        top = self.follow((cursor, height), cursor if cursor >= 0 else top + 1, len(queries))
        if not queries:
            yield []
            for line in wrapped("A query is saved at its first grade.", width - 2, DIM):
                yield [Segment(" "), *line]
        for row, query in enumerate(queries[top : top + height], top):
            style = PLAIN if query.grades else DIM
            figure = self._figure(query)
            room = width - 2 - figure.cell_length
            text = fit(query.text or query.id, room, BOLD if row == cursor else style)
            yield self.shaded([text, Segment(" "), figure], width, row == cursor)

    def _subtitle(self) -> str:
        session = self.session
        measure = f"Δ {session.lead.name}" if session.baseline else session.lead.name
        order = session.query_list.order
        return measure if order is Order.FILE else f"{measure}, {order.value}"

    def _figure(self, query: Query) -> Segment:
        evaluation = self.session.evaluation
        values = evaluation.value(query.id, self.session.lead.name) if evaluation else None
        if values is None:
            return Segment("–", DIM)
        value, gain = values
        if gain is None:
            return Segment(f"{value:.2f}" if abs(value) < 10 else f"{value:4.0f}")
        return self.palette.signed(f"{gain:+.2f}"[:5] if gain else "=", gain)
