"""Skipping the documents that cannot reach the top, without changing the result (MaxScore).

Terms are read from the one that can add most to the one that can add least. Once the unread ones
cannot lift a new document over the bar, they are read only for documents still in contention.
The sums here are only bounds, in single precision. `Matches` scores what is left.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.arrays import Floats, Ints
from workbench.ranking.matches import Entries, bounds
from workbench.ranking.postings import Postings, Reader, Term
from workbench.ranking.setting import Region

SEARCH_COST = 40  # a binary search takes about as long as scanning this many postings


def contenders(reader: Reader, terms: Sequence[Term], region: Region, depth: int) -> list[Entries]:
    """Each term's entries for the documents that may be in the top `depth` within `region`."""
    reach = [term.weight * _greatest(reader, term.postings, region) for term in terms]
    gain = sum(most for most in reach if most > 0)  # what the unread terms can add
    # Terms with negative idf are read last. Until then, any document may lose all that they take.
    margin = gain - sum(reach)
    margin += (gain + margin) * (len(terms) + 20) * 2e-7  # and rounding

    high = np.zeros(reader.index.size, np.float32)
    low = high if len(region.corners) == 1 else np.zeros(reader.index.size, np.float32)
    alive, bar = np.zeros(0, np.intp), -np.inf
    read: list[Entries] = [(term.postings.docs, term.postings.tf, term.weight) for term in terms]
    for at in sorted(range(len(terms)), key=reach.__getitem__, reverse=True):
        docs, tf, weight = read[at]
        if len(alive) >= depth and len(alive) < 4 * len(docs):  # else it costs more than it saves
            alive, bar = _raised(alive, low, high, depth, bar, margin, gain)
        closed = gain < bar
        if closed:
            docs, tf = _among(terms[at].postings, alive, high, bar - gain)
        if weight > 0:
            gain -= reach[at]
            docs = docs.astype(np.intp, copy=False)
            lengths = np.multiply(reader.length(docs), 1 / reader.average_length, dtype=np.float32)
            least, most = bounds(region, weight, tf.astype(np.float32), lengths)
            before = high.take(docs)
            most += before
            if gain < bar and not closed:
                kept = (most >= bar - gain).nonzero()[0]
                docs, tf, least, most, before = (a.take(kept) for a in (docs, tf, least, most, before))
            high[docs] = most
            if low is not high:
                np.add.at(low, docs, least)
            if not closed:
                alive = np.concatenate([alive, docs.compress(before == 0)])
        read[at] = docs, tf, weight

    if len(alive) > depth:
        bar = _raised(alive, low, high, depth, bar, margin, 0)[1]
    return [(*_over(docs, tf, high, bar), weight) for docs, tf, weight in read]


def _greatest(reader: Reader, postings: Postings, region: Region) -> float:
    """A document is at least as long as its tf, and even so saturation rises with tf."""
    length = postings.max_tf / reader.average_length
    return max(float(corner.saturation(postings.max_tf, length)) for corner in region.corners)


def _raised(alive, low, high, depth, bar, margin, gain):
    sums = high.take(alive)
    bar = max(bar, float(np.partition(sums if low is high else low.take(alive), -depth)[-depth]) - margin)
    return (alive.compress(sums >= bar - gain) if gain < bar else alive), bar


def _among(postings: Postings, alive: Ints, high: Floats, bar: float) -> tuple[Ints, NDArray[Any]]:
    if postings.dense is None and len(alive) * SEARCH_COST > len(postings.docs):
        return _over(postings.docs, postings.tf, high, bar)
    which, tf = postings.lookup(alive)
    return alive.take(which), tf


def _over(docs: Ints, tf: NDArray[Any], high: Floats, bar: float) -> tuple[Ints, NDArray[Any]]:
    kept = (high.take(docs) >= bar).nonzero()[0]
    return docs.take(kept), tf.take(kept)
