"""Whether enough of two systems' top results are judged for their difference to be believed."""

from collections.abc import Sequence
from math import ceil

import numpy as np

from workbench.evaluation.comparing.significance import TIE
from workbench.evaluation.measuring import formulas
from workbench.evaluation.measuring.judged_ranks import JudgedRanks
from workbench.evaluation.measuring.measures import Family, Measure, parse_measure
from workbench.evaluation.measuring.scores import Scores
from workbench.evaluation.measuring.span_formulas import span_unjudged

TOP = 10
MIN_JUDGED = 0.5
MAX_MODEL_GAP = 0.1
MODEL_GENEROSITY = 0.4  # the most that models added to nDCG@10 on TREC data, grading a whole top
SMALLEST_SAMPLE = 30
LARGEST_SAMPLE = 200


def coverage(measure: Measure) -> Measure:
    """The Judged@k that tells how far a measure can be trusted."""
    if measure.chars:
        return parse_measure(f"SpanJudged(chars={measure.chars:.0f})")
    return parse_measure(f"Judged@{_top(measure)}")


def with_coverage(measures: Sequence[Measure]) -> tuple[Measure, ...]:
    """The measures, and those that a comparison on them also needs."""
    added = [*map(coverage, measures), *map(_unjudged, measures)]
    return tuple({measure.name: measure for measure in (*measures, *added)}.values())


def thinly_judged(baseline: Scores, other: Scores, measure: Measure) -> str:
    """Why so little is judged that no result means anything, or else nothing."""
    least = min(_judged_share(baseline, measure), _judged_share(other, measure))
    if least >= MIN_JUDGED - TIE:
        return ""
    shown = min(least, MIN_JUDGED - 0.01)  # so that it is not rounded up to what would do
    return f"only {shown:.0%} of one side's top results are judged"


def unevenly_judged(baseline: Scores, other: Scores, measure: Measure, margin: float) -> str:
    """Why the loser may have lost only for want of grades, or else nothing.

    An unjudged result counts as not relevant, which favours the side that was on screen during
    judging. So suppose that the loser's extra unjudged results are as good as its judged ones.
    The winner must still lead by more than `margin`.
    """
    loser, winner = sorted([baseline, other], key=lambda side: side.mean[measure.name])
    loser_judged = _judged_share(loser, measure)
    extra = _judged_share(winner, measure) - loser_judged
    if not measure.needs_grades or extra <= TIE or loser_judged <= TIE:
        return ""
    lead = winner.mean[measure.name] - loser.mean[measure.name]
    made_up = loser.mean[measure.name] * extra / loser_judged
    if lead - made_up > margin:
        return ""
    return "the losing side's extra unjudged results could explain the difference"


def unevenly_model_labelled(shares: Sequence[float], difference: float, margin: float) -> str:
    """Why a model's grades may have made the difference, or else nothing.

    Models are more generous than people. `shares` are the parts of each side's top results that
    have a model's grade, and `margin` is what a significant difference must exceed.
    """
    winners_extra = (shares[1] - shares[0]) * (1 if difference > 0 else -1)
    lead = abs(difference)
    could_explain = lead > margin >= lead - MODEL_GENEROSITY * winners_extra
    if abs(winners_extra) <= MAX_MODEL_GAP and not could_explain:
        return ""
    return (
        f"a model graded {shares[1]:.0%} of the system's top results and {shares[0]:.0%} of the "
        "baseline's, and models are more generous than people"
    )


def unjudged_share(baseline: Scores, other: Scores, measure: Measure) -> float:
    """The two sides' shares of unjudged top results, added up."""
    return sum(1 - _judged_share(side, measure) for side in (baseline, other))


def sample_size(share: float, queries: int, measure: Measure) -> int:
    """About how many grades of a random sample it takes to settle a comparison.

    In replays, one grade for each query whose top is wholly unjudged kept the error of the estimate
    near that which comes from the choice of queries.
    """
    size = min(max(min(share, 1) * queries, SMALLEST_SAMPLE), LARGEST_SAMPLE)
    unjudged = share * _top(measure) * queries
    return 10 * min(round(size / 10), ceil(unjudged / 10 - TIE))


def _top(measure: Measure) -> int:
    return min(measure.cutoff or TOP, TOP)


def _judged_share(scores: Scores, measure: Measure) -> float:
    return 1 - scores.mean[_unjudged(measure).name]


def _unjudged(measure: Measure) -> Measure:
    """1 - Judged@k, but 0 for a query with no results, which is a failure and lacks no grades."""
    if chars := measure.chars:
        family = Family(span_unjudged, "text")
        return Measure(f"SpanUnjudged(chars={chars:.0f})", family, options={"chars": chars})
    return Measure(f"Unjudged@{_top(measure)}", Family(_unjudged_share, "needed"), _top(measure))


def _unjudged_share(ideal: JudgedRanks, k: int | None) -> formulas.Scorer:
    return lambda ranked: (ranked.retrieved - ranked.total()) / np.maximum(ranked.retrieved, 1)
