"""Skipping the documents that cannot reach the top, without changing the result (MaxScore)."""

from collections.abc import Sequence

import numpy as np

from workbench.arrays import Ints
from workbench.ranking.matches import bounds
from workbench.ranking.postings import Reader, Term
from workbench.ranking.setting import Region


def contenders(reader: Reader, terms: Sequence[Term], region: Region, depth: int) -> Ints:
    size = reader.index.size
    low, high, seen = np.zeros(size), np.zeros(size), np.zeros(size, bool)
    for term in terms:
        docs = term.postings.docs
        a, b = bounds(
            region,
            term.weight,
            term.postings.tf.astype(float),
            reader.length(docs) / reader.average_length,
        )
        low[docs] += a
        high[docs] += b
        seen[docs] = True
    docs = np.flatnonzero(seen)
    if len(docs) > depth:
        bar = np.partition(low[docs], -depth)[-depth]
        docs = docs[high[docs] >= bar - 1e-9]
    return docs.astype(np.int32)
