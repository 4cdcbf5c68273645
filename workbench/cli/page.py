"""A comparison as one HTML file, with no scripts and nothing to fetch."""

import html
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from typing import Any

import numpy as np

from workbench.cli.report import USERS_COLUMNS, Report, Section, Table, figure, interval, p_value
from workbench.evaluation.comparison import BETTER, FEW, WORSE, Comparison
from workbench.text import printable

MOST_BARS = 300
_CLASSES = {BETTER: "gain", WORSE: "loss", FEW: "doubt"}


def print_page(report: Report, provenance: Mapping[str, Any]) -> None:
    corpus, judgments = provenance["corpus"], provenance["judgments"]
    sources = [
        f"workbench {provenance['version']}",
        f"judgments {judgments['file']} ({judgments['fingerprint']})",
        *([f"corpus {corpus['name']} ({corpus['fingerprint']})"] if corpus else []),
    ]
    print(
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>Comparison with {_text(report.baseline)}</title>",
        f"<style>\n{files(__package__).joinpath('page.css').read_text()}</style>",
        f"<header><h1>Comparison with {_text(report.baseline)}</h1>",
        f"<p>{_text(report.method())}</p></header>",
        *(part for section in report.sections for part in _section(section, report)),
        f"<footer>{_text(' · '.join(sources))}</footer>\n</html>",
        sep="\n",
    )


def _section(section: Section, report: Report) -> Iterator[str]:
    lead = section.lead
    yield f"<section><h2>{_text(section.title)}</h2>"
    yield f'<p class="lead"><b class="{_CLASSES.get(lead.verdict, "even")}">{lead.verdict}</b>'
    yield f"{_text(lead.measure)} goes from {figure(lead.baseline)} to {figure(lead.value)}</p>"
    everything = [c for other in report.sections for c in other.comparisons]
    yield _table(section.summary(), [_whisker(c, everything) for c in section.comparisons])
    yield f"<p>{_text(' '.join(section.notes()))}</p>"
    for table in section.failures():
        yield f'<div class="failed">{_table(table)}</div>'
    if lead.wins or lead.losses:
        yield f'<div class="plots">{_bars(lead)}{_scatter(lead)}</div>'
    yield f"{_table(section.moved())}</section>"


def _table(table: Table, plots: Sequence[str] = ()) -> str:
    def line(tag: str, cells: Sequence[str], plot: str) -> str:
        kinds = [' class="text"' * (name in (*USERS_COLUMNS, "verdict")) for name in table.header]
        shown = [f"<{tag}{kind}>{_text(c)}</{tag}>" for kind, c in zip(kinds, cells, strict=True)]
        return f"<tr>{''.join(shown)}{f'<{tag}>{plot}</{tag}>' if plots else ''}</tr>\n"

    caption = table.caption and f"<h3>{_text(table.caption)}</h3>"
    rows = "".join(line("td", row, plots[n] if plots else "") for n, row in enumerate(table.rows))
    head = line("th", table.header, "")
    return caption + (rows and f'<div class="scroll"><table>{head}{rows}</table></div>')


def _whisker(one: Comparison, everything: Sequence[Comparison]) -> str:
    """The interval beside zero. Counts have one scale, and all other measures another."""
    alike = [c for c in everything if type(c.value) is type(one.value)]
    reach = max(abs(x) for c in alike for x in c.interval or [c.difference]) or 1
    ends = one.interval or (one.difference, one.difference)
    low, high, middle = (f"{80 + 74 * x / reach:.1f}" for x in (*ends, one.difference))
    return (
        f'<svg width="160" height="20" role="img" class="{_CLASSES.get(one.verdict, "even")}">'
        f"<title>{interval(one)}, p {_text(p_value(one))}</title>"
        f'<path class="axis" d="M80 0V20"/><path class="span" d="M{low} 10H{high}"/>'
        f'<circle cx="{middle}" cy="10" r="4"/></svg>'
    )


def _bars(lead: Comparison) -> str:
    """With many queries, an even sample of the sorted ones keeps the shape and both extremes."""
    changes = lead.after - lead.before
    rows = np.argsort(-changes, kind="stable")[_spread(len(changes))]
    top, bottom = max(changes.max(), 0), min(changes.min(), 0)
    scale, width = 200 / (top - bottom), 500 / len(rows)
    zero = 10 + top * scale
    marks = [
        f'<rect x="{56 + n * width:.1f}" y="{zero - max(changes[row], 0) * scale:.1f}" '
        f'width="{width * 0.85:.1f}" height="{abs(changes[row]) * scale:.1f}" '
        f"{_mark(lead, row)}</rect>"
        for n, row in enumerate(rows)
        if changes[row]
    ]
    marks += [_label(50, 14 + (top - y) * scale, f"{y:+.2f}") for y in (top, bottom) if y]
    marks += [f'<path class="axis" d="M56 10V210M56 {zero:.1f}H556"/>']
    marks += [_label(306, 232, "queries, from greatest gain to greatest loss", "middle")]
    return _figure(f"Change in {lead.measure} by query", 560, marks)


def _scatter(lead: Comparison) -> str:
    top = max(1, lead.before.max(), lead.after.max())
    marks = ['<path class="axis" d="M40 10V210H240M40 210L240 10"/>']
    marks += [
        f'<circle cx="{40 + 200 * lead.before[row] / top:.1f}" '
        f'cy="{210 - 200 * lead.after[row] / top:.1f}" r="3" {_mark(lead, row)}</circle>'
        for row in np.argsort(lead.after - lead.before, kind="stable")[_spread(len(lead.after))]
    ]
    marks += [_label(34, 14, f"{top:g}"), _label(34, 224, "0"), _label(244, 224, f"{top:g}")]
    marks += [_label(140, 232, "baseline", "middle")]
    return _figure("Above the line is a gain", 250, marks)


def _spread(size: int) -> Any:
    return np.linspace(0, size - 1, min(size, MOST_BARS)).round().astype(int)


def _mark(lead: Comparison, row: int) -> str:
    """The end of a query's opening tag, and its tooltip."""
    query, before, after = lead.queries[row], lead.before[row], lead.after[row]
    kind = "gain" if after > before else "loss" if after < before else "even"
    tip = f"{query.text[:200] or query.id}: {before:.4f} to {after:.4f}"
    return f'class="{kind}"><title>{_text(tip)}</title>'


def _label(x: float, y: float, text: str, anchor: str = "end") -> str:
    return f'<text x="{x}" y="{y:.1f}" text-anchor="{anchor}">{text}</text>'


def _figure(caption: str, width: int, marks: Sequence[str]) -> str:
    return (
        f'<figure style="flex: {width} 1 {width * 0.7:.0f}px"><h3>{_text(caption)}</h3>'
        f'<svg viewBox="0 0 {width} 240" role="img" aria-label="{_text(caption)}">'
        f"{''.join(marks)}</svg></figure>"
    )


def _text(text: str) -> str:
    return html.escape(printable(text))
