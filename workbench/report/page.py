"""A report as one HTML file, with no scripts and nothing to fetch."""

from collections.abc import Iterator, Sequence
from importlib.resources import files

from workbench.evaluation.comparing.comparison import BETTER, FEW, WORSE, Comparison
from workbench.report import plots
from workbench.report.content import (
    MODELS_VERDICT,
    USERS_COLUMNS,
    Example,
    ListedResult,
    Report,
    Section,
    Sentence,
    cut,
    tested,
)
from workbench.report.plots import escaped
from workbench.report.tables import ReportTable, figure

START = '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
MARK = '<meta name="generator" content="workbench">'
_CLASSES = {BETTER: "gain", WORSE: "loss", FEW: "doubt"}
_HOW_TO_READ = (
    "Each measure scores a query's results against relevance grades, and higher is better. "
    "The 95% interval is the range of changes that the evidence allows. "
    "A verdict is given only where chance is an unlikely cause, with p under 0.05."
)


def as_html(report: Report) -> str:
    baseline, *others = report.systems
    title = f"{', '.join(system.name for system in others)} against {baseline.name}"
    parts = [
        START + MARK,
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{escaped(title)}</title>",
        f"<style>\n{files(__package__).joinpath('page.css').read_text('utf-8')}</style>",
        *(part for section in report.sections for part in _section(section, report)),
        f"<footer><p>{escaped(report.method())} {_HOW_TO_READ}</p>",
        f"<p>{escaped(report.sources())}</p></footer>\n</html>\n",
    ]
    return "\n".join(filter(None, parts))


def _section(section: Section, report: Report) -> Iterator[str]:
    lead = section.lead
    yield f'<section><p class="date">Search comparison · <time>{report.date}</time></p>'
    yield f'<h1 class="{_class(lead)}">{_sentence(section.claim(), "b")}</h1>'
    yield f'<p class="lead">{_sentence(section.evidence(), "span")}</p>'
    yield f"<dl><dt>Before</dt><dd>{escaped(section.baseline.title)}</dd>"
    yield f"<dt>After</dt><dd>{escaped(section.system.title)}</dd></dl>"
    for table in section.failure_tables():
        yield f'<div class="failed">{_table(table)}</div>'
    yield f'<div class="narrow">{_table(section.changes())}</div>'
    yield "<h2>Measures</h2>"
    yield _table(section.summary(), _whiskers(section.comparisons, report.comparisons))
    notes = [escaped(note) for note in (*section.notes(), *lead.notes)]
    notes.append(_sentence(section.offer(report.options), "code"))
    yield f"<ul class='notes'>{''.join(f'<li>{note}</li>' for note in notes if note)}</ul>"
    tagged = list(lead.by_tag.values())
    yield _table(section.by_tag(lead), _whiskers(tagged, tagged))
    if lead.wins or lead.losses:
        yield f'<div class="plots">{plots.bars(lead)}{plots.scatter(lead)}</div>'
    for caption, moves in section.moves():
        yield f"<h2>{escaped(caption)}</h2>"
        for number, example in enumerate(section.examples(moves)):
            yield _example(example, opened=number == 0)
    yield "</section>"


def _example(example: Example, opened: bool) -> str:
    query, before, after = example.move
    kind = "gain" if after > before else "loss"
    tags = "".join(f'<span class="tag">{escaped(tag)}</span>' for tag in query.tags)
    return (
        f"<details{' open' if opened else ''}><summary>"
        f'<b class="{kind}">{figure(after - before, "+")}</b>'
        f'<span title="{escaped(query.id)}">{escaped(cut(query.text or query.id))}</span>{tags}'
        f'<span class="values">{figure(before)} → {figure(after)}</span></summary>'
        f'<div class="sides">{_results("Before", example.before, example.after, "dropped")}'
        f"{_results('After', example.after, example.before, 'new')}</div></details>"
    )


def _results(
    heading: str, results: Sequence[ListedResult], other: Sequence[ListedResult], absent: str
) -> str:
    """`absent` marks a result that the other side lacks."""
    shared = {result.doc_id for result in other}
    items = []
    for doc_id, title, grade in results:
        kind = "unjudged" if grade is None else "relevant" if grade > 0 else "irrelevant"
        shown = "unjudged" if grade is None else f"grade {grade:g}"
        mark = "" if doc_id in shared else f'<span class="mark">{absent}</span>'
        items.append(
            f'<li class="{kind}"><span class="grade">{shown}</span>'
            f'<span class="title" title="{escaped(doc_id)}">{escaped(title)}</span>{mark}</li>'
        )
    listed = f"<ol>{''.join(items)}</ol>" if items else "<p>No results.</p>"
    return f"<div><h3>{heading}</h3>{listed}</div>"


def _table(table: ReportTable, whiskers: Sequence[str] = ()) -> str:
    """With a last column of plots, if there are any."""
    if not table.rows:
        return ""
    is_text = [name in (*USERS_COLUMNS, "verdict", MODELS_VERDICT) for name in table.header]

    def line(tag: str, cells: Sequence[str], plot: str) -> str:
        shown = [
            f'<{tag} class="{"text" if text else "number"}">{escaped(cell)}</{tag}>'
            for text, cell in zip(is_text, cells, strict=True)
        ]
        if whiskers:
            shown.append(f"<{tag}>{plot}</{tag}>")
        # Without its verdict, a row of a comparison is continued in the next.
        kind = ' class="continued"' if whiskers and not cells[-1] else ""
        return f"<tr{kind}>{''.join(shown)}</tr>\n"

    lines = [line("th", table.header, "")]
    lines += [line("td", row, whiskers[n] if whiskers else "") for n, row in enumerate(table.rows)]
    caption = f"<h2>{escaped(table.caption)}</h2>" if table.caption else ""
    return f'{caption}<div class="scroll"><table>{"".join(lines)}</table></div>'


def _whiskers(comparisons: Sequence[Comparison], everything: Sequence[Comparison]) -> list[str]:
    """One for each row of a table. Counts have one scale, and all other measures another."""
    whiskers = []
    for comparison in comparisons:
        alike = [other for other in everything if type(other.value) is type(comparison.value)]
        every_row = [figures for other in alike for _, figures in tested(other)]
        reach = max(abs(x) for row in every_row for x in row.interval or [row.difference]) or 1
        # Only the figures that the verdict rests on have its colour.
        *others, (_, deciding) = tested(comparison)
        whiskers += [plots.whisker(figures, reach, "even") for _, figures in others]
        whiskers.append(plots.whisker(deciding, reach, _class(comparison)))
    return whiskers


def _sentence(parts: Sentence, tag: str) -> str:
    """With the user's own text inside this tag."""
    texts = enumerate(map(escaped, parts))
    return "".join(f"<{tag}>{text}</{tag}>" if place % 2 else text for place, text in texts)


def _class(comparison: Comparison) -> str:
    return _CLASSES.get(comparison.verdict, "even")
