"""The numbers that the user can turn."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from workbench.errors import WorkbenchError
from workbench.evaluation.measures import DEPTH
from workbench.evaluation.tuning import steps
from workbench.session.session import Session

_K1 = (*steps(0, 3, 31), 3.5, 4, 5, 6, 8, 10)
_B = steps(0, 1, 21)
_K = (1, 2, 3, 4, 5, 10, 15, 20, 30, 50, 100, 200, 500, DEPTH)
_WEIGHTS = (0, 0.25, 0.5, 0.75, 1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10, 15, 20)


class Slider(NamedTuple):
    name: str
    value: float
    stops: Sequence[float]
    set: Callable[[float], None]
    active: bool = True

    def turn(self, direction: int) -> None:
        self.set(neighbour(self.stops, self.value, direction))

    @property
    def position(self) -> float:
        """From 0 to 1."""
        return min(bisect_left(self.stops, self.value) / (len(self.stops) - 1), 1)

    def slide(self, position: float) -> None:
        self.set(self.stops[round(max(0, min(position, 1)) * (len(self.stops) - 1))])


def neighbour(stops: Sequence[float], value: float, direction: int) -> float:
    """The next stop above or below, or the value itself if there is none."""
    at = bisect_right(stops, value) if direction > 0 else bisect_left(stops, value) - 1
    return stops[at] if 0 <= at < len(stops) else value


def sliders(session: Session) -> list[Slider]:
    """k1, b, k, and then each field's weight."""
    setting = session.setting
    tunable = setting.formula.tunable and not session.other

    def set_k(k: float) -> None:
        if not (1 <= k <= DEPTH and k == int(k)):
            raise WorkbenchError(f"k must be a whole number from 1 to {DEPTH}, not {k:g}.")
        session.k = int(k)

    def weight(name: str) -> Slider:
        value, active = setting.weight(name), not session.other
        return Slider(
            name, value, _WEIGHTS, lambda w: session.tune(setting.weighted(name, w)), active
        )

    return [
        Slider("k1", setting.k1, _K1, lambda k1: session.tune(replace(setting, k1=k1)), tunable),
        Slider("b", setting.b, _B, lambda b: session.tune(replace(setting, b=b)), tunable),
        Slider("k", session.k, _K, set_k),
        *map(weight, session.source.fields if len(session.source.fields) > 1 else ()),
    ]
