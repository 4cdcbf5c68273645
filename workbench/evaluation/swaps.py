"""Where k1 or b would make two documents change places."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from workbench.ranking.source import Source
from workbench.settings.setting import MAX_K1, Setting

# Close together near the ends, where documents that tie at k1 = 0 or b = 0 draw apart.
_PROBES = {
    "k1": [0, 0.001, *np.geomspace(0.02, 20, 20).tolist(), 50, 200, MAX_K1],
    "b": [0, 0.001, *np.linspace(0.05, 0.95, 19).tolist(), 0.99, 1],
}
_PRECISION = 1e-5


def swaps(source: Source, text: str, setting: Setting, a: str, b: str) -> dict[str, list[float]]:
    """The values of k1 with b held, and of b with k1 held, nearest to the setting first.

    The lead must pass from one to the other: drawing level is no swap. Two swaps so close that
    no probe falls between them cancel out.
    """

    def lead(name: str, value: Any) -> float:
        first, second = source.explain(text, replace(setting, **{name: value}), [a, b])
        gap = first.score - second.score
        ranked = first.terms and second.terms  # what is no result has no place to change
        return gap if ranked and abs(gap) > 1e-12 * abs(first.score) else 0.0

    found = {}
    for name, probes in _PROBES.items():
        own = getattr(setting, name)
        values = _crossings(partial(lead, name), sorted({*probes, own}))
        found[name] = [value for _, value in sorted((abs(v - own), v) for v in values)]
    return found


def _crossings(lead: Callable[[float], float], probes: list[float]) -> Iterator[float]:
    signs = [(probe, gap > 0) for probe in probes if (gap := lead(probe))]
    for (low, before), (high, after) in pairwise(signs):
        if before != after:
            while high - low > _PRECISION * max(high, 0.1):
                middle = (low + high) / 2
                low, high = (middle, high) if (lead(middle) > 0) == before else (low, middle)
            yield (low + high) / 2
