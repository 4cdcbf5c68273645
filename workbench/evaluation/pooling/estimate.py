"""The difference that two systems would show if all their top results were judged.

This is multiple imputation. The unjudged pairs are filled many times with grades drawn from a
model of a random sample, each filling is measured, and Rubin's rules add the variance between the
fillings to the variance over the queries.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from math import sqrt

import numpy as np

from workbench.arrays import Floats, Ints
from workbench.evaluation.comparing.significance import MIN_QUERIES, Inference, t_inference
from workbench.evaluation.measuring.formulas import discount
from workbench.evaluation.measuring.graded_results import by_id
from workbench.evaluation.measuring.judged_ranks import JudgedRanks
from workbench.evaluation.measuring.measures import Measure
from workbench.evaluation.measuring.scores import Evaluator
from workbench.evaluation.pooling.imputation import GradeModel, Prior, grade_levels
from workbench.evaluation.pooling.pool import Pair, Pool
from workbench.evaluation.pooling.samples import Sample
from workbench.evaluation.systems.system import System
from workbench.passages.span import Span
from workbench.ranking.ranker import Ranking

GradesByQuery = Mapping[str, Mapping[str, float]]  # by query id, and then by document id

MOST_FILLINGS = 200
FEWEST_FILLINGS = 30
MOST_GRADES = 2_000_000  # over all fillings; a large set of queries gets fewer of them

# For the rank, the system that returned it, and the query's other grades; then for a model's grade
# and the model's grades for the query. A sample of fifty is too small to learn that these help.
PRIORS = [Prior(0.2, 0.3), Prior(0, 0.4), Prior(0.6, 0.4)]
MODEL_PRIORS = [Prior(0.6, 0.4), Prior(0, 0.4)]


@dataclass(frozen=True)
class Estimate:
    """A system's mean minus the baseline's, had every unjudged top result been graded."""

    difference: float
    interval: tuple[float, float]  # 95%, over both the queries and the unjudged pairs
    p: float
    sampled: int  # pairs of the sample that have a person's grade
    unjudged: int  # pairs that were filled in
    queries: int
    with_model: bool  # whether a model's grades helped to fill them


def can_estimate(measure: Measure) -> bool:
    """Without a cut-off, a measure depends on results far below any pool.

    A span measure depends on where in a passage the relevant text is, which no grade foretells.
    """
    return bool(measure.cutoff) and measure.needs_grades and not measure.counts_text


class Estimator:
    """Fills and measures a pool of the baseline and one system, which the sample must cover."""

    def __init__(
        self,
        pool: Pool,
        sample: Sample,
        measures: Sequence[Measure],
        model_grades: GradesByQuery,
        systems: Sequence[System],
    ) -> None:
        self._queries = pool.queries
        self._pooled = _PooledGrades(pool, sample, model_grades)
        passages = any(Span.parse(pair.doc_id) for pair in self._pooled.pairs)
        if by_id(pool.queries, measures, passages):
            fillings = list(self._by_id(measures))
        else:
            fillings = list(self._by_text(pool, measures, systems)) if measures else []
        self._differences = {
            measure.name: np.array([filling[row] for filling in fillings])
            for row, measure in enumerate(measures)
        }

    def _by_id(self, measures: Sequence[Measure]) -> Iterator[Floats]:
        """Each filling's differences, by measure and query."""
        for grades in self._pooled.fillings():
            ideal, before, after = self._pooled.rankings(grades)
            scorers = [measure.scorer(ideal) for measure in measures]
            yield np.array([score(after) - score(before) for score in scorers])

    def _by_text(
        self, pool: Pool, measures: Sequence[Measure], systems: Sequence[System]
    ) -> Iterator[Floats]:
        """The same where a grade reaches other results than its own, which is slower."""
        pooled = self._pooled
        sides = [[Ranking.of([(i, 0) for i in ids]) for ids in side] for side in pool.results]
        for grades in islice(pooled.fillings(), FEWEST_FILLINGS):
            filled = {query.id: dict(query.grades) for query in pool.queries}
            for number in pooled.unjudged.tolist():
                query_id, result_id = pooled.pairs[number]
                filled[query_id][result_id] = float(grades[number])
            queries = [replace(query, grades=filled[query.id]) for query in pool.queries]
            evaluator = Evaluator(queries, measures)
            before, after = (
                evaluator.scores(system.judged_ranks_in(side, queries, measures)).values
                for system, side in zip(systems, sides, strict=True)
            )
            yield after - before

    def estimate(self, measure: Measure, tag: str | None = None) -> Estimate | None:
        """Over all the queries, or those with the tag. None if there are too few of them."""
        pooled = self._pooled
        chosen = np.array([tag is None or tag in query.tags for query in self._queries])
        if measure.name not in self._differences or chosen.sum() < MIN_QUERIES:
            return None
        return Estimate(
            *_rubin(self._differences[measure.name][:, chosen]),
            sampled=len(pooled.sampled),
            unjudged=int(chosen[pooled.rows[pooled.unjudged]].sum()),
            queries=int(chosen.sum()),
            with_model=pooled.with_model,
        )


class _PooledGrades:
    """Every pair that is pooled or judged, numbered, so that a filling is one array of grades."""

    def __init__(self, pool: Pool, sample: Sample, model_grades: GradesByQuery) -> None:
        known = pool.grades()
        judged = {Pair(q, doc): grade for q in known for doc, grade in known[q].items()}
        pooled = pool.pairs()
        numbers = {pair: n for n, pair in enumerate(dict.fromkeys([*pooled, *judged]))}
        rows = {query.id: row for row, query in enumerate(pool.queries)}
        self.pairs = list(numbers)
        self._queries = len(rows)
        self._seed = int(sample.key, 16)
        self.rows = np.array([rows[pair.query_id] for pair in numbers])
        self._grades = np.array([judged.get(pair, np.nan) for pair in numbers])
        self._rankings = [_ranked(pool, results, numbers) for results in pool.results]

        drawn = set(sample.drawn)
        in_population = np.array([pair in sample.population for pair in pooled])
        is_drawn = np.array([pair in drawn for pair in pooled])
        is_judged = ~np.isnan(self._grades[: len(pooled)])
        self.sampled = np.flatnonzero(is_drawn & is_judged)
        self.unjudged = np.flatnonzero(~is_judged)
        self._chosen = np.flatnonzero(in_population & ~is_drawn & is_judged)

        by_model = np.array([model_grades.get(q, {}).get(doc, np.nan) for q, doc in numbers])
        self.with_model = not np.isnan(by_model[self.unjudged]).all()
        self._priors = PRIORS + MODEL_PRIORS if self.with_model else PRIORS
        self._features = self._describe(np.flatnonzero(in_population), by_model)

    def fillings(self) -> Iterator[Floats]:
        """For each filling, every pair's grade. The array is used again for the next."""
        grades = self._grades.copy()
        levels = grade_levels(grades[~np.isnan(grades)])
        model = GradeModel(levels, self._features[self.sampled], self._priors, grades[self.sampled])
        undrawn = np.concatenate([self.unjudged, self._chosen])
        features = self._features[undrawn]
        random = np.random.default_rng(self._seed)
        for _ in range(np.clip(MOST_GRADES // len(grades), FEWEST_FILLINGS, MOST_FILLINGS)):
            grades[self.unjudged] = model.draw(
                features, self.rows[undrawn], grades[self._chosen], random
            )
            yield grades

    def rankings(self, grades: Floats) -> list[JudgedRanks]:
        """For one filling, the ideal rankings and then each system's."""
        ideal = JudgedRanks.best_order(self.rows, grades, self._queries)
        return [ideal, *(self._filled(*ranking, grades) for ranking in self._rankings)]

    def _filled(self, pairs: Ints, ranks: Ints, grades: Floats) -> JudgedRanks:
        rows = self.rows[pairs]
        return JudgedRanks(rows, ranks, grades[pairs], np.bincount(rows, minlength=self._queries))

    def _describe(self, population: Ints, by_model: Floats) -> Floats:
        """A row for each pair, of what may foretell its grade."""
        discounts = np.zeros((2, len(self._grades)))
        for side, (pairs, ranks) in zip(discounts, self._rankings, strict=True):
            side[pairs] = discount(ranks)
        side = np.sign(discounts[1] - discounts[0])
        # The estimate must not depend on which system is called the baseline.
        side *= next(iter(side[side != 0]), 1)
        earlier = np.maximum(self._grades, 0)
        earlier[population] = np.nan
        columns = [discounts.sum(axis=0), side, self._query_means(earlier)]
        if self.with_model:
            columns += [by_model, self._query_means(by_model)]
        return np.column_stack([_standardised(column, population) for column in columns])

    def _query_means(self, values: Floats) -> Floats:
        """For each pair, the mean of its query's known values, shrunk towards that of them all."""
        known = ~np.isnan(values)
        overall = values[known].mean() if known.any() else 0.0
        sums = np.bincount(self.rows[known], values[known], self._queries)
        counts = np.bincount(self.rows[known], minlength=self._queries)
        means: Floats = ((sums + overall) / (counts + 1))[self.rows]
        return means


def _ranked(
    pool: Pool, results: Sequence[Sequence[str]], numbers: Mapping[Pair, int]
) -> tuple[Ints, Ints]:
    """One system's results, query by query: the number of each pair, and its rank."""
    each = zip(pool.queries, results, strict=True)
    pairs = [numbers[Pair(query.id, doc_id)] for query, doc_ids in each for doc_id in doc_ids]
    ranks = [rank for doc_ids in results for rank in range(1, len(doc_ids) + 1)]
    return np.array(pairs, np.int64), np.array(ranks, np.int64)


def _standardised(column: Floats, population: Ints) -> Floats:
    """With mean 0 and deviation 1 over the population. A missing value becomes the mean."""
    values = column[population]
    values = values[~np.isnan(values)]
    if values.std() < 1e-9:
        return np.zeros(len(column))
    scaled: Floats = np.nan_to_num((column - values.mean()) / values.std())
    return scaled


def _rubin(differences: Floats) -> Inference:
    """Combine the fillings (rows) of each query's difference (columns) by Rubin's rules."""
    fillings, queries = differences.shape
    means = differences.mean(axis=1)
    within = differences.var(axis=1, ddof=1).mean() / queries
    between = means.var(ddof=1) * (1 + 1 / fillings)
    total = within + between
    # Satterthwaite's degrees of freedom for a sum of two variances.
    parts = within**2 / (queries - 1) + between**2 / (fillings - 1)
    freedom = total**2 / parts if parts else queries - 1
    return t_inference(float(means.mean()), sqrt(total), float(freedom))
