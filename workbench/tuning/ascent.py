"""Coordinate ascent: move one parameter at a time, for as long as the mean rises."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from math import sqrt

import numpy as np

from workbench.arrays import Floats
from workbench.settings.setting import Setting
from workbench.tuning.grid import Axes

# Gives each query's value under a setting.
Values = Callable[[Setting], Floats]

LEAST_GAIN = 0.00002  # in the mean; a step that gains less is not taken
# A step's gain counts less this many standard errors, so that a few queries cannot carry it.
STEP_ERRORS = 0.7
PROBES = 5  # values tried for each key in a wide pass
LONG_AXIS = 20  # a longer one is climbed two values at a time


def ascended(values: Values, setting: Setting, axes: Axes, *, wide: bool) -> Setting:
    """One pass over the keys. A `wide` one looks over each whole range, and not only nearby."""
    for key, axis in axes.items():
        if wide:
            places = np.linspace(0, len(axis) - 1, PROBES).round().astype(int)
            setting = _best(values, setting, key, [axis[place] for place in places])
        while True:
            moved = _best(values, setting, key, _neighbours(axis, setting[key]))
            if moved == setting:
                break
            setting = moved
    return setting


def is_clear_gain(before: Floats, after: Floats, errors: float) -> bool:
    """Whether the mean rises by more than this many standard errors of the queries' changes."""
    changes = after - before
    return float(changes.mean()) > max(errors * _standard_error(changes), LEAST_GAIN)


def _neighbours(axis: Sequence[float], value: float) -> list[float]:
    place = bisect_left(axis, value)
    stride = 2 if len(axis) > LONG_AXIS else 1
    return [axis[max(place - stride, 0)], axis[min(place + stride, len(axis) - 1)]]


def _best(values: Values, setting: Setting, key: str, tried: Sequence[float]) -> Setting:
    others = [setting.changed({key: value}) for value in tried]

    def sure_gain(other: Setting) -> float:
        changes = values(other) - values(setting)
        return float(changes.mean()) - STEP_ERRORS * _standard_error(changes)

    best = max(others, key=sure_gain)
    return best if sure_gain(best) > LEAST_GAIN else setting


def _standard_error(changes: Floats) -> float:
    return float(changes.std()) / sqrt(len(changes))
