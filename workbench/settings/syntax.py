"""The two ways to write changes to a setting: inline, and as a table in workbench.toml."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from workbench.bm25 import FORMULAS
from workbench.errors import WorkbenchError, unknown
from workbench.settings.parameters import PARAMETERS, parameter_of

# Values by key. None turns a parameter off, and is written as no value at all: `embedder=`.
Changes = Mapping[str, Any]

# The names of the two settings that every project has.
CURRENT = "current"
DEFAULTS = "defaults"
SNAPSHOT = "snapshot:"  # begins the name of a kept ranking, where a setting's could stand

_QUOTED = r'"(?:[^"\\]|\\.)*+"'
_PART = re.compile(rf"((?:{_QUOTED}|[^\",=])*+)(?:=((?:{_QUOTED}|[^\",])*+))?(?:,|\Z)", re.DOTALL)
_NEEDS_QUOTES = re.compile(r'[,="\s]')


def from_text(text: str) -> tuple[str | None, dict[str, Any]]:
    """Read `tuned,k1=0.9,title=2` as the name that it starts with, if any, and the changes."""
    name = None
    changes = {}
    for number, (left, right) in enumerate(_parts(text)):
        if right is not None:
            key = key_named(left)
            changes[key] = _value(key, left, right)
        elif number == 0:
            name = left
        elif left in FORMULAS:
            changes["ranker"] = left
        else:
            raise WorkbenchError(f"{left!r} has no value. Write a change like k1=0.9.")
    return name, changes


def to_text(changes: Changes) -> str:
    """The inline form, which `from_text` reads back."""
    parts = []
    for key, value in changes.items():
        if key == "ranker":
            parts.append(value)
        else:
            written = "" if value is None else _quoted(parameter_of(key).kind.to_text(value))
            parts.append(f"{_quoted(short_name(key))}={written}")
    return ",".join(parts)


def key_named(name: str) -> str:
    """The key that a user means. A name that is no parameter's stands for a field's weight."""
    first, dot, _ = name.partition(".")
    parameter = PARAMETERS.get(first)
    if parameter and (parameter.per or not dot):
        return name
    return f"fields.{name}"


def short_name(key: str) -> str:
    """The shortest name that `key_named` reads as this key: `title` for `fields.title`."""
    field = key.removeprefix("fields.")
    return field if key_named(field) == key else key


def flattened(table: Mapping[str, Any]) -> dict[str, Any]:
    """Values by key, from a table that nests those of a parameter such as `fields`."""
    values = {}
    for name, value in table.items():
        if name not in PARAMETERS:
            raise WorkbenchError(unknown("parameter", name, PARAMETERS))
        if not PARAMETERS[name].per:
            values[name] = value
        elif isinstance(value, Mapping):
            values.update(_dotted(name, value))
        else:
            raise WorkbenchError(f"{name} must be a table, with a value for each name.")
    return values


def from_table(table: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """The changes in a table of the workbench.toml in `folder`."""
    changes: dict[str, Any] = {}
    for key, value in flattened(table).items():
        parameter = parameter_of(key)
        if value == "":
            changes[key] = None
        else:
            changes[key] = parameter.kind.from_toml(value, parameter.called(key), folder)
    return changes


def to_table(changes: Changes, folder: Path) -> dict[str, Any]:
    """The table for the workbench.toml in `folder`, which `from_table` reads back."""
    table: dict[str, Any] = {}
    for key, value in changes.items():
        parameter = parameter_of(key)
        written = "" if value is None else parameter.kind.to_toml(value, folder)
        if parameter.per:
            table.setdefault(parameter.name, {})[key.partition(".")[2]] = written
        else:
            table[key] = written
    return table


def _parts(text: str) -> Iterator[tuple[str, str | None]]:
    """What stands before and after the `=` of each part between commas."""
    position = 0
    while position < len(text):
        match = _PART.match(text, position)
        if not match:
            raise WorkbenchError(f"a quote is not closed in {text!r}.")
        position = match.end()
        left, right = match.groups()
        if right is not None:
            yield _unquoted(left), _unquoted(right)
        elif left.strip():
            yield _unquoted(left), None


def _value(key: str, typed_name: str, text: str) -> Any:
    parameter = parameter_of(key)
    if not text:
        return None
    # `langauge=german` is a slip, and not a field that has a strange weight.
    if key != typed_name and not re.match(r"[-+.\d]", text):
        raise WorkbenchError(unknown("parameter", typed_name, PARAMETERS))
    return parameter.kind.from_text(text, parameter.called(key))


def _dotted(prefix: str, table: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """TOML reads an unquoted field such as `metadata.source` as a table in a table."""
    for name, value in table.items():
        if isinstance(value, Mapping):
            yield from _dotted(f"{prefix}.{name}", value)
        else:
            yield f"{prefix}.{name}", value


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False) if _NEEDS_QUOTES.search(text) else text


def _unquoted(text: str) -> str:
    try:
        return re.sub(_QUOTED, lambda match: json.loads(match[0], strict=False), text.strip())
    except ValueError:
        raise WorkbenchError(f"between quotes, write a backslash twice: {text}") from None
