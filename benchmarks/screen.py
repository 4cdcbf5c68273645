"""Time an app in a pseudo-terminal, from a key to the first and the last change on screen.

The first is the results. The last is usually the deepest measure's mean over all queries.
"""

import os
import re
import sys
from contextlib import suppress
from time import perf_counter

import numpy as np
import pexpect
import pyte

SIZE = (120, 36)
END_OF_PAINT = re.compile(rb"\x1b\[\d+;\d+H\Z")  # Textual puts the cursor back last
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

    @property
    def lines(self):
        return self._emulator.display

    def press(self, key, quiet=QUIET, limit=30):
        """The times of the changes, but for the note that a grade is saved."""
        chunks, start = [], perf_counter()
        self.process.send(key)
        with suppress(pexpect.TIMEOUT):
            while data := self.process.read_nonblocking(1 << 20, quiet):
                chunks.append((perf_counter() - start, data))
                if chunks[-1][0] > limit:
                    break
        changes = []
        shown = self._shown()
        for seconds, data in _frames(chunks):
            self._stream.feed(data)
            if shown != (shown := self._shown()):
                changes.append(seconds)
        return changes

    def percentiles(self, keys):
        """The 95th, of the first change and of the last."""
        changes = [times for key in keys if (times := self.press(key))]
        return [np.percentile([times[end] for times in changes], 95) for end in (0, -1)]

    def _shown(self):
        lines = self._emulator.display
        return lines[0], lines[1][:-12], lines[2:]


def _frames(chunks):
    """A paint can take several reads. It counts from the last of them."""
    frame = b""
    for number, (seconds, data) in enumerate(chunks, 1):
        frame += data
        if END_OF_PAINT.search(frame[-16:]) or number == len(chunks):
            yield seconds, frame
            frame = b""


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
    _, key = screen.percentiles("x" * 100)
    screen.process.close(force=True)
    return {"start": start(*arguments), "key": key}


def workbench(texts, *options):
    arguments = "-m", "workbench", "open", *options
    screen = Screen(*arguments)
    screen.press("", 5)
    pairs = {"a typed letter": screen.percentiles("\x15".join(texts)[:100])}
    screen.press("\x15" + texts[0] + "\r", 2)
    pairs["a k1 or b step"] = screen.percentiles(("]" * 12 + "-" * 13 + "[" * 12 + "=" * 13) * 2)
    pairs["a grade"] = screen.percentiles("3210" * 25)
    times = {}
    for name, (first, last) in pairs.items():
        times[f"{name}, to the results"] = first
        times[f"{name}, to every mean"] = last
    screen.process.close(force=True)
    return {"start": start(*arguments), "keys": times}
