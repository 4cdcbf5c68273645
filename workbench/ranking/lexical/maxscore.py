"""Skipping the documents that cannot reach the top, without changing the result (MaxScore).

Clauses are read from the one that can add most to the one that can add least. Once the unread ones
cannot lift a new document over the threshold, they are read only for documents still in contention.
The sums here are only bounds, in single precision. `Matches` scores what is left.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from workbench.arrays import Floats, Ints, changes
from workbench.ranking.candidates import nth_best
from workbench.ranking.lexical.matches import Entries
from workbench.ranking.lexical.postings import Postings, Reader
from workbench.ranking.lexical.query import Scored
from workbench.ranking.lexical.scoring import Bounds, Range

SEARCH_COST = 30  # a binary search takes about as long as scanning this many postings
CALL_COST = 6_000  # and looking a clause up at all, as scoring this many
FEW_LEFT = 100  # scoring this many more documents costs less than reading another clause
SHORT = 2_000  # a list of this many postings is read together with others
LEADERS = 200  # this many documents past the depth are scored early, to raise the threshold

# For some documents, the least that signals multiply each by, over the most for any document.
Handicap = Callable[[Ints], Floats]


class _Clause(NamedTuple):
    postings: Postings
    weights: tuple[float, float]  # the least and the greatest, with its levers
    most: float  # that it can add to a document


class MaxScore:
    """Finds one query's contenders: the documents that may be in the top `depth` in a region.

    At each moment `depth` documents are sure to beat any whose sum stays below `threshold`.
    """

    def __init__(
        self, reader: Reader, bounds: Bounds, depth: int, sums: Floats, handicap: Handicap | None
    ) -> None:
        """`sums` is two rows of zeros by document, which `entries` leaves as it found them."""
        self._reader = reader
        self._bounds = bounds
        self._depth = depth
        self._handicap = handicap
        self._high = sums[0]
        self._low = self._high if bounds.is_exact else sums[1]
        self._contenders: Ints = np.zeros(0, np.intp)
        self._touched = self._contenders
        self._threshold = -np.inf
        self._unread: list[_Clause] = []  # the next to be read is the last
        self._gain = 0.0  # the most that the unread clauses can add
        self._margin = 0.0

    def entries(self, clauses: Sequence[Scored]) -> list[Entries]:
        self._plan(clauses)
        self._read_short()
        while self._unread:
            # With far more contenders than the list is long, this costs more than it saves.
            if len(self._contenders) < 4 * len(self._unread[-1].postings.docs):
                self._drop_hopeless()
                if not self._open and len(self._contenders) <= self._depth + FEW_LEFT:
                    break
            self._read_next()
        else:
            self._drop_hopeless()
        self._contenders = np.sort(self._contenders)  # searches are quicker in order
        if self._threshold <= 0:  # even a clause that adds nothing is enough to get in
            entries = [Entries(s, s.postings.docs, s.postings.tf) for s in clauses]
        else:
            entries = [Entries(scored, *self._held(scored.postings)) for scored in clauses]
        self._clear_sums()
        return entries

    @property
    def _open(self) -> bool:
        """Whether a document that has not been met could still reach the top."""
        return self._gain >= self._threshold

    def _plan(self, clauses: Sequence[Scored]) -> None:
        loss = 0.0
        for scored in clauses:
            least, most = self._bounds.levers(scored.levers) if scored.levers else (1, 1)
            weights = (scored.weight * least, scored.weight * most)
            extreme = weights[1] * self._bounds.greatest(scored.postings.max_tf)
            if extreme > 0:
                self._unread.append(_Clause(scored.postings, weights, extreme))
            else:
                loss -= extreme
        self._unread.sort(key=lambda clause: clause.most)
        self._gain = sum(clause.most for clause in self._unread)
        # Clauses with a negative idf are not read, so any document may lose all that they can take.
        rounding = (self._gain + loss) * (len(clauses) + len(self._reader.tokens) + 20) * 2e-7
        self._margin = loss + rounding

    def _read_short(self) -> None:
        short = []
        while self._unread and len(self._unread[-1].postings.docs) <= SHORT + 4 * self._depth:
            short.append(self._unread.pop())
            self._gain -= short[-1].most
        if not short:
            return
        docs = np.concatenate([clause.postings.docs for clause in short])
        tf = np.concatenate([clause.postings.tf for clause in short], axis=1)
        sizes = [len(clause.postings.docs) for clause in short]
        weights = np.array([clause.weights for clause in short], np.float32).T.repeat(sizes, axis=1)
        places = docs.astype(np.intp)
        least, most = self._adds(weights, places, tf)
        np.add.at(self._high, places, most)
        if self._low is not self._high:
            np.add.at(self._low, places, least)
        docs.sort()
        self._contenders = docs.compress(changes(docs)).astype(np.intp)
        self._touched = self._contenders

    def _read_next(self) -> None:
        clause = self._unread[-1]
        postings = clause.postings
        if self._open and len(postings.docs) > len(self._unread) * (CALL_COST + 4 * self._depth):
            self._look_ahead()
        was_open = self._open
        docs, tf = (postings.docs, postings.tf) if was_open else self._held(postings)
        docs = docs.astype(np.intp, copy=False)
        self._unread.pop()
        self._gain -= clause.most
        least, most = self._adds(clause.weights, docs, tf)
        before = self._high.take(docs)
        most += before
        if was_open and not self._open:
            kept = (most >= self._threshold - self._gain).nonzero()[0]
            docs = docs.take(kept)
            most = most.take(kept)
            before = before.take(kept)
            least = least if self._low is self._high else least.take(kept)
        self._high[docs] = most
        if self._low is not self._high:
            np.add.at(self._low, docs, least)
        if was_open:
            self._contenders = np.concatenate([self._contenders, docs.compress(before == 0)])
            self._touched = self._contenders

    def _drop_hopeless(self) -> None:
        high = self._high.take(self._contenders)
        low = high if self._low is self._high else self._low.take(self._contenders)
        above = (low > self._threshold).nonzero()[0]
        self._raise_threshold(self._contenders.take(above), low.take(above))
        if not self._open:
            self._contenders = self._contenders.compress(high >= self._threshold - self._gain)

    def _look_ahead(self) -> None:
        """Finish scoring the leaders, in the hope that a long list need not be read whole."""
        if len(self._contenders) >= self._depth:
            docs, low = self._leaders(self._contenders, self._low.take(self._contenders))
            for clause in self._unread:
                which, tf = clause.postings.lookup(docs)
                low[which] += self._adds(clause.weights, docs.take(which), tf)[0]
            self._raise_threshold(docs, low)

    def _leaders(self, docs: Ints, sums: Floats) -> tuple[Ints, Floats]:
        kept = (sums >= nth_best(sums, min(len(sums), self._depth + LEADERS))).nonzero()[0]
        return docs.take(kept), sums.take(kept)

    def _raise_threshold(self, docs: Ints, sums: Floats) -> None:
        """The documents are sure to get at least these sums from the clauses that add."""
        if len(sums) < self._depth:
            return
        if self._handicap:
            docs, sums = self._leaders(docs, sums)
            sure = nth_best((sums - self._margin) * self._handicap(docs), self._depth)
        else:
            sure = nth_best(sums, self._depth)
        self._threshold = max(self._threshold, sure - self._margin)

    def _held(self, postings: Postings) -> tuple[Ints, Ints]:
        """The contenders that hold the clause, and their tf."""
        if postings.dense is None and len(self._contenders) * SEARCH_COST > len(postings.docs):
            kept = (self._high.take(postings.docs) >= self._threshold - self._gain).nonzero()[0]
            return postings.docs.take(kept), postings.tf.take(kept, axis=1)
        which, tf = postings.lookup(self._contenders)
        return self._contenders.take(which), tf

    def _adds(self, weights: Any, docs: Ints, tf: Ints) -> Range:
        """The least and the most that postings add, given their least and greatest weight."""
        lengths = self._reader.lengths.take(docs, axis=1)
        least, most = self._bounds.saturations(tf, lengths, np.float32)
        most = most * weights[1]
        return most if self._bounds.is_exact else least * weights[0], most

    def _clear_sums(self) -> None:
        few = 40 * len(self._touched) < len(self._high)
        self._high[self._touched if few else ...] = 0
        if self._low is not self._high:
            self._low[self._touched if few else ...] = 0
