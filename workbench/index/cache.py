"""Keeping stores and indexes in the user's cache folder, or for the life of the process.

A file's name holds all that its content depends on, so a stale file is simply never asked for.
"""

import hashlib
import os
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from workbench import __version__
from workbench.files import cache_folder
from workbench.index.arrayfile import ArrayFile
from workbench.progress import Progress

LAYOUT = 6  # raise it with any change to the files' arrays, to analysis or to what a reader gives
MAX_FILES = 100
MAX_BYTES = 20 * 2**30
MAX_IDLE_SECONDS = 60 * 24 * 3600

STORE = "documents.store"
_KINDS = (".store", ".index", ".positions", ".column")
_DIGEST = 16  # characters

Write = Callable[[BinaryIO], None]


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:_DIGEST]


class CacheKey(NamedTuple):
    """Names a stream of documents. Each part is any value whose `repr` is the same in every run."""

    identity: object  # what the stream is, such as a path and the options for reading it
    state: object  # what changes when its content does; the files of other states are deleted


class Files(ABC):
    """The array files of one stream of documents, by name."""

    @abstractmethod
    def open(self, name: str, write: Write, progress: Progress) -> ArrayFile:
        """The file of this name, after `write` has written it if need be."""

    @abstractmethod
    def starting_with(self, prefix: str) -> list[ArrayFile]:
        """The files that exist already, and whose names start so."""

    @abstractmethod
    def scratch(self) -> BinaryIO:
        """A file that is deleted when it is closed."""


class TemporaryFiles(Files):
    """Files that last as long as this object does."""

    def __init__(self) -> None:
        self._files: dict[str, ArrayFile] = {}

    def open(self, name: str, write: Write, progress: Progress) -> ArrayFile:
        if name not in self._files:
            with self.scratch() as file:
                write(file)
                self._files[name] = ArrayFile.read(file)
        return self._files[name]

    def starting_with(self, prefix: str) -> list[ArrayFile]:
        return [file for name, file in list(self._files.items()) if name.startswith(prefix)]

    def scratch(self) -> BinaryIO:
        from tempfile import TemporaryFile

        return TemporaryFile()


class CachedFiles(Files):
    """Files in the cache folder. Processes that want the same file share one build."""

    def __init__(self, key: CacheKey) -> None:
        self._folder = cache_folder()
        self._identity = digest(key.identity)
        self._prefix = f"{self._identity}-{digest(key.state, LAYOUT, __version__)}-"
        self._last_built = self._prefix + STORE  # a store is finished after its first index

    def open(self, name: str, write: Write, progress: Progress) -> ArrayFile:
        path = self._folder / (self._prefix + name)
        with suppress(OSError, ValueError):
            return _load(path)
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with _locked(path, progress):
            with suppress(OSError, ValueError):
                return _load(path)
            _write_whole(path, write)
            file = _load(path)
        self._clear_killed_builds()
        self._evict(spared={path.name, self._last_built, self._prefix + STORE})
        self._last_built = path.name
        return file

    def starting_with(self, prefix: str) -> list[ArrayFile]:
        files = []
        for path in self._folder.glob(f"{self._prefix}{prefix}*"):
            if path.suffix in _KINDS:
                with suppress(OSError, ValueError):
                    files.append(_load(path))
        return files

    def scratch(self) -> BinaryIO:
        from tempfile import TemporaryFile

        return TemporaryFile(dir=self._folder)  # the system's own folder may be held in memory

    def _ours(self, *suffixes: str) -> list[Path]:
        """The files of all streams. The folder may hold others, which are left alone."""
        hexadecimal = "[0-9a-f]" * _DIGEST
        paths = self._folder.glob(f"{hexadecimal}-{hexadecimal}[-.]*")
        return [path for path in paths if path.suffix in suffixes]

    def _clear_killed_builds(self) -> None:
        from filelock import FileLock

        for path in self._ours(".draft", ".lock"):
            lock = path.with_suffix(".lock")
            with suppress(OSError), FileLock(lock, timeout=0, mode=0o600):
                path.with_suffix(".draft").unlink(missing_ok=True)
                lock.unlink()

    def _evict(self, spared: set[str]) -> None:
        """Delete the files of this stream's other states, and those that are least used."""
        stats = {}
        for path in self._ours(*_KINDS):
            if path.name not in spared:
                with suppress(OSError):
                    stats[path] = path.stat()
        kept = len(spared)
        size = 0
        for path, stat in sorted(stats.items(), key=lambda item: -item[1].st_mtime):
            stale = path.name.startswith(self._identity) and not path.name.startswith(self._prefix)
            idle = time.time() - stat.st_mtime >= MAX_IDLE_SECONDS
            if stale or idle or kept >= MAX_FILES or size + stat.st_size > MAX_BYTES:
                with suppress(OSError):
                    path.unlink()
            else:
                kept += 1
                size += stat.st_size


def _load(path: Path) -> ArrayFile:
    with path.open("rb") as file:
        loaded = ArrayFile.read(file)
    with suppress(OSError):
        os.utime(path)  # eviction goes by last use
    return loaded


@contextmanager
def _locked(path: Path, progress: Progress) -> Iterator[None]:
    from filelock import FileLock, Timeout

    lock = FileLock(f"{path}.lock", mode=0o600)
    while not lock.is_locked:
        progress(0)  # the caller can give up while another process builds
        with suppress(Timeout):
            lock.acquire(timeout=0.2)
    try:
        yield
    finally:
        lock.release()


def _write_whole(path: Path, write: Write) -> None:
    """The file gets its name only once it is complete and on disk."""
    draft = Path(f"{path}.draft")
    draft.touch(mode=0o600)
    try:
        with draft.open("wb") as file:
            write(file)
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
