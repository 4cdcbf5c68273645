"""Plausible grades for unjudged pairs, drawn from a regression that is fitted to a random sample.

The regression is a Bayesian continuation-ratio logit. For each step of the grade scale it gives the
chance that a pair which reached the step passes it. It suits any scale, and leaves room for grades
that the sample happens to lack.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from workbench.arrays import Bools, Floats, Ints

if TYPE_CHECKING:  # every command imports this module, and few need random numbers
    from numpy.random import Generator

MAX_LEVELS = 8


class Prior(NamedTuple):
    """A normal belief about one weight, in log odds for each standard deviation of its feature."""

    mean: float
    deviation: float


STEP_PRIOR = Prior(0, 2)
SHARED_DRAWS = 0.6  # the share of a query's pairs that use one random number; see `_uniforms`


def grade_levels(grades: Floats) -> Floats:
    """The grades that a pair may be given, from 0 up. A scale of many values is thinned."""
    positive = grades[grades > 0]
    levels = np.unique(positive) if len(positive) else np.ones(1)
    if len(levels) >= MAX_LEVELS:
        shares = np.linspace(0, 1, MAX_LEVELS - 1)
        levels = np.unique(np.quantile(positive, shares, method="nearest"))
    return np.append(0.0, levels)


class GradeModel:
    """The posterior of the regression, by Laplace's approximation."""

    def __init__(
        self, levels: Floats, features: Floats, priors: Sequence[Prior], grades: Floats
    ) -> None:
        """`features` has a row for each of the sample's `grades`, and a column for each prior."""
        self._levels = levels
        self._steps = len(levels) - 1
        reached = self._level_of(grades)
        # One row for each step that a pair faced, which it passed or did not.
        pairs, steps = np.nonzero(np.arange(self._steps) <= reached[:, None])
        design = np.hstack([np.eye(self._steps)[steps], features[pairs]])
        priors = [STEP_PRIOR] * self._steps + list(priors)
        self._mode, covariance = _logistic_regression(design, steps < reached[pairs], priors)
        self._spread = np.linalg.cholesky(covariance)

    def draw(self, features: Floats, queries: Ints, known: Floats, random: "Generator") -> Floats:
        """A grade for each pair, given its features and its query's number.

        The last pairs get none, since their grades are `known`: they were graded by choice after
        the sample was drawn. If the judge picked the good ones, the rest are worse than the sample.
        So grades are drawn for all the pairs, the known grades are taken out of them, and what
        remains is dealt to the others in the order of their draws.
        """
        weights = self._mode + self._spread @ random.standard_normal(len(self._mode))
        odds = weights[: self._steps] + (features @ weights[self._steps :])[:, None]
        chance_to_pass = np.cumprod(_logistic(odds), axis=1)
        drawn = (_uniforms(queries, random)[:, None] < chance_to_pass).sum(axis=1)
        if len(known):
            unknown = len(features) - len(known)
            at_most = self._at_most(drawn) - self._at_most(self._level_of(known))
            places = np.argsort(np.lexsort((odds[:unknown, 0], drawn[:unknown])))
            drawn = np.searchsorted(np.maximum.accumulate(at_most), places, "right")
        grades: Floats = self._levels[drawn]
        return grades

    def _level_of(self, grades: Floats) -> Ints:
        return np.searchsorted((self._levels[1:] + self._levels[:-1]) / 2, grades)

    def _at_most(self, levels: Ints) -> Ints:
        """For each level, how many of these are at it or below it."""
        return np.cumsum(np.bincount(levels, minlength=len(self._levels)))


def _uniforms(queries: Ints, random: "Generator") -> Floats:
    """A uniform number for each pair. Some of a query's pairs share theirs.

    A query's results are good or bad together, more than the features can tell. Independent draws
    would spread the relevant ones evenly over the queries, which overstates nDCG and RR.
    """
    by_query = random.random(queries.max() + 1)[queries]
    shares = random.random(len(queries)) < SHARED_DRAWS
    return np.where(shares, by_query, random.random(len(queries)))


def _logistic_regression(
    design: Floats, outcomes: Bools, priors: Sequence[Prior]
) -> tuple[Floats, Floats]:
    """The most probable weights under normal priors, by Newton's method, and their covariance."""
    means, deviations = np.array(priors, float).T
    weights = means.copy()
    for _ in range(50):
        chances = _logistic(design @ weights)
        gradient = design.T @ (outcomes - chances) - (weights - means) / deviations**2
        curvature = (design.T * (chances * (1 - chances))) @ design + np.diag(deviations**-2)
        step = np.linalg.solve(curvature, gradient)
        weights += step / max(1, abs(step).max())  # a full step can overshoot
        if abs(step).max() < 1e-8:
            break
    return weights, np.linalg.inv(curvature)


def _logistic(odds: Floats) -> Floats:
    chances: Floats = (1 + np.tanh(odds / 2)) / 2  # never overflows
    return chances
