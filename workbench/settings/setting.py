"""Everything that can change a ranking without a new index."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

from workbench.bm25 import FORMULAS, Formula, Numbers, length_factor
from workbench.errors import WorkbenchError, unknown

MAX_K1 = 1000
MIN_WEIGHT, MAX_WEIGHT = 0.001, 1000
USUAL_K1 = (0.15, 3.15)


@dataclass(frozen=True)
class Setting:
    """A ranker and its parameters. A field that `weights` leaves out has weight 1."""

    ranker: str = "bm25"
    k1: float = 1.2
    b: float = 0.75
    weights: Mapping[str, float] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        if self.ranker not in FORMULAS:
            raise WorkbenchError(unknown("ranker", self.ranker, FORMULAS))
        if not 0 <= self.k1 <= MAX_K1:
            raise WorkbenchError(f"k1 must be from 0 to {MAX_K1}, not {self.k1}.")
        if not 0 <= self.b <= 1:
            raise WorkbenchError(f"b must be from 0 to 1, not {self.b}.")
        for name, weight in self.weights.items():
            if weight != 0 and not MIN_WEIGHT <= weight <= MAX_WEIGHT:
                raise WorkbenchError(
                    f"the weight of {name} must be 0, or from {MIN_WEIGHT} to {MAX_WEIGHT}, "
                    f"not {weight}."
                )
        # One spelling for each setting, so that equal settings compare equal.
        weights = {name: float(w) for name, w in self.weights.items() if w != 1}
        for name, value in ("k1", float(self.k1)), ("b", float(self.b)), ("weights", weights):
            object.__setattr__(self, name, value)

    @property
    def formula(self) -> Formula:
        return FORMULAS[self.ranker]

    def saturation(self, tf: Numbers, relative_length: Numbers) -> Numbers:
        return self.formula.saturation(tf, length_factor(relative_length, self.b), self.k1)

    def weight(self, name: str) -> float:
        return self.weights.get(name, 1.0)

    def weighted(self, name: str, weight: float) -> "Setting":
        return replace(self, weights={**self.weights, name: weight})

    def as_dict(self) -> dict[str, Any]:
        return {"ranker": self.ranker, "k1": self.k1, "b": self.b, "fields": dict(self.weights)}

    def __str__(self) -> str:
        parameters = [f"k1={self.k1:g}", f"b={self.b:g}"] if self.formula.tunable else []
        weights = [f"{name}={weight:g}" for name, weight in self.weights.items()]
        return " ".join([self.ranker, *parameters, *weights])


@dataclass(frozen=True)
class Region:
    """The settings that share a ranker and weights, with k1 and b between `low` and `high`."""

    low: Setting
    high: Setting

    @classmethod
    def at(cls, setting: Setting) -> "Region":
        return cls(setting, setting)

    @classmethod
    def around(cls, setting: Setting) -> "Region":
        """Wide enough that tuning seldom leaves it. Little can be pruned near k1 = 0."""
        bands = [USUAL_K1, *pairwise([0, *USUAL_K1, 12, MAX_K1])]
        low, high = next(band for band in bands if band[0] <= setting.k1 <= band[1])
        return cls(replace(setting, k1=low, b=0), replace(setting, k1=high, b=1))

    @cached_property
    def corners(self) -> list[Setting]:
        """A term's score is at its least and its greatest in these."""
        low, high = self.low, self.high
        if low is high or not low.formula.tunable:
            return [low]
        return [replace(low, k1=k1, b=b) for k1 in {low.k1, high.k1} for b in {low.b, high.b}]

    def __contains__(self, setting: Setting) -> bool:
        return (
            (setting.ranker, setting.weights) == (self.low.ranker, self.low.weights)
            and self.low.k1 <= setting.k1 <= self.high.k1
            and self.low.b <= setting.b <= self.high.b
        )
