import os
import sys
import time

import numpy as np
import pytest

from tests.ranking.naive import Draw, source_of
from workbench.ranking.lexical import batches

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
TEXTS = [str(number) for number in range(40)]


@pytest.fixture(autouse=True)
def always_forking(monkeypatch):
    monkeypatch.setattr(batches, "WORTH_SECONDS", 0)
    monkeypatch.setattr(batches, "_can_fork", lambda: True)


def searching(in_child):
    """Each query's one result is its number, and its score is the id of the process."""
    parent = os.getpid()

    def search(text):
        in_child() if os.getpid() != parent else time.sleep(0.002)
        return np.array([int(text)]), np.array([float(os.getpid())])

    return search


@pytest.mark.parametrize("shared", [50, 10**6])
def test_a_batch_equals_its_queries(monkeypatch, shared):
    monkeypatch.setattr(batches, "SHARED_RESULTS", shared)
    draw = Draw(1)
    source, setting = source_of(draw.documents()), draw.setting()
    queries = [*(draw.query() for _ in range(40)), "unknown"]
    found = []
    for ranking in source.rankings(queries, setting, 5):
        found.append(ranking.pairs())
        time.sleep(0.002)  # so that the child gets a share
    assert found == [source.rank(query, setting, 5).pairs() for query in queries]


def test_the_child_takes_the_end_of_the_batch():
    results = batches.tops(searching(lambda: None), TEXTS, 1)
    first = [next(results) for _ in range(batches.TIMED_QUERIES + 1)]
    time.sleep(0.5)
    docs, processes = map(np.concatenate, zip(*first, *results, strict=True))
    assert docs.tolist() == list(range(40))
    assert processes[0] == os.getpid() != processes[-1]


@pytest.mark.parametrize("fault", [lambda: time.sleep(100), lambda: 1 / 0, lambda: os._exit(1)])
def test_a_child_that_fails_changes_nothing_and_is_ended(monkeypatch, fault):
    children, fork = [], batches._fork
    monkeypatch.setattr(batches, "_fork", lambda work: children.append(fork(work)) or children[0])
    results = list(batches.tops(searching(fault), TEXTS, 1))
    assert [(docs[0], scores[0]) for docs, scores in results] == [
        (number, os.getpid()) for number in range(40)
    ]
    with pytest.raises(ChildProcessError):
        os.waitpid(children[0], os.WNOHANG)
