"""The selected result's score, term by term."""

from collections.abc import Iterator

from rich.cells import cell_len
from rich.segment import Segment

from workbench.evaluation.systems import Ranker
from workbench.ranking.explanation import Explanation, TermScore
from workbench.session.view import View
from workbench.tui.palette import BOLD, DIM, Line, Palette, fit, wrapped
from workbench.tui.widgets.pane import Page

_BLOCKS = " ▁▂▃▄▅▆▇█"


class Why(Page):
    ABOUT = (
        "A term's score is idf times sat, its saturated frequency. The length factor, "
        "1 - b + b * length / average, raises the tf that it takes to saturate."
    )

    def show(self) -> None:
        view, doc_id, palette = self.session.view, self.session.selected, self.palette
        found = view.explanations.get(doc_id or "")
        if found:
            own = isinstance(view.search.system, Ranker)
            title = f"Why {found.score:.2f}" if own else f"BM25 would give {found.score:.2f}"
            factor = f", factor {found.terms[0].length_factor:.2f}" if found.terms else ""
            lengths = f"length {found.length:g}, average {found.average_length:.0f}{factor}"
            self.label(title, lengths if found.length else "")
            tall = self.size.height >= 10
            self.write((found, tall), lambda width: self._page(found, view, palette, width, tall))
        else:
            self.label("Why")
            self.write("nothing", lambda width: ())
        super().show()

    def _page(
        self, found: Explanation, view: View, palette: Palette, width: int, tall: bool
    ) -> list[Line]:
        lines = list(breakdown(found, view, palette, width, tall))
        if found.terms and (tall or len(lines) < self.size.height):
            best = max(found.terms, key=lambda term: abs(term.score))
            lines += [[]] * tall + list(_curve(best, found, view, palette, width, 4 if tall else 0))
        return lines


def breakdown(
    found: Explanation, view: View, palette: Palette, width: int, roomy: bool
) -> Iterator[Line]:
    if found.note:
        yield from wrapped(found.note, width, palette.warning)
    longest = max((cell_len(term.term) + 3 * (term.count > 1) for term in found.terms), default=0)
    name_width = max(min(width - 33, longest + 1), 6)
    many = len(view.search.ranker.source.fields) > 1
    room = width - name_width - 32
    if found.terms:
        columns = f"{'tf':>5}{'df':>7}{'idf':>6}{'sat':>6}{'score':>7}"
        yield [fit("term", name_width, DIM), Segment(columns, DIM)]
    top = max((abs(term.score) for term in found.terms), default=0) or 1
    for term in found.terms:
        number = view.terms.get(term.term, 0)
        name = term.term + (f" ×{term.count}" if term.count > 1 else "")
        fields = ", ".join(f"{tf:g} in {field}" for field, tf in term.fields.items())
        yield [
            fit(name, name_width, palette.term(number) + BOLD),
            Segment(f"{term.tf:5.4g}{term.df:7}{term.idf:6.2f}{term.saturation:6.2f}"),
            Segment(f"{term.score:7.2f} ", BOLD),
            palette.bar(number, round(max(min(room, 16), 0) * abs(term.score) / top)),
        ]
        if many and (roomy or view.search.ranker.setting.weights):
            yield [Segment(f"  {fields}", DIM)]
    if found.missing:
        yield from wrapped(f"lacks {', '.join(found.missing)}", width, palette.bad)


def _curve(
    term: TermScore, found: Explanation, view: View, palette: Palette, width: int, rows: int
) -> Iterator[Line]:
    """Saturation against tf at this document's length. With no rows, it is a sparkline."""
    setting, style = view.search.ranker.setting, palette.term(view.terms.get(term.term, 0))
    cells = max(min(width - (2 if rows else 28), 40), 4)
    last = max(10.0, 1.5 * term.tf)
    relative = found.length / (found.average_length or 1) or 1.0
    values = [setting.saturation(last * (x + 1) / cells, relative) for x in range(cells)]
    at = min(max(round(term.tf / last * cells) - 1, 0), cells - 1)

    def row(level: int, levels: int) -> Line:
        heights = [round(8 * (levels * value / values[-1] - level)) for value in values]
        text = "".join(_BLOCKS[max(0, min(height, 8))] for height in heights)
        return [
            Segment(text[:at], palette.faint),
            Segment(text[at], style),
            Segment(text[at + 1 :], palette.faint),
        ]

    if not rows:
        yield [
            Segment("saturation ", DIM),
            *row(0, 1),
            Segment(f" tf {term.tf:g} of {last:g}", DIM),
        ]
        return
    yield [Segment(f"saturation of {term.term}, up to tf {last:g}", DIM)]
    yield from (row(level, rows) for level in reversed(range(rows)))
    yield [Segment(" " * at + f"▲ tf {term.tf:g}", style)]
