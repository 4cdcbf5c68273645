"""The ranked list, or all of the query's judgments."""

from collections.abc import Iterator
from itertools import accumulate, pairwise

from rich.cells import cell_len
from rich.segment import Segment

from workbench.text import count
from workbench.tui.palette import BOLD, DIM, Line, fit, fitted, wrapped
from workbench.tui.widgets.pane import Rows


class Results(Rows):
    """The documents that can be graded, two lines each."""

    about = (
        "Each result shows its rank, how far it has moved since the saved setting or the baseline, "
        "its grade (? is unjudged, ! marks a text that has changed since), its score, and a bar "
        "of each term's share."
    )
    HEIGHT = 2

    @property
    def _cut(self) -> int | None:
        """The line that marks the end of the top k."""
        session = self.session
        return None if session.all_judged or len(session.rows) <= session.k else 2 * session.k

    def row_at(self, y: int) -> int:
        return (y - (self._cut is not None and y > self._cut)) // 2

    def go(self, row: int) -> None:
        self.session.select(row)

    def move(self, rows: int) -> None:
        self.session.move(rows)

    @property
    def cursor(self) -> int:
        return self.session.cursor

    def paint(self, width: int, top: int, height: int) -> Iterator[Line]:
        session, cut = self.session, self._cut
        rows, cursor = session.rows, session.cursor
        self._label()
        session.background.page_size = height // 2 + 2
        y = 2 * cursor + (cut is not None and 2 * cursor >= cut)
        place = session.view.search.text, cursor, session.all_judged, height
        top = self.follow(place, y, 2 * len(rows) + (cut is not None) + 1)
        if not rows:
            why = session.why_empty
            yield []
            yield from ([Segment("  "), *line] for line in wrapped(why, width - 4))
            if not session.view.search.text and not session.finding:
                yield []
                yield from (
                    [fit(f"  {keys}", 11, self.palette.accent), Segment(use, DIM)]
                    for keys, use in self._tour()
                )
            return
        first, last = self.row_at(top), self.row_at(top + height - 1)
        session.background.load(rows[first : last + 1])
        selected = session.selected
        lines: list[Line] = []
        for row, doc_id in enumerate(rows[first : last + 1], first):
            lines += (
                self.shaded(line, width, doc_id == selected) for line in self._row(doc_id, width)
            )
            if cut == 2 * row + 2:
                lines.append([Segment(f" top {session.k} ends ".center(width, "╌"), DIM)])
        if cursor == len(rows) <= last + 1:
            lines.append(self.shaded([Segment("That was the last result.", DIM)], width, True))
        yield from lines[top - 2 * first - (cut is not None and 2 * first >= cut) :]

    def _tour(self) -> Iterator[tuple[str, str]]:
        low, *_, high = self.session.scale
        saved = self.session.grading.listing.by_id
        yield "Enter", "goes to the results" + ", or the first query" * bool(saved)
        yield f"{low} to {high}", "grades a result, and saves it at once"
        yield "[ ] - =", "move k1 and b, and the measures follow"
        yield "F1", "lists every key"

    def _label(self) -> None:
        session = self.session
        view, query = session.view, session.query
        missed = sum(g >= 1 and d not in view.own.ranks for d, g in query.grades.items())
        graded = f"{len(query.grades)} graded" + (f", {missed} missed" if missed else "")
        if session.all_judged:
            self.label("All judgments", f"{graded} · a returns")
            return
        found = len(view.ranking)
        results = count(found, "result") if found < view.search.depth else f"top {found:,}"
        title = f"Results of {session.other.name}" if session.other else "Results"
        self.label(title, f"{results} · {graded}" if query.grades else results * bool(found))

    def _row(self, doc_id: str, width: int) -> tuple[Line, Line]:
        session, palette = self.session, self.palette
        view, query = session.view, session.query
        rank, preview = view.ranking.ranks.get(doc_id), view.previews.get(doc_id)
        detail = query.judgment(doc_id)
        changed = preview and detail and preview.document.differs_from(detail.fingerprint)
        head = [
            Segment(f"{rank or '–':>3} ", BOLD if rank and rank <= session.k else DIM),
            palette.grade(query.grades.get(doc_id), max(session.scale)),
            Segment("!" if changed else " ", palette.warning),
        ]
        if width >= 44:
            score = f"{view.ranking.scores[rank - 1]:.2f}" if rank else "missed"
            head.append(fit(f"{score:>6}", 7, DIM if rank else palette.bad))
            head += self._bar(doc_id, 7 if width < 70 else 12)
        room = width - 1 - sum(segment.cell_length for segment in head)
        indent = palette.move(rank, view.reference.ranks.get(doc_id))
        if not preview:
            absent = "not in the corpus" if doc_id in view.previews else "…"
            return [*head, fit(doc_id, room, BOLD)], [indent, Segment(absent, palette.warning)]
        label = f" {doc_id} " if room - cell_len(doc_id) >= 40 else ""
        title = fitted(palette.highlighted(preview.title, view, BOLD), room - cell_len(label))
        noted = [Segment(f"✎ {detail.note}  ", palette.warning)] if detail and detail.note else []
        if not (label or preview.document.title_field):  # opening words may not tell which it is
            noted.append(Segment(f"{doc_id}  "))
        return (
            [*head, *title, Segment(label, DIM)],
            [indent, *noted, *palette.highlighted(preview.snippet, view, DIM)],
        )

    def _bar(self, doc_id: str, cells: int) -> Line:
        view = self.session.view
        if not view.search.system.tunable:
            return []
        explanation = view.explanations.get(doc_id)
        terms = explanation.shares if explanation else ()
        ends = [0, *accumulate(abs(term.score) for term in terms)]
        full = max(ends[-1], abs(view.ranking.scores[0]) if len(view.ranking) else 0) or 1
        edges = [max(round(cells * end / full), end > 0) for end in ends]
        bars = zip(terms, pairwise(edges), strict=True)
        line = [
            self.palette.bar(view.terms.get(t.label, len(view.terms) + n), b - a)
            for n, (t, (a, b)) in enumerate(bars)
        ]
        return fitted(line, cells + 1)
