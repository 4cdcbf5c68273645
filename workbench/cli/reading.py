"""The options that say how to read a file, where it does not tell."""

from argparse import ArgumentParser, Namespace

from workbench.cli.output import warn
from workbench.formats.options import ReadOptions
from workbench.project.notes import Notes


def add_files(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("reading any file").add_argument
    add(
        "--encoding",
        action="append",
        metavar="[FILE=]NAME",
        help="of one file or folder, or of all (default: utf-8); repeatable",
    )
    add(
        "--records",
        action="append",
        metavar="NAME",
        help="the JSON key or the sheet to read, where a file has several; repeatable",
    )


def add_roles(parser: ArgumentParser, *, runs: bool = True) -> None:
    add = parser.add_argument_group("fields whose role cannot be told").add_argument
    add("--query-field", metavar="NAME", help="a query's text")
    add("--query-id-field", metavar="NAME", help="a query's id")
    add("--doc-field", metavar="NAME", help="the ids of the judged documents")
    add("--grade-column", metavar="NAME", help="the grades, a rater, or none if all are relevant")
    add("--grade-values", metavar="WORD=N,...", help="the numbers for grades that are words")
    if runs:
        add("--results-field", metavar="NAME", help="the ids of a run's results")
        add("--score-field", metavar="NAME", help="a run's scores")
        add("--order", choices=["score", "rank"], help="which to follow where a run's disagree")


def read_options(args: Namespace) -> ReadOptions:
    """For a command that reads files without a project."""
    notes = Notes()
    notes.listener = warn
    return ReadOptions.of(vars(args) | {"tell": notes.tell})
