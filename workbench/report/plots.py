"""The small SVG plots of the HTML report."""

import html
from collections.abc import Sequence

import numpy as np

from workbench.arrays import Ints
from workbench.evaluation.comparing.comparison import Comparison
from workbench.evaluation.pooling.estimate import Estimate
from workbench.report.tables import interval, p_value
from workbench.text import printable

MOST_MARKS = 300


def escaped(text: str) -> str:
    return html.escape(printable(text))


def whisker(figures: Comparison | Estimate, reach: float, kind: str) -> str:
    """A difference and its interval beside zero, on a scale from -reach to reach."""
    ends = figures.interval or (figures.difference, figures.difference)
    low, high, middle = (f"{60 + 54 * x / reach:.1f}" for x in (*ends, figures.difference))
    return (
        f'<svg width="120" height="20" role="img" class="{kind}">'
        f"<title>{interval(figures.interval)}, p {escaped(p_value(figures.p))}</title>"
        f'<path class="axis" d="M60 0V20"/><path class="span" d="M{low} 10H{high}"/>'
        f'<circle cx="{middle}" cy="10" r="4"/></svg>'
    )


def bars(comparison: Comparison) -> str:
    """Each query's change, from the greatest gain to the greatest loss."""
    changes = comparison.after - comparison.before
    rows = _by_change(comparison)
    top = max(changes.max(), 0)
    bottom = min(changes.min(), 0)
    scale = 200 / (top - bottom)
    width = 500 / len(rows)
    zero = 10 + top * scale
    marks = [
        f'<rect x="{56 + n * width:.1f}" y="{zero - max(changes[row], 0) * scale:.1f}" '
        f'width="{width * 0.85:.1f}" height="{abs(changes[row]) * scale:.1f}" '
        f'class="{_kind(comparison, row)}">{_tooltip(comparison, row)}</rect>'
        for n, row in enumerate(rows)
        if changes[row]
    ]
    marks += [_label(50, 14 + (top - y) * scale, f"{y:+.2f}") for y in (top, bottom) if y]
    marks.append(f'<path class="axis" d="M56 10V210M56 {zero:.1f}H556"/>')
    marks.append(_label(306, 232, "queries, from greatest gain to greatest loss", "middle"))
    return _figure(f"Change in {comparison.measure} by query", 560, marks)


def scatter(comparison: Comparison) -> str:
    """Each query's value under the system against that under the baseline."""
    top = max(1, comparison.before.max(), comparison.after.max())
    marks = ['<path class="axis" d="M40 10V210H240M40 210L240 10"/>']
    marks += [
        f'<circle cx="{40 + 200 * comparison.before[row] / top:.1f}" '
        f'cy="{210 - 200 * comparison.after[row] / top:.1f}" r="3" '
        f'class="{_kind(comparison, row)}">{_tooltip(comparison, row)}</circle>'
        for row in _by_change(comparison)
    ]
    marks += [_label(34, 14, f"{top:g}"), _label(34, 224, "0"), _label(244, 224, f"{top:g}")]
    marks.append(_label(140, 232, "baseline", "middle"))
    return _figure("Above the line is a gain", 250, marks)


def _by_change(comparison: Comparison) -> Ints:
    """With many queries, evenly spaced ones keep the shape and both extremes."""
    order = np.argsort(comparison.before - comparison.after, kind="stable")
    places = np.linspace(0, len(order) - 1, min(len(order), MOST_MARKS))
    rows: Ints = order[places.round().astype(int)]
    return rows


def _kind(comparison: Comparison, row: int) -> str:
    change = comparison.after[row] - comparison.before[row]
    return "gain" if change > 0 else "loss" if change < 0 else "even"


def _tooltip(comparison: Comparison, row: int) -> str:
    query = comparison.queries[row]
    values = f"{comparison.before[row]:.4f} to {comparison.after[row]:.4f}"
    return f"<title>{escaped(query.text[:200] or query.id)}: {values}</title>"


def _label(x: float, y: float, text: str, anchor: str = "end") -> str:
    return f'<text x="{x}" y="{y:.1f}" text-anchor="{anchor}">{text}</text>'


def _figure(caption: str, width: int, marks: Sequence[str]) -> str:
    return (
        f'<figure style="flex: {width} 1 {width * 0.7:.0f}px"><h3>{escaped(caption)}</h3>'
        f'<svg viewBox="0 0 {width} 240" role="img" aria-label="{escaped(caption)}">'
        f"{''.join(marks)}</svg></figure>"
    )
