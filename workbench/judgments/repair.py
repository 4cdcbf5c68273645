"""Reading a judgments file that git has merged line by line, with no regard for TOML."""

import re
import shlex
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError
from workbench.files import CONFLICT_MARKER, TOML_KEY, parse_toml

_DOTTED_KEY = rf"{TOML_KEY}(?:[ \t]*\.[ \t]*{TOML_KEY})*+"
_HEADER = re.compile(rf"[ \t]*\[[ \t]*({_DOTTED_KEY})[ \t]*\]")
_ASSIGNMENT = re.compile(rf"[ \t]*({_DOTTED_KEY})[ \t]*=")
_STRING = (
    r'"""(?:[^\\]|\\.)*?"{3,5}'
    r"|'''.*?'{3,5}"
    r'|"(?:[^"\\\n]|\\.)*+"'
    r"|'[^'\n]*+'"
)
# A line, or several where a string spans them.
_STATEMENT = re.compile(rf"(?:[^\n\"'#]++|{_STRING}|#[^\n]*+|[\"'])*+\n", re.DOTALL)

Name = tuple[str, ...]


def parse_merged(text: str, path: Path) -> tuple[str, dict[str, Any]]:
    """The text as valid TOML, and its content.

    When two branches each add the same table or line at different places, git keeps both and
    reports no conflict. They are read as one.
    """
    try:
        return text, parse_toml(text, path)
    except WorkbenchError as error:
        fault = error
    if marker := CONFLICT_MARKER.search(text):
        raise WorkbenchError(
            f"a git conflict is unresolved. To keep the grades of both sides: {advice(path)}",
            path,
            text.count("\n", 0, marker.start()) + 1,
        )
    first = without_repeats(text, keep_last=False)
    try:
        content = parse_toml(first, path)
        other = parse_toml(without_repeats(text, keep_last=True), path)
    except WorkbenchError:
        raise fault from None
    if _without_details(content) != _without_details(other):
        raise WorkbenchError(
            "a key has two values, and may appear only once. Delete one. "
            f"If they come from a git merge, record both with: {advice(path)}",
            path,
            _first_difference(text, without_repeats(text, keep_last=True), first),
        )
    return first, content


def _first_difference(text: str, last: str, first: str) -> int | None:
    """The number of a line that repeats a key with another value."""
    for kept, repeat in zip(first.split("\n"), last.split("\n"), strict=False):
        if kept != repeat:
            return text.count("\n", 0, text.rfind(f"\n{repeat}") + 1) + 1
    return None


def advice(path: Path) -> str:
    return f"workbench merge --resolve {shlex.quote(str(path))}"


def without_repeats(text: str, *, keep_last: bool) -> str:
    """The text with each table in one piece, and the first or last of each repeated key."""
    tables: dict[Name, dict[Name | int, str]] = {(): {}}
    statements = tables[()]
    comments = ""  # these stay with the statement below them
    for number, statement in enumerate(_STATEMENT.findall(text.removesuffix("\n") + "\n")):
        if statement.strip()[:1] in ("", "#"):
            comments += statement
            continue
        if header := _HEADER.match(statement):
            statements = tables.setdefault(_name(header[1]), {})
            if statements:
                comments = comments.lstrip("\r\n")
                continue
        assignment = _ASSIGNMENT.match(statement)
        key = _name(assignment[1]) if assignment else number
        if keep_last or key not in statements:
            statements[key] = comments + statement
        comments = ""
    return "".join(line for table in tables.values() for line in table.values()) + comments


def _name(dotted_key: str) -> Name:
    """The same name for `a`, `"a"` and `'a'`."""
    parts = re.findall(TOML_KEY, dotted_key)
    with suppress(ValueError):
        return tuple(map(_unquoted, parts))
    return tuple(parts)


def _unquoted(key: str) -> str:
    if "\\" in key:
        return next(iter(tomllib.loads(f"{key} = 0")))
    return key[1:-1] if key[0] in "\"'" else key


def _without_details(content: dict[str, Any]) -> object:
    """Two judges who gave one grade do not contradict each other."""
    queries = content.get("queries")
    if not isinstance(queries, dict):
        return content
    bare = {
        query_id: {**table, "details": None} if isinstance(table, dict) else table
        for query_id, table in queries.items()
    }
    return {**content, "queries": bare}
