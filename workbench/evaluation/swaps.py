"""Where moving one parameter would make two documents change places."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import pairwise

from workbench.evaluation.systems.setting import SettingSystem
from workbench.judgments.model import Query
from workbench.settings.kinds import Number
from workbench.settings.parameters import parameter_of

_PRECISION = 1e-5


def swaps(system: SettingSystem, query: Query, a: str, b: str) -> dict[str, list[float]]:
    """For each number of the setting, the values at which they swap with the others held.

    The values nearest to the setting's come first. The lead must pass from one document to the
    other: drawing level is no swap. Two swaps so close that no probe falls between them cancel out.
    """
    setting = system.setting
    ranker = system.ranker()

    def lead(key: str, value: float) -> float:
        first, second = ranker.explain(query, setting.changed({key: value}), [a, b])
        gap = first.score - second.score
        return gap if abs(gap) > 1e-9 * abs(first.score) else 0

    found = {}
    for key, own in setting.values.items():
        probes = _probes(key)
        if probes and setting.is_active(key) and ranker.rescores(key):
            crossings = _crossings(partial(lead, key), probes)
            found[key] = _nearest_first(crossings, own)
    return found


def _nearest_first(values: Iterable[float], target: float) -> list[float]:
    return sorted(values, key=lambda value: abs(value - target))


def _probes(key: str) -> list[float]:
    """The slider's stops and the limits, and a value just inside each limit, where ties part."""
    parameter = parameter_of(key)
    kind = parameter.kind
    if not (isinstance(kind, Number) and parameter.stops) or kind.whole:
        return []
    values = {kind.low, kind.low + 0.001, *parameter.stops, 0.99 * kind.high, kind.high}
    return sorted(value for value in values if value >= kind.low)


def _crossings(lead: Callable[[float], float], probes: list[float]) -> Iterator[float]:
    signs = [(probe, gap > 0) for probe in probes if (gap := lead(probe))]
    for (low, before), (high, after) in pairwise(signs):
        if before == after:
            continue
        while high - low > _PRECISION * max(high, 0.1):
            middle = (low + high) / 2
            if (lead(middle) > 0) == before:
                low = middle
            else:
                high = middle
        yield (low + high) / 2
