"""Pages that have been parsed before, so that a change to one file does not cost all the others."""

import hashlib
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import msgspec

from workbench import __version__
from workbench.files import cache_folder
from workbench.formats.markup import PageFields

_READERS = 1  # raise it with any change to the fields that a file gives
_MAX_IDLE_SECONDS = 60 * 24 * 3600
_SAVE_SECONDS = 2


class ParsedPages:
    """One folder's pages by a key that changes with the file. A string is why there is no page.

    It is only a cache: if its file is busy or damaged, the pages are parsed again.
    """

    def __init__(self, connection: sqlite3.Connection):
        self._connection = connection
        self._keys: set[str] = set()
        with suppress(sqlite3.Error):
            self._keys = {key for (key,) in connection.execute("SELECT key FROM pages")}
        self._unsaved: list[tuple[str, bytes]] = []
        self._saved_at = time.monotonic()

    def __contains__(self, key: str) -> bool:
        return key in self._keys

    def get(self, key: str) -> PageFields | str | None:
        with suppress(sqlite3.Error, msgspec.DecodeError):
            for (data,) in self._connection.execute("SELECT data FROM pages WHERE key = ?", [key]):
                page: PageFields | str = msgspec.msgpack.decode(data)
                return page
        return None

    def put(self, key: str, page: PageFields | str) -> None:
        with suppress(TypeError, ValueError, OverflowError):
            self._unsaved.append((key, msgspec.msgpack.encode(page)))
        if time.monotonic() - self._saved_at > _SAVE_SECONDS:
            self.save()

    def save(self) -> None:
        with suppress(sqlite3.Error), self._connection:
            self._connection.executemany("REPLACE INTO pages VALUES (?, ?)", self._unsaved)
        self._unsaved = []
        self._saved_at = time.monotonic()

    def keep_only(self, keys: set[str]) -> None:
        """Forget the files that the folder no longer has."""
        unused = [(key,) for key in self._keys - keys]
        with suppress(sqlite3.Error), self._connection:
            self._connection.executemany("DELETE FROM pages WHERE key = ?", unused)


@contextmanager
def parsed_pages(folder: Path) -> Iterator[ParsedPages]:
    """The pages of this folder. What was parsed is kept even if the reading is given up."""
    identity = ascii((folder.resolve(), _READERS, __version__))
    path = cache_folder() / "parsed" / hashlib.sha256(identity.encode()).hexdigest()[:16]
    try:
        connection = _connect(path)
    except (OSError, sqlite3.Error):
        with suppress(OSError):
            path.unlink()
        connection = sqlite3.connect(":memory:", check_same_thread=False)
    pages = ParsedPages(connection)
    with closing(connection):
        try:
            yield pages
        finally:
            pages.save()


def _connect(path: Path) -> sqlite3.Connection:
    path.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.parent.mkdir(mode=0o700, exist_ok=True)
    path.touch(mode=0o600)
    for entry in os.scandir(path.parent):
        if time.time() - entry.stat().st_mtime > _MAX_IDLE_SECONDS:
            Path(entry).unlink(missing_ok=True)
    connection = sqlite3.connect(path, timeout=1, check_same_thread=False)
    connection.execute("PRAGMA synchronous = OFF")
    connection.execute("PRAGMA page_size = 32768")
    connection.execute("CREATE TABLE IF NOT EXISTS pages (key TEXT PRIMARY KEY, data BLOB)")
    return connection
