"""List the snapshots and the current setting, all measured by today's judgments.

The verdict in each row is on the current setting against that snapshot. Any of them can be a
system in other commands: workbench compare snapshot:2 current
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from typing import Any

from workbench.cli import options
from workbench.cli.inputs import add_tags, chosen_measures, judged_experiment
from workbench.cli.output import print_json, print_rows, progress, warn, warn_notes
from workbench.evaluation.comparing.coverage import coverage
from workbench.evaluation.measuring.measures import Measure
from workbench.evaluation.snapshots import HistoryRow, Snapshot, history, read_snapshots
from workbench.project.experiments import provenance
from workbench.report.tables import CellValue, figure
from workbench.settings.syntax import CURRENT
from workbench.text import count, printable


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("system", metavar="SYSTEM", nargs="?", default=CURRENT, help="today's (default: current)")
    add("-m", "--measure", action="append", help="repeatable (default: the project's measures)")
    add("--last", type=options.positive, metavar="N", help="only the latest N snapshots")
    add_tags(parser, by_tag=False)
    options.add_format(parser)
    options.add_corpus(parser)
    options.add_judgments(parser)
    options.add_setting(parser)


def main(args: Namespace) -> int:
    project = options.load_project(args)
    measures, lead = chosen_measures(args.measure, project)
    shown = list(dict.fromkeys([*measures, coverage(lead)]))
    snapshots = read_snapshots(project.snapshots_folder, project.collection)[-(args.last or 0) :]
    if not snapshots:
        warn("There are no snapshots yet. Take one with `workbench snapshot NOTE`.")
    [today] = options.open_systems(project, [args.system])
    experiment = judged_experiment(project, args)
    with progress("Scoring") as step:
        rows = history(experiment, snapshots, today, measures, lead, step)
    notes = list(dict.fromkeys(note for row in rows for note in row.scores.notes))
    queries = len(rows[-1].scores.queries)
    warn_notes(notes, in_output=args.format == "table")
    if args.format == "json":
        entries = [_as_dict(row, shown) for row in rows]
        content = {"snapshots": entries[:-1], "current": entries[-1], "queries": queries}
        print_json(content | {"notes": notes} | provenance(project, experiment, today))
        return 0
    if args.format == "table":
        heading = (
            f"{count(queries, 'query', 'queries')}, by today's judgments. "
            f"Change and verdict are for {today.name} against each row, on {lead.name}."
        )
        print(*map(printable, (heading, *notes)), "", sep="\n")
    header = ["system", "taken", "note", *(measure.name for measure in shown), "change", "verdict"]
    print_rows(args.format, header, [_cells(row, shown, args.format) for row in rows])
    return 0


def _cells(row: HistoryRow, measures: Sequence[Measure], form: str) -> list[CellValue]:
    system, scores, comparison = row
    means = [scores.mean[measure.name] for measure in measures]
    if not (comparison and isinstance(system, Snapshot)):
        return [system.name, "", "", *means, "", ""]
    change = comparison.difference if form == "tsv" else figure(comparison.difference, "+")
    return [system.name, system.date, system.record.note, *means, change, comparison.label]


def _as_dict(row: HistoryRow, measures: Sequence[Measure]) -> dict[str, Any]:
    system, scores, comparison = row
    content = {"system": system.name, "mean": {m.name: scores.mean[m.name] for m in measures}}
    if not (comparison and isinstance(system, Snapshot)):
        return content
    return content | {
        "note": system.record.note,
        "taken": system.record.taken.isoformat(),
        "of": system.record.system,
        "comparison": comparison.as_dict(),
    }
