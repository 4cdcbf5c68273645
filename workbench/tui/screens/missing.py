"""Why a document is not near the top: its rank, its score, and the terms that it lacks."""

from collections.abc import Iterator

from rich.segment import Segment
from textual.app import ComposeResult
from textual.containers import Vertical

from workbench.errors import WorkbenchError
from workbench.session.missing import Whereabouts, missed, whereabouts
from workbench.session.session import Session
from workbench.text import decimals_to_differ
from workbench.tui.palette import BOLD, DIM, Line, wrapped
from workbench.tui.screens.dialogs import Dialog
from workbench.tui.widgets.box import Box
from workbench.tui.widgets.explanation import ExplanationLines
from workbench.tui.widgets.hints import Hints
from workbench.tui.widgets.pane import Page

_HINT = "A document's id, or words from it"


class MissingScreen(Dialog):
    """Looks up any document, starting with the relevant ones that are not in the top."""

    KEYS = ("Why is this missing?", "Leaving")

    def __init__(self, session: Session) -> None:
        if not session.view.words:
            raise WorkbenchError("Type or choose a query first.")
        super().__init__(session)
        selected = session.selected or ""
        self._missed = missed(session) or [selected]
        self._position = self._missed.index(selected) if selected in self._missed else 0
        self._words = self._missed[self._position]
        self._box = Box(self._words, _HINT, self._look_up, classes="focus")
        self._page = Page(classes="bare")
        self._looking = self.derive("Looking", lambda: (session.view, self._words), whereabouts)

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as frame:
            frame.border_title = "Why is this missing?"
            frame.border_subtitle = _HINT
            yield self._box
            yield self._page
        yield Hints()

    def step(self, rows: int) -> None:
        self._position = (self._position + rows) % len(self._missed)
        self._look_up(self._missed[self._position])
        self._box.put(self._words)

    async def turn_page(self, pages: int) -> None:
        await self._page.scroll_pages(pages)

    def show(self) -> None:
        self._page.write_result(self._looking, self._text)
        super().show()

    def _look_up(self, words: str) -> None:
        self._words = words

    def _text(self, found: list[Whereabouts], width: int) -> Iterator[Line]:
        view = self.session.view
        if not found:
            yield from ([], [Segment("No document in the corpus has this id or these words.", DIM)])
        for one in found:
            document = one.document
            badge = self._page.badge(self.session.grading.value(self.session.query, document.id))
            title = self.palette.highlighted(view.marked(document.title), view, BOLD)
            yield from ([], [badge, Segment(" "), *title, Segment(f"  {document.id}", DIM)])
            yield from wrapped(self._standing(one), width)
            if one.explanation:
                yield from ExplanationLines(
                    one.explanation, view, self.palette, width, roomy=True
                ).lines()

    def _standing(self, found: Whereabouts) -> str:
        """Where it is, in a sentence or two. The breakdown's note names a lever that hides it."""
        _, explanation, rank = found
        view = self.session.view
        k = self.session.k
        if explanation is None:
            name = view.search.system.name
            place = f"puts it at rank {rank:,}" if rank else "does not return it"
            return f"{name} {place}, and gives no reasons."
        if not rank and explanation.note:
            return "It is not among the results."
        if not rank and not explanation.terms and explanation.missing:
            return "It holds none of the query's terms, so no k1 or b can find it."
        scores = [explanation.score, *view.ranking.scores[k - 1 : k].tolist()]
        decimals = decimals_to_differ(scores)
        place = f"Rank {rank:,}" if rank else f"Not in the top {len(view.ranking):,}"
        said = f"{place}, with score {scores[0]:.{decimals}f}."
        if len(scores) > 1 and (not rank or rank > k):
            said += f" Rank {k} has {scores[1]:.{decimals}f}."
        if explanation.length:
            said += f" Length {explanation.length:g}, average {explanation.average_length:.0f}."
        return said
