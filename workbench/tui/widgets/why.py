"""Why the selected result has its score."""

from collections.abc import Iterator
from functools import partial

from rich.segment import Segment

from workbench.bm25 import FORMULAS, length_factor
from workbench.ranking.explanation import Explanation, TermScore
from workbench.session.view import View
from workbench.tui.palette import DIM, Line, score_text, wrapped
from workbench.tui.widgets.explanation import ExplanationLines
from workbench.tui.widgets.pane import Page

_BLOCKS = "▁▂▃▄▅▆▇█"


class Why(Page):
    """The explanation's tree, and a small chart of saturation if there is a line to spare."""

    about = (
        "A term's score is idf times sat, its saturated frequency. The length factor, "
        "1 - b + b * length / average, raises the tf that it takes to saturate. "
        "Each lever that is in use adds a line of its own."
    )

    def show(self) -> None:
        view = self.session.view
        system = view.search.system
        found = view.explanations.get(self.session.selected or "")
        if found:
            self.label(f"Why {score_text(found.score)}", _lengths(found))
            self.write(
                (found, self.size.height, self.has_focus), partial(self._explained, found, view)
            )
        else:
            reason = ""
            if self.session.selected and not system.tunable:
                reason = f"{system.name} gives no reasons for its order."
            self.label("Why")
            self.write(reason, lambda width: wrapped(reason, width, DIM))
        super().show()

    def _explained(self, found: Explanation, view: View, width: int) -> Iterator[Line]:
        height = self.size.height
        lines = list(ExplanationLines(found, view, self.palette, width, roomy=True).lines())
        if len(lines) > height and not self.has_focus:
            lines = list(ExplanationLines(found, view, self.palette, width, roomy=False).lines())
        yield from lines
        if found.terms and len(lines) < height:
            best = max(found.terms, key=lambda term: abs(term.score))
            yield self._saturation(best, found, view, width)

    def _saturation(self, term: TermScore, found: Explanation, view: View, width: int) -> Line:
        """Saturation against tf at this document's length, with the term's own tf marked."""
        setting = view.search.tuned.setting
        cells = max(min(width - 28, 24), 4)
        last_tf = max(10.0, 1.5 * term.tf)
        relative_length = found.length / (found.average_length or 1) or 1.0
        factor = length_factor(relative_length, setting.b)
        saturation = FORMULAS[setting.ranker].saturation
        values = [saturation(last_tf * (n + 1) / cells, factor, setting.k1) for n in range(cells)]
        chart = "".join(_BLOCKS[round(7 * max(value, 0) / (max(values) or 1))] for value in values)
        own = min(max(round(term.tf / last_tf * cells) - 1, 0), cells - 1)
        return [
            Segment("saturation ", DIM),
            Segment(chart[:own], self.palette.faint),
            Segment(chart[own], self.palette.term(view.terms.get(term.term, 0))),
            Segment(chart[own + 1 :], self.palette.faint),
            Segment(f" tf {term.tf:.3g} of {last_tf:.3g}", DIM),
        ]


def _lengths(found: Explanation) -> str:
    if not found.length:
        return ""
    factor = f", factor {found.terms[0].length_factor:.2f}" if found.terms else ""
    return f"length {found.length:g}, average {found.average_length:.0f}{factor}"
