"""Results to standard output; warnings and progress to standard error."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from workbench.progress import Pace
from workbench.report.tables import CellValue, aligned, tab_separated
from workbench.text import printable


def warn(message: str) -> None:
    print(printable(message), file=sys.stderr)


def warn_notes(notes: Iterable[str], *, in_output: bool = False) -> None:
    """Notes that are `in_output` are not repeated where both streams go to the same place."""
    with suppress(OSError):
        if in_output and os.path.sameopenfile(sys.stdout.fileno(), sys.stderr.fileno()):
            return
    for note in notes:
        warn(note)


def print_json(data: dict[str, Any]) -> None:
    print(json.dumps(data, indent=2, allow_nan=False))


def print_rows(form: str, header: Sequence[str], rows: Sequence[Sequence[CellValue]]) -> None:
    """Print as `tsv`, with unrounded numbers, or else as aligned columns."""
    print(tab_separated(header, rows) if form == "tsv" else aligned(header, rows), end="")


@contextmanager
def progress(label: str, delay: float = 0.3) -> Iterator[Callable[[float], None]]:
    """Yield a callback for the fraction done. Nothing is shown for the first `delay` seconds."""
    show_after = time.monotonic() + delay
    bar = None
    tenths = 0
    pace = Pace()

    def report(fraction: float) -> None:
        nonlocal bar, tenths
        pace.note(fraction)
        if time.monotonic() < show_after:
            return
        if not sys.stderr.isatty():
            if int(fraction * 10) > tenths:
                tenths = int(fraction * 10)
                warn(f"{label} {fraction:.0%}, {pace.time_left}".removesuffix(", "))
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
