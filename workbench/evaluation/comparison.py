"""Whether one system is really better than another on the same queries."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import exp, sqrt
from typing import Any

import numpy as np

from workbench.arrays import Floats
from workbench.errors import WorkbenchError, unknown
from workbench.evaluation.measures import Measure, parse_measure
from workbench.evaluation.scores import Scores
from workbench.judgments.model import Query

TESTS = {"t": "paired t-test", "randomisation": "randomisation test"}
ALPHA = 0.05
MIN_QUERIES = 5
MIN_JUDGED = 0.5
FLIPS = 2**14
_TIE = 1e-12

BETTER, WORSE, CLOSE, FEW = "better", "worse", "too close to call", "too few judged to tell"


@dataclass(frozen=True)
class Comparison:
    """One system against the baseline on one measure. With one query there is no test."""

    system: str
    measure: str
    baseline: float
    value: float
    difference: float
    interval: tuple[float, float] | None  # 95%, from the t distribution
    p: float | None  # after Holm's correction
    p_raw: float | None
    wins: int
    ties: int
    losses: int
    judged: tuple[float, float]  # Judged@k of the baseline and of the system
    doubt: str  # why the judgments cannot settle it, if they cannot
    queries: Sequence[Query] = field(repr=False, compare=False)
    before: Floats = field(repr=False, compare=False)
    after: Floats = field(repr=False, compare=False)

    @property
    def verdict(self) -> str:
        if self.doubt:
            return FEW
        if self.p is None or self.p >= ALPHA:
            return CLOSE
        # Unjudged counts as not relevant, which favours the side that was on screen for judging.
        lead = (self.judged[1] - self.judged[0]) * np.sign(self.difference)
        if lead > abs(self.difference) + _TIE:
            return FEW
        return BETTER if self.difference > 0 else WORSE

    @property
    def reason(self) -> str:
        """Why too few are judged to tell, if that is the verdict."""
        unequal = "the losing side's extra unjudged results could explain the difference"
        return self.doubt or (unequal if self.verdict == FEW else "")

    def moved(self, limit: int, *, losses: bool = False) -> list[tuple[Query, float, float]]:
        """The queries that moved most, or that lost most, with their values before and after."""
        change = self.before - self.after if losses else abs(self.before - self.after)
        rows = np.argsort(-change, kind="stable")[:limit].tolist()
        return [
            (self.queries[row], float(self.before[row]), float(self.after[row]))
            for row in rows
            if change[row] > _TIE
        ]

    def as_dict(self) -> dict[str, Any]:
        hidden = ("doubt", "queries", "before", "after")
        shown = {key: value for key, value in vars(self).items() if key not in hidden}
        return {**shown, "verdict": self.verdict, "reason": self.reason}


def coverage(measure: Measure) -> Measure:
    """The Judged@k that tells how far a measure can be trusted."""
    return parse_measure(f"Judged@{min(measure.cutoff or 10, 10)}")


def with_coverage(measures: Sequence[Measure]) -> tuple[Measure, ...]:
    return tuple({m.name: m for m in (*measures, *map(coverage, measures))}.values())


def compare(
    baseline: Scores, other: Scores, measure: Measure, name: str, test: str = "t", seed: int = 0
) -> Comparison:
    """Both sides must be scored `with_coverage`."""
    if test not in TESTS:
        raise WorkbenchError(unknown("test", test, TESTS))
    before, after = baseline.of(measure.name), other.of(measure.name)
    start, end = baseline.mean[measure.name], other.mean[measure.name]
    differences = measure.additive(after) - measure.additive(before)
    differences[abs(differences) <= _TIE] = 0
    interval, p = None, None
    if len(differences) > 1:
        (low, high), p = _t_test(differences)
        p = p if test == "t" else _randomisation_test(differences, seed)
        interval = {
            "mean": lambda: (low, high),
            "sum": lambda: (low * len(before), high * len(before)),
            "geometric": lambda: (start * (exp(low) - 1), start * (exp(min(high, 700)) - 1)),
        }[measure.family.summary]()
    judged = baseline.mean[coverage(measure).name], other.mean[coverage(measure).name]
    wins, losses = int((differences > 0).sum()), int((differences < 0).sum())
    counts = wins, len(differences) - wins - losses, losses
    doubt = _doubt(baseline.queries, judged)
    figures = start, end, end - start, interval, p, p
    return Comparison(
        name, measure.name, *figures, *counts, judged, doubt, baseline.queries, before, after
    )


def holm(comparisons: Sequence[Comparison]) -> list[Comparison]:
    """Correct each p for the number of systems compared on its measure."""
    corrected = []
    for one in comparisons:
        ps = sorted(c.p_raw or 0 for c in comparisons if c.measure == one.measure)
        steps = [p * (len(ps) - n) for n, p in enumerate(ps) if p <= (one.p_raw or 0)]
        corrected.append(one if one.p_raw is None else replace(one, p=min(max(steps), 1.0)))
    return corrected


def _doubt(queries: Sequence[Query], judged: tuple[float, float]) -> str:
    if len(queries) < MIN_QUERIES:
        return f"a verdict needs at least {MIN_QUERIES} judged queries"
    # A collection that lists only relevant documents means all others as not relevant.
    if min(judged) < MIN_JUDGED and any(min(query.grades.values()) <= 0 for query in queries):
        return f"only {min(judged):.0%} of one side's top results are judged"
    return ""


def _t_test(differences: Floats) -> tuple[tuple[float, float], float]:
    mean, freedom = float(differences.mean()), len(differences) - 1
    error = float(differences.std(ddof=1)) / sqrt(len(differences))
    if error <= _TIE:
        return (mean, mean), float(abs(mean) <= _TIE)

    from scipy.special import stdtr, stdtrit

    margin = float(stdtrit(freedom, 1 - ALPHA / 2)) * error
    return (mean - margin, mean + margin), float(2 * stdtr(freedom, -abs(mean) / error))


def _randomisation_test(differences: Floats, seed: int) -> float:
    """The share of sign flips that give as large a sum: all of them if few, or else a sample."""
    moved = differences[differences != 0]
    bar = abs(moved.sum()) * (1 - 1e-9) - _TIE
    if 2 ** len(moved) <= FLIPS:
        flips = np.arange(2 ** len(moved))[:, None] >> np.arange(len(moved)) & 1
        return float(np.mean(abs(moved.sum() - 2 * flips @ moved) >= bar))
    random, shape = np.random.default_rng(seed), (128, len(moved))
    sums = [random.integers(2, size=shape, dtype=bool) @ moved for _ in range(FLIPS // shape[0])]
    return float((np.sum(abs(moved.sum() - 2 * np.concatenate(sums)) >= bar) + 1) / (FLIPS + 1))
