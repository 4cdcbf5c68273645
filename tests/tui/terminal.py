"""The installed program in a pseudo-terminal, read through a terminal emulator."""

import os
import re
import sys
import time
from contextlib import suppress

import pexpect
import pyte


class Terminal:
    def __init__(self, *arguments, size=(80, 24)):
        self.emulator = pyte.Screen(*size)
        self._stream = pyte.ByteStream(self.emulator)
        self.process = pexpect.spawn(
            sys.executable,
            ["-m", "workbench", *map(str, arguments)],
            dimensions=size[::-1],
            env={**os.environ, "TERM": "xterm-256color"},
        )
        self.process.delaybeforesend = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.close(force=True)

    @property
    def screen(self):
        return "\n".join(self.emulator.display)

    def type(self, keys):
        self.process.send(keys)

    def read(self, seconds=0.01):
        """Returns whether there was any output."""
        with suppress(pexpect.TIMEOUT, pexpect.EOF):
            data = self.process.read_nonblocking(1 << 20, seconds)
            # The emulator would print part of these keyboard protocol requests.
            self._stream.feed(re.sub(rb"\x1b\[[<>]\d*u", b"", data))
            return True
        return False

    def until(self, ready):
        deadline = time.monotonic() + 40
        while not ready():
            assert time.monotonic() < deadline, self.screen
            self.read()

    def sees(self, *texts):
        self.until(lambda: all(text in self.screen for text in texts))

    def ends(self):
        """The exit status."""
        self.until(lambda: not self.read() and not self.process.isalive())
        return self.process.exitstatus
