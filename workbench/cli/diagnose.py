"""Group the failing queries by cause, each with a change to try and its measured effect.

workbench diagnose
workbench diagnose -m AP --below 0.5 --format json
"""

import argparse
import shlex

from workbench.cli import options
from workbench.cli.inputs import add_tags, chosen_measures, judged_experiment
from workbench.cli.output import print_json, print_rows, progress, warn_notes
from workbench.diagnosis.diagnosis import FAILING, Diagnosis, diagnose
from workbench.diagnosis.wording import details, heading, summary
from workbench.errors import WorkbenchError
from workbench.project.experiments import provenance
from workbench.text import printable


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-m", "--measure", action="append", help="to judge by (default: the project's nDCG)")
    add(
        "--below",
        type=float,
        default=FAILING,
        metavar="SHARE",
        help=f"a query fails below this share of its best possible value (default: {FAILING})",
    )
    add_tags(parser, by_tag=False)
    options.add_format(parser)
    options.add_corpus(parser)
    options.add_judgments(parser)
    options.add_setting(parser)


def main(args: argparse.Namespace) -> int:
    project = options.load_project(args)
    measures, measure = chosen_measures(args.measure, project)
    if args.measure and len(measures) > 1:
        raise WorkbenchError("diagnose judges by one measure. Name one with -m.")
    system = options.open_current(project)
    experiment = judged_experiment(project, args)
    with progress("Diagnosing") as step:
        found = diagnose(system, experiment, measure, below=args.below, progress=step)
    warn_notes(found.notes, in_output=args.format == "table")
    if args.format == "json":
        print_json(found.as_dict() | provenance(project, experiment, system))
    elif args.format == "tsv":
        _print_tsv(found)
    else:
        _print_text(found)
    return 0


def _print_tsv(found: Diagnosis) -> None:
    rows = [
        [
            problem.cause.value,
            finding.query.id,
            finding.value,
            " ".join(finding.evidence),
            problem.trial.changes if problem.trial else "",
            finding.query.text,
        ]
        for problem in found.problems
        for finding in problem.findings
    ]
    print_rows("tsv", ["cause", "query_id", found.measure, "evidence", "try", "query"], rows)


def _print_text(found: Diagnosis) -> None:
    print(summary(found), *map(printable, found.notes), sep="\n")
    for problem in found.problems:
        print(f"\n{heading(problem)}")
        for label, text in details(problem):
            print(printable(f"  {label:<9}{text}"))
    best = found.problems[0].trial if found.problems else None
    if best and best.effect.difference > 0:
        print(
            f"\nTo prove a change: workbench compare current {printable(shlex.quote(best.changes))}"
        )
        print("To search them all together: workbench tune --all")
