"""How a long job tells its caller how far it has come."""

import time
from collections.abc import Callable

_SECONDS_TO_JUDGE = 1

# Called with the fraction done. It may raise, and that is how a job is cancelled.
Progress = Callable[[float], None]


def quiet(done: float) -> None:
    """Progress that nobody watches."""


def part_of(progress: Progress, number: int, parts: int) -> Progress:
    """Progress for one of a job's equal parts, which are numbered from 0."""
    return lambda done: progress((number + done) / parts)


class Pace:
    """Works out the time that a job has left, from its reports of progress."""

    def __init__(self) -> None:
        self._first: tuple[float, float] | None = None  # a time, and the fraction done by then
        self._seconds_left: float | None = None

    def note(self, done: float) -> None:
        now = time.monotonic()
        # What comes before the first advance, such as loading a model, says nothing of the pace.
        if self._first is None or not 0 < self._first[1] <= done:
            self._first = now, done
            self._seconds_left = None
        elif done > self._first[1] and now - self._first[0] >= _SECONDS_TO_JUDGE:
            rate = (done - self._first[1]) / (now - self._first[0])
            self._seconds_left = (1 - done) / rate

    @property
    def time_left(self) -> str:
        """Such as `3 min left`, or nothing until that can be told."""
        seconds = self._seconds_left
        if not seconds:
            return ""
        if seconds < 90:
            return f"{max(round(seconds), 1)} s left"
        if seconds < 90 * 60:
            return f"{seconds / 60:.0f} min left"
        return f"{seconds / 3600:.1f} h left"
