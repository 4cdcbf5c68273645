import threading
import time
from types import SimpleNamespace

import pytest

from workbench.errors import WorkbenchError
from workbench.session.jobs import Jobs


@pytest.fixture
def jobs():
    jobs = Jobs()
    yield jobs
    jobs.close()


def until(jobs, ready=None):
    deadline = time.monotonic() + 20
    jobs.update()
    while not (ready() if ready else jobs.idle):
        assert time.monotonic() < deadline
        time.sleep(0.001)
        jobs.update()


def test_a_value_is_computed_once_for_each_change_of_its_inputs(jobs):
    state, calls = SimpleNamespace(n=2), []
    square = jobs.derive("Squaring", lambda: (state.n,), lambda n, _: calls.append(n) or n * n)
    until(jobs)
    until(jobs)
    assert square.value == 4
    state.n = 3
    until(jobs)
    assert (square.value, calls) == (9, [2, 3])


def test_a_value_can_depend_on_another_and_has_none_without_inputs(jobs):
    state = SimpleNamespace(n=2)
    first = jobs.derive("A", lambda: (state.n,) if state.n else None, lambda n, _: n + 1)
    second = jobs.derive("B", lambda: first.value and (first.value,), lambda n, _: 10 * n)
    until(jobs)
    assert second.value == 30
    state.n = 0
    until(jobs)
    assert (first.value, second.value) == (None, None)


def test_the_result_for_older_inputs_never_arrives(jobs):
    state, seen = SimpleNamespace(n=1), []
    began, release = threading.Event(), threading.Event()

    def compute(n, progress):
        began.set()
        release.wait()
        return n

    job = jobs.derive("Echo", lambda: (state.n,), compute, seen.append)
    jobs.update()
    began.wait()
    for state.n in 2, 3:
        jobs.update()
    assert job.current is None
    release.set()
    until(jobs)
    assert seen == [3]


def test_one_job_neither_delays_nor_cancels_another(jobs):
    release = threading.Event()
    slow = jobs.add("Slow")
    slow.run(lambda _: release.wait() and "slow")
    quick = jobs.derive("Quick", lambda: (), lambda _: "quick")
    until(jobs, lambda: quick.value)
    assert slow.busy
    release.set()
    until(jobs)
    assert slow.value == "slow"


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (MemoryError(), "Scoring failed (MemoryError)."),
        (SystemExit(3), "Scoring failed (SystemExit: 3)."),
        (WorkbenchError("No route."), "No route."),
    ],
)
def test_a_failure_is_told_once_and_can_be_retried(jobs, fault, message):
    faults = [fault]

    def compute(progress):
        if faults:
            raise faults.pop()
        return 1

    job = jobs.derive("Scoring", lambda: (), compute)
    until(jobs)
    until(jobs)
    assert (job.error, jobs.failed) == (message, [job])
    assert list(jobs.take_notices()) == [(message, "error")]
    jobs.retry()
    until(jobs)
    assert (job.value, jobs.failed) == (1, [])


def test_a_value_that_reads_files_is_computed_again_in_time(jobs):
    calls = []
    jobs.derive("Looking", lambda: (), calls.append, every=0.01)
    until(jobs, lambda: len(calls) >= 3)


def test_a_long_job_is_not_started_twice_and_stops_when_told(jobs):
    starts, stopped = [], threading.Event()

    def work(progress):
        starts.append(1)
        try:
            while True:
                progress(0.4)
                time.sleep(0.001)
        finally:
            stopped.set()

    job = jobs.start("Embedding", work)
    until(jobs, lambda: job.progress == 0.4)
    assert jobs.start("Embedding", work) is job is jobs.started("Embedding")
    assert (jobs.long_running, job.progress) == ([job], 0.4)
    job.cancel()
    assert stopped.wait(10)
    assert (starts, jobs.long_running, jobs.failed) == ([1], [], [])
