"""A list of strings inside the index file, searchable without being loaded."""

from collections.abc import Mapping, Sequence
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from workbench.arrays import Ints, offsets, ranges
from workbench.index.arrayfile import ArrayWriter


class StringsWriter:
    def __init__(self) -> None:
        self.data = bytearray()
        self._sizes: list[Ints] = []
        self._hashes: list[Ints] = []

    def extend(self, strings: Sequence[str]) -> None:
        encoded = list(map(str.encode, strings))
        self.data += b"".join(encoded)
        self._sizes.append(np.fromiter(map(len, encoded), np.uint32, len(encoded)))
        self._hashes.append(np.fromiter(map(crc32, encoded), np.uint32, len(encoded)))

    def offsets(self) -> Ints:
        return offsets(np.concatenate(self._sizes))

    def write(self, writer: ArrayWriter, name: str) -> None:
        writer.add(f"{name}.data", np.frombuffer(self.data, np.uint8))
        writer.add(f"{name}.offsets", self.offsets())
        keys = np.concatenate(self._hashes).astype(np.int64) << 31
        keys |= np.arange(len(keys))
        keys.sort()
        writer.add(f"{name}.keys", keys)


class Strings:
    """Each key is a string's hash above its number, so that a binary search finds both."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]], name: str) -> None:
        self.data = arrays[f"{name}.data"]
        self._sorted, self._bounds = arrays[f"{name}.keys"], arrays[f"{name}.offsets"]
        # Memory views give plain integers and slices, several times faster than arrays do.
        self._text, self._keys, self._offsets = self.data.data, self._sorted.data, self._bounds.data

    def __len__(self) -> int:
        return len(self._keys)

    def __getitem__(self, number: int) -> str:
        return str(self._text[self._offsets[number] : self._offsets[number + 1]], "utf-8")

    def take(self, numbers: Ints) -> list[str]:
        starts = self._bounds.take(numbers)
        sizes = self._bounds.take(numbers + 1) - starts + 1
        text = self.data.take(ranges(starts, sizes), mode="clip")
        text[sizes.cumsum() - 1] = 0xFF  # never part of UTF-8
        return str(text.data, "utf-8", "surrogateescape").split("\udcff")[:-1]

    def find(self, strings: Sequence[str]) -> list[int]:
        """Each string's number, or -1."""
        hashes = [crc32(string.encode(errors="replace")) for string in strings]
        places = self._sorted.searchsorted(np.array(hashes, np.int64) << 31).tolist()
        return list(map(self._confirm, strings, hashes, places))

    def _confirm(self, string: str, hashed: int, place: int) -> int:
        while place < len(self._keys) and (key := self._keys[place]) >> 31 == hashed:
            if self[number := key & 0x7FFFFFFF] == string:
                return number
            place += 1
        return -1
