"""`judge --export` and `judge --import`: judging in a spreadsheet, or by any other program."""

import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

from workbench.cli import options
from workbench.cli.output import warn
from workbench.errors import WorkbenchError
from workbench.evaluation.comparing.budget import sample_caveat
from workbench.formats.export import check_target
from workbench.formats.handout import check_format, read_handout, write_handout
from workbench.project import Project
from workbench.project.experiments import check_outside_corpus
from workbench.session.delegation import Delegation
from workbench.text import count


def add_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("judging elsewhere")
    either = group.add_mutually_exclusive_group()
    either.add_argument(
        "--export", type=Path, metavar="FILE", help="write the pairs: .jsonl, .csv, .tsv or .xlsx"
    )
    either.add_argument(
        "--import",
        type=Path,
        dest="returned",
        metavar="FILE",
        help="save the grades in such a file",
    )
    group.add_argument(
        "--force", action="store_true", help="replace the file, or grades that are there already"
    )


def open_delegation(project: Project) -> Delegation:
    if project.corpus.given:
        options.open_engine(project)
    return Delegation(project)


def export(project: Project, args: Namespace) -> int:
    check_format(args.export)
    check_target(args.export, overwrite=args.force)
    check_outside_corpus(project, args.export)
    delegation = open_delegation(project)
    depth = args.depth or 10
    if args.changed:
        pairs = list(delegation.changed)
    else:
        systems = options.open_systems(project, args.systems or ["current"])
        if args.sample:
            pairs = delegation.sample(systems, args.sample, depth)
            if caveat := sample_caveat(systems, delegation.grading.listing.judged):
                warn(caveat)
        else:
            pairs = delegation.pool(systems, depth).unjudged()
    if not pairs:
        warn("Nothing is left to judge, so no file was written.")
        return 0
    scale = delegation.grading.scale
    write_handout(delegation.rows(pairs), scale, args.export)
    meanings = ", ".join(f"{grade} = {label}" for grade, label in scale.items())
    warn(f"Wrote {count(len(pairs), 'pair')} to {args.export}. Have `grade` filled in: {meanings}.")
    command = shlex.join(["workbench", "judge", "--import", str(args.export)])
    warn(f"Then run `{command}`, with the same options as now.")
    return 0


def take_back(project: Project, args: Namespace) -> int:
    rows = list(read_handout(args.returned, project.corpus.options))
    if not rows:
        raise WorkbenchError("no row has a grade yet. Fill in the column `grade`.", args.returned)
    delegation = open_delegation(project)
    outcome = delegation.take_back(rows, args.returned, force=args.force)
    if trouble := delegation.grading.close():
        raise WorkbenchError(trouble)
    for reason, left_out in outcome.left_out.items():
        example = f"{left_out[0].doc_id!r} for {left_out[0].query or left_out[0].query_id!r}"
        warn(f"Left out {count(len(left_out), 'grade')}, such as {example}: {reason}.")
    if outcome.known:
        warn(f"Found {count(outcome.known, 'grade')} there already.")
    warn(f"Saved {count(outcome.saved, 'grade')} in {delegation.grading.store.path}")
    return 0
