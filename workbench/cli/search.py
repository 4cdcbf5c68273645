"""Print a query's top results. The query is plain text: it has no operators."""

import argparse
from collections.abc import Iterator, Sequence
from typing import Any

from workbench.api.hits import Hit, search, typed_query
from workbench.cli import options
from workbench.cli.output import print_json, print_rows, warn, warn_notes
from workbench.evaluation.systems.setting import SettingSystem
from workbench.ranking.explanation import Explanation, Node, Product, Side, Sum, TermScore, Value
from workbench.ranking.lookalikes import distinctions
from workbench.ranking.ranker import Word, looks_like_syntax
from workbench.report.tables import CellValue
from workbench.settings.setting import Setting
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
    project = options.load_project(args)
    system = options.open_current(project)
    shown = project.shown_fields()
    hits = search(system, text, args.k)
    whys = system.explain(query, [hit.doc_id for hit in hits]) if args.explain else []
    warn_notes([*system.caveats([query]), *system.suggestions()])
    if note := _note(system, text, bool(hits)):
        warn(note)

    decimals = decimals_to_differ((hit.score for hit in hits), least=4)
    if args.format == "json":
        records: list[dict[str, Any]] = [dict(zip(HIT, _row(hit), strict=True)) for hit in hits]
        for record, hit in zip(records, hits if shown else (), strict=False):
            record["fields"] = {name: hit.document.fields.get(name, "") for name in shown}
        for record, why in zip(records, whys, strict=False):
            record |= why.as_dict() | record
        print_json({"query": text, "hits": records, "note": note, **system.as_dict()})
    elif args.format == "tsv" and args.explain:
        pairs = zip(hits, whys, strict=True)
        rows = [[*_row(h), *term] for h, why in pairs for term in _terms(why) or [[""] * len(TERM)]]
        print_rows("tsv", [*HIT, *TERM[:-1], "term_score"], rows)
    elif args.explain:
        for hit, why in zip(hits, whys, strict=True):
            _print_explained(hit, why, decimals, shown)
    elif args.format == "tsv":
        rows = [[*_row(hit), *map(hit.document.brief, shown)] for hit in hits]
        print_rows("tsv", [*HIT, *shown], rows)
    elif hits:
        _print_table(hits, decimals, shown)
    return 0


def _print_table(hits: Sequence[Hit], decimals: int, shown: Sequence[str]) -> None:
    scores = [f"{hit.score:.{decimals}f}" for hit in hits]
    width = max(map(len, scores))
    differences = distinctions((hit.document for hit in hits), shown)
    rows: list[list[CellValue]] = []
    for hit, score in zip(hits, scores, strict=True):
        title = _cut(hit.title, TITLE_WIDTH)
        if difference := differences.get(hit.doc_id):
            title += f" ({difference})"
        fields = [_cut(hit.document.brief(name), TITLE_WIDTH) for name in shown]
        rows.append([hit.rank, score.rjust(width), hit.doc_id, title, *fields])
    header = [name.rjust(width) if name == "score" else name for name in HIT]
    print_rows("table", [*header, *shown], rows)


def _cut(text: str, width: int | None) -> str:
    return f"{text[: width - 1]}…" if width and len(text) > width else text


def _note(system: SettingSystem, text: str, found: bool) -> str:
    """Why the list is empty, and which words were searched as others or took no part."""
    words = system.ranker().words(text)
    replaced = {text[w.start : w.end]: w.searched_as for w in words if w.searched_as}
    unknown = [text[w.start : w.end] for w in words if w.term and w.df == 0 and not w.searched_as]
    notes = [] if found else [_why_no_results(words, system.setting, bool(unknown))]
    if looks_like_syntax(text):
        notes.append("Searched as plain words.")
    notes += [f"Searched {word} as {', '.join(terms)}." for word, terms in replaced.items()]
    if unknown:
        notes.append(f"Not in any document: {', '.join(dict.fromkeys(unknown))}.")
    return " ".join(notes)


def _why_no_results(words: Sequence[Word], setting: Setting, some_unknown: bool) -> str:
    if not words:
        return "No results: the query has no words."
    if not any(word.term for word in words):
        return "No results: the query has only stop words. --setting stop=none keeps them."
    conditions = [key for key in setting.values if key.partition(".")[0] in ("filter", "min_match")]
    if conditions and any(word.df or word.searched_as for word in words):
        return f"No results: nothing that matches passes {' and '.join(conditions)}."
    if some_unknown:
        return "No results."
    return "No results: no searched field holds a word of the query."


def _row(hit: Hit, width: int | None = None) -> list[CellValue]:
    return [hit.rank, hit.score, hit.doc_id, _cut(hit.title, width)]


def _terms(why: Explanation) -> list[list[Any]]:
    return [[vars(term)[name] for name in TERM] for term in why.terms]


def _print_explained(hit: Hit, why: Explanation, decimals: int, shown: Sequence[str]) -> None:
    rank, score, doc_id, title = _row(hit, TITLE_WIDTH)
    fields = "".join(f"  {name}: {hit.document.brief(name)}" for name in shown)
    print(printable(f"{rank}. {score:.{decimals}f}  {doc_id}  {title}{fields}"))
    if why.terms:
        print_rows("table", TERM, _terms(why))
    is_plain_sum = isinstance(why.tree, Sum) and why.tree.parts == why.terms
    if not is_plain_sum or any(term.note for term in why.terms):
        print(*map(printable, _outline(why.tree)), sep="\n")
    lacks = f"; lacks {', '.join(why.missing)}" if why.missing else ""
    if why.note or why.average_length:
        lengths = f"length {why.length:g}, average {why.average_length:.1f}{lacks}"
        print(printable(why.note or lengths))
    print()


def _outline(node: Node, indent: str = "", sign: str = "") -> Iterator[str]:
    """The tree's lines, for a score that is more than the sum of its terms."""
    note = f"  ({node.note})" if isinstance(node, Value | TermScore) and node.note else ""
    yield f"{indent}{sign}{node.score:.4f}  {node.label}{note}"
    if isinstance(node, Side) and node.breakdown:
        yield from _outline(node.breakdown, indent + "    ", "from ")
    operator = {Sum: "+ ", Product: "× "}.get(type(node), "| ")
    for number, part in enumerate(node.parts):
        yield from _outline(part, indent + "  ", operator if number else "  ")
