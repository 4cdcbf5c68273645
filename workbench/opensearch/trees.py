"""The server's explanations, compiled into arrays from which `Forest` works out any score."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.arrays import Floats
from workbench.opensearch.replies import ExplanationStep
from workbench.opensearch.schema import Schema
from workbench.opensearch.similarity import Similarity

# The kinds of node. They are plain numbers, since an enum would double the time of compiling.
CONSTANT = 0  # a clause whose score is its boost, such as a prefix
FUNCTION = 1  # a number that no field's weight changes, such as that of a function_score
OTHER_TERM = 2  # a term under another similarity, which follows only its field's weight
TERM = 3  # a term that follows k1 and b
SUM = 4
MAX = 5
MIN = 6
PRODUCT = 7
MEAN = 8  # of two
KINDS = 9

# Trees lie end to end, each parent before its children.
Nodes = NDArray[np.void]
NODE = np.dtype(
    [
        ("kind", "u1"),
        ("depth", "u2"),
        ("to_parent", "i4"),  # the distance back
        ("value", "f4"),  # a TERM's boost, a MAX's tie breaker, or else a leaf's score
        ("label", "i4"),  # -1 except in leaves
        ("df", "u4"),
        *((name, "f4") for name in ("idf", "tf", "dl", "avgdl", "saturation")),
    ]
)
_NO_STATISTICS = (0, 0, 0, 0, 0, 0)
_BOOSTING = "weight(FunctionScoreQuery("  # reads like a term, but multiplies its children
_OPERATIONS = {"sum": SUM, "max": MAX, "min": MIN, "product": PRODUCT, "avg": MEAN}
_COMBINED_FIELDS = re.compile(r"CombinedFieldQuery\(\((.*?)\)\((.*)\)\)", re.DOTALL)
_OPENING = re.compile(r"(?:\w+\(\[?)*")


class Label(NamedTuple):
    """What a leaf stands for: a term of a field, or else a description with no field."""

    field: str
    text: str


class OpaqueError(Exception):
    """Says why a query's explanations cannot give its scores under another setting."""


class Compiler:
    """Turns the explanations of one query's hits into nodes and their labels."""

    def __init__(self, schema: Schema, similarity: Similarity) -> None:
        self._schema = schema
        self._similarity = similarity
        self._rows: list[tuple[Any, ...]] = []
        self._labels: dict[Label, int] = {}
        self._terms: dict[str, tuple[int, bool]] = {}  # a label, and whether k1 and b apply

    def compiled(self, trees: Sequence[ExplanationStep]) -> tuple[Nodes, list[Label]]:
        for tree in trees:
            self._add(tree, 0, len(self._rows))
        return np.array(self._rows, NODE), list(self._labels)

    def _add(self, step: ExplanationStep, depth: int, parent: int) -> None:
        rows = self._rows
        place = len(rows)
        text = step.description
        if step.value and text.startswith("weight(") and not text.startswith(_BOOSTING):
            rows.append(self._term(step, depth, place - parent))
            return
        kind, tie_breaker = _operation(text)
        if step.value and step.details and kind != CONSTANT and not _is_function(step):
            rows.append((kind, depth, place - parent, tie_breaker, -1, *_NO_STATISTICS))
            for child in step.details:
                self._add(child, depth + 1, place)
            return
        if step.value and (source := _uses_terms(step)):
            raise OpaqueError(f"its score comes from {source!r}")
        if _is_function(step):
            kind = FUNCTION
            text = _function_text(step.details[0])
        else:
            is_factor = place > parent + 1 and rows[parent][0] == PRODUCT
            kind = FUNCTION if is_factor else CONSTANT
        label = self._number(Label("", text))
        rows.append((kind, depth, place - parent, step.value, label, *_NO_STATISTICS))

    def _term(self, step: ExplanationStep, depth: int, to_parent: int) -> tuple[Any, ...]:
        text = step.description
        query = text[len("weight(") : text.rfind(" in ")]
        if query not in self._terms:
            label = self._term_label(query)
            tuned = self._similarity.scores(label.field, self._schema)
            self._terms[query] = self._number(label), tuned
        number, tuned = self._terms[query]
        try:
            *boost, idf, saturation = step.details[0].details
            tf, _, _, dl, avgdl = saturation.details
        except (IndexError, ValueError):
            if tuned:
                raise OpaqueError(f"the score of {query} is not explained as BM25") from None
            return OTHER_TERM, depth, to_parent, step.value, number, *_NO_STATISTICS
        # A phrase's idf is a sum, and has no df.
        df = idf.details[0].value if idf.description.startswith("idf, computed") else 0
        statistics = df, idf.value, tf.value, dl.value, avgdl.value, saturation.value
        if tuned:
            return TERM, depth, to_parent, boost[0].value if boost else 1, number, *statistics
        return OTHER_TERM, depth, to_parent, step.value, number, *statistics

    def _term_label(self, query: str) -> Label:
        """From `title:rice`, `dc:title:"fried rice"` or `Synonym(title:rice title:basmati)`."""
        if combined := _COMBINED_FIELDS.fullmatch(query):
            return Label(f"({combined[1]})", combined[2])
        # Both a field's name and a term may hold a colon, so only the mapping can tell them apart.
        names = [query[: colon.start()] for colon in re.finditer(":", query)]
        bare = [_OPENING.sub("", name, count=1) for name in names]
        mapped = [name for name in (*names, *bare) if self._schema.mapped(name)]
        field = max(mapped, key=len) if mapped else next(iter(bare), "?")
        return Label(field, query.replace(f"{field}:", ""))

    def _number(self, label: Label) -> int:
        return self._labels.setdefault(label, len(self._labels))


def constants(scores: Floats) -> Nodes:
    """Trees for scores that no setting moves."""
    nodes = np.zeros(len(scores), NODE)
    nodes["value"] = scores
    nodes["label"] = -1
    return nodes


@lru_cache(maxsize=256)
def _operation(description: str) -> tuple[int, float]:
    """The kind of a node with this description, and its tie breaker."""
    if description.startswith(_BOOSTING):
        return PRODUCT, 0
    if match := re.fullmatch(r"max plus (\d\.\d+(E-\d+)?) times others of:", description):
        return MAX, float(match[1])
    match = re.fullmatch(r"(?:function score, )?(sum|max|min|product|avg) of:?", description)
    return _OPERATIONS[match[1]] if match else CONSTANT, 0


def _is_function(step: ExplanationStep) -> bool:
    """Whether it is the value of a function_score's functions, which is capped at max_boost."""
    return len(step.details) == 2 and step.details[1].description == "maxBoost"


def _uses_terms(step: ExplanationStep) -> str:
    """What, in a step that cannot be followed, depends on a term's score; or "" if nothing does."""
    text = step.description
    if text.startswith("script score function"):
        # The query's score is listed under a script whether or not the script reads it.
        if "type=inline" in text and "_score" not in text:
            return ""
        return "script score function" if any(map(_uses_terms, step.details)) else ""
    if text.startswith("weight(") and step.value:
        return "a term"
    inner = next(filter(None, map(_uses_terms, step.details)), "")
    if inner == "script score function" or not inner:
        return inner
    return re.split("[,:0-9]", text)[0].strip()[:60] or inner


def _function_text(step: ExplanationStep) -> str:
    """One line on how a function_score came to its value."""
    functions = list(_functions(step))
    if len(functions) == 1:
        return functions[0][0]
    listed = ", ".join(f"{text} = {value:.4g}" for text, value in functions)
    mode = re.search(r"score mode \[(\w+)\]", step.description)
    return f"{mode[1] if mode else 'multiply'}: {listed}"


def _functions(step: ExplanationStep) -> Iterator[tuple[str, float]]:
    text = step.description
    if text.startswith(("function score, ", "product of:")):
        for child in step.details:
            yield from _functions(child)
    elif text.startswith("Function for field "):
        yield f"decay on {text.removeprefix('Function for field ').rstrip(':')}", step.value
    elif text.startswith("script score function"):
        yield "script", step.value
    elif not text.startswith(("match filter:", "constant score 1.0")):
        yield text.removeprefix("field value function: "), step.value
