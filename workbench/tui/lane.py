"""Slow work off the screen's thread.

Textual's workers would run stale jobs side by side, deliver them in any order, and delay quitting.
"""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, TypeVar

from workbench.errors import WorkbenchError
from workbench.progress import Progress

T = TypeVar("T")
QUICK = 0.03  # waiting this long for a result is better than painting twice
NOTICEABLE = 0.15


class Superseded(Exception):
    """Raised from a job's `progress` once nobody wants its result."""


class Lane:
    """Runs one job at a time. Only the newest job counts: older ones are skipped or stopped."""

    def __init__(
        self, post: Callable[[Callable[[], None]], object], fail: Callable[[str], None]
    ) -> None:
        self.progress = 0.0
        self.seconds = 0.0  # that the last job took
        self._post, self._fail, self._since = post, fail, 0.0
        self._newest: Future[Any] | None = None
        self._jobs: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._serve, daemon=True)

    @property
    def busy(self) -> bool:
        return self._newest is not None

    @property
    def slow(self) -> bool:
        """Whether it has been busy for long enough to say so."""
        return self.busy and time.monotonic() - self._since > NOTICEABLE

    def run(
        self, job: Callable[[Progress], T], then: Callable[[T], object], *, patient: bool = False
    ) -> None:
        """`then` runs on the screen's thread: before this returns, if `patient` and it is quick."""
        future: Future[T] = Future()
        self._since = self._since if self.busy else time.monotonic()
        self._newest, self.progress = future, 0.0

        def progress(done: float) -> None:
            if self._newest is not future:
                raise Superseded
            self.progress = done

        def work() -> None:
            start = time.perf_counter()
            try:
                progress(0)
                result = job(progress)
                self.seconds = time.perf_counter() - start
                future.set_result(result)
            except Exception as error:
                future.set_exception(error)

        def deliver() -> None:
            if self._newest is future:
                self._newest = None
                try:
                    then(future.result())
                except Superseded:
                    pass
                except (WorkbenchError, OSError) as error:
                    self._fail(str(error))

        if not self._thread.ident:
            self._thread.start()
        self._jobs.put(work)
        if patient and self.seconds < QUICK and wait([future], QUICK).done:
            deliver()
        else:
            future.add_done_callback(lambda _: self._newest is future and self._post(deliver))

    def aside(self, job: Callable[[], None]) -> None:
        """Run a job that only saves time later, in its turn. It may fail without harm."""

        def work() -> None:
            with suppress(Superseded, WorkbenchError):
                job()

        self._jobs.put(work)

    def cancel(self) -> None:
        self._newest = None

    def close(self) -> None:
        self.cancel()
        self._jobs.put(None)

    def _serve(self) -> None:
        for work in iter(self._jobs.get, None):
            work()
