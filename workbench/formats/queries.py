"""Queries, from any of the files that people list them in."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.formats import names, roles
from workbench.formats.containers import open_table
from workbench.formats.names import KEY, VALUE, alike, best, choices, listed, shown
from workbench.formats.options import DEFAULTS, ReadOptions
from workbench.formats.query_roles import (
    QueryRoles,
    could_be_queries,
    is_query_list,
    query_roles,
    query_text,
)
from workbench.formats.records import Expected, Record, Table, grouped, is_code, text_of
from workbench.formats.textfile import TextFile
from workbench.formats.topics import is_topics, read_topics
from workbench.judgments.model import Query, new_query_id, query_key
from workbench.judgments.toml import is_toml, read_toml
from workbench.text import encodable, from_cell


def read_queries(path: Path, options: ReadOptions = DEFAULTS) -> dict[str, Query]:
    """The file's queries by id, without grades. One that has no id gets one made from its text."""
    if is_toml(path):
        return {query.id: query.ungraded() for query in read_toml(path).queries.values()}
    table = open_table(path, options, _expected(options))
    if isinstance(table, TextFile):
        table = _own_format(table)
    if not table.sample:
        raise table.error("has no queries. Write one on each line.")
    return _queries(table, options)


def queries_among(tables: Iterable[Table], options: ReadOptions) -> dict[str, Query]:
    """The queries that a file of judgments keeps under a key or in a sheet of their own."""
    fit = _expected(options).fit
    announced = [table for table in tables if is_query_list(table.name) and fit(table)]
    return _queries(max(announced, key=fit), options) if announced else {}


def query_of(table: Table, found: QueryRoles, record: Record) -> Query:
    """The query that a record describes. Its id is "" if the record gives none."""

    def cell(text: str) -> str:
        # Only a table with the text inline is a spreadsheet's, in which a quote guards a formula.
        return from_cell(text) if table.is_sheet and found.text else encodable(text)

    notes = [cell(text_of(record.get(name))) for name in found.notes]
    tags = [tag for name in found.tags for tag in _tags(record.get(name))]
    return Query(
        cell(text_of(record.get(found.id))),
        cell(query_text(record.get(found.text))),
        "\n\n".join(filter(None, notes)),
        tags=tuple(dict.fromkeys(map(cell, tags))),
        answer=cell(text_of(record.get(found.answer))),
    )


def check_same_text(table: Table, query_id: str, first: str, second: str, line: int) -> None:
    if first != second and query_key(first) != query_key(second):
        raise table.error(
            f"the id {shown(query_id)!r} is given to two queries, {shown(first)!r} and "
            f"{shown(second)!r}. Give each its own.",
            line,
        )


def _queries(table: Table, options: ReadOptions) -> dict[str, Query]:
    fields = roles.sample_fields(table)
    found = query_roles(table, fields, options)
    if not found.text:
        texts = [name for name in could_be_queries(table, fields) if name != found.id]
        advice = choices("--query-field", texts) or "a field named query"
        message = f"cannot tell the query among: {listed(fields)}. Add {advice}."
        if table.is_sheet:
            message += " If the first row is not a header, add one."
        raise table.error(message)
    if not best([found.text], [*names.QUERY_TEXTS, "text title value key"]):
        options.tell(f"Read {table.source} (query id: {found.id or 'none'}; query: {found.text}).")
    queries: dict[str, Query] = {}
    for line, record in table.rows():
        query = query_of(table, found, roles.flattened(record))
        if not query.text and not (query.id and query.note):
            raise table.error(f"the query {shown(query.id)!r} has no text. Add it.", line)
        query_id = query.id or new_query_id(query.text)
        first = queries.setdefault(query_id, replace(query, id=query_id))
        check_same_text(table, query_id, first.text, query.text, line)
    return queries


def _own_format(file: TextFile) -> Table:
    """TREC's topics, or a query on each line."""
    if is_topics(file):
        return Table(file.name, grouped(read_topics(file)))
    lines = ((line, {"query": text}) for line, text in file.lines() if text.strip())
    return Table(file.name, grouped(lines))


def _tags(value: object) -> list[str]:
    parts = map(text_of, value) if isinstance(value, list) else re.split("[,;]", text_of(value))
    return [tag for part in parts if (tag := part.strip(" []'\""))]


def _expected(options: ReadOptions) -> Expected:
    def roles_named(cells: list[str]) -> int:
        if alike(cells, options.query_field or ""):
            return 2
        has_text = best(cells, [*names.QUERY_TEXTS, "text title"])
        has_id = best(cells, [names.QUERY_ID, "id"])
        return bool(has_text) + bool(has_id)

    def name_columns(rows: list[list[str]]) -> Sequence[str]:
        if len(rows[0]) == 1:
            return ["query"]
        # The first column is no id if it is the wordier one, as in a log of queries and counts.
        if any(" " in row[0] for row in rows):
            if all(roles.is_grade(row[1]) for row in rows):
                return ["query", "count"]
            if all(is_code(row[1]) for row in rows):
                return ["query", "id"]
        return ["id", "query"]

    def fit(table: Table) -> float:
        """A name such as `queries` counts most, then a usual field, and bare strings least."""
        try:
            text = query_roles(table, roles.sample_fields(table), options).text
        except WorkbenchError:
            return 1  # it has more than one field that could be the query
        is_announced = table.is_named or is_query_list(table.name)
        if text in (KEY, VALUE):
            if is_announced or table.name:
                return 2.5 if is_announced else 0
            return 0.6 if text == VALUE else 0.5
        is_usual = bool(names.ranked([text], names.QUERY_TEXTS))
        return 1 + is_usual + 2 * is_announced if text else 0

    return Expected(roles_named, name_columns, fit, least_cells=1)
