"""A k1 by b heat map for the terminal. Shading carries it; colour only adds finer steps."""

from collections.abc import Sequence

import numpy as np

from workbench.cli.report import figure
from workbench.evaluation.tuning import Tuning

SHADES = "·░▒▓█"
MOST_LINES = 21  # of rows or of columns, which with the marked ones fit 80 characters
_RAMP = np.array([(94, 79, 162), (50, 136, 189), (53, 183, 121), (240, 200, 40)])


def print_heat_map(tuning: Tuning) -> None:
    """The plane of the best weights, if it has more than one cell."""
    from rich.console import Console
    from rich.text import Text

    best, start = tuning.best.setting, tuning.baseline.setting
    cells = [cell for cell in tuning.cells if cell.setting.weights == best.weights]
    plane = {(cell.setting.k1, cell.setting.b): cell.value for cell in cells}
    if len(plane) == 1:
        return
    marks = {(best.k1, best.b): "*"}
    if (start.k1, start.b) in plane and start.weights == best.weights:
        marks.setdefault((start.k1, start.b), "o")
    k1s, bs = (_thinned([at[n] for at in plane], [at[n] for at in marks]) for n in (0, 1))
    low, high = min(plane.values()), max(plane.values())
    width = 3 if len(k1s) > 11 else 6

    def shade(share: float, width: int) -> Text:
        stops = np.linspace(0, 1, len(_RAMP))
        colour = ",".join(str(int(np.interp(share, stops, channel))) for channel in _RAMP.T)
        return Text(
            SHADES[min(int(share * len(SHADES)), len(SHADES) - 1)] * width, f"rgb({colour})"
        )

    lines = [Text("     b")]
    for b in reversed(bs):
        row = [
            Text(f"[{marks[k1, b]}]".center(width), "bold")
            if (k1, b) in marks
            else shade((plane[k1, b] - low) / (high - low or 1), width)
            for k1 in k1s
        ]
        lines.append(Text.assemble(f"{b:6.4g} │", *row))
    every = 1 if width > 3 else 4
    ticks = "".join(f"{k1:.3g}".ljust(width * every) for k1 in k1s[::every])
    lines += [Text(f"       └{'─' * width * len(k1s)} k1"), Text(f"         {ticks}".rstrip())]
    scale = [shade(n / 19, 1) for n in range(20)]
    key = ["[*] best", "[o] current"][: len(marks)]
    lines.append(Text.assemble(f"\n        {figure(low)} ", *scale, f" {figure(high)}   "))
    lines[-1].append("  ".join(key) + "\n")
    console = Console()
    with console.capture() as drawn:  # left to write, Rich would exit with 1 on a closed pipe
        console.print(*lines, sep="\n", soft_wrap=True)
    print(drawn.get(), end="")


def _thinned(values: Sequence[float], kept: Sequence[float]) -> list[float]:
    ordered = sorted(set(values))
    return sorted({*ordered[:: -(-len(ordered) // MOST_LINES)], *kept})
