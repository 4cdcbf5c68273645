"""Write a TREC run for the queries in --queries, or else for those in the judgments."""

import argparse
import io
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TextIO

from workbench.cli import options
from workbench.cli.output import progress, warn, warn_notes
from workbench.evaluation.measuring.measures import DEPTH
from workbench.evaluation.systems.run_files import run_file
from workbench.evaluation.systems.system import check_texts
from workbench.project.experiments import check_outside_corpus
from workbench.text import count, printable


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", metavar="FILE", required=True, help="- is standard output; .gz is packed")
    add("--depth", metavar="N", type=options.positive, default=DEPTH, help=f"(default: {DEPTH})")
    options.add_corpus(parser)
    options.add_judgments(parser)
    options.add_setting(parser)


class _Terminal(io.StringIO):
    """Shows what is written to it as text, so that an id cannot give the terminal orders."""

    def write(self, text: str) -> int:
        return sys.stdout.write(printable(text, lines=True))


def _standard_output() -> TextIO:
    """A pipe or a file gets the ids exactly as they are."""
    return _Terminal() if sys.stdout.isatty() else sys.stdout


def main(args: argparse.Namespace) -> int:
    project = options.load_project(args)
    if args.output != "-":
        check_outside_corpus(project, Path(args.output))
    queries, notes = project.judgments.queries_to_run()
    warn_notes([*notes, *check_texts(queries)])
    system = options.open_chosen(project, args)
    piped = args.output == "-"
    output = nullcontext(_standard_output()) if piped else run_file(Path(args.output))
    with output as file, progress("Ranking") as report:
        sizes = system.write(file, queries, args.depth, report)
    warn_notes(system.caveats(queries))
    if empty := [query.id for query, size in zip(queries, sizes, strict=True) if not size]:
        warn(f"No results for {count(len(empty), 'query', 'queries')}, such as {empty[0]!r}.")
    if not piped:
        answered = count(len(queries) - len(empty), "query", "queries")
        warn(f"Wrote {count(sum(sizes), 'result')} for {answered} to {args.output}.")
    return 0
