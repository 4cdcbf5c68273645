"""What a clause adds to a score under one setting, and the least and most under a region."""

from collections.abc import Sequence
from functools import cache, reduce
from itertools import product
from math import prod
from typing import Any

import numpy as np

from workbench.bm25 import FORMULAS, Numbers, length_factor
from workbench.ranking.lexical.postings import PostingsReader
from workbench.settings.region import Region
from workbench.settings.setting import Setting

Extremes = tuple[Numbers, Numbers]  # the least and the greatest
FEW_CORNERS = 8


def weighted(rows: Any, weights: Sequence[float], dtype: type = np.float64) -> Numbers:
    """The sum of the rows, each times its weight. A dot product might round in other ways."""
    if len(weights) == 1 and weights[0] == 1:
        return np.asarray(rows[0], dtype)
    if all(weight == 1 for weight in weights):
        return np.asarray(rows.sum(axis=0, dtype=dtype))
    total = np.multiply(rows[0], weights[0], dtype=dtype)
    for row, weight in zip(rows[1:], weights[1:], strict=True):
        total += np.multiply(row, weight, dtype=dtype)
    return total


def times(numbers: Extremes, factors: Extremes) -> Extremes:
    """The range of a product whose second factor is never negative."""
    low, high = numbers
    least = np.minimum(low * factors[0], low * factors[1])
    most = np.maximum(high * factors[0], high * factors[1])
    return least, most


def saturation(setting: Setting, tf: Numbers, relative_length: Numbers) -> Numbers:
    factor = length_factor(relative_length, setting["b"])
    return FORMULAS[setting["ranker"]].saturation(tf, factor, setting["k1"])


def field_weights(reader: PostingsReader, setting: Setting) -> list[float]:
    """The weight of each of the reader's rows."""
    return [1.0] if reader.summed else [setting.weight(name) for name in reader.fields]


def average_length(reader: PostingsReader, weights: Sequence[float]) -> float:
    tokens = 0.0
    for count, weight in zip(reader.tokens, weights, strict=True):
        tokens += count * weight
    return tokens / reader.index.size or 1.0


def lever_weight(setting: Setting, levers: Sequence[str]) -> float:
    return prod((setting[key] for key in levers), start=1.0)


class Bounds:
    """The least and the most that a clause's saturation can be anywhere in a region."""

    def __init__(self, reader: PostingsReader, region: Region) -> None:
        self._region = region
        formula = FORMULAS[region.setting["ranker"]]
        self._saturation = formula.saturation
        setting = region.setting
        self._k1 = set(region.range("k1")) if formula.tunable else {setting["k1"]}
        self._b = set(region.range("b")) if formula.tunable else {setting["b"]}
        keys = (f"fields.{name}" for name in reader.fields)
        ranges = [(1.0, 1.0)] if reader.summed else list(map(region.range, keys))
        self._low = [low for low, _ in ranges]
        self._high = [high for _, high in ranges]
        self.weights_move = self._low != self._high
        self.is_exact = not region.ranges  # whether the least is the most
        self.greatest = cache(self._greatest)
        self._highest_average = average_length(reader, self._high)

        # Pairs of weights and an average length. The relative length is at its extremes at the
        # corners of the weights. If those are too many, two looser pairs enclose them all.
        ends = [set(pair) for pair in ranges]
        if prod(map(len, ends)) <= FEW_CORNERS:
            self._lengths = [(list(at), average_length(reader, at)) for at in product(*ends)]
        else:
            lowest_average = average_length(reader, self._low)
            self._lengths = [(self._low, self._highest_average), (self._high, lowest_average)]

    def levers(self, keys: Sequence[str]) -> tuple[float, float]:
        ranges = list(map(self._region.range, keys))
        return prod(low for low, _ in ranges), prod(high for _, high in ranges)

    def saturations(self, tf: Any, lengths: Any, dtype: type = np.float64) -> Extremes:
        """`tf` and `lengths` are by row and posting."""
        if self.is_exact:
            relative = weighted(lengths, self._high, dtype) * (1 / self._highest_average)
            exact = saturation(self._region.setting, weighted(tf, self._high, dtype), relative)
            return exact, exact
        relatives = [weighted(lengths, at, dtype) * (1 / mean) for at, mean in self._lengths]
        factors = [length_factor(relative, b) for relative in relatives for b in self._b]
        most_tf = weighted(tf, self._high, dtype)
        least_tf = weighted(tf, self._low, dtype) if self.weights_move else most_tf
        most = self._extreme(np.maximum, most_tf, reduce(np.minimum, factors))
        return self._extreme(np.minimum, least_tf, reduce(np.maximum, factors)), most

    def _greatest(self, max_tf: int) -> float:
        """A document is at least as long as its tf, and even so saturation rises with tf."""
        tf = max_tf * max(self._high)
        factor = min(length_factor(tf / self._highest_average, b) for b in self._b)
        return float(max(self._saturation(tf, factor, k1) for k1 in self._k1))

    def _extreme(self, choose: Any, tf: Numbers, factor: Numbers) -> Numbers:
        return reduce(choose, [self._saturation(tf, factor, k1) for k1 in self._k1])
