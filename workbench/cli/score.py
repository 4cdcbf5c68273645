"""Measure a ranker, or a TREC run file, against judgments.

workbench score -m nDCG@10 -m 'P(rel=2)@5' --per-query
workbench score --run run.txt --judgments qrels.txt --format trec
workbench score --fail-under 'nDCG@10=0.6'
"""

import argparse
import re
from contextlib import suppress
from typing import Any

from workbench.cli import options
from workbench.cli.inputs import check_systems, provenance, read_judged, warn_caveats
from workbench.cli.output import Cell, print_json, print_rows, progress, warn
from workbench.errors import WorkbenchError
from workbench.evaluation.measures import FAMILIES, Measure, parse_measure, parse_measures
from workbench.evaluation.scores import Scores
from workbench.evaluation.systems import RunFile, System
from workbench.formats.trec import escape
from workbench.project import Project
from workbench.text import count, printable

TREC_EVAL = (
    "NumQ NumRet NumRel NumRelRet AP GMAP Rprec Bpref RR IPrec(round=nearest)",
    *(f"P@{k}" for k in (5, 10, 15, 20, 30, 100, 200, 500, 1000)),
)
SHOWN_QUERIES = 10


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--run", metavar="FILE", help="a TREC run, which may be gzipped; - is standard input")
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
    options.add_format(parser, "trec")
    options.add_corpus(parser)
    options.add_judgments(parser)
    options.add_setting(parser)


def main(args: argparse.Namespace) -> int:
    project = options.load_project(args)
    floors = [_floor(text) for text in args.fail_under]
    names = args.measure or (TREC_EVAL if args.format == "trec" else project.measures)
    measures = tuple(dict.fromkeys([*parse_measures(names), *(measure for measure, _ in floors)]))
    judgments = read_judged(project)
    system = _system(project, args)
    check_systems([system], judgments)
    with progress("Scoring") as report:
        scores = system.scores(judgments.judged, measures, report)
    warn_caveats([system], scores.queries)
    gates = [_gate(scores, measure.name, minimum) for measure, minimum in floors]

    with suppress(BrokenPipeError):  # a gate must fail even if nobody reads the output
        if args.format == "json":
            print_json(
                {"queries": len(scores.queries), "mean": scores.mean}
                | ({"per_query": scores.per_query} if args.per_query else {})
                | ({"gates": gates} if gates else {})
                | provenance(project, judgments, system)
            )
        elif args.format == "trec":
            _print_trec(scores, args.per_query, "" if args.measure else system.tag)
        else:
            _print_table(scores, args.per_query, args.format, system.name)
    failed = [gate for gate in gates if not gate["passed"]]
    for gate in failed:
        _warn_failed(gate, scores)
    return 1 if failed else 0


def _system(project: Project, args: argparse.Namespace) -> System:
    if args.run is None:
        return options.open_current(project)
    for name in "setting", "ranker", "k1", "b", "field", "language":
        if vars(args)[name] is not None:
            raise WorkbenchError(f"a run is ranked already. Leave out --{name} or --run.")
    return RunFile.read(args.run, project.judgments.encoding)


def _floor(text: str) -> tuple[Measure, float]:
    if not (match := re.fullmatch(r"(.+)=\s*(\d{0,15}\.?\d{1,30})\s*", text)):
        raise WorkbenchError(f"write --fail-under like 'nDCG@10=0.6', not {text!r}.")
    return parse_measure(match[1].strip()), float(match[2])


def _gate(scores: Scores, name: str, minimum: float) -> dict[str, Any]:
    """With the queries that are below the minimum, lowest first."""
    floor = minimum - 1e-12  # a mean that equals it can come out a rounding error short
    values = {query_id: row[name] for query_id, row in scores.per_query.items()}
    return {
        "measure": name,
        "minimum": minimum,
        "value": scores.mean[name],
        "passed": scores.mean[name] >= floor,
        "below": sorted((i for i in values if values[i] < floor), key=values.__getitem__),
    }


def _warn_failed(gate: dict[str, Any], scores: Scores) -> None:
    name, below = gate["measure"], gate["below"]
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


def _print_table(scores: Scores, per_query: bool, form: str, system: str) -> None:
    if form == "table":
        print(f"{printable(system)}, {count(len(scores.queries), 'query', 'queries')}\n")
    if not per_query:
        print_rows(form, ["measure", "value"], list(scores.mean.items()))
        return
    rows: list[list[Cell]] = [
        [query.id, *scores.per_query[query.id].values(), query.text] for query in scores.queries
    ]
    rows.append(["all", *scores.mean.values(), ""])
    print_rows(form, ["query_id", *scores.mean, "query"], rows)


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
