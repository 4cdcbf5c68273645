"""Measure a setting, a run file or a function against judgments.

workbench score -m nDCG@10 -m 'P(rel=2)@5' --per-query
workbench score --run run.txt --judgments qrels.txt --format trec
workbench score --fail-under 'nDCG@10=0.6'
"""

import argparse
import re
from collections.abc import Mapping
from typing import Any

from workbench.cli import options
from workbench.cli.inputs import add_tags, judged_experiment
from workbench.cli.output import print_json, print_rows, progress, warn, warn_notes
from workbench.errors import WorkbenchError
from workbench.evaluation.comparing.significance import TIE
from workbench.evaluation.experiment import COMPLETE
from workbench.evaluation.measuring.measures import FAMILIES, Measure, parse_measure, parse_measures
from workbench.evaluation.measuring.scores import Scores
from workbench.evaluation.systems.system import System
from workbench.formats.trec import escape
from workbench.project import Project
from workbench.project.experiments import provenance
from workbench.report.tables import CellValue
from workbench.text import count, printable

TREC_EVAL = (
    "NumQ NumRet NumRel NumRelRet AP GMAP Rprec Bpref RR IPrec(round=nearest)",
    *(f"P@{k}" for k in (5, 10, 15, 20, 30, 100, 200, 500, 1000)),
)
SHOWN_QUERIES = 10


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--run", metavar="FILE", help="a run, snapshot:N or FILE.py:FUNCTION; - is standard input")
    add(
        "-m",
        "--measure",
        action="append",
        help=f"such as nDCG@10; repeatable. One of: {', '.join(FAMILIES)}",
    )
    add("--per-query", action="store_true", help="also give each query's values")
    add(
        "--fail-under",
        action="append",
        default=[],
        metavar="MEASURE=VALUE",
        help="exit with 1 if the measure is below the value; repeatable",
    )
    add_tags(parser)
    options.add_format(parser, "trec")
    options.add_corpus(parser)
    options.add_judgments(parser)
    options.add_setting(parser)


def main(args: argparse.Namespace) -> int:
    project = options.load_project(args)
    floors = [_floor(text) for text in args.fail_under]
    names = args.measure or (TREC_EVAL if args.format == "trec" else project.measures)
    measures = tuple(dict.fromkeys([*parse_measures(names), *(measure for measure, _ in floors)]))
    if args.by_tag and (args.format == "trec" or (args.format == "tsv" and args.per_query)):
        raise WorkbenchError("that format has no place for --by-tag. Use --format json.")
    system = _system(project, args)
    experiment = judged_experiment(project, args)
    with progress("Scoring") as report:
        scores = experiment.scores(system, measures, report)
    by_tag = {tag: scores.tagged(tag) for tag in experiment.tags} if args.by_tag else {}
    gates = [_gate(scores, measure.name, minimum) for measure, minimum in floors]

    warn_notes(scores.notes, in_output=args.format == "table")
    if args.format == "json":
        content = _as_dict(scores, args.per_query, by_tag) | ({"gates": gates} if gates else {})
        print_json(content | provenance(project, experiment, system))
    elif args.format == "trec":
        _print_trec(scores, args.per_query, "" if args.measure else system.tag)
    else:
        if args.format == "table":
            _print_heading(system, scores, experiment.complete)
        _print_tables(scores, args.per_query, by_tag, args.format)
    failed = [gate for gate in gates if not gate["passed"]]
    for gate in failed:
        _warn_failed(gate, scores)
    return 1 if failed else 0


def _system(project: Project, args: argparse.Namespace) -> System:
    if args.run is None:
        return options.open_chosen(project, args)
    for name in "setting", "ranker", "k1", "b", "field", "language":
        if vars(args)[name] is not None:
            raise WorkbenchError(f"a run is ranked already. Leave out --{name} or --run.")
    if project.is_run(args.run) or project.function_named(args.run):
        return project.system(args.run)
    return project.run_file(args.run)


def _floor(text: str) -> tuple[Measure, float]:
    if not (match := re.fullmatch(r"(.+)=\s*(\d{0,15}\.?\d{1,30})\s*", text)):
        raise WorkbenchError(f"write --fail-under like 'nDCG@10=0.6', not {text!r}.")
    return parse_measure(match[1].strip()), float(match[2])


def _gate(scores: Scores, name: str, minimum: float) -> dict[str, Any]:
    """With the queries that are below the minimum, lowest first."""
    floor = minimum - TIE  # a mean that equals it can come out a rounding error short
    values = {query_id: row[name] for query_id, row in scores.per_query.items()}
    return {
        "measure": name,
        "minimum": minimum,
        "value": scores.mean[name],
        "passed": scores.mean[name] >= floor,
        "below": sorted((i for i in values if values[i] < floor), key=values.__getitem__),
    }


def _warn_failed(gate: dict[str, Any], scores: Scores) -> None:
    name = gate["measure"]
    below = gate["below"]
    warn(
        f"Failed: {name} is {gate['value']:g}, under {gate['minimum']:g}. "
        f"{len(below):,} of {count(len(scores.queries), 'query', 'queries')} fell short:"
    )
    texts = {query.id: query.text for query in scores.queries}
    for query_id in below[:SHOWN_QUERIES]:
        value = scores.per_query[query_id][name]
        warn(f"  {value:.4f}  {query_id}  {texts[query_id][:60]}".rstrip())
    if len(below) > SHOWN_QUERIES:
        warn(f"  and {len(below) - SHOWN_QUERIES:,} more; --per-query lists them")


def _as_dict(scores: Scores, per_query: bool, by_tag: Mapping[str, Scores]) -> dict[str, Any]:
    content = {"queries": len(scores.queries), "mean": scores.mean, "notes": scores.notes}
    if per_query:
        content["per_query"] = scores.per_query
    if by_tag:
        parts = by_tag.items()
        content["by_tag"] = {tag: {"queries": len(s.queries), "mean": s.mean} for tag, s in parts}
    return content


def _print_heading(system: System, scores: Scores, complete: bool) -> None:
    lines = [f"{system.name}, {count(len(scores.queries), 'query', 'queries')}", *scores.notes]
    lines += [COMPLETE] if complete else []
    print(*map(printable, lines), "", sep="\n")


def _print_tables(scores: Scores, per_query: bool, by_tag: Mapping[str, Scores], form: str) -> None:
    rows: list[list[CellValue]]
    if per_query:
        rows = [[q.id, *scores.per_query[q.id].values(), q.text] for q in scores.queries]
        rows.append(["all", *scores.mean.values(), ""])
        print_rows(form, ["query_id", *scores.mean, "query"], rows)
    if per_query and by_tag:
        print()
    if by_tag:
        parts = [*by_tag.items(), ("all", scores)]
        rows = [[tag, len(part.queries), *part.mean.values()] for tag, part in parts]
        print_rows(form, ["tag", "queries", *scores.mean], rows)
    if not (per_query or by_tag):
        print_rows(form, ["measure", "value"], list(scores.mean.items()))


def _print_trec(scores: Scores, per_query: bool, tag: str) -> None:
    def line(name: str, query_id: str, value: float | str) -> None:
        shown = f"{value:.4f}" if isinstance(value, float) else printable(str(value))
        print(f"{name:<22}\t{printable(escape(query_id))}\t{shown}")

    for query_id in sorted(scores.per_query) if per_query else ():
        for measure in scores.measures:
            if measure.family.trec not in ("num_q", "gm_map"):  # trec_eval has these only for all
                line(measure.trec_name, query_id, scores.per_query[query_id][measure.name])
    if tag:
        line("runid", "all", tag)
    for measure in scores.measures:
        line(measure.trec_name, "all", scores.mean[measure.name])
