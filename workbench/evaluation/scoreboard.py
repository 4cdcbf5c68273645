"""Scores that keep up with a user who grades and tunes, by redoing as little as possible."""

from collections.abc import Iterable, Sequence

import numpy as np

from workbench.evaluation.candidate_cache import CandidateCache
from workbench.evaluation.measures import Measure
from workbench.evaluation.scores import Scores
from workbench.evaluation.systems import Ranker, System
from workbench.judgments.model import Query
from workbench.progress import Progress, quiet
from workbench.settings.setting import Region

MAX_POOLS = 8


class Scoreboard:
    """For one thread. A query counts as unchanged for as long as it is the same object."""

    def __init__(self, measures: Sequence[Measure]) -> None:
        self.measures = measures
        self._last: tuple[System, Scores] | None = None
        self._pools: list[CandidateCache] = []

    def scores(
        self, system: System, queries: Sequence[Query], progress: Progress = quiet
    ) -> Scores:
        last, known = self._last or (None, None)
        if known and last == system:
            parts = [known]
        elif isinstance(system, Ranker) and self._fitting(system):
            self.prepare(system, queries, progress)
            parts = [pool.scores(system.setting) for pool in self._pools]
        else:
            parts = []
        if missing := _uncovered(queries, (part.queries for part in parts)):
            parts.append(system.scores(missing, self.measures, progress))
        self._last = system, self._assembled(queries, parts)
        return self._last[1]

    def prepare(self, ranker: Ranker, queries: Sequence[Query], progress: Progress = quiet) -> None:
        """Get ready for changes to k1 and b."""
        current = set(map(id, queries))
        pools = [p for p in self._fitting(ranker) if not current.isdisjoint(map(id, p.queries))]
        self._pools = pools = pools[:1] if len(pools) >= MAX_POOLS else pools
        if missing := _uncovered(queries, (pool.queries for pool in pools)):
            region = Region.around(ranker.setting)
            pools.append(CandidateCache(ranker.source, missing, self.measures, region, progress))

    def _fitting(self, ranker: Ranker) -> list[CandidateCache]:
        return [p for p in self._pools if p.source is ranker.source and ranker.setting in p.region]

    def _assembled(self, queries: Sequence[Query], parts: Sequence[Scores]) -> Scores:
        if len(parts) == 1 and parts[0].queries is queries:
            return parts[0]
        column = {id(query): n for n, query in enumerate(q for p in parts for q in p.queries)}
        values = np.hstack([np.zeros((len(self.measures), 0)), *(part.values for part in parts)])
        return Scores(queries, self.measures, values[:, [column[id(query)] for query in queries]])


def _uncovered(queries: Sequence[Query], covered: Iterable[Sequence[Query]]) -> Sequence[Query]:
    known = {id(query) for part in covered for query in part}
    return [query for query in queries if id(query) not in known] if known else queries
