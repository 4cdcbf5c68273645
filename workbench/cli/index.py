"""Build the index ahead of time. Other commands build it when they need it."""

import argparse

from workbench.cli import options
from workbench.cli.output import print_json, print_rows, progress
from workbench.ranking.embedded import Embedded


def arguments(parser: argparse.ArgumentParser) -> None:
    options.add_format(parser)
    options.add_corpus(parser)


def main(args: argparse.Namespace) -> int:
    with progress("Indexing") as report:
        source = options.load_project(args).open_source(report)
    index = source.index if isinstance(source, Embedded) else None
    counts = {"documents": source.size, "terms": len(index.terms) if index else None}
    about = {"corpus": source.name, "language": source.analyzer.language}
    if args.format == "json":
        skipped = index.skipped if index else {}
        print_json({**about, "fields": source.fields, **counts, "skipped": skipped})
    else:
        row = [*about.values(), ", ".join(source.fields), *counts.values()]
        print_rows(args.format, [*about, "fields", *counts], [row])
    options.warn_skipped(source)
    return 0
