"""Compare systems with a baseline, query by query, and say which differences are real.

A system is a run file, a setting named in workbench.toml, `current` for the project's own
setting, or a setting written out: k1=0.9,b=0.4 or tfidf or title=2,language=german.

  workbench compare current k1=0.9,b=0.4 -m nDCG@10
  workbench compare old.run new.run --judgments qrels.txt -o report.html
  workbench compare tuned current -m nDCG@10 --max-drop 0.01 --max-query-drop 0.3
"""

import argparse
from functools import partial
from math import inf
from pathlib import Path

from workbench.cli import options
from workbench.cli.inputs import add_tags, chosen_measures, judged_experiment
from workbench.cli.output import progress, warn, warn_notes
from workbench.errors import WorkbenchError
from workbench.evaluation.comparing.budget import fair_measures
from workbench.evaluation.comparing.comparison import TESTS
from workbench.evaluation.comparing.gates import Gate
from workbench.project.experiments import provenance
from workbench.report.content import Report
from workbench.report.text import table_text
from workbench.report.writing import FORMATS, check_destination, format_of, write_report


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("baseline", metavar="A", help="the baseline")
    add("systems", metavar="B", nargs="+", help="a system to compare with it")
    add("-m", "--measure", action="append", help="repeatable (default: the project's measures)")
    add("--test", choices=TESTS, default="t", help="the paired test (default: t)")
    add("--seed", type=int, default=0, metavar="N", help="for the randomisation test (default: 0)")
    add("--max-drop", type=float, metavar="X", help="exit with 1 if a measure falls by more than X")
    add("--max-query-drop", type=float, metavar="X", help="the same, for any one query")
    add("-o", "--output", type=Path, metavar="FILE", help="its extension is the default format")
    add_tags(parser)
    options.add_format(parser, "markdown", "html")
    parser.set_defaults(format=None)
    options.add_corpus(parser)
    options.add_judgments(parser)
    options.add_setting(parser)


def main(args: argparse.Namespace) -> int:
    project = options.load_project(args)
    gate = _gate(args)
    form = args.format or format_of(args.output)
    if args.output:
        check_destination(args.output, project)
    measures, lead = chosen_measures(args.measure, project)
    systems = options.open_systems(project, [args.baseline, *args.systems])
    experiment = judged_experiment(project, args)
    if not args.measure:
        measures = fair_measures(measures, systems, experiment.queries)
        lead = lead if lead in measures else measures[0]
    by_tag = args.by_tag or form in ("markdown", "html")
    with progress("Scoring") as step:
        comparisons = experiment.compare(systems, measures, args.test, args.seed, step, by_tag)
    report = Report(
        experiment,
        systems,
        comparisons,
        lead.name,
        partial(provenance, project, experiment, systems[0]),
        test=args.test,
        seed=args.seed,
        gate=gate,
        options=options.to_repeat(args),
    )
    warn_notes(report.notes, in_output=form == "table" and not args.output)
    if args.output:
        write_report(report, args.output, project, form)
        warn(f"Wrote {args.output}.")
    else:
        print(FORMATS[form](report), end="", flush=True)
    failed = [section for section in report.sections if section.failures]
    for section in failed:
        tables = map(table_text, section.failure_tables())
        for line in ("", section.system.title, *"\n".join(tables).splitlines()):
            warn(line)
    return 1 if failed else 0


def _gate(args: argparse.Namespace) -> Gate:
    for option, limit in ("--max-drop", args.max_drop), ("--max-query-drop", args.max_query_drop):
        if limit is not None and not 0 <= limit < inf:
            raise WorkbenchError(f"{option} must be 0 or more, such as 0.01, not {limit}.")
    return Gate(args.max_drop, args.max_query_drop)
