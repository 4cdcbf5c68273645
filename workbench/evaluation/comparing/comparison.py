"""Whether one system is really better than another on the same queries."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from math import exp
from typing import Any, NamedTuple

import numpy as np

from workbench.arrays import Floats
from workbench.errors import WorkbenchError, unknown
from workbench.evaluation.comparing import significance
from workbench.evaluation.comparing.coverage import (
    coverage,
    sample_size,
    thinly_judged,
    unevenly_judged,
    unevenly_model_labelled,
    unjudged_share,
)
from workbench.evaluation.comparing.significance import ALPHA, MIN_QUERIES, TIE
from workbench.evaluation.measuring.measures import Measure
from workbench.evaluation.measuring.scores import Scores
from workbench.evaluation.pooling.estimate import Estimate, can_estimate
from workbench.judgments.model import Query

TESTS = {"t": "paired t-test", "randomisation": "randomisation test"}

BETTER = "better"
WORSE = "worse"
HIGHER = "higher"
LOWER = "lower"
CLOSE = "too close to call"
FEW = "too few judged to tell"


class Move(NamedTuple):
    """One query's value under the baseline and under the other system."""

    query: Query
    before: float
    after: float


@dataclass(frozen=True)
class Comparison:
    """One system against the baseline on one measure.

    The figures are the measured ones, as trec_eval gives them. Where they would mislead, the
    verdict rests on `estimate` or on `held_out`, and `reason` says so.
    """

    system: str
    measure: str
    baseline: float
    value: float
    difference: float
    interval: tuple[float, float] | None  # 95%, from the t distribution; None for one query
    p: float | None  # after Holm's correction
    p_raw: float | None
    wins: int
    ties: int
    losses: int
    judged: tuple[float, float]  # Judged@k of the baseline and of the system
    queries: Sequence[Query] = field(repr=False, compare=False)
    before: Floats = field(repr=False, compare=False)
    after: Floats = field(repr=False, compare=False)
    of_quality: bool = True  # whether higher is better
    doubt: str = ""  # why the judgments are too few for the measured figures to decide
    sample_size: int = 0  # about how many grades would settle the doubt, if a sample can
    estimate: Estimate | None = None
    held_out: "Comparison | None" = None  # where the side ahead was tuned on these queries
    model_labelled: bool = False  # whether the measured figures count a model's grades
    by_tag: Mapping[str, "Comparison"] = field(default_factory=dict, repr=False, compare=False)
    notes: Sequence[str] = field(default=(), repr=False, compare=False)

    @property
    def verdict(self) -> str:
        verdict = self._verdict_before_holding_out()
        if not self.held_out or verdict in (CLOSE, FEW):
            return verdict
        # Holding out can take a verdict away, but never gives the opposite one.
        return self.held_out.verdict if self.held_out.verdict in (verdict, FEW) else CLOSE

    @property
    def reason(self) -> str:
        """Why there is no verdict, or what it rests on if that is not the measured figures."""
        if self._verdict_before_holding_out() == FEW:
            return self.doubt
        if self.verdict == FEW and self.held_out:
            return f"on held-out queries, {self.held_out.doubt}"
        reasons = []
        if self.estimate:
            reasons.append(f"estimated from a random sample of {self.estimate.sampled:,} grades")
        if self.held_out:
            reasons.append("held out, since these queries tuned the setting")
        if self.rests_on_model:
            reasons.append("by a model's grades")
        return "; ".join(reasons)

    @property
    def label(self) -> str:
        """The verdict, with a short mark of what it rests on."""
        marks = {
            "estimated": self.estimate,
            "held out": self.held_out,
            "model's grades": self.rests_on_model,
        }
        shown = ", ".join(mark for mark, applies in marks.items() if applies)
        return f"{self.verdict} ({shown})" if shown and self.verdict != FEW else self.verdict

    @property
    def rests_on_model(self) -> bool:
        """Whether the verdict is a model's. An estimate is of what a person would say."""
        return self.model_labelled and not self.estimate

    @property
    def grades_needed(self) -> int:
        """About how many grades of a random sample would give a verdict. 0 if it does not apply."""
        return self.sample_size if self._verdict_before_holding_out() == FEW else 0

    def worst_losses(self, limit: int | None = None) -> list[Move]:
        return self._largest(self.before - self.after, limit)

    def best_wins(self, limit: int | None = None) -> list[Move]:
        return self._largest(self.after - self.before, limit)

    def moved(self, limit: int | None = None) -> list[Move]:
        """The queries that moved most, either way."""
        return self._largest(abs(self.after - self.before), limit)

    def as_dict(self) -> dict[str, Any]:
        figures = ("baseline", "value", "difference", "interval", "p", "p_raw")
        counts = ("wins", "ties", "losses", "judged")
        verdict = ("verdict", "reason", "grades_needed", "model_labelled")
        keys = ("system", "measure", *figures, *counts, *verdict)
        return {key: getattr(self, key) for key in keys} | {
            "estimate": self.estimate and asdict(self.estimate),
            "held_out": self.held_out and self.held_out.as_dict(),
        }

    def _verdict_before_holding_out(self) -> str:
        if self.doubt and not self.estimate:
            return FEW
        tested = self.estimate or self
        if tested.p is None or tested.p >= ALPHA:
            return CLOSE
        if not self.of_quality:
            return HIGHER if tested.difference > 0 else LOWER
        return BETTER if tested.difference > 0 else WORSE

    def _largest(self, changes: Floats, limit: int | None) -> list[Move]:
        rows = np.argsort(-changes, kind="stable")[:limit].tolist()
        return [
            Move(self.queries[row], float(self.before[row]), float(self.after[row]))
            for row in rows
            if changes[row] > TIE
        ]


def compare(
    baseline: Scores,
    other: Scores,
    measure: Measure,
    name: str,
    test: str = "t",
    seed: int = 0,
    *,
    complete: bool = False,
    by_model: Sequence[float] = (0, 0),
) -> Comparison:
    """The measured comparison. Both sides must be scored `with_coverage`.

    Judgments are `complete` if they list all that is relevant, so that nothing lacks a grade.
    Where they mix people's grades with a model's, `by_model` is each side's share of top results
    that the model graded.
    """
    if test not in TESTS:
        raise WorkbenchError(unknown("test", test, TESTS))
    if seed < 0:
        raise WorkbenchError(f"the seed must be 0 or more, not {seed}.")
    before = baseline.of(measure.name)
    after = other.of(measure.name)
    start = baseline.mean[measure.name]
    end = other.mean[measure.name]
    differences = measure.additive(after) - measure.additive(before)
    differences[abs(differences) <= TIE] = 0
    interval = None
    p = None
    if len(differences) > 1:
        inference = significance.t_test(differences)
        interval = _in_units(inference.interval, measure, start, len(differences))
        p = inference.p if test == "t" else significance.randomisation_test(differences, seed)
    measured = Comparison(
        system=name,
        measure=measure.name,
        baseline=start,
        value=end,
        difference=end - start if abs(end - start) > TIE else 0.0,
        interval=interval,
        p=p,
        p_raw=p,
        wins=int((differences > 0).sum()),
        ties=int((differences == 0).sum()),
        losses=int((differences < 0).sum()),
        judged=(baseline.mean[coverage(measure).name], other.mean[coverage(measure).name]),
        queries=baseline.queries,
        before=before,
        after=after,
        of_quality=measure.of_quality,
    )
    if len(differences) < MIN_QUERIES:
        return replace(measured, doubt=f"a verdict needs at least {MIN_QUERIES} judged queries")
    margin = (interval[1] - interval[0]) / 2 if interval else 0
    doubt = unevenly_model_labelled(by_model, measured.difference, margin)
    if not (doubt or complete):
        doubt = thinly_judged(baseline, other, measure)
    if not (doubt or complete) and p is not None and p < ALPHA:
        doubt = unevenly_judged(baseline, other, measure, margin)
    if not (doubt and can_estimate(measure)):
        return replace(measured, doubt=doubt)
    share = unjudged_share(baseline, other, measure) + sum(by_model)
    return replace(measured, doubt=doubt, sample_size=sample_size(share, len(before), measure))


def holm(comparisons: Sequence[Comparison]) -> list[Comparison]:
    """Correct each p for the number of these comparisons that are on its measure."""
    corrected = []
    for one in comparisons:
        family = [other for other in comparisons if other.measure == one.measure]
        if one.p_raw is not None:
            one = replace(one, p=significance.holm(one.p_raw, [c.p_raw or 0 for c in family]))
        if one.estimate:
            ps = [c.estimate.p if c.estimate else c.p_raw or 0 for c in family]
            p = significance.holm(one.estimate.p, ps)
            one = replace(one, estimate=replace(one.estimate, p=p))
        if one.held_out and one.held_out.p_raw is not None:
            ps = [(c.held_out or c).p_raw or 0 for c in family]
            p = significance.holm(one.held_out.p_raw, ps)
            one = replace(one, held_out=replace(one.held_out, p=p))
        corrected.append(one)
    return corrected


def _in_units(
    interval: tuple[float, float], measure: Measure, baseline: float, queries: int
) -> tuple[float, float]:
    """Turn an interval for the mean difference of additive values into one for the summary."""
    low, high = interval
    if measure.family.summary == "sum":
        return low * queries, high * queries
    if measure.family.summary == "geometric":
        return baseline * (exp(low) - 1), baseline * (exp(min(high, 700)) - 1)  # no overflow
    return interval
