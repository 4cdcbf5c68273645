"""A text file as a stream: unzipped, decoded, and with every line ending made a newline."""

import codecs
import gzip
import io
import os
import shlex
import sys
import zlib
from collections.abc import Iterator
from contextlib import nullcontext
from functools import cached_property
from itertools import chain, pairwise, starmap
from pathlib import Path
from typing import BinaryIO

from workbench.errors import WorkbenchError
from workbench.formats.limits import BOMB, MAX_LINE, is_bomb

_READ_SIZE = 1 << 20
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


class BinaryFileError(WorkbenchError):
    """The file does not hold text."""


def suffix_of(name: str) -> str:
    """`.jsonl` for `Corpus.JSONL.gz`."""
    _, dot, suffix = name.lower().removesuffix(".gz").rpartition(".")
    return dot and dot + suffix


def stem_of(path: Path) -> str:
    """`corpus` for `corpus.jsonl.gz`."""
    return (path.with_suffix("") if path.suffix.lower() == ".gz" else path).stem


def lines_of(first: int, block: str) -> Iterator[tuple[int, str]]:
    """The numbered lines of one of a file's `blocks`."""
    return enumerate(block.split("\n")[:-1], first)


class TextFile:
    """A file's text, read only once so that a pipe serves as well. `-` is standard input."""

    def __init__(self, path: Path | str, encoding: str = "utf-8"):
        self._path = path
        self._piped = str(path) == "-"
        self.name = "standard input" if self._piped else str(path)
        self.suffix = suffix_of(os.path.split(self.name)[1])
        self._encoding = encoding
        self._size = 0
        self._packed = 0  # the bytes read so far
        self._line = 1  # where the next piece starts
        self._pieces = self._decode()

    def error(self, message: str, line: int | None = None) -> WorkbenchError:
        return WorkbenchError(message, self.name, line)

    @property
    def done(self) -> float:
        """The fraction read so far."""
        return min(self._packed / self._size, 1) if self._size else 0

    @cached_property
    def head(self) -> str:
        """The first megabyte, to tell the format by. Looking at it consumes nothing."""
        return next(self._pieces, (1, ""))[1]

    def pieces(self) -> Iterator[tuple[int, str]]:
        """The text, cut anywhere, with the line at which each piece starts."""
        return chain([(1, self.head)], self._pieces)

    def blocks(self) -> Iterator[tuple[int, str]]:
        """Runs of whole lines, each with the number of its first line."""
        begun: list[str] = []
        # A last line with no newline belongs with the others, since readers look at a first block.
        for (line, piece), following in pairwise(chain(self.pieces(), [(0, "")])):
            if piece and not following[1] and not piece.endswith("\n"):
                piece += "\n"
            rest_of_line = piece.find("\n") if "\n" in piece else len(piece)
            if sum(map(len, begun)) + rest_of_line > MAX_LINE:
                raise self.error(
                    f"the line is longer than the limit of {MAX_LINE:,} characters. Split it.", line
                )
            end = piece.rfind("\n") + 1
            if end:
                # Files joined end to end keep their byte-order marks.
                block = "".join([*begun, piece[:end]])
                yield line, block.removeprefix("\ufeff").replace("\n\ufeff", "\n")
                begun.clear()
            begun.append(piece[end:])

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered lines, without their endings. Only a newline ends one: U+2028 does not."""
        return chain.from_iterable(starmap(lines_of, self.blocks()))

    def text(self, limit: int) -> str:
        """All of the text, which may have `limit` characters."""
        pieces = []
        length = 0
        for _, piece in self.pieces():
            length += len(piece)
            if length > limit:
                raise self.error(f"is longer than the limit of {limit:,} characters. Split it.")
            pieces.append(piece)
        return "".join(pieces)

    def _decode(self) -> Iterator[tuple[int, str]]:
        try:
            "".encode(self._encoding)
        except (LookupError, UnicodeError):
            raise WorkbenchError(
                f"unknown encoding {self._encoding!r}. Try utf-8, cp1252, latin-1 or utf-16."
            ) from None
        codec = codecs.getincrementaldecoder(self._encoding)()
        decoder = io.IncrementalNewlineDecoder(codec, translate=True)
        for index, data in enumerate(chain(self._unpack(), [b""])):
            try:
                piece = decoder.decode(data, final=not data)
            except UnicodeError as error:
                raise self._undecodable(error, data if index == 0 else b"") from None
            if index == 0:
                piece = piece.removeprefix("\ufeff")
                if "\0" in piece[:1024]:
                    raise self._binary()
            if piece:
                yield self._line, piece
                self._line += piece.count("\n")

    def _binary(self) -> WorkbenchError:
        return BinaryFileError(
            f"is a binary file, not {self._encoding} text. Export it as text, such as CSV; "
            f"if it is text already, name its encoding, as in {self._option('utf-16-le')}.",
            self.name,
        )

    def _undecodable(self, error: UnicodeError, start: bytes) -> WorkbenchError:
        if b"\0" in start[:1024] and not start.startswith(_UTF16_MARKS):
            return self._binary()
        line = self._line
        if isinstance(error, UnicodeDecodeError):
            line += error.object[: error.start].count(b"\n")
        likely = "utf-16" if start.startswith(_UTF16_MARKS) else "cp1252"
        return self.error(
            f"is not {self._encoding.upper()} text. Save it as UTF-8, or name its encoding, "
            f"as in {self._option(likely)}.",
            line,
        )

    def _option(self, encoding: str) -> str:
        """The option that names an encoding for this file alone."""
        entry = shlex.quote(f"{self._path}={encoding}")
        return f"--encoding={entry}" if self._piped else f"--encoding {entry}"

    def _unpack(self) -> Iterator[bytes]:
        try:
            piped = self._piped
            with nullcontext(sys.stdin.buffer) if piped else open(self._path, "rb") as file:  # noqa: PTH123
                self._size = 0 if piped else os.fstat(file.fileno()).st_size
                raw = _Counted(file)
                stream = gzip.GzipFile(fileobj=raw, mode="rb") if raw.is_gzip else raw
                unpacked = 0
                # Asking for a megabyte costs more than reading a small file does.
                is_small = 0 < self._size < _READ_SIZE and not raw.is_gzip
                while data := stream.read(self._size if is_small else _READ_SIZE):
                    self._packed = raw.count
                    unpacked += len(data)
                    if is_bomb(raw.count, unpacked):
                        raise self.error(f"{BOMB} If you trust it, unpack it first.")
                    yield data
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise self.error(f"the gzip data is damaged ({error}). Copy it again.") from None
        except OSError as error:
            raise self.error(f"{error.strerror or error}. Check the path.") from None


class _Counted:
    """Counts the bytes read, which a pipe cannot tell."""

    def __init__(self, file: BinaryIO):
        self._file = file
        self._unread = file.read(2)
        self.is_gzip = self._unread == b"\x1f\x8b"
        self.count = 0

    def read(self, size: int, /) -> bytes:
        data = self._unread[:size]
        self._unread = self._unread[size:]
        data += self._file.read(size - len(data))
        self.count += len(data)
        return data

    def seek(self, offset: int, /) -> int:
        raise io.UnsupportedOperation
