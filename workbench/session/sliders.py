"""The numbers that the user can turn, taken from the parameters' declarations."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from typing import NamedTuple

from workbench.errors import WorkbenchError
from workbench.evaluation.measuring.measures import DEPTH
from workbench.session.session import Session
from workbench.settings.parameters import PARAMETERS, parameter_of
from workbench.settings.setting import Setting
from workbench.settings.syntax import short_name

CUTOFF = "k"  # the one slider that belongs to the measures and not to the setting
_CUTOFF_STOPS = (1, 2, 3, 4, 5, 10, 15, 20, 30, 50, 100, 200, 500, DEPTH)


class Slider(NamedTuple):
    """A number, the values at which it stops, and the way to set it."""

    key: str
    name: str
    help: str
    value: float
    stops: Sequence[float]
    set: Callable[[float], None]
    active: bool = True

    def turn(self, direction: int) -> None:
        self.set(neighbour(self.stops, self.value, direction))

    @property
    def position(self) -> float:
        """From 0 to 1."""
        return min(bisect_left(self.stops, self.value) / max(len(self.stops) - 1, 1), 1)

    def slide(self, position: float) -> None:
        within = max(0, min(position, 1))
        self.set(self.stops[round(within * (len(self.stops) - 1))])


def neighbour(stops: Sequence[float], value: float, direction: int) -> float:
    """The next stop above or below, or the value itself if there is none."""
    index = bisect_right(stops, value) if direction > 0 else bisect_left(stops, value) - 1
    return stops[index] if 0 <= index < len(stops) else value


def sliders(session: Session) -> list[Slider]:
    """k1 and b, then k, then the fields' weights and the levers that are or have been in use."""
    setting = session.setting
    # A lever such as alpha has an effect at its default, once another has switched it on.
    switched_on = [
        name for name, parameter in PARAMETERS.items() if not parameter.per and parameter.default
    ]
    in_use = dict.fromkeys([*setting.values, *filter(setting.is_active, switched_on)])
    keys = [key for key in in_use if has_slider(setting, key)]
    plain = [key for key in keys if parameter_of(key).basic and not parameter_of(key).per]
    usual_weights = [f"fields.{name}" for name in session.collection.default.weights]
    for key in keys:
        if key not in (*plain, *usual_weights, *session.slider_keys):
            session.slider_keys.append(key)
    # A lone field has nothing to be weighed against.
    weights = usual_weights if len(setting.weights) > 1 else []
    added = [key for key in session.slider_keys if _applies(session, key) and key not in weights]
    return [
        *(slider(session, key) for key in plain),
        _cutoff(session),
        *(slider(session, key) for key in (*weights, *added)),
    ]


def has_slider(setting: Setting, key: str) -> bool:
    """A template's variable has none while its value is text."""
    parameter = parameter_of(key)
    return parameter.numeric and bool(parameter.stops) and not isinstance(setting[key], str)


def slider(session: Session, key: str) -> Slider:
    if key == CUTOFF:
        return _cutoff(session)
    parameter = session.collection.parameter(session.setting, key)
    return Slider(
        key,
        short_name(key) if short_name(key) != CUTOFF else key,
        parameter.help,
        session.setting[key] or 0,
        parameter.stops,
        lambda value: session.change({key: value}),
        session.setting.is_active(key) and not session.other,
    )


def _cutoff(session: Session) -> Slider:
    def set_k(k: float) -> None:
        if not (1 <= k <= DEPTH and k == int(k)):
            raise WorkbenchError(f"k must be a whole number from 1 to {DEPTH}, not {k:g}.")
        session.measure_choice.k = int(k)

    about = "Where the top of the list ends, for the measures too."
    return Slider(CUTOFF, CUTOFF, about, session.k, _CUTOFF_STOPS, set_k)


def _applies(session: Session, key: str) -> bool:
    """Its field, its variable or the lever that it serves may have gone since it was added."""
    setting = session.setting
    per = parameter_of(key).per
    if per == "field":
        return key.partition(".")[2] in session.collection.fields
    if per == "variable" and key not in setting.values:
        return False
    return has_slider(setting, key) and setting.is_active(key)
