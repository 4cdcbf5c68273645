"""Every parameter, each declared once.

workbench.toml, the inline syntax, labels, the Python API, the sliders, the heat map, tuning and
the help all come from this table. A ranker reads the values that concern it from a `Setting`.
"""

import Stemmer

from workbench.bm25 import FORMULAS
from workbench.errors import WorkbenchError, unknown
from workbench.settings.kinds import Choice, Number
from workbench.settings.parameter import Backend, Cost, Parameter, steps

_DECLARED = [
    Parameter(
        "ranker",
        Choice(tuple(FORMULAS)),
        default="bm25",
        cost=Cost.GATHER,
        help="The formula that scores a term.",
        backends=Backend.ANY,
        basic=True,
    ),
    Parameter(
        "k1",
        Number(0, 1000),
        default=1.2,
        cost=Cost.RESCORE,
        help="How slowly the repeats of a term stop counting.",
        backends=Backend.ANY,
        basic=True,
        active=lambda setting: FORMULAS[setting.ranker].tunable,
        stops=(*steps(0, 3, 31), 3.5, 4, 5, 6, 8, 10),
        # Near 0 most documents tie, so few candidates could be left out.
        grid=steps(0.15, 3.15, 21),
    ),
    Parameter(
        "b",
        Number(0, 1),
        default=0.75,
        cost=Cost.RESCORE,
        help="How much a long document is held back.",
        backends=Backend.ANY,
        basic=True,
        active=lambda setting: FORMULAS[setting.ranker].tunable,
        stops=steps(0, 1, 21),
    ),
    Parameter(
        "fields",
        Number(0.001, 1000, or_zero=True),
        default=0.0,
        cost=Cost.GATHER,
        help="How much a word in this field counts. At 0 the field is not searched.",
        per="field",
        backends=Backend.ANY,
        basic=True,
        stops=(0, 0.25, 0.5, 0.75, 1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10, 15, 20),
        grid=(0.5, 1, 2, 4, 8),
        noun="the weight of {}",
    ),
    Parameter(
        "language",
        Choice(("none", *Stemmer.algorithms())),
        default="english",
        cost=Cost.INDEX,
        help="The language of the stems and stop words, or none for neither.",
        backends=Backend.ANY,
    ),
]

PARAMETERS = {parameter.name: parameter for parameter in _DECLARED}


def parameter_of(key: str) -> Parameter:
    """The parameter that a key such as `k1` or `fields.title` belongs to."""
    name, dot, subject = key.partition(".")
    parameter = PARAMETERS.get(name)
    if parameter is None or (dot and not parameter.per):
        raise WorkbenchError(unknown("parameter", key, PARAMETERS))
    if parameter.per and not subject:
        raise WorkbenchError(f"{name} has a value for each {parameter.per}. Write {name}.NAME.")
    return parameter
