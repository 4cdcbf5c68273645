"""Records with named fields, and the choice of their id and text."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, filterfalse
from typing import Any

from workbench.errors import WorkbenchError
from workbench.formats.limits import LONG_DOCUMENT, MAX_DOCUMENT
from workbench.formats.names import CORPUS_IDS, TEXTS, TITLES, alike, best, listed, plain, shown

Record = Mapping[str, Any]

_USUAL = (*TITLES, *TEXTS)
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass
class Records:
    """Consecutive records of one input."""

    rows: Sequence[Record]
    lines: Iterable[int] = ()  # of the rows; walked only to report an error
    done: float = 0


def gathered(records: Iterable[tuple[int, Record]], source: Any = None) -> Iterator[Records]:
    """Group numbered records by the megabyte. `source.done` tells how far they have come."""
    rows, lines, size = [], [], 0
    for line, row in records:
        rows.append(row)
        lines.append(line)
        size += 100 + sum([len(value) if type(value) is str else 100 for value in row.values()])
        if size > 1_000_000:
            yield Records(rows, lines, source.done if source else 0)
            rows, lines, size = [], [], 0
    if rows:
        yield Records(rows, lines, 1)


def text_of(value: object) -> str | None:
    """A value as text, or None if it has too much structure for that."""
    if isinstance(value, str):
        return value
    if hasattr(value, "tolist"):  # numpy's arrays and scalars, from a data frame
        value = value.tolist()
    items = value if isinstance(value, list | tuple) else [value]
    if any(isinstance(item, Mapping | list | tuple | set | bytes) for item in items):
        return None
    # NaN, which differs from itself, is a data frame's blank.
    return ", ".join(str(item) for item in items if item is not None and item == item)


def encodable(text: str) -> str:
    """Replace halves of surrogate pairs, which JSON can hold and UTF-8 cannot."""
    return _SURROGATE.sub("\ufffd", text)


class Columns:
    """Picks the id and the text fields from each group of a corpus's records."""

    def __init__(self, source: str | None, id_field: str | None, fields: Sequence[str]):
        self._source = source
        self._id_field = id_field
        self._fields = list(fields)
        self._seen: dict[str, None] = {}
        self._found: set[str] = set()
        self._only: list[str] = []

    def pick(self, records: Records) -> tuple[list[str], dict[str, list[str]]]:
        keys = dict.fromkeys(chain.from_iterable(records.rows))
        names = [key for key in keys if isinstance(key, str)]
        self._seen.update(dict.fromkeys(names))
        id_field = self._id_field = self._id_field or self._usual_id(records, names)
        ids = self._column(records, _keys_for(id_field, names, records.rows), is_id=True)
        if not all(map(str.strip, ids)):
            problem = f"a document has no {id_field}. Give it one, or choose another --id-field"
            index = [doc_id.strip() for doc_id in ids].index("")
            raise self._error(f"{problem} from: {listed(self._seen)}.", records, index)

        if self._fields:
            chosen = {name: _keys_for(name, names, records.rows) for name in self._fields}
        else:
            chosen = self._usual_fields(names, id_field)
        fields = {name: self._column(records, chosen[name]) for name in chosen}
        self._found.update(name for name in chosen if chosen[name])
        if sum(max(map(len, column)) for column in fields.values()) > MAX_DOCUMENT:
            for index, texts in enumerate(zip(*fields.values(), strict=True)):
                if sum(map(len, texts)) > MAX_DOCUMENT:
                    raise self._error(LONG_DOCUMENT, records, index)
        return ids, fields

    def finish(self) -> None:
        """Refuse a corpus in which the fields never turned up."""
        choice = f"Choose with --field from: {listed(self._seen)}."
        missing = [name for name in self._fields if name not in self._found]
        if self._seen and missing:
            raise WorkbenchError(
                f"no document has the field {missing[0]!r}. {choice}", self._source
            )
        if self._seen and not self._found:
            raise WorkbenchError(f"cannot tell which fields hold the text. {choice}", self._source)

    def _usual_id(self, records: Records, names: list[str]) -> str:
        found = best(names, CORPUS_IDS) or [n for n in names if re.search(r"[ _-][iI][dD]$|Id$", n)]
        values = ({text_of(row[name]) for name in found if name in row} for row in records.rows)
        if not found or any(len(differing) > 1 for differing in values):
            raise WorkbenchError(
                f"cannot tell which field is the id. Choose with --id-field from: {listed(names)}.",
                self._source,
            )
        return found[0]

    def _usual_fields(self, names: list[str], id_field: str) -> dict[str, list[str]]:
        usual = [name for name in names if plain(name) in _USUAL]
        others = [name for name in names if not alike([name], id_field)]
        if not usual and not self._found and len(others) == 1:
            self._only = others
        chosen: dict[str, list[str]] = {}
        for name in [*sorted(usual, key=lambda name: _USUAL.index(plain(name))), *self._only]:
            chosen.setdefault(name.lower(), []).append(name)
        return chosen

    def _column(self, records: Records, keys: list[str], *, is_id: bool = False) -> list[str]:
        """The texts under one name, which the records may spell in several ways."""
        columns = [self._texts(records, key, is_id) for key in keys] or [[""] * len(records.rows)]
        if len(columns) == 1:
            return columns[0]
        return ["\n".join(filter(None, texts)) for texts in zip(*columns, strict=True)]

    def _texts(self, records: Records, key: str, is_id: bool) -> list[str]:
        rows = records.rows
        texts = [_nested(r, key) for r in rows] if "." in key else [r.get(key, "") for r in rows]
        if set(map(type, texts)) != {str}:
            texts = [None if is_id and isinstance(v, list | bool) else text_of(v) for v in texts]
            if None in texts:
                raise self._error(
                    f"the field {key!r} does not hold {'an id' if is_id else 'text'}. Choose "
                    f"with {'--id-field' if is_id else '--field'}; {key}.NAME reaches inside it.",
                    records,
                    texts.index(None),
                )
        try:
            for text in filterfalse(str.isascii, texts):
                text.encode()
        except UnicodeEncodeError:
            if is_id:
                problem = f"the id {shown(text)!r} is not valid Unicode. Rename the document."
                raise self._error(problem, records, texts.index(text)) from None
            return [encodable(text) for text in texts]
        return texts

    def _error(self, message: str, records: Records, index: int) -> WorkbenchError:
        lines = list(records.lines)
        return WorkbenchError(message, self._source, lines[index] if index < len(lines) else None)


def _keys_for(wanted: str, names: list[str], rows: Sequence[Record]) -> list[str]:
    """The records' spellings of a name. Where one record has two, only the exact one is meant."""
    keys = alike(names, wanted)
    if len(keys) > 1 and any(sum(key in row for key in keys) > 1 for row in rows):
        return [wanted] if wanted in keys else keys[:1]
    if not keys and "." in wanted and any(_nested(row, wanted) is not None for row in rows):
        return [wanted]
    return keys


def _nested(row: Record, path: str) -> Any:
    """The value of `metadata.source`."""
    if path in row:
        return row[path]
    value: Any = row
    for key in path.split("."):
        value = value.get(key) if isinstance(value, Mapping) else None
    return value
