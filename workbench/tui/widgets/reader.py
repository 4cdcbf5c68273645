"""A document, opened where the query's words are, with those words highlighted."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from rich.cells import cell_len, chop_cells
from rich.segment import Segment
from rich.style import Style

from workbench.errors import WorkbenchError
from workbench.passages.grades import Grade
from workbench.ranking.document import Document
from workbench.session.reading import Range, Reading
from workbench.session.view import View
from workbench.text import printable
from workbench.tui.palette import BOLD, DIM, PLAIN, Line, wrapped
from workbench.tui.widgets.pane import Page

_STYLES = {"title": BOLD, "prose": PLAIN, "aside": DIM}
_FOUND = Style(underline=True, dim=False)
_CURRENT = Style(reverse=True, dim=False)
_MARGIN = 3  # cells for the bar beside a passage, and a grade
_CONTEXT = 2  # lines that are shown above the place that is gone to


class Reader(Page):
    """Shows the selected document if it `follows` the selection, or else what it is given."""

    about = (
        "The whole document, with the query's words highlighted. A bar marks the passage, and a "
        "digit marks lines that have a grade of their own."
    )

    def __init__(self, *, follows: bool = True, classes: str = "") -> None:
        super().__init__(classes=classes)
        self.reading: Reading | None = None
        self.selection: Range | None = None
        self._follows = follows
        self._graded: list[tuple[Range, float]] = []
        self._starts: list[int] = []  # the offset of each line
        self._placed: object = None  # what the scroll position was last chosen for

    def show(self) -> None:
        if self._follows and self.display:
            self._read_selected()
        super().show()

    def read(self, document: Document | None, view: View) -> None:
        old = self.reading
        if document is None:
            self.say("")
        elif not (old and old.document == document and old.view.terms == view.terms):
            self.reading = Reading(document, view)

    def say(self, message: str, style: Style = DIM) -> None:
        """Show this in place of a document."""
        self.reading = None
        self.write(message, lambda width: wrapped(message, width, style))

    def current(self) -> Reading:
        """What is being read. It refuses if there is nothing."""
        if self._follows:
            self._read_selected()
        if self.reading is None:
            raise WorkbenchError("There is no document to read.")
        return self.reading

    def offset_at(self, x: int, y: int) -> int:
        """The place in the text of a cell of the pane."""
        line = max(0, min(y + round(self.scroll_y), len(self._starts) - 2))
        return min(self._starts[line] + max(x - _MARGIN, 0), self._starts[line + 1] - 1)

    def paint(self, width: int, top: int, height: int) -> list[Line]:
        reading = self.reading
        if reading is None:
            self._placed = None
            return super().paint(width, top, height)
        margin = _MARGIN if reading.passage or self.selection or self._graded else 0
        self._starts = _line_starts(reading.text, max(width - margin, 4), reading.passage or ())
        self.extent(len(self._starts) - 1)
        top = self._top(reading, top, width, height)
        lines = list(pairwise(self._starts[top : top + height + 1]))
        found = []
        if lines and reading.sought:
            found = reading.matches_within(max(lines[0][0] - 200, 0), lines[-1][1])
        return [
            [*(self._margin(reading, *line) if margin else ()), *self._line(reading, *line, found)]
            for line in lines
        ]

    def _top(self, reading: Reading, top: int, width: int, height: int) -> int:
        """Scroll to where the document opens, or to a match or a selection that has moved."""

        def line_of(offset: int) -> int:
            return bisect_right(self._starts, offset) - 1

        opening = reading, width, height
        place = opening, reading.match, self.selection
        if place == self._placed:
            return top
        if not (isinstance(self._placed, tuple) and self._placed[0] == opening):
            start = line_of(reading.passage[0]) if reading.passage else 0
            top = start - min(_CONTEXT, height // 6)
        self._placed = place
        if self.selection:
            last = line_of(self.selection[1] - 1)
            top = min(top, line_of(self.selection[0]) - _CONTEXT)
            top = max(top, last + 1 + min(_CONTEXT, height // 3) - height)
        elif match := reading.match or reading.best_match:
            line = line_of(match[0])
            if not top <= line < top + height - min(_CONTEXT, height // 3):
                top = line - height // 4
        top = max(0, min(top, len(self._starts) - 1 - height))
        self.set_scroll(None, top)
        self.scroll_target_y = top
        return top

    def _margin(self, reading: Reading, start: int, end: int) -> Line:
        def meets(place: Range | None) -> bool:
            return place is not None and place[0] < end and start < place[1]

        grades = [grade for place, grade in self._graded if meets(place)]
        bar = Segment("▌" if meets(reading.passage) else " ", self.palette.accent)
        if meets(self.selection):
            return [bar, Segment("▶ ", self.palette.warning)]
        return [bar, Segment(f"{max(grades):g}"[0] + " " if grades else "  ", self.palette.good)]

    def _line(
        self, reading: Reading, start: int, end: int, found: list[Range]
    ) -> Iterator[Segment]:
        end = start + len(reading.text[start:end].rstrip())
        styled = [
            *((place, _FOUND) for place in found),
            (self.selection, self.palette.cursor + Style(dim=False)),
            (reading.match, _CURRENT),
        ]
        edges = {edge for place, _ in styled for edge in place or () if start < edge < end}
        for first, last in pairwise([start, *sorted(edges), end]):
            over = [style for place, style in styled if place and place[0] <= first < place[1]]
            style = Style.combine([_STYLES[reading.kind_at(first)], *over])
            marked = reading.view.marked(printable(reading.text[first:last]))
            pieces = self.palette.highlighted(marked, reading.view)
            yield from Segment.apply_style(pieces, style)

    def _read_selected(self) -> None:
        session = self.session
        doc_id = session.selected
        rules = session.grading.rules(session.query)
        grade = rules.of(doc_id) if doc_id else None
        self.label(doc_id or "Document", self._grade_text(grade, doc_id) if grade else "")
        if doc_id is None and session.rows:
            self.say(session.why_no_selection)
        else:
            self.read(session.document(doc_id or ""), session.view)
        self._graded = []
        if reading := self.reading:
            for span, stretch in rules.by_document.get(reading.whole.id, ()):
                place = reading.shown(span.start, span.end)
                if place and place != reading.passage:
                    self._graded.append((place, stretch.grade))

    def _grade_text(self, grade: Grade, doc_id: str | None) -> str:
        session = self.session
        value = grade.value
        meaning = session.scale.get(int(value), "") if value == int(value) else ""
        text = f"grade {value:g} {meaning}".strip()
        if grade.source != doc_id:
            text += f", {'inherited ' if grade.inherited else ''}from {grade.source}"
        by_model = session.grading.listing.judgments.by_model(session.query, grade.source)
        return f"{text}, model-labelled" if by_model else text


@lru_cache(maxsize=8)
def _line_starts(text: str, width: int, breaks: tuple[int, ...]) -> list[int]:
    """Where each wrapped line starts, and where the last one ends. One starts at each break."""
    line = re.compile(
        rf"[^\n]{{0,{width}}}(?:\n|\Z)|[^\n]{{1,{width}}}[^\S\n]+\n?|[^\n]{{{width}}}"
    )
    # A break goes after the line's end, so that it leaves no empty line.
    cuts = [at + 1 if text[at : at + 1] in ("\n", " ") else at for at in breaks]
    starts = []
    for start, end in pairwise([0, *cuts, len(text)]):
        if text.isascii():
            starts += [match.start() for match in line.finditer(text, start, end) if match[0]]
            continue
        while start < end and (match := line.match(text, start, end)):
            starts.append(start)
            start += _fitting(match[0], width)
    return [*starts, len(text)]


def _fitting(line: str, width: int) -> int:
    """How many characters of a line fit, where some are two cells wide."""
    if line.isascii() or cell_len(line.rstrip()) <= width:
        return len(line)
    fits = max(len(chop_cells(line, width)[0]), 1)
    return line.rfind(" ", fits // 2, fits) + 1 or fits
