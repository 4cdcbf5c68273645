"""The measures for this query and for all, and how they differ from the baseline's."""

from collections.abc import Iterable, Iterator

from rich.segment import Segment

from workbench.evaluation.comparison import BETTER, WORSE, Comparison
from workbench.text import count
from workbench.tui.ink import BOLD, DIM, PLAIN, Ink, Line, fit, number
from workbench.tui.widgets.pane import Pane

_LABEL = 14


class Measures(Pane):
    def paint(self, width: int, top: int, height: int) -> Iterator[Line]:
        bench, ink, live = self.bench, self.ink, self.live
        standing, own, lead = bench.standing, bench.own_scores(), bench.lead.name
        comparisons = standing.comparisons if standing and bench.baseline else {}
        names = [measure.name for measure in bench.measures]
        least = max(8, 3 * len(str(len(bench.grading.listing.judged))) + 3 if comparisons else 0)
        widths = {name: max(len(name) + 2, least) for name in names}
        while len(names) > 1 and _LABEL + sum(map(widths.__getitem__, names)) > width:
            names.remove(next(name for name in reversed(names) if name != lead))
        extra = min(max(width - _LABEL - sum(map(widths.__getitem__, names)), 0) // len(names), 4)
        self.styles.height = 7 if bench.baseline else 3
        self.screen.set_class(bool(bench.baseline), "comparing")

        def row(label: str, cells: Iterable[Segment]) -> Line:
            pairs = zip(names, cells, strict=True)
            padded = (Segment(c.text.rjust(widths[name] + extra), c.style) for name, c in pairs)
            return [fit(f" {label}", _LABEL, DIM), *padded]

        def figures(values: dict[str, float], fresh: bool = True) -> Iterator[Segment]:
            for name in names:
                style = DIM if not fresh or name not in values else BOLD if name == lead else PLAIN
                yield Segment(number(values[name]) if name in values else "–", style)

        yield row("", (Segment(name, ink.accent if name == lead else DIM) for name in names))
        yield row("this query", figures(own))
        judged = len(bench.grading.listing.judged)
        if live.score_error:
            yield [Segment(f" {live.score_error}", ink.bad)]
            return
        label = f"scoring {live.scoring.progress:.0%}" if live.scoring.slow else ""
        means = standing.scores.mean if standing and judged else {}
        yield row(label or f"all {judged:,}", figures(means, not label))
        if not bench.baseline:
            return
        if not all(name in comparisons for name in names):
            yield [Segment(f" Baseline: {bench.baseline.name}", DIM)]
            return
        shown = [comparisons[name] for name in names]
        yield row("change", (ink.signed(number(c.difference, True), c.difference) for c in shown))
        yield row("95% interval", (Segment(_margin(c), DIM) for c in shown))
        yield row("win/tie/loss", (Segment(f"{c.wins}/{c.ties}/{c.losses}", DIM) for c in shown))
        against = f" · against {bench.baseline.name}"
        yield [Segment(" "), *verdict(comparisons[lead], ink), Segment(against, DIM)]


def _margin(comparison: Comparison) -> str:
    interval = comparison.interval
    return f"±{number((interval[1] - interval[0]) / 2)}" if interval else "–"


def verdict(comparison: Comparison, ink: Ink) -> Line:
    style = {BETTER: ink.good, WORSE: ink.bad}.get(comparison.verdict, ink.warning)
    p = comparison.p
    test = count(1, "query") if p is None else "p < 0.001" if p < 0.001 else f"p {p:.3f}"
    before, after = comparison.judged
    return [
        Segment(comparison.verdict.capitalize(), style + BOLD),
        Segment(f" · {test} · judged {before:.0%} → {after:.0%}", DIM),
    ]
