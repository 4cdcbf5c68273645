"""One hit's tree as a list of terms whose scores sum to the hit's."""

from collections import defaultdict
from collections.abc import Sequence
from math import prod

from workbench.bm25 import length_factor
from workbench.opensearch.trees import CONSTANT, MAX, PRODUCT, SUM, TERM, Label, Nodes
from workbench.ranking.explanation import Explanation, Sum, TermScore, Value
from workbench.settings.setting import Setting


def breakdown(
    doc_id: str, nodes: Nodes, values: list[float], labels: Sequence[Label], setting: Setting
) -> Explanation:
    """There is a term for each field that holds it. One in a field that lost a max scores 0."""
    found = []
    for node, value, share in zip(nodes.tolist(), values, _shares(nodes, values), strict=True):
        kind, _, _, _, label, df, idf, tf, dl, avgdl = node
        if label >= 0:
            field, term = labels[label]
            factor = length_factor(dl / avgdl, setting.b) if kind == TERM else 1.0
            saturation = tf / (tf + setting.k1 * factor) if kind == TERM else 1.0
            part = TermScore(term, 1, tf, df, idf, factor, saturation, share * value, {field: tf})
            found.append((part, dl, avgdl))
    terms = sorted((part for part, _, _ in found), key=lambda part: not part.score)
    others = []
    if abs(rest := values[0] - sum(term.score for term in terms)) > 1e-12 * values[0]:
        others.append(Value("constants and functions", rest))
    held = {term.term for term in terms}
    missing = tuple(dict.fromkeys(term for _, term in labels if term not in held))
    lengths = max(found, key=lambda entry: entry[0].score)[1:] if found else (0, 0)
    return Explanation(doc_id, Sum("terms", (*terms, *others)), missing, *lengths)


def _shares(nodes: Nodes, values: list[float]) -> list[float]:
    """What each node's score is multiplied by on its way to the root."""
    kinds, children = nodes["kind"].tolist(), defaultdict(list)
    for at, up in enumerate(nodes["up"].tolist()[1:], 1):
        children[at - up].append(at)
    shares = [1.0] + [0.0] * (len(nodes) - 1)
    for parent, group in children.items():
        kind, tie_breaker = kinds[parent], float(nodes["value"][parent])
        if kind == PRODUCT:
            chief = next(child for child in group if kinds[child] != CONSTANT)
            shares[chief] = shares[parent] * prod(values[c] for c in group if c != chief)
            continue
        chief = (max if kind == MAX else min)(group, key=values.__getitem__)
        for child in group:
            shares[child] = shares[parent] * (1 if kind == SUM or child == chief else tie_breaker)
    return shares
