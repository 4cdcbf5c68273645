"""Search the values of parameters, and check the gain on queries that did not choose them.

workbench tune -m nDCG@10 --save tuned
workbench tune --k1-range 0.5:2:7 --b-range 0.2:0.8:7 --weight-range title=1:5
workbench tune --over title=0:4:9 --over language=english,none
"""

import argparse
import re
from collections.abc import Iterator, Sequence
from typing import Any

from workbench.cli import options
from workbench.cli.heatmap import print_heat_map, thinned
from workbench.cli.inputs import add_tags, chosen_measures, judged_experiment
from workbench.cli.output import print_json, print_rows, progress, warn, warn_notes
from workbench.errors import WorkbenchError
from workbench.evaluation.comparison import BETTER
from workbench.evaluation.coverage import coverage
from workbench.evaluation.measures import Measure
from workbench.evaluation.significance import TIE
from workbench.evaluation.tuning import MAX_CELLS, USUAL_KEYS, Cell, Grid, Tuning, best_of, tune
from workbench.project.experiments import provenance, save_tuning
from workbench.report.tables import figure, interval, p_value
from workbench.settings.kinds import Number
from workbench.settings.parameter import steps
from workbench.settings.parameters import parameter_of
from workbench.settings.syntax import key_named, short_name, to_text
from workbench.text import count, printable

STEPS = 21
WEIGHT_STEPS = 5
BAR_WIDTH = 20
_RANGE = "LOW:HIGH[:STEPS]"
_NUMBER = r"(\d{1,9}\.?\d*|\.\d+)"


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-m", "--measure", action="append", help="to maximise (default: the project's nDCG)")
    add("--k1-range", type=_range, metavar=_RANGE, help="(default: 0.15:3.15:21)")
    add("--b-range", type=_range, metavar=_RANGE, help="(default: 0:1:21)")
    add(
        "--weight-range",
        type=_weight_range,
        action="append",
        default=[],
        metavar=f"FIELD={_RANGE}",
        help=f"also search a field's weight, in {WEIGHT_STEPS} steps by default; repeatable",
    )
    add(
        "--over",
        type=_axis,
        action="append",
        default=[],
        metavar=f"KEY[={_RANGE}]",
        help="search this parameter in place of k1 and b; also KEY=A,B,C; repeatable",
    )
    add("--folds", type=int, default=5, metavar="N", help="for cross-validation (default: 5)")
    add("--seed", type=int, default=0, metavar="N", help="deals queries to folds (default: 0)")
    add("--save", metavar="NAME", help="keep the best setting; `current` is the project's own")
    add_tags(parser, by_tag=False)
    options.add_format(parser)
    options.add_corpus(parser)
    options.add_judgments(parser)
    options.add_setting(parser)


def main(args: argparse.Namespace) -> int:
    project = options.load_project(args)
    measures, measure = chosen_measures(args.measure, project)
    if args.measure and len(measures) > 1:
        raise WorkbenchError("tune maximises one measure. Check the others with `compare`.")
    if args.save is not None and not args.save.strip():
        raise WorkbenchError("--save needs a name, such as tuned.")
    grid = _grid(args)
    system = options.open_current(project)
    grid = grid.fitted(system)
    experiment = judged_experiment(project, args)
    queries = experiment.queries
    with progress("Tuning") as step:
        found = tune(
            system, experiment, measure, grid, folds=args.folds, seed=args.seed, progress=step
        )
    warn_notes(found.notes, in_output=args.format == "table")
    best = best_of([found.baseline, found.best], system.setting).setting  # never a step down
    applying = system.engine.ranker(best).applying(best)

    try:
        if args.format == "json":
            run = {"queries": len(queries), "seed": args.seed, "applying": applying}
            print_json(_as_dict(found, grid) | run | provenance(project, experiment, system))
        elif args.format == "tsv":
            keys = list(dict.fromkeys([*USUAL_KEYS, *grid.axes]))
            rows = [
                [*(_cell(c.setting[key]) for key in keys), c.value, c.judged] for c in found.cells
            ]
            print_rows("tsv", [*map(short_name, keys), "value", "judged"], rows)
        else:
            size = count(len(found.cells), "setting"), count(len(queries), "query", "queries")
            print(f"{printable(measure.name)} at {size[0]}, over {size[1]}")
            print(*map(printable, found.notes), "", sep="\n")
            _print_axes(found, grid)
            _print_summary(found, grid, measure)
            if applying:
                print("\nTo apply the best setting:", *map(printable, applying), sep="\n")
    finally:  # a reader that leaves early, such as `head`, must not cancel the saving
        for caution in _cautions(found, grid):
            warn(caution)
        if args.save:
            project.save_setting(best, args.save)
            warn(f"Saved {best} as {args.save} in {project.file}.")
            if found.record:
                warn(f"Commit {save_tuning(project, found.record)} too: it says what tuned it.")
    return 0


def _grid(args: argparse.Namespace) -> Grid:
    """k1 and b are searched unless --over names others, or they are given ranges beside it."""
    ranges = [("k1", args.k1_range), ("b", args.b_range)]
    usual = [(key, values) for key, values in ranges if values or not args.over]
    axes = [*usual, *args.weight_range, *args.over]
    if len(dict(axes)) < len(axes):
        raise WorkbenchError("a parameter or a field has two ranges. Give one for each.")
    return Grid.over(dict(axes))


def _print_axes(found: Tuning, grid: Grid) -> None:
    """A heat map of the first two numbers that vary, and a table for each other parameter."""
    varied = [key for key, values in grid.axes.items() if len(values) > 1]
    mapped = [key for key in varied if parameter_of(key).numeric][:2]
    others = len(varied) > 1
    if len(mapped) == 2:
        print_heat_map(found, grid.axes, *mapped)
        varied = [key for key in varied if key not in mapped]
    start = found.baseline.setting
    for key in varied:
        values = thinned(grid.axes[key], [found.best.setting[key]])
        slices = [[c for c in found.cells if c.setting[key] == value] for value in values]
        tops = [best_of(cells, start) for cells in slices if cells]
        rows = [
            (
                parameter_of(key).kind.to_text(top.setting[key]),
                top.value,
                _bar(top.value, found.best.value),
                _values(top, grid) if others else "",
            )
            for top in tops
        ]
        print_rows(
            "table", [short_name(key), f"best {found.measure}", "", "at" if others else ""], rows
        )
        print()


def _values(cell: Cell, grid: Grid) -> str:
    return to_text({key: cell.setting[key] for key in grid.axes})


def _bar(value: float, most: float) -> str:
    return "█" * round(BAR_WIDTH * value / (most or 1))


def _print_summary(found: Tuning, grid: Grid, measure: Measure) -> None:
    start, held = found.baseline, found.held_out
    lines = [
        ("current", start.value, start.judged, _values(start, grid)),
        ("best", found.best.value, found.best.judged, _values(found.best, grid)),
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


def _cautions(found: Tuning, grid: Grid) -> Iterator[str]:
    best = found.best.setting
    if not found.held_out:
        yield (
            f"No cross-validation: {found.folds:,} folds need as many judged queries, so the gain "
            "may be chance. Judge more queries, or lower --folds."
        )
    if found.best.value <= found.baseline.value + TIE:
        yield "Nothing in the grid beats the current setting."
    elif found.held_out and found.held_out.verdict != BETTER:
        yield "The best setting's gain is not confirmed on queries that did not choose it."
    else:
        for key, values in grid.axes.items():
            if _at_an_edge(key, best[key], values):
                name = parameter_of(key).called(key).removeprefix("the ")
                yield f"The best {name} is at the edge of its range. A wider one may do better."


def _at_an_edge(key: str, value: Any, values: Sequence[Any]) -> bool:
    """Whether the value ends a range that the parameter would allow to be wider."""
    kind = parameter_of(key).kind
    if not isinstance(kind, Number) or value in (0, kind.low, kind.high):
        return False
    return len(values) > 1 and value in (min(values), max(values))


def _as_dict(found: Tuning, grid: Grid) -> dict[str, Any]:
    searched = [key.removeprefix("fields.") for key in grid.axes if key.startswith("fields.")]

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
        "grid": [cell(c) for c in found.cells],
    }


def _cell(value: object) -> str | float | None:
    return value if isinstance(value, int | float | None) else str(value)


def _range(text: str, default: int = STEPS) -> tuple[float, ...]:
    match = re.fullmatch(rf"{_NUMBER}:{_NUMBER}(?::(\d{{1,9}}))?", text, re.ASCII)
    if not match or float(match[1]) > float(match[2]):
        raise argparse.ArgumentTypeError(f"write {_RANGE}, such as 0.2:0.8:7, not {text!r}")
    count = int(match[3] or default)
    if not 1 <= count <= MAX_CELLS:
        raise argparse.ArgumentTypeError(
            f"a range takes from 1 to {MAX_CELLS:,} steps, not {count:,}."
        )
    return steps(float(match[1]), float(match[2]), count)


def _axis(text: str) -> tuple[str, Sequence[Any] | None]:
    """A key with a range or a list of values, or with None for its usual ones."""
    name, equals, values = text.partition("=")
    key = key_named(name.strip())
    try:
        parameter = parameter_of(key)
        if not equals:
            return key, None
        if re.fullmatch(rf"{_NUMBER}:{_NUMBER}(:\d+)?", values):
            return key, _range(values, min(len(parameter.tried), STEPS) or WEIGHT_STEPS)
        listed = [value.strip() for value in values.split(",")]
        return key, [parameter.kind.from_text(value, parameter.called(key)) for value in listed]
    except WorkbenchError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _weight_range(text: str) -> tuple[str, tuple[float, ...]]:
    name, _, values = text.rpartition("=")
    if not name:
        raise argparse.ArgumentTypeError(f"write FIELD={_RANGE}, such as title=1:5, not {text!r}")
    return f"fields.{name}", _range(values, WEIGHT_STEPS)
