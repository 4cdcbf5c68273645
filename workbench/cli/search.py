"""Print a query's top results. The query is plain text: it has no operators."""

import argparse
from collections.abc import Iterator
from typing import Any

from workbench.api import Hit, search, typed_query
from workbench.cli import options
from workbench.cli.output import print_json, print_rows, warn, warn_notes
from workbench.ranking.explanation import Explanation, Node, Product, Side, Sum, Value
from workbench.ranking.ranker import Ranker
from workbench.report.tables import Cell
from workbench.text import decimals_to_differ, printable

HIT = ("rank", "score", "doc_id", "title")
TERM = ("term", "count", "tf", "df", "idf", "length_factor", "saturation", "score")
TITLE_WIDTH = 60


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("query", metavar="QUERY", nargs="+")
    add("-k", metavar="N", type=options.positive, default=10, help="results (default: 10)")
    add("--explain", action="store_true", help="break each score down by term")
    options.add_format(parser)
    options.add_corpus(parser)
    options.add_setting(parser)


def main(args: argparse.Namespace) -> int:
    text = " ".join(args.query)
    query = typed_query(text)
    system = options.open_current(options.load_project(args))
    hits = search(system, text, args.k)
    whys = system.explain(query, [hit.doc_id for hit in hits]) if args.explain else []
    warn_notes(system.caveats([query]))
    if note := _note(system.ranker(), text, bool(hits)):
        warn(note)

    decimals = decimals_to_differ((hit.score for hit in hits), least=4)
    if args.format == "json":
        records = [dict(zip(HIT, _row(hit), strict=True)) for hit in hits]
        for record, why in zip(records, whys, strict=False):
            record |= why.as_dict() | record
        print_json({"query": text, "hits": records, "note": note, **system.as_dict()})
    elif args.format == "tsv" and args.explain:
        pairs = zip(hits, whys, strict=True)
        rows = [[*_row(h), *term] for h, why in pairs for term in _terms(why) or [[""] * len(TERM)]]
        print_rows("tsv", [*HIT, *TERM[:-1], "term_score"], rows)
    elif args.explain:
        for hit, why in zip(hits, whys, strict=True):
            _print_explained(hit, why, decimals)
    elif args.format == "tsv":
        print_rows("tsv", HIT, [_row(hit) for hit in hits])
    elif hits:
        scores = [f"{hit.score:.{decimals}f}" for hit in hits]
        width = max(map(len, scores))
        rows = [_row(hit, TITLE_WIDTH) for hit in hits]
        for row, score in zip(rows, scores, strict=True):
            row[HIT.index("score")] = score.rjust(width)
        print_rows("table", [name.rjust(width) if name == "score" else name for name in HIT], rows)
    return 0


def _note(ranker: Ranker, text: str, found: bool) -> str:
    """Why the list is empty, or which words took no part in it."""
    words = ranker.words(text)
    unknown = ", ".join(dict.fromkeys(text[w.start : w.end] for w in words if w.term and w.df == 0))
    if found:
        return unknown and f"Not in any document: {unknown}."
    if not words:
        return "No results: the query has no words."
    if not any(word.term for word in words):
        return "No results: the query has only stop words. --language none keeps them."
    if unknown:
        return f"No results. Not in any document: {unknown}."
    return "No results: no searched field holds a word of the query."


def _row(hit: Hit, width: int | None = None) -> list[Cell]:
    title = f"{hit.title[: width - 1]}…" if width and len(hit.title) > width else hit.title
    return [hit.rank, hit.score, hit.doc_id, title]


def _terms(why: Explanation) -> list[list[Any]]:
    return [[vars(term)[name] for name in TERM] for term in why.terms]


def _print_explained(hit: Hit, why: Explanation, decimals: int) -> None:
    rank, score, doc_id, title = _row(hit, TITLE_WIDTH)
    print(printable(f"{rank}. {score:.{decimals}f}  {doc_id}  {title}"))
    if why.terms:
        print_rows("table", TERM, _terms(why))
    if not (isinstance(why.tree, Sum) and why.tree.parts == why.terms):
        print(*map(printable, _outline(why.tree)), sep="\n")
    lacks = f"; lacks {', '.join(why.missing)}" if why.missing else ""
    if why.note or why.average_length:
        lengths = f"length {why.length:g}, average {why.average_length:.1f}{lacks}"
        print(printable(why.note or lengths))
    print()


def _outline(node: Node, indent: str = "", sign: str = "") -> Iterator[str]:
    """The tree's lines, for a score that is more than the sum of its terms."""
    note = f"  ({node.note})" if isinstance(node, Value) and node.note else ""
    yield f"{indent}{sign}{node.score:.4f}  {node.label}{note}"
    if isinstance(node, Side) and node.breakdown:
        yield from _outline(node.breakdown, indent + "    ", "from ")
    operator = {Sum: "+ ", Product: "× "}.get(type(node), "| ")
    for number, part in enumerate(node.parts):
        yield from _outline(part, indent + "  ", operator if number else "  ")
