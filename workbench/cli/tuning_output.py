"""What `tune` found, as text, TSV and JSON."""

import shlex
from collections.abc import Iterator, Sequence
from typing import Any

from workbench.cli.heatmap import print_heat_map, thinned
from workbench.cli.output import print_rows
from workbench.evaluation.comparing.comparison import BETTER
from workbench.evaluation.comparing.coverage import coverage
from workbench.evaluation.comparing.significance import TIE
from workbench.evaluation.measuring.measures import Measure
from workbench.report.tables import figure, interval, p_value
from workbench.settings.kinds import Number
from workbench.settings.parameters import USUAL_KEYS, parameter_of
from workbench.settings.setting import Setting
from workbench.settings.syntax import short_name, to_text
from workbench.text import count, printable
from workbench.tuning.cross_validation import Cell, Tuning, best_of
from workbench.tuning.grid import Axes

BAR_WIDTH = 20


def print_text(found: Tuning, axes: Axes, measure: Measure, queries: int) -> None:
    """`axes` is empty after a search of all the parameters."""
    tried = f"at {count(len(found.cells), 'setting')}" if axes else "with every parameter tuned"
    print(f"{printable(measure.name)} {tried}, over {count(queries, 'query', 'queries')}")
    print(*map(printable, found.notes), "", sep="\n")
    _print_axes(found, axes)
    _print_contributions(found)
    _print_summary(found, axes, measure)


def print_tsv(found: Tuning, axes: Axes) -> None:
    changed = [contribution.key for contribution in found.contributions]
    keys = list(dict.fromkeys([*USUAL_KEYS, *axes, *changed]))
    rows = [[*(_cell(c.setting, key) for key in keys), c.value, c.judged] for c in found.cells]
    print_rows("tsv", [*map(short_name, keys), "value", "judged"], rows)


def _print_contributions(found: Tuning) -> None:
    if not found.contributions:
        return
    best = found.best.setting
    most = max(found.contributions[0].gain, 0)
    print("What each change adds, as the fall when it alone is undone:")
    rows = [
        (figure(gain, "+"), _bar(gain, most), to_text({key: best[key]}))
        for key, gain in found.contributions
    ]
    print_rows("table", ["adds", "", "change"], rows)
    print(f"\nTo use it: --setting {printable(shlex.quote(str(best)))}\n")


def _print_axes(found: Tuning, axes: Axes) -> None:
    """A heat map of the first two numbers that vary, and a table for each other parameter."""
    varied = [key for key, values in axes.items() if len(values) > 1]
    mapped = [key for key in varied if _is_numeric(key, axes[key])][:2]
    others = len(varied) > 1
    if len(mapped) == 2:
        print_heat_map(found, axes, *mapped)
        varied = [key for key in varied if key not in mapped]
    start = found.baseline.setting
    for key in varied:
        values = thinned(axes[key], [found.best.setting[key]])
        slices = [[c for c in found.cells if c.setting[key] == value] for value in values]
        tops = [best_of(cells, start) for cells in slices if cells]
        rows = [
            (
                parameter_of(key).kind.to_text(top.setting[key]),
                top.value,
                _bar(top.value, found.best.value),
                _values(top, axes) if others else "",
            )
            for top in tops
        ]
        print_rows(
            "table", [short_name(key), f"best {found.measure}", "", "at" if others else ""], rows
        )
        print()


def _values(cell: Cell, axes: Axes) -> str:
    return to_text({key: cell.setting[key] for key in axes})


def _bar(value: float, most: float) -> str:
    return "█" * round(BAR_WIDTH * value / (most or 1))


def _print_summary(found: Tuning, axes: Axes, measure: Measure) -> None:
    start = found.baseline
    held = found.held_out
    lines = [
        ("current", start.value, start.judged, _values(start, axes)),
        ("best", found.best.value, found.best.judged, _values(found.best, axes)),
    ]
    if held:
        lines.append(("held out", held.value, held.judged[1], f"tuned, in {found.folds} folds"))
    print_rows(
        "table",
        ["", measure.name, "change", coverage(measure).name, "setting"],
        [(a, value, figure(value - start.value, "+"), j, at) for a, value, j, at in lines],
    )
    if held:
        print(
            f"\nOn held-out queries: {held.verdict}{held.reason and f' ({held.reason})'}.\n"
            f"95% interval {interval(held.interval)}, p {p_value(held.p)}; "
            f"{held.wins:,} won, {held.ties:,} tied, {held.losses:,} lost."
        )


def cautions(found: Tuning, axes: Axes) -> Iterator[str]:
    best = found.best.setting
    if not found.held_out:
        yield (
            f"No cross-validation: {found.folds:,} folds need as many judged queries, so the gain "
            "may be chance. Judge more queries, or lower --folds."
        )
    if found.best.value <= found.baseline.value + TIE:
        yield f"Nothing {'in the grid' if axes else 'clearly'} beats the current setting."
    elif found.held_out and found.held_out.verdict != BETTER:
        yield "The best setting's gain is not confirmed on queries that did not choose it."
    else:
        for key, values in axes.items():
            if _at_an_edge(key, best[key], values):
                name = parameter_of(key).called(key).removeprefix("the ")
                yield f"The best {name} is at the edge of its range. A wider one may do better."


def _at_an_edge(key: str, value: Any, values: Sequence[Any]) -> bool:
    """Whether the value ends a range that the parameter would allow to be wider."""
    kind = parameter_of(key).kind
    if not isinstance(kind, Number) or value in (0, kind.low, kind.high):
        return False
    return _is_numeric(key, values) and len(values) > 1 and value in (min(values), max(values))


def as_dict(found: Tuning, axes: Axes) -> dict[str, Any]:
    searched = [key.removeprefix("fields.") for key in axes if key.startswith("fields.")]

    def cell(c: Cell) -> dict[str, Any]:
        table = c.setting.as_dict()
        table["fields"] |= {name: c.setting.weight(name) for name in searched}
        return table | {"setting": str(c.setting), "value": c.value, "judged": c.judged}

    held = found.held_out
    figures = {"tuned": held and held.value, "baseline": found.baseline.value}
    return {
        "measure": found.measure,
        "notes": found.notes,
        "best": cell(found.best),
        "baseline": cell(found.baseline),
        "held_out": figures | {"folds": found.folds} | (held.as_dict() if held else {}),
        "contributions": [contribution._asdict() for contribution in found.contributions],
        "grid": [cell(c) for c in found.cells],
    }


def _cell(setting: Setting, key: str) -> str | float | None:
    value = setting[key]
    return value if isinstance(value, int | float | None) else parameter_of(key).kind.to_text(value)


def _is_numeric(key: str, values: Sequence[object]) -> bool:
    """A template's variable may also have text for a value."""
    return parameter_of(key).numeric and not any(isinstance(value, str) for value in values)
