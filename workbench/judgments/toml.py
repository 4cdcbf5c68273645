"""The judgments file: TOML to the model and back."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from workbench.errors import WorkbenchError
from workbench.files import FORMAT, parse_toml, read_toml_text
from workbench.judgments.model import Detail, Judgments, Query

T = TypeVar("T")

_KINDS = {str: "text in quotes", bool: "true or false", dict: "a table"}
_DETAIL_KINDS = {"fingerprint": str, "note": str, "judge": str, "model": bool}
_LARGEST = sys.float_info.max


def read_toml(path: Path) -> Judgments:
    """Read a judgments file. Unknown keys are allowed, and left to whoever wrote them."""
    return from_content(parse_toml(read_toml_text(path), path), path)


def from_content(content: Mapping[str, Any], path: Path) -> Judgments:
    """The judgments in a parsed file."""
    try:
        _refuse_slip(content, "query", "queries")
        tables: dict[str, Any] = _get(content, "queries", {})
        return Judgments(
            {key: _query(key, _get(tables, key, {}, "queries")) for key in tables},
            _get(content, "judge", ""),
            _get(content, "model", False),
        )
    except WorkbenchError as error:
        raise WorkbenchError(str(error), path) from None


def _query(query_id: str, table: Mapping[str, Any]) -> Query:
    place = ("queries", query_id)
    _refuse_slip(table, "grade", "grades", *place)
    grades: dict[str, float] = _get(table, "grades", {}, *place)
    for doc_id, grade in grades.items():
        if type(grade) not in (int, float) or not abs(grade) <= _LARGEST:
            raise _bad_grade(doc_id, grade, _dotted(*place, "grades"))
    details = {}
    tables: dict[str, Any] = _get(table, "details", {}, *place)
    for doc_id in tables:
        fields: dict[str, Any] = _get(tables, doc_id, {}, *place, "details")
        known = {
            name: _get(fields, name, kind(), *place, "details", doc_id)
            for name, kind in _DETAIL_KINDS.items()
            if name in fields
        }
        if doc_id in grades and (any(known.values()) or "model" in known):
            details[doc_id] = Detail(**known)
    text, note = _get(table, "text", "", *place), _get(table, "note", "", *place)
    return Query(query_id, text, note, grades, details)


def _get(table: Mapping[str, Any], key: str, default: T, *place: str) -> T:
    """A value of the same type as its default."""
    value: T = table.get(key, default)
    if type(value) is not type(default):
        raise WorkbenchError(f"{_dotted(*place, key)} must be {_KINDS[type(default)]}.")
    return value


def _refuse_slip(table: Mapping[str, Any], slip: str, meant: str, *place: str) -> None:
    """As an unknown key, a misspelt table would hide all of its grades."""
    if isinstance(table.get(slip), dict) and meant not in table:
        raise WorkbenchError(f"rename {_dotted(*place, slip)} to {_dotted(*place, meant)}.")


def _bad_grade(doc_id: str, grade: object, table: str) -> WorkbenchError:
    if not (isinstance(grade, dict) and grade):
        return WorkbenchError(
            f"in [{table}], the grade of {_dotted(doc_id)} is not a finite number. "
            f"Write, for example, {_dotted(doc_id)} = 1, or delete the line to leave it unjudged."
        )
    while isinstance(grade, dict) and grade:
        part, grade = next(iter(grade.items()))
        doc_id += f".{part}"
    return WorkbenchError(
        f"in [{table}], {doc_id} reads as a table, because of its dot. "
        f"Put the id in quotes: {_dotted(doc_id)} = {grade if type(grade) in (int, float) else 1}"
    )


def dumps_toml(judgments: Judgments) -> str:
    """The text of a new judgments file."""
    import tomli_w

    head = {"format": FORMAT, "judge": judgments.judge, "model": judgments.model}
    text = tomli_w.dumps({key: value for key, value in head.items() if value})
    return text + "".join(map(dumps_query, judgments.queries.values()))


def dumps_query(query: Query) -> str:
    """A query's tables, after a blank line."""
    import tomli_w

    name = _dotted("queries", query.id)
    about = {key: value for key, value in (("text", query.text), ("note", query.note)) if value}
    text = f"\n[{name}]\n{tomli_w.dumps(about)}"
    if query.grades:
        grades = {doc_id: plain_grade(grade) for doc_id, grade in query.grades.items()}
        text += f"\n[{name}.grades]\n{tomli_w.dumps(grades)}"
    # tomli-w would give each detail a table of its own, and a grade a five-line diff.
    lines = [
        f"{_dotted(doc_id)} = {{ {tomli_w.dumps(fields)[:-1]} }}".replace("\n", ", ") + "\n"
        for doc_id, detail in query.details.items()
        if (fields := detail_fields(detail))
    ]
    return text + (f"\n[{name}.details]\n{''.join(lines)}" if lines else "")


def detail_fields(detail: Detail) -> dict[str, Any]:
    """The keys that a detail has in the file."""
    return {name: value for name, value in vars(detail).items() if value not in ("", None)}


def plain_grade(grade: float) -> float:
    """2 for 2.0, as a person would write it."""
    return int(grade) if abs(grade) < 2**53 and grade == int(grade) else float(grade)


def _dotted(*keys: str) -> str:
    import tomli_w

    return ".".join(tomli_w.dumps({key: 0}).removesuffix(" = 0\n") for key in keys)
