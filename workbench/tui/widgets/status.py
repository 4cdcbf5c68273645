"""The lines around the query box: the corpus, the query's words, and whether grades are saved."""

from rich.cells import cell_len
from rich.segment import Segment

from workbench.session.session import Session
from workbench.session.tips import Tips
from workbench.text import count, printable
from workbench.tui.palette import BOLD, DIM, Line, Palette, spread
from workbench.tui.widgets.pane import Pane


class CorpusLine(Pane):
    """The corpus's name and size, and how long the search took."""

    def paint(self, width: int, top: int, height: int) -> list[Line]:
        view = self.session.view
        source = self.session.collection
        background = self.session.background
        parts = [printable(source.name), count(source.size, "doc")]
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
        session, palette = self.session, self.palette
        view, line = session.view, [Segment(" ")]
        if session.finding:
            line.append(
                Segment(f"Grading for “{session.query.text[:40]}” (f ends)  ", palette.warning)
            )
        firsts = {word.term or view.search.text[word.start : word.end]: word for word in view.words}
        for word in list(firsts.values())[:40]:
            text = view.search.text[word.start : word.end]
            if not word.term:
                line.append(Segment(f"{text} (stop word)  ", DIM))
            elif word.searched_as:
                number = view.terms[word.term]
                others = ", ".join(term for term in word.searched_as if term != word.term)
                sign = "→" if word.df == 0 else "+"
                legend = f" {text} {sign} {others}  " if others else f" {text}  "
                line += [palette.bar(number, 1), Segment(legend, palette.term(number))]
            elif word.df == 0:
                line.append(Segment(f"{text} (unknown)  ", palette.bad))
            else:
                number = view.terms[word.term]
                line += [palette.bar(number, 1), Segment(f" {text}  ", palette.term(number))]
        if view.caveats:  # first, since a long query would push them off the line
            line.insert(1, Segment(f"{' '.join(view.caveats)}  ", palette.warning))
        elif session.query.note or session.query.answer:
            line.append(Segment(f"· {session.query.note or session.query.answer}", DIM))
        return [spread(line, [save_state(session, palette)], width)]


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
        return Segment(
            f" NOT SAVED ({store.unsaved}) " if store.unsaved else " FILE ERROR ", palette.bad
        )
    if store.unsaved:
        return Segment(" saving… ", DIM)
    return Segment(" ✓ saved " if session.grading.touched else "", palette.good)
