"""Paired significance tests on the differences between two systems' values for each query."""

from collections.abc import Sequence
from functools import lru_cache
from math import exp, lgamma, log, log1p, sqrt
from typing import NamedTuple

import numpy as np

from workbench.arrays import Floats

ALPHA = 0.05
MIN_QUERIES = 5  # for a verdict
TIE = 1e-12  # values this close differ only by rounding
SIGN_FLIPS = 2**14


class Inference(NamedTuple):
    """A mean difference, with its 95% interval and its two-sided p."""

    mean: float
    interval: tuple[float, float]
    p: float


def t_test(differences: Floats) -> Inference:
    """The paired t-test. It needs two differences or more."""
    error = float(differences.std(ddof=1)) / sqrt(len(differences))
    return t_inference(float(differences.mean()), error, len(differences) - 1)


def t_inference(mean: float, error: float, freedom: float) -> Inference:
    """What a mean and its standard error imply, with these degrees of freedom."""
    if error <= TIE:
        return Inference(mean, (mean, mean), 1.0 if abs(mean) <= TIE else 0.0)
    margin = critical_t(freedom) * error
    return Inference(mean, (mean - margin, mean + margin), _two_tails(mean / error, freedom))


def randomisation_test(differences: Floats, seed: int) -> float:
    """The share of sign flips that give as large a sum: all of them if few, or else a sample."""
    moved = differences[differences != 0]
    total = moved.sum()
    threshold = abs(total) * (1 - 1e-9) - TIE
    if 2 ** len(moved) <= SIGN_FLIPS:
        # The bits of each number say which signs are flipped.
        flips = (np.arange(2 ** len(moved))[:, None] >> np.arange(len(moved))) & 1
        return float(np.mean(abs(total - 2 * flips @ moved) >= threshold))
    random = np.random.default_rng(seed)
    batch = 128  # flips at a time, which bounds the memory
    extreme = 0
    for _ in range(SIGN_FLIPS // batch):
        flipped = random.integers(2, size=(batch, len(moved)), dtype=bool) @ moved
        extreme += int(np.sum(abs(total - 2 * flipped) >= threshold))
    return (extreme + 1) / (SIGN_FLIPS + 1)


def holm(p: float, family: Sequence[float]) -> float:
    """Holm's correction of `p`, which is one of a family of tests."""
    steps = [other * (len(family) - n) for n, other in enumerate(sorted(family)) if other <= p]
    return min(max(steps), 1.0)


def _two_tails(t: float, freedom: float) -> float:
    """The chance that Student's t lies further from zero than `t`."""
    return _incomplete_beta(freedom / (freedom + t * t), freedom / 2, 0.5)


@lru_cache(maxsize=64)
def critical_t(freedom: float) -> float:
    """The t whose two tails hold ALPHA, by bisection."""
    low = 1.9  # just under the normal distribution's
    high = 13.0  # just over that for one degree of freedom
    while high - low > 1e-12:
        middle = (low + high) / 2
        if _two_tails(middle, freedom) > ALPHA:
            low = middle
        else:
            high = middle
    return high


def _incomplete_beta(x: float, a: float, b: float) -> float:
    """The regularised incomplete beta function, as a continued fraction by Lentz's method."""
    if x <= 0:
        return 0.0
    if x > (a + 1) / (a + b + 2):  # where the fraction converges slowly
        return 1 - _incomplete_beta(1 - x, b, a)
    fraction = 1.0
    upper = 1.0
    lower = 0.0
    for step in range(1, 10_000):
        m, odd = divmod(step, 2)
        numerator = -(a + m) * (a + b + m) if odd else m * (b - m)
        term = numerator * x / ((a + step - 1) * (a + step))
        upper = 1 + term / upper
        lower = 1 / (1 + term * lower)
        fraction *= upper * lower
        if abs(upper * lower - 1) < 1e-15:
            break
    log_beta = lgamma(a) + lgamma(b) - lgamma(a + b)
    return exp(a * log(x) + b * log1p(-x) - log_beta) / (a * fraction)
