"""Why a document has its score: a small tree of sums and products, as in Lucene."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from math import prod
from typing import Any, ClassVar


@dataclass(frozen=True)
class TermScore:
    """A leaf for one query term. In a local index, score = count * idf * saturation."""

    term: str
    count: int  # times that the query holds it
    tf: float  # weighted over the fields
    df: int
    idf: float
    length_factor: float
    saturation: float
    score: float
    fields: Mapping[str, float] = field(default_factory=dict)  # plain tf where it occurs
    note: str = ""  # the arithmetic of a weighted tf
    parts: ClassVar[tuple[()]] = ()

    @property
    def label(self) -> str:
        return self.term


@dataclass(frozen=True)
class Value:
    """A leaf for any other number, such as a boost. `note` tells how it came about."""

    label: str
    score: float
    note: str = ""
    parts: ClassVar[tuple[()]] = ()


@dataclass(frozen=True)
class Side(Value):
    """A leaf for what another ranking gives a document: a side of a fusion, or a reranker."""

    rank: int | None = None  # in that ranking, if it is a result there
    own_score: float | None = None  # in that ranking, while `score` is what it adds here
    # How the lexical side came to its own score, or how a document scored before reranking.
    breakdown: "Node | None" = None
    rank_before: int | None = None  # before reranking
    weight: float | None = None  # in a fusion: alpha, or 1 - alpha


@dataclass(frozen=True)
class Sum:
    """Parts that are added."""

    label: str
    parts: "tuple[Node, ...]"

    @property
    def score(self) -> float:
        # From Python 3.12, sum() rounds otherwise than the rankers do.
        total = 0.0
        for part in self.parts:
            total += part.score
        return total

    def factors(self) -> list[float]:
        """What each part's score is multiplied by before it counts towards this one's."""
        return [1.0] * len(self.parts)


@dataclass(frozen=True)
class Product:
    """A first part that the others multiply."""

    label: str
    parts: "tuple[Node, ...]"

    @property
    def score(self) -> float:
        return prod(part.score for part in self.parts)

    def factors(self) -> list[float]:
        others = self.parts[1:]
        return [prod(part.score for part in others), *[0.0] * len(others)]


@dataclass(frozen=True)
class Best:
    """The highest of the parts, plus `tie_breaker` times each of the others."""

    label: str
    parts: "tuple[Node, ...]"
    tie_breaker: float = 0.0

    @property
    def score(self) -> float:
        return sum(f * part.score for f, part in zip(self.factors(), self.parts, strict=True))

    def factors(self) -> list[float]:
        best = max(self.parts, key=lambda part: part.score)
        return [1.0 if part is best else self.tie_breaker for part in self.parts]


Node = TermScore | Value | Sum | Product | Best


@dataclass(frozen=True)
class Explanation:
    """A document's score for a query, and how the ranker came to it."""

    doc_id: str
    tree: Node
    missing: tuple[str, ...] = ()  # query terms that the document lacks
    length: float = 0
    average_length: float = 0
    note: str = ""  # why it is no result, or why there is no breakdown

    @property
    def score(self) -> float:
        return self.tree.score

    @property
    def shares(self) -> tuple[TermScore | Value, ...]:
        """The leaves, each with what it adds in the end as its score. They sum to `score`."""
        return tuple(_shares(self.tree, 1.0))

    @property
    def terms(self) -> tuple[TermScore, ...]:
        """The shares of the query's terms."""
        return tuple(leaf for leaf in self.shares if isinstance(leaf, TermScore))

    def as_dict(self) -> dict[str, Any]:
        return {
            "doc_id": self.doc_id,
            "score": self.score,
            "terms": [asdict(term) for term in self.terms],
            "missing": self.missing,
            "length": self.length,
            "average_length": self.average_length,
            "note": self.note,
            "tree": _node_as_dict(self.tree),
        }


def _shares(node: Node, factor: float) -> Iterator[TermScore | Value]:
    if isinstance(node, TermScore | Value):
        yield node if factor == 1 else replace(node, score=node.score * factor)
        return
    for part, own_factor in zip(node.parts, node.factors(), strict=True):
        yield from _shares(part, factor * own_factor)


def _node_as_dict(node: Node) -> dict[str, Any]:
    if isinstance(node, Side):
        breakdown = node.breakdown and _node_as_dict(node.breakdown)
        return {"kind": "side", **vars(node), "breakdown": breakdown}
    if isinstance(node, TermScore | Value):
        kind = "term" if isinstance(node, TermScore) else "value"
        return {"kind": kind, "label": node.label, **asdict(node)}
    parts = [_node_as_dict(part) for part in node.parts]
    kind = type(node).__name__.lower()
    return {"kind": kind, **vars(node), "score": node.score, "parts": parts}
