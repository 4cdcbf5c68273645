"""Files that people also edit: reading TOML, and writing all of a file or none of it."""

import os
import re
import shutil
import sys
import time
import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from workbench.errors import WorkbenchError

FORMAT = 1
READER_SECONDS = 2.0
TOML_KEY = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""

# tomllib needs memory in the square of a dotted key's length.
_DEEP_KEY = re.compile(rf"\n[ \t\[]*+(?:{TOML_KEY}[ \t]*+\.[ \t]*+){{100}}")
CONFLICT_MARKER = re.compile(r"^(?:<{7}|={7}|>{7})", re.MULTILINE)
_TOO_DEEP = "keys or values are nested too deeply. Keep to fewer than 100 levels."


@contextmanager
def replacing(path: Path, *, check: Callable[[], None] = lambda: None) -> Iterator[BinaryIO]:
    """Yield a new file that takes the place of `path` if the block ends without an error.

    `check` runs at the last moment, and may raise to leave `path` as it is.
    """
    target = path.resolve()  # a symbolic link stays a link
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}.tmp")
    try:
        with draft.open("x+b") as file:
            with suppress(FileNotFoundError):
                shutil.copymode(target, draft)
            yield file
            file.flush()
            flush_to_disk(file.fileno())
        _rename(draft, target, check)
    finally:
        with suppress(OSError):
            draft.unlink()


def _rename(draft: Path, target: Path, check: Callable[[], None]) -> None:
    """Windows refuses while a reader, such as a virus scanner, has the target open. So wait."""
    deadline = time.monotonic() + READER_SECONDS
    while True:
        check()
        try:
            draft.replace(target)
            return
        except PermissionError:
            if sys.platform != "win32":
                raise
            if time.monotonic() > deadline:
                raise WorkbenchError(
                    "not saved: another program has the file open. Close it there.", target
                ) from None
            time.sleep(0.02)


def flush_to_disk(descriptor: int) -> None:
    """On macOS, fsync leaves the data in the drive's cache, which a power cut empties."""
    if sys.platform == "darwin":
        import fcntl

        with suppress(OSError):  # network file systems may not have it
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def file_stamp(path: Path) -> tuple[int, ...]:
    """A value that changes whenever the file is written, replaced or removed."""
    with suppress(FileNotFoundError):
        status = path.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns
    return ()


def remove_drafts(target: Path) -> None:
    """Remove what killed writers left beside `target`. The caller must be its only writer."""
    draft = re.compile(rf"\.{re.escape(target.name)}\.[0-9a-f]{{8}}\.tmp")
    for neighbour in target.parent.glob(".*.tmp"):
        if draft.fullmatch(neighbour.name):
            with suppress(OSError):
                neighbour.unlink()


def cache_folder() -> Path:
    """The user's folder for what can be made again, such as indexes."""
    if folder := os.environ.get("WORKBENCH_CACHE"):
        return Path(folder)
    from platformdirs import user_cache_path

    return user_cache_path("relevance-workbench", appauthor=False)


def state_folder() -> Path:
    """The user's private folder for what must outlive a cache."""
    from platformdirs import user_state_path

    folder = Path(os.environ.get("WORKBENCH_STATE") or user_state_path("relevance-workbench"))
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def read_toml_text(path: Path) -> str:
    """The text of a TOML file, with its own line endings."""
    try:
        return decode_toml(path.read_bytes(), path)
    except OSError as error:
        raise WorkbenchError(f"cannot be read: {error.strerror}. Check the path.", path) from None


def decode_toml(data: bytes, path: Path) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise WorkbenchError("this is not UTF-8. Save the file as UTF-8.", path, line) from None


def parse_toml(text: str, path: Path) -> dict[str, Any]:
    """The content of a TOML file whose `format`, if it has one, is known to this release."""
    if deep := _DEEP_KEY.search(f"\n{text}"):
        raise WorkbenchError(_TOO_DEEP, path, text.count("\n", 0, deep.start()) + 1)
    try:
        content = tomllib.loads(text)
    except RecursionError:
        raise WorkbenchError(_TOO_DEEP, path) from None
    except ValueError as error:
        raise _syntax_error(str(error), text, path) from None
    version = content.get("format", FORMAT)
    if type(version) is not int or version < 1:
        raise WorkbenchError(f"format must be a whole number. Write format = {FORMAT}.", path)
    if version > FORMAT:
        raise WorkbenchError(
            f"its format is newer than format {FORMAT}, which this release reads. "
            "Upgrade workbench.",
            path,
        )
    return content


def _syntax_error(message: str, text: str, path: Path) -> WorkbenchError:
    if marker := CONFLICT_MARKER.search(text):
        return WorkbenchError(
            "a git conflict is unresolved. Keep the lines you want from both sides, "
            "and delete the <<<<<<<, ======= and >>>>>>> lines.",
            path,
            text.count("\n", 0, marker.start()) + 1,
        )
    cause, _, place = message.partition(" (at ")
    found = re.match(r"line (\d+)", place)
    line = int(found[1]) if found else text.rstrip().count("\n") + 1
    if cause.startswith("Cannot"):
        remedy = "Each key and each table may appear only once."
    else:
        remedy = 'Mend that line. Text, and keys such as "my notes.md", need quotes.'
    return WorkbenchError(f"not valid TOML: {cause[:200]}. {remedy}", path, line)
