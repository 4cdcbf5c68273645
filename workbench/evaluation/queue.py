"""Which of the systems' pooled results to judge next."""

from collections.abc import Sequence
from itertools import compress
from operator import is_not
from typing import NamedTuple
from zlib import crc32

import numpy as np

from workbench.evaluation.formulas import discount
from workbench.evaluation.pool import Progress, quiet
from workbench.evaluation.systems import System
from workbench.judgments.model import Judgments, Query

STAY = 0.5  # the current query is left for a pair that is this much more telling
_FLOOR = 1e-6  # a pair that all systems rank alike still counts in the ideal ranking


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
        self._ids = [query.id for query in queries]
        self._rows = {query_id: row for row, query_id in enumerate(self._ids)}
        self._pools: list[dict[str, tuple[float, float]]] = []
        discounts = discount(np.arange(1, depth + 1)).tolist()
        for rankings in zip(*(s.rankings(queries, depth) for s in systems), strict=True):
            sides = [dict(zip(r.doc_ids, discounts, strict=False)) for r in rankings]
            pool = {}
            for doc_id in sorted(set().union(*sides), key=lambda d: (crc32(ascii(d).encode()), d)):
                each = [side.get(doc_id, 0.0) for side in sides]
                stake = max(each) - (min(each) if len(each) > 1 else 0)
                pool[doc_id] = stake, stake + _FLOOR * max(each)
            self._pools.append(pool)
            progress(len(self._pools) / len(queries))
        self._total = sum(map(len, self._pools))
        self._stake = sum(stake for pool in self._pools for stake, _ in pool.values())
        self._skipped: set[Pair] = set()
        self._seen: list[Query | None] = [None] * len(queries)
        self._heads = [""] * len(queries)
        self._priority, self._judged, self._open = np.zeros((3, len(queries)))
        for row in range(len(queries)):
            self._review(row)

    def next(self, judgments: Judgments, current_query_id: str | None = None) -> Pair | None:
        self._follow(judgments)
        if not self._priority.any():
            return None
        best = int(self._priority.argmax())
        row = self._rows.get(current_query_id or "", best)
        row = row if self._priority[row] >= STAY * self._priority[best] else best
        return Pair(self._ids[row], self._heads[row])

    def status(self, judgments: Judgments) -> Status:
        self._follow(judgments)
        share = min(1.0, float(self._open.sum()) / self._stake) if self._stake else 0.0
        return Status(int(self._judged.sum()), self._total, share)

    def skip(self, pair: Pair) -> None:
        self._skipped.add(pair)
        self._review(self._rows[pair.query_id])

    def unskip(self, pair: Pair) -> None:
        self._skipped.discard(pair)
        self._review(self._rows[pair.query_id])

    def _follow(self, judgments: Judgments) -> None:
        seen, self._seen = self._seen, list(map(judgments.queries.get, self._ids))
        for row in compress(range(len(seen)), map(is_not, seen, self._seen)):
            self._review(row)

    def _review(self, row: int) -> None:
        query, pool = self._seen[row], self._pools[row]
        unjudged = [d for d in pool if not query or d not in query.grades]
        waiting = [d for d in unjudged if (self._ids[row], d) not in self._skipped]
        self._heads[row] = head = max(waiting, key=lambda d: pool[d][1], default="")
        self._priority[row] = pool[head][1] if waiting else 0
        self._judged[row] = len(pool) - len(unjudged)
        self._open[row] = sum(pool[d][0] for d in unjudged)
