"""The options that say which values `tune` tries."""

import argparse
import re
from collections.abc import Sequence
from typing import Any

from workbench.errors import WorkbenchError
from workbench.settings.parameter import steps
from workbench.settings.parameters import parameter_of
from workbench.settings.syntax import key_named
from workbench.tuning.grid import MAX_CELLS, Grid

STEPS = 21
WEIGHT_STEPS = 5
_RANGE = "LOW:HIGH[:STEPS]"
_NUMBER = r"(\d{1,9}\.?\d*|\.\d+)"


def add_ranges(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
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


def has_ranges(args: argparse.Namespace) -> bool:
    return bool(args.k1_range or args.b_range or args.weight_range or args.over)


def grid_of(args: argparse.Namespace) -> Grid:
    """k1 and b are searched unless --over names others, or they are given ranges beside it."""
    ranges = [("k1", args.k1_range), ("b", args.b_range)]
    usual = [(key, values) for key, values in ranges if values or not args.over]
    axes = [*usual, *args.weight_range, *args.over]
    if len(dict(axes)) < len(axes):
        raise WorkbenchError("a parameter or a field has two ranges. Give one for each.")
    return Grid.over(dict(axes))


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
        ends = re.fullmatch(rf"{_NUMBER}:{_NUMBER}(:\d+)?", values)
        count = min(len(parameter.tried), STEPS) or WEIGHT_STEPS
        if ends and key != "passages":
            return key, _range(values, count)
        if ends and float(ends[1]) < float(ends[2]):  # 1000:200 is a size and its overlap
            return key, [round(size) for size in _range(values, count)]
        listed = [value.strip() for value in values.split(",")]
        return key, [parameter.kind.from_text(value, parameter.called(key)) for value in listed]
    except WorkbenchError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _weight_range(text: str) -> tuple[str, tuple[float, ...]]:
    name, _, values = text.rpartition("=")
    if not name:
        raise argparse.ArgumentTypeError(f"write FIELD={_RANGE}, such as title=1:5, not {text!r}")
    return f"fields.{name}", _range(values, WEIGHT_STEPS)
