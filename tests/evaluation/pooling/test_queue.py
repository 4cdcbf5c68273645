from itertools import pairwise
from math import log2

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.evaluation.pooling.pool import Pair
from workbench.evaluation.pooling.queue import Queue
from workbench.evaluation.systems.function import FunctionSystem
from workbench.judgments.model import Judgments, Query

RANKING = st.lists(st.sampled_from("abcdefg"), unique=True, max_size=6)
SYSTEMS = st.lists(st.fixed_dictionaries(dict.fromkeys("pqr", RANKING)), min_size=1, max_size=3)
NOTHING = Judgments()


def queue_of(*tops, depth=10, judgments=NOTHING):
    queries = [judgments.queries.get(name, Query(name, name)) for name in sorted(tops[0])]
    return Queue(
        [FunctionSystem(lambda q, top=top: list(top[q]), "") for top in tops], queries, depth
    )


def graded(judgments, pair, grade):
    query = judgments.queries.get(pair[0], Query(pair[0], pair[0]))
    return Judgments({**judgments.queries, query.id: query.graded(pair[1], grade)})


def walk(queue):
    """Each state, with the query on screen and the pair that is then asked for."""
    judgments, current, steps = NOTHING, None, []
    while pair := queue.next(judgments, current):
        steps.append((judgments, current, pair))
        judgments, current = graded(judgments, pair, ord(pair.doc_id) % 4 - 1), pair.query_id
    return steps, judgments


def order(queue):
    return [pair for _, _, pair in walk(queue)[0]]


@given(SYSTEMS)
def test_each_pooled_pair_is_asked_for_once(tops):
    queue = queue_of(*tops, depth=4)
    pool = {(name, doc) for top in tops for name in top for doc in top[name][:4]}
    steps, done = walk(queue)
    assert sorted(pair for _, _, pair in steps) == sorted(pool)
    assert queue.status(done) == (len(pool), len(pool), 0)
    statuses = [queue.status(judgments) for judgments, _, _ in steps]
    assert [status.judged for status in statuses] == list(range(len(pool)))
    shares = [status.open for status in statuses]
    assert [1, *shares, 0] == sorted([1, *shares, 0], reverse=True)


@given(SYSTEMS)
def test_undo_and_restart_ask_the_same_again(tops):
    queue = queue_of(*tops)
    for judgments, current, pair in reversed(walk(queue)[0]):
        assert queue.next(judgments, current) == pair
        assert queue_of(*tops, judgments=judgments).next(judgments, current) == pair


@given(SYSTEMS)
def test_the_order_does_not_tell_which_system_is_the_baseline(tops):
    assert order(queue_of(*tops[:2])) == order(queue_of(*reversed(tops[:2])))


def test_what_moves_most_comes_first_and_what_cannot_comes_last():
    queue = queue_of(
        {"same": "xy", "near": "abc", "far": "ab"}, {"same": "xy", "near": "acb", "far": "cb"}
    )
    asked = order(queue)
    assert set(asked[:2]) == {("far", "a"), ("far", "c")}
    assert asked[-2:] == [("same", "x"), ("same", "y")]


def test_a_query_with_much_that_is_relevant_is_moved_less():
    judgments = Judgments({"rich": Query("rich", "rich", grades=dict.fromkeys("uvwxyz", 1))})
    queue = queue_of({"rich": "a", "poor": "a"}, {"rich": "b", "poor": "b"}, judgments=judgments)
    assert queue.next(judgments).query_id == "poor"
    assert queue.next(NOTHING, "rich").query_id == "rich"


def test_it_stays_on_a_query_unless_another_is_clearly_more_telling():
    first, second = {"p": "ab", "q": "xab", "r": "wxyzab"}, {"p": "cd", "q": "xcd", "r": "wxyzba"}
    queue = queue_of(first, second)
    assert [queue.next(NOTHING, current).query_id for current in (None, "r", "?")] == [*"ppp"]
    assert queue_of(first | {"p": "ba"}, second | {"p": "ab"}).next(NOTHING, "p").query_id == "p"


def test_neither_side_is_judged_ahead_of_the_other():
    names = [f"q{n}" for n in range(6)]
    queue = queue_of(dict.fromkeys(names, "a"), dict.fromkeys(names, "e"))
    sides = [pair.doc_id for pair in order(queue)]
    assert all(sides[n] != sides[n + 1] for n in range(0, 12, 2))


def test_one_system_is_filled_from_the_top_down_a_query_at_a_time():
    asked = order(queue_of(dict.fromkeys("pq", "jihgfedcba")))
    assert "".join(pair.query_id for pair in asked) == "p" * 10 + "q" * 10
    for name in "pq":
        assert "".join(doc for query_id, doc in asked if query_id == name) == "jihgfedcba"


def test_skipped_pairs_wait_and_stay_open():
    queue = queue_of({"q": "ab"})
    queue.skip(Pair("q", "a"))
    assert queue.next(NOTHING) == ("q", "b")
    queue.skip(Pair("q", "b"))
    assert (queue.next(NOTHING), queue.status(NOTHING)) == (None, (0, 2, 1))
    queue.unskip(Pair("q", "a"))
    assert queue.next(NOTHING) == ("q", "a")


def test_open_is_the_unjudged_share_of_the_differences_in_discount():
    queue, second = queue_of({"q": "ab"}, {"q": "ca"}), 1 / log2(3)
    left = (1 - second + second) / (1 - second + second + 1)
    assert queue.status(graded(NOTHING, ("q", "c"), 0)) == (1, 3, pytest.approx(left))
    assert queue_of({"q": "ab"}, {"q": "ab"}).status(NOTHING) == (0, 2, 0)


def test_no_queries():
    assert (queue_of({}).next(NOTHING), queue_of({}).status(NOTHING)) == (None, (0, 0, 0))


def test_forty_grades_change_the_query_ten_times_at_most():
    random = np.random.default_rng(0)
    docs = np.array(list("abcdefghijklmnopqrst"))

    def noisy():
        return "".join(docs[np.argsort(np.arange(20) + random.normal(0, 2, 20))])

    asked = order(queue_of(*({f"q{n}": noisy() for n in range(25)} for _ in range(2))))[:40]
    assert sum(a.query_id != b.query_id for a, b in pairwise(asked)) <= 10
