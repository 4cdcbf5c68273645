"""The values that suit a template's variable, going by the option that it stands for."""

from dataclasses import replace

from workbench.opensearch.template import Template
from workbench.settings.parameter import Parameter, steps

_SHARES = steps(0, 1, 11)
_COUNTS = (0, 1, 2, 3, 4, 5, 10, 20, 50, 100)
_SIZES = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)
# The server refuses, or cuts short, any other kind of value for these options.
_STOPS = {
    "tie_breaker": _SHARES,
    "negative_boost": _SHARES,
    "decay": _SHARES[1:-1],
    "fuzziness": (0, 1, 2),
    "minimum_should_match": _COUNTS[:7],
    **dict.fromkeys(["slop", "phrase_slop", "max_gaps", "prefix_length"], _COUNTS),
    **dict.fromkeys(["window_size", "max_expansions", "k", "end"], _SIZES),
}
_ABOVE_ZERO = ("scale", "pivot")
_PERCENTAGES = steps(0, 100, 11)
_FACTORS = (0.1, 0.2, 0.5, 1, 2, 5, 10)


def fitted(declared: Parameter, template: Template, name: str, value: object) -> Parameter:
    """The declaration of `var`, with the stops for one variable. Text has none."""
    option, text = template.variables.get(name, ("", ""))
    if isinstance(value, str):
        return replace(declared, stops=(), grid=())
    if text.endswith("%"):
        return replace(declared, stops=_PERCENTAGES, grid=())
    if option in _STOPS:
        return replace(declared, stops=_STOPS[option], grid=())
    # The default, unlike the value, stays put while the slider moves.
    default = template.defaults.get(name)
    if isinstance(default, int | float) and default != 0 and not 0.1 <= default <= 20:
        stops = sorted(float(f"{default * factor:.6g}") for factor in _FACTORS)
        return replace(declared, stops=stops, grid=())
    if option in _ABOVE_ZERO:
        return replace(declared, stops=declared.stops[1:], grid=declared.grid[1:])
    return declared
