"""The saved queries, with their scores."""

from collections.abc import Iterator

from rich.segment import Segment

from workbench.bench.bench import ORDERS
from workbench.judgments.model import Query
from workbench.tui.ink import BOLD, DIM, PLAIN, Line, fit, wrapped
from workbench.tui.widgets.pane import Rows


class Queries(Rows):
    ABOUT = "Saved queries with the lead measure, or with its change once a baseline is pinned."
    cursor = -1
    _listed: tuple[object, list[Query], dict[str, int]] = (None, [], {})

    def queries(self) -> list[Query]:
        """Also puts the cursor on the current query. Sorts again only after a change."""
        bench = self.bench
        standing = bench.standing.scores if bench.standing and bench.order != ORDERS[0] else None
        if (state := (bench.grading.listing, bench.order, bench.lead, standing)) != self._listed[0]:
            queries = bench.queries()
            self._listed = state, queries, {query.id: row for row, query in enumerate(queries)}
        self.cursor = self._listed[2].get(bench.query.id, -1)
        return self._listed[1]

    def go(self, row: int) -> None:
        if queries := self.queries():
            self.bench.pick(queries[max(0, min(row, len(queries) - 1))])

    def step(self, direction: int) -> None:
        if queries := self.queries():
            start = self.cursor if self.cursor >= 0 else -1 if direction > 0 else 0
            self.go((start + direction) % len(queries))

    def paint(self, width: int, top: int, height: int) -> Iterator[Line]:
        bench, queries = self.bench, self.queries()
        lead, standing = bench.lead.name, bench.standing
        order = "" if bench.order == ORDERS[0] else f", {bench.order.split()[0]}"
        self.label(f"Queries {len(queries):,}", f"{'Δ ' * bool(bench.baseline)}{lead}{order}")
        y = self.cursor if self.cursor >= 0 else top + 1
        top = self.follow((self.cursor, height), y, len(queries))
        if not queries:
            hint = wrapped("A query is saved at its first grade.", width - 2, DIM)
            yield from ([Segment(" "), *line] for line in [[], *hint])
        for row, query in enumerate(queries[top : top + height], top):
            figure = Segment("    –", DIM)
            if standing and (values := standing.value(query.id, lead)):
                value, gain = values
                figure = Segment(f"{value:5.2f}"[:5])
                if gain is not None:
                    figure = self.ink.signed(f"{gain:+.2f}"[:5] if gain else "    =", gain)
            style = BOLD if row == self.cursor else PLAIN if query.grades else DIM
            line = [fit(query.text or query.id, width - 8, style), Segment(" "), figure]
            yield self.shaded(line, width, row == self.cursor)
