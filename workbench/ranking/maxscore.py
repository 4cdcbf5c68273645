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
from workbench.ranking.candidates import nth_best
from workbench.ranking.matches import Entries, bounds
from workbench.ranking.postings import Postings, Reader, Term
from workbench.ranking.setting import Region

SEARCH_COST = 30  # a binary search takes about as long as scanning this many postings
CALL_COST = 3_000  # and looking a term up at all, as scoring this many


def contenders(reader: Reader, terms: Sequence[Term], region: Region, depth: int) -> list[Entries]:
    """Each term's entries for the documents that may be in the top `depth` within `region`."""
    race = _Race(reader, terms, region, depth)
    while race.unread:
        race.read_next()
    race.raise_bar()
    if race.bar <= 0:  # a term with a negative idf is enough to get in
        return [(term.postings.docs, term.postings.tf, term.weight) for term in terms]
    return [(*race.held(term.postings), term.weight) for term in terms]


class _Race:
    """`depth` documents are sure to score over `bar`. Those that still might are `alive`."""

    def __init__(self, reader: Reader, terms: Sequence[Term], region: Region, depth: int) -> None:
        self._reader, self._region, self._depth = reader, region, depth
        reach = [(term.weight * self._greatest(term.postings), term) for term in terms]
        self.unread = sorted((pair for pair in reach if pair[0] > 0), key=lambda pair: pair[0])
        self._gain = sum(most for most, _ in self.unread)  # what those can add
        # Terms with a negative idf are not read, so any document may lose all that they can take.
        loss = -sum(most for most, _ in reach if most < 0)
        self._margin = loss + (self._gain + loss) * (len(terms) + 20) * 2e-7  # and rounding
        self._high = np.zeros(reader.index.size, np.float32)
        self._low = self._high.copy() if len(region.corners) > 1 else self._high
        self._alive: Ints = np.zeros(0, np.intp)
        self.bar = -np.inf

    def read_next(self) -> None:
        reach, term = self.unread[-1]
        docs, tf = term.postings.docs, term.postings.tf
        if len(self._alive) < 4 * len(docs):  # or else it costs more than it saves
            self.raise_bar()
        if self._gain >= self.bar and len(docs) > len(self.unread) * (CALL_COST + 4 * self._depth):
            self._look_ahead()
        entering = self._gain >= self.bar
        docs, tf = (docs.astype(np.intp), tf) if entering else self.held(term.postings)
        self.unread.pop()
        self._gain -= reach
        least, most = self._bounds(term, docs, tf)
        before = self._high.take(docs)
        most += before
        if entering and self._gain < self.bar:
            kept = (most >= self.bar - self._gain).nonzero()[0]
            docs, least, most, before = docs[kept], least[kept], most[kept], before[kept]
        self._high[docs] = most
        if self._low is not self._high:
            np.add.at(self._low, docs, least)
        if entering:
            self._alive = np.concatenate([self._alive, docs.compress(before == 0)])

    def raise_bar(self) -> None:
        high = self._high.take(self._alive)
        low = high if self._low is self._high else self._low.take(self._alive)
        self._clear(low.compress(low > self.bar))
        if self._gain < self.bar:
            self._alive = self._alive.compress(high >= self.bar - self._gain)

    def held(self, postings: Postings) -> tuple[Ints, NDArray[Any]]:
        """The documents in contention that hold the term, and their tf."""
        if postings.dense is None and len(self._alive) * SEARCH_COST > len(postings.docs):
            kept = (self._high.take(postings.docs) >= self.bar - self._gain).nonzero()[0]
            return postings.docs.take(kept), postings.tf.take(kept)
        which, tf = postings.lookup(self._alive)
        return self._alive.take(which), tf

    def _look_ahead(self) -> None:
        """Finish scoring the leaders, in the hope that a long list need not be read whole."""
        if len(self._alive) >= self._depth:
            low = self._low.take(self._alive)
            kept = (low >= nth_best(low, min(len(low), self._depth + 200))).nonzero()[0]
            docs, low = self._alive.take(kept), low.take(kept)
            for _, term in self.unread:
                which, tf = term.postings.lookup(docs)
                low[which] += self._bounds(term, docs.take(which), tf)[0]
            self._clear(low)

    def _clear(self, sums: Floats) -> None:
        if len(sums) >= self._depth:
            self.bar = max(self.bar, nth_best(sums, self._depth) - self._margin)

    def _bounds(self, term: Term, docs: Ints, tf: NDArray[Any]) -> tuple[Floats, Floats]:
        lengths = self._reader.length(docs).astype(np.float32)
        lengths *= 1 / self._reader.average_length
        return bounds(self._region, term.weight, tf.astype(np.float32), lengths)

    def _greatest(self, postings: Postings) -> float:
        """A document is at least as long as its tf, and even so saturation rises with tf."""
        tf, length = postings.max_tf, postings.max_tf / self._reader.average_length
        return max([float(corner.saturation(tf, length)) for corner in self._region.corners])
