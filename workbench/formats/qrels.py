"""Judgments, from any of the files that people keep them in."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from operator import itemgetter
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.formats.corpus import beir_files, first_file
from workbench.formats.jsonfiles import is_json, json_objects, json_text
from workbench.formats.names import (
    DOC_ID,
    ITEM_ID,
    QUERY_ID,
    QUERY_NOTE,
    QUERY_TEXT,
    alike,
    best,
    listed,
    plain,
    shown,
)
from workbench.formats.queries import check_same_text, read_queries
from workbench.formats.queries import is_toml as is_toml
from workbench.formats.records import Record
from workbench.formats.tables import Row, find_table, first_row
from workbench.formats.textfile import TextFile
from workbench.formats.trec import escape, split_lines, unescape
from workbench.judgments.model import Judgments, Query, new_query_id, query_key
from workbench.judgments.toml import plain_grade, read_toml
from workbench.text import from_cell

_KEYS = {
    "query's id": (QUERY_ID, "topic"),
    "query": (QUERY_TEXT,),
    "query's note": (QUERY_NOTE,),
    "document's id": (DOC_ID, ITEM_ID, "doc document", "id url path filename"),
}
_GRADE = "grade rating relevance relevancy rel label judgment judgement"
_GRADE_WORD = re.compile("grade|rating|rater|relevan|label|judg|annotat|assessor|score")
_CONSENSUS = "(final|consensus|gold|majority|average|avg|mean|median)"
_NO_RATER = re.compile(
    f"({_GRADE_WORD.pattern})?{_CONSENSUS}(({_GRADE_WORD.pattern}).*)?|id|rank|position|score"
)


def read_judgments(
    path: Path,
    queries: Mapping[str, Query] | None = None,
    *,
    encoding: str = "utf-8",
    column: str | None = None,
) -> Judgments:
    """Read judgments, or a BEIR folder's. `queries` gives text and notes to ids that lack them."""
    if is_toml(path):
        return _described(read_toml(path), queries or {})
    if path.is_dir() and (files := beir_files(path)):
        path = files[1]
    file = TextFile(path, encoding)
    header, rows = _table(file)
    return _judgments(file, header, rows, _grade_column(file, header, column), path, queries)


def read_raters(
    path: Path, queries: Mapping[str, Query] | None = None, *, encoding: str = "utf-8"
) -> dict[str, Judgments]:
    """Judgments by the name of each rater's column. A consensus, like `final_rating`, is none."""
    if is_toml(path):
        raise WorkbenchError("holds one judge's grades. Give a CSV with a column a rater.", path)
    file = TextFile(path, encoding)
    header, stream = _table(file)
    others, rows = _others(file, header), list(stream)
    numeric = [
        name
        for at, name in enumerate(header)
        if name in others
        and not _NO_RATER.fullmatch(plain(name))
        and any(_grade(row[at]) is not None for _, row in rows)
    ]
    raters = [name for name in numeric if _GRADE_WORD.search(plain(name))] or numeric
    if not raters:
        raise file.error(f"no column holds a rater's grades among: {listed(header)}. Add one.")
    return {
        name: replace(_judgments(file, header, rows, name, path, queries), judge=name)
        for name in raters
    }


def queries_beside(path: Path) -> Path:
    """Where the queries go that a judgments file has no room for."""
    return path.with_name(f"{path.name}.queries.jsonl")


def _companions(path: Path) -> dict[str, Query]:
    found = first_file(path.parent, queries_beside(path).name)
    if not found and (folder := path.absolute().parent).name == "qrels":
        found = first_file(folder.parent, "queries.jsonl")
    return read_queries(found) if found else {}


def _described(judgments: Judgments, known: Mapping[str, Query]) -> Judgments:
    queries = dict(judgments.queries)
    for query_id in queries.keys() & known.keys():
        own, other = queries[query_id], known[query_id]
        queries[query_id] = replace(own, text=own.text or other.text, note=own.note or other.note)
    return replace(judgments, queries=queries)


def _judgments(
    file: TextFile,
    header: list[str],
    rows: Iterable[Row],
    column: str,
    path: Path,
    known: Mapping[str, Query] | None,
) -> Judgments:
    known = _companions(path) if known is None else known
    *about, doc_column = _key_columns(file, header)
    places = [header.index(name) if name else None for name in about]
    query_cells = itemgetter(*(at for at in places if at is not None))
    doc_at, grade_at = header.index(doc_column), header.index(column)
    # Only a table with the text inline is a spreadsheet's, in which a quote guards a formula.
    is_sheet = bool(about[1]) and not is_json(file)
    # Without ids, a query takes the id that the queries file has for the same text.
    ids = {} if about[0] else {query_key(query.text): query.id for query in known.values()}

    queries: dict[str, Query] = {}
    tables: dict[str, dict[str, float]] = {}
    values: dict[str, float | None] = {}
    last, query_id = None, ""
    for line, row in rows:
        if (cells := query_cells(row)) != last:
            last = cells
            named = ["" if at is None else row[at] for at in places]
            query_id, text, note = map(from_cell, named) if is_sheet else named
            if not (query_id or text):
                raise file.error("the row has no query. Repeat the query on each row.", line)
            if not about[0] and text in known and query_key(text) not in ids:
                query_id, text = text, ""
            query_id = query_id or ids.get(query_key(text)) or new_query_id(text)
            grades = tables.setdefault(query_id, {})
            first = queries.get(query_id)
            if first and first.text and text:
                check_same_text(file, query_id, first.text, text, line)
            if first:
                text, note = first.text or text, first.note or note
            queries[query_id] = Query(query_id, text, note, grades)

        doc_id, cell = row[doc_at], row[grade_at]
        if (grade := values.get(cell)) is None:
            if not cell:
                continue
            if (grade := values.setdefault(cell, _grade(cell))) is None:
                raise file.error(
                    f"the grade {shown(cell)!r} is not a number. Write one such as 2 or 0.5.", line
                )
        if not doc_id:
            raise file.error("the row has a grade and no document. Add its id.", line)
        if is_sheet and doc_id[0] == "'":
            doc_id = from_cell(doc_id)
        if grades.setdefault(doc_id, grade) != grade:
            raise file.error(
                f"query {shown(text or query_id)!r} grades {shown(doc_id)!r} both "
                f"{grades[doc_id]} and {grade}. Keep one of them.",
                line,
            )
    if not queries:
        raise file.error("has no judgments. Check that it is the right file.")
    return _described(Judgments(queries), known)


def _grade(cell: str) -> float | None:
    """`0,5` is a half. `1,000` is refused, since it may be one or a thousand."""
    if not re.fullmatch(r"[+-]?(\d+,\d\d?|(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?)", cell):
        return None
    number = float(cell.replace(",", "."))
    return plain_grade(number) if math.isfinite(number) else None


def _key_columns(file: TextFile, header: list[str]) -> list[str]:
    """The columns of the query's id, text and note, and the document's id. "" stands for none."""
    if not _is_header(header):
        raise file.error(
            f"cannot tell the query and the document among: {listed(header)}. "
            "Name the columns query (or query_id), doc_id and grade."
        )
    found = {what: best(header, tiers) for what, tiers in _KEYS.items()}
    for what, names in found.items():
        if len(names) > 1:
            raise file.error(f"cannot tell which of {listed(names)} is the {what}. Rename one.")
    return [names[0] if names else "" for names in found.values()]


def _is_header(names: Sequence[str]) -> bool:
    query_id, text, _, doc_id = (best(names, tiers) for tiers in _KEYS.values())
    return bool((query_id or text) and doc_id)


def _others(file: TextFile, header: list[str]) -> list[str]:
    keys = _key_columns(file, header)
    return [name for name in header if name and name not in keys]


def _grade_column(file: TextFile, header: list[str], column: str | None) -> str:
    others = _others(file, header)
    if column:
        found = [column] if column in others else alike(others, column)
    else:
        worded = [name for name in others if _GRADE_WORD.search(plain(name))]
        found = best(others, [_GRADE]) or worded
    if len(found) != 1:
        fault = f"has no column {column!r}" if column else "cannot tell which column is the grade"
        raise file.error(
            f"{fault}. Choose with `workbench convert --grade-column` from: {listed(others)}."
        )
    return found[0]


def _table(file: TextFile) -> tuple[list[str], Iterable[Row]]:
    """Any of the formats, as a header and numbered rows."""
    if is_json(file):
        records = [(n, record) for n, o in json_objects(file) for record in _ratings(file, o, n)]
        fields = [field for _, record in records[:1000] for field in record.items()]
        nested = {name for name, value in fields if isinstance(value, dict | list)}
        header = [name for name in dict(fields) if name not in nested]
        return header, ((n, [json_text(file, r, name, n) for name in header]) for n, r in records)
    if table := find_table(file, _is_header):
        doc_column = _key_columns(file, table.header)[-1]
        return table.header, table.rows(least=table.header.index(doc_column) + 1)
    if file.suffix == ".csv":
        return first_row(file), ()
    return ["query_id", "doc_id", "grade"], _trec_rows(file)


def _ratings(file: TextFile, content: Record, line: int) -> Iterator[Record]:
    """The rows of an OpenSearch judgment list. Any other object is a row itself."""
    if "judgmentRatings" not in content:
        yield content
        return
    try:
        for entry in content["judgmentRatings"]:
            query = {"query": entry["query"], "doc_id": "", "grade": ""}
            yield query
            for rating in entry["ratings"]:
                row = query | {"doc_id": rating["docId"], "grade": rating["rating"]}
                yield {name: json_text(file, row, name, line) for name in row}
    except (KeyError, TypeError):
        raise file.error(
            'each of judgmentRatings needs a "query" and "ratings", and each rating a "docId" '
            'and a "rating". Add what is missing.'
        ) from None


def _trec_rows(file: TextFile) -> Iterator[Row]:
    width = 0  # four, or three where the file leaves out the unused second field
    for first, block in file.blocks():
        for line, fields in split_lines(block, first, 4):
            if len(fields) > 1 and fields[1].startswith("qid:"):
                raise file.error(
                    "holds SVMrank's or RankLib's features, not qrels. Give judgments with a line "
                    "for each pair: query 0 document grade.",
                    line,
                )
            width = width or (3 if len(fields) == 3 else 4)
            if len(fields) != width:
                raise file.error(
                    "expected TREC qrels (query 0 document grade), or a header above the columns "
                    f"query, doc_id and grade. In qrels, write a space in an id as {escape(' ')}.",
                    line,
                )
            yield line, [unescape(fields[0]), unescape(fields[-2]), fields[-1]]
