"""Records from JSON lines, a JSON array, a single JSON object, or YAML."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from workbench.errors import WorkbenchError
from workbench.formats.limits import (
    DEEP_NESTING,
    LONG_DOCUMENT,
    MAX_DOCUMENT,
    MAX_JSON_OBJECT,
    MAX_NESTED_FIELDS,
    MAX_YAML,
)
from workbench.formats.names import KEY, VALUE, shown
from workbench.formats.records import Record, Records, grouped, is_number
from workbench.formats.textfile import TextFile

# Numbers keep their spelling, so that the ids 1e3 and 1.10 survive.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, strict=False)
_COMMENT_KEY = re.compile(r"_(?:comment|note|readme|about|desc)|\$schema|//", re.IGNORECASE)
_BETWEEN_ITEMS = re.compile(r"[\s,]*")


def is_json(file: TextFile) -> bool:
    """Going by the file's extension, or else by how it starts."""
    named = file.suffix in (".json", ".jsonl", ".ndjson")
    return named or bool(re.match(r'\s*(\[\s*)?\{\s*"', file.head))


def read_json(file: TextFile) -> Iterator[Records]:
    """The file's objects: those on its lines, those in its array, or the one that it is."""
    if re.match(r"\s*\[", file.head):
        return grouped(_array_items(file), lambda: file.done)
    first, _, rest = file.head.lstrip().partition("\n")
    if file.suffix in (".jsonl", ".ndjson") or rest.startswith("{") or not first:
        return _lines(file)
    if first.rstrip().endswith("}") and rest.strip():
        return _lines(file)
    return iter([Records([_whole_object(file)], [1], 1)])


def _whole_object(file: TextFile) -> Record:
    """Its keys may be queries or documents, so none may be lost to a later one."""

    def checked(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        try:
            return _mapping(pairs)
        except ValueError as error:
            raise file.error(f"{error}. Join them, or keep one.") from None

    decoder = json.JSONDecoder(
        parse_float=str, parse_int=str, strict=False, object_pairs_hook=checked
    )
    return _parse(file, file.text(MAX_JSON_OBJECT), 1, decoder)


def _mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Raises ValueError where Python would keep the last of two values in silence."""
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        for key, value in pairs:
            if value != mapping[key] and not _COMMENT_KEY.match(key):
                raise ValueError(f"the key {shown(key)!r} has two values")
    return mapping


def read_yaml(file: TextFile) -> Iterator[Records]:
    """The objects in the file's list, or the one object that it is."""
    try:
        content = parse_yaml(file.text(MAX_YAML))
    except WorkbenchError:
        raise
    except ValueError as error:
        raise file.error(
            f"cannot be read as YAML ({error}). Mend it, or save it as JSON."
        ) from None
    items = content if isinstance(content, list) else [content]
    return grouped((0, _object(file, item, 0)) for item in items)


def parse_yaml(text: str) -> Any:
    """YAML whose values stay text, so that the ids `007` and `no` survive. Raises ValueError."""
    import yaml

    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        # Building the values recurses without a limit, and aliases can multiply them.
        depth = 0
        for event in yaml.parse(text, loader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > 100 or isinstance(event, yaml.AliasEvent):
                raise ValueError("it has an alias, or over 100 levels")
        return _yaml_value(yaml.compose(text, loader))
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).split())[:200]) from None


def _yaml_value(node: Any) -> Any:
    if node is None:
        return None
    if node.id == "mapping":
        if any(key.id != "scalar" for key, _ in node.value):
            raise ValueError("a key is a list or a mapping")
        return _mapping([(key.value, _yaml_value(item)) for key, item in node.value])
    if node.id == "sequence":
        return list(map(_yaml_value, node.value))
    return None if node.value in ("null", "~") else node.value


def tables_within(content: Record, name: str = "") -> Iterator[tuple[str, list[Record]]]:
    """Every way in which one object may hold records, each with the keys that lead there."""
    entries = {
        key: value
        for key, value in content.items()
        if value is not None and not (isinstance(value, str) and _COMMENT_KEY.match(key))
    }
    kinds = {type(value) if isinstance(value, list | dict) else str for value in entries.values()}
    if columns := _as_columns(entries):
        yield name, columns
    if kinds == {dict}:
        yield name, [{**value, KEY: key} for key, value in entries.items()]
    # One query may have a bare id where the others have lists.
    has_objects = any(isinstance(v, list) and dict in map(type, v) for v in entries.values())
    if len(kinds) == 1 or not (dict in kinds or has_objects):
        yield name, [{KEY: key, VALUE: value} for key, value in entries.items()]
    if len(entries) > 30 or name.count(".") > 2:
        return  # these are records, and not the parts of a file
    for key, value in entries.items():
        inner = f"{name}.{key}" if name else key
        if isinstance(value, dict):
            yield from tables_within(value, inner)
        elif isinstance(value, list) and value:
            yield inner, [item if isinstance(item, dict) else {VALUE: item} for item in value]


def lists_within(name: str, rows: Sequence[Record]) -> Iterator[tuple[str, list[Record]]]:
    """The lists of objects inside records, joined. Each object also gets its record's fields."""
    if name.count(".") > 3:
        return
    for key in dict.fromkeys(key for row in rows[:20] for key in row):
        inner: list[Record] = []
        for row in rows:
            items = row.get(key)
            if isinstance(items, list) and len(row) <= MAX_NESTED_FIELDS:
                shared = {other: row[other] for other in row if other != key}
                inner += [{**shared, **item} for item in items if isinstance(item, dict)]
        if inner:
            yield f"{name}.{key}", inner


def _as_columns(entries: Record) -> list[Record]:
    """The rows of an object that has a column for each key, as a data frame is saved."""
    columns = []
    for value in entries.values():
        if isinstance(value, dict) and all(map(str.isdigit, value)):
            value = list(value.values())
        if not isinstance(value, list):
            return []
        columns.append(value)
    if len(columns) < 2 or len(set(map(len, columns))) > 1:
        return []
    if all(isinstance(item, dict) for column in columns for item in column[:1]):
        return []
    return [dict(zip(entries, row, strict=True)) for row in zip(*columns, strict=True)]


def _lines(file: TextFile) -> Iterator[Records]:
    import msgspec

    decoder = msgspec.json.Decoder(dict[str, Any], float_hook=str)
    for first, block in file.blocks():
        rows: list[Any]
        try:
            rows = decoder.decode_lines(block)
        except (ValueError, RecursionError):
            # The slower parser finds the line, and takes the NaN that Python programs write.
            rows = [_parse(file, text, line) for line, text in _filled_lines(block, first)]
        if rows:
            yield Records(rows, (line for line, _ in _filled_lines(block, first)), file.done)


def _filled_lines(block: str, first: int) -> Iterator[tuple[int, str]]:
    yield from (pair for pair in enumerate(block.split("\n"), first) if pair[1].strip())


def _parse(file: TextFile, text: str, line: int, decoder: json.JSONDecoder = _DECODER) -> Record:
    try:
        return _object(file, decoder.decode(text), line)
    except json.JSONDecodeError as error:
        raise file.error(_invalid(error), line + error.lineno - 1) from None
    except RecursionError:
        raise file.error(DEEP_NESTING, line) from None


def _array_items(file: TextFile) -> Iterator[tuple[int, Record]]:
    """Parse an item at a time, so that the array need not fit in memory."""
    pieces = (piece for _, piece in file.pieces())
    text = next(pieces)
    line = 1
    counted = 0  # how far into the text the lines have been counted
    start = text.index("[") + 1
    while True:
        start = _BETWEEN_ITEMS.match(text, start).end()  # type: ignore[union-attr]
        line += text.count("\n", counted, start)
        counted = start
        if text.startswith("]", start):
            if text[start + 1 :].strip() or any(map(str.strip, pieces)):
                raise file.error("there is more after the JSON array. Remove it.", line)
            return
        try:
            item, start = _DECODER.raw_decode(text, start)
        except RecursionError:
            raise file.error(DEEP_NESTING, line) from None
        except json.JSONDecodeError as error:
            cut_short = error.pos > len(text) - 16 or error.msg.startswith("Unterminated")
            if cut_short and len(text) - start > MAX_DOCUMENT:
                raise file.error(LONG_DOCUMENT, line) from None
            if not (cut_short and (more := next(pieces, ""))):
                line += text.count("\n", start, error.pos)
                raise file.error(_invalid(error), line) from None
            text = text[start:] + more
            start = 0
            counted = 0
        else:
            yield line, _object(file, item, line)


def _object(file: TextFile, value: Any, line: int) -> Record:
    if isinstance(value, str) and not is_number(value):
        return {VALUE: value}
    if not isinstance(value, dict):
        raise file.error('expected a JSON object, such as {"id": "1", "text": "..."}.', line)
    return value


def _invalid(error: json.JSONDecodeError) -> str:
    return f"is not valid JSON ({error.msg.removesuffix(' at')}). Mend or remove the record."
