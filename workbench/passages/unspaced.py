"""Finding words in a text however they are spaced, wrapped or indented."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property

import numpy as np

from workbench.arrays import Ints

_GRAM = 16
_FEW_NEEDLES = 20


def unspaced(text: str) -> str:
    return "".join(text.split())


@cache
def _spaces() -> list[int]:
    return [code for code in range(0x3001) if chr(code).isspace()]


class Unspaced:
    """A text without its white space, and the way between offsets in the two."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.letters = unspaced(text)

    @cached_property
    def _offsets(self) -> Ints:
        """Where each of `letters` is in the text."""
        codes = np.frombuffer(self.text.encode("utf-32-le", "surrogatepass"), np.uint32)
        return np.flatnonzero(~np.isin(codes, _spaces(), kind="table"))

    def to_letters(self, offset: int) -> int:
        """How many letters come before an offset in the text."""
        return int(self._offsets.searchsorted(offset))

    def to_text(self, first: int, length: int) -> tuple[int, int]:
        """The start and end in the text of one or more letters."""
        return int(self._offsets[first]), int(self._offsets[first + length - 1]) + 1

    def occurrences(self, letters: str) -> Iterator[int]:
        """Where these letters start, among this text's letters."""
        at = self.letters.find(letters) if letters else -1
        while at >= 0:
            yield at
            at = self.letters.find(letters, at + 1)


class Needles:
    """Tells which of many strings are in a text, in one pass over it.

    Wherever a long string lies, one of its first 16 pieces of 16 characters starts at a multiple
    of 16. So only those pieces of the text are looked up.
    """

    def __init__(self, needles: Iterable[str]) -> None:
        distinct = set(filter(None, needles))
        long = {needle for needle in distinct if len(needle) >= 2 * _GRAM - 1}
        if len(long) < _FEW_NEEDLES:
            long = set()
        self._one_by_one = distinct - long
        self._by_piece: dict[str, list[tuple[str, int]]] = defaultdict(list)
        for needle in long:
            for offset in range(_GRAM):
                self._by_piece[needle[offset : offset + _GRAM]].append((needle, offset))

    def within(self, text: str) -> set[str]:
        found = {needle for needle in self._one_by_one if needle in text}
        for at in range(0, len(text) if self._by_piece else 0, _GRAM):
            for needle, offset in self._by_piece.get(text[at : at + _GRAM], ()):
                if offset <= at and text.startswith(needle, at - offset):
                    found.add(needle)
        return found
