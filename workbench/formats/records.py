"""Records with named fields: what every container is read into, before any field has a role."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import chain, repeat
from typing import Any, NamedTuple

from workbench.errors import WorkbenchError

Record = Mapping[str, Any]

_GROUP_CHARACTERS = 1_000_000
_FEWEST_IN_A_SAMPLE = 20
# `1,000` is no number, since it may be one or a thousand.
_NUMBER = re.compile(r"[+-]?(\d+,\d\d?|(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?)")


@dataclass
class Records:
    """Consecutive records of one input, about a megabyte of them."""

    rows: Sequence[Record]
    lines: Iterable[int] = ()  # where each row starts; read only to report an error
    done: float = 0  # the fraction of the input that has been read
    source: str | None = None  # the file, where the input has several

    def line_of(self, index: int) -> int | None:
        lines = list(self.lines)
        self.lines = lines  # an iterator could be read only once
        return lines[index] if index < len(lines) else None


class Table:
    """The records of a file, or of one of its sheets or keys. They can be read only once."""

    is_sheet = False  # whether every record has every field, as text

    def __init__(self, source: str, groups: Iterable[Records], name: str = ""):
        self.source = source
        self.name = name  # of the sheet or key, or "" for the whole file
        self.others: list[Table] = []  # the file's other tables
        self.is_named = False  # whether the user chose it by its name
        rest = (records for records in groups if records.rows)
        first = next(rest, None)
        # Roles cannot be told from a few records, such as those of a small first shard.
        while first and len(first.rows) < _FEWEST_IN_A_SAMPLE and (second := next(rest, None)):
            lines = chain(first.lines, second.lines) if first.source == second.source else ()
            shard = first.source if first.source == second.source else None
            first = Records([*first.rows, *second.rows], lines, second.done, shard)
        self.sample = first.rows if first else []  # to tell the roles by
        self.groups = chain([first] if first else [], rest)

    def rows(self) -> Iterator[tuple[int, Record]]:
        """Each record with its line, which is 0 where the container has no lines."""
        for records in self.groups:
            self.source = records.source or self.source
            yield from zip(chain(records.lines, repeat(0)), records.rows, strict=False)

    def error(self, message: str, line: int | None = None) -> WorkbenchError:
        return WorkbenchError(message, self.source, line)


class Cells(NamedTuple):
    """The rows of a sheet, each with its line and with a cell for each of the columns' names."""

    names: Sequence[str]
    rows: Iterator[tuple[int, list[str]]]

    def record(self, cells: list[str]) -> Record:
        record = dict(zip(self.names, cells, strict=True))
        record.pop("", None)  # a data frame's row numbers, or a spreadsheet's spare column
        return record

    def records(self) -> Iterator[tuple[int, Record]]:
        return ((line, self.record(cells)) for line, cells in self.rows)


class Sheet(Table):
    """The rows of a CSV, a TSV or a spreadsheet."""

    is_sheet = True

    def __init__(
        self, source: str, cells: Cells, name: str = "", done: Callable[[], float] = lambda: 0
    ):
        super().__init__(source, grouped(cells.records(), done), name)
        self._rest = cells

    def rows(self) -> Iterator[tuple[int, Record]]:
        """After the sample, the rows need not be grouped, which would take a third of the time."""
        sample, rest = self.sample_and_rest()
        return chain(sample, rest.records())

    def sample_and_rest(self) -> tuple[Iterator[tuple[int, Record]], Cells]:
        """In place of `rows`, for a reader that can do without a record for most of them."""
        first = next(self.groups, Records([]))
        return zip(first.lines, first.rows, strict=True), self._rest


@dataclass(frozen=True)
class Expected:
    """What a reader is looking for, by which a container finds the header and the right table."""

    roles_named: Callable[[list[str]], int]  # by a row; with two it is surely the header
    name_columns: Callable[[list[list[str]]], Sequence[str]]  # for rows that have no header
    fit: Callable[[Table], float]  # the table that fits best is read, and 0 is no fit
    least_cells: int | None = None  # of a row that ends early, or None if none may
    reads_lines: bool = False  # whether the reader has a format of its own for a bare TSV


def grouped(
    records: Iterable[tuple[int, Record]], done: Callable[[], float] = lambda: 0
) -> Iterator[Records]:
    """Group records that come one by one, each with its line. `done` tells the progress."""
    rows: list[Record] = []
    lines: list[int] = []
    size = 0
    for line, row in records:
        rows.append(row)
        lines.append(line)
        try:
            size += 100 + sum(map(len, row.values()))
        except TypeError:  # not every value is text
            size += 100 + sum([len(value) if type(value) is str else 100 for value in row.values()])
        if size > _GROUP_CHARACTERS:
            yield Records(rows, lines, done())
            rows = []
            lines = []
            size = 0
    if rows:
        yield Records(rows, lines, 1)


def text_of(value: object, separator: str = ", ") -> str:
    """Any value as text. A list's items are joined, and a missing value is ""."""
    if isinstance(value, str):
        return value
    if type(value) is list and set(map(type, value)) == {str}:
        return separator.join(filter(None, value))
    if hasattr(value, "tolist"):  # numpy's arrays and scalars, from a data frame
        value = value.tolist()
    if isinstance(value, list | tuple):
        return separator.join([text for item in value if (text := text_of(item, separator))])
    if isinstance(value, Mapping):
        return "; ".join(f"{key}: {text_of(item)}" for key, item in value.items())
    if isinstance(value, bool):
        return "true" if value else "false"
    if value is None or isinstance(value, bytes):
        return ""
    text = value.isoformat() if isinstance(value, date) else str(value)
    return "" if text in ("nan", "NaT", "<NA>") else text  # a data frame's blanks


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def is_code(text: str) -> bool:
    """Whether a text is one word with a digit in it, as many ids and dates are."""
    return " " not in text and text.isascii() and any(map(str.isdigit, text))


def is_number(value: object) -> bool:
    """Whether a value is a number, or text that spells one. `0,5` is a half."""
    return not isinstance(value, list | dict) and bool(_NUMBER.fullmatch(text_of(value).strip()))
