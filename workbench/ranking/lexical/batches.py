"""Running a long batch of queries on two cores.

A query is many short numpy calls, so two threads would spend their time passing the GIL. Here a
forked process works backwards from the batch's end, while the caller works forwards. The caller
never waits for it, so a child that fails or hangs changes nothing but the speed.
"""

import gc
import mmap
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from time import perf_counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.arrays import Floats, Ints

Top = tuple[Ints, Floats]  # a query's documents and their scores, best first

TIMED_QUERIES = 8  # so many are run first, to tell how long the rest will take
WORTH_SECONDS = 0.04  # forking costs a few milliseconds, and as much again in page faults
SHARED_RESULTS = 8_000_000  # a longer batch is run in parts, to limit the shared memory


def tops(search: Callable[[str], Top], texts: Sequence[str], depth: int) -> Iterator[Top]:
    """Like `map`. `search` gives at most `depth` results, and must have no other effects."""
    seconds = 0.0
    for text in texts[:TIMED_QUERIES]:
        start = perf_counter()
        top = search(text)
        seconds += perf_counter() - start
        yield top
    size = max(1, SHARED_RESULTS // max(depth, 1))
    for first in range(TIMED_QUERIES, len(texts), size):
        part = texts[first : first + size]
        if seconds * len(part) >= WORTH_SECONDS * TIMED_QUERIES and _can_fork():
            yield from _from_both_ends(search, part, depth)
        else:
            yield from map(search, part)


def _can_fork() -> bool:
    """Forking is unsafe on macOS, and wherever another thread might hold a lock."""
    if sys.platform != "linux":
        return False
    return threading.active_count() == 1 and len(os.sched_getaffinity(0)) > 1


def _from_both_ends(
    search: Callable[[str], Top], texts: Sequence[str], depth: int
) -> Iterator[Top]:
    scores = _shared(len(texts) * depth, np.float64).reshape(-1, depth)
    docs = _shared(len(texts) * depth, np.int32).reshape(-1, depth)
    counts = _shared(len(texts), np.int32)
    counts[:] = -1  # until the child has written a query's results

    def work_backwards() -> None:
        for at in reversed(range(len(texts))):
            own_docs, own_scores = search(texts[at])
            docs[at, : len(own_docs)] = own_docs
            scores[at, : len(own_docs)] = own_scores
            counts[at] = len(own_docs)

    child = _fork(work_backwards)
    met = 0
    try:
        while met < len(texts) and counts[met] < 0:
            yield search(texts[met])
            met += 1
    finally:
        _stop(child)  # after this, all that it wrote is sure to be visible
    for at in range(met, len(texts)):
        yield docs[at, : counts[at]].copy(), scores[at, : counts[at]].copy()


def _shared(length: int, dtype: type) -> NDArray[Any]:
    return np.frombuffer(mmap.mmap(-1, length * np.dtype(dtype).itemsize), dtype)


def _fork(work: Callable[[], None]) -> int | None:
    """The id of a process that does the work, or None if the system has none to spare."""
    try:
        with warnings.catch_warnings():
            # Python warns of the idle threads of numerical libraries too.
            warnings.simplefilter("ignore", DeprecationWarning)
            child = os.fork()
    except OSError:
        return None
    if child:
        return child
    try:
        gc.disable()  # the parent's garbage may delete files when it is collected
        work()
    finally:
        os._exit(0)


def _stop(child: int | None) -> None:
    # A program that reaps its own children may have done so, and then the id is no longer ours.
    with suppress(ChildProcessError, ProcessLookupError):
        if child and os.waitpid(child, os.WNOHANG)[0] == 0:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
