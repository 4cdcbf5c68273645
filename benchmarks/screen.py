"""Time an app in a pseudo-terminal, from a key to the last byte that changes the screen."""

import os
import sys
from contextlib import suppress
from time import perf_counter

import numpy as np
import pexpect
import pyte

SIZE = (120, 36)
QUIET = 0.15  # seconds without output that end a repaint


class Screen:
    def __init__(self, *arguments):
        self._emulator = pyte.Screen(*SIZE)
        self._stream = pyte.ByteStream(self._emulator)
        start, seen = perf_counter(), b""
        environment = {**os.environ, "TERM": "xterm-256color", "COLORTERM": "truecolor"}
        self.process = pexpect.spawn(
            sys.executable, [*map(str, arguments)], dimensions=SIZE[::-1], env=environment
        )
        self.process.delaybeforesend = self.process.delayafterread = None
        while b"docs" not in seen:
            seen += self.process.read_nonblocking(1 << 20, 600)
        self.start = perf_counter() - start
        self._stream.feed(seen)

    def press(self, key, quiet=QUIET):
        """The note that a grade is saved is left out, since it waits for the disk."""
        chunks, start = [], perf_counter()
        self.process.send(key)
        with suppress(pexpect.TIMEOUT):
            while data := self.process.read_nonblocking(1 << 20, quiet):
                chunks.append((perf_counter() - start, data))
        last, shown = 0, self._shown()
        for seconds, data in chunks:
            self._stream.feed(data)
            if shown != (shown := self._shown()):
                last = seconds
        return last

    def percentile(self, keys):
        return np.percentile([seconds for key in keys if (seconds := self.press(key))], 95)

    def _shown(self):
        lines = self._emulator.display
        return lines[0], lines[1][:-12], lines[2:]


def start(*arguments):
    times = []
    for _ in range(5):
        screen = Screen(*arguments)
        screen.process.close(force=True)
        times.append(screen.start)
    return min(times)


def bare():
    arguments = "-m", "benchmarks.bare"
    screen = Screen(*arguments)
    screen.press("", 1)
    key = screen.percentile("x" * 100)
    screen.process.close(force=True)
    return {"start": start(*arguments), "key": key}


def workbench(texts, *options):
    arguments = "-m", "workbench", "open", *options
    screen = Screen(*arguments)
    screen.press("", 5)
    times = {"a typed letter": screen.percentile("\x15".join(texts)[:100])}
    screen.press("\x15" + texts[0] + "\r", 2)
    times["a k1 or b step"] = screen.percentile(("]" * 12 + "-" * 13 + "[" * 12 + "=" * 13) * 2)
    times["a grade"] = screen.percentile("3210" * 25)
    screen.process.close(force=True)
    return {"start": start(*arguments), "keys": times}
