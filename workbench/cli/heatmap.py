"""A heat map for the terminal. Shading carries it, and colour only adds finer steps."""

from collections.abc import Sequence
from math import ceil
from typing import Any

import numpy as np

from workbench.report.tables import figure
from workbench.settings.setting import Setting
from workbench.settings.syntax import short_name
from workbench.text import printable
from workbench.tuning.cross_validation import Tuning
from workbench.tuning.grid import Axes

SHADES = "·░▒▓█"
MOST_LINES = 21  # of rows or of columns, which with the marked ones fit 80 characters
_RAMP = np.array([(94, 79, 162), (50, 136, 189), (53, 183, 121), (240, 200, 40)])


def print_heat_map(tuning: Tuning, axes: Axes, across: str, up: str) -> None:
    """The plane of two numeric keys, with any others at their best values."""
    from rich.console import Console
    from rich.text import Text

    best = tuning.best.setting

    def place(setting: Setting) -> tuple[float, float] | None:
        if all(setting[key] == best[key] for key in axes if key not in (across, up)):
            return setting[across], setting[up]
        return None

    plane = {at: cell.value for cell in tuning.cells if (at := place(cell.setting))}
    marks = {(best[across], best[up]): "*"}
    if (start := place(tuning.baseline.setting)) and start in plane:
        marks.setdefault(start, "o")
    xs = thinned(sorted({x for x, _ in plane}), [x for x, _ in marks])
    ys = thinned(sorted({y for _, y in plane}), [y for _, y in marks])
    low = min(plane.values())
    high = max(plane.values())
    width = 3 if len(xs) > 11 else 6

    def shade(share: float, width: int) -> Text:
        stops = np.linspace(0, 1, len(_RAMP))
        colour = ",".join(str(int(np.interp(share, stops, channel))) for channel in _RAMP.T)
        return Text(
            SHADES[min(int(share * len(SHADES)), len(SHADES) - 1)] * width, f"rgb({colour})"
        )

    lines = [Text(printable(short_name(up)).rjust(6))]
    for y in reversed(ys):
        row = [
            Text(f"[{marks[x, y]}]".center(width), "bold")
            if (x, y) in marks
            else shade((plane[x, y] - low) / (high - low or 1), width)
            for x in xs
        ]
        lines.append(Text.assemble(f"{y:6.4g} │", *row))
    every = 1 if width > 3 else 4
    ticks = "".join(f"{x:.3g}".ljust(width * every) for x in xs[::every])
    lines += [
        Text(f"       └{'─' * width * len(xs)} {printable(short_name(across))}"),
        Text(f"         {ticks}".rstrip()),
    ]
    scale = [shade(n / 19, 1) for n in range(20)]
    key = ["[*] best", "[o] current"][: len(marks)]
    lines.append(Text.assemble(f"\n        {figure(low)} ", *scale, f" {figure(high)}   "))
    lines[-1].append("  ".join(key) + "\n")
    console = Console()
    with console.capture() as drawn:  # left to write, Rich would exit with 1 on a closed pipe
        console.print(*lines, sep="\n", soft_wrap=True)
    print(drawn.get(), end="")


def thinned(values: Sequence[Any], kept: Sequence[Any]) -> list[Any]:
    """Few enough of the values to fit a screen, and always those in `kept`."""
    step = ceil(len(values) / MOST_LINES)
    return [value for number, value in enumerate(values) if number % step == 0 or value in kept]
