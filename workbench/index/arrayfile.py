"""Named arrays in one file, written piece by piece and read through a memory map.

The table of contents comes last, so a file that was cut short cannot be opened.
"""

import json
import mmap
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import DTypeLike, NDArray

_MAGIC = b"workbench arrays"
_TRAILER = 8 + len(_MAGIC)


class ArrayWriter:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._end = 0
        self._contents: dict[str, tuple[str, int, int]] = {}

    def reserve(self, name: str, dtype: DTypeLike, length: int = 0) -> None:
        """Make room for an array. The last one reserved may grow past its length."""
        start = -(-self._end // 64) * 64
        self._contents[name] = (np.dtype(dtype).str, start, 0)
        self._end = start + length * np.dtype(dtype).itemsize

    def extend(self, name: str, values: NDArray[Any]) -> None:
        dtype, start, length = self._contents[name]
        self._file.seek(start + length * np.dtype(dtype).itemsize)
        self._file.write(np.ascontiguousarray(values, dtype).data)
        self._contents[name] = (dtype, start, length + len(values))
        self._end = max(self._end, self._file.tell())

    def add(self, name: str, values: NDArray[Any]) -> None:
        self.reserve(name, values.dtype)
        self.extend(name, values)

    def finish(self, header: dict[str, Any]) -> None:
        footer = json.dumps([header, self._contents]).encode()
        self._file.seek(self._end)
        self._file.write(footer + len(footer).to_bytes(8) + _MAGIC)
        self._file.flush()


def read_arrays(file: BinaryIO) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    """The header and the arrays. Raises ValueError if the file is not whole."""
    data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    if data[-len(_MAGIC) :] != _MAGIC:
        raise ValueError("the file was cut short")
    size = int.from_bytes(data[-_TRAILER : -len(_MAGIC)])
    header, contents = json.loads(data[-_TRAILER - size : -_TRAILER])
    return header, {
        name: np.frombuffer(data, dtype, length, start)
        for name, (dtype, start, length) in contents.items()
    }
