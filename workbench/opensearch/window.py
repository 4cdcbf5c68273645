"""The server's top hits for a query, ready to rescore."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain

import numpy as np

from workbench.arrays import Floats, Ints, offsets
from workbench.opensearch.breakdown import breakdown
from workbench.opensearch.replies import Hit
from workbench.opensearch.schema import Schema
from workbench.opensearch.trees import (
    CONSTANT,
    TERM,
    Forest,
    Label,
    Nodes,
    Opaque,
    compiled,
    constants,
)
from workbench.ranking.candidates import Candidates
from workbench.ranking.explanation import Explanation, Value
from workbench.settings.region import Region
from workbench.settings.setting import Setting

TOLERANCE = 1e-5  # the server computes in float32
TAIL = 0.25  # of a window


def serves(served: Setting, region: Region) -> bool:
    """Whether the server's own ranking under `served` is the only one in the region."""
    return all(corner.changes_from(served).keys() <= {"language"} for corner in region.corners)


class Window:
    """Its cells are the hits by descending id."""

    def __init__(
        self, hits: Sequence[Hit], size: int, served: Setting, schema: Schema, opaque: str
    ) -> None:
        self.size, self.complete = size, len(hits) < size
        self.served = served  # the setting under which the server ranked
        self.opaque = opaque  # why the scores cannot move, if they cannot
        self._schema = schema
        self._narrow: tuple[object, bool] = None, False  # the last answer of `too_narrow`
        order = sorted(range(len(hits)), key=lambda rank: hits[rank].id, reverse=True)
        self.doc_ids = [hits[rank].id for rank in order]
        self._in_tail = np.array(order) >= size * (1 - TAIL)
        scores = np.array([hits[rank].score for rank in order])
        self._nodes, self._labels = constants(scores), list[Label]()
        self.explained = any(hit.explanation for hit in hits)
        if self.explained:
            try:
                self._nodes, self._labels = self._checked([hits[rank] for rank in order], scores)
            except Opaque as reason:
                self.opaque = str(reason)

    def _checked(self, hits: list[Hit], scores: Floats) -> tuple[Nodes, list[Label]]:
        trees = [hit.explanation for hit in hits if hit.explanation]
        if len(trees) < len(hits):
            raise Opaque("the server explained only some hits")
        nodes, labels = compiled(trees, self._schema.tunes)
        if not np.allclose(Forest(nodes, self._schema).scores(self.served), scores, TOLERANCE, 0):
            raise Opaque("the server's explanation does not give the server's score")
        return nodes, labels

    @cached_property
    def cells(self) -> dict[str, int]:
        return {doc_id: cell for cell, doc_id in enumerate(self.doc_ids)}

    @property
    def nbytes(self) -> int:
        return 1000 + self._nodes.nbytes + 100 * len(self.doc_ids)

    @property
    def frozen(self) -> str:
        """Why k1 and b change nothing, if that is so."""
        if self.opaque or not self.explained or (self._nodes["kind"] == TERM).any():
            return self.opaque
        return "no BM25 term counts in its score"

    def follows(self, setting: Setting) -> bool:
        """Whether the trees can follow a change from the boosts that the server was sent."""
        if setting.weights == self.served.weights:
            return True
        left_out = (name for name, weight in self.served.weights.items() if not weight)
        unlabelled = self._nodes["value"][self._nodes["kind"] == CONSTANT]
        return not any(map(setting.weight, left_out)) and not unlabelled.any()

    def weighted(self, setting: Setting) -> Nodes:
        if setting.weights == self.served.weights:
            return self._nodes
        ratios = [
            setting.weights.get(field, 1) / (self.served.weight(field) or 1)
            for field, _ in self._labels
        ]
        nodes = self._nodes.copy()
        nodes["value"] *= np.array([*ratios, 1])[nodes["label"]]
        return nodes

    def too_narrow(self, settings: Sequence[Setting], top: int) -> bool:
        """Whether a top hit comes from the tail, which suggests that more lie beyond it."""
        if self.complete or not self._labels:
            return False
        if (asked := (settings, top)) != (known := self._narrow)[0]:
            forest = Forest(self.weighted(settings[0]), self._schema)
            best = (np.argsort(-forest.scores(s), kind="stable")[:top] for s in settings)
            self._narrow = known = asked, any(self._in_tail[cells].any() for cells in best)
        return known[1]

    def explain(self, setting: Setting, doc_ids: Sequence[str]) -> dict[str, Explanation]:
        """Those of the documents that are in the window."""
        nodes = self.weighted(setting)
        forest = Forest(nodes, self._schema)
        values, bounds = forest.values(setting), [*forest.roots.tolist(), len(nodes)]
        found = {}
        for doc_id in self.cells.keys() & doc_ids:
            tree = slice(bounds[self.cells[doc_id]], bounds[self.cells[doc_id] + 1])
            one = breakdown(doc_id, nodes[tree], values[tree].tolist(), self._labels, setting)
            note = f"This query cannot be rescored: {self.opaque}."
            found[doc_id] = (
                replace(one, tree=Value("score", one.score), note=note) if self.opaque else one
            )
        return found


class Rescored(Candidates):
    """The windows of several queries, under one set of weights."""

    def __init__(self, windows: Sequence[Window], setting: Setting, schema: Schema) -> None:
        self._forest = Forest(np.concatenate([w.weighted(setting) for w in windows]), schema)
        self._doc_ids = list(chain.from_iterable(window.doc_ids for window in windows))
        self.starts = offsets(np.array([len(window.doc_ids) for window in windows]))
        self._kept = np.arange(len(self._doc_ids))
        if 0 in setting.weights.values():  # a match in such a field alone is no match
            self._kept = np.flatnonzero(self._forest.scores(setting))
            self.starts = self._kept.searchsorted(self.starts)

    def scores(self, setting: Setting) -> Floats:
        return self._forest.scores(setting).take(self._kept)

    def doc_ids(self, cells: Ints) -> list[str]:
        return [self._doc_ids[cell] for cell in self._kept[cells].tolist()]
