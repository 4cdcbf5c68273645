"""A comparison's verdict, with what it rests on."""

from collections.abc import Iterator

from rich.segment import Segment

from workbench.evaluation.comparing.comparison import BETTER, FEW, WORSE, Comparison
from workbench.text import count
from workbench.tui.palette import BOLD, DIM, Line, Palette, number, wrapped


def verdict(comparison: Comparison, palette: Palette) -> Line:
    """One line, with the verdict in its first segment and the least important part last."""
    style = {BETTER: palette.good, WORSE: palette.bad}.get(comparison.verdict, palette.warning)
    parts = []
    deciding = comparison.held_out or comparison.estimate
    if comparison.grades_needed:
        parts.append(f"X samples {comparison.grades_needed} grades")
    elif comparison.verdict == FEW:
        parts.append(comparison.reason)
    elif deciding:
        basis = "held out" if comparison.held_out else "estimated"
        parts.append(f"{basis} {number(deciding.difference, True)} {margin(deciding.interval)}")
    else:
        parts.append(_p(comparison.p))
    if comparison.rests_on_model:
        parts.append("model's grades")
    judged = " → ".join(dict.fromkeys(f"{share:.0%}" for share in comparison.judged))
    parts.append(f"judged {judged}")
    details = [Segment(f" · {part}", DIM) for part in parts]
    return [Segment(comparison.verdict.capitalize(), style + BOLD), *details]


def verdict_details(comparison: Comparison, width: int) -> Iterator[Line]:
    """The reason in full, where the one line has no room for it."""
    if comparison.reason:
        yield from wrapped(f"{comparison.reason[0].upper()}{comparison.reason[1:]}.", width, DIM)


def margin(interval: tuple[float, float] | None) -> str:
    return f"±{number((interval[1] - interval[0]) / 2)}" if interval else "–"


def _p(p: float | None) -> str:
    if p is None:
        return count(1, "query")
    return "p < 0.001" if p < 0.001 else f"p {p:.3f}"
