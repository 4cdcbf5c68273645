"""Records as columns of text, with nested objects flattened to names like `metadata.source`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, filterfalse
from typing import Any

from workbench.formats.limits import MAX_FIELDS, MAX_NESTED_FIELDS
from workbench.formats.names import TEXTS, TITLES, plain
from workbench.formats.records import Record, text_of
from workbench.text import encodable

Columns = dict[str, list[str]]

# The newline tells the items of a list from the commas within an item.
LIST_SEPARATOR = ",\n"

_NUMBER = r"[-+]?\d+\.?\d*(?:[eE][-+]?\d+)?"
_NUMBERS = re.compile(rf"\[?\s*(?:{_NUMBER}[,\s]+){{31}}{_NUMBER}")
_VECTOR_NAME = re.compile("embedding|vector|^emb$|^vec$")
_DEEPEST = 6


class Flattener:
    """Turns each group of a corpus's records into columns, under names that stay the same."""

    def __init__(self) -> None:
        self.left_out: dict[str, str] = {}  # the reason, by the field's name
        self.lists: set[str] = set()  # fields that hold lists of short items, such as tags
        self._names: dict[str, str] = {}  # the stored name, by the records' spelling
        self._unflattened: set[str] = set()

    def columns(self, rows: Sequence[Record]) -> Columns:
        columns: Columns = {}
        for key, values, kinds in self._flatten(rows, ""):
            name = self._names.get(key) or self._admit(key, values)
            if not name:
                continue
            texts = _texts(values, kinds)
            if name in columns:  # some records have `Title`, and others `title`
                pairs = zip(columns[name], texts, strict=True)
                texts = ["\n".join(filter(None, pair)) for pair in pairs]
            columns[name] = texts
        return columns

    def _flatten(
        self, rows: Sequence[Record], prefix: str
    ) -> Iterator[tuple[str, list[Any], set[type]]]:
        """Each field's name, its values, and the types among them."""
        for key in dict.fromkeys(chain.from_iterable(rows)):
            name = f"{prefix}{key}"
            if name in self.left_out:
                continue
            values = [row.get(key) for row in rows]
            kinds = set(map(type, values))
            if kinds <= {dict, list, type(None)} and not any(values):
                continue  # such as the empty `metadata` of every record in BEIR
            objects = [] if kinds <= {str, int, type(None)} else list(map(_as_object, values))
            if not any(objects) or self._stays_whole(name, objects):
                yield name, values, kinds
                continue
            yield from self._flatten(objects, f"{name}.")
            others = [None if found else v for v, found in zip(values, objects, strict=True)]
            if any(others):
                yield name, others, set(map(type, others))

    def _stays_whole(self, name: str, objects: list[Record]) -> bool:
        """An object with very many keys, such as a count for each word, is data and no record."""
        keys = set(chain.from_iterable(objects))
        if len(keys) > MAX_NESTED_FIELDS or name.count(".") >= _DEEPEST:
            self._unflattened.add(name)
        return name in self._unflattened

    def _admit(self, key: str, values: list[Any]) -> str:
        """The name under which to store a field that is new, or "" to leave it out."""
        is_usual = plain(key) in TITLES + TEXTS
        example = next((value for value in values if text_of(value)), None)
        if example is None and not is_usual:
            return ""  # nothing to store yet, and nothing to tell its kind by
        if not is_usual and _is_vector(key, example):
            self.left_out[key] = "vectors"
            return ""
        if not is_usual and len(self._names) >= MAX_FIELDS:
            self.left_out[key] = f"past the limit of {MAX_FIELDS} fields"
            return ""
        name = encodable(key.lower() if is_usual else key)
        if isinstance(example, list | tuple) and max(len(text_of(v)) for v in example) < 80:
            self.lists.add(name)
        self._names[key] = name
        return name


def _as_object(value: object) -> Record:
    """A nested object, or a list of objects as one object of lists. Anything else is empty."""
    if isinstance(value, list) and value and isinstance(value[0], dict):
        items = [item for item in value if isinstance(item, dict)]
        keys = dict.fromkeys(chain.from_iterable(items))
        return {key: [item.get(key) for item in items] for key in keys}
    return value if isinstance(value, Mapping) else {}


def _is_vector(name: str, value: object) -> bool:
    text = text_of(value)[:2000]
    if _VECTOR_NAME.search(plain(name)):
        return bool(re.match(rf"\[?\s*{_NUMBER}[,\s]+{_NUMBER}", text) or isinstance(value, dict))
    return bool(_NUMBERS.match(text))


def _texts(values: list[Any], kinds: set[type]) -> list[str]:
    if kinds == {int}:
        return list(map(str, values))
    texts = values if kinds == {str} else [text_of(v, LIST_SEPARATOR) for v in values]
    try:
        for text in filterfalse(str.isascii, texts):
            text.encode()
    except UnicodeEncodeError:
        return list(map(encodable, texts))
    return texts
