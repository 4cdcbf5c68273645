"""Selecting the lines that answer the query, to grade just those."""

from collections.abc import Callable, Iterator

from textual import events
from textual.app import ComposeResult

from workbench.judgments.model import Query
from workbench.ranking.document import Document
from workbench.session.reading import Marking, Reading
from workbench.session.session import Session
from workbench.text import count
from workbench.tui.base import SessionScreen
from workbench.tui.palette import DIM, Line, Palette, wrapped
from workbench.tui.widgets.hints import Hints
from workbench.tui.widgets.pane import Painted
from workbench.tui.widgets.reader import Reader
from workbench.tui.widgets.scale import ScaleLine


class MarkingReader(Reader):
    """A reader whose keys move the selection. A click selects a line, and a drag adds more."""

    KEYS = ()  # type: ignore[assignment]

    def __init__(self, marking: Marking) -> None:
        super().__init__(follows=False, classes="focus")
        self.reading = marking.reading
        self._marking = marking
        self._match = marking.reading.match

    def show(self) -> None:
        marking = self._marking
        match = marking.reading.match
        if match and match != self._match:
            marking.go(match[0])
        self._match = match
        self.selection = marking.selection
        start, end = self.selection
        self.label(
            f"Mark the answer in {marking.reading.whole.id}", count(end - start, "character")
        )
        super().show()

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if at := event.get_content_offset(self):
            self._marking.go(self.offset_at(*at))
            self.show()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if event.button and (at := event.get_content_offset(self)):
            self._marking.extend_to(self.offset_at(*at))
            self.show()


class MarkingScreen(SessionScreen):
    """Select the lines that answer the query, and give them a grade."""

    KEYS = ("Marking the answer", "Finding in the text", "Leaving")

    def __init__(
        self,
        session: Session,
        query: Query,
        reading: Reading,
        give: Callable[[Document, int], None],
    ) -> None:
        super().__init__(session)
        self.marking = Marking(reading)
        self._query = query
        self._give = give

    def compose(self) -> ComposeResult:
        yield Painted(lambda width: brief(self._query, width, self.palette), classes="brief")
        yield MarkingReader(self.marking)
        yield ScaleLine()
        yield Hints()

    def move(self, lines: int) -> None:
        self.marking.move(lines)

    def extend(self, lines: int) -> None:
        self.marking.extend(lines)

    def grade(self, grade: int) -> None:
        self.session.check_grade(grade)
        self._give(self.marking.stretch, grade)
        self.close()


def brief(query: Query, width: int, palette: Palette) -> Iterator[Line]:
    """What a judge needs to know of a query."""
    yield from wrapped(query.text[:2000], width, palette.accent)[:4]
    if query.note:
        yield from wrapped(query.note[:2000], width, DIM)[:5]
    if query.answer:
        yield from wrapped(f"Reference answer: {' '.join(query.answer[:2000].split())}", width)[:4]
