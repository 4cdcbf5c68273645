"""Results to standard output; warnings and progress to standard error."""

import csv
import json
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from workbench.text import printable, to_cell

Cell = str | int | float | None


def warn(message: str) -> None:
    print(printable(message), file=sys.stderr)


def print_json(data: dict[str, Any]) -> None:
    print(json.dumps(data, indent=2, allow_nan=False))


def print_rows(form: str, header: Sequence[str], rows: Sequence[Sequence[Cell]]) -> None:
    """Print as `tsv`, with unrounded numbers, or else as aligned columns."""
    if form == "tsv":
        writer = csv.writer(sys.stdout, dialect="excel-tab", lineterminator="\n")
        for row in (header, *rows):
            writer.writerow(to_cell(printable(c)) if isinstance(c, str) else c for c in row)
        return

    from rich.cells import cell_len

    numeric = [any(isinstance(r[i], int | float) for r in rows) for i in range(len(header))]
    lines = [[_shown(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = []
        for cell, width, right in zip(line, widths, numeric, strict=True):
            padding = " " * (width - cell_len(cell))
            cells.append(padding + cell if right else cell + padding)
        print("  ".join(cells).rstrip())


def _shown(cell: Cell) -> str:
    if isinstance(cell, float):
        return f"{cell:.4f}"
    return "-" if cell is None else printable(str(cell))


@contextmanager
def progress(label: str) -> Iterator[Callable[[float], None]]:
    """Yield a callback for the fraction done. A job that ends quickly shows nothing."""
    show_after = time.monotonic() + 0.3
    bar, tenths = None, 0

    def report(fraction: float) -> None:
        nonlocal bar, tenths
        if time.monotonic() < show_after:
            return
        if not sys.stderr.isatty():
            if int(fraction * 10) > tenths:
                tenths = int(fraction * 10)
                warn(f"{label} {fraction:.0%}")
            return
        if bar is None:
            from rich.console import Console
            from rich.progress import Progress

            bar = stack.enter_context(
                Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            )
            bar.add_task(label, total=1)
        bar.update(bar.task_ids[0], completed=fraction)

    with ExitStack() as stack:
        yield report
