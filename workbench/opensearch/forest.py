"""Working out the scores of many compiled trees at once, under any k1 and b."""

from typing import NamedTuple

import numpy as np

from workbench.arrays import Floats, Ints, changes
from workbench.bm25 import length_factor
from workbench.opensearch.similarity import Similarity
from workbench.opensearch.trees import KINDS, MAX, MEAN, MIN, PRODUCT, SUM, TERM, Nodes

# How each kind of node combines its children, and what it starts from.
_COMBINATIONS: dict[int, tuple[np.ufunc, float]] = {
    SUM: (np.add, 0.0),
    MEAN: (np.add, 0.0),
    MAX: (np.maximum, -np.inf),
    MIN: (np.minimum, np.inf),
    PRODUCT: (np.multiply, 1.0),
}


class _Level(NamedTuple):
    """All the parents of one kind at one depth, whose values one numpy call gives."""

    kind: int
    parents: Ints
    children: Ints
    parent_of: Ints  # for each child, a place in `parents`
    tie_breakers: Floats | None


class Forest:
    """Evaluates trees a level at a time, from the deepest."""

    def __init__(self, nodes: Nodes, similarity: Similarity) -> None:
        kinds = nodes["kind"].astype(int)
        depths = nodes["depth"].astype(int)
        self.roots = np.flatnonzero(depths == 0)
        self._similarity = similarity
        self._values = nodes["value"].astype(float)

        self._terms = np.flatnonzero(kinds == TERM)
        self._tf = nodes["tf"][self._terms].astype(float)
        self._boosted_idf = self._values[self._terms] * nodes["idf"][self._terms]
        self._relative_length = nodes["dl"][self._terms].astype(float) / nodes["avgdl"][self._terms]

        parents = np.arange(len(nodes)) - nodes["to_parent"]
        keys = np.where(depths, depths * KINDS + kinds[parents], 0)
        self._levels = []
        for key in reversed(np.flatnonzero(np.bincount(keys))[1:].tolist()):
            children = np.flatnonzero(keys == key)
            is_first = changes(parents[children])
            own_parents = parents[children[is_first]]
            tie_breakers = self._values[own_parents]
            level = _Level(
                kind=key % KINDS,
                parents=own_parents,
                children=children,
                parent_of=is_first.cumsum() - 1,
                tie_breakers=tie_breakers if tie_breakers.any() else None,
            )
            self._levels.append(level)

    def values(self, k1: float, b: float) -> Floats:
        """Every node's score."""
        term_scores = self._tf / (self._tf + k1 * length_factor(self._relative_length, b))
        term_scores *= self._boosted_idf
        if self._similarity.scaled:
            term_scores *= (k1 + 1) / (self._similarity.k1 + 1)
        values = self._values.copy()
        values[self._terms] = term_scores
        for level in self._levels:
            parts = values.take(level.children)
            combine, start = _COMBINATIONS[level.kind]
            scores = np.full(len(level.parents), start)
            # A parent has few children, and then this is quicker than reduceat.
            combine.at(scores, level.parent_of, parts)
            if level.tie_breakers is not None:
                scores += level.tie_breakers * (np.bincount(level.parent_of, parts) - scores)
            values[level.parents] = scores / 2 if level.kind == MEAN else scores
        return values

    def scores(self, k1: float, b: float) -> Floats:
        """Each tree's score."""
        return self.values(k1, b).take(self.roots)

    def ceilings(self) -> Floats:
        """Each tree's score if every term were saturated."""
        unscaled = self._similarity.k1 + 1 if self._similarity.scaled else 1
        return self.scores(0, 0) * unscaled
