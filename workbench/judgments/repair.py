"""Reading a judgments file that git has merged line by line, with no regard for TOML."""

import re
import shlex
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from workbench.errors import WorkbenchError
from workbench.files import CONFLICT_MARKER, TOML_KEY, parse_toml
from workbench.judgments.model import new_query_id, query_key

_DOTTED_KEY = rf"{TOML_KEY}(?:[ \t]*\.[ \t]*{TOML_KEY})*+"
_HEADER = re.compile(rf"[ \t]*\[[ \t]*({_DOTTED_KEY})[ \t]*\]")
_QUERY_HEADER = re.compile(rf"\[[ \t]*{TOML_KEY}[ \t]*\.[ \t]*{TOML_KEY}")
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


class _Line(NamedTuple):
    number: int
    comments: str  # the comments and blank lines above it, which stay with it
    statement: str


_Section = tuple[Name, list[_Line]]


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
    """The text with each table in one piece, and the first or last of each repeated key.

    Where two pieces of a table grade one document, two branches did. The lower grade is kept, as
    `merge` would keep it, with the other in a comment.
    """
    tables: dict[Name, dict[Name | int, str]] = {}
    for name, lines in _separate_namesakes(_sections(text)):
        earlier = tables.setdefault(name, {})
        section: dict[Name | int, str] = {}
        for line in lines[1:] if earlier else lines:
            assignment = _ASSIGNMENT.match(line.statement)
            key = _name(assignment[1]) if assignment else line.number
            if keep_last or key not in section:
                section[key] = line.comments + line.statement
        if ("text",) in earlier and len(name) == 2 and name[0] == "queries":
            section.pop(("text",), None)  # it differs only in case or spacing
        for key, written in section.items():
            if key in earlier and name[::2] == ("queries", "grades"):
                earlier[key] = _lower_grade(earlier[key], written)
            elif keep_last or key not in earlier:
                earlier[key] = written
    return "".join(line for table in tables.values() for line in table.values())


def _sections(text: str) -> list[_Section]:
    """The text cut at each header, which is the first line of its section."""
    sections: list[_Section] = [((), [])]
    comments = ""
    for number, statement in enumerate(_STATEMENT.findall(text.removesuffix("\n") + "\n")):
        if statement.strip()[:1] in ("", "#"):
            comments += statement
            continue
        if header := _HEADER.match(statement):
            sections.append((_name(header[1]), []))
        sections[-1][1].append(_Line(number, comments, statement))
        comments = ""
    sections[-1][1].append(_Line(-1, comments, ""))
    return sections


def _separate_namesakes(sections: list[_Section]) -> Iterator[_Section]:
    """Where two branches gave one id to different queries, give the second an id of its own."""
    first_texts: dict[str, str] = {}
    new_ids: dict[str, str] = {}
    for name, lines in sections:
        if len(name) == 2 and name[0] == "queries":
            new_ids.clear()
            text = _query_text(lines)
            if text and query_key(first_texts.setdefault(name[1], text)) != query_key(text):
                new_ids[name[1]] = new_query_id(text, {name[1]})
        if len(name) >= 2 and name[0] == "queries" and name[1] in new_ids:
            new_id = new_ids[name[1]]
            name = ("queries", new_id, *name[2:])
            header = _QUERY_HEADER.sub(f"[queries.{new_id}", lines[0].statement, count=1)
            lines = [lines[0]._replace(statement=header), *lines[1:]]
        yield name, lines


def _query_text(lines: list[_Line]) -> str:
    with suppress(WorkbenchError):
        content = parse_toml("".join(line.statement for line in lines[1:]), Path())
        return str(content.get("text", ""))
    return ""


def _lower_grade(first: str, second: str) -> str:
    try:
        [a], [b] = (parse_toml(line, Path()).values() for line in (first, second))
        if a == b:
            return first
        kept = first if a < b else second
        line = kept.rstrip()
        return f"{line}  # another branch gave {max(a, b):g}{kept[len(line) :]}"
    except (WorkbenchError, TypeError, ValueError):
        return first + second  # these are no grades, and the parser will say so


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
