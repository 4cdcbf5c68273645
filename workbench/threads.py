"""Array work on a few threads, which numpy lets run side by side."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")
THREADS = 2


def in_threads(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Like `map`. Unlike an executor's, it reads only a little ahead."""
    from concurrent.futures import Future, ThreadPoolExecutor  # slow to import, and often unused

    pending: deque[Future[R]] = deque()
    with ThreadPoolExecutor(THREADS) as threads:
        for item in items:
            pending.append(threads.submit(function, item))
            if len(pending) > THREADS:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
