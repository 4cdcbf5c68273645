"""Judgments, written for other tools."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.files import replacing
from workbench.formats.imported import queries_beside
from workbench.formats.names import shown
from workbench.formats.trec import escape, escape_query
from workbench.judgments.model import Judgments, Query, query_key
from workbench.judgments.toml import dumps_toml, is_toml, plain_grade
from workbench.text import to_cell

_LOST_IN_A_CELL = re.compile(r"\A\s|\s\Z|\A\Z|[\t\r\n\0\ufeff]")


def write_judgments(
    judgments: Judgments, path: Path, *, overwrite: bool = False, quepid: bool = False
) -> list[str]:
    """Write the format that the extension names. Returns notes on what it cannot hold."""
    dumps = _FORMATS.get(path.suffix.lower())
    if not dumps:
        raise WorkbenchError(
            "the extension names no format. Use .toml, .qrels or .txt (TREC), .tsv (BEIR), .csv "
            "or .json (OpenSearch).",
            path,
        )
    if quepid:
        if dumps is not _csv:
            raise WorkbenchError("Quepid takes a CSV. End the name with .csv.", path)
        dumps = _quepid
    texts = {path: dumps(judgments)}
    beside = queries_beside(path)
    if dumps not in (dumps_toml, _csv, _quepid):
        texts[beside] = _queries(judgments)
    for target in texts:
        check_target(target, overwrite=overwrite)
    for target, text in texts.items():
        if text or target == path:
            with replacing(target) as file:
                file.write(text.encode())
        else:
            target.unlink(missing_ok=True)  # its text belongs to the judgments that were replaced

    notes = [] if is_toml(path) else list(_losses(judgments, path, dumps))
    if texts.get(beside):
        notes.insert(0, f"The queries are in {beside}. Keep it beside {path.name}.")
    return notes


def check_target(path: Path, *, overwrite: bool) -> None:
    if path.is_dir():
        raise WorkbenchError("is a folder. Name a file.", path)
    if path.exists() and not overwrite:
        raise WorkbenchError("exists already. Choose another name, or add --force.", path)


def _losses(judgments: Judgments, path: Path, dumps: Callable[[Judgments], str]) -> Iterator[str]:
    queries = judgments.queries.values()
    details = [detail for query in queries for detail in query.details.values()]
    grades = set().union(*(query.grades.values() for query in queries))
    lost = {
        "the judge's name": judgments.judge or any("judge" in detail for detail in details),
        "which grades are model-labelled": judgments.model or any(d.get("model") for d in details),
        "notes on grades": any("note" in detail for detail in details),
        "fingerprints of the judged text": any("fingerprint" in detail for detail in details),
        "quoted text": any("quote" in detail for detail in details),
        "the words that find a stretch again": any("anchor" in detail for detail in details),
        "reference answers": any(query.answer for query in queries),
        "tags": dumps is _quepid and any(query.tags for query in queries),
        "the queries' ids and notes": dumps is _quepid,
        "queries with no grades": dumps in (_trec, _beir) and not all(q.grades for q in queries),
    }
    if any(lost.values()):
        yield f"{path.name} cannot hold: {', '.join(what for what in lost if lost[what])}."
    if dumps in (_json, _quepid):
        if twins := len(queries) - len({query_key(query.text) for query in queries}):
            yield f"Queries with the same text become one, which leaves {twins:,} fewer."
    elif dumps is not _csv and any(grade % 1 for grade in grades):
        yield "Some grades are fractions. They are kept, but trec_eval and BEIR need whole numbers."
    if dumps is _trec:
        ids = (name for query in judgments.judged for name in (query.id, *query.grades))
        if name := next((name for name in ids if escape(name) != name), ""):
            yield f"Ids with whitespace are escaped: {shown(name)!r} is {shown(escape(name))}."


def _grades(judgments: Judgments) -> Iterator[tuple[str, str, float]]:
    for query in judgments.queries.values():
        yield from ((query.id, doc, plain_grade(grade)) for doc, grade in query.grades.items())


def _trec(judgments: Judgments) -> str:
    lines = []
    for query in judgments.judged:
        query_id = escape_query(query.id)
        grades = query.grades.items()
        lines += [f"{query_id} 0 {escape(doc)} {plain_grade(grade)}\n" for doc, grade in grades]
    return "".join(lines)


def _beir(judgments: Judgments) -> str:
    rows = ((_id(query_id), _id(doc_id), grade) for query_id, doc_id, grade in _grades(judgments))
    return _table(["query-id", "corpus-id", "score"], rows, "\t")


def _csv(judgments: Judgments) -> str:
    queries = judgments.queries.values()
    has_notes = any(query.note for query in queries)
    has_tags = any(query.tags for query in queries)
    header = ["query_id", "query", "doc_id", "grade"] + ["query_note"] * has_notes
    header += ["query_tags"] * has_tags
    rows = []
    for query in queries:
        start = [to_cell(_id(query.id)), to_cell(query.text)]
        end = [to_cell(query.note)] * has_notes + [to_cell("; ".join(query.tags))] * has_tags
        grades: list[tuple[str, object]]
        grades = [(to_cell(_id(doc)), plain_grade(grade)) for doc, grade in query.grades.items()]
        rows += [(*start, *pair, *end) for pair in grades or [("", "")]]
    text = _table(header, rows, ",")
    return text if text.isascii() else f"\ufeff{text}"  # by which Excel knows UTF-8


def _quepid(judgments: Judgments) -> str:
    """Quepid wants exactly this header. It guards a formula with a space, and not with a quote."""

    def cell(text: str) -> str:
        return f" {text}" if to_cell(text) != text else text

    rows = []
    for query in judgments.queries.values():
        _check_text(query, "Quepid")
        grades: list[tuple[str, object]]
        grades = [(cell(_id(doc)), plain_grade(grade)) for doc, grade in query.grades.items()]
        rows += [(cell(query.text), *pair) for pair in grades or [("", "")]]
    return _table(["query", "docid", "rating"], rows, ",")


def _check_text(query: Query, target: str) -> None:
    if not query.text.strip():
        raise WorkbenchError(
            f"{target} needs each query's text, and {shown(query.id)!r} has none. "
            "Give it with --queries."
        )


def _json(judgments: Judgments) -> str:
    entries = []
    for query in judgments.queries.values():
        _check_text(query, "an OpenSearch judgment list")
        ratings = [{"docId": d, "rating": str(plain_grade(g))} for d, g in query.grades.items()]
        entries.append({"query": query.text, "ratings": ratings})
    content = {"name": "workbench", "type": "IMPORT_JUDGMENT", "judgmentRatings": entries}
    return json.dumps(content, ensure_ascii=False, indent=2) + "\n"


def _queries(judgments: Judgments) -> str:
    records = (
        {"_id": query.id, "text": query.text}
        | ({"note": query.note} if query.note else {})
        | ({"tags": query.tags} if query.tags else {})
        for query in judgments.queries.values()
        if query.text.strip() or query.note or query.tags
    )
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def _table(header: Sequence[str], rows: Iterable[Sequence[object]], separator: str) -> str:
    text = io.StringIO()
    # The writer quotes a carriage return only if its line ending has one.
    csv.writer(text, delimiter=separator).writerows([header, *rows])
    return text.getvalue().replace("\r\n", "\n")


def _id(name: str) -> str:
    if _LOST_IN_A_CELL.search(name):
        raise WorkbenchError(
            f"a table would change the id {shown(name)!r}, because of its whitespace. "
            "Write .qrels or .toml instead."
        )
    return name


_FORMATS = {
    **dict.fromkeys([".qrels", ".txt", ""], _trec),
    ".toml": dumps_toml,
    ".tsv": _beir,
    ".csv": _csv,
    ".json": _json,
}
