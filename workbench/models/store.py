"""What a model has computed, kept on disk under a digest of the text that it read.

A store is two files that only ever grow: `values` has a row of float32 for each text, and `keys`
has the digests in the same order. A row is on disk before its key is written, so a writer that is
killed loses only the rows that it had not finished.
"""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Lock
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.arrays import Bools, Floats, Ints
from workbench.errors import WorkbenchError
from workbench.files import replacing

Keys = NDArray[np.bytes_]

_KEY = np.dtype("S16")
_RECORD = np.dtype([("key", _KEY), ("truncated", np.bool_)])
_VALUE = np.dtype("<f4")
_ROW = np.dtype("<i4")
_CHECKSUM_BYTES = 32
_KEPT_CORPORA = 20
_HEADER_BYTES = 8  # the width of a row, at the start of `keys`


class Output(NamedTuple):
    """A model's answer for some texts: a row for each, and whether it was too long to be read."""

    values: Floats
    truncated: Bools


def digest(*parts: object) -> str:
    """A file name for whatever these parts identify."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def keys_of(context: str | None, texts: Iterable[str]) -> Keys:
    """The key of each text, given what the model reads before it: a prefix or a query."""
    start = hashlib.sha256(f"{context!a}\n".encode())
    keys = []
    for text in texts:
        key = start.copy()
        key.update(text.encode(errors="replace"))
        keys.append(key.digest())
    return np.array(keys, _KEY)


class OutputStore:
    """Rows of numbers by key, which any number of threads and processes may read and add to."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._keys_path = folder / "keys"
        self._values_path = folder / "values"
        self._reading = Lock()
        self._sorted_keys: Keys = np.empty(0, _KEY)
        self._sorted_rows: Ints = np.empty(0, np.int64)
        self._last_key = b""

    def find(self, keys: Keys) -> Ints:
        """Each key's row, or -1."""
        with self._reading:
            self._read_new_keys()
            known = self._sorted_keys
            rows = self._sorted_rows
        if not len(known):
            return np.full(len(keys), -1)
        places = np.minimum(known.searchsorted(keys), len(known) - 1)
        return np.where(known[places] == keys, rows[places], -1)

    def values(self) -> Floats:
        """Every row so far, through a memory map."""
        count, width = self.shape()
        if not count:
            return np.empty((0, width), _VALUE)
        return np.asarray(np.memmap(self._values_path, _VALUE, "r", shape=(count, width)))

    def truncated(self, rows: Ints) -> Bools:
        """For each row, whether the model read only the start of its text."""
        flags: Bools = self._records(0)["truncated"][rows]
        return flags

    def shape(self) -> tuple[int, int]:
        """The number of whole rows, and their width."""
        try:
            with self._keys_path.open("rb") as file:
                width = int.from_bytes(file.read(_HEADER_BYTES), "little")
                key_bytes = os.fstat(file.fileno()).st_size - _HEADER_BYTES
            value_bytes = self._values_path.stat().st_size
        except FileNotFoundError:
            return 0, 0
        if key_bytes <= 0 or not width:
            return 0, 0
        return min(key_bytes // _RECORD.itemsize, value_bytes // (width * _VALUE.itemsize)), width

    @contextmanager
    def writing(self, waiting: Callable[[], None]) -> Iterator[None]:
        """Be the only writer. `waiting` is called while another is, and may raise to give up."""
        from filelock import FileLock, Timeout

        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Whoever is next holds the first lock, so a long job cannot take turn after turn.
        next_turn = FileLock(self.folder / "next.lock", mode=0o600)
        turn = FileLock(self.folder / "write.lock", mode=0o600)
        try:
            for lock in (next_turn, turn):
                while not lock.is_locked:
                    try:
                        lock.acquire(timeout=0.2, poll_interval=0.01)
                    except Timeout:
                        waiting()
            next_turn.release()
            yield
        finally:
            next_turn.release()
            turn.release()

    def add(self, keys: Keys, output: Output) -> None:
        """Append rows. The caller must be inside `writing`."""
        count, old_width = self.shape()
        width = output.values.shape[1]
        if count and width != old_width:
            raise WorkbenchError(
                f"the model gave {width} numbers for a text, and {old_width} before, so its name "
                f"now stands for another model. Delete {self.folder.parent} to start afresh."
            )
        records = np.empty(len(keys), _RECORD)
        records["key"] = keys
        records["truncated"] = output.truncated
        if not count:
            _write_from(self._keys_path, 0, width.to_bytes(_HEADER_BYTES, "little"))
        keys_end = _HEADER_BYTES + count * _RECORD.itemsize
        # Keys that outlived their rows would otherwise come to stand for the new rows.
        os.truncate(self._keys_path, keys_end)
        values = np.asarray(output.values, _VALUE)
        _write_from(self._values_path, count * width * _VALUE.itemsize, values.tobytes())
        _write_from(self._keys_path, keys_end, records.tobytes())

    def save_rows(self, name: str, rows: Ints) -> None:
        """Keep the rows of a corpus's texts, so that it can open without being read again."""
        if rows.max(initial=-1) < 0:
            return
        with suppress(OSError):  # a cache that is full or read-only still serves
            with replacing(self.folder / f"{name}.rows") as file:
                file.write(self._checksum(rows) + rows.astype(_ROW).tobytes())
            saved = sorted(self.folder.glob("*.rows"), key=lambda path: -path.stat().st_mtime)
            for path in saved[_KEPT_CORPORA:]:
                path.unlink()

    def saved_rows(self, name: str) -> Ints | None:
        """What `save_rows` kept, unless the store has lost those rows since."""
        with suppress(OSError, ValueError):
            data = (self.folder / f"{name}.rows").read_bytes()
            rows = np.frombuffer(data, _ROW, offset=_CHECKSUM_BYTES)
            if data[:_CHECKSUM_BYTES] == self._checksum(rows):
                return rows
        return None

    def _checksum(self, rows: Ints) -> bytes:
        checksum = hashlib.sha256(rows.astype(_ROW).data)
        checksum.update(self._records(0)[: rows.max() + 1].tobytes())
        return checksum.digest()

    def _records(self, start: int) -> NDArray[np.void]:
        count, _ = self.shape()
        if count <= start:
            return np.empty(0, _RECORD)
        offset = _HEADER_BYTES + start * _RECORD.itemsize
        return np.fromfile(self._keys_path, _RECORD, count - start, offset=offset)

    def _read_new_keys(self) -> None:
        start = len(self._sorted_keys)
        keys = self._records(max(start - 1, 0))["key"]
        if start and keys[:1].tolist() == [self._last_key]:
            keys = keys[1:]
        elif start:  # the cache was cleared meanwhile
            start = 0
            keys = self._records(0)["key"]
            self._sorted_keys = self._sorted_keys[:0]
            self._sorted_rows = self._sorted_rows[:0]
        if len(keys):
            self._last_key = keys[-1].item()
            order = keys.argsort()
            places = self._sorted_keys.searchsorted(keys[order])
            self._sorted_keys = np.insert(self._sorted_keys, places, keys[order])
            self._sorted_rows = np.insert(self._sorted_rows, places, start + order)


def _write_from(path: Path, offset: int, data: bytes) -> None:
    """Put `data` in the place of everything from `offset` on."""
    path.touch(mode=0o600)
    with path.open("r+b") as file:
        file.truncate(offset)
        file.seek(offset)
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
