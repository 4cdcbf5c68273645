"""A whole document, with the query's words highlighted."""

from collections.abc import Iterator
from functools import partial

from rich.segment import Segment

from workbench.formats.markup import LAYOUT
from workbench.ranking.document import Document
from workbench.session.view import View
from workbench.tui.palette import BOLD, DIM, Line, wrapped
from workbench.tui.widgets.pane import Page


class Reader(Page):
    """Shows the selected document if it `follows` the selection, or else what it is given."""

    about = "The whole document, with the query's words highlighted."

    def __init__(self, *, follows: bool = True, classes: str = "") -> None:
        super().__init__(classes=classes)
        self._follows = follows

    def show(self) -> None:
        if self._follows and self.display:
            self._read_selected()
        super().show()

    def read(self, document: Document | None, view: View) -> None:
        self.write((document, view.terms), partial(self._document_lines, document, view))

    def _read_selected(self) -> None:
        session = self.session
        doc_id = session.selected
        self.label(doc_id or "Document", self._grade_text(doc_id) if doc_id else "")
        if doc_id is None and session.rows:
            reason = session.why_no_selection
            self.write(reason, lambda width: wrapped(reason, width, DIM))
        else:
            self.read(session.document(doc_id or ""), session.view)

    def _grade_text(self, doc_id: str) -> str:
        session = self.session
        query = session.query
        if doc_id not in query.grades:
            return ""
        grade = query.grades[doc_id]
        meaning = session.scale.get(int(grade), "") if grade == int(grade) else ""
        text = f"grade {grade:g} {meaning}".strip()
        by_model = session.grading.listing.judgments.by_model(query, doc_id)
        return f"{text}, model-labelled" if by_model else text

    def _document_lines(self, document: Document | None, view: View, width: int) -> Iterator[Line]:
        """The title, the prose, and then the other fields a line each."""
        if not document:
            return
        title = document.title_field
        if title:
            yield from self.palette.prose(document.fields[title], view, width, BOLD)
            yield []
        filled = {
            name: text.strip()
            for name, text in document.fields.items()
            if name not in (title, LAYOUT) and text.strip()
        }
        prose = [name for name in filled if name in document.prose]
        for name in prose:
            if len(prose) > 1:
                yield [Segment(name, DIM)]
            yield from self.palette.prose(filled[name], view, width)
            yield []
        for name, text in filled.items():
            if name not in prose:
                yield from self.palette.prose(f"{name}: {text}", view, width, DIM)
