"""What was fetched from the server is kept in caches that threads can share."""

from collections.abc import Hashable
from threading import Lock
from typing import Generic, TypeVar

from cachetools import LRUCache

V = TypeVar("V")


class SharedCache(Generic[V]):
    """An LRU cache behind a lock, bounded by the summed sizes that its entries are given."""

    def __init__(self, capacity: int) -> None:
        self._entries: LRUCache[Hashable, tuple[V, int]] = LRUCache(
            capacity, lambda entry: entry[1]
        )
        self._lock = Lock()

    def get(self, key: Hashable) -> V | None:
        with self._lock:
            entry = self._entries.get(key)
        return entry[0] if entry else None

    def put(self, key: Hashable, value: V, size: int) -> None:
        with self._lock:
            self._entries[key] = value, min(size, int(self._entries.maxsize))
