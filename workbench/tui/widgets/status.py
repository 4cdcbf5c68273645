"""The lines around the query box: the corpus, the query's words, and whether grades are saved."""

from rich.cells import cell_len
from rich.segment import Segment

from workbench.ranking.ranker import Word
from workbench.session.session import Session
from workbench.session.tips import Tips
from workbench.text import count, printable
from workbench.tui.palette import BOLD, DIM, Line, Palette, spread
from workbench.tui.widgets.pane import Pane

_MOST_WORDS = 40


class CorpusLine(Pane):
    """The corpus's name and size, and how long the search took."""

    def paint(self, width: int, top: int, height: int) -> list[Line]:
        view = self.session.view
        collection = self.session.collection
        background = self.session.background
        parts = [printable(collection.name), count(collection.size, "doc")]
        if background.indexing.busy and background.indexing.progress:
            parts.append(f"indexing {background.indexing.progress:.0%}")
        elif background.searching.busy:
            parts.append("searching…")
        elif view.words:
            parts.append(f"{view.seconds * 1000:.1f} ms")
        while len(parts) > 1 and cell_len(" · ".join(parts)) >= width:
            del parts[0]
        return [spread([], [Segment(" · ".join(parts) + " ", DIM)], width)]


class WordsLine(Pane):
    """A legend for the bars, which also marks stop words and unknown words."""

    def paint(self, width: int, top: int, height: int) -> list[Line]:
        session = self.session
        view = session.view
        line = [Segment(" ")]
        # Warnings come first, since a long query would push them off the line.
        if session.finding:
            grading_for = f"Grading for “{session.query.text[:40]}” (f ends)  "
            line.append(Segment(grading_for, self.palette.warning))
        if view.caveats:
            line.append(Segment(f"{' '.join(view.caveats)}  ", self.palette.warning))
        distinct = {word.term or self._typed(word): word for word in view.words}
        for word in list(distinct.values())[:_MOST_WORDS]:
            line += self._legend(word)
        if note := session.query.note or session.query.answer:
            line.append(Segment(f"· {note}", DIM))
        return [spread(line, [save_state(session, self.palette)], width)]

    def _typed(self, word: Word) -> str:
        return self.session.view.search.text[word.start : word.end]

    def _legend(self, word: Word) -> Line:
        text = self._typed(word)
        if not word.term:
            return [Segment(f"{text} (stop word)  ", DIM)]
        if word.df == 0 and not word.searched_as:
            return [Segment(f"{text} (unknown)  ", self.palette.bad)]
        if others := ", ".join(term for term in word.searched_as if term != word.term):
            text += f" → {others}" if word.df == 0 else f" + {others}"
        number = self.session.view.terms[word.term]
        return [self.palette.bar(number, 1), Segment(f" {text}  ", self.palette.term(number))]


class TipLine(Pane):
    """Says what to try next."""

    def __init__(self, tips: Tips) -> None:
        super().__init__()
        self._tips = tips

    def paint(self, width: int, top: int, height: int) -> list[Line]:
        keys, effect = self._tips.current
        return [
            [Segment(" Try "), Segment(keys, self.palette.warning + BOLD), Segment(f"  {effect}")]
        ]


def save_state(session: Session, palette: Palette) -> Segment:
    store = session.grading.store
    if session.background.saving.error:
        text = f" NOT SAVED ({store.unsaved}) " if store.unsaved else " FILE ERROR "
        return Segment(text, palette.bad)
    if store.unsaved:
        return Segment(" saving… ", DIM)
    return Segment(" ✓ saved " if session.grading.touched else "", palette.good)
