"""A thread for work of which only the newest piece matters."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, TypeVar

from workbench.progress import Progress

T = TypeVar("T")


class Cancelled(Exception):
    """Raised inside a piece of work, by its `progress`, once nobody wants its result."""


class LatestJobWorker:
    """Runs one piece of work at a time. A newer piece stops the older one, or skips it.

    Textual's workers would run stale work side by side, finish in any order, and delay quitting.
    """

    def __init__(self) -> None:
        self._latest: Future[Any] | None = None
        self._queue: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._serve, daemon=True)

    def submit(self, work: Callable[[Progress], T], report: Progress) -> Future[T]:
        """Queue the work. Its progress goes to `report` for as long as it is the latest."""
        future: Future[T] = Future()

        def check() -> None:
            if self._latest is not future:
                raise Cancelled

        def progress(done: float) -> None:
            check()
            report(done)

        def run() -> None:
            try:
                check()
                future.set_result(work(progress))
            except BaseException as error:  # a user's function may even call sys.exit
                future.set_exception(error)

        self._latest = future
        if self._thread.ident is None:
            self._thread.start()
        self._queue.put(run)
        return future

    def cancel(self) -> None:
        """Stop the running work at its next report of progress."""
        self._latest = None

    def close(self, wait: float = 0) -> None:
        """End the thread, and give running work up to `wait` seconds to stop."""
        self.cancel()
        self._queue.put(None)
        if wait and self._thread.is_alive():
            self._thread.join(wait)

    def _serve(self) -> None:
        for run in iter(self._queue.get, None):
            run()
