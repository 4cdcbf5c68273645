"""Rewriting a file that other workbenches, editors and git may be writing too."""

import codecs
import errno
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import tomlrt
from filelock import FileLock, Timeout

from workbench.errors import WorkbenchError
from workbench.files import (
    decode_toml,
    file_stamp,
    flush_to_disk,
    parse_toml,
    remove_drafts,
    replacing,
)

LOCK_SECONDS = 10.0
SETTLE_SECONDS = 0.1

_CAUSES = {
    **dict.fromkeys([errno.ENOSPC, errno.EDQUOT], "the disk is full. Free some space"),
    errno.EFBIG: "the disk is full, or file sizes are limited. Free some space",
    **dict.fromkeys(
        [errno.EACCES, errno.EPERM, errno.EROFS], "its folder is read-only. Make it writable"
    ),
}


class ConcurrentWrite(WorkbenchError):
    """Someone who takes no lock wrote the file while a new version was being prepared."""


def read(path: Path, last: bytes = b"") -> bytes:
    """The file's content, which is empty if there is no file.

    Editors and git empty a file and then fill it. One that is shorter than `last` may be half
    written, so it is read again until it holds still.
    """
    for attempt in range(20):
        try:
            data = path.read_bytes()
        except FileNotFoundError:
            data = b""
        except OSError as error:
            raise WorkbenchError(f"cannot be read: {error.strerror}.", path) from None
        has_grown = attempt == 0 and len(data) >= len(last)
        if data == last or has_grown:
            break
        last = data
        time.sleep(SETTLE_SECONDS)
    return data


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other workbenches from writing the file, and put a failure into plain words."""
    target = path.resolve()
    lock = target.with_name(f".{target.name}.lock")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(lock).acquire(LOCK_SECONDS, poll_interval=0.005):
            try:
                yield
            finally:
                # Safe while it is held: filelock starts over if it wins a lock on a removed file.
                with suppress(OSError):
                    lock.unlink()
    except Timeout:
        raise WorkbenchError(
            "not saved: another workbench holds its lock. Resume or close that one.", path
        ) from None
    except OSError as error:
        cause = _CAUSES.get(error.errno or 0, error.strerror)
        raise WorkbenchError(f"not saved: {cause}.", path) from None


def write(path: Path, text: str, old: bytes) -> bytes:
    """Replace the file, under `locked`, if it still holds `old`. Returns what was written."""
    target = path.resolve()
    if _is_read_only(target):
        raise WorkbenchError("not saved: the file is read-only. Make it writable.", path)

    def check() -> None:
        stamp = file_stamp(target)
        if read(target) != old or file_stamp(target) != stamp:
            raise ConcurrentWrite("not saved: another program keeps writing it. Try again.", path)

    data = text.encode("utf-8-sig" if old.startswith(codecs.BOM_UTF8) else "utf-8")
    with replacing(target, check=check) as file:
        file.write(data)
    with suppress(OSError):  # not every system can flush a folder
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            flush_to_disk(folder)
        finally:
            os.close(folder)
    remove_drafts(target)
    return data


def _is_read_only(path: Path) -> bool:
    """A rename would get past a read-only file, and the superuser passes `os.access`."""
    try:
        writable = path.stat().st_mode & 0o222 and os.access(path, os.W_OK)
    except FileNotFoundError:
        return False
    return not writable and path.exists()  # git may have removed it in between


@contextmanager
def editing_toml(path: Path) -> Iterator[tomlrt.Document]:
    """Yield a TOML file, empty if it is absent, and save it if the block ends without an error."""
    with locked(path):
        old = read(path)
        text = decode_toml(old, path)
        parse_toml(text, path)
        document = tomlrt.loads(text)
        yield document
        if (edited := document.render()) != text:
            parse_toml(edited, path)
            write(path, edited, old)
