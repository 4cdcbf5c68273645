"""Keep today's ranking, to be measured later by the judgments as they are then.

workbench snapshot 'before the new synonyms'
workbench history
workbench compare snapshot:1 current
"""

from argparse import ArgumentParser, Namespace

from workbench.cli import options
from workbench.cli.output import progress, warn, warn_notes
from workbench.evaluation.measuring.measures import DEPTH
from workbench.evaluation.snapshots import take_snapshot
from workbench.project.experiments import read_experiment
from workbench.settings.syntax import CURRENT
from workbench.text import count


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("note", metavar="NOTE", help="what to know it by")
    add("system", metavar="SYSTEM", nargs="?", help="(default: the setting named NOTE, or current)")
    add("--depth", metavar="N", type=options.positive, default=DEPTH, help=f"(default: {DEPTH})")
    options.add_corpus(parser)
    options.add_judgments(parser)
    options.add_setting(parser)


def main(args: Namespace) -> int:
    project = options.load_project(args)
    # `snapshot tuned` must not keep the current setting under that name.
    named = args.note if args.note in project.settings.named else CURRENT
    [system] = options.open_systems(project, [args.system or named])
    experiment = read_experiment(project)
    queries = experiment.all_queries
    warn_notes(experiment.check(system) if experiment.queries else system.check(queries))
    with progress("Ranking") as step:
        folder = project.snapshots_folder
        snapshot = take_snapshot(folder, system, queries, args.note, args.depth, step)
    warn_notes(system.caveats(queries))
    size = count(len(queries), "query", "queries")
    warn(f"Kept the results of {system.name} for {size} as {snapshot.name}, in {folder}.")
    return 0
