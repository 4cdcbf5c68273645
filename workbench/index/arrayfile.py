"""Named arrays in one file, written piece by piece and read through a memory map.

The table of contents comes last, so a file that was cut short cannot be opened.
"""

import json
import math
import mmap
from dataclasses import dataclass
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

_MAGIC = b"workbench arrays"
_TRAILER = 8 + len(_MAGIC)  # the size of the table of contents, and then the magic bytes
_ALIGNMENT = 64


class ArrayFile(NamedTuple):
    """What a file holds: a header of JSON values, and read-only arrays by name."""

    header: dict[str, Any]
    arrays: dict[str, NDArray[Any]]

    @classmethod
    def read(cls, file: BinaryIO) -> "ArrayFile":
        """Raises ValueError if the file is not whole. The arrays outlive `file`."""
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        if data[-len(_MAGIC) :] != _MAGIC:
            raise ValueError("the file was cut short")
        size = int.from_bytes(data[-_TRAILER : -len(_MAGIC)])
        header, contents = json.loads(data[-_TRAILER - size : -_TRAILER])
        arrays = {
            name: np.frombuffer(data, dtype, length, start)
            for name, (dtype, start, length) in contents.items()
        }
        return cls(header, arrays)


@dataclass
class _Extent:
    dtype: np.dtype[Any]
    start: int  # in bytes
    length: int = 0  # in items


class ArrayWriter:
    """Writes an `ArrayFile`. Several arrays can grow at once if their room is reserved."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._end = 0
        self._extents: dict[str, _Extent] = {}

    def reserve(self, name: str, dtype: DTypeLike, length: int = 0) -> None:
        """Make room for an array. The last one reserved may grow past its length."""
        extent = _Extent(np.dtype(dtype), math.ceil(self._end / _ALIGNMENT) * _ALIGNMENT)
        self._extents[name] = extent
        self._end = extent.start + length * extent.dtype.itemsize

    def extend(self, name: str, values: NDArray[Any], at: int | None = None) -> None:
        """Write values at the end of a reserved array, or from its item `at` onwards."""
        extent = self._extents[name]
        at = extent.length if at is None else at
        self._file.seek(extent.start + at * extent.dtype.itemsize)
        self._file.write(np.ascontiguousarray(values, extent.dtype).data)
        extent.length = max(extent.length, at + len(values))
        self._end = max(self._end, self._file.tell())

    def add(self, name: str, values: NDArray[Any]) -> None:
        self.reserve(name, values.dtype)
        self.extend(name, values)

    def finish(self, header: dict[str, Any]) -> None:
        contents = {name: (e.dtype.str, e.start, e.length) for name, e in self._extents.items()}
        footer = json.dumps([header, contents]).encode()
        self._file.seek(self._end)
        self._file.write(footer + len(footer).to_bytes(8) + _MAGIC)
        self._file.flush()
