"""Build the index, and a setting's vectors, ahead of time. Other commands do so when they must."""

import argparse

from workbench.cli import options
from workbench.cli.output import print_json, print_rows, progress
from workbench.progress import quiet
from workbench.ranking.lexical.ranker import LexicalRanker
from workbench.ranking.local import LocalCollection


def arguments(parser: argparse.ArgumentParser) -> None:
    options.add_format(parser)
    options.add_corpus(parser)
    options.add_setting(parser)


def main(args: argparse.Namespace) -> int:
    project = options.load_project(args)
    with progress("Indexing") as report:
        project.engine(report)
    system = options.open_current(project)
    collection = system.collection
    ranker = collection.ranker(system.setting, quiet)
    fields = system.setting.searched
    index = ranker.index if isinstance(ranker, LexicalRanker) else None
    counts = {"documents": collection.size, "terms": len(index.terms) if index else None}
    about = {"corpus": collection.name, "language": system.setting.language}
    if args.format == "json":
        skipped = (
            collection.store.summary.skipped if isinstance(collection, LocalCollection) else {}
        )
        print_json({**about, "fields": fields, **counts, "skipped": skipped})
    else:
        row = [*about.values(), ", ".join(fields), *counts.values()]
        print_rows(args.format, [*about, "fields", *counts], [row])
    options.warn_skipped(collection)
    return 0
