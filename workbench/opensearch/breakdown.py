"""One hit's compiled tree, as the explanation that the workbench shows."""

from collections import defaultdict
from collections.abc import Sequence
from math import isclose

from workbench.bm25 import length_factor
from workbench.index.analysis import Analyzer
from workbench.opensearch.similarity import Similarity
from workbench.opensearch.trees import (
    CONSTANT,
    FUNCTION,
    MAX,
    MEAN,
    OTHER_TERM,
    PRODUCT,
    SUM,
    TERM,
    Label,
    Nodes,
)
from workbench.ranking.explanation import Best, Explanation, Node, Product, Sum, TermScore, Value
from workbench.settings.setting import Setting


class Breakdown:
    """Builds the explanation of one tree, given the value of each of its nodes."""

    def __init__(
        self,
        nodes: Nodes,
        values: Sequence[float],
        labels: Sequence[Label],
        setting: Setting,
        similarity: Similarity,
    ) -> None:
        self._nodes = nodes
        self._values = values
        self._labels = labels
        self._setting = setting
        self._similarity = similarity
        self._kinds: list[int] = nodes["kind"].tolist()
        self._children: dict[int, list[int]] = defaultdict(list)
        for place, to_parent in enumerate(nodes["to_parent"].tolist()):
            if to_parent:
                self._children[place - to_parent].append(place)

    def explanation(self, doc_id: str, analyzer: Analyzer) -> Explanation:
        terms = [place for place, kind in enumerate(self._kinds) if kind in (TERM, OTHER_TERM)]
        missing = self._missing({self._label(place).text for place in terms}, analyzer)
        if not terms:
            return Explanation(doc_id, self._node(0), missing)
        best = self._nodes[max(terms, key=self._values.__getitem__)]
        return Explanation(doc_id, self._node(0), missing, float(best["dl"]), float(best["avgdl"]))

    def _missing(self, held: set[str], analyzer: Analyzer) -> tuple[str, ...]:
        """The server's terms that other hits hold, and this one does not in any form.

        Fields may be analysed differently, and `cruise` in one is not a lack of `cruis` in another.
        """

        def forms(term: str) -> set[str]:
            return {term, " ".join(stem for _, _, stem in analyzer.tokens(term)) or term}

        seen = set().union(*map(forms, held))
        missing = []
        for field, term in self._labels:
            if field and seen.isdisjoint(forms(term)):
                missing.append(term)
                seen |= forms(term)
        return tuple(missing)

    def _node(self, place: int) -> Node:
        kind = self._kinds[place]
        if kind in (TERM, OTHER_TERM):
            return self._term(place)
        if kind == CONSTANT:
            return Value(self._label(place).text, self._values[place])
        if kind == FUNCTION:
            return Value("function", self._values[place], self._label(place).text)

        children = self._children[place]
        if kind == SUM:  # a filter is listed with a score of 0
            children = [child for child in children if self._values[child]]
        parts = tuple(map(self._node, children))
        if kind in (SUM, MAX, PRODUCT) and len(parts) == 1:
            return parts[0]
        if kind == SUM:
            return self._sum(children, parts)
        if kind == MAX:
            return Best("best", parts, float(self._nodes[place]["value"]))
        if kind == PRODUCT:
            return Product("product", parts)
        if kind == MEAN:
            return Product("mean", (Sum("sum", parts), Value("half", 0.5)))
        lowest, *others = sorted(parts, key=lambda part: part.score)
        return Sum(f"lower than {', '.join(f'{part.score:.4g}' for part in others)}", (lowest,))

    def _term(self, place: int) -> Node:
        field, term = self._label(place)
        score = self._values[place]
        node = self._nodes[place]
        tf = float(node["tf"])
        idf = float(node["idf"])
        if not idf:
            return Value(f"{field}:{term}", score, "another similarity")
        k1 = self._setting.k1
        factor = 1.0
        saturation = float(node["saturation"])
        if self._kinds[place] == TERM:
            factor = length_factor(float(node["dl"]) / float(node["avgdl"]), self._setting.b)
            saturation = tf / (tf + k1 * factor) * (k1 + 1 if self._similarity.scaled else 1)
        boost = score / (idf * saturation)
        boosted = not isclose(boost, 1, rel_tol=1e-6)  # the server's numbers are float32
        own_score = idf * saturation if boosted else score
        leaf = TermScore(
            term, 1, tf, int(node["df"]), idf, factor, saturation, own_score, {field: tf}
        )
        return Product(f"{field}:{term}", (leaf, Value("boost", boost))) if boosted else leaf

    def _sum(self, places: Sequence[int], parts: tuple[Node, ...]) -> Node:
        """The terms of one field go under its name, and a boost that they share is given once."""
        are_terms = all(self._kinds[place] in (TERM, OTHER_TERM) for place in places)
        fields = {self._label(place).field for place in places} if are_terms else set()
        if len(fields) != 1:
            return Sum("sum", parts)
        (field,) = fields
        boosts = [part.parts[1] for part in parts if isinstance(part, Product)]
        if len(boosts) < len(parts) or not all(isclose(b.score, boosts[0].score) for b in boosts):
            return Sum(field, parts)
        terms = Sum("terms", tuple(term for part in parts for term in part.parts[:1]))
        return Product(field, (terms, boosts[0]))

    def _label(self, place: int) -> Label:
        return self._labels[int(self._nodes[place]["label"])]
