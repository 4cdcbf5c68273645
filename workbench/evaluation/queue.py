"""Which of the systems' pooled results to judge next.

A pair is as telling as the change in the gap between the systems' nDCG if it proves relevant,
times the chance of that, which falls with rank. For the sake of a blind judge, the order does not
depend on which system is the baseline, and ties go by a hash, never by a system's own order.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from heapq import nlargest
from itertools import compress
from operator import is_not, mul, sub
from typing import NamedTuple
from zlib import crc32

import numpy as np

from workbench.evaluation.formulas import discount
from workbench.evaluation.systems import System
from workbench.judgments.model import Judgments, Query
from workbench.progress import Progress, quiet
from workbench.ranking.ranker import Ranking

STAY = 2  # another query must be this many times as telling to be worth the jump
BALANCE = 2  # the boost for pairs that favour the system with the most left to gain
_FLOOR = 1e-6  # pairs that move nothing come last, from the top down

Pool = Mapping[str, Sequence[float]]  # a document's rank discount in each system, or 0


class Pair(NamedTuple):
    query_id: str
    doc_id: str


class Status(NamedTuple):
    judged: int
    total: int
    open: float  # the share of the comparison that unjudged pairs can still move


class Queue:
    """For one thread. A query counts as unchanged for as long as it is the same object."""

    def __init__(
        self,
        systems: Sequence[System],
        queries: Sequence[Query],
        depth: int = 10,
        progress: Progress = quiet,
    ) -> None:
        self._depth, self._seen = depth, list(queries)
        self._ids = [query.id for query in queries]
        self._rows = {query_id: row for row, query_id in enumerate(self._ids)}
        self._ungraded = [Query(query.id) if query.grades else query for query in queries]
        self._skipped: set[Pair] = set()
        self._pools: list[Pool] = []
        self._judged, self._open = np.zeros((2, len(queries)))
        # By system and query: the most telling pair that favours it, and what it has left to gain.
        self._heads = [[""] * len(queries) for _ in systems]
        self._telling, self._prospect = np.zeros((2, len(systems), len(queries)))
        each = zip(*(system.rankings(queries, depth) for system in systems), strict=True)
        for row, rankings in enumerate(each):
            self._pools.append(_pooled(rankings))
            self._review(row)
            progress((row + 1) / len(queries))
        self._total = sum(map(len, self._pools))
        self._stake = sum(_stake(pool.values()) for pool in self._pools)

    def next(self, judgments: Judgments, current_query_id: str | None = None) -> Pair | None:
        """The most telling pair that is neither judged nor skipped, if any is left."""
        self._follow(judgments)
        if not self._telling.any():
            return None
        # Unjudged counts as not relevant, so judging one side ahead of the other would flatter it.
        prospect = self._prospect.sum(axis=1, keepdims=True)
        telling = self._telling * np.where(prospect > prospect.max() - 1e-9, BALANCE, 1)
        by_query = telling.max(axis=0)
        best = int(by_query.argmax())
        row = self._rows.get(current_query_id or "", best)
        row = row if by_query[row] * STAY >= by_query[best] else best
        sides = np.flatnonzero(telling[:, row] == by_query[row])
        return Pair(self._ids[row], min((self._heads[side][row] for side in sides), key=_shuffle))

    def status(self, judgments: Judgments) -> Status:
        self._follow(judgments)
        share = round(float(self._open.sum()) / self._stake, 9) if self._stake else 0.0
        return Status(int(self._judged.sum()), self._total, share)

    def skip(self, pair: Pair) -> None:
        self._skipped.add(pair)
        self._review(self._rows[pair.query_id])

    def unskip(self, pair: Pair) -> None:
        self._skipped.discard(pair)
        self._review(self._rows[pair.query_id])

    def _follow(self, judgments: Judgments) -> None:
        seen, self._seen = self._seen, list(map(judgments.queries.get, self._ids, self._ungraded))
        for row in compress(range(len(seen)), map(is_not, seen, self._seen)):
            self._review(row)

    def _review(self, row: int) -> None:
        pool, grades = self._pools[row], self._seen[row].grades
        unjudged = [discounts for doc_id, discounts in pool.items() if doc_id not in grades]
        self._judged[row], self._open[row] = len(pool) - len(unjudged), _stake(unjudged)
        telling = _telling(pool, grades, self._depth)
        waiting = [doc_id for doc_id in telling if (self._ids[row], doc_id) not in self._skipped]
        for side, heads in enumerate(self._heads):
            favouring = [doc_id for doc_id in waiting if pool[doc_id][side] == max(pool[doc_id])]
            heads[row] = max(favouring, key=telling.__getitem__, default="")
            self._telling[side, row] = telling[heads[row]] if favouring else 0
            self._prospect[side, row] = sum(each[side] * sum(each) for each in unjudged)


def _pooled(rankings: Sequence[Ranking]) -> Pool:
    sides = [dict(zip(r.doc_ids, _discounts(len(r)), strict=True)) for r in rankings]
    doc_ids = sorted(set().union(*sides), key=_shuffle)
    return {doc_id: [side.get(doc_id, 0.0) for side in sides] for doc_id in doc_ids}


def _telling(pool: Pool, grades: Mapping[str, float], depth: int) -> dict[str, float]:
    """For each unjudged document, supposing that it proves as good as the query's best."""
    gains = [grade for grade in nlargest(depth, grades.values()) if grade > 0]
    gain = gains[0] if gains else 1
    ideal, raised = _dcg(gains) or 1, _dcg([gain, *gains][:depth])
    found = [max(grades.get(doc_id, 0), 0) for doc_id in pool]
    # What each system loses to the higher ideal, before it gains the document.
    dcgs = [sum(map(mul, found, column)) for column in zip(*pool.values(), strict=True)]
    losses = [dcg * (raised / ideal - 1) / gain for dcg in dcgs]
    telling = {}
    for doc_id, discounts in pool.items():
        if doc_id not in grades:
            changes = list(map(sub, discounts, losses))
            move = (max(changes) - min(changes)) * gain / raised
            telling[doc_id] = (move + _FLOOR) * sum(discounts)
    return telling


def _stake(pairs: Iterable[Sequence[float]]) -> float:
    """How far apart the systems rank them. A single system is compared with finding nothing."""
    return sum(max(each) - min(each) if len(each) > 1 else each[0] for each in pairs)


def _dcg(gains: Sequence[float]) -> float:
    return float(sum(map(mul, gains, _discounts(len(gains)))))


@cache
def _discounts(depth: int) -> list[float]:
    return [float(discount(rank)) for rank in range(1, depth + 1)]


def _shuffle(doc_id: str) -> tuple[int, str]:
    return crc32(doc_id.encode(errors="replace")), doc_id
