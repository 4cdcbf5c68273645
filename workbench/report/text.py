"""A report for a terminal."""

import textwrap
from collections.abc import Iterator

from workbench.report.content import Report, Section, moves_table
from workbench.report.tables import ReportTable, aligned
from workbench.text import printable

WIDTH = 100


def as_text(report: Report) -> str:
    heading = printable(f"Comparison with {report.systems[0].title}, {report.date}")
    blocks = ["\n".join([heading, report.method(), *map(printable, report.notes)])]
    for section in report.sections:
        blocks += _blocks(section, report)
    return "\n\n".join(blocks) + "\n"


def table_text(table: ReportTable) -> str:
    caption = f"{printable(table.caption)}:\n" if table.caption else ""
    return caption + aligned(table.header, table.rows).rstrip("\n")


def _blocks(section: Section, report: Report) -> Iterator[str]:
    opening = ["".join(section.claim()), "".join(section.evidence())]
    if changes := section.changes().rows:
        listed = ", ".join(f"{key} from {before} to {after}" for key, before, after in changes)
        opening.append(f"It changes {listed}.")
    yield textwrap.fill(printable(" ".join(opening)), WIDTH, break_on_hyphens=False)
    notes = filter(None, [*section.notes(), "".join(section.offer(report.options))])
    yield "\n".join([table_text(section.summary()), *map(printable, notes)])
    for comparison in section.comparisons:
        if comparison.by_tag:
            yield table_text(section.by_tag(comparison))
    for caption, moves in section.moves():
        yield table_text(moves_table(caption, moves))
