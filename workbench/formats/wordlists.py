"""Files of stop words, and of synonyms in the format of Solr and Elasticsearch."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from workbench.errors import WorkbenchError
from workbench.formats.textfile import TextFile

_ENTRY = re.compile(r"(?:\\.|[^,])+")
_ESCAPE = re.compile(r"\\(.)")
_ARROW = re.compile(r"(?<!\\)=>")
_WRONG_ARROW = re.compile(r"(?<!\\)(?:->|=|→|⇒)")
_COMMENT = re.compile(r"\s#\s")  # with spaces, since `c#` and `#tag` are words
_EXAMPLES = "Write `tv, television` or `telly => television`."


class SynonymRule(NamedTuple):
    """A query that holds one of `typed` is searched for any of `searched` in its place."""

    typed: tuple[str, ...]
    searched: tuple[str, ...]
    line: int


def read_stop_words(path: Path) -> frozenset[str]:
    """One word a line. A comment starts with `#`, or with `|` as in Snowball's lists."""
    lines = (re.split(r"\||\s#", line, maxsplit=1)[0].strip() for _, line in _lines(path))
    return frozenset(filter(None, lines))


def read_synonyms(path: Path) -> list[SynonymRule]:
    rules = []
    for number, line in _lines(path):
        line = _COMMENT.split(line, maxsplit=1)[0]
        sides = [_entries(side) for side in _ARROW.split(line)]
        if fault := _fault(line, sides):
            raise WorkbenchError(f"{line[:80]!r} {fault}. {_EXAMPLES}", path, number)
        rules.append(SynonymRule(sides[0], sides[-1], number))
    return rules


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that are neither blank nor comments."""
    for number, line in TextFile(path).lines():
        line = line.strip()
        if line and not line.startswith("#"):
            yield number, line


def _entries(side: str) -> tuple[str, ...]:
    entries = (_ESCAPE.sub(r"\1", entry).strip() for entry in _ENTRY.findall(side))
    return tuple(filter(None, entries))


def _fault(line: str, sides: list[tuple[str, ...]]) -> str:
    if len(sides) > 2:
        return "has more than one =>"
    if not all(sides):
        return "needs words on both sides of =>" if len(sides) == 2 else "has no words"
    if len(sides) == 2:
        return ""
    if arrow := _WRONG_ARROW.search(line):
        return f"has {arrow[0]} in place of =>"
    if len(sides[0]) == 1 and re.search(r"[\s;，、；]", sides[0][0]):
        return "has no comma between its synonyms"
    return ""
