"""The judgments file: TOML to the model and back."""

import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass, replace
from itertools import takewhile
from pathlib import Path
from typing import Any, TypeVar

from workbench.errors import WorkbenchError
from workbench.files import FORMAT, decode_toml, parse_toml, read_toml_text
from workbench.judgments.model import (
    Judgment,
    Judgments,
    Query,
    attribute_defaults,
    attributes,
    looks_complete,
)
from workbench.judgments.repair import parse_merged

Described = TypeVar("Described", Judgment, Query, Judgments)

_KINDS = {
    "str": "text in quotes",
    "bool": "true or false",
    "int": "a whole number",
    "float": "a number",
    "array": "a list in square brackets",
    "object": "a table",
}
_BARE_KEY = re.compile("[A-Za-z0-9_-]+")
_LARGEST = sys.float_info.max


def is_toml(path: Path) -> bool:
    return path.suffix.lower() == ".toml"


def read_toml(path: Path) -> Judgments:
    """Read a judgments file. Unknown keys are allowed, and left to whoever wrote them."""
    _, content = parse_merged(read_toml_text(path), path)
    return from_content(content, path)


def read_head(path: Path) -> Judgments:
    """What a file says of itself above its first query. One that cannot be read says nothing."""
    with suppress(OSError, WorkbenchError), path.open("rb") as file:
        lines = takewhile(lambda line: not line.lstrip().startswith(b"[queries"), file)
        return from_content(parse_toml(decode_toml(b"".join(lines), path), path), path)
    return Judgments()


def from_content(content: Mapping[str, Any], path: Path) -> Judgments:
    """The judgments in a parsed file."""
    try:
        _refuse_misspelt(content, "query", "queries")
        tables = _table(content, "queries")
        queries = {key: _query(key, _table(tables, key, "queries")) for key in tables}
        head = _record(Judgments, content)
        return replace(head, queries=queries, complete=content.get("complete"))
    except WorkbenchError as error:
        raise WorkbenchError(str(error), path) from None


def _query(query_id: str, table: Mapping[str, Any]) -> Query:
    place = ("queries", query_id)
    _refuse_misspelt(table, "grade", "grades", *place)
    grades = _table(table, "grades", *place)
    for target, grade in grades.items():
        if type(grade) not in (int, float) or not abs(grade) <= _LARGEST:
            raise _bad_grade(target, grade, dotted(*place, "grades"))
    details = {}
    tables = _table(table, "details", *place)
    for target in tables:
        written = _table(tables, target, *place, "details")
        judgment = _record(Judgment, written, *place, "details", target, target="", grade=0)
        if target in grades and (given := attributes(judgment)):
            details[target] = given
    known = {"grades", "details", *attribute_defaults(Query)}
    unknown = {key: value for key, value in table.items() if key not in known}
    query = _record(Query, table, *place, id=query_id)
    return replace(query, grades=grades, details=details, unknown=unknown)


def _record(
    kind: type[Described], table: Mapping[str, Any], *place: str, **required: Any
) -> Described:
    """A record with the attributes in `table`, checked against the types of its fields."""
    import msgspec

    record_type: type = kind
    given = {name: table[name] for name in attribute_defaults(record_type) if name in table}
    try:
        return msgspec.convert(given | required, kind)
    except msgspec.ValidationError as error:
        fault, _, where = str(error).partition(" - at `$.")
        key = ".".join(filter(None, [dotted(*place), where.rstrip("`")]))
        expected = re.match(r"Expected `(\w+)[^`]*`, got", fault)
        if expected and expected[1] in _KINDS:
            raise WorkbenchError(f"{key} must be {_KINDS[expected[1]]}.") from None
        raise WorkbenchError(f"{key} is not valid: {fault}.") from None


def _table(parent: Mapping[str, Any], key: str, *place: str) -> dict[str, Any]:
    table = parent.get(key, {})
    if not isinstance(table, dict):
        raise WorkbenchError(f"{dotted(*place, key)} must be a table.")
    return table


def _refuse_misspelt(table: Mapping[str, Any], wrong: str, meant: str, *place: str) -> None:
    """As an unknown key, a misspelt table would hide all of its grades."""
    if isinstance(table.get(wrong), dict) and meant not in table:
        raise WorkbenchError(f"rename {dotted(*place, wrong)} to {dotted(*place, meant)}.")


def _bad_grade(target: str, grade: object, table: str) -> WorkbenchError:
    if not (isinstance(grade, dict) and grade):
        return WorkbenchError(
            f"in [{table}], the grade of {dotted(target)} is not a finite number. "
            f"Write, for example, {dotted(target)} = 1, or delete the line to leave it unjudged."
        )
    while isinstance(grade, dict) and grade:
        part, grade = next(iter(grade.items()))
        target += f".{part}"
    return WorkbenchError(
        f"in [{table}], {target} reads as a table, because of its dot. "
        f"Put the id in quotes: {dotted(target)} = {grade if type(grade) in (int, float) else 1}"
    )


def dumps_toml(judgments: Judgments) -> str:
    """The text of a new judgments file."""
    head = {"format": FORMAT, **plain(attributes(judgments))}
    if not judgments.complete and not looks_complete(judgments.queries.values()):
        del head["complete"]
    return _lines(head) + "".join(map(dumps_query, judgments.queries.values()))


def dumps_query(query: Query) -> str:
    """A query's tables, after a blank line."""
    name = dotted("queries", query.id)
    text = f"\n[{name}]\n{_lines({**plain(attributes(query)), **query.unknown})}"
    if query.grades:
        text += f"\n[{name}.grades]\n"
        grades = query.grades.items()
        text += "".join([f"{_key(target)} = {plain_grade(grade)}\n" for target, grade in grades])
    if query.details:
        text += f"\n[{name}.details]\n{_lines(plain(query.details))}"
    return text


def plain(value: Any) -> Any:
    """An attribute's value as TOML's own types. A record leaves out the fields at their default."""
    if is_dataclass(value):
        given = (f.name for f in fields(value) if getattr(value, f.name) != f.default)
        return {name: plain(getattr(value, name)) for name in given}
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [plain(item) for item in value]
    return value


def plain_grade(grade: float) -> float:
    """2 for 2.0, as a person would write it."""
    return int(grade) if abs(grade) < 2**53 and grade == int(grade) else float(grade)


def dotted(*keys: str) -> str:
    """The keys as TOML names a table, with quotes where they are needed."""
    return ".".join(map(_key, keys))


def _key(key: str) -> str:
    """A large set has a key for each grade, and few of them need the library's escapes."""
    if _BARE_KEY.fullmatch(key):
        return key
    if key.isprintable() and '"' not in key and "\\" not in key:
        return f'"{key}"'
    return _inline(key)


def _lines(table: Mapping[str, Any]) -> str:
    return "".join(f"{dotted(key)} = {_inline(value)}\n" for key, value in table.items())


def _inline(value: Any) -> str:
    """A value on one line. tomli-w would spread tables and lists over several."""
    import tomli_w

    if isinstance(value, Mapping):
        pairs = (f"{dotted(key)} = {_inline(item)}" for key, item in value.items())
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    return tomli_w.dumps({"x": value}).removeprefix("x = ").removesuffix("\n")
