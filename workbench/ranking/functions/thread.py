"""One thread for the user's code, whichever of ours wants its results."""

import asyncio
import threading
from collections.abc import AsyncIterable, Awaitable, Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")
_Job = tuple[Callable[[], Any], Future[Any]]


class FunctionThread:
    """Runs calls one at a time, on one thread and one event loop.

    A SQLite connection works only on the thread that opened it, and an asynchronous client only
    on the loop that first used it. Unlike an executor's thread, this one never holds up an exit.
    """

    def __init__(self) -> None:
        self._jobs: SimpleQueue[_Job] = SimpleQueue()
        self._runner = asyncio.Runner()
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
                future.set_result(function())
            except BaseException as error:  # the caller raises it
                future.set_exception(error)


async def _finished(pending: Awaitable[Any] | AsyncIterable[Any]) -> Any:
    result = await pending if isinstance(pending, Awaitable) else pending
    return [item async for item in result] if isinstance(result, AsyncIterable) else result
