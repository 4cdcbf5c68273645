"""Search the values of parameters, and check the gain on queries that did not choose them.

workbench tune -m nDCG@10 --save tuned
workbench tune --all --save tuned
workbench tune --k1-range 0.5:2:7 --b-range 0.2:0.8:7 --weight-range title=1:5
workbench tune --over title=0:4:9 --over language=english,none
"""

import argparse
from functools import partial

from workbench.cli import options
from workbench.cli.inputs import add_tags, chosen_measures, judged_experiment
from workbench.cli.output import print_json, progress, warn, warn_notes
from workbench.cli.ranges import add_ranges, grid_of, has_ranges
from workbench.cli.tuning_output import as_dict, cautions, print_text, print_tsv
from workbench.errors import WorkbenchError
from workbench.evaluation.comparing.budget import fair_to_tune
from workbench.project.experiments import provenance, save_tuning
from workbench.text import printable
from workbench.tuning.all_parameters import tune_all
from workbench.tuning.cross_validation import best_of
from workbench.tuning.grid import tune


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-m", "--measure", action="append", help="to maximise (default: the project's nDCG)")
    add("--all", action="store_true", help="search every numeric parameter, field and stop word")
    add_ranges(parser)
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
    if args.all and has_ranges(args):
        raise WorkbenchError("--all chooses the values to try. Leave out --all, or the ranges.")
    grid = None if args.all else grid_of(args)
    system = options.open_current(project)
    grid = grid and grid.fitted(system)
    axes = grid.axes if grid else {}
    experiment = judged_experiment(project, args)
    queries = experiment.queries
    if not args.measure:
        measure = fair_to_tune(measure, system, axes, queries)
    search = partial(tune, grid=grid) if grid else tune_all
    with progress("Tuning") as step:
        found = search(system, experiment, measure, folds=args.folds, seed=args.seed, progress=step)
    warn_notes(found.notes, in_output=args.format == "table")
    best = best_of([found.baseline, found.best], system.setting).setting  # never a step down
    applying = system.engine.ranker(best).applying(best)

    try:
        if args.format == "json":
            run = {"queries": len(queries), "seed": args.seed, "applying": applying}
            print_json(as_dict(found, axes) | run | provenance(project, experiment, system))
        elif args.format == "tsv":
            print_tsv(found, axes)
        else:
            print_text(found, axes, measure, len(queries))
            if applying:
                print("\nTo apply the best setting:", *map(printable, applying), sep="\n")
    finally:  # a reader that leaves early, such as `head`, must not cancel the saving
        for caution in cautions(found, axes):
            warn(caution)
        if args.save:
            project.save_setting(best, args.save)
            warn(f"Saved {best} as {args.save} in {project.file}.")
            if found.record:
                warn(f"Commit {save_tuning(project, found.record)} too: it says what tuned it.")
    return 0
