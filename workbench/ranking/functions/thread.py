"""One thread for the user's code, whichever of ours wants its results."""

import asyncio
import atexit
import threading
from collections.abc import AsyncIterable, Awaitable, Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, TypeVar

_SECONDS_TO_FINISH = 3

T = TypeVar("T")
_Job = tuple[Callable[[], Any], Future[Any]]


class FunctionThread:
    """Runs calls one at a time, on one thread and one event loop.

    A SQLite connection works only on the thread that opened it, and an asynchronous client only
    on the loop that first used it. A call that hangs holds up an exit only briefly.
    """

    def __init__(self) -> None:
        self._jobs: SimpleQueue[_Job] = SimpleQueue()
        self._runner = asyncio.Runner()
        self._busy = threading.Lock()
        # An exit would end a call inside a library such as torch, and that aborts the process.
        atexit.register(self._busy.acquire, timeout=_SECONDS_TO_FINISH)
        threading.Thread(target=self._serve, daemon=True).start()

    def call(self, function: Callable[[], T]) -> T:
        """What the function returns or raises."""
        future: Future[T] = Future()
        self._jobs.put((function, future))
        return future.result()

    def awaited(self, pending: Awaitable[Any] | AsyncIterable[Any]) -> Any:
        """The result of a coroutine, or the items of an asynchronous generator."""
        return self.call(lambda: self._runner.run(_finished(pending)))

    def _serve(self) -> None:
        while True:
            function, future = self._jobs.get()
            try:
                with self._busy:
                    result = function()
                future.set_result(result)
            except BaseException as error:  # the caller raises it
                future.set_exception(error)


async def _finished(pending: Awaitable[Any] | AsyncIterable[Any]) -> Any:
    result = await pending if isinstance(pending, Awaitable) else pending
    return [item async for item in result] if isinstance(result, AsyncIterable) else result
