"""Between Arrow's arrays and numpy's. The library's own conversions would import pandas."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from workbench.arrays import Ints, offsets

ArrowStrings = Any  # an Arrow array


def to_numpy(values: Any) -> Any:
    return np.from_dlpack(values)


def to_arrow(values: Ints) -> Any:
    import pyarrow as pa

    buffer = pa.py_buffer(values.astype(np.int64, copy=False))
    return pa.Array.from_buffers(pa.int64(), len(values), [None, buffer])


def strings(texts: Sequence[str]) -> ArrowStrings:
    data = [text.encode(errors="replace") for text in texts]
    return strings_in(b"".join(data), offsets(np.fromiter(map(len, data), np.int64, len(data))))


def strings_in(text: bytes | bytearray, bounds: Ints) -> ArrowStrings:
    import pyarrow as pa

    buffers = [None, pa.py_buffer(bounds), pa.py_buffer(text)]
    return pa.Array.from_buffers(pa.large_string(), len(bounds) - 1, buffers)
