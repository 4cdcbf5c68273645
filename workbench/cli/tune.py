"""Search k1, b and field weights, and check the gain on queries that did not choose them.

workbench tune -m nDCG@10 --save tuned
workbench tune --k1-range 0.5:2:7 --b-range 0.2:0.8:7 --weight-range title=1:5
"""

import argparse
import re
from collections.abc import Iterator
from typing import Any

from workbench.cli import options
from workbench.cli.compare import chosen_measures
from workbench.cli.heatmap import print_heat_map
from workbench.cli.inputs import check_systems, provenance, read_judged, warn_caveats
from workbench.cli.output import print_json, print_rows, progress, warn
from workbench.cli.report import figure, interval, p_value
from workbench.errors import WorkbenchError
from workbench.evaluation.comparison import BETTER, TIE, coverage
from workbench.evaluation.measures import Measure
from workbench.evaluation.systems import Ranker
from workbench.evaluation.tuning import STEPS, Cell, Grid, Tuning, best_of, steps, tune
from workbench.project import field_named
from workbench.text import count, printable

WEIGHT_STEPS = 5
_RANGE = "LOW:HIGH[:STEPS]"
_NUMBER = r"(\d{1,9}\.?\d*|\.\d+)"


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-m", "--measure", action="append", help="to maximise (default: the project's nDCG)")
    add("--k1-range", type=_range, default=Grid.k1, metavar=_RANGE, help="(default: 0.15:3.15:21)")
    add("--b-range", type=_range, default=Grid.b, metavar=_RANGE, help="(default: 0:1:21)")
    add(
        "--weight-range",
        type=_weight_range,
        action="append",
        default=[],
        metavar=f"FIELD={_RANGE}",
        help=f"also search a field's weight, in {WEIGHT_STEPS} steps by default; repeatable",
    )
    add("--folds", type=int, default=5, metavar="N", help="for cross-validation (default: 5)")
    add("--seed", type=int, default=0, metavar="N", help="deals queries to folds (default: 0)")
    add("--save", metavar="NAME", help="keep the best setting; `current` is the project's own")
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
    judgments = read_judged(project)
    queries, source = judgments.judged, options.open_source(project)
    weights = {field_named(name, source.fields): values for name, values in args.weight_range}
    if len(weights) < len(args.weight_range):
        raise WorkbenchError("a field has two ranges. Give --weight-range once for each.")
    grid = Grid(args.k1_range, args.b_range, weights)
    ranker = Ranker(source, project.setting(source))
    check_systems([ranker], judgments)
    with progress("Tuning") as step:
        found = tune(
            ranker, queries, measure, grid, folds=args.folds, seed=args.seed, progress=step
        )
    warn_caveats([ranker], queries)
    best = best_of([found.baseline, found.best], ranker.setting).setting  # never a step down
    applying = source.applying(best)

    try:
        if args.format == "json":
            run = {"queries": len(queries), "seed": args.seed, "applying": applying}
            print_json(_as_dict(found, grid) | run | provenance(project, judgments, ranker))
        elif args.format == "tsv":
            rows = [[c.setting.k1, c.setting.b, *_weights(c, grid).values()] for c in found.cells]
            rows = [[*row, c.value, c.judged] for row, c in zip(rows, found.cells, strict=True)]
            print_rows("tsv", ["k1", "b", *weights, "value", "judged"], rows)
        else:
            size = count(len(found.cells), "setting"), count(len(queries), "query", "queries")
            print(f"{printable(measure.name)} at {size[0]}, over {size[1]}\n")
            print_heat_map(found)
            _print_summary(found, grid, measure)
            if applying:
                print("\nTo apply the best setting:", *map(printable, applying), sep="\n")
    finally:  # a reader that leaves early, such as `head`, must not cancel the saving
        for caution in _cautions(found, grid):
            warn(caution)
        if args.save:
            project.save_setting(best, source, "" if args.save == "current" else args.save)
            warn(f"Saved {best} as {args.save} in {project.file}.")
    return 0


def _print_summary(found: Tuning, grid: Grid, measure: Measure) -> None:
    for name, weights in grid.weights.items():
        slices = [[c for c in found.cells if c.setting.weight(name) == w] for w in weights]
        tops = [best_of(cells, found.baseline.setting) for cells in slices]
        rows = [(f"{top.setting.weight(name):g}", top.value, str(top.setting)) for top in tops]
        print_rows("table", [name, f"best {measure.name}", "at"], rows)
        print()
    start, held = found.baseline, found.held_out
    lines = [
        ("current", start.value, start.judged, str(start.setting)),
        ("best", found.best.value, found.best.judged, str(found.best.setting)),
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
            f"95% interval {interval(held)}, p {p_value(held)}; "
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
        axes = [("k1", best.k1, grid.k1), ("b", best.b, grid.b)] if best.formula.tunable else []
        axes += [(f"weight of {n}", best.weight(n), values) for n, values in grid.weights.items()]
        for name, value, values in axes:
            at_limit = value == 0 or (name, value) == ("b", 1)
            if len(values) > 1 and value in (values[0], values[-1]) and not at_limit:
                yield f"The best {name} is at the edge of its range. A wider one may do better."


def _as_dict(found: Tuning, grid: Grid) -> dict[str, Any]:
    def cell(c: Cell) -> dict[str, Any]:
        setting = c.setting.as_dict() | {"fields": {**c.setting.weights, **_weights(c, grid)}}
        return setting | {"value": c.value, "judged": c.judged}

    held = found.held_out
    figures = {"tuned": held and held.value, "baseline": found.baseline.value}
    return {
        "measure": found.measure,
        "best": cell(found.best),
        "baseline": cell(found.baseline),
        "held_out": figures | {"folds": found.folds} | (held.as_dict() if held else {}),
        "grid": [cell(c) for c in found.cells],
    }


def _weights(cell: Cell, grid: Grid) -> dict[str, float]:
    return {name: cell.setting.weight(name) for name in grid.weights}


def _range(text: str, default: int = STEPS) -> tuple[float, ...]:
    match = re.fullmatch(rf"{_NUMBER}:{_NUMBER}(?::(\d{{1,9}}))?", text, re.ASCII)
    if not match or float(match[1]) > float(match[2]):
        raise argparse.ArgumentTypeError(f"write {_RANGE}, such as 0.2:0.8:7, not {text!r}")
    try:
        return steps(float(match[1]), float(match[2]), int(match[3] or default))
    except WorkbenchError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _weight_range(text: str) -> tuple[str, tuple[float, ...]]:
    name, _, values = text.rpartition("=")
    if not name:
        raise argparse.ArgumentTypeError(f"write FIELD={_RANGE}, such as title=1:5, not {text!r}")
    return name, _range(values, WEIGHT_STEPS)
