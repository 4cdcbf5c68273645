"""Count the grades that settle a comparison. From the checkout: python -m benchmarks.judging DATA

Known judgments are replayed from nothing, for random pairs of settings, until the sign of the
nDCG@10 difference stops changing. The queue's rule was chosen on other pairs than these.
"""

import argparse
from itertools import pairwise
from pathlib import Path

import numpy as np

from workbench.evaluation.measuring.formulas import discount
from workbench.evaluation.pooling.pool import Pair
from workbench.evaluation.pooling.queue import Queue
from workbench.evaluation.systems.function import FunctionSystem
from workbench.judgments.model import Judgments, Query
from workbench.project import Project

DEPTH = 10
DISCOUNTS = discount(np.arange(1, DEPTH + 1)).tolist()
COLLECTIONS = {
    "vaswani": {"corpus": "doc-text.trec", "judgments": "qrels", "queries": "query-text.trec"},
    "scifact": {"corpus": ""},
}


def by_rank(tops, known):
    """Every query's first results, then every query's second, and so on."""
    ranked = (
        Pair(query_id, doc_id)
        for rank in range(DEPTH)
        for query_id in known
        for top in tops
        for doc_id in top[query_id][rank : rank + 1]
    )
    return list(dict.fromkeys(ranked))


def by_discount(tops, known):
    """The difference in rank discount alone."""
    return sorted(by_rank(tops, known), key=lambda pair: -abs(shift(tops, pair)))


def by_queue(tops, known):
    queries = {query_id: Query(query_id, query_id) for query_id in known}
    queue = Queue([FunctionSystem(top.get, "") for top in tops], list(queries.values()), DEPTH)
    order, query_id = [], None
    while pair := queue.next(Judgments(queries), query_id):
        query_id, doc_id = pair
        queries[query_id] = queries[query_id].graded(doc_id, known[query_id].get(doc_id, 0))
        order.append(pair)
    return order


def shift(tops, pair):
    first, second = (dict(zip(top[pair.query_id], DISCOUNTS, strict=False)) for top in tops)
    return second.get(pair.doc_id, 0) - first.get(pair.doc_id, 0)


def needed(order, tops, known):
    """How many grades it takes until the sign is the one that the whole pool gives."""
    found, parts, signs = {}, {}, [0]
    for pair in order:
        if grade := known[pair.query_id].get(pair.doc_id):
            found[pair.query_id] = own = [*found.get(pair.query_id, ()), (grade, shift(tops, pair))]
            ideal = sum(g * d for (g, _), d in zip(sorted(own)[::-1], DISCOUNTS, strict=False))
            parts[pair.query_id] = sum(g * moved for g, moved in own) / ideal
        signs.append(np.sign(round(sum(parts.values()), 9)) if grade else signs[-1])
    return max((n + 1 for n, sign in enumerate(signs) if sign != signs[-1]), default=0)


def replay(system, queries, random):
    """For each ordering: the share of the pool needed, and how often the query changes."""
    known, tops = {query.id: query.grades for query in queries}, []
    for k1, b in random.uniform((0.3, 0), (3, 1), (2, 2)):
        rankings = system.changed({"k1": k1, "b": b}).rankings(queries, DEPTH)
        tops.append({i: ranking.doc_ids for i, ranking in zip(known, rankings, strict=True)})
    for ordering in by_rank, by_discount, by_queue:
        order = ordering(tops, known)
        jumps = [a.query_id != b.query_id for a, b in pairwise(order[: len(order) // 4])]
        yield needed(order, tops, known) / len(order), np.mean(jumps)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds vaswani and scifact")
    parser.add_argument("--pairs", type=int, default=100, help="of settings (default: 100)")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    print("| collection | order | mean share of the pool | median | against rank order | jumps |")
    print("| --- " * 6 + "|")
    for name, files in COLLECTIONS.items():
        project = Project.load(None, **{k: args.data / name / file for k, file in files.items()})
        system, queries = project.current(), project.judgments.read().judged
        random = np.random.default_rng(args.seed)
        shares, jumps = np.array(
            [list(replay(system, queries, random)) for _ in range(args.pairs)]
        ).T
        samples = random.integers(args.pairs, size=(2000, args.pairs))
        for order, share, jump in zip(("rank", "discount", "queue"), shares, jumps, strict=True):
            ratios = share[samples].mean(axis=1) / shares[0][samples].mean(axis=1)
            low, high = np.percentile(ratios, [2.5, 97.5])
            print(
                f"| {name} | {order} | {share.mean():.1%} | {np.median(share):.1%} "
                f"| {share.mean() / shares[0].mean():.2f} ({low:.2f} to {high:.2f}) "
                f"| {jump.mean():.0%} |",
                flush=True,
            )
    print("\nIn brackets: a 95% bootstrap interval. Jumps are over the pool's first quarter.")


if __name__ == "__main__":
    main()
