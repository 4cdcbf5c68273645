"""Build the index, and a setting's vectors, ahead of time. Other commands do so when they must."""

import argparse

from workbench.cli import options
from workbench.cli.output import print_json, print_rows, progress, warn_notes
from workbench.formats.summary import Summary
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
    if ranker.collection.has_passages:
        counts["passages"] = ranker.collection.size
    about = {"corpus": collection.name, "language": system.setting.language}
    summary = collection.store.summary if isinstance(collection, LocalCollection) else Summary()
    if args.format == "json":
        read = {
            "id_field": summary.id or None,
            "stored_fields": collection.fields,
            "skipped": summary.skipped,
            "skipped_kinds": summary.skipped_kinds,
            "unreadable": summary.unreadable,
        }
        print_json({**about, "fields": fields, **counts, **read})
    else:
        row = [*about.values(), ", ".join(fields), *counts.values()]
        print_rows(args.format, [*about, "fields", *counts], [row])
    if summary.id:
        warn_notes(summary.notes(fields, most_files=len(summary.unreadable)))
    warn_notes(system.suggestions())
    return 0
