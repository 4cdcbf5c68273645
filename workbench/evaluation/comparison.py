"""Whether one system is really better than another on the same queries."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import exp, sqrt
from typing import Any

import numpy as np

from workbench.arrays import Floats
from workbench.errors import WorkbenchError, unknown
from workbench.evaluation import formulas
from workbench.evaluation.judged_ranks import JudgedRanks
from workbench.evaluation.measures import Family, Measure, parse_measure
from workbench.evaluation.scores import Scores
from workbench.judgments.model import Query

TESTS = {"t": "paired t-test", "randomisation": "randomisation test"}
ALPHA = 0.05
MIN_QUERIES = 5
MIN_JUDGED = 0.5
UNJUDGED_WORTH = 0.5
FLIPS = 2**14
TIE = 1e-12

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
    lopsided: bool  # whether the loser's extra unjudged results could make up the difference
    queries: Sequence[Query] = field(repr=False, compare=False)
    before: Floats = field(repr=False, compare=False)
    after: Floats = field(repr=False, compare=False)

    @property
    def verdict(self) -> str:
        if self.doubt:
            return FEW
        if self.p is None or self.p >= ALPHA:
            return CLOSE
        if self.lopsided:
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
            if change[row] > TIE
        ]

    def as_dict(self) -> dict[str, Any]:
        hidden = ("doubt", "lopsided", "queries", "before", "after")
        shown = {key: value for key, value in vars(self).items() if key not in hidden}
        return {**shown, "verdict": self.verdict, "reason": self.reason}


def coverage(measure: Measure) -> Measure:
    """The Judged@k that tells how far a measure can be trusted."""
    return parse_measure(f"Judged@{min(measure.cutoff or 10, 10)}")


def with_coverage(measures: Sequence[Measure]) -> tuple[Measure, ...]:
    added = (*map(coverage, measures), *map(_gaps, measures))
    return tuple({m.name: m for m in (*measures, *added)}.values())


def only_relevant(queries: Sequence[Query]) -> bool:
    """A collection that lists only relevant documents means all others as not relevant."""
    return all(min(query.grades.values()) > 0 for query in queries)


def compare(
    baseline: Scores, other: Scores, measure: Measure, name: str, test: str = "t", seed: int = 0
) -> Comparison:
    """Both sides must be scored `with_coverage`."""
    if test not in TESTS:
        raise WorkbenchError(unknown("test", test, TESTS))
    if seed < 0:
        raise WorkbenchError(f"the seed must be 0 or more, not {seed}.")
    before, after = baseline.of(measure.name), other.of(measure.name)
    start, end = baseline.mean[measure.name], other.mean[measure.name]
    differences = measure.additive(after) - measure.additive(before)
    differences[abs(differences) <= TIE] = 0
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
    figures = start, end, end - start if abs(end - start) > TIE else 0.0, interval, p, p
    doubts = _doubts(baseline, other, measure)
    return Comparison(
        name, measure.name, *figures, *counts, judged, *doubts, baseline.queries, before, after
    )


def holm(comparisons: Sequence[Comparison]) -> list[Comparison]:
    """Correct each p for the number of systems compared on its measure."""
    corrected = []
    for one in comparisons:
        ps = sorted(c.p_raw or 0 for c in comparisons if c.measure == one.measure)
        steps = [p * (len(ps) - n) for n, p in enumerate(ps) if p <= (one.p_raw or 0)]
        corrected.append(one if one.p_raw is None else replace(one, p=min(max(steps), 1.0)))
    return corrected


def _gaps(measure: Measure) -> Measure:
    """1 - Judged@k, but for a query with no results: that is a failure, and no lack of grades."""

    def unjudged(ideal: JudgedRanks, k: int | None) -> formulas.Scorer:
        return lambda found: (found.retrieved - found.total()) / np.maximum(found.retrieved, 1)

    cutoff = coverage(measure).cutoff
    return Measure(f"Unjudged@{cutoff}", Family(unjudged, "needed"), cutoff)


def _doubts(baseline: Scores, other: Scores, measure: Measure) -> tuple[str, bool]:
    if len(baseline.queries) < MIN_QUERIES:
        return f"a verdict needs at least {MIN_QUERIES} judged queries", False
    if only_relevant(baseline.queries):
        return "", False
    gaps = _gaps(measure).name
    sides = sorted((side.mean[measure.name], 1 - side.mean[gaps]) for side in (baseline, other))
    (low, low_judged), (high, high_judged) = sides
    if (least := min(low_judged, high_judged)) < MIN_JUDGED - TIE:
        return f"only {int(least * 100 + TIE)}% of one side's top results are judged", False
    # Unjudged counts as not relevant, which favours the side that was on screen for judging.
    # So suppose that the loser's extra unjudged results have some of its judged ones' worth.
    made_up = low * UNJUDGED_WORTH * (high_judged / low_judged - 1)
    immune = measure.judged_only or measure.family.formula in (formulas.bpref, formulas.judged)
    return "", not immune and made_up >= high - low


def _t_test(differences: Floats) -> tuple[tuple[float, float], float]:
    mean, freedom = float(differences.mean()), len(differences) - 1
    error = float(differences.std(ddof=1)) / sqrt(len(differences))
    if error <= TIE:
        return (mean, mean), float(abs(mean) <= TIE)

    from scipy.special import stdtr, stdtrit

    margin = float(stdtrit(freedom, 1 - ALPHA / 2)) * error
    return (mean - margin, mean + margin), float(2 * stdtr(freedom, -abs(mean) / error))


def _randomisation_test(differences: Floats, seed: int) -> float:
    """The share of sign flips that give as large a sum: all of them if few, or else a sample."""
    moved = differences[differences != 0]
    bar = abs(moved.sum()) * (1 - 1e-9) - TIE
    if 2 ** len(moved) <= FLIPS:
        flips = np.arange(2 ** len(moved))[:, None] >> np.arange(len(moved)) & 1
        return float(np.mean(abs(moved.sum() - 2 * flips @ moved) >= bar))
    random, shape = np.random.default_rng(seed), (128, len(moved))
    sums = [random.integers(2, size=shape, dtype=bool) @ moved for _ in range(FLIPS // shape[0])]
    return float((np.sum(abs(moved.sum() - 2 * np.concatenate(sums)) >= bar) + 1) / (FLIPS + 1))
