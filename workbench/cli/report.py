"""What a comparison has to say, in tables that the terminal, Markdown and HTML all show."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from workbench.cli.output import print_rows
from workbench.evaluation.comparison import TESTS, TIE, Comparison, coverage, only_relevant
from workbench.evaluation.measures import parse_measure
from workbench.text import count, printable

SHOWN_QUERIES = 10
USERS_COLUMNS = ("measure", "query_id", "query")


class Table(NamedTuple):
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Section:
    """One system against the baseline."""

    title: str
    comparisons: Sequence[Comparison]
    lead: Comparison  # on the measure that is shown query by query
    max_drop: float | None

    @property
    def failed(self) -> list[Comparison]:
        most = self.max_drop
        return [c for c in self.comparisons if most is not None and -c.difference > most + TIE]

    def summary(self) -> Table:
        header = ["measure", "baseline", "value", "change", "95% interval", "p", "win/tie/loss"]
        rows = [
            [
                *(c.measure, figure(c.baseline), figure(c.value), figure(c.difference, "+")),
                *(interval(c), p_value(c), f"{c.wins}/{c.ties}/{c.losses}", c.verdict),
            ]
            for c in self.comparisons
        ]
        return Table("", [*header, "verdict"], rows)

    def notes(self) -> list[str]:
        judged = {coverage(parse_measure(c.measure)).name: c.judged for c in self.comparisons}
        reasons = dict.fromkeys(c.reason for c in self.comparisons if c.reason)
        passed = self.max_drop is not None and not self.failed
        return [
            *(f"{name}: {b:.0%}, and {a:.0%} for the baseline." for name, (a, b) in judged.items()),
            *(f"Too few judged to tell: {reason}." for reason in reasons),
            *([f"Passed: no measure dropped by more than {self.max_drop:g}."] if passed else []),
        ]

    def moved(self) -> Table:
        moving = self.lead.wins + self.lead.losses
        caption = "Queries that moved most" if moving else "No query moved"
        return _queries(f"{caption} on {self.lead.measure}", self.lead, losses=False)

    def failures(self) -> Iterator[Table]:
        for c in self.failed:
            yield _queries(
                f"Failed: {c.measure} dropped by {-c.difference:.4g}, more than {self.max_drop:g}. "
                f"{c.losses:,} of {count(len(c.queries), 'query', 'queries')} lost, worst first",
                c,
                losses=True,
            )


@dataclass(frozen=True)
class Report:
    baseline: str
    sections: Sequence[Section]
    test: str
    model_labelled: bool  # a report travels without the warnings

    def method(self) -> str:
        queries = self.sections[0].lead.queries
        text = f"{count(len(queries), 'query', 'queries')}; "
        text += f"p is from a {TESTS[self.test]}" if len(queries) > 1 else "a test needs two"
        if len(self.sections) > 1:
            text += f", with Holm's correction for {len(self.sections)} systems"
        if only_relevant(queries):
            text += ". Only relevant documents are listed, so all others count as not relevant"
        return f"{text}.{' The judgments hold model-labelled grades.' * self.model_labelled}"


def figure(value: float, sign: str = "") -> str:
    return f"{value:{sign},}" if isinstance(value, int) else f"{value:{sign}z.4f}"


def interval(comparison: Comparison) -> str:
    return " to ".join(figure(end, "+") for end in comparison.interval or ()) or "-"


def p_value(comparison: Comparison) -> str:
    p = comparison.p
    return "-" if p is None else "<0.0001" if p < 0.0001 else figure(p)


def print_text(report: Report) -> None:
    print(f"Baseline: {printable(report.baseline)}\n{report.method()}")
    for section in report.sections:
        print(f"\n{printable(section.title)}")
        print_table(section.summary())
        print(*section.notes(), "", sep="\n")
        print_table(section.moved())


def print_table(table: Table) -> None:
    if table.caption:
        print(f"{printable(table.caption)}{':' if table.rows else '.'}")
    if table.rows:
        print_rows("table", table.header, table.rows)


def print_markdown(report: Report) -> None:
    print(f"Baseline: {_code(report.baseline)}. {report.method()}")
    for section in report.sections:
        print(f"\n### {_code(section.title)}")
        _print_markdown_table(section.summary())
        print("\n" + " ".join(section.notes()))
        for table in *section.failures(), section.moved():
            print(f"\n**{table.caption}**")
            _print_markdown_table(table)


def _print_markdown_table(table: Table) -> None:
    rows = [
        [
            _code(cell).replace("|", r"\|") if name in USERS_COLUMNS else cell
            for name, cell in zip(table.header, row, strict=True)
        ]
        for row in table.rows
    ]
    if rows:
        lines = table.header, ["---"] * len(table.header), *rows
        print("", *(f"| {' | '.join(line)} |" for line in lines), sep="\n")


def _code(text: str) -> str:
    """Only in a code span is all of it inert: escapes leave @mentions and links alive."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " if "`" in text else ""
    return text and f"{fence}{padding}{printable(text)}{padding}{fence}"


def _queries(caption: str, comparison: Comparison, *, losses: bool) -> Table:
    rows = [
        [figure(after - before, "+"), figure(before), figure(after), query.id, _cut(query.text)]
        for query, before, after in comparison.moved(SHOWN_QUERIES, losses=losses)
    ]
    header = ["change", "baseline", "value", "query_id", "query"]
    width = len(header) - (not any(row[-1] for row in rows))  # qrels alone have no texts
    return Table(caption, header[:width], [row[:width] for row in rows])


def _cut(text: str) -> str:
    return text if len(text) <= 70 else f"{text[:69]}…"
