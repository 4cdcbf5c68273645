"""A whole document, with the query's words highlighted."""

from collections.abc import Iterator

from rich.segment import Segment

from workbench.ranking.document import Document
from workbench.session.view import View
from workbench.tui.palette import BOLD, DIM, Line, Palette, wrapped
from workbench.tui.widgets.pane import Page


class Reader(Page):
    about = "The whole document, with the query's words highlighted."

    def __init__(self, *, follows: bool = True, classes: str = "") -> None:
        super().__init__(classes=classes)
        self._follows = follows  # the selection

    def show(self) -> None:
        if self._follows and self.display:
            self._read_selected()
        super().show()

    def _read_selected(self) -> None:
        session, doc_id = self.session, self.session.selected
        query, about = session.query, ""
        if doc_id and doc_id in query.grades:
            grade, judgments = query.grades[doc_id], session.grading.listing.judgments
            meaning = session.scale.get(grade, "")  # type: ignore[call-overload]
            by_model = ", model-labelled" * judgments.by_model(query, doc_id)
            about = f"grade {grade:g} {meaning}".strip() + by_model
        self.label(doc_id or "Document", about)
        if doc_id is None and session.rows:
            reason = session.why_no_selection
            self.write(reason, lambda width: wrapped(reason, width, DIM))
        else:
            self.read(session.document(doc_id or ""), session.view)

    def read(self, document: Document | None, view: View) -> None:
        palette = self.palette
        self.write((document, view.terms), lambda width: _text(document, view, palette, width))


def _text(document: Document | None, view: View, palette: Palette, width: int) -> Iterator[Line]:
    if not document:
        return
    if title := document.title_field:
        yield from palette.prose(document.fields[title], view, width, BOLD)
        yield []
    rest = {name: text for name, text in document.fields.items() if name != title and text.strip()}
    for name, text in rest.items():
        if len(rest) > 1:
            yield [Segment(name, DIM)]
        yield from palette.prose(text.strip(), view, width)
        yield []
