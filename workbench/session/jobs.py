"""Slow work, done in the background so that no key waits for it.

Each job has a thread of its own, so jobs never cancel or delay one another. Only the work itself
runs there. Results are taken in, and `then` is called, by `Jobs.update` on the session's thread.
"""

import time
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future, wait
from math import inf
from queue import SimpleQueue
from typing import Any, Generic, Literal, NamedTuple, TypeVar, TypeVarTuple

from workbench.errors import WorkbenchError
from workbench.progress import Pace, Progress
from workbench.session.worker import LatestJobWorker

T = TypeVar("T")
Inputs = TypeVarTuple("Inputs")
Severity = Literal["information", "warning", "error"]

QUICK = 0.03  # Seconds. Waiting this long for a result is better than painting twice.
NOTICEABLE = 0.15  # After this long the screen says that a job is running.
GRACE = 2.0  # After this long the user has seen that, and keys no longer wait for the job.
_TIME_TO_STOP = 1.0  # On quitting, a long job gets this long to put its progress away.


class Notice(NamedTuple):
    """A message for the user."""

    text: str
    severity: Severity


class Job(Generic[T]):
    """One kind of background work, with its progress and its last result or error."""

    def __init__(self, jobs: "Jobs", name: str) -> None:
        self.name = name  # such as "Scoring"; the screen adds "40%" or "failed"
        self.value: T | None = None
        self.exception: BaseException | None = None
        self.progress = 0.0
        self.pace = Pace()
        self.seconds = 0.0  # how long the last work took
        self._jobs = jobs
        self._worker = LatestJobWorker()
        self._future: Future[T] | None = None
        self._work: Callable[[Progress], T] | None = None
        self._then: Callable[[T], object] | None = None
        self._started = 0.0

    @property
    def busy(self) -> bool:
        return self._future is not None

    @property
    def slow(self) -> bool:
        """Whether it has been busy for long enough to say so."""
        return self.busy and time.monotonic() - self._started > NOTICEABLE

    @property
    def imminent(self) -> bool:
        """Whether it began so lately that a key pressed now was meant for its result."""
        return self.busy and time.monotonic() - self._started < GRACE

    @property
    def error(self) -> str:
        """Why the last work failed, or nothing."""
        if self.exception is None:
            return ""
        if isinstance(self.exception, WorkbenchError | OSError):
            return str(self.exception)
        cause = f"{type(self.exception).__name__}: {self.exception}".removesuffix(": ")
        return f"{self.name} failed ({cause})."

    def run(self, work: Callable[[Progress], T], then: Callable[[T], object] | None = None) -> None:
        """Start this work in place of any that is running, and hand its result to `then`."""

        def timed(progress: Progress) -> T:
            start = time.perf_counter()
            try:
                return work(progress)
            finally:
                self.seconds = time.perf_counter() - start

        if not self.busy:
            self._started = time.monotonic()
        self._work = work
        self._then = then
        self.progress = 0.0
        self.pace = Pace()
        self._future = self._worker.submit(timed, self._report)
        self._future.add_done_callback(self._announce)

    def retry(self) -> None:
        if self._work:
            self.exception = None
            self.run(self._work, self._then)

    def cancel(self) -> None:
        """Stop the work, and forget any failure."""
        self._worker.cancel()
        self._future = None
        self.exception = None

    def dismiss(self) -> None:
        """Forget a failure that the user has moved on from."""
        self.exception = None

    def close(self, wait: float = 0) -> None:
        self.cancel()
        self._worker.close(wait)
        self._jobs.remove(self)

    def refresh(self) -> None:
        """Start whatever work is due. A plain job runs only when it is told to."""

    def collect(self, timeout: float = 0) -> bool:
        """Take in the result, if it is there or comes in time. Returns whether it did."""
        future = self._future
        if future is None:
            return False
        if not future.done() and not (timeout and wait([future], timeout).done):
            return False
        self._future = None
        if exception := future.exception():
            self._fail(exception)
            return True
        self.value = future.result()
        try:
            if self._then:
                self._then(self.value)
            self.exception = None
        except WorkbenchError as error:
            self._fail(error)
        return True

    def _fail(self, exception: BaseException) -> None:
        before = self.error
        self.value = None
        self.exception = exception
        if self.error != before:
            self._jobs.notify(self.error, "error")

    def _report(self, done: float) -> None:
        self.progress = done
        self.pace.note(done)

    def _announce(self, future: Future[T]) -> None:
        if future is self._future:
            self._jobs.wake()


class Derived(Job[T]):
    """A value that is computed again whenever its inputs change. Made by `Jobs.derive`."""

    def __init__(
        self,
        jobs: "Jobs",
        name: str,
        inputs: Callable[[], tuple[Any, ...] | None],
        compute: Callable[..., T],
        then: Callable[[T], object] | None,
        every: float,
    ) -> None:
        super().__init__(jobs, name)
        self.every = every
        self._inputs = inputs
        self._compute = compute
        self._deliver = then
        self._computed_for: tuple[Any, ...] | None = None
        self._finished = inf

    @property
    def current(self) -> T | None:
        """The value, unless it is of earlier inputs."""
        return None if self.busy else self.value

    @property
    def due(self) -> bool:
        """Whether it is time to look at the world outside again."""
        # Work that takes long, such as checking a large folder, is repeated less often.
        pause = self.every + 50 * min(self.seconds, self.every)
        return not self.busy and time.monotonic() > self._finished + pause

    def refresh(self) -> None:
        inputs = self._inputs()
        if inputs == self._computed_for and not (inputs is not None and self.due):
            return
        self._computed_for = inputs
        if inputs is None:
            self.cancel()
            self.value = None
        else:
            self.run(lambda progress: self._compute(*inputs, progress), self._deliver)

    def collect(self, timeout: float = 0) -> bool:
        collected = super().collect(timeout)
        if collected:
            self._finished = time.monotonic()
        return collected


class Jobs:
    """All of a session's jobs, and the notices that they have for the user."""

    def __init__(self) -> None:
        self.wake: Callable[[], object] = lambda: None  # any thread calls it to ask for an `update`
        self._jobs: list[Job[Any]] = []
        self._long: dict[Hashable, Job[Any]] = {}
        self._notices: SimpleQueue[Notice] = SimpleQueue()

    def __iter__(self) -> Iterator[Job[Any]]:
        return iter(self._jobs.copy())

    def add(self, name: str) -> Job[Any]:
        """A job that runs when its `run` is called."""
        job: Job[Any] = Job(self, name)
        self._jobs.append(job)
        return job

    def derive(
        self,
        name: str,
        inputs: Callable[[], tuple[*Inputs] | None],
        compute: Callable[[*Inputs, Progress], T],
        then: Callable[[T], object] | None = None,
        *,
        every: float = inf,
    ) -> Derived[T]:
        """Keep `compute(*inputs(), progress)` up to date. There is no value while inputs are None.

        `inputs` must be quick, and `compute` must read nothing else that can change. A value that
        also depends on files is computed again `every` so many seconds.
        """
        job = Derived(self, name, inputs, compute, then, every)
        self._jobs.append(job)
        return job

    def start(
        self,
        name: str,
        work: Callable[[Progress], T],
        then: Callable[[T], object] | None = None,
        *,
        key: Hashable = None,
    ) -> Job[T]:
        """Start a job that costs minutes or money, unless it is running already.

        It is known by its `key`, or else by its name.

        No change of query, setting or screen stops it: only the user does, or quitting. `retry`
        calls `work` again, so `work` should store each part that it finishes, and pass over those.
        """
        key = key or name
        if key not in self._long:
            self._long[key] = self.add(name)
        job = self._long[key]
        if not job.busy:
            job.value = None
            job.exception = None
            job.run(work, then)
        return job

    def started(self, key: Hashable) -> Job[Any] | None:
        """The long job with this key or name, running or finished."""
        return self._long.get(key)

    @property
    def long_running(self) -> list[Job[Any]]:
        return [job for job in self._long.values() if job.busy]

    @property
    def failed(self) -> list[Job[Any]]:
        return [job for job in self._jobs if job.exception]

    @property
    def idle(self) -> bool:
        return not any(job.busy for job in self._jobs)

    @property
    def due(self) -> bool:
        """Whether an `update` is called for by time alone: to show progress, or to read files."""
        return any(job.slow or (isinstance(job, Derived) and job.due) for job in self._jobs)

    def update(self) -> None:
        """Take in finished work, and start what is out of date. Call it after any change."""
        collected = True
        while collected:
            collected = False
            for job in self:
                # Refreshing first drops a result whose inputs changed while it was computed.
                job.refresh()
                collected |= job.collect()

    def retry(self) -> None:
        if not self.failed:
            raise WorkbenchError("Nothing has failed.")
        for job in self.failed:
            job.retry()

    def notify(self, text: str, severity: Severity = "information") -> None:
        """Tell the user something. Any thread may call this."""
        self._notices.put(Notice(text, severity))
        self.wake()

    def take_notices(self) -> Iterator[Notice]:
        while not self._notices.empty():
            yield self._notices.get()

    def remove(self, job: Job[Any]) -> None:
        if job in self._jobs:
            self._jobs.remove(job)

    def close(self) -> None:
        for job in self:
            job.close(_TIME_TO_STOP if job in self.long_running else 0)
