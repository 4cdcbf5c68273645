"""How the system does over all judged queries, and against the baseline."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from workbench.evaluation.comparison import Comparison, compare, holm
from workbench.evaluation.coverage import with_coverage
from workbench.evaluation.measures import Measure
from workbench.evaluation.scoreboard import Scoreboard
from workbench.evaluation.scores import Evaluator, Scores
from workbench.evaluation.systems import SettingSystem, System, judged_ranks_in
from workbench.judgments.model import Query
from workbench.progress import Progress
from workbench.ranking.ranker import Ranking


@dataclass(frozen=True)
class Evaluation:
    scores: Scores
    baseline: Scores | None = None
    comparisons: Mapping[str, Comparison] = field(default_factory=dict)  # by measure

    @cached_property
    def columns(self) -> dict[str, int]:
        return {query.id: column for column, query in enumerate(self.scores.queries)}

    def value(self, query_id: str, measure: str) -> tuple[float, float | None] | None:
        """A query's value, and its gain over the baseline."""
        if query_id not in self.columns or measure not in self.scores.mean:
            return None
        column = self.columns[query_id]
        value = float(self.scores.of(measure)[column])
        return value, value - self.baseline.of(measure)[column] if self.baseline else None


class Evaluations:
    def __init__(self, measures: Sequence[Measure]) -> None:
        self.measures = measures
        self._board = Scoreboard(with_coverage(measures))
        self._lock = threading.Lock()
        self._baseline_board = Scoreboard(with_coverage(measures))

    def prepare(self, system: SettingSystem, queries: Sequence[Query], progress: Progress) -> None:
        with self._lock:
            self._board.prepare(system, queries, progress)

    def of(
        self, system: System, baseline: System | None, queries: Sequence[Query], progress: Progress
    ) -> Evaluation:
        with self._lock:
            scores = self._board.scores(system, queries, progress)
        if not (baseline and queries):
            return Evaluation(scores)
        before = self._baseline_board.scores(baseline, queries, progress)
        comparisons = {m.name: compare(before, scores, m, system.name) for m in self.measures}
        return Evaluation(scores, before, comparisons)


def verdicts(
    systems: Sequence[System], queries: Sequence[Query], measure: Measure, progress: Progress
) -> list[Comparison]:
    """Each system against the first."""
    if not (systems and queries):
        return []
    first, *rest = (
        system.scores(queries, with_coverage([measure]), progress) for system in systems
    )
    pairs = zip(rest, systems[1:], strict=True)
    return holm([compare(first, scores, measure, system.name) for scores, system in pairs])


def query_scores(
    query: Query, ranking: Ranking, measures: Sequence[Measure], whole: bool
) -> dict[str, float]:
    """One query's value under each measure."""
    ranks = judged_ranks_in(ranking, query)
    return Evaluator([query], measures).scores(ranks, whole=whole).mean
