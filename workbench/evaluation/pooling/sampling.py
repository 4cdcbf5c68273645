"""Drawing a sample for some systems, and finding the sample that their comparison may use."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from workbench.errors import WorkbenchError
from workbench.evaluation.comparing.labellers import Labellers
from workbench.evaluation.measuring.measures import Measure
from workbench.evaluation.pooling.estimate import Estimator, can_estimate
from workbench.evaluation.pooling.pool import Pair, Pool
from workbench.evaluation.pooling.samples import Sample, draw
from workbench.evaluation.systems.system import System
from workbench.formats.names import listed
from workbench.judgments.model import Query

_FIRST_QUERIES = 32


class Sampling:
    """A project's samples, with the grades that people and models have given."""

    def __init__(
        self,
        queries: Sequence[Query],
        labellers: Labellers,
        samples: Sequence[Sample],
    ) -> None:
        self.samples = samples
        self._listed = queries
        self._by_people = labellers.by_people
        self._by_models = labellers.by_models

    def draw(self, systems: Sequence[System], size: int, depth: int) -> tuple[Sample, list[Pair]]:
        """A sample of the systems' unjudged top results, and those of its pairs that lack a grade.

        It is drawn from the queries that a comparison would measure, or from all if none is judged.
        """
        in_use = {query.id for query in self._by_models.judged}
        in_use.update(query_id for sample in self.samples for query_id in sample.unjudged)
        queries = self._judged_or(in_use) or self._queries
        pool = _pooled(systems, queries, depth)
        sample = draw(pool, size, [system.name for system in systems], self.samples)
        if not sample.size:
            raise WorkbenchError(f"every result in the top {depth} is judged. No sample is needed.")
        return sample, sample.waiting(pool)

    def estimator(
        self, fitted: Iterable[System], measures: Sequence[Measure]
    ) -> tuple[Estimator | None, list[str]]:
        """From the best sample that speaks for the two systems, with notes on what it leaves."""
        if not self.samples:
            return None, []
        systems = list(fitted)
        covering = []
        for sample in self.samples:
            pool = _pooled_if_listed(systems, self._judged_or(sample.unjudged), sample)
            if pool and pool.unjudged() and sample.covers(pool):
                covering.append((sample, pool))
        graded = [(sample, pool) for sample, pool in covering if sample.is_graded(pool)]
        if not graded:
            return None, [_unfinished(sample, pool) for sample, pool in covering[-1:]]

        def reached(pool: Pool) -> list[Measure]:
            return [m for m in measures if can_estimate(m) and (m.cutoff or 0) <= pool.depth]

        sample, pool = max(graded, key=lambda each: (len(reached(each[1])), each[0].size))
        model_grades = {query.id: query.grades for query in self._by_models.judged}
        notes = []
        if beyond := [m for m in measures if m.needs_grades and m not in reached(pool)]:
            notes.append(
                f"Not estimated: {listed(measure.name for measure in beyond)}. The sample serves "
                f"only measures that look no further than the top {sample.depth}, "
                "and no span measure."
            )
        if not reached(pool):
            return None, notes
        return Estimator(pool, sample, reached(pool), model_grades, systems), notes

    @cached_property
    def _queries(self) -> list[Query]:
        """Every query, with only the grades that people gave."""
        people = self._by_people.queries
        return [people.get(query.id) or query.ungraded() for query in self._listed]

    def _judged_or(self, query_ids: Iterable[str]) -> list[Query]:
        wanted = set(query_ids)
        return [query for query in self._queries if query.grades or query.id in wanted]


def _pooled(systems: Sequence[System], queries: Sequence[Query], depth: int) -> Pool:
    queries = [query for query in queries if all(system.was_asked(query) for system in systems)]
    results = [[r.doc_ids for r in system.rankings(queries, depth)] for system in systems]
    return Pool(queries, depth, results)


def _pooled_if_listed(
    systems: Sequence[System], queries: Sequence[Query], sample: Sample
) -> Pool | None:
    """The pool, unless it has an unjudged pair that the sample was not drawn from.

    The app asks at each step of a slider, and the first few queries usually show that it has.
    """
    parts = []
    start = 0
    while start < len(queries):
        end = max(_FIRST_QUERIES, 4 * start)
        parts.append(_pooled(systems, queries[start:end], sample.depth))
        if not sample.population.issuperset(parts[-1].unjudged()):
            return None
        start = end
    results = [[ids for part in parts for ids in part.results[n]] for n in range(len(systems))]
    return Pool([query for part in parts for query in part.queries], sample.depth, results)


def _unfinished(sample: Sample, pool: Pool) -> str:
    return (
        f"No estimate yet: {len(sample.waiting(pool)):,} of the sample's {sample.size:,} pairs "
        "still need a person's grade."
    )
