"""The measures for this query and for all, and how they differ from the baseline's."""

from collections.abc import Iterable, Iterator

from rich.segment import Segment

from workbench.evaluation.comparison import BETTER, WORSE, Comparison
from workbench.text import count
from workbench.tui.palette import BOLD, DIM, PLAIN, Line, Palette, fit, number
from workbench.tui.widgets.pane import Pane

_LABEL = 14


class Measures(Pane):
    def paint(self, width: int, top: int, height: int) -> Iterator[Line]:
        session = self.session
        palette = self.palette
        scoring = session.background.scoring
        evaluation, own, lead = session.evaluation, session.own_scores(), session.lead.name
        comparisons = evaluation.comparisons if evaluation and session.baseline else {}
        names = [measure.name for measure in session.measures]
        least = max(8, 3 * len(str(len(session.grading.listing.judged))) + 3 if comparisons else 0)
        widths = {name: max(len(name) + 2, least) for name in names}
        while len(names) > 1 and _LABEL + sum(map(widths.__getitem__, names)) > width:
            names.remove(next(name for name in reversed(names) if name != lead))
        extra = min(max(width - _LABEL - sum(map(widths.__getitem__, names)), 0) // len(names), 4)
        self.styles.height = 7 if session.baseline else 3
        self.screen.set_class(bool(session.baseline), "comparing")

        def row(label: str, cells: Iterable[Segment]) -> Line:
            pairs = zip(names, cells, strict=True)
            padded = (Segment(c.text.rjust(widths[name] + extra), c.style) for name, c in pairs)
            return [fit(f" {label}", _LABEL, DIM), *padded]

        def figures(values: dict[str, float], fresh: bool = True) -> Iterator[Segment]:
            for name in names:
                style = DIM if not fresh or name not in values else BOLD if name == lead else PLAIN
                yield Segment(number(values[name]) if name in values else "–", style)

        yield row("", (Segment(name, palette.accent if name == lead else DIM) for name in names))
        yield row("this query", figures(own))
        judged = len(session.grading.listing.judged)
        if scoring.error:
            yield [Segment(f" {scoring.error}", palette.bad)]
            return
        label = f"scoring {scoring.progress:.0%}" if scoring.slow else ""
        means = evaluation.scores.mean if evaluation and judged else {}
        yield row(label or f"all {judged:,}", figures(means, not label))
        if not session.baseline:
            return
        if not all(name in comparisons for name in names):
            yield [Segment(f" Baseline: {session.baseline.name}", DIM)]
            return
        shown = [comparisons[name] for name in names]
        yield row(
            "change", (palette.signed(number(c.difference, True), c.difference) for c in shown)
        )
        yield row("95% interval", (Segment(_margin(c), DIM) for c in shown))
        yield row("win/tie/loss", (Segment(f"{c.wins}/{c.ties}/{c.losses}", DIM) for c in shown))
        against = f" · against {session.baseline.name}"
        yield [Segment(" "), *verdict(comparisons[lead], palette), Segment(against, DIM)]


def _margin(comparison: Comparison) -> str:
    interval = comparison.interval
    return f"±{number((interval[1] - interval[0]) / 2)}" if interval else "–"


def verdict(comparison: Comparison, palette: Palette) -> Line:
    style = {BETTER: palette.good, WORSE: palette.bad}.get(comparison.verdict, palette.warning)
    p = comparison.p
    test = count(1, "query") if p is None else "p < 0.001" if p < 0.001 else f"p {p:.3f}"
    before, after = comparison.judged
    return [
        Segment(comparison.verdict.capitalize(), style + BOLD),
        Segment(f" · {test} · judged {before:.0%} → {after:.0%}", DIM),
    ]
