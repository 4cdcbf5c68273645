"""The baseline's ranking beside the current one."""

from collections.abc import Iterator

from rich.segment import Segment
from textual.app import ComposeResult

from workbench.ranking.ranker import Ranking
from workbench.session.session import Session
from workbench.tui.base import SessionScreen
from workbench.tui.palette import BOLD, DIM, PLAIN, Line, fit, fitted
from workbench.tui.widgets.hints import Hints
from workbench.tui.widgets.measures import Measures
from workbench.tui.widgets.pane import Painted
from workbench.tui.widgets.results import Results


class Sides(Results):
    about = (
        "On the left is the baseline, or the saved setting if none is pinned. "
        "The cursor and the grades are on the right, and ▸ marks the same document on the left."
    )
    HEIGHT = 1

    def row_at(self, y: int) -> int:
        return y

    def paint(self, width: int, top: int, height: int) -> Iterator[Line]:
        session, view = self.session, self.session.view
        left, right, cursor, half = view.reference, view.ranking, session.cursor, width // 2
        self.label(session.query.text or "Press n to choose a query")
        top = self.follow((view.search.text, cursor), cursor, max(len(left), len(right)))
        self.session.background.load(
            [*left.doc_ids[top : top + height], *right.doc_ids[top : top + height]]
        )
        for row in range(top, top + height):
            twin = left.doc_ids[row : row + 1] == [session.selected]
            mark = Segment("▸" if twin else " ", self.palette.accent)
            yield [
                *fitted([mark, *self._entry(left, row, None)], half - 1),
                Segment("│", DIM),
                *self.shaded(
                    self._entry(right, row, left),
                    width - half,
                    right.doc_ids[row : row + 1] == [session.selected],
                ),
            ]

    def _entry(self, ranking: Ranking, row: int, before: Ranking | None) -> Line:
        if row >= len(ranking):
            return []
        session, doc_id = self.session, ranking.doc_ids[row]
        preview, within = session.view.previews.get(doc_id), row < session.k
        return [
            Segment(f"{row + 1:>3} ", BOLD if within else DIM),
            *([self.palette.move(row + 1, before.ranks.get(doc_id))] if before is not None else []),
            self.palette.grade(session.query.grades.get(doc_id), max(session.scale)),
            Segment(f" {preview.title[0] if preview else doc_id}", PLAIN if within else DIM),
        ]


class SidesScreen(SessionScreen):
    """Side by side."""

    KEYS = ("Grading", "The setting", "Choosing a query", "Leaving")

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        if session.all_judged:
            session.toggle_all_judged()

    def compose(self) -> ComposeResult:
        yield Painted(self._names, classes="line")
        yield Sides(classes="focus")
        yield Measures()
        yield Hints()

    def _names(self, width: int) -> Iterator[Line]:
        search = self.session.view.search
        yield [
            fit(f"  {search.reference.name}", width // 2, BOLD),
            Segment(f" {search.system.name}", self.palette.accent),
        ]
