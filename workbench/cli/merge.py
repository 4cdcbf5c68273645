"""Merge judges' files into one, deciding by a rule where their grades differ.

Give a judgments file for each judge, or one CSV with a column for each.
A model's grade counts only where no person gave one, and stays marked as a model's.
With --resolve, settle a judgments file on which `git merge` has stopped.
"""

import argparse
import shlex
from pathlib import Path

from workbench.cli import agree, options
from workbench.cli.output import print_json, print_rows, warn
from workbench.errors import WorkbenchError
from workbench.formats.export import write_judgments
from workbench.judgments.merge import RULES, Disagreement, merge, unsettled
from workbench.judgments.model import Judgments
from workbench.judgments.toml import is_toml, read_toml
from workbench.text import count


def arguments(parser: argparse.ArgumentParser) -> None:
    agree.add_judges(parser)
    add = parser.add_argument
    add("-o", "--output", metavar="OUT", type=Path, help="the file to write")
    add("--resolve", action="store_true", help="keep both sides of git's conflicts in the file J")
    add("--rule", choices=RULES, default="median", help="default: median, the lower one of two")
    add("--settle", action="store_true", help="settle disagreements in the app, or go on with OUT")
    add("--force", action="store_true", help="overwrite OUT, and whatever was settled in it")
    options.add_corpus(parser)


def main(args: argparse.Namespace) -> int:
    if args.resolve:
        return _resolve(args)
    out = args.output
    if out is None:
        raise WorkbenchError("name the file to write with -o, or add --resolve for a git conflict.")
    files = agree.read_judges(args)
    if out.exists() and any(map(out.samefile, args.files)):
        raise WorkbenchError("is a judge's own file. Name another with -o.", out)
    if args.settle and not is_toml(out):
        raise WorkbenchError("only a .toml file can be settled. Name one with -o.", out)
    if args.settle and out.exists() and not args.force:
        merged = read_toml(out)
        warn(f"Going on with {out} as it is. To merge afresh, add --force.")
    else:
        merged = merge(files, args.rule)
        notes = write_judgments(merged, out, overwrite=args.force)
        for note in f"Wrote {out} by the rule {args.rule}.", *notes:
            warn(note)
    disputed = unsettled(files, merged)
    _print_counts(merged, len(disputed), args.format)
    return _settle(args, out, disputed) if is_toml(out) else 0


def _resolve(args: argparse.Namespace) -> int:
    from workbench.judgments.resolve import resolve

    path, *others = args.files
    if others or args.output or not is_toml(path):
        raise WorkbenchError("--resolve rewrites one .toml file in place. Name only that file.")
    resolved, disputed = resolve(path, args.rule)
    _print_counts(resolved, len(disputed), args.format)
    for dispute in disputed:
        grades = " and ".join(f"{judge}={grade:g}" for judge, grade in dispute.grades.items())
        kept = resolved.queries[dispute.query_id].grades[dispute.doc_id]
        warn(f"{dispute.text or dispute.query_id}: {dispute.doc_id} has {grades}. Kept {kept:g}.")
    status = _settle(args, path, disputed)
    if status == 0:
        warn(f"{path} holds the work of both sides. To go on: git add {shlex.quote(str(path))}")
    return status


def _settle(args: argparse.Namespace, path: Path, disputed: list[Disagreement]) -> int:
    """Open the app on the disagreements, or offer to. Returns the exit status."""
    if args.settle and disputed:
        from workbench.cli.open import launch

        return launch(args, judgments=path, disagreements=disputed)
    if args.settle:
        warn("No disagreement is left to settle.")
    elif disputed:
        warn(f"To settle {count(len(disputed), 'disagreement')} in the app, add --settle.")
    return 0


def _print_counts(merged: Judgments, disputed: int, form: str) -> None:
    by_model = [merged.by_model(q, doc_id) for q in merged.judged for doc_id in q.grades]
    counts = {
        "queries": len(merged.queries),
        "grades": len(by_model),
        "model_labelled": sum(by_model),
        "disagreements": disputed,
    }
    if form == "json":
        print_json(counts)
    else:
        print_rows(form, list(counts), [list(counts.values())])
