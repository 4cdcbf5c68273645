"""Compare systems with a baseline, query by query, and say which differences are real.

A system is a TREC run file, a setting named in workbench.toml, `current` for the project's own
setting, or a setting written out: k1=0.9,b=0.4 or tfidf or title=2,language=german.

  workbench compare current k1=0.9,b=0.4 -m nDCG@10
  workbench compare old.run new.run --judgments qrels.txt -o report.html
  workbench compare tuned current -m nDCG@10 --max-drop 0.01
"""

import argparse
import io
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from math import inf
from pathlib import Path
from typing import Any

from workbench.cli import options
from workbench.cli.inputs import check_systems, provenance, read_judged, warn_caveats
from workbench.cli.output import print_json, print_rows, progress, warn
from workbench.cli.page import print_page
from workbench.cli.report import (
    SHOWN_QUERIES,
    Report,
    Section,
    print_markdown,
    print_table,
    print_text,
)
from workbench.errors import WorkbenchError
from workbench.evaluation.comparison import TESTS, Comparison, compare, holm, with_coverage
from workbench.evaluation.measures import FAMILIES, Measure, parse_measure, parse_measures
from workbench.files import replacing
from workbench.formats.corpus import beir_files
from workbench.formats.qrels import queries_beside
from workbench.project import Project

_FORMATS = {".json": "json", ".tsv": "tsv", ".md": "markdown", ".html": "html", ".htm": "html"}
_COLUMNS = (
    *("system", "measure", "baseline", "value", "difference", "low", "high", "p"),
    *("wins", "ties", "losses", "baseline_judged", "judged", "verdict"),
)


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("baseline", metavar="A", help="the baseline")
    add("systems", metavar="B", nargs="+", help="a system to compare with it")
    add("-m", "--measure", action="append", help="repeatable (default: the project's measures)")
    add("--test", choices=TESTS, default="t", help="the paired test (default: t)")
    add("--seed", type=int, default=0, metavar="N", help="for the randomisation test (default: 0)")
    add("--max-drop", type=float, metavar="X", help="exit with 1 if a measure falls by more than X")
    add("-o", "--output", type=Path, metavar="FILE", help="its extension is the default format")
    options.add_format(parser, "markdown", "html")
    parser.set_defaults(format=None)
    options.add_corpus(parser)
    options.add_judgments(parser)
    options.add_setting(parser)


def main(args: argparse.Namespace) -> int:
    project, names = options.load_project(args), [args.baseline, *args.systems]
    if args.max_drop is not None and not 0 <= args.max_drop < inf:
        raise WorkbenchError(f"--max-drop must be 0 or more, such as 0.01, not {args.max_drop}.")
    if args.output:
        _check_output(args, project)
    measures, lead = chosen_measures(args.measure, project)
    judgments = read_judged(project)
    systems = options.open_systems(project, names)
    check_systems(systems, judgments)
    scores = []
    for number, system in enumerate(systems, 1):
        with progress(f"Scoring {number} of {len(systems)}") as step:
            scores.append(system.scores(judgments.judged, with_coverage(measures), step))
    warn_caveats(systems, judgments.judged)
    comparisons = holm(
        [
            compare(scores[0], other, measure, system.name, args.test, args.seed)
            for system, other in zip(systems[1:], scores[1:], strict=True)
            for measure in measures
        ]
    )
    sections = []
    for number, system in enumerate(systems[1:]):
        own = comparisons[number * len(measures) :][: len(measures)]
        sections.append(Section(system.title, own, own[measures.index(lead)], args.max_drop))
    marked = (
        detail.get("model") for query in judgments.judged for detail in query.details.values()
    )
    report = Report(systems[0].title, sections, args.test, judgments.model or any(marked))

    # A gate must fail even if nobody reads the output.
    with suppress(BrokenPipeError), _output(args.output):
        match args.format or (args.output and _FORMATS.get(args.output.suffix.lower())):
            case "json":
                print_json(
                    _as_dict(report, args)
                    | {"systems": [system.as_dict() for system in systems]}
                    | provenance(project, judgments, systems[0])
                )
            case "tsv":
                print_rows("tsv", _COLUMNS, [_row(comparison) for comparison in comparisons])
            case "markdown":
                print_markdown(report)
            case "html":
                print_page(report, provenance(project, judgments, systems[0]))
            case _:
                print_text(report)
    failed = [section for section in sections if section.failed]
    with redirect_stdout(sys.stderr):
        for section in failed:
            print()
            warn(section.title)
            for table in section.failures():
                print_table(table)
    return 1 if failed else 0


def chosen_measures(
    typed: Sequence[str] | None, project: Project
) -> tuple[Sequence[Measure], Measure]:
    """And the one that leads: the first that was typed, or else the project's nDCG."""
    if typed:
        return (measures := parse_measures(typed)), measures[0]
    measures = parse_measures(project.measures)
    # Coverage is shown beside every measure, and is no measure of quality.
    kept = [m for m in measures if m.family != FAMILIES["Judged"]] or [parse_measure("nDCG@10")]
    return kept, next((m for m in kept if m.family == FAMILIES["nDCG"]), kept[0])


def _check_output(args: argparse.Namespace, project: Project) -> None:
    path: Path = args.output
    if path.suffix.lower() == ".toml":
        raise WorkbenchError("TOML is for judgments and settings. Choose another name.", path)
    if not path.exists():
        return
    if not path.is_file():
        raise WorkbenchError("is not a plain file. Name a file, or leave out -o.", path)
    inputs = [
        args.baseline,
        *args.systems,
        project.judgments.file,
        project.judgments.queries,
        project.corpus.place,
    ]
    inputs += [project.corpus.opensearch.get(key) for key in ("template", "ca_file")]
    inputs += [queries_beside(project.judgments.file)]
    inputs += beir_files(project.judgments.file.absolute().parent.parent) or ()
    if not {path.resolve(), *path.resolve().parents}.isdisjoint(
        Path(name).resolve() for name in inputs if name
    ):
        raise WorkbenchError("is an input, or a part of one. Choose another name.", path)


@contextmanager
def _output(path: Path | None) -> Iterator[None]:
    with redirect_stdout(io.StringIO() if path else sys.stdout) as text:
        yield
    if path and isinstance(text, io.StringIO):
        with replacing(path) as file:
            file.write(text.getvalue().encode())
        warn(f"Wrote {path}.")


def _as_dict(report: Report, args: argparse.Namespace) -> dict[str, Any]:
    def moved(comparison: Comparison, limit: int, *, losses: bool) -> list[dict[str, Any]]:
        return [
            {"query_id": query.id, "query": query.text, "baseline": before, "value": after}
            for query, before, after in comparison.moved(limit, losses=losses)
        ]

    failed = [
        {"system": c.system, "measure": c.measure, "lost": moved(c, c.losses, losses=True)}
        for section in report.sections
        for c in section.failed
    ]
    gate = {"max_drop": args.max_drop, "passed": not failed, "failed": failed}
    return {
        "comparisons": [
            c.as_dict() | {"moved": moved(c, SHOWN_QUERIES, losses=False)}
            for section in report.sections
            for c in section.comparisons
        ],
        "queries": len(report.sections[0].lead.queries),
        "test": args.test,
        "seed": args.seed,
    } | ({} if args.max_drop is None else {"gate": gate})


def _row(c: Comparison) -> list[Any]:
    figures = c.baseline, c.value, c.difference, *(c.interval or (None, None)), c.p
    return [c.system, c.measure, *figures, c.wins, c.ties, c.losses, *c.judged, c.verdict]
