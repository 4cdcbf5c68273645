"""Tables and figures as plain text."""

import csv
import io
from collections.abc import Sequence
from typing import NamedTuple

from workbench.text import printable, to_cell

CellValue = str | int | float | None


class ReportTable(NamedTuple):
    """Rows of finished text, which every format can show."""

    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


def figure(value: float, sign: str = "") -> str:
    """A count, or a measure to four places. With `sign="+"` it is shown as a change."""
    return f"{value:{sign},}" if isinstance(value, int) else f"{value:{sign}z.4f}"


def interval(ends: tuple[float, float] | None) -> str:
    return " to ".join(figure(end, "+") for end in ends) if ends else "-"


def p_value(p: float | None) -> str:
    if p is None:
        return "-"
    return "<0.0001" if p < 0.0001 else figure(p)


def tab_separated(header: Sequence[str], rows: Sequence[Sequence[CellValue]]) -> str:
    """With unrounded numbers, and text that a spreadsheet will not run."""
    text = io.StringIO()
    writer = csv.writer(text, dialect="excel-tab", lineterminator="\n")
    for row in (header, *rows):
        writer.writerow(to_cell(printable(cell)) if isinstance(cell, str) else cell for cell in row)
    return text.getvalue()


def aligned(header: Sequence[str], rows: Sequence[Sequence[CellValue]]) -> str:
    """Columns for a terminal, with numbers to the right."""
    numeric = [any(isinstance(row[n], int | float) for row in rows) for n in range(len(header))]
    shown = [[_shown(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(_width, column)) for column in zip(*shown, strict=True)]
    lines = []
    for row in shown:
        cells = []
        for cell, width, right in zip(row, widths, numeric, strict=True):
            padding = " " * (width - _width(cell))
            cells.append(padding + cell if right else cell + padding)
        lines.append("  ".join(cells).rstrip() + "\n")
    return "".join(lines)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)

    from rich.cells import cell_len

    return cell_len(text)


def _shown(cell: CellValue) -> str:
    if isinstance(cell, float):
        return f"{cell:.4f}"
    return "-" if cell is None else printable(str(cell))
