"""The measures for this query and for all, and how they differ from the baseline's."""

from collections.abc import Iterable, Iterator, Mapping

from rich.segment import Segment

from workbench.evaluation.comparing.comparison import Comparison
from workbench.tui.palette import BOLD, DIM, PLAIN, Line, fit, number
from workbench.tui.widgets.pane import Pane
from workbench.tui.widgets.verdict import margin, verdict

_LABEL_WIDTH = 14
_MOST_PADDING = 4
_ALL_ROWS = 7  # with fewer lines than this, only the lead measure has its interval and its wins


class Measures(Pane):
    """A table with a column for each measure that fits. With a baseline, it ends in the verdict."""

    _widths: dict[str, int]  # of the columns, by measure

    def show(self) -> None:
        self.screen.set_class(bool(self.session.baseline), "comparing")
        super().show()

    def paint(self, width: int, top: int, height: int) -> Iterator[Line]:
        session = self.session
        scoring = session.background.scoring.lead
        evaluation = session.evaluation
        judged = len(evaluation.scores.queries if evaluation else session.grading.listing.judged)
        lead = session.lead.name
        self._widths = self._columns(width, judged)

        names = (Segment(n, self.palette.accent if n == lead else DIM) for n in self._widths)
        yield self._row("model grades" if evaluation and evaluation.model_labelled else "", names)
        yield self._row("this query", self._figures(session.own_scores(), {}, "–"))
        if scoring.error:
            yield [Segment(f" {scoring.error}", self.palette.bad)]
            return
        means = evaluation.scores.mean if evaluation and judged else {}
        earlier = session.background.scoring.earlier
        stale = earlier.scores.mean if earlier and judged else {}
        if scoring.slow:
            yield self._row(
                f"scoring {scoring.progress:.0%}", self._figures({}, stale | means, "…")
            )
        else:
            yield self._row(f"all {judged:,}", self._figures(means, stale, "…" if judged else "–"))
        if not session.baseline:
            return
        baseline = session.name_of(session.baseline)
        if evaluation and lead in evaluation.comparisons:
            yield from self._comparison(evaluation.comparisons, baseline, height >= _ALL_ROWS)
        else:
            yield [Segment(f" Baseline: {baseline}", DIM)]

    def _comparison(
        self, comparisons: Mapping[str, Comparison], baseline: str, in_full: bool
    ) -> Iterator[Line]:
        lead = comparisons[self.session.lead.name]
        shown = [comparisons.get(name) for name in self._widths]
        pending = Segment("…", DIM)

        def change(comparison: Comparison) -> Segment:
            return self.palette.signed(number(comparison.difference, True), comparison.difference)

        yield self._row("change", (change(c) if c else pending for c in shown))
        summary = verdict(lead, self.palette)
        if in_full:
            margins = (Segment(margin(c.interval), DIM) if c else pending for c in shown)
            outcomes = (Segment(_outcomes(c), DIM) if c else pending for c in shown)
            yield self._row("95% interval", margins)
            yield self._row("win/tie/loss", outcomes)
        elif not (lead.held_out or lead.estimate):  # beside those, the measured wins would mislead
            summary.insert(2, Segment(f" · won {lead.wins}, lost {lead.losses}", DIM))
        yield [Segment(" "), *summary, Segment(f" · against {baseline}", DIM)]

    def _columns(self, width: int, judged: int) -> dict[str, int]:
        """Measures are left out from the right until the rest fit, but the lead one stays."""
        session = self.session
        outcomes_width = 3 * len(str(judged)) + 3 if session.baseline else 0
        widths = {m.name: max(len(m.name) + 2, 8, outcomes_width) for m in session.measures}
        while len(widths) > 1 and _LABEL_WIDTH + sum(widths.values()) > width:
            del widths[next(name for name in reversed(widths) if name != session.lead.name)]
        spare = max(width - _LABEL_WIDTH - sum(widths.values()), 0)
        padding = min(spare // len(widths), _MOST_PADDING)
        return {name: own + padding for name, own in widths.items()}

    def _row(self, label: str, cells: Iterable[Segment]) -> Line:
        pairs = zip(cells, self._widths.values(), strict=True)
        padded = (Segment(cell.text.rjust(width), cell.style) for cell, width in pairs)
        return [fit(f" {label}", _LABEL_WIDTH, DIM), *padded]

    def _figures(
        self, values: Mapping[str, float], stale: Mapping[str, float], absent: str
    ) -> Iterator[Segment]:
        """A value that is being worked out again is shown faintly."""
        lead = self.session.lead.name
        for name in self._widths:
            if name in values:
                yield Segment(number(values[name]), BOLD if name == lead else PLAIN)
            else:
                yield Segment(number(stale[name]) if name in stale else absent, DIM)


def _outcomes(comparison: Comparison) -> str:
    return f"{comparison.wins}/{comparison.ties}/{comparison.losses}"
