"""Queries, from any of the files that people list them in."""

import re
from collections.abc import Iterator
from pathlib import Path

from workbench.formats.jsonfiles import is_json, json_objects, json_text
from workbench.formats.names import DOC_ID, QUERY_ID, QUERY_NOTE, QUERY_TEXT, best, listed, shown
from workbench.formats.records import Record
from workbench.formats.tables import find_table, first_row, headerless, is_table
from workbench.formats.textfile import TextFile
from workbench.formats.topics import is_topics, read_topics
from workbench.judgments.model import Query, new_query_id, query_key
from workbench.judgments.toml import read_toml
from workbench.text import from_cell

_IDS = (QUERY_ID, "id", "num number")
_TEXTS = (QUERY_TEXT, "text", "title")
_NOTES = ("description desc", QUERY_NOTE, "narr note notes")


def is_toml(path: Path) -> bool:
    return path.suffix.lower() == ".toml"


def read_queries(path: Path, encoding: str = "utf-8") -> dict[str, Query]:
    """The file's queries by id, without grades. One that has no id gets one made from its text."""
    if is_toml(path):
        return {q.id: Query(q.id, q.text, q.note) for q in read_toml(path).queries.values()}
    file = TextFile(path, encoding)
    queries: dict[str, Query] = {}
    for line, record in _records(file):
        query = _query(file, record, line)
        first = queries.setdefault(query.id, query)
        check_same_text(file, query.id, first.text, query.text, line)
    if not queries:
        raise file.error("has no queries. Write one on each line.")
    return queries


def check_same_text(file: TextFile, query_id: str, first: str, second: str, line: int) -> None:
    if first != second and query_key(first) != query_key(second):
        raise file.error(
            f"the id {shown(query_id)!r} is given to two queries, {shown(first)!r} and "
            f"{shown(second)!r}. Give each its own.",
            line,
        )


def _query(file: TextFile, record: Record, line: int) -> Query:
    def cells(*tiers: str) -> list[str]:
        return [json_text(file, record, name, line) for name in best(record, tiers)]

    ids, texts = set(cells(*_IDS)), set(cells(*_TEXTS))
    if len(ids) > 1 or len(texts) != 1:
        raise _unclear(file, list(record), line)
    # Beside a document's id, a description is the document's.
    tiers = [QUERY_NOTE] if best(record, [DOC_ID]) else _NOTES
    note = "\n\n".join(filter(None, (cell for tier in tiers for cell in cells(tier))))
    query_id, text = next(iter(ids), ""), texts.pop().strip()
    if not text and not (query_id and note):
        raise file.error(f"the query {shown(query_id)!r} has no text. Add it.", line)
    return Query(query_id or new_query_id(text), text, note)


def _records(file: TextFile) -> Iterator[tuple[int, Record]]:
    if is_json(file):
        return json_objects(file)
    if is_topics(file):
        return read_topics(file)
    if not is_table(file):
        return ((line, {"query": text}) for line, text in file.lines() if text.strip())
    # The row `q7, keywords` is a query, not a header.
    table = find_table(file, lambda row: bool(best(row, _TEXTS)) and not re.search(r"\d", row[0]))
    if table:
        records = table.records(least=1)
        return ((n, {name: from_cell(row[name]) for name in row}) for n, row in records)
    if file.suffix == ".csv":
        raise _unclear(file, first_row(file))
    return headerless(file, [("id", "query")])


def _unclear(file: TextFile, names: list[str], line: int | None = None) -> Exception:
    return file.error(
        f"cannot tell the query and its id among: {listed(names)}. "
        "Name one field or column query, and at most one query_id.",
        line,
    )
