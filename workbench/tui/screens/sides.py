"""The baseline's ranking beside the current one."""

from collections.abc import Iterator, Sequence

from rich.segment import Segment
from textual.app import ComposeResult

from workbench.evaluation.systems.system import System
from workbench.ranking.ranker import Ranking
from workbench.session.evaluation import query_scores
from workbench.session.session import Session
from workbench.tui.base import SessionScreen
from workbench.tui.palette import BOLD, DIM, PLAIN, Line, fitted, number
from workbench.tui.widgets.hints import Hints
from workbench.tui.widgets.measures import Measures
from workbench.tui.widgets.pane import Painted
from workbench.tui.widgets.results import Results


class Sides(Results):
    """Two rankings, row by row. Each result shows where it is on the other side."""

    about = (
        "On the left is the baseline, or the saved setting if none is pinned. "
        "The cursor and the grades are on the right, and ▸ marks the same document on the left."
    )

    @property
    def rows(self) -> Sequence[str]:
        return max(self.session.rows, self.session.view.reference.doc_ids, key=len)

    def set_labels(self) -> None:
        self.label(self.session.query.text or "Press n to choose a query")

    def row_lines(self, rows: range, width: int) -> Iterator[list[Line]]:
        session = self.session
        before = session.view.reference
        after = session.view.ranking
        shown = slice(rows.start, rows.stop)
        session.background.load([*before.doc_ids[shown], *after.doc_ids[shown]])
        half = width // 2
        selected = [session.selected]
        for row in rows:
            twin = before.doc_ids[row : row + 1] == selected
            is_selected = after.doc_ids[row : row + 1] == selected
            marks = "▸" if twin else " ", " "
            lefts = self._entry(before, row, after, "now")
            rights = self._entry(after, row, before, "was")
            yield [
                [
                    *fitted([Segment(mark, self.palette.accent), *left], half - 1),
                    Segment("│", DIM),
                    *self.shaded(right, width - half, is_selected),
                ]
                for mark, left, right in zip(marks, lefts, rights, strict=True)
            ]

    def _entry(self, ranking: Ranking, row: int, other: Ranking, tense: str) -> tuple[Line, Line]:
        if row >= len(ranking):
            return [], []
        session = self.session
        view = session.view
        doc_id = ranking.doc_ids[row]
        preview = view.previews.get(doc_id)
        in_top = row < session.k
        title = preview.title[0] if preview else doc_id
        first = [
            Segment(f"{row + 1:>3} ", BOLD if in_top else DIM),
            self.badge(session.grading.value(session.query, doc_id)),
            Segment(f" {title}", BOLD if in_top else PLAIN),
        ]
        second = [self._elsewhere(row + 1, other.ranks.get(doc_id), tense)]
        if preview:
            second += self.palette.highlighted(preview.snippet, view, DIM)
        return first, second

    def _elsewhere(self, rank: int, other_rank: int | None, tense: str) -> Segment:
        """Eight cells, such as `was 14`. A rise is good from either side's point of view."""
        if other_rank == rank:
            return Segment(" " * 8)
        higher_here = other_rank is None or rank < other_rank
        rose = higher_here if tense == "was" else not higher_here
        absent = "new" if tense == "was" else "gone"
        text = f"{tense} {other_rank}" if other_rank else absent
        return Segment(f"{text:>7} ", self.palette.good if rose else self.palette.bad)


class SidesScreen(SessionScreen):
    """Before and after for one query, under the two systems' names and values."""

    KEYS = ("Grading", "The setting", "Choosing a query", "Leaving")

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        if session.all_judged:
            session.toggle_all_judged()

    def compose(self) -> ComposeResult:
        yield Painted(self._headings, classes="two-lines")
        yield Sides(classes="focus")
        yield Measures()
        yield Hints()

    def _headings(self, width: int) -> Iterator[Line]:
        session = self.session
        view = session.view
        search = view.search
        half = width // 2 - 1

        def name(role: str, system: System) -> Line:
            return [Segment(f"  {role}  ", self.palette.accent), Segment(session.name_of(system))]

        def value(system: System, ranking: Ranking) -> float:
            scores = query_scores(system, session.query, ranking, [session.lead])
            return scores[session.lead.name]

        def figure(value: float) -> Line:
            return [Segment(f"  {session.lead.name} ", DIM), Segment(number(value), BOLD)]

        yield [*fitted(name("Before", search.reference), half), *name("After", search.system)]
        if session.query.grades and session.ranked and not session.finding:
            before = value(search.reference, view.reference)
            after = value(search.system, view.ranking)
            change = self.palette.signed(f"  {number(after - before, True)}", after - before)
            yield [*fitted(figure(before), half), *figure(after), change]
