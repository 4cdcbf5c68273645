"""Entries that give a text, or offsets, in place of a document's id or beside it."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from workbench.formats import names
from workbench.formats.cells import parsed_cell
from workbench.formats.document_roles import looks_like_ids
from workbench.formats.names import first_of, plain, words
from workbench.formats.records import Record, as_list, text_of
from workbench.formats.roles import Samples, filled
from workbench.text import encodable

_STARTS = "startindex startcharidx startchar charstart startoffset"
_ENDS = "endindex endcharidx endchar charend endoffset"
_TEXTS = ("content text pagecontent chunktext quote excerpt", "chunk passage snippet context")
_QUOTED = {"context", "quote", "excerpt", "evidence"}
_MAY_BE_QUOTED = {"chunk", "passage", "snippet", "text", "reference", "result", "document", "doc"}
_RELEVANT = {"reference", "references", "relevant", "expected", "gold", "golden", "truth"}
_RETRIEVED = {"retrieved", "retrieval", "results", "returned"}
# Where Chroma and DeepEval say which file is quoted, and where RAGAS has an answer, however short.
_BESIDE_QUOTES = ("corpusid", "sourcefile", "reference", "groundtruth")
_HOP = re.compile(r"\A<\d+-hop>\s*")  # RAGAS puts this before each context of a multi-hop question
_BAR = re.compile(r"(?<=[^\s:-])\|(?=[^\s:-])")  # DeepEval's separator, and not a table's rule


class Quoted(NamedTuple):
    """What an entry says of its text. It may give the text, or the offsets, or both."""

    text: str = ""
    source: str = ""
    start: int | None = None
    end: int | None = None
    id: str = ""  # what the entry calls itself


def quote_field(fields: Samples, with_ids: Sequence[str], *, is_run: bool) -> str:
    """The field that quotes the documents, or "". Ids come first, unless they only say where."""
    cues = _RETRIEVED if is_run else _RELEVANT
    against = {"id", "ids", "not", "negative", "negatives"} | (_RELEVANT if is_run else _RETRIEVED)
    choices = []
    for name, values in fields.items():
        parts = words(name)
        nouns = {part.removesuffix("s") for part in parts}
        is_named = nouns & _QUOTED or (nouns & _MAY_BE_QUOTED and parts & cues)
        is_possible = is_named and plain(name) != "reference" and not parts & against
        if is_possible and holds_quotes(sample_of(values)):
            choices.append((not parts & cues, name))
    has_ids = any(plain(name) not in _BESIDE_QUOTES for name in with_ids)
    return min(choices)[1] if choices and not has_ids else ""


def sample_of(values: list[Any]) -> list[Any]:
    return [parsed_cell(value) for value in filled(values)[:200]]


def holds_quotes(values: list[Any]) -> bool:
    entries = filled(entry for value in values for entry in as_list(value))
    if entries and all(isinstance(entry, dict) for entry in entries):
        return not looks_like_ids(entries) and all(described(entry).text for entry in entries)
    texts = [entry for entry in entries if isinstance(entry, str)]
    wordy = sum(" " in text or not text.isascii() for text in texts)
    return 2 * wordy > len(entries)


def entries_of(value: Any, *, is_joined: bool) -> list[Any]:
    """The quotes in a cell. `is_joined` says that bars may stand between them."""
    if isinstance(value, str) and is_joined:
        return filled(part.strip() for part in _BAR.split(value))
    return filled(as_list(value))


def described(fields: Record) -> Quoted:
    """The text, the source and the offsets among the fields of an object or a row."""
    text_name, source_name, start_name, end_name = _roles(tuple(fields))
    text = fields.get(text_name)
    text = cleaned(text) if isinstance(text, str) else ""
    start = _offset(fields.get(start_name))
    end = _offset(fields.get(end_name))
    # Under its bare name, a start may as well be a date or a time.
    if plain(start_name) == "start" and not (text and end in (None, (start or 0) + len(text))):
        start = None
        end = None
    return Quoted(text, text_of(fields.get(source_name)), start, end)


def may_give_places(fields: Iterable[str], *, is_run: bool) -> bool:
    """Whether rows with these fields may be about less than a whole document."""
    text, _, start, _ = _roles(tuple(fields))
    return bool(start or (is_run and text))


def place_fields(fields: Iterable[str]) -> list[str]:
    return filled(_roles(tuple(fields))[1:])


def cleaned(text: str) -> str:
    return encodable(_HOP.sub("", text)) if text.strip() else ""


@lru_cache(maxsize=256)
def _roles(keys: tuple[str, ...]) -> tuple[str, str, str, str]:
    """The fields with the text, the source, the start and the end."""
    return (
        first_of(keys, *_TEXTS),
        first_of(keys, *names.SOURCES),
        first_of(keys, _STARTS, "start"),
        first_of(keys, _ENDS, "end"),
    )


def _offset(value: object) -> int | None:
    digits = text_of(value).strip().removesuffix(".0")
    return int(digits) if digits.isascii() and digits.isdigit() and len(digits) < 12 else None
