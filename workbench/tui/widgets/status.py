"""The lines around the query box: the corpus, the query's words, and whether grades are saved."""

from rich.cells import cell_len
from rich.segment import Segment

from workbench.text import count, printable
from workbench.tui.ink import DIM, Ink, Line, fitted
from workbench.tui.live import Live
from workbench.tui.widgets.pane import Pane


class CorpusLine(Pane):
    def paint(self, width: int, top: int, height: int) -> list[Line]:
        view, source, live = self.bench.view, self.bench.source, self.live
        parts = [printable(source.name), count(source.size, "doc")]
        if live.indexing.busy and live.indexing.progress:
            parts.append(f"indexing {live.indexing.progress:.0%}")
        elif live.searching.busy:
            parts.append("searching…")
        elif view.words:
            parts.append(f"{view.seconds * 1000:.1f} ms")
        while len(parts) > 1 and cell_len(" · ".join(parts)) >= width:
            del parts[0]
        return [spread([], [Segment(" · ".join(parts) + " ", DIM)], width)]


class WordsLine(Pane):
    """A legend for the bars, which also marks stop words and unknown words."""

    def paint(self, width: int, top: int, height: int) -> list[Line]:
        bench, ink = self.bench, self.ink
        view, line = bench.view, [Segment(" ")]
        if bench.finding:
            line.append(Segment(f"Grading for “{bench.query.text[:40]}” (f ends)  ", ink.warning))
        firsts = {word.term or view.search.text[word.start : word.end]: word for word in view.words}
        for word in list(firsts.values())[:40]:
            text = view.search.text[word.start : word.end]
            if not word.term:
                line.append(Segment(f"{text} (stop word)  ", DIM))
            elif word.df == 0:
                line.append(Segment(f"{text} (unknown)  ", ink.bad))
            else:
                number = view.terms[word.term]
                line += [ink.bar(number, 1), Segment(f" {text}  ", ink.term(number))]
        if note := " ".join(view.caveats) or bench.query.note:
            line.append(Segment(f"· {note}", ink.warning if view.caveats else DIM))
        return [spread(line, [save_state(self.live, ink)], width)]


def save_state(live: Live, ink: Ink) -> Segment:
    store = live.bench.grading.store
    if live.save_error:
        return Segment(
            f" NOT SAVED ({store.unsaved}) " if store.unsaved else " FILE ERROR ", ink.bad
        )
    if store.unsaved:
        return Segment(" saving… ", DIM)
    return Segment(" ✓ saved " if live.bench.grading.touched else "", ink.good)


def spread(left: Line, right: Line, width: int) -> Line:
    return [*fitted(left, width - sum(segment.cell_length for segment in right)), *right]
