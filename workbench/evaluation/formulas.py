"""The measures' formulas.

Each takes the ideal rankings and the cut-off, works out once what depends on the judgments alone,
and returns a function from rankings, already cut, to a value for each query.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from workbench.arrays import Floats
from workbench.errors import WorkbenchError
from workbench.evaluation.judged_ranks import JudgedRanks

Scorer = Callable[[JudgedRanks], Floats]
ELEVEN_POINTS = [point / 10 for point in range(11)]


def precision(ideal: JudgedRanks, k: int | None, rel: float = 1, of: str = "k") -> Scorer:
    return lambda found: _ratio(
        found.relevant(rel).total(), k if k and of == "k" else found.retrieved
    )


def recall(ideal: JudgedRanks, k: int | None, rel: float = 1) -> Scorer:
    relevant = ideal.relevant(rel).total()
    return lambda found: _ratio(found.relevant(rel).total(), relevant)


def f1(ideal: JudgedRanks, k: int | None, rel: float = 1) -> Scorer:
    relevant = ideal.relevant(rel).total()
    return lambda found: _ratio(2 * found.relevant(rel).total(), (k or found.retrieved) + relevant)


def average_precision(
    ideal: JudgedRanks, k: int | None, rel: float = 1, norm: str = "all"
) -> Scorer:
    relevant = ideal.relevant(rel).total()
    divisor = np.minimum(relevant, k) if k and norm == "min" else relevant

    def score(found: JudgedRanks) -> Floats:
        hits = found.relevant(rel)
        return _ratio(hits.total(hits.places / hits.ranks), divisor)

    return score


def ndcg(ideal: JudgedRanks, k: int | None, dcg: str = "log2") -> Scorer:
    top = ideal.most(ideal.grades)

    def discounted(found: JudgedRanks) -> Floats:
        gains = np.maximum(found.grades, 0)
        if dcg == "exp-log2":  # 2^grade - 1, scaled so that no grade overflows
            gains = np.exp2(gains - top[found.rows]) - np.exp2(-top[found.rows])
        return found.total(gains * discount(found.ranks))

    best = discounted(ideal.cut(k) if k else ideal)
    return lambda found: _ratio(discounted(found), best)


def discount(ranks: Any) -> Any:
    return 1 / np.log2(ranks + 1)


def reciprocal_rank(ideal: JudgedRanks, k: int | None, rel: float = 1) -> Scorer:
    return lambda found: found.most((found.grades >= rel) / found.ranks)


def success(ideal: JudgedRanks, k: int | None, rel: float = 1) -> Scorer:
    return lambda found: np.sign(found.relevant(rel).total())


def judged(ideal: JudgedRanks, k: int | None) -> Scorer:
    return lambda found: _ratio(found.total(), found.retrieved)


def r_precision(ideal: JudgedRanks, k: int | None, rel: float = 1) -> Scorer:
    relevant = ideal.relevant(rel).total()
    return lambda found: _ratio(
        found.total((found.grades >= rel) & (found.ranks <= relevant[found.rows])), relevant
    )


def bpref(ideal: JudgedRanks, k: int | None, rel: float = 1) -> Scorer:
    relevant = ideal.relevant(rel).total()
    rivals = np.minimum(relevant, ideal.relevant(0).total() - relevant)

    def score(found: JudgedRanks) -> Floats:
        hits = found.condensed().relevant(rel)
        passed = np.minimum(hits.ranks - hits.places, relevant[hits.rows])
        return _ratio(hits.total(1 - _ratio(passed, rivals[hits.rows])), relevant)

    return score


def err(ideal: JudgedRanks, k: int | None, max: float = 4) -> Scorer:
    if (top := ideal.grades.max(initial=0)) > max:
        raise WorkbenchError(f"ERR expects grades up to {max:g}. Write ERR(max={top:g}).")

    def score(found: JudgedRanks) -> Floats:
        stop = np.exp2(np.maximum(found.grades, 0) - max) - np.exp2(-max)
        reach = np.exp(found.above(np.log(np.maximum(1 - stop, 1e-30))))
        return found.total(stop * reach / found.ranks)

    return score


def rbp(ideal: JudgedRanks, k: int | None, p: float = 0.8, rel: float | None = None) -> Scorer:
    top = np.maximum(ideal.most(ideal.grades), 1)

    def score(found: JudgedRanks) -> Floats:
        graded = np.maximum(found.grades, 0) / top[found.rows]
        gains = graded if rel is None else found.grades >= rel
        return (1 - p) * found.total(gains * p ** (found.ranks - 1))

    return score


def rbp_residual(ideal: JudgedRanks, k: int | None, p: float = 0.8) -> Scorer:
    def score(found: JudgedRanks) -> Floats:
        known = found.relevant(0)
        rest = 1 - (1 - p) * known.total(p ** (known.ranks - 1))
        return np.where(known.total() < found.retrieved, np.maximum(rest, 0), 0)  # as trec_eval

    return score


def interpolated(
    ideal: JudgedRanks, k: int | None, recall: float, rel: float = 1, round: str = "up"
) -> Scorer:
    """trec_eval 9 rounds the number of documents needed up, and trec_eval 10 to the nearest."""
    needed = np.floor(recall * ideal.relevant(rel).total() + (0.9 if round == "up" else 0.5))

    def score(found: JudgedRanks) -> Floats:
        hits = found.relevant(rel)
        return hits.most(hits.places / hits.ranks * (hits.places >= needed[hits.rows]))

    return score


def eleven_point(ideal: JudgedRanks, k: int | None, rel: float = 1, round: str = "up") -> Scorer:
    points = [interpolated(ideal, k, point, rel, round) for point in ELEVEN_POINTS]
    return lambda found: np.mean([point(found) for point in points], axis=0)


def queries(ideal: JudgedRanks, k: int | None) -> Scorer:
    return lambda found: np.ones(len(found.retrieved))


def retrieved(ideal: JudgedRanks, k: int | None) -> Scorer:
    return lambda found: found.retrieved.astype(float)


def relevant(ideal: JudgedRanks, k: int | None, rel: float = 1) -> Scorer:
    return lambda found: ideal.relevant(rel).total()


def relevant_retrieved(ideal: JudgedRanks, k: int | None, rel: float = 1) -> Scorer:
    return lambda found: found.relevant(rel).total()


def _ratio(above: Any, below: Any) -> Floats:
    """0 where the divisor is 0."""
    result: Floats = np.divide(above, below, out=np.zeros(len(above)), where=below > 0)
    return result
