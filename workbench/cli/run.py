"""Write a TREC run for the queries in --queries, or else for those in the judgments."""

import argparse
import sys
from contextlib import nullcontext
from pathlib import Path

from workbench.cli import options
from workbench.cli.inputs import warn_caveats
from workbench.cli.output import progress, warn
from workbench.evaluation.measures import DEPTH
from workbench.evaluation.systems import check_texts, run_file
from workbench.text import count


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", metavar="FILE", required=True, help="- is standard output; .gz is packed")
    add("--depth", metavar="N", type=options.positive, default=DEPTH, help=f"(default: {DEPTH})")
    options.add_corpus(parser)
    options.add_judgments(parser)
    options.add_setting(parser)


def main(args: argparse.Namespace) -> int:
    project = options.load_project(args)
    queries = list((project.judgments.read_queries() or project.judgments.read().queries).values())
    for note in check_texts(queries):
        warn(note)
    system = options.open_current(project)
    piped = args.output == "-"
    output = nullcontext(sys.stdout) if piped else run_file(Path(args.output))
    with output as file, progress("Ranking") as report:
        sizes = system.write(file, queries, args.depth, report)
    warn_caveats([system], queries)
    if empty := [query.id for query, size in zip(queries, sizes, strict=True) if not size]:
        warn(f"No results for {count(len(empty), 'query', 'queries')}, such as {empty[0]!r}.")
    if not piped:
        answered = count(len(queries) - len(empty), "query", "queries")
        warn(f"Wrote {count(sum(sizes), 'result')} for {answered} to {args.output}.")
    return 0
