"""Why one result is above another."""

from collections import defaultdict
from dataclasses import replace
from math import inf
from typing import NamedTuple

from workbench.errors import WorkbenchError
from workbench.evaluation.swaps import swaps
from workbench.progress import Progress
from workbench.ranking.explanation import Explanation, Node, Product, Side, TermScore
from workbench.session.view import View


class Share(NamedTuple):
    """What a term or a lever adds to one document's score."""

    score: float
    detail: str  # a term's tf, or the rank that another ranking gives


class Rivals(NamedTuple):
    """Two results, the higher first, and the values of each parameter at which they swap."""

    view: View
    a: Explanation
    b: Explanation
    swaps: dict[str, list[float]]

    @property
    def shares(self) -> dict[str, tuple[Share | None, Share | None]]:
        """What is added up, by term or lever, for A and for B."""
        of_a = _shares(self.a)
        of_b = _shares(self.b)
        return {label: (of_a.get(label), of_b.get(label)) for label in of_a | of_b}

    @property
    def factors(self) -> dict[str, tuple[float, float]]:
        """What the sums are then multiplied by."""
        of_a = {node.label: node.score for node in _split(self.a.tree)[1]}
        of_b = {node.label: node.score for node in _split(self.b.tree)[1]}
        return {label: (of_a.get(label, 1), of_b.get(label, 1)) for label in of_a | of_b}


def compare_rivals(view: View, pair: list[str], progress: Progress) -> Rivals:
    system = view.search.system.tunable
    view.load(pair)
    explained = [one for doc_id in pair if (one := view.explanations[doc_id])]
    if not system or len(explained) < 2:
        raise WorkbenchError("One of the two has no score to explain.")
    ranks = view.ranking.ranks
    a, b = sorted(explained, key=lambda one: (ranks.get(one.doc_id, inf), -one.score))
    return Rivals(view, a, b, swaps(system, view.search.query, a.doc_id, b.doc_id))


def _split(tree: Node) -> tuple[Node, list[Node]]:
    """The part of a score that adds up, and the factors on the whole of that."""
    if not isinstance(tree, Product):
        return tree, []
    base, inner_factors = _split(tree.parts[0])
    return base, [*inner_factors, *tree.parts[1:]]


def _shares(explanation: Explanation) -> dict[str, Share]:
    """A label can stand in several parts of the tree, such as one for each field."""
    scores: dict[str, float] = defaultdict(float)
    tfs: dict[str, float] = defaultdict(float)
    details = {}
    for leaf in replace(explanation, tree=_split(explanation.tree)[0]).shares:
        if isinstance(leaf, TermScore):
            tfs[leaf.label] += leaf.tf
            details[leaf.label] = f"{tfs[leaf.label]:.4g}"
        elif isinstance(leaf, Side):
            details[leaf.label] = f"#{leaf.rank}" if leaf.rank else ""
        elif not leaf.score:
            continue  # a remark, or a weight that is part of a term's share
        scores[leaf.label] += leaf.score
    return {label: Share(score, details.get(label, "")) for label, score in scores.items()}
