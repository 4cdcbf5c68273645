"""Array types, and the few array idioms that numpy has no name for."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

# Once a block this large has been freed, glibc recycles smaller ones. Until then each temporary
# array is mapped afresh, and its page faults cost more than the arithmetic.
np.empty(16_000_000, np.uint8)


def offsets(counts: Ints) -> Ints:
    """Where each of consecutive groups starts, and where the last one ends."""
    result = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=result[1:])
    return result


def ranges(starts: Ints, counts: Ints) -> Ints:
    """`arange(start, start + count)` for each pair, end to end."""
    bounds = offsets(counts)
    result: Ints = np.repeat(starts - bounds[:-1], counts)
    result += np.arange(bounds[-1])
    return result


def changes(values: NDArray[Any]) -> Bools:
    """True at the first of each run of equal values."""
    first = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=first[1:])
    return first
