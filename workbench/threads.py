"""Work that threads can do side by side: numpy's, and waiting for a server."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import count
from threading import Lock
from typing import Generic, TypeVar

T = TypeVar("T")
R = TypeVar("R")
THREADS = 2


def in_threads(
    function: Callable[[T], R], items: Iterable[T], threads: int = THREADS
) -> Iterator[R]:
    """Like `map`. Unlike an executor's, it reads only a little ahead, and leaving never waits."""
    from concurrent.futures import Future, ThreadPoolExecutor  # slow to import, and often unused

    pool = ThreadPoolExecutor(threads)
    pending = deque[Future[R]]()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


class OncePerKey(Generic[T]):
    """Keeps what is costly to build. A thread waits only for the key that it asks for."""

    def __init__(self, limit: int | None = None) -> None:
        """Past the `limit`, what was asked for longest ago is forgotten."""
        self._limit = limit
        self._built: dict[Hashable, T] = {}
        self._locks: dict[Hashable, Lock] = {}
        self._last_asked: dict[Hashable, int] = {}
        self._clock = count()

    def __contains__(self, key: Hashable) -> bool:
        return key in self._built

    def built(self, key: Hashable) -> T | None:
        return self._built.get(key)

    def get(self, key: Hashable, build: Callable[[], T]) -> T:
        """What `build` gave for this key. If it raises, the next call tries again."""
        self._last_asked[key] = next(self._clock)
        with self._locks.setdefault(key, Lock()):
            try:
                return self._built[key]
            except KeyError:
                pass
            value = build()
            self._built[key] = value
        if self._limit and len(self._built) > self._limit:
            oldest = min(list(self._built), key=lambda kept: self._last_asked.get(kept, 0))
            for table in (self._built, self._locks, self._last_asked):
                table.pop(oldest, None)
        return value
