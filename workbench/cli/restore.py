"""Put back the grades that a checkout, a stash or an editor took out of the judgments file.

The workbench remembers the grades that it has saved on this machine, and those that it has seen
vanish while it was open. It never writes them back unless you ask.
"""

import argparse

from workbench.cli import options
from workbench.cli.output import print_json, print_rows, warn
from workbench.text import count

_COLUMNS = ("query_id", "query", "doc_id", "grade", "in_file")


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    add("--list", action="store_true", help="list the lost grades, and change nothing")
    add("--force", action="store_true", help="also replace grades that were given elsewhere since")
    add("--forget", action="store_true", help="keep the file as it is, and forget the lost grades")
    parser.add_argument("--judge", metavar="NAME", help="the judge whose file it is")
    options.add_format(parser)
    options.add_corpus(parser)
    options.add_judgments(parser)


def main(args: argparse.Namespace) -> int:
    store = options.load_project(args).judgments.open_store()
    lost = store.lost()
    rows = [
        [g.query.id, g.query.text, g.judgment.target, g.judgment.grade, g.current] for g in lost
    ]
    if args.format == "json":
        print_json({"lost": [dict(zip(_COLUMNS, row, strict=True)) for row in rows]})
    elif rows or args.format == "tsv":
        print_rows(args.format, _COLUMNS, rows)
    if not lost:
        warn(f"{store.path} has lost no grades.")
    elif args.forget:
        store.forget_lost()
        warn(f"Forgot {count(len(lost), 'grade')}.")
    elif not args.list:
        wanted = [grade for grade in lost if args.force or not grade.disputed]
        store.apply(*store.restoring(wanted))
        for notice in store.sync():
            warn(notice)
        warn(f"Restored {count(len(wanted), 'grade')} to {store.path}.")
        if left := len(lost) - len(wanted):
            warn(
                f"Left {left:,} that have been graded again elsewhere. --force replaces those too."
            )
    return 0
