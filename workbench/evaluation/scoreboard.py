"""Scores that keep up with a user who grades and tunes, by redoing as little as possible."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from workbench.evaluation.measuring.candidate_cache import CandidateCache
from workbench.evaluation.measuring.measures import Measure
from workbench.evaluation.measuring.scores import Scores
from workbench.evaluation.systems.setting import SettingSystem
from workbench.evaluation.systems.system import System
from workbench.judgments.model import Query
from workbench.progress import Progress, quiet
from workbench.ranking.ranker import Ranker
from workbench.settings.parameters import USUAL_KEYS
from workbench.settings.region import Region
from workbench.settings.setting import Setting

MAX_BYTES = 170_000_000  # of candidates; queries past that are searched again at each step
BATCH = 250  # queries in a cache, which is the most that an interruption can lose
_MAX_SMALL_CACHES = 8


@dataclass(eq=False)
class Neighbourhood:
    """The settings that a user is likely to try next, and the candidates gathered for them."""

    ranker: Ranker
    region: Region
    caches: tuple[CandidateCache, ...] = ()  # replaced whole, so that another thread can read it


class Scoreboard:
    """Measures one system after another, and reuses what the last one left.

    One thread may `gather` while another asks for `scores`. A query counts as unchanged for as
    long as it is the same object.
    """

    def __init__(self, measures: Sequence[Measure]) -> None:
        self.measures = measures
        self.neighbourhood: Neighbourhood | None = None  # of the last setting
        self.tuning = False  # whether the last change was one that gathered candidates could serve
        self._last: tuple[System, Ranker | None, Scores] | None = None
        self._moved: Iterable[str] = ()  # the keys that the user changed last, besides the usual

    def scores(
        self, system: System, queries: Sequence[Query], progress: Progress = quiet
    ) -> Scores:
        last, last_ranker, known = self._last or (None, None, None)
        tunable = system.tunable
        # An edit to a file of synonyms gives the same setting another ranker.
        ranker = tunable.ranker(progress) if tunable else None
        parts = []
        if known and last == system and last_ranker is ranker:
            parts = [known]
        elif tunable and ranker:
            if last and last.tunable:
                changed = tunable.setting.changes_from(last.tunable.setting).keys()
                self._moved = changed - set(USUAL_KEYS) or self._moved
                if changed:
                    self.tuning = all(map(ranker.rescores, changed))
            for cache in self._around(tunable.setting, ranker).caches:
                parts.append(cache.scores(tunable.setting))
                progress(sum(len(part.queries) for part in parts) / max(len(queries), 1))
        if missing := _uncovered(queries, [part.queries for part in parts]):
            done = len(queries) - len(missing)
            rest = partial(_share, progress, done, len(missing), len(queries))
            parts.append(system.scores(missing, self.measures, rest))
        scores = self._assembled(queries, parts)
        self._last = system, ranker, scores
        return scores

    def prepare(
        self, system: SettingSystem, queries: Sequence[Query], progress: Progress = quiet
    ) -> None:
        """Gather candidates, so that the next steps of a slider are quick."""
        self.gather(self._around(system.setting, system.ranker()), queries, progress)

    def gather(self, near: Neighbourhood, queries: Sequence[Query], progress: Progress) -> None:
        """Add caches for the queries that have none, as far as the memory for that goes."""
        current = set(map(id, queries))
        caches = [cache for cache in near.caches if not current.isdisjoint(map(id, cache.queries))]
        # Each graded query adds a small cache, and now and then those are gathered into one.
        large = [cache for cache in caches if len(cache.queries) >= min(BATCH, len(queries)) / 2]
        if len(caches) - len(large) >= _MAX_SMALL_CACHES:
            caches = large
        missing = _uncovered(queries, [cache.queries for cache in caches])
        for start in range(0, len(missing), BATCH):
            if sum(cache.nbytes for cache in caches) >= MAX_BYTES:
                break
            # A cache of the very list that is asked for needs no reordering at each step.
            batch = missing if len(missing) <= BATCH else missing[start : start + BATCH]
            report = partial(_share, progress, start, len(batch), len(missing))
            caches.append(CandidateCache(near.ranker, batch, self.measures, near.region, report))
            near.caches = tuple(caches)
        near.caches = tuple(caches)

    def _around(self, setting: Setting, ranker: Ranker) -> Neighbourhood:
        """Each key that a region spans makes pruning weaker, so it spans only the likely ones."""
        near = self.neighbourhood
        if not (near and near.ranker is ranker and setting in near.region):
            keys = (key for key in (*USUAL_KEYS, *self._moved) if ranker.rescores(key))
            near = Neighbourhood(ranker, Region.around(setting, keys))
            self.neighbourhood = near
        return near

    def _assembled(self, queries: Sequence[Query], parts: Sequence[Scores]) -> Scores:
        if len(parts) == 1 and parts[0].queries is queries:
            return parts[0]
        measured = (query for part in parts for query in part.queries)
        column = {id(query): number for number, query in enumerate(measured)}
        values = np.hstack([np.zeros((len(self.measures), 0)), *(part.values for part in parts)])
        return Scores(queries, self.measures, values[:, [column[id(query)] for query in queries]])


def _share(progress: Progress, before: int, size: int, total: int, done: float) -> None:
    """Report the progress of a part that has `size` of the `total` queries."""
    progress((before + done * size) / total)


def _uncovered(queries: Sequence[Query], covered: Sequence[Sequence[Query]]) -> Sequence[Query]:
    if any(part is queries for part in covered):
        return []
    known = {id(query) for part in covered for query in part}
    return [query for query in queries if id(query) not in known] if known else queries
