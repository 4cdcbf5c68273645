"""Each query's value under some measures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from workbench.arrays import Floats
from workbench.errors import WorkbenchError, unknown
from workbench.evaluation.measuring.formulas import Scorer
from workbench.evaluation.measuring.judged_ranks import JudgedRanks
from workbench.evaluation.measuring.measures import Measure
from workbench.judgments.model import Query


@dataclass(frozen=True, eq=False, repr=False)
class Scores:
    """One system's value for each query under each measure."""

    queries: Sequence[Query]
    measures: Sequence[Measure]
    values: Floats  # by measure and query
    notes: Sequence[str] = ()  # what a reader of these values should know

    @cached_property
    def mean(self) -> dict[str, float]:
        """By measure. Counts are summed, and GMAP is a geometric mean."""
        return {m.name: m.summary(row) for m, row in zip(self.measures, self.values, strict=True)}

    @cached_property
    def per_query(self) -> Mapping[str, dict[str, float]]:
        """By query id, then by measure."""
        rows = [
            (row.astype(int) if measure.family.summary == "sum" else row).tolist()
            for measure, row in zip(self.measures, self.values, strict=True)
        ]
        columns = zip(self.queries, zip(*rows, strict=True), strict=True)
        return {query.id: dict(zip(self.mean, column, strict=True)) for query, column in columns}

    def of(self, name: str) -> Floats:
        """One measure's value for each query."""
        names = [measure.name for measure in self.measures]
        if name not in names:
            raise WorkbenchError(unknown("measure", name, names))
        row: Floats = self.values[names.index(name)]
        return row

    def tagged(self, tag: str | None) -> "Scores":
        """The scores of the queries that have this tag. None stands for all the queries."""
        if tag is None:
            return self
        columns = [n for n, query in enumerate(self.queries) if tag in query.tags]
        queries = [self.queries[column] for column in columns]
        return replace(self, queries=queries, values=self.values[:, columns])

    def __repr__(self) -> str:
        notes = f", notes={self.notes}" if self.notes else ""
        return f"Scores(queries={len(self.queries)}, mean={self.mean}{notes})"


class Evaluator:
    """Measures any number of rankings of the same queries."""

    def __init__(self, queries: Sequence[Query], measures: Sequence[Measure]) -> None:
        self.queries = queries
        self.measures = measures
        self._last: tuple[JudgedRanks, list[Scorer]] | None = None

    @cached_property
    def _scorers(self) -> list[Scorer]:
        ideal = JudgedRanks.ideal(self.queries)
        return [measure.scorer(ideal) for measure in self.measures]

    def _scorers_for(self, ideal: JudgedRanks) -> list[Scorer]:
        """The ideal rankings of passages stay the same for as long as their size does."""
        last = self._last
        if not (
            last
            and np.array_equal(last[0].rows, ideal.rows)
            and np.array_equal(last[0].grades, ideal.grades)
        ):
            last = ideal, [measure.scorer(ideal) for measure in self.measures]
            self._last = last
        return last[1]

    def scores(self, ranked: JudgedRanks, *, stored: bool = False) -> Scores:
        """A `stored` ranking, such as a run file's, counts however deep it is."""
        scorers = self._scorers_for(ranked.own_ideal) if ranked.own_ideal else self._scorers
        depths = {measure.depth for measure in self.measures}
        cuts = {depth: ranked if stored else ranked.cut(depth) for depth in depths}
        values = [
            score(ranked if measure.counts_text else cuts[measure.depth])
            for measure, score in zip(self.measures, scorers, strict=True)
        ]
        return Scores(self.queries, self.measures, np.array(values))
