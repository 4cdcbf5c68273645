"""Work that threads can do side by side: numpy's, and waiting for a server."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")
THREADS = 2


def in_threads(
    function: Callable[[T], R], items: Iterable[T], threads: int = THREADS
) -> Iterator[R]:
    """Like `map`. Unlike an executor's, it reads only a little ahead, and leaving never waits."""
    from concurrent.futures import Future, ThreadPoolExecutor  # slow to import, and often unused

    pool, pending = ThreadPoolExecutor(threads), deque[Future[R]]()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
