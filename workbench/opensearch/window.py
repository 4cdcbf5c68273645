"""The server's top hits for a query, ready to rescore."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from workbench.arrays import Floats, Ints, offsets
from workbench.index.analysis import Analyzer
from workbench.opensearch.breakdown import Breakdown
from workbench.opensearch.forest import Forest
from workbench.opensearch.replies import ServerHit
from workbench.opensearch.schema import Schema
from workbench.opensearch.similarity import Similarity
from workbench.opensearch.trees import (
    CONSTANT,
    TERM,
    Compiler,
    Label,
    Nodes,
    OpaqueError,
    constants,
)
from workbench.ranking.candidates import Candidates
from workbench.ranking.explanation import Explanation, Value
from workbench.settings.setting import Setting

TOLERANCE = 1e-5  # of a score, which the server computes in float32
# The server subtracts to get a term's score: weight - weight / (1 + tf / norm). Where tf / norm is
# tiny, as in a very long document, the rounding error is a share of the weight, not of the score.
CANCELLATION = 4 * float(np.finfo(np.float32).eps)
TAIL = 0.25  # of a window

Weights = Mapping[str, float]


@dataclass(frozen=True)
class IndexScoring:
    """What is needed to read an index's explanations."""

    schema: Schema
    similarity: Similarity


class Window:
    """The hits of one search. Its cells are those hits, by descending id."""

    def __init__(
        self,
        hits: Sequence[ServerHit],
        size: int,
        weights: Weights,
        scoring: IndexScoring,
        frozen: str = "",
    ) -> None:
        """The server was asked for `size` hits, under `weights`."""
        self.size = size
        self.complete = len(hits) < size
        self.weights = weights
        self.frozen = frozen  # why the hits keep the server's order and scores, if they do
        self._similarity = scoring.similarity
        self._narrow: tuple[object, bool] = None, False  # the last question to `too_narrow`

        if 0 in weights.values():  # a match in such a field alone is no match
            hits = [hit for hit in hits if hit.score]
        ranks = sorted(range(len(hits)), key=lambda rank: hits[rank].id, reverse=True)
        self.doc_ids = [hits[rank].id for rank in ranks]
        self._in_tail = np.array(ranks) >= size * (1 - TAIL)
        scores = np.array([hit.score for hit in hits])
        self._served = scores[ranks]

        self._trees: Nodes | None = None
        self._labels: list[Label] = []
        if any(hit.explanation for hit in hits):
            try:
                self._compile([hits[rank] for rank in ranks], scoring)
            except OpaqueError as reason:
                self.frozen = str(reason)
        if self.frozen:
            self._nodes = constants(_descending(scores)[ranks])
        else:
            self._nodes = constants(self._served) if self._trees is None else self._trees

    def _compile(self, hits: list[ServerHit], scoring: IndexScoring) -> None:
        steps = [hit.explanation for hit in hits if hit.explanation]
        if len(steps) < len(hits):
            raise OpaqueError("the server explained only some hits")
        trees, labels = Compiler(scoring.schema, scoring.similarity).compiled(steps)
        forest = Forest(trees, scoring.similarity)
        errors = abs(forest.scores(scoring.similarity.k1, scoring.similarity.b) - self._served)
        if not np.all(errors <= TOLERANCE * self._served + CANCELLATION * forest.ceilings()):
            raise OpaqueError("the server's explanation does not give the server's score")
        self._trees = trees
        self._labels = labels
        if not np.any(trees["kind"] == TERM):
            raise OpaqueError("no BM25 term counts in its score")

    @cached_property
    def cells(self) -> dict[str, int]:
        return {doc_id: cell for cell, doc_id in enumerate(self.doc_ids)}

    @property
    def nbytes(self) -> int:
        """About how much memory it takes."""
        nodes = self._nodes if self._trees is None else self._trees
        return 1000 + nodes.nbytes + 100 * (len(self.doc_ids) + len(self._labels))

    @cached_property
    def follows_weights(self) -> bool:
        """Whether its scores under other weights follow from its trees.

        That takes a known field for each part. A prefix, a phrase from `index_phrases` and
        `combined_fields` have none, so only the server can weight them.
        """
        if self.frozen:
            return False
        unattributed = self._nodes["value"][self._nodes["kind"] == CONSTANT]
        fields = {field for field, _ in self._labels if field}
        return not unattributed.any() and fields <= self.weights.keys()

    def nodes(self, weights: Weights) -> Nodes:
        """Its trees under these weights."""
        if weights == self.weights:
            return self._nodes
        ratios = {field: weights[field] / old for field, old in self.weights.items() if old}
        by_label = np.array([*(ratios.get(field, 1) for field, _ in self._labels), 1])
        nodes = self._nodes.copy()
        nodes["value"] *= by_label[nodes["label"]]
        return nodes

    def too_narrow(self, settings: Sequence[Setting], weights: Weights, top: int) -> bool:
        """Whether a top hit comes from the tail, which suggests that more lie beyond it."""
        if self.complete or self.frozen or self._trees is None:
            return False
        question = settings, top
        last_question, answer = self._narrow
        if question != last_question:
            forest = Forest(self.nodes(weights), self._similarity)
            orders = (np.argsort(-forest.scores(s.k1, s.b), kind="stable") for s in settings)
            answer = any(self._in_tail[order[:top]].any() for order in orders)
            self._narrow = question, answer
        return answer

    def explain(
        self, doc_ids: Sequence[str], setting: Setting, weights: Weights, analyzer: Analyzer
    ) -> dict[str, Explanation]:
        """Those of the documents that are in the window."""
        cells = {doc_id: self.cells[doc_id] for doc_id in doc_ids if doc_id in self.cells}
        if self._trees is None:
            note = f"This query cannot be rescored: {self.frozen}."
            return {
                doc_id: Explanation(doc_id, self._bare_score(cell), note=note)
                for doc_id, cell in cells.items()
            }
        nodes = self._trees if self.frozen else self.nodes(weights)
        forest = Forest(nodes, self._similarity)
        values = forest.values(setting.k1, setting.b)
        bounds = [*forest.roots.tolist(), len(nodes)]
        found = {}
        for doc_id, cell in cells.items():
            tree = slice(bounds[cell], bounds[cell + 1])
            own_values = values[tree].tolist()
            breakdown = Breakdown(nodes[tree], own_values, self._labels, setting, self._similarity)
            found[doc_id] = breakdown.explanation(doc_id, analyzer)
        return found

    def _bare_score(self, cell: int) -> Value:
        score = float(self._nodes["value"][cell])
        served = float(self._served[cell])
        lowered = f"{score:.3g}" != f"{served:.3g}" and served > 0
        note = f"lowered from {served:.4g}, to keep the server's order" if lowered else ""
        return Value("the server's score", score, note)


class Rescored(Candidates):
    """The windows of several queries, under one set of weights."""

    def __init__(self, windows: Sequence[Window], weights: Weights, similarity: Similarity) -> None:
        nodes = np.concatenate([window.nodes(weights) for window in windows])
        self._forest = Forest(nodes, similarity)
        self._doc_ids = list(chain.from_iterable(window.doc_ids for window in windows))
        self.starts = offsets(np.array([len(window.doc_ids) for window in windows]))

    def scores(self, setting: Setting) -> Floats:
        return self._forest.scores(setting.k1, setting.b)

    def doc_ids(self, cells: Ints) -> list[str]:
        return [self._doc_ids[cell] for cell in cells.tolist()]


def _descending(scores: Floats) -> Floats:
    """The scores, each lowered as little as it takes to fall below the one before.

    Everything else sorts by score and then by id, trec_eval included, which reads float32.
    """
    lowered = scores.astype(np.float32)
    for rank in range(1, len(lowered)):
        if lowered[rank] >= lowered[rank - 1]:
            lowered[rank] = np.nextafter(lowered[rank - 1], np.float32(-np.inf))
    return lowered.astype(float)
