"""How the system does over all judged queries, and against the baseline."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from workbench.evaluation.comparing.comparison import Comparison
from workbench.evaluation.measuring.measures import Measure
from workbench.evaluation.measuring.scores import Evaluator, Scores
from workbench.evaluation.systems.system import System
from workbench.judgments.model import Query
from workbench.ranking.ranker import Ranking


@dataclass(frozen=True)
class Evaluation:
    """The system's scores, and if there is a baseline, its scores and the comparisons."""

    scores: Scores
    baseline: Scores | None = None
    comparisons: Mapping[str, Comparison] = field(default_factory=dict)  # by measure
    notes: Sequence[str] = ()  # what qualifies all of its figures
    model_labelled: bool = False

    @cached_property
    def columns(self) -> dict[str, int]:
        return {query.id: column for column, query in enumerate(self.scores.queries)}

    def value(self, query_id: str, measure: str) -> tuple[float, float | None] | None:
        """A query's value, and its gain over the baseline."""
        if query_id not in self.columns or measure not in self.scores.mean:
            return None
        column = self.columns[query_id]
        value = float(self.scores.of(measure)[column])
        gain = value - self.baseline.of(measure)[column] if self.baseline else None
        return value, gain

    def joined(self, other: "Evaluation") -> "Evaluation":
        """With the measures of another evaluation of the same systems and queries."""
        baseline = None
        if self.baseline and other.baseline:
            baseline = _joined(self.baseline, other.baseline)
        scores = _joined(self.scores, other.scores)
        comparisons = {**self.comparisons, **other.comparisons}
        return replace(self, scores=scores, baseline=baseline, comparisons=comparisons)


def _joined(first: Scores, second: Scores) -> Scores:
    new = [row for row, measure in enumerate(second.measures) if measure not in first.measures]
    measures = [*first.measures, *(second.measures[row] for row in new)]
    return replace(first, measures=measures, values=np.vstack([first.values, second.values[new]]))


def query_scores(
    system: System, query: Query, ranking: Ranking, measures: Sequence[Measure]
) -> dict[str, float]:
    """One query's value under each measure, for a ranking that the system gave."""
    ranks = system.judged_ranks_in([ranking], [query], measures)
    return Evaluator([query], measures).scores(ranks, stored=system.stored).mean
