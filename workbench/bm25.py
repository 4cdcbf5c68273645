"""The rankers. A term adds `count * idf * saturation` to the score of a document that holds it.

Each formula takes numbers or arrays. Pruning relies on every saturation being monotone in tf,
in the length factor and in k1.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import log
from typing import Any

Numbers = Any  # a float or an array of them


@dataclass(frozen=True)
class Formula:
    """One variant of BM25, or tf-idf."""

    idf: Callable[[int, int], float]  # of the number of documents and df
    saturation: Callable[[Numbers, Numbers, Numbers], Numbers]  # of tf, length factor and k1
    tunable: bool = True  # whether k1 and b have any effect


def length_factor(relative_length: Numbers, b: Numbers) -> Numbers:
    """`relative_length` is dl / avgdl."""
    return 1 - b + b * relative_length


def _bm25(tf: Numbers, factor: Numbers, k1: Numbers) -> Numbers:
    return tf * (k1 + 1) / (tf + k1 * factor)


def _bm25l(tf: Numbers, factor: Numbers, k1: Numbers) -> Numbers:
    return _bm25(tf / factor + 0.5, 1, k1)


def _bm25plus(tf: Numbers, factor: Numbers, k1: Numbers) -> Numbers:
    return _bm25(tf, factor, k1) + 1


FORMULAS = {
    "bm25": Formula(lambda n, df: log(1 + (n - df + 0.5) / (df + 0.5)), _bm25),
    "robertson": Formula(lambda n, df: log((n - df + 0.5) / (df + 0.5)), _bm25),
    "tfidf": Formula(lambda n, df: log(n / df), lambda tf, factor, k1: tf, tunable=False),
    "atire": Formula(lambda n, df: log(n / df), _bm25),
    "bm25l": Formula(lambda n, df: log((n + 1) / (df + 0.5)), _bm25l),
    "bm25plus": Formula(lambda n, df: log((n + 1) / df), _bm25plus),
}
