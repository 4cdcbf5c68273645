"""Standard streams that may be closed, or whose reader may leave early, as `head` does."""

import io
import os
import sys
from typing import Any


class _Pipe(io.FileIO):
    """Once its reader has left, what is written to it is dropped."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            return len(data)


def open_closed_streams() -> None:
    """Put the null device in place of each, before a file of ours can take its descriptor."""
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:
            null = os.open(os.devnull, os.O_RDWR)
            setattr(sys, name, os.fdopen(null, mode, encoding="utf-8", closefd=False))


def outlive_reader(name: str) -> None:
    """Let a command run to its end, and so reach its true exit status, even if nobody reads."""
    stream = getattr(sys, name)
    if stream.isatty():
        return
    pipe = io.BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False))
    text = io.TextIOWrapper(pipe, stream.encoding, stream.errors, line_buffering=name == "stderr")
    setattr(sys, name, text)
