"""Skipping the documents that cannot reach the top, without changing the result (MaxScore).

Terms are read from the one that can add most to the one that can add least. Once the unread ones
cannot lift a new document over the bar, they are read only for documents still in contention.
The sums here are only bounds, in single precision. `Matches` scores what is left.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.arrays import Floats, Ints, changes
from workbench.ranking.candidates import nth_best
from workbench.ranking.lexical.matches import Entries, bounds
from workbench.ranking.lexical.postings import Postings, Reader, Term, saturation
from workbench.settings.region import Region

SEARCH_COST = 30  # a binary search takes about as long as scanning this many postings
CALL_COST = 6_000  # and looking a term up at all, as scoring this many
FEW_LEFT = 100  # scoring this many more documents costs less than reading another term
SHORT = 2_000  # a list of this many postings is read together with others


def contenders(
    reader: Reader, terms: Sequence[Term], region: Region, depth: int, spare: list[Floats]
) -> list[Entries]:
    """Each term's entries for the documents that may be in the top `depth` within `region`.

    `spare` keeps zeroed sums between queries: clearing what was touched costs less than new ones.
    """
    try:
        sums = spare.pop()
    except IndexError:
        sums = np.zeros((2, reader.index.size), np.float32)
    race = _Race(reader, terms, region, depth, sums)
    race.run()
    if race.bar <= 0:  # a term with a negative idf is enough to get in
        entries = [term.entries for term in terms]
    else:
        entries = [(*race.held(term.postings), term.weight) for term in terms]
    race.wipe()
    spare.append(sums)
    return entries


class _Race:
    """`depth` documents are sure to score over `bar`. Those that still might are `alive`."""

    def __init__(
        self, reader: Reader, terms: Sequence[Term], region: Region, depth: int, sums: Floats
    ) -> None:
        self._reader, self._region, self._depth = reader, region, depth
        reach = [(term.weight * self._greatest(term.postings), term) for term in terms]
        self.unread = sorted((pair for pair in reach if pair[0] > 0), key=lambda pair: pair[0])
        self._gain = sum(most for most, _ in self.unread)  # what those can add
        # Terms with a negative idf are not read, so any document may lose all that they can take.
        loss = -sum(most for most, _ in reach if most < 0)
        self._margin = loss + (self._gain + loss) * (len(terms) + 20) * 2e-7  # and rounding
        self._high = sums[0]
        self._low = sums[1] if len(region.corners) > 1 else self._high
        self._alive: Ints = np.zeros(0, np.intp)
        self._entered = self._alive
        self.bar = -np.inf

    def run(self) -> None:
        self._read_short()
        while self.unread:
            # With far more alive than the list is long, this costs more than it saves.
            if len(self._alive) < 4 * len(self.unread[-1][1].postings.docs):
                self._raise_bar()
                if self._gain < self.bar and len(self._alive) <= self._depth + FEW_LEFT:
                    break
            self._read_next()
        else:
            self._raise_bar()
        self._alive = np.sort(self._alive)  # searches are quicker in order

    def wipe(self) -> None:
        for sums in (self._high,) if self._low is self._high else (self._high, self._low):
            sums[self._entered if 40 * len(self._entered) < len(sums) else ...] = 0

    def _read_short(self) -> None:
        terms = []
        while self.unread and len(self.unread[-1][1].postings.docs) <= SHORT + 4 * self._depth:
            reach, term = self.unread.pop()
            self._gain -= reach
            terms.append(term)
        if terms:
            docs = np.concatenate([term.postings.docs for term in terms])
            tf = np.concatenate([term.postings.tf for term in terms])
            sizes, places = [len(term.postings.docs) for term in terms], docs.astype(np.intp)
            weights = np.array([term.weight for term in terms], np.float32).repeat(sizes)
            least, most = self._bounds(weights, places, tf)
            np.add.at(self._high, places, most)
            if self._low is not self._high:
                np.add.at(self._low, places, least)
            docs.sort()
            self._entered = self._alive = docs.compress(changes(docs)).astype(np.intp)

    def _read_next(self) -> None:
        reach, term = self.unread[-1]
        docs, tf = term.postings.docs, term.postings.tf
        if self._gain >= self.bar and len(docs) > len(self.unread) * (CALL_COST + 4 * self._depth):
            self._look_ahead()
        entering = self._gain >= self.bar
        docs, tf = (docs.astype(np.intp), tf) if entering else self.held(term.postings)
        self.unread.pop()
        self._gain -= reach
        least, most = self._bounds(term.weight, docs, tf)
        before = self._high.take(docs)
        most += before
        if entering and self._gain < self.bar:
            kept = (most >= self.bar - self._gain).nonzero()[0]
            docs, most, before = docs.take(kept), most.take(kept), before.take(kept)
            least = least if self._low is self._high else least.take(kept)
        self._high[docs] = most
        if self._low is not self._high:
            np.add.at(self._low, docs, least)
        if entering:
            self._entered = self._alive = np.concatenate([self._alive, docs.compress(before == 0)])

    def _raise_bar(self) -> None:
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
                low[which] += self._bounds(term.weight, docs.take(which), tf)[0]
            self._clear(low)

    def _clear(self, sums: Floats) -> None:
        if len(sums) >= self._depth:
            self.bar = max(self.bar, nth_best(sums, self._depth) - self._margin)

    def _bounds(self, weight: Any, docs: Ints, tf: NDArray[Any]) -> tuple[Floats, Floats]:
        lengths = self._reader.length(docs).astype(np.float32)
        lengths *= 1 / self._reader.average_length
        return bounds(self._region, weight, tf.astype(np.float32), lengths)

    def _greatest(self, postings: Postings) -> float:
        """A document is at least as long as its tf, and even so saturation rises with tf."""
        tf, length = postings.max_tf, postings.max_tf / self._reader.average_length
        return max([float(saturation(corner, tf, length)) for corner in self._region.corners])
