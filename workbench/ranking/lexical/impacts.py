"""Every posting's score under one setting, worked out ahead for a small index.

On short lists a query's time goes to the number of numpy calls, and this needs the fewest.
"""

import numpy as np

from workbench.arrays import Floats, Ints
from workbench.bm25 import FORMULAS
from workbench.ranking.candidates import best_by_ties, nth_best
from workbench.ranking.lexical.postings import PostingsReader
from workbench.ranking.lexical.scoring import average_length, saturation
from workbench.ranking.ranker import checked_query
from workbench.settings.setting import Setting

MAX_POSTINGS = 4_000_000
POSTINGS_PER_QUERY = 10_000  # scoring this many takes about as long as one query saves
POSTINGS_PER_TERM = 30  # and listing a term takes as long as scoring this many


def pays_after(reader: PostingsReader) -> float:
    """The number of queries that have lost as much time as it takes to make `Impacts`."""
    index = reader.index
    if not reader.summed or len(index.docs) > MAX_POSTINGS:
        return np.inf
    return (len(index.docs) + POSTINGS_PER_TERM * len(index.terms)) / POSTINGS_PER_QUERY


class Impacts:
    """Ranks plain queries under a setting with no levers, and with all weights at 1."""

    def __init__(self, reader: PostingsReader, setting: Setting) -> None:
        index = reader.index
        self._store = reader.store
        self._terms_of = index.analyzer.terms
        self._docs = index.docs
        self._starts = index.starts.data
        numbers = np.arange(len(index.terms))
        self._numbers = dict(zip(index.terms.take(numbers), numbers.tolist(), strict=True))

        df = np.diff(index.starts)
        distinct, which = np.unique(df, return_inverse=True)
        idf = np.array([FORMULAS[setting["ranker"]].idf(index.size, n) for n in distinct.tolist()])
        self._all_positive = idf.min() > 0  # so that a document with no score is no result
        relative_length = index.length / average_length(reader, [1.0])
        self._scores = idf.take(which).repeat(df)
        self._scores *= saturation(
            setting, index.tf.astype(float), relative_length.take(index.docs)
        )

    def top(self, text: str, depth: int) -> tuple[Ints, Floats] | None:
        """None for a query that needs the general way, such as one that repeats a term."""
        terms = self._terms_of(checked_query(text))
        numbers = [self._numbers[term] for term in terms if term in self._numbers]
        if not numbers or not self._all_positive or len(set(numbers)) < len(numbers):
            return None
        starts = self._starts
        spans = [slice(starts[number], starts[number + 1]) for number in numbers]
        lists = [self._docs[span] for span in spans]
        scores = np.concatenate([self._scores[span] for span in spans])
        sums = np.bincount(np.concatenate(lists, dtype=np.intp), scores).astype(float, copy=False)

        # The rarest term's documents tend to be the best, so they give a high threshold cheaply.
        long_enough = [docs for docs in lists if len(docs) >= depth]
        threshold = nth_best(sums.take(min(long_enough, key=len)), depth) if long_enough else 0
        docs: Ints = (sums >= threshold if threshold else sums > 0).nonzero()[0]
        scores = sums.take(docs)
        best = best_by_ties(scores, self._store.tie_order.take(docs))[:depth]
        return docs.take(best), scores.take(best)
