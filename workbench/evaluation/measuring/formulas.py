"""The measures' formulas.

Each takes the ideal rankings and the cut-off, works out once what depends on the judgments alone,
and returns a function from rankings, already cut, to a value for each query. Its other parameters
are the measure's options, under the names that users type, as in `P(rel=2)@10`.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from workbench.arrays import Floats
from workbench.errors import WorkbenchError
from workbench.evaluation.measuring.judged_ranks import JudgedRanks

Scorer = Callable[[JudgedRanks], Floats]
ELEVEN_POINTS = [point / 10 for point in range(11)]


def precision(ideal: JudgedRanks, k: int | None, rel: float = 1, of: str = "k") -> Scorer:
    def score(ranked: JudgedRanks) -> Floats:
        divisor = k if k and of == "k" else ranked.retrieved
        return ratio(ranked.relevant(rel).total(), divisor)

    return score


def recall(ideal: JudgedRanks, k: int | None, rel: float = 1) -> Scorer:
    relevant = ideal.relevant(rel).total()
    return lambda ranked: ratio(ranked.relevant(rel).total(), relevant)


def f1(ideal: JudgedRanks, k: int | None, rel: float = 1) -> Scorer:
    relevant = ideal.relevant(rel).total()

    def score(ranked: JudgedRanks) -> Floats:
        return ratio(2 * ranked.relevant(rel).total(), (k or ranked.retrieved) + relevant)

    return score


def average_precision(
    ideal: JudgedRanks, k: int | None, rel: float = 1, norm: str = "all"
) -> Scorer:
    relevant = ideal.relevant(rel).total()
    divisor = np.minimum(relevant, k) if k and norm == "min" else relevant

    def score(ranked: JudgedRanks) -> Floats:
        hits = ranked.relevant(rel)
        return ratio(hits.total(hits.places / hits.ranks), divisor)

    return score


def ndcg(ideal: JudgedRanks, k: int | None, dcg: str = "log2") -> Scorer:
    top = ideal.most(ideal.grades)

    def discounted(ranked: JudgedRanks) -> Floats:
        gains = np.maximum(ranked.grades, 0)
        if dcg == "exp-log2":  # 2^grade - 1, scaled so that no grade overflows
            gains = np.exp2(gains - top[ranked.rows]) - np.exp2(-top[ranked.rows])
        return ranked.total(gains * discount(ranked.ranks))

    best = discounted(ideal.cut(k) if k else ideal)
    return lambda ranked: ratio(discounted(ranked), best)


def discount(ranks: Any) -> Any:
    return 1 / np.log2(ranks + 1)


def reciprocal_rank(ideal: JudgedRanks, k: int | None, rel: float = 1) -> Scorer:
    return lambda ranked: ranked.most((ranked.grades >= rel) / ranked.ranks)


def success(ideal: JudgedRanks, k: int | None, rel: float = 1) -> Scorer:
    return lambda ranked: np.sign(ranked.relevant(rel).total())


def judged(ideal: JudgedRanks, k: int | None) -> Scorer:
    return lambda ranked: ratio(ranked.total(), ranked.retrieved)


def r_precision(ideal: JudgedRanks, k: int | None, rel: float = 1) -> Scorer:
    relevant = ideal.relevant(rel).total()

    def score(ranked: JudgedRanks) -> Floats:
        hits = ranked.relevant(rel)
        return ratio(hits.total(hits.ranks <= relevant[hits.rows]), relevant)

    return score


def bpref(ideal: JudgedRanks, k: int | None, rel: float = 1) -> Scorer:
    """Each relevant result loses a share for each judged irrelevant one that is above it."""
    relevant = ideal.relevant(rel).total()
    irrelevant = ideal.relevant(0).total() - relevant
    divisor = np.minimum(relevant, irrelevant)

    def score(ranked: JudgedRanks) -> Floats:
        hits = ranked.condensed().relevant(rel)
        irrelevant_above = np.minimum(hits.ranks - hits.places, relevant[hits.rows])
        return ratio(hits.total(1 - ratio(irrelevant_above, divisor[hits.rows])), relevant)

    return score


def err(ideal: JudgedRanks, k: int | None, max: float = 4) -> Scorer:
    """Expected reciprocal rank: the better a result, the likelier a reader is to stop at it."""
    top = ideal.grades.max(initial=0)
    if top > max:
        raise WorkbenchError(f"ERR expects grades up to {max:g}. Write ERR(max={top:g}).")

    def score(ranked: JudgedRanks) -> Floats:
        stops_here = np.exp2(np.maximum(ranked.grades, 0) - max) - np.exp2(-max)
        # The product of the chances of reading on, as a sum of logarithms.
        gets_here = np.exp(ranked.above(np.log(np.maximum(1 - stops_here, 1e-30))))
        return ranked.total(stops_here * gets_here / ranked.ranks)

    return score


def rbp(ideal: JudgedRanks, k: int | None, p: float = 0.8, rel: float | None = None) -> Scorer:
    """Rank-biased precision, for a reader who goes on to the next result with chance `p`."""
    top = np.maximum(ideal.most(ideal.grades), 1)

    def score(ranked: JudgedRanks) -> Floats:
        graded = np.maximum(ranked.grades, 0) / top[ranked.rows]
        gains = graded if rel is None else ranked.grades >= rel
        return (1 - p) * ranked.total(gains * p ** (ranked.ranks - 1))

    return score


def rbp_residual(ideal: JudgedRanks, k: int | None, p: float = 0.8) -> Scorer:
    """How much unjudged and unreturned results could add to rank-biased precision."""

    def score(ranked: JudgedRanks) -> Floats:
        known = ranked.relevant(0)
        rest = 1 - (1 - p) * known.total(p ** (known.ranks - 1))
        return np.where(known.total() < ranked.retrieved, np.maximum(rest, 0), 0)  # as trec_eval

    return score


def interpolated(
    ideal: JudgedRanks, k: int | None, recall: float, rel: float = 1, round: str = "up"
) -> Scorer:
    """trec_eval 9 rounds the number of documents needed up, and trec_eval 10 to the nearest."""
    needed = np.floor(recall * ideal.relevant(rel).total() + (0.9 if round == "up" else 0.5))

    def score(ranked: JudgedRanks) -> Floats:
        hits = ranked.relevant(rel)
        return hits.most(hits.places / hits.ranks * (hits.places >= needed[hits.rows]))

    return score


def eleven_point(ideal: JudgedRanks, k: int | None, rel: float = 1, round: str = "up") -> Scorer:
    points = [interpolated(ideal, k, point, rel, round) for point in ELEVEN_POINTS]
    return lambda ranked: np.mean([point(ranked) for point in points], axis=0)


def queries(ideal: JudgedRanks, k: int | None) -> Scorer:
    return lambda ranked: np.ones(len(ranked.retrieved))


def retrieved(ideal: JudgedRanks, k: int | None) -> Scorer:
    return lambda ranked: ranked.retrieved.astype(float)


def relevant(ideal: JudgedRanks, k: int | None, rel: float = 1) -> Scorer:
    return lambda ranked: ideal.relevant(rel).total()


def relevant_retrieved(ideal: JudgedRanks, k: int | None, rel: float = 1) -> Scorer:
    return lambda ranked: ranked.relevant(rel).total()


def ratio(dividend: Any, divisor: Any) -> Floats:
    """0 where the divisor is 0."""
    result: Floats = np.divide(dividend, divisor, out=np.zeros(len(dividend)), where=divisor > 0)
    return result
