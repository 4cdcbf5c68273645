"""Convert judgments to the format that OUT's extension names.

  .toml         the workbench's own, which holds everything
  .qrels, .txt  TREC qrels
  .tsv          BEIR
  .csv          a sheet with each query's text
  .json         an OpenSearch judgment list

Where the format has no room for the queries, they go in OUT.queries.jsonl.
"""

import argparse
import re
from pathlib import Path

from workbench.cli.output import warn
from workbench.cli.reading import add_files, add_roles, read_options
from workbench.errors import WorkbenchError
from workbench.formats.export import check_target, write_judgments
from workbench.formats.imported import read_raters
from workbench.formats.qrels import read_judgments
from workbench.formats.queries import read_queries
from workbench.text import count


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("source", metavar="IN", type=Path, help="judgments in any format, or a BEIR folder")
    add("target", metavar="OUT", type=Path, help="the file to write")
    add("--queries", metavar="Q", type=Path, help="the text of queries that IN has only ids for")
    add("--force", action="store_true", help="overwrite OUT if it exists")
    add("--each-rater", action="store_true", help="write a TOML file a rater into the folder OUT")
    add("--quepid", action="store_true", help="write a CSV of query,docid,rating for Quepid")
    add_files(parser)
    add_roles(parser, runs=False)


def main(args: argparse.Namespace) -> int:
    options = read_options(args)
    queries = read_queries(args.queries, options) if args.queries else None
    if args.each_rater:
        raters = read_raters(args.source, queries, options)
        files = {args.target / f"{_file_name(name)}.toml": raters[name] for name in raters}
        if len(files) < len(raters):
            raise WorkbenchError("two raters' names make one file name. Rename one.", args.source)
    else:
        read = read_judgments(args.source, queries, options)
        files = {args.target: read}
    for path in files:
        check_target(path, overwrite=args.force)
    for path, judgments in files.items():
        notes = write_judgments(judgments, path, overwrite=args.force, quepid=args.quepid)
        held = judgments.queries.values()
        grades = count(sum(len(query.grades) for query in held), "grade")
        warn(f"Wrote {grades} for {count(len(judgments.judged), 'query', 'queries')} to {path}.")
        if bare := [query.id for query in held if not query.text]:
            notes.append(
                f"No text for {count(len(bare), 'query', 'queries')}, such as {bare[0]!r}. "
                "Give it with --queries."
            )
        for note in notes:
            warn(note)
    return 0


def _file_name(rater: str) -> str:
    return re.sub(r"[^\w-]+", "-", rater).strip("-").lower()[:60] or "rater"
