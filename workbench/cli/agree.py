"""Measure how far judges agree, and list their worst disagreements.

Give a judgments file for each judge, or one CSV with a column for each. With a person's file
and a model's, it says how far the model can be trusted.
"""

import argparse
from dataclasses import asdict
from pathlib import Path

from workbench.cli.options import add_format
from workbench.cli.output import print_json, print_rows, warn
from workbench.cli.reading import add_files, add_roles, read_options
from workbench.errors import WorkbenchError
from workbench.evaluation.auditing.agreement import JudgePair, agreement
from workbench.formats.imported import read_raters
from workbench.formats.qrels import read_judgments
from workbench.formats.queries import read_queries
from workbench.judgments.merge import Disagreement, disagreements
from workbench.judgments.model import Judgments
from workbench.judgments.toml import is_toml
from workbench.text import printable

_COLUMNS = ("a", "b", "overlap", "same", "kappa", "weighted_kappa")
_INTERVAL_COLUMNS = ("kappa_low", "kappa_high", "generosity", "generosity_low", "generosity_high")
_MOST_GRADES = 11  # a wider confusion matrix cannot be read
_WORST = 10


def arguments(parser: argparse.ArgumentParser) -> None:
    add_judges(parser)
    add_files(parser)


def add_judges(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", metavar="J", type=Path, nargs="+", help="a judge's judgments, in any format")
    add("--queries", metavar="Q", type=Path, help="the text of queries that have only ids")
    add_format(parser)
    add_roles(parser, runs=False)


def read_judges(args: argparse.Namespace) -> dict[str, Judgments]:
    """By the judge's name, or the file's where it names none or shares the name with another."""
    paths: list[Path] = args.files
    options = read_options(args)
    queries = read_queries(args.queries, options) if args.queries else None
    if len({path.resolve() for path in paths}) < len(paths):
        raise WorkbenchError("a file is named twice, so its grades would count twice. Drop one.")
    if len(paths) == 1:
        raters = {} if is_toml(paths[0]) else read_raters(paths[0], queries, options)
        if len(raters) < 2:
            raise WorkbenchError(
                "holds one judge's grades. Add another's file, or a column for each rater.",
                paths[0],
            )
        return raters
    files = {path: read_judgments(path, queries, options) for path in paths}
    names = [file.judge or path.stem for path, file in files.items()]
    return {
        name if names.count(name) == 1 else str(path): files[path]
        for name, path in zip(names, paths, strict=True)
    }


def main(args: argparse.Namespace) -> int:
    files = read_judges(args)
    found = agreement(files)
    disputed = disagreements(files)
    rows = [[getattr(pair, column) for column in _COLUMNS] for pair in found.pairs]
    for caveat in found.caveats:
        warn(caveat)
    if args.format == "json":
        pairs = [_as_dict(pair) for pair in found.pairs]
        print_json(
            {"pairs": pairs, "alpha": found.alpha, "disagreements": [*map(asdict, disputed)]}
        )
    elif args.format == "tsv":
        for row, pair in zip(rows, found.pairs, strict=True):
            row += [found.alpha, *(pair.kappa_interval or (None, None))]
            row += [pair.generosity, *(pair.generosity_interval or (None, None))]
        print_rows("tsv", [*_COLUMNS, "alpha", *_INTERVAL_COLUMNS], rows)
    else:
        print_rows("table", _COLUMNS, rows)
        if found.alpha is not None:
            print(f"\nKrippendorff's ordinal alpha: {found.alpha:.4f}")
        for pair in found.pairs:
            _print_summary(pair, files)
            if 0 < len(pair.grades) <= _MOST_GRADES:
                _print_confusion(pair)
        if disputed:
            print(
                f"\nDisagreements, worst first: {min(len(disputed), _WORST)} of {len(disputed):,}"
            )
            _print_disagreements(list(files), disputed[:_WORST])
    return 0


def _as_dict(pair: JudgePair) -> dict[str, object]:
    names = (*_COLUMNS, "kappa_interval", "generosity", "generosity_interval")
    cells = [{"a": a, "b": b, "count": n} for (a, b), n in sorted(pair.confusion.items())]
    return {name: getattr(pair, name) for name in names} | {"confusion": cells}


def _print_summary(pair: JudgePair, files: dict[str, Judgments]) -> None:
    """In words, since a sign alone does not say who is the more generous."""
    if pair.generosity is None or pair.generosity_interval is None:
        return
    a, b = (printable(f"{j} (a model)" if files[j].model else j) for j in (pair.a, pair.b))
    print(f"\n{a} and {b}, on {pair.overlap:,} shared pairs:")
    if pair.kappa_interval:
        low, high = pair.kappa_interval
        print(f"  Kappa is {pair.kappa:.2f} (95% interval {low:.2f} to {high:.2f}).")
    low, high = pair.generosity_interval
    by_a, by_b = (number / pair.overlap for number in pair.relevant)
    if pair.generosity < 0:
        a, b = b, a
        by_a, by_b = by_b, by_a
        low, high = -high, -low
    finding = f"{b} is more generous" if low > 0 else "Neither is clearly more generous"
    print(f"  {finding}.")
    print(
        f"  {b} grades {abs(pair.generosity):.2f} higher on average "
        f"(95% interval {low:.2f} to {high:.2f}),\n"
        f"  and calls {by_b:.0%} of the pairs relevant, against {by_a:.0%}."
    )


def _print_confusion(pair: JudgePair) -> None:
    print("\n" + printable(f"Rows: {pair.a}. Columns: {pair.b}."))
    grades = pair.grades
    print_rows(
        "table",
        ["", *(f"{grade:g}" for grade in grades)],
        [[f"{a:g}", *(pair.confusion[a, b] for b in grades)] for a in grades],
    )


def _print_disagreements(judges: list[str], disputed: list[Disagreement]) -> None:
    rows = [[d.text or d.query_id, d.doc_id, *map(d.grades.get, judges)] for d in disputed]
    print_rows("table", ["query", "doc_id", *judges], rows)
