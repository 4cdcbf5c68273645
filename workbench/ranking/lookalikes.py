"""Telling apart results that have the same title, such as a film and its remake."""

import math
from collections.abc import Iterable, Sequence

from workbench.formats.layout import LAYOUT
from workbench.formats.names import plain, words
from workbench.ranking.document import Document

_SEEN_LENGTH = 60  # of a title, which is about as much as a list shows
_LONGEST_VALUE = 40
_TELLING = ("year", "date", "version", "brand", "color", "size", "section", "source", "page")


def distinctions(documents: Iterable[Document], shown: Sequence[str] = ()) -> dict[str, str]:
    """By id, a few words such as `year 1979` for each document that looks like another.

    They are "" where only the ids differ. Fields that are `shown` anyway count as part of the look.
    """
    groups: dict[tuple[str, ...], list[Document]] = {}
    for document in documents:
        look = (document.title[:_SEEN_LENGTH].casefold(), *map(document.brief, shown))
        groups.setdefault(look, []).append(document)
    found = {}
    for group in groups.values():
        if len(group) > 1:
            name = _telling_field(group)
            label = name.rpartition(".")[2]
            for document in group:
                value = document.brief(name) if name else ""
                found[document.id] = value and f"{label} {value}"
    return found


def _telling_field(group: Sequence[Document]) -> str:
    """The short field that takes the most values in the group. A usual one, then a brief one."""

    def merit(name: str) -> tuple[float, ...]:
        values = [document.brief(name) for document in group]
        longest = max(map(len, values))
        if longest > _LONGEST_VALUE or values == [document.id for document in group]:
            return (1,)
        usual = [_TELLING.index(word) for word in words(name) if word in _TELLING]
        return len(set(values)), -min(usual, default=math.inf), -longest

    first = group[0]
    prose = first.searched or [first.title_field]
    names = [name for name in first.fields if name not in (*prose, LAYOUT) and plain(name)]
    best = max(names, key=merit, default="")
    return best if best and merit(best)[0] > 1 else ""
