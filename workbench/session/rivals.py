"""Why one result is above another."""

from collections import defaultdict
from math import inf
from typing import NamedTuple

from workbench.errors import WorkbenchError
from workbench.evaluation.swaps import swaps
from workbench.progress import Progress
from workbench.ranking.explanation import Explanation, TermScore
from workbench.session.view import View


class Share(NamedTuple):
    """What a term or a lever adds to one document's score."""

    score: float
    tf: float | None  # None for a lever


class Rivals(NamedTuple):
    """Two results, the higher first, and the values of each parameter at which they swap."""

    view: View
    a: Explanation
    b: Explanation
    swaps: dict[str, list[float]]

    @property
    def shares(self) -> dict[str, tuple[Share | None, Share | None]]:
        """By term or lever, for A and for B."""
        of_a = _shares(self.a)
        of_b = _shares(self.b)
        return {label: (of_a.get(label), of_b.get(label)) for label in of_a | of_b}


def compare_rivals(view: View, pair: list[str], progress: Progress) -> Rivals:
    system = view.search.system.tunable
    view.load(pair)
    explained = [one for doc_id in pair if (one := view.explanations[doc_id])]
    if not system or len(explained) < 2:
        raise WorkbenchError("One of the two has no score to explain.")
    ranks = view.ranking.ranks
    a, b = sorted(explained, key=lambda one: (ranks.get(one.doc_id, inf), -one.score))
    return Rivals(view, a, b, swaps(system, view.search.query, a.doc_id, b.doc_id))


def _shares(explanation: Explanation) -> dict[str, Share]:
    """A label can stand in several parts of the tree, such as one for each field."""
    scores: dict[str, float] = defaultdict(float)
    tfs: dict[str, float] = {}
    for leaf in explanation.shares:
        scores[leaf.label] += leaf.score
        if isinstance(leaf, TermScore):
            tfs[leaf.label] = tfs.get(leaf.label, 0) + leaf.tf
    return {label: Share(score, tfs.get(label)) for label, score in scores.items()}
