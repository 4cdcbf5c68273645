"""Scores that keep up with a user who grades and tunes, by redoing as little as possible."""

from collections.abc import Iterable, Sequence

import numpy as np

from workbench.evaluation.candidate_cache import CandidateCache
from workbench.evaluation.measures import Measure
from workbench.evaluation.scores import Scores
from workbench.evaluation.systems import SettingSystem, System
from workbench.evaluation.tuning import USUAL_KEYS
from workbench.judgments.model import Query
from workbench.progress import Progress, quiet
from workbench.settings.region import Region

MAX_CACHES = 8


class Scoreboard:
    """Measures one system after another, and reuses what the last one left.

    It is for one thread. A query counts as unchanged for as long as it is the same object.
    """

    def __init__(self, measures: Sequence[Measure]) -> None:
        self.measures = measures
        self._last: tuple[System, Scores] | None = None
        self._caches: list[CandidateCache] = []
        self._moved: Iterable[str] = ()  # the keys that the user changed last, besides the usual

    def scores(
        self, system: System, queries: Sequence[Query], progress: Progress = quiet
    ) -> Scores:
        last, known = self._last or (None, None)
        parts = []
        if known and last == system:
            parts = [known]
        elif tunable := system.tunable:
            if last and last.tunable:
                changed = tunable.setting.changes_from(last.tunable.setting).keys()
                self._moved = changed - set(USUAL_KEYS) or self._moved
            if self._fitting(tunable, progress):
                self.prepare(tunable, queries, progress)
                parts = [cache.scores(tunable.setting) for cache in self._caches]
        if missing := _uncovered(queries, (part.queries for part in parts)):
            parts.append(system.scores(missing, self.measures, progress))
        self._last = system, self._assembled(queries, parts)
        return self._last[1]

    def region(self, system: SettingSystem) -> Region:
        """Where the user is likely to go next. Each key that it spans makes pruning weaker."""
        ranker = system.ranker()
        keys = (key for key in (*USUAL_KEYS, *self._moved) if ranker.rescores(key))
        return Region.around(system.setting, keys)

    def prepare(
        self, system: SettingSystem, queries: Sequence[Query], progress: Progress = quiet
    ) -> None:
        """Gather candidates, so that the next steps of a slider are quick."""
        current = set(map(id, queries))
        fitting = self._fitting(system, progress)
        caches = [cache for cache in fitting if not current.isdisjoint(map(id, cache.queries))]
        # Each graded query adds a small cache, and now and then those are gathered into one.
        self._caches = caches[:1] if len(caches) >= MAX_CACHES else caches
        if missing := _uncovered(queries, (cache.queries for cache in self._caches)):
            region = self._caches[0].region if self._caches else self.region(system)
            cache = CandidateCache(system.ranker(), missing, self.measures, region, progress)
            self._caches.append(cache)

    def _fitting(self, system: SettingSystem, progress: Progress) -> list[CandidateCache]:
        ranker = system.ranker(progress)
        return [c for c in self._caches if c.ranker is ranker and system.setting in c.region]

    def _assembled(self, queries: Sequence[Query], parts: Sequence[Scores]) -> Scores:
        if len(parts) == 1 and parts[0].queries is queries:
            return parts[0]
        measured = (query for part in parts for query in part.queries)
        column = {id(query): number for number, query in enumerate(measured)}
        values = np.hstack([np.zeros((len(self.measures), 0)), *(part.values for part in parts)])
        return Scores(queries, self.measures, values[:, [column[id(query)] for query in queries]])


def _uncovered(queries: Sequence[Query], covered: Iterable[Sequence[Query]]) -> Sequence[Query]:
    known = {id(query) for part in covered for query in part}
    return [query for query in queries if id(query) not in known] if known else queries
