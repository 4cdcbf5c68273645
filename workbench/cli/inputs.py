"""What the commands that measure share: the experiment, and the choice of measures."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from workbench.errors import WorkbenchError
from workbench.evaluation.experiment import Experiment
from workbench.evaluation.measuring.measures import FAMILIES, Measure, parse_measure, parse_measures
from workbench.evaluation.tags import NO_TAGS
from workbench.project import Project
from workbench.project.experiments import judgments_file, read_experiment


def add_tags(parser: ArgumentParser, *, by_tag: bool = True) -> None:
    parser.add_argument(
        "--only",
        action="append",
        default=[],
        metavar="TAG",
        help="use only the queries with this tag; repeatable",
    )
    if by_tag:
        parser.add_argument("--by-tag", action="store_true", help="also measure each tag's queries")


def judged_experiment(project: Project, args: Namespace) -> Experiment:
    """The project's experiment, which has at least one judged query."""
    experiment = read_experiment(project, args.only)
    if not experiment.queries:
        tagged = " with that tag" if args.only else ""
        raise WorkbenchError(
            f"no query{tagged} has a grade yet. Give some in `workbench open`.",
            judgments_file(project),
        )
    if vars(args).get("by_tag") and not experiment.tags:
        raise WorkbenchError(NO_TAGS)
    return experiment


def chosen_measures(
    typed: Sequence[str] | None, project: Project
) -> tuple[Sequence[Measure], Measure]:
    """The measures to compare on, and the one that leads: the first typed, or else nDCG."""
    if typed:
        measures = parse_measures(typed)
        return measures, measures[0]
    # Coverage is shown beside every measure, and is no measure of quality.
    kept = [m for m in parse_measures(project.measures) if m.family != FAMILIES["Judged"]]
    kept = kept or [parse_measure("nDCG@10")]
    return kept, next((m for m in kept if m.family == FAMILIES["nDCG"]), kept[0])
