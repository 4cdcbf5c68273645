"""JSON lines, a JSON array, and a single JSON object."""

import json
import re
from collections.abc import Iterator
from typing import Any

from workbench.formats.limits import DEEP_NESTING, LONG_DOCUMENT, MAX_DOCUMENT, MAX_JSON_OBJECT
from workbench.formats.records import Record, Records, encodable, grouped, text_of
from workbench.formats.textfile import TextFile

# Numbers keep their spelling, so that the ids 1e3 and 1.10 survive.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, strict=False)
_BETWEEN_ITEMS = re.compile(r"[\s,]*")


def is_json(file: TextFile) -> bool:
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
    return iter([Records([_parse(file, file.text(MAX_JSON_OBJECT), 1)], [1], 1)])


def json_objects(file: TextFile) -> Iterator[tuple[int, Record]]:
    """The file's objects one by one, each with its line."""
    for records in read_json(file):
        lines = iter(records.lines)
        yield from ((next(lines, 0), row) for row in records.rows)


def json_text(file: TextFile, record: Record, name: str, line: int) -> str:
    """One value as text, which is "" if it is absent or null."""
    value = record.get(name)
    text = text_of(value)
    if isinstance(value, list | dict) or not (text.isascii() or text == encodable(text)):
        raise file.error(f"the field {name!r} does not hold text or a number. Mend it.", line)
    return text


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


def _parse(file: TextFile, text: str, line: int) -> Record:
    try:
        return _object(file, _DECODER.decode(text), line)
    except json.JSONDecodeError as error:
        raise file.error(_invalid(error), line + error.lineno - 1) from None
    except RecursionError:
        raise file.error(DEEP_NESTING, line) from None


def _array_items(file: TextFile) -> Iterator[tuple[int, Record]]:
    """Parse an item at a time, so that the array need not fit in memory."""
    pieces = (piece for _, piece in file.pieces())
    text = next(pieces)
    line, counted, start = 1, 0, text.index("[") + 1
    while True:
        start = _BETWEEN_ITEMS.match(text, start).end()  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, start), start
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
            text, start, counted = text[start:] + more, 0, 0
        else:
            yield line, _object(file, item, line)


def _object(file: TextFile, value: Any, line: int) -> Record:
    if not isinstance(value, dict):
        raise file.error('expected a JSON object, such as {"id": "1", "text": "..."}.', line)
    return value


def _invalid(error: json.JSONDecodeError) -> str:
    return f"is not valid JSON ({error.msg.removesuffix(' at')}). Mend or remove the record."
