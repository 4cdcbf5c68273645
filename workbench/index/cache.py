"""Finding a corpus's index in the user's cache folder, and building it when it is not there.

A file's name holds all that its content depends on, so a stale index is simply never asked for.
"""

import hashlib
import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from workbench import __version__
from workbench.formats.corpus import Batch, Corpus
from workbench.index.analysis import Analyzer
from workbench.index.inverted import Index
from workbench.progress import Progress

LAYOUT = 2  # raise it with any change to the file's arrays, to analysis or to what a reader gives
MAX_INDEXES = 20
MAX_BYTES = 20 * 2**30
MAX_IDLE_SECONDS = 60 * 24 * 3600


def cache_folder() -> Path:
    if folder := os.environ.get("WORKBENCH_CACHE"):
        return Path(folder)
    from platformdirs import user_cache_path

    return user_cache_path("relevance-workbench", appauthor=False)


def index_path(corpus: Corpus, analyzer: Analyzer) -> Path:
    reading = (corpus.path.resolve(), corpus.id_field, corpus.fields, corpus.encoding)
    state = (corpus.stamp(), analyzer.version, LAYOUT, __version__)
    return cache_folder() / f"{_digest(reading, analyzer.language)}-{_digest(state)}.index"


def open_index(corpus: Corpus, analyzer: Analyzer, path: Path, progress: Progress) -> Index:
    """Open the index at `path`, which `index_path` gave, after building it if need be."""
    with suppress(OSError, ValueError):
        return _load(path, analyzer)

    from filelock import FileLock, Timeout

    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = FileLock(path.with_suffix(".lock"), mode=0o600)
    while not lock.is_locked:
        progress(0)  # the caller can give up while another process builds
        with suppress(Timeout):
            lock.acquire(timeout=0.2)
    try:
        with suppress(OSError, ValueError):
            return _load(path, analyzer)
        _build(corpus, analyzer, path, progress)
        index = _load(path, analyzer)
    finally:
        lock.release()
    _evict(path)
    return index


def temporary_index(batches: Iterable[Batch], analyzer: Analyzer) -> Index:
    """An index that lasts as long as the object does."""
    from tempfile import TemporaryFile

    from workbench.index.build import build

    with TemporaryFile() as file, TemporaryFile() as scratch:
        build(batches, analyzer, file, scratch, name="", skipped={}, progress=lambda _: None)
        return Index(file, analyzer)


def _load(path: Path, analyzer: Analyzer) -> Index:
    with path.open("rb") as file:
        index = Index(file, analyzer)
    with suppress(OSError):
        os.utime(path)  # eviction goes by last use
    return index


def _build(corpus: Corpus, analyzer: Analyzer, path: Path, progress: Progress) -> None:
    from tempfile import TemporaryFile

    from workbench.index.build import build

    draft = path.with_suffix(".draft")
    draft.touch(mode=0o600)
    try:
        with draft.open("wb") as file, TemporaryFile(dir=path.parent) as scratch:
            build(
                corpus.batches(),
                analyzer,
                file,
                scratch,
                name=str(corpus.path),
                skipped=corpus.skipped,
                progress=progress,
            )
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _evict(newest: Path) -> None:
    """Delete this corpus's older indexes, those least used, and what killed builds left."""
    from filelock import FileLock

    used = {}
    for path in newest.parent.glob(f"{'[0-9a-f]' * 16}-{'[0-9a-f]' * 16}.*"):
        with suppress(OSError):
            if path.suffix == ".index":
                used[path] = path.stat()
            else:
                with FileLock(path.with_suffix(".lock"), timeout=0, mode=0o600):
                    path.with_suffix(".draft").unlink(missing_ok=True)
                    path.with_suffix(".lock").unlink()
    used.pop(newest, None)
    kept, size = 1, 0
    for path, stat in sorted(used.items(), key=lambda item: -item[1].st_mtime):
        wanted = (
            path.name[:16] != newest.name[:16] and time.time() - stat.st_mtime < MAX_IDLE_SECONDS
        )
        if wanted and kept < MAX_INDEXES and size + stat.st_size <= MAX_BYTES:
            kept, size = kept + 1, size + stat.st_size
        else:
            with suppress(OSError):
                path.unlink()


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]
