"""Pairs that are handed to another judge as JSONL or a sheet, and come back with grades."""

import csv
import io
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError
from workbench.files import replacing
from workbench.formats.containers import open_table
from workbench.formats.grades import GradeValues
from workbench.formats.names import listed, plain
from workbench.formats.options import ReadOptions
from workbench.formats.pair_tables import expected_pairs
from workbench.formats.records import Table, text_of
from workbench.text import encodable, from_cell, to_cell

MAX_CELL = 32_000  # Excel holds 32,767 characters in a cell

_ALWAYS = ("query_id", "query", "doc_id", "grade", "note")
_WIDTHS = {"query": 30, "query_note": 30, "text": 90, "note": 30}


@dataclass(frozen=True)
class HandoutRow:
    """One pair, in the order of the columns. It shows no rank, score or system."""

    query_id: str
    query: str
    query_note: str
    doc_id: str
    text: str = ""
    grade: float | None = None
    note: str = ""  # why the judge gave the grade
    judge: str = ""
    fingerprint: str = ""  # shows on return whether the text is still the same


def check_format(path: Path) -> None:
    if path.suffix.lower() not in _WRITERS:
        raise WorkbenchError(f"the extension names no format. Use {', '.join(_WRITERS)}.", path)


def write_handout(rows: Sequence[HandoutRow], scale: Mapping[int, str], path: Path) -> None:
    """A column that would be empty throughout is left out, unless it is to be filled in."""
    names = [field.name for field in fields(HandoutRow)]
    columns = [name for name in names if name in _ALWAYS or any(getattr(r, name) for r in rows)]
    records = [{name: getattr(row, name) for name in columns} for row in rows]
    data = _WRITERS[path.suffix.lower()](records, scale)
    with replacing(path) as file:
        file.write(data)


def read_handout(path: Path, options: ReadOptions) -> Iterator[tuple[int, HandoutRow]]:
    """The rows that have a grade, each with its line."""
    table = open_table(path, options, expected_pairs(options, is_run=False))
    if not isinstance(table, Table) or not table.sample:
        raise WorkbenchError("has no rows under a header. Give the file that was exported.", path)
    header = list(dict.fromkeys(name for record in table.sample for name in record))
    present = set(map(plain, header))
    if not ({"docid", "grade"} <= present and present & {"queryid", "query"}):
        raise table.error(
            f"needs the columns query_id, doc_id and grade, and has: {listed(header)}."
        )
    grades = GradeValues(table, options)
    guarded = table.is_sheet and path.suffix.lower() != ".xlsx"
    for line, record in table.rows():
        by_name = {plain(name): text_of(value) for name, value in record.items()}
        cells = {field.name: by_name.get(plain(field.name), "") for field in fields(HandoutRow)}
        grade = grades.of(cells.pop("grade"), line)
        if grade is not None:
            texts = {n: encodable(from_cell(c) if guarded else c) for n, c in cells.items()}
            yield line, HandoutRow(grade=grade, **texts)


def _jsonl(records: Sequence[Mapping[str, Any]], scale: Mapping[int, str]) -> bytes:
    # Escapes keep separators such as U+2028 from being read as the ends of lines.
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def _csv(records: Sequence[Mapping[str, Any]], scale: Mapping[int, str], sep: str = ",") -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, delimiter=sep)
    writer.writerow(records[0])
    writer.writerows(map(to_cell, _cells(record)) for record in records)
    content = text.getvalue()
    return content.encode("utf-8" if content.isascii() else "utf-8-sig")  # Excel needs the mark


def _tsv(records: Sequence[Mapping[str, Any]], scale: Mapping[int, str]) -> bytes:
    return _csv(records, scale, "\t")


def _xlsx(records: Sequence[Mapping[str, Any]], scale: Mapping[int, str]) -> bytes:
    """Every cell is typed as text, so Excel neither runs it nor turns the id 007 into 7."""
    from xlsxwriter import Workbook

    data = io.BytesIO()
    with Workbook(data, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet("pairs")
        wrapped = workbook.add_format({"text_wrap": True, "valign": "top"})
        columns = list(records[0])
        for column, name in enumerate(columns):
            sheet.set_column(column, column, _WIDTHS.get(name, 12), wrapped)
        for row, cells in enumerate([columns, *map(_cells, records)]):
            for column, cell in enumerate(cells):
                if cell:
                    sheet.write_string(row, column, cell)
        sheet.freeze_panes(1, 0)
        meanings = "\n".join(f"{grade} = {label}" for grade, label in scale.items())
        choice = {"validate": "list", "source": list(scale), "input_message": meanings[:255]}
        sheet.data_validation(
            1, columns.index("grade"), len(records), columns.index("grade"), choice
        )
    return data.getvalue()


def _cells(record: Mapping[str, Any]) -> list[str]:
    cells = (encodable(text_of(value)).replace("\0", " ") for value in record.values())
    return [cell if len(cell) <= MAX_CELL else f"{cell[:MAX_CELL]}…" for cell in cells]


_WRITERS = {".jsonl": _jsonl, ".csv": _csv, ".tsv": _tsv, ".xlsx": _xlsx}
