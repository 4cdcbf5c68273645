"""Explanations as arrays that give the hits' scores for any k1 and b."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.arrays import Floats, changes
from workbench.bm25 import length_factor
from workbench.opensearch.replies import Step
from workbench.opensearch.schema import Schema
from workbench.settings.setting import Setting

# A TERM follows k1 and b. A FIXED term has another similarity, and follows only its field's weight.
CONSTANT, FIXED, TERM, SUM, MAX, MIN, PRODUCT = range(7)

# Trees lie end to end, each parent before its children. The server's numbers are float32 too.
Nodes = NDArray[np.void]
NODE = np.dtype(
    [
        ("kind", "u1"),
        ("depth", "u2"),
        ("up", "i4"),  # the distance back to the parent
        ("value", "f4"),  # a TERM's boost, a MAX's tie breaker, or else the score
        ("label", "i4"),  # -1 except in terms
        ("df", "u4"),
        *((name, "f4") for name in ("idf", "tf", "dl", "avgdl")),
    ]
)
_BOOSTING = "weight(FunctionScoreQuery("  # reads like a term, but multiplies its children
_NO_TERM = (-1, 0, 0, 0, 0, 0)
_COMBINE: dict[int, tuple[np.ufunc, float]] = {
    SUM: (np.add, 0.0),
    MAX: (np.maximum, -np.inf),
    MIN: (np.minimum, np.inf),
    PRODUCT: (np.multiply, 1.0),
}


class Label(NamedTuple):
    field: str
    term: str


class Opaque(Exception):
    """Why a query cannot be rescored."""


def compiled(trees: Sequence[Step], tunes: Callable[[str], bool]) -> tuple[Nodes, list[Label]]:
    rows: list[tuple[Any, ...]] = []
    labels: list[Label] = []
    known: dict[str, tuple[int, bool]] = {}

    def add(step: Step, depth: int, parent: int) -> bool:
        """Returns whether there is a term in it."""
        at, text = len(rows), step.description
        if text.startswith("weight(") and step.value and not text.startswith(_BOOSTING):
            query = text[7 : text.rfind(" in ")]
            if query not in known:
                labels.append(_label(query))
                known[query] = len(labels) - 1, tunes(labels[-1].field)
            label, tuned = known[query]
            try:
                *boost, idf, tf = step.details[0].details
                freq, _, _, dl, avgdl = tf.details
                df = idf.details[0].value if idf.description.startswith("idf, computed") else 0
                numbers = df, idf.value, freq.value, dl.value, avgdl.value
            except (IndexError, ValueError):
                if tuned:
                    raise Opaque(f"the score of {query} is not explained as BM25") from None
                numbers = 0, 0, 0, 0, 0
            value = (boost[0].value if boost else 1) if tuned else step.value
            rows.append((TERM if tuned else FIXED, depth, at - parent, value, label, *numbers))
            return True
        kind, tie_breaker = _operation(text)
        rows.append((kind, depth, at - parent, tie_breaker, *_NO_TERM))
        if step.value and sum([add(child, depth + 1, at) for child in step.details]):
            if kind == CONSTANT:
                raise Opaque(f"its score comes from {re.split('[,:0-9]', text)[0].strip()[:60]!r}")
            return True
        rows[at:] = [(CONSTANT, depth, at - parent, step.value, *_NO_TERM)]
        return False

    for tree in trees:
        add(tree, 0, len(rows))
    return np.array(rows, NODE), labels


@lru_cache(maxsize=256)
def _operation(description: str) -> tuple[int, float]:
    if description.startswith(_BOOSTING):
        return PRODUCT, 0
    if match := re.fullmatch(r"max plus (\d\.\d+(E-\d+)?) times others of:", description):
        return MAX, float(match[1])
    match = re.fullmatch(r"(?:function score, )?(sum|max|min|product) of:?", description)
    kinds = {"sum": SUM, "max": MAX, "min": MIN, "product": PRODUCT}
    return kinds[match[1]] if match else CONSTANT, 0


def _label(query: str) -> Label:
    """From `title:rice`, `title:"fried rice"` or `Synonym(title:rice title:basmati)`."""
    match = re.match(r"(?:\w+\(\[?)*(.+?):", query)
    return Label(match[1], query.replace(f"{match[1]}:", "")) if match else Label("", query)


class Forest:
    """Evaluates many trees at once, a level at a time from the deepest."""

    def __init__(self, nodes: Nodes, schema: Schema) -> None:
        kind, depth = nodes["kind"].copy(), nodes["depth"].copy()
        self.roots = np.flatnonzero(depth == 0)
        self._values = nodes["value"].astype(float)
        self._terms = np.flatnonzero(kind == TERM)
        idf, self._tf, dl, avgdl = (
            nodes[name][self._terms].astype(float) for name in ("idf", "tf", "dl", "avgdl")
        )
        self._weight, self._relative_length = self._values[self._terms] * idf, dl / avgdl
        self._schema = schema

        parents = np.arange(len(nodes)) - nodes["up"]
        level = np.where(depth, depth.astype(int) * 8 + kind[parents], 0)
        self._steps = []
        for key in np.flatnonzero(np.bincount(level))[:0:-1].tolist():
            children = np.flatnonzero(level == key)
            first = changes(parents[children])
            targets, family = parents[children[first]], first.cumsum() - 1
            ties = self._values[targets]
            self._steps.append((key % 8, children, family, targets, ties if ties.any() else None))

    def values(self, setting: Setting) -> Floats:
        """Every node's score."""
        values, tf, schema = self._values.copy(), self._tf, self._schema
        scores = tf / (tf + setting.k1 * length_factor(self._relative_length, setting.b))
        scores *= self._weight
        if schema.legacy:
            scores *= (setting.k1 + 1) / (schema.default.k1 + 1)
        values[self._terms] = scores
        for kind, children, family, targets, ties in self._steps:
            parts = values.take(children)
            combine, start = _COMBINE[kind]
            scores = np.full(len(targets), start)
            combine.at(scores, family, parts)  # quicker than reduceat, since families are small
            if ties is not None:
                scores += ties * (np.bincount(family, parts) - scores)
            values[targets] = scores
        return values

    def scores(self, setting: Setting) -> Floats:
        return self.values(setting).take(self.roots)


def constants(scores: Floats) -> Nodes:
    """Trees for scores that no setting moves."""
    nodes = np.zeros(len(scores), NODE)
    nodes["value"], nodes["label"] = scores, -1
    return nodes
