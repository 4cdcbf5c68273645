"""Every parameter, each declared once.

workbench.toml, the inline syntax, labels, the Python API, the sliders, the heat map, tuning and
the help all come from this table. A ranker reads the values that concern it from a `Setting`.
"""

from functools import lru_cache

import Stemmer

from workbench.bm25 import FORMULAS
from workbench.errors import WorkbenchError, unknown
from workbench.settings.chunking import Sizes
from workbench.settings.kinds import FilePath, Number, OneOf, Text
from workbench.settings.levers import FilterValue, MinMatch, StopWords
from workbench.settings.parameter import Backend, Cost, Parameter, steps
from workbench.settings.sources import FieldNames, Model, RunOrFunction
from workbench.settings.templates import TemplateFile, Variable

_LEVER_STOPS = (*steps(0, 1, 11), 1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10)
_FACTOR_GRID = (0, 0.25, 0.5, 1, 2, 4, 8)

_DECLARED = [
    Parameter(
        "ranker",
        OneOf(tuple(FORMULAS)),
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
        cost=Cost.RESCORE,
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
        OneOf(("none", *Stemmer.algorithms())),
        default="english",
        cost=Cost.INDEX,
        help="The language of the stems and stop words, or none for neither.",
        backends=Backend.ANY,
    ),
    Parameter(
        "phrase",
        Number(0, 1000),
        default=0.0,
        cost=Cost.RESCORE,
        help="Reward neighbouring query words that stand side by side in a field.",
        stops=_LEVER_STOPS,
        grid=(0, 0.1, 0.25, 0.5, 1, 2),
    ),
    Parameter(
        "coverage",
        Number(0, 1000),
        default=0.0,
        cost=Cost.RESCORE,
        help="Reward a document for holding more of the query's terms.",
        stops=_LEVER_STOPS,
        grid=_FACTOR_GRID,
    ),
    Parameter(
        "exact",
        Number(0, 1000),
        default=0.0,
        cost=Cost.RESCORE,
        help="Reward a short field, such as a title, that the query spells out whole.",
        per="field",
        stops=_LEVER_STOPS,
        grid=_FACTOR_GRID,
    ),
    Parameter(
        "boost",
        Number(0, 1000),
        default=0.0,
        cost=Cost.RESCORE,
        help="Reward a high number or a recent date. A missing value is neutral.",
        per="field",
        stops=_LEVER_STOPS,
        grid=_FACTOR_GRID,
    ),
    Parameter(
        "fuzzy",
        Number(0.001, 1000, or_zero=True),
        default=0.0,
        cost=Cost.RESCORE,
        help="Search an unknown word as the nearest known word, or as its parts, at this weight.",
        stops=steps(0, 1, 11),
        grid=(0, 0.25, 0.5, 0.75, 1),
    ),
    Parameter(
        "min_match",
        MinMatch(),
        default=1,
        cost=Cost.GATHER,
        help="How many of the query's terms a result must hold, such as 2 or 75%.",
        grid=(1, 2, "50%", "75%", "100%"),
    ),
    Parameter(
        "filter",
        FilterValue(),
        default=None,
        cost=Cost.GATHER,
        help="Keep only the documents whose field has this value, or lies within LOW:HIGH.",
        per="field",
    ),
    Parameter(
        "stop",
        StopWords(),
        default=None,
        cost=Cost.GATHER,
        help="More stop words, as a file with one on each line or as +movie+film; or none at all.",
    ),
    Parameter(
        "synonyms",
        FilePath(),
        default=None,
        cost=Cost.GATHER,
        help="A file of synonyms, with lines such as `tv, television` or `telly => television`.",
    ),
    Parameter(
        "accents",
        OneOf(("fold", "keep")),
        default=None,
        cost=Cost.INDEX,
        help="Whether cafe finds café (fold) or not (keep). Unless it is set, only English folds.",
    ),
    Parameter(
        "identifiers",
        OneOf(("plain", "split")),
        default="plain",
        cost=Cost.INDEX,
        help="With split, C++, 3.11, XK-200 and fetchInvoice are found whole, joined and in parts.",
    ),
    Parameter(
        "passages",
        Sizes(),
        default=None,
        cost=Cost.INDEX,
        help="Rank passages of at most this many characters. 1000:200 also overlaps them by 200.",
        grid=(250, 500, 1000, 2000, 4000),
    ),
    Parameter(
        "embedder",
        Model(api=True),
        default=None,
        cost=Cost.INDEX,
        help="A second ranking, by a sentence-transformers name or folder, or api:NAME.",
    ),
    Parameter(
        "fuse",
        RunOrFunction(),
        default=None,
        cost=Cost.INDEX,
        help="A second ranking, by a run file or FILE.py:FUNCTION.",
        backends=Backend.ANY,
    ),
    Parameter(
        "alpha",
        Number(0, 1),
        default=0.5,
        cost=Cost.RESCORE,
        help="The second ranking's share: 0 is BM25 alone, and 1 is the second alone.",
        backends=Backend.ANY,
        active=lambda setting: bool(setting.embedder or setting.fuse),
        stops=steps(0, 1, 21),
    ),
    Parameter(
        "fusion",
        OneOf(("minmax", "rrf")),
        default="minmax",
        cost=Cost.GATHER,
        help="Whether the two rankings are mixed by scaled score (minmax) or by rank (rrf).",
        backends=Backend.ANY,
        active=lambda setting: bool(setting.embedder or setting.fuse),
    ),
    Parameter(
        "query_prefix",
        Text(),
        default=None,
        cost=Cost.GATHER,
        help="What the embedder reads before a query, in place of its usual prompt; or none.",
        active=lambda setting: bool(setting.embedder),
    ),
    Parameter(
        "document_prefix",
        Text(),
        default=None,
        cost=Cost.INDEX,
        help="What the embedder reads before a document, in place of its usual prompt; or none.",
        active=lambda setting: bool(setting.embedder),
    ),
    Parameter(
        "reranker",
        Model(),
        default=None,
        cost=Cost.INDEX,
        help="A cross-encoder that reorders the top, by its name or folder.",
        backends=Backend.ANY,
    ),
    Parameter(
        "rerank",
        Number(1, 1000, whole=True),
        default=20,
        cost=Cost.GATHER,
        help="How many results the reranker reorders.",
        backends=Backend.ANY,
        active=lambda setting: bool(setting.reranker),
    ),
    Parameter(
        "model_fields",
        FieldNames(),
        default=None,
        cost=Cost.INDEX,
        help="The fields that models read, as in title+text. At first, those that are searched.",
        backends=Backend.ANY,
        active=lambda setting: bool(setting.embedder or setting.reranker),
    ),
    Parameter(
        "template",
        TemplateFile(),
        default=None,
        cost=Cost.INDEX,
        help="An OpenSearch query of your own, as a JSON file.",
        backends=Backend.CLUSTER,
    ),
    Parameter(
        "var",
        Variable(),
        default=None,
        cost=Cost.GATHER,
        help="The value of a {{NAME}} in the template.",
        per="variable",
        backends=Backend.CLUSTER,
        stops=(*steps(0, 1, 11), 1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10, 15, 20, 30, 50, 100),
        grid=(0, 0.25, 0.5, 1, 2, 4, 8, 16),
    ),
]

PARAMETERS = {parameter.name: parameter for parameter in _DECLARED}
USUAL_KEYS = ("k1", "b")  # what is tuned and mapped unless the user names others


@lru_cache(maxsize=1024)
def parameter_of(key: str) -> Parameter:
    """The parameter that a key such as `k1` or `fields.title` belongs to."""
    name, dot, subject = key.partition(".")
    parameter = PARAMETERS.get(name)
    if parameter is None or (dot and not parameter.per):
        raise WorkbenchError(unknown("parameter", key, PARAMETERS))
    if parameter.per and not subject:
        raise WorkbenchError(f"{name} has a value for each {parameter.per}. Write {name}.NAME.")
    return parameter
