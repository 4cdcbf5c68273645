"""A list of strings inside an array file, searchable without being loaded."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from workbench.arrays import Ints, offsets, ranges
from workbench.index.arrayfile import ArrayWriter

_FEW_STRINGS = 50  # fewer are found sooner one by one than with arrays
_NUMBER_BITS = 31
_NUMBER_MASK = (1 << _NUMBER_BITS) - 1


class StringsWriter:
    """Collects the strings of a `Strings`, which are numbered in the order that they come."""

    def __init__(self) -> None:
        self.data = bytearray()
        self._sizes: list[Ints] = [np.zeros(0, np.uint32)]
        self._hashes: list[Ints] = [np.zeros(0, np.uint32)]

    def extend(self, strings: Sequence[str]) -> None:
        self.extend_encoded(list(map(str.encode, strings)))

    def extend_encoded(self, encoded: Sequence[bytes]) -> None:
        self.data += b"".join(encoded)
        self._sizes.append(np.fromiter(map(len, encoded), np.uint32, len(encoded)))
        self._hashes.append(np.fromiter(map(crc32, encoded), np.uint32, len(encoded)))

    def offsets(self) -> Ints:
        return offsets(np.concatenate(self._sizes))

    def write(self, writer: ArrayWriter, name: str) -> None:
        writer.add(f"{name}.data", np.frombuffer(self.data, np.uint8))
        writer.add(f"{name}.offsets", self.offsets())
        keys = np.concatenate(self._hashes).astype(np.int64) << _NUMBER_BITS
        keys |= np.arange(len(keys))
        keys.sort()
        writer.add(f"{name}.keys", keys)


class Strings:
    """Gives the string that has a number, and the number that a string has.

    Each key holds a string's hash above its number, so that one binary search finds both.
    """

    def __init__(self, arrays: Mapping[str, NDArray[Any]], name: str) -> None:
        self.data = arrays[f"{name}.data"]
        self._keys = arrays[f"{name}.keys"]
        self._offsets = arrays[f"{name}.offsets"]
        # Memory views give plain integers and slices, several times faster than arrays do.
        self._data_view = self.data.data
        self._keys_view = self._keys.data
        self._offsets_view = self._offsets.data

    def __len__(self) -> int:
        return len(self._keys)

    def __getitem__(self, number: int) -> str:
        start = self._offsets_view[number]
        end = self._offsets_view[number + 1]
        return str(self._data_view[start:end], "utf-8")

    def take(self, numbers: Ints) -> list[str]:
        """Many strings at once: their bytes are copied with a separator after each, and split."""
        starts = self._offsets.take(numbers)
        sizes = self._offsets.take(numbers + 1) - starts + 1
        text = self.data.take(ranges(starts, sizes), mode="clip")
        text[sizes.cumsum() - 1] = 0xFF  # never part of UTF-8
        return str(text.data, "utf-8", "surrogateescape").split("\udcff")[:-1]

    def find(self, strings: Sequence[str]) -> list[int]:
        """Each string's number, or -1."""
        if len(strings) < _FEW_STRINGS or not len(self):
            return list(map(self._number_of, strings))
        hashes = np.array([crc32(string.encode(errors="replace")) for string in strings], np.int64)
        keys = self._keys.take(self._keys.searchsorted(hashes << _NUMBER_BITS), mode="clip")
        hashed = np.flatnonzero(keys >> _NUMBER_BITS == hashes)
        numbers = np.full(len(strings), -1)
        numbers[hashed] = keys[hashed] & _NUMBER_MASK
        for place, first in zip(hashed.tolist(), self.take(numbers[hashed]), strict=True):
            if first != strings[place]:  # the two only share a hash
                numbers[place] = self._number_of(strings[place])
        found: list[int] = numbers.tolist()
        return found

    def _number_of(self, string: str) -> int:
        """Look through the strings that have this one's hash."""
        first_key = crc32(string.encode(errors="replace")) << _NUMBER_BITS
        keys = self._keys_view
        place = bisect_left(keys, first_key)
        while place < len(keys) and keys[place] - first_key <= _NUMBER_MASK:
            number = keys[place] - first_key
            if self[number] == string:
                return number
            place += 1
        return -1
