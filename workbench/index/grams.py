"""The characters and pairs of Chinese, Japanese and Korean, numbered without Python strings.

Such text has millions of distinct pairs. Here each is an integer that holds its UTF-8 bytes.
"""

from collections.abc import Callable, Iterable

import numpy as np

from workbench.arrays import Ints, changes
from workbench.index.words import is_common_cjk, joins_unspaced_run

WIDTH = 3  # each common character has this many bytes

_UNSEEN, _OTHER, _COMMON, _RARE = range(4)
_kinds = np.zeros(0x110000, np.uint8)  # by code point, filled in as characters are met


def is_common_gram(term: str) -> bool:
    return len(term) <= 2 and is_common_cjk(term)


def keys_of(terms: Iterable[str]) -> Ints:
    return np.array([term.encode() for term in terms], "S8").view("<i8")


def encoded(keys: Ints) -> list[bytes]:
    terms: list[bytes] = keys.astype("<i8").view("S8").tolist()
    return terms


def extract(data: Ints) -> tuple[Ints, Ints, Ints]:
    """Take the runs that have only common characters out of UTF-8 text.

    Returns their grams' keys, the grams' ascending byte offsets, and the text that is left.
    """
    text = np.where(data == 0xFF, np.uint8(ord(" ")), data)
    codes = np.frombuffer(str(text.data, "utf-8").encode("utf-32-le"), "<u4")
    kinds = _kinds_of(codes)
    common = kinds == _COMMON
    rare = kinds == _RARE
    if rare.any():
        run = changes(common | rare).cumsum()
        common &= ~np.isin(run, run[rare])
    character_starts = np.flatnonzero(text & 0xC0 != 0x80)
    starts = character_starts[common]
    singles = np.zeros(len(starts), np.int64)
    for byte in range(WIDTH):
        singles |= text.take(starts + byte).astype(np.int64) << 8 * byte
        text[starts + byte] = ord(" ")
    # Each character is followed by the pair that it starts, if the next one is its neighbour.
    keys = singles.repeat(2)
    keys[1:-1:2] |= singles[1:] << 8 * WIDTH
    real = np.ones(len(keys), bool)
    real[1::2] = np.diff(starts, append=-1) == WIDTH
    return keys[real], starts.repeat(2)[real], text


def _kinds_of(codes: Ints) -> Ints:
    for code in np.unique(codes[_kinds.take(codes) == _UNSEEN]).tolist():
        if is_common_cjk(chr(code)):
            _kinds[code] = _COMMON
        else:
            _kinds[code] = _RARE if joins_unspaced_run(chr(code)) else _OTHER
    return _kinds.take(codes)


class GramTable:
    """The term number of each gram that has been met, as two arrays that are sorted by key."""

    def __init__(self, number: Callable[[Ints], Ints]) -> None:
        """`number` gives new keys their numbers."""
        # This last key, which no gram has, keeps every search inside the arrays.
        self._keys = np.array([np.iinfo(np.int64).max])
        self._numbers = np.zeros(1, np.int32)
        self._number = number

    def numbers(self, keys: Ints) -> Ints:
        """The numbers of distinct keys, which are in ascending order."""
        places = self._keys.searchsorted(keys)
        numbers = self._numbers.take(places)
        new = np.flatnonzero(self._keys.take(places) != keys)
        if len(new):
            numbers[new] = self._number(keys[new])
            self._keys = np.insert(self._keys, places[new], keys[new])
            self._numbers = np.insert(self._numbers, places[new], numbers[new])
        return numbers
