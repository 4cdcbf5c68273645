"""What the declaration of a parameter says."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, Flag, auto
from typing import Any, Literal

import numpy as np

from workbench.settings.kinds import Kind, Number, OneOf


class Cost(Enum):
    """What has to be done again when a parameter changes."""

    RESCORE = auto()  # The candidates stay, and only their scores change.
    GATHER = auto()  # Other documents may match, so the candidates are gathered again.
    INDEX = auto()  # The ranker needs an index, vectors or a model of its own.


class Backend(Flag):
    """The kinds of collection that can apply a parameter."""

    LOCAL = auto()
    CLUSTER = auto()
    ANY = LOCAL | CLUSTER


@dataclass(frozen=True)
class Parameter:
    """One thing that a setting can vary, with all that any interface needs to know of it.

    A setting holds values by key. A key is the parameter's name, as in `k1`, or if there is a
    value `per` field or variable, the name of the parameter and of that, as in `fields.title`.
    """

    name: str
    kind: Kind
    default: Any
    cost: Cost
    help: str
    per: Literal["field", "variable"] | None = None
    backends: Backend = Backend.LOCAL
    # Plain BM25 is made of the basic parameters, and labels always give them. The rest are levers.
    basic: bool = False
    # Whether it has any effect, given the rest of a setting.
    active: Callable[[Any], bool] = lambda setting: True
    # Where its slider stops. A parameter with no stops has no slider.
    stops: Sequence[float] = ()
    # The values that tuning tries, if they are not the slider's stops or the choices.
    grid: Sequence[Any] = ()
    # What an error calls a key, with {} for the field.
    noun: str = ""

    @property
    def numeric(self) -> bool:
        return isinstance(self.kind, Number)

    @property
    def tried(self) -> Sequence[Any]:
        """The values that tuning tries unless it is given others."""
        choices = self.kind.options if isinstance(self.kind, OneOf) else ()
        return self.grid or self.stops or choices

    def called(self, key: str) -> str:
        """What an error calls this key."""
        return self.noun.format(key.partition(".")[2]) or key

    def switched_off(self, value: float) -> bool:
        """Whether this is a 0 at which other documents match, so that no range may include it."""
        return isinstance(self.kind, Number) and self.kind.or_zero and value == 0

    def range_around(self, value: float) -> tuple[float, float]:
        """A range of a numeric parameter that a user who starts at `value` will seldom leave."""
        assert isinstance(self.kind, Number)
        if self.switched_off(value):
            return 0, 0
        values = [tried for tried in self.tried if not self.switched_off(tried)]
        low = min(values, default=self.kind.low)
        high = max(values, default=self.kind.high)
        if value < low:
            return self.kind.low, low
        if value > high:
            return high, min(4 * max(value, 1), self.kind.high)
        return low, high


def steps(low: float, high: float, count: int) -> tuple[float, ...]:
    """Evenly spaced values from `low` to `high`, rounded so that they read well."""
    values = np.linspace(low, high, count).round(10).tolist()
    return tuple(dict.fromkeys(values))
