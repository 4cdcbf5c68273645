"""A quick and smooth stand-in for measuring a setting, for a search that tries thousands.

A real measure moves in jumps, and ignores a relevant document that climbs from rank 40 to 11. On a
few hundred queries, a search that follows it mostly fits noise. So the search follows nDCG with
soft ranks, in which a rival that is barely ahead counts as half ahead (ApproxNDCG). What is
reported is always measured afresh, with the real measure.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from workbench.arrays import Floats, offsets, ranges
from workbench.evaluation.measuring.candidate_cache import grouped
from workbench.evaluation.measuring.formulas import discount
from workbench.evaluation.measuring.graded_results import by_id
from workbench.evaluation.measuring.judged_ranks import JudgedRanks
from workbench.evaluation.measuring.measures import parse_measures
from workbench.evaluation.systems.setting import SettingSystem
from workbench.judgments.model import Query
from workbench.ranking.candidates import Candidates, with_queries
from workbench.settings.parameters import parameter_of
from workbench.settings.region import Region
from workbench.settings.setting import Setting

DEPTH = 100
SOFTNESS = 0.08  # the lead that makes a rival 73% ahead, in a query's standard deviations
_NDCG = parse_measures("nDCG")


class Shortlists:
    """Keeps each query's top results under one setting, and gives their soft nDCG under others."""

    def __init__(
        self, system: SettingSystem, queries: Sequence[Query], keys: Iterable[str] = ()
    ) -> None:
        """`keys` are those that will move, and that the ranker can rescore."""
        self._system = system
        self._queries = queries
        self._region = Region.around(system.setting, keys)
        self._known: dict[Setting, Floats] = {}
        self._groups = []
        ranker = system.ranker()
        collection = ranker.collection
        plain = by_id(queries, _NDCG, collection.has_passages)
        shortlisted = ranker.shortlist(queries, self._region, DEPTH)
        for candidates, some in with_queries(shortlisted, queries):
            group = grouped(candidates, some, _NDCG, collection, DEPTH, set(), plain=plain)
            self._groups.append(_SoftRanks(candidates, group.grades, some))

    def follows(self, setting: Setting) -> bool:
        """Whether the same documents match under this setting, so that they can be rescored."""
        ranges = self._region.ranges
        start = self._region.setting
        return all(
            key in ranges
            and parameter_of(key).switched_off(value) == parameter_of(key).switched_off(start[key])
            for key, value in setting.changes_from(start).items()
        )

    def values(self, setting: Setting) -> Floats:
        """Each query's soft nDCG. A setting that it cannot follow is gathered afresh."""
        if setting not in self._known:
            if self.follows(setting):
                values = np.concatenate([group.ndcg(setting) for group in self._groups])
            else:
                system = SettingSystem(self._system.engine, setting)
                values = Shortlists(system, self._queries).values(setting)
            self._known[setting] = values
        return self._known[setting]


class _SoftRanks:
    """Some queries' candidates, with each relevant one paired with all its query's candidates."""

    def __init__(self, candidates: Candidates, grades: Floats, queries: Sequence[Query]) -> None:
        self._candidates = candidates
        self._sizes = np.diff(candidates.starts)
        self._relevant = np.flatnonzero(grades > 0)
        self._rows = candidates.rows[self._relevant]
        self._rival_counts = self._sizes[self._rows]
        self._rivals = ranges(candidates.starts[self._rows], self._rival_counts)
        self._first_rivals = offsets(self._rival_counts)[:-1]
        ideal = JudgedRanks.ideal(queries)
        best = ideal.total(np.maximum(ideal.grades, 0) * discount(ideal.ranks))
        self._gains = grades[self._relevant] / best[self._rows]

    def ndcg(self, setting: Setting) -> Floats:
        if not len(self._relevant):
            return np.zeros(len(self._sizes))
        scores = self._standardised(self._candidates.scores(setting))
        leads = scores.take(self._rivals) - scores.take(self._relevant).repeat(self._rival_counts)
        ahead = (1 + np.tanh(leads / (2 * SOFTNESS))) / 2
        # A document is among its own rivals, and half ahead of itself.
        ranks = 0.5 + np.add.reduceat(ahead, self._first_rivals)
        gains = self._gains * discount(ranks)
        return np.bincount(self._rows, gains, len(self._sizes)).astype(float)

    def _standardised(self, scores: Floats) -> Floats:
        """In units of each query's spread, so that no setting gains by stretching the scores."""
        is_result = scores > -np.inf
        if not is_result.all():  # under a fusion, a candidate may be in neither side's top
            scores = np.where(is_result, scores, scores[is_result].min(initial=0))
        if scores.min() > 0:
            scores = np.log(scores)  # since levers multiply
        rows = self._candidates.rows
        sizes = np.maximum(self._sizes, 1)
        centred = scores - (np.bincount(rows, scores, len(sizes)) / sizes)[rows]
        spread = np.sqrt(np.bincount(rows, centred**2, len(sizes)) / sizes)
        standardised: Floats = (centred / np.maximum(spread, 1e-9)[rows]).astype(np.float32)
        return standardised
