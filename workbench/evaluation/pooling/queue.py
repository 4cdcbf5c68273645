"""Which of the systems' pooled results to judge next.

A pair's priority is the change in the gap between the systems' nDCG if it proves relevant, times
the chance of that, which falls with rank. To keep the judge blind, the order does not depend on
which system is the baseline, and ties go by a hash, never by a system's own order.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from heapq import nlargest
from itertools import compress
from operator import is_not, mul
from typing import NamedTuple
from zlib import crc32

import numpy as np

from workbench.evaluation.comparing.budget import MOST_JUDGED, within
from workbench.evaluation.measuring.formulas import discount
from workbench.evaluation.pooling.pool import Pair
from workbench.evaluation.systems.system import System
from workbench.judgments.model import Judgments, Query
from workbench.passages.grades import on_results
from workbench.progress import Progress, quiet

# A change of query makes the judge think afresh, so another query needs this many times the
# priority. In replays, 2 changed the query twice as often, and saved 10 to 20% of the grades.
SWITCH_FACTOR = 8
BALANCE_FACTOR = 2  # the boost for pairs that favour the system with the most left to gain
INHERITED_FACTOR = 0.01  # a passage that inherits a grade is asked about after the unjudged
_LEAST_CHANGE = 1e-6  # so that pairs which move nothing still come, last and from the top down

# For each document of one query, its rank discount in each system, or 0 where it is not returned.
Discounts = Mapping[str, Sequence[float]]


class Status(NamedTuple):
    """How far the judging of some pairs has come."""

    judged: int
    total: int
    open: float  # the share of the comparison that unjudged pairs can still move


class Queue:
    """Orders a pool for judging, and follows the grades as they are given.

    It is for one thread. A query counts as unchanged for as long as it is the same object.
    """

    def __init__(
        self,
        systems: Sequence[System],
        queries: Sequence[Query],
        depth: int = 10,
        progress: Progress = quiet,
        chars: float | None = None,
    ) -> None:
        """With `chars`, each ranking is pooled for so many characters, in place of `depth`."""
        self._depth = depth
        self._queries = list(queries)  # as they were last seen
        self._ids = [query.id for query in queries]
        self._rows = {query_id: row for row, query_id in enumerate(self._ids)}
        self._ungraded = [Query(query.id) if query.grades else query for query in queries]
        self._skipped: set[Pair] = set()
        # By query.
        self._discounts: list[Discounts] = []
        self._judged = np.zeros(len(queries))
        self._open = np.zeros(len(queries))
        # By system and query: the next document that favours the system, that document's
        # priority, and what the system may still gain.
        self._next_ids = [[""] * len(queries) for _ in systems]
        self._priority = np.zeros((len(systems), len(queries)))
        self._left_to_gain = np.zeros((len(systems), len(queries)))
        read = MOST_JUDGED if chars else depth
        each = zip(*(system.rankings(queries, read) for system in systems), strict=True)
        for row, rankings in enumerate(each):
            tops = [within(r.doc_ids, chars) if chars else r.doc_ids for r in rankings]
            self._discounts.append(_pooled(tops))
            self._update(row)
            progress((row + 1) / len(queries))
        self._total = sum(map(len, self._discounts))
        self._gap = sum(_gap(discounts.values()) for discounts in self._discounts)

    def next(self, judgments: Judgments, current_query_id: str | None = None) -> Pair | None:
        """The first pair that is neither judged nor skipped, if any is left."""
        self._follow(judgments)
        if not self._priority.any():
            return None
        # Unjudged counts as not relevant, so judging one side ahead of the other would flatter it.
        left = self._left_to_gain.sum(axis=1, keepdims=True)
        priority = self._priority * np.where(left > left.max() - 1e-9, BALANCE_FACTOR, 1)
        by_query = priority.max(axis=0)
        best = int(by_query.argmax())
        row = self._rows.get(current_query_id or "", best)
        if by_query[row] * SWITCH_FACTOR < by_query[best]:
            row = best
        sides = np.flatnonzero(priority[:, row] == by_query[row])
        doc_id = min((self._next_ids[side][row] for side in sides), key=_hash_order)
        return Pair(self._ids[row], doc_id)

    def status(self, judgments: Judgments) -> Status:
        self._follow(judgments)
        share = round(float(self._open.sum()) / self._gap, 9) if self._gap else 0.0
        return Status(int(self._judged.sum()), self._total, share)

    def skip(self, pair: Pair) -> None:
        self._skipped.add(pair)
        self._update(self._rows[pair.query_id])

    def unskip(self, pair: Pair) -> None:
        self._skipped.discard(pair)
        self._update(self._rows[pair.query_id])

    def _follow(self, judgments: Judgments) -> None:
        """Update the queries that have changed. This runs at every key, so it loops in C."""
        earlier = self._queries
        self._queries = list(map(judgments.queries.get, self._ids, self._ungraded))
        for row in compress(range(len(earlier)), map(is_not, earlier, self._queries)):
            self._update(row)

    def _update(self, row: int) -> None:
        discounts = self._discounts[row]
        query = on_results(self._queries[row], discounts, inherited=False)
        priority = _priorities(discounts, query.grades, self._depth)
        for doc_id in priority.keys() & on_results(self._queries[row], priority).grades:
            priority[doc_id] *= INHERITED_FACTOR
        unjudged = [discounts[doc_id] for doc_id in priority]
        self._judged[row] = len(discounts) - len(unjudged)
        self._open[row] = _gap(unjudged)
        waiting = [doc_id for doc_id in priority if (self._ids[row], doc_id) not in self._skipped]
        for side, next_ids in enumerate(self._next_ids):
            favouring = [doc for doc in waiting if discounts[doc][side] == max(discounts[doc])]
            next_ids[row] = max(favouring, key=priority.__getitem__, default="")
            self._priority[side, row] = priority[next_ids[row]] if favouring else 0
            self._left_to_gain[side, row] = sum(each[side] * sum(each) for each in unjudged)


def _pooled(rankings: Sequence[Sequence[str]]) -> Discounts:
    sides = [dict(zip(ids, _rank_discounts(len(ids)), strict=True)) for ids in rankings]
    doc_ids = sorted(set().union(*sides), key=_hash_order)
    return {doc_id: [side.get(doc_id, 0.0) for side in sides] for doc_id in doc_ids}


def _priorities(discounts: Discounts, grades: Mapping[str, float], depth: int) -> dict[str, float]:
    """For each unjudged document, supposing that it proves as good as the query's best."""
    gains = [grade for grade in nlargest(depth, grades.values()) if grade > 0]
    gain = gains[0] if gains else 1
    ideal = _dcg(gains) or 1
    raised_ideal = _dcg([gain, *gains][:depth])
    pooled_gains = [max(grades.get(doc_id, 0), 0) for doc_id in discounts]
    dcgs = [sum(map(mul, pooled_gains, side)) for side in zip(*discounts.values(), strict=True)]
    # What each system loses to the higher ideal, before it gains the document.
    losses = [dcg * (raised_ideal / ideal - 1) / gain for dcg in dcgs]
    priorities = {}
    for doc_id, by_system in discounts.items():
        if doc_id not in grades:
            changes = [gained - lost for gained, lost in zip(by_system, losses, strict=True)]
            change = (max(changes) - min(changes)) * gain / raised_ideal
            priorities[doc_id] = (change + _LEAST_CHANGE) * sum(by_system)
    return priorities


def _gap(documents: Iterable[Sequence[float]]) -> float:
    """How far apart the systems rank them. A single system is compared with finding nothing."""
    return sum(max(each) - min(each) if len(each) > 1 else each[0] for each in documents)


def _dcg(gains: Sequence[float]) -> float:
    return float(sum(map(mul, gains, _rank_discounts(len(gains)))))


@cache
def _rank_discounts(depth: int) -> list[float]:
    return [float(discount(rank)) for rank in range(1, depth + 1)]


def _hash_order(doc_id: str) -> tuple[int, str]:
    return crc32(doc_id.encode(errors="replace")), doc_id
