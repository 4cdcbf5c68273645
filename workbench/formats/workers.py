"""Parsing many files on all the cores."""

import os
import pickle
import queue
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from workbench.formats.markup import PageFields
from workbench.formats.pages import PageFile, read_page

_MOST_WORKERS = 8


class Workers:
    """Processes that parse files, since the parsers hold Python's lock. Threads may share them.

    `multiprocessing` would run the user's script again in each, or fork a process with threads.
    """

    def __init__(self) -> None:
        self.count = min(os.cpu_count() or 1, _MOST_WORKERS)
        self._idle: queue.SimpleQueue[subprocess.Popen[bytes]] = queue.SimpleQueue()
        self._started: list[subprocess.Popen[bytes]] = []
        self._is_closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._is_closed = True
        for process in self._started:
            _end(process)

    def read_pages(self, sources: Sequence[PageFile]) -> list[PageFields | str]:
        """What `read_page` gives for each."""
        if not sources or self._is_closed:
            return []
        try:
            process = self._idle.get_nowait()
        except queue.Empty:
            process = self._start()
        assert process.stdin and process.stdout
        try:
            pickle.dump(list(map(tuple, sources)), process.stdin)
            process.stdin.flush()
            pages: list[PageFields | str] = pickle.load(process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            _end(process)
            if len(sources) == 1:
                return ["its parser crashed. Save the file again."]
            return [page for source in sources for page in self.read_pages([source])]
        self._idle.put(process)
        return pages

    def _start(self) -> subprocess.Popen[bytes]:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(_import_path())},
        )
        self._started.append(process)
        return process


def _import_path() -> list[str]:
    """Where this package is, and then wherever the user has told Python to look."""
    return [str(Path(__file__).parents[2]), *filter(None, [os.environ.get("PYTHONPATH")])]


def _end(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    with suppress(OSError, ValueError), process:  # closes the pipes, and waits
        pass


def _serve() -> None:
    """Answer the process that started this one, until it closes the pipe."""
    with suppress(EOFError):
        while sources := pickle.load(sys.stdin.buffer):
            pickle.dump([read_page(PageFile(*source)) for source in sources], sys.stdout.buffer)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
