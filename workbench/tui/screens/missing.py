"""Why a document is not near the top: its rank, its score, and the terms that it lacks."""

from collections.abc import Iterator
from functools import partial
from typing import ClassVar

from rich.segment import Segment
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical

from workbench.session.missing import Whereabouts, whereabouts
from workbench.tui.base import key
from workbench.tui.palette import BOLD, DIM, Line, wrapped
from workbench.tui.screens.dialogs import Dialog
from workbench.tui.widgets.box import Box
from workbench.tui.widgets.hints import Hints
from workbench.tui.widgets.pane import Page
from workbench.tui.widgets.why import breakdown


class MissingScreen(Dialog):
    """Why is this missing?"""

    BINDINGS: ClassVar[list[BindingType]] = [
        key(
            "down",
            "relevant(1)",
            "Next relevant",
            "The next relevant document not in the top",
            True,
        ),
        key("up", "relevant(-1)", "Previous", "The previous one"),
        key("pagedown", "page(1)", "Scroll", "Scroll down"),
        key("pageup", "page(-1)", "Scroll", "Scroll up"),
    ]

    def compose(self) -> ComposeResult:
        session = self.session
        grades, top = session.query.grades, session.view.ranking.doc_ids[: session.k]
        low = [
            d for d in sorted(grades, key=lambda d: -grades[d]) if grades[d] >= 1 and d not in top
        ]
        self._low = low or list(filter(None, [session.selected]))
        self._at = low.index(session.selected) if session.selected in low else 0
        hint = "A document's id, or words from it"
        self._box = Box(self._low[self._at] if self._low else "", hint, classes="focus")
        self._page = Page(classes="bare")
        with Vertical(classes="dialog") as frame:
            frame.border_title, frame.border_subtitle = "Why is this missing?", hint
            yield self._box
            yield self._page
        yield Hints()

    def action_relevant(self, step: int) -> None:
        if self._low:
            self._at = (self._at + step) % len(self._low)
            self._box.put(self._low[self._at])

    def action_page(self, pages: int) -> None:
        self._page.action_pages(pages)

    def on_input_changed(self) -> None:
        view, words = self.session.view, self._box.value

        def then(found: list[Whereabouts]) -> None:
            self._page.write(found, partial(self._text, found))
            self._page.show()

        self.live.errands.run(lambda _: whereabouts(view, words), then, patient=True)

    def _text(self, found: list[Whereabouts], width: int) -> Iterator[Line]:
        session, palette, view = self.session, self.palette, self.session.view
        if not found:
            yield from ([], [Segment("No document in the corpus has this id or these words.", DIM)])
        for document, explanation, rank in found:
            badge = palette.grade(session.query.grades.get(document.id), max(session.project.scale))
            title = palette.highlighted(view.marked(document.title), view, BOLD)
            yield from ([], [badge, Segment(" "), *title, Segment(f"  {document.id}", DIM)])
            if explanation.terms:
                place = f"Rank {rank:,}" if rank else f"Not in the top {len(view.ranking):,}"
                said = f"{place}, with score {explanation.score:.2f}."
                if len(view.ranking) >= session.k and (not rank or rank > session.k):
                    said += f" Rank {session.k} has {view.ranking.scores[session.k - 1]:.2f}."
                said += f" Length {explanation.length:g}, average {explanation.average_length:.0f}."
            else:
                said = "It holds none of the query's terms, so no k1 or b can find it."
            yield from wrapped(said, width)
            yield from breakdown(explanation, view, palette, width, True)
