"""Records with named fields: what every container is read into, before any field has a role."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

Record = Mapping[str, Any]

_GROUP_CHARACTERS = 1_000_000
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass
class Records:
    """Consecutive records of one input, about a megabyte of them."""

    rows: Sequence[Record]
    lines: Iterable[int] = ()  # where each row starts; read only to report an error
    done: float = 0  # the fraction of the input that has been read
    source: str | None = None  # the file, where the input has several

    def line_of(self, index: int) -> int | None:
        self.lines = lines = list(self.lines)
        return lines[index] if index < len(lines) else None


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


def encodable(text: str) -> str:
    """Replace halves of surrogate pairs, which JSON can hold and UTF-8 cannot."""
    return _SURROGATE.sub("\ufffd", text)
