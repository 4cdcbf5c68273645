"""A report as Markdown, for a pull request."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from workbench.report.content import (
    USERS_COLUMNS,
    Example,
    ListedResult,
    Report,
    Section,
    Sentence,
    cut,
    moves_table,
)
from workbench.report.tables import ReportTable
from workbench.text import printable

MARK = "<!-- A report by workbench, which may write over it. -->"


def as_markdown(report: Report) -> str:
    blocks = [MARK]
    for section in report.sections:
        blocks += _blocks(section, report)
    # Notes quote ids and file names, so they are the user's text too.
    blocks.append("\n".join(f"- {_code(note)}" for note in report.notes))
    blocks.append(f"{report.method()} {_code(report.sources())}")
    return "\n\n".join(filter(None, blocks)) + "\n"


def _blocks(section: Section, report: Report) -> Iterator[str]:
    yield f"### {_sentence(section.claim())}"
    yield _sentence(section.evidence())
    yield _sentence(
        [f"On {report.date}: ", section.system.title, " against ", section.baseline.title, "."]
    )
    yield _table(section.summary())
    yield f"{' '.join(section.notes())} {_sentence(section.offer(report.options))}".strip()
    yield from map(_table, section.failure_tables())
    yield _table(section.changes())
    yield _table(section.by_tag(section.lead))
    for caption, moves in section.moves():
        yield _table(moves_table(caption, moves))
        yield "<details><summary>Their results, before and after</summary>"
        yield from map(_example, section.examples(moves))
        yield "</details>"


def _example(example: Example) -> str:
    def shown(result: ListedResult | None) -> Sequence[str]:
        if result is None:
            return "", ""
        return cut(result.title), "–" if result.grade is None else f"{result.grade:g}"

    pairs = enumerate(zip_longest(example.before, example.after), 1)
    rows = [[str(rank), *shown(before), *shown(after)] for rank, (before, after) in pairs]
    query = example.move.query
    table = ReportTable("", ["rank", "before", "grade", "after", "grade"], rows)
    return f"{_code(cut(query.text or query.id))}\n\n{_table(table)}"


def _sentence(parts: Sentence) -> str:
    return "".join(_code(part) if place % 2 else part for place, part in enumerate(parts))


def _table(table: ReportTable) -> str:
    if not table.rows:
        return ""
    lines = [table.header, ["---"] * len(table.header)]
    for row in table.rows:
        cells = zip(table.header, row, strict=True)
        lines.append([_cell(text) if name in USERS_COLUMNS else text for name, text in cells])
    caption = f"**{table.caption}**\n\n" if table.caption else ""
    return caption + "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _cell(text: str) -> str:
    return _code(text.strip()).replace("|", r"\|")


def _code(text: str) -> str:
    """Only in a code span is all text inert. Escapes would leave @mentions and links alive."""
    if not text:
        return ""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " if "`" in text else ""
    return f"{fence}{padding}{printable(text)}{padding}{fence}"
