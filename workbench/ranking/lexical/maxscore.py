"""Skipping the documents that cannot reach the top, without changing the result (MaxScore).

Clauses are taken from the one that can add most to the one that can add least.

1. The first few are read whole, and their best documents are scored in full. That gives a
   threshold which any result has to reach.
2. More are read whole, until the rest together could not lift a new document to the threshold.
3. The rest are looked up only for the contenders, who get fewer with each.

The sums here are only bounds, in single precision. The caller scores what is left.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from workbench.arrays import Floats, Ints, changes
from workbench.ranking.candidates import nth_best
from workbench.ranking.lexical.matches import Entries
from workbench.ranking.lexical.postings import Postings, PostingsReader
from workbench.ranking.lexical.query import ScoredClause
from workbench.ranking.lexical.scoring import Bounds, Extremes

SHORT = 2_000  # reading this many postings costs less than deciding whether to
LEADERS = 40  # this many documents past the depth are scored early, to set the threshold
LOW_FLOOR = 0.5  # below this share of the threshold, the floor drops few contenders
CONTENDER_COST = 3  # keeping one for another round takes as long as reading this many postings
FEW_LEFT = 100  # scoring this many more documents costs less than another round of pruning
CALL_COST = 2_000  # looking a clause up at all takes as long as scoring this many postings
SEARCH_COST = 12  # and each document that is looked up, as this many
SCAN_SHARE = 10  # going through all sums is quicker than picking out one in so many

# For some documents, the least that signals multiply each by, over what they do a perfect one.
Handicap = Callable[[Ints], Floats]


class _Clause(NamedTuple):
    most: float  # that it can add to a document
    postings: Postings
    weights: tuple[float, float]  # the least and the greatest, with its levers


class MaxScore:
    """Finds one query's contenders: the documents that may be in the top `depth` in a region.

    At each moment `depth` documents are sure to beat any whose sum stays below the threshold.
    """

    def __init__(
        self,
        reader: PostingsReader,
        bounds: Bounds,
        depth: int,
        sums: Floats,
        handicap: Handicap | None,
    ) -> None:
        """`sums` is two rows of zeros by document, which `entries` leaves as it found them."""
        self._reader = reader
        self._bounds = bounds
        self._depth = depth
        self._handicap = handicap
        self._high = sums[0]
        self._low = self._high if bounds.is_exact else sums[1]
        self._threshold = -np.inf
        self._unread: list[_Clause] = []  # the next to be read is the last
        self._gain = 0.0  # the most that the unread clauses can add
        self._margin = 0.0
        self._read: list[Ints] = []  # the documents of each list that was read whole

    def entries(self, clauses: Sequence[ScoredClause]) -> list[Entries]:
        self._plan(clauses)
        self._read_essential()
        contenders = self._contenders() if self._threshold > 0 else None
        self._clear_sums()
        if contenders is None:  # even a clause that adds nothing is enough to get in
            return [Entries(s, s.postings.docs, s.postings.tf) for s in clauses]
        found = [scored.postings.lookup(contenders) for scored in clauses]
        return [
            Entries(scored, contenders.take(which), tf)
            for scored, (which, tf) in zip(clauses, found, strict=True)
        ]

    def _plan(self, clauses: Sequence[ScoredClause]) -> None:
        loss = 0.0
        for scored in clauses:
            least, most = self._bounds.levers(scored.levers) if scored.levers else (1, 1)
            weight = scored.weight
            extreme = weight * most * self._bounds.greatest(scored.postings.max_tf)
            if extreme > 0:
                weights = (weight * least, weight * most)
                self._unread.append(_Clause(extreme, scored.postings, weights))
                self._gain += extreme
            else:
                loss -= extreme
        self._unread.sort(key=lambda clause: clause.most)
        # Clauses with a negative idf are not read, so any document may lose all that they can take.
        rounding = (self._gain + loss) * (len(clauses) + len(self._reader.tokens) + 20) * 2e-7
        self._margin = loss + rounding

    def _next(self) -> _Clause:
        clause = self._unread.pop()
        self._gain = self._gain - clause.most if self._unread else 0.0
        return clause

    def _read_essential(self) -> None:
        """Read whole lists until no document that has not been met can reach the threshold."""
        short = SHORT + 2 * self._depth
        while self._unread and (self._floor <= 0 or self._is_cheaper_whole()):
            clauses = [self._next()]
            while self._unread and len(self._unread[-1].postings.docs) <= short:
                clauses.append(self._next())
            self._read_whole(clauses)
            if self._floor <= 0:
                self._score_leaders(len(clauses))

    def _is_cheaper_whole(self) -> bool:
        """Whether the next list is shorter than the work of looking it up for the contenders.

        While the floor is low, nearly every document that has been met is one.
        """
        met = sum(map(len, self._read))
        low_floor = self._floor < LOW_FLOOR * self._threshold
        return low_floor and len(self._unread[-1].postings.docs) < CONTENDER_COST * met

    def _read_whole(self, clauses: Sequence[_Clause]) -> None:
        docs = np.concatenate([clause.postings.docs for clause in clauses], dtype=np.intp)
        least, most = self._adds(clauses, docs, [clause.postings.tf for clause in clauses])
        np.add.at(self._high, docs, most)
        if self._low is not self._high:
            np.add.at(self._low, docs, least)
        self._read.append(docs)

    def _score_leaders(self, lists: int) -> None:
        """Raise the threshold by the best documents of the last `lists` that were read."""
        docs = _distinct(self._read[-1]) if lists > 1 else self._read[-1]
        if len(docs) < self._depth:
            return
        low = self._low.take(docs)
        cost = len(self._unread) * (CALL_COST + SEARCH_COST * self._depth)
        if self._unread and len(self._unread[-1].postings.docs) > cost:
            docs, low = _best(docs, low, self._depth + LEADERS)
            places, tf = zip(
                *[clause.postings.lookup(docs) for clause in self._unread], strict=True
            )
            which = np.concatenate(places)
            np.add.at(low, which, self._adds(self._unread, docs.take(which), tf)[0])
        self._raise_threshold(docs, low)

    def _contenders(self) -> Ints:
        """In ascending order."""
        if SCAN_SHARE * sum(map(len, self._read)) > len(self._high):
            docs: Ints = (self._high >= self._floor).nonzero()[0]
        else:
            docs = np.concatenate(self._read)
            docs = _distinct(docs.compress(self._high.take(docs) >= self._floor))
        high = self._high.take(docs)
        low = high if self._bounds.is_exact else self._low.take(docs)
        while len(docs) > self._depth + FEW_LEFT:
            if self._unread:
                which, tf = self._unread[-1].postings.lookup(docs)
                least, most = self._adds([self._next()], docs.take(which), [tf])
                np.add.at(high, which, most)
                if low is not high:
                    np.add.at(low, which, least)
            above = (low > self._threshold).nonzero()[0]
            if len(above) > self._depth + FEW_LEFT:
                self._raise_threshold(docs.take(above), low.take(above))
            kept = (high >= self._floor).nonzero()[0]
            docs = docs.take(kept)
            high = high.take(kept)
            low = high if self._bounds.is_exact else low.take(kept)
            if not self._unread:
                break
        return docs

    @property
    def _floor(self) -> float:
        """The sum that a document needs so far to stay a contender."""
        return self._threshold - self._gain

    def _raise_threshold(self, docs: Ints, sums: Floats) -> None:
        """The documents are sure to get at least these sums from the clauses that add."""
        if self._handicap:
            docs, sums = _best(docs, sums, self._depth + 5 * LEADERS)
            sums = (sums - self._margin) * self._handicap(docs)
        self._threshold = max(self._threshold, nth_best(sums, self._depth) - self._margin)

    def _adds(self, clauses: Sequence[_Clause], docs: Ints, tf: Sequence[Ints]) -> Extremes:
        """The least and the most that entries add. `tf` has an array for each clause."""
        weights: Any = clauses[0].weights
        counts = tf[0]
        if len(clauses) > 1:
            weights = np.array([clause.weights for clause in clauses], np.float32).T
            weights = weights.repeat([own.shape[1] for own in tf], axis=1)
            counts = np.concatenate(tf, axis=1)
        lengths = self._reader.lengths.take(docs, axis=1)
        least, most = self._bounds.saturations(counts, lengths, np.float32)
        most = most * weights[1]
        return most if self._bounds.is_exact else least * weights[0], most

    def _clear_sums(self) -> None:
        scan = 2 * SCAN_SHARE * sum(map(len, self._read)) > len(self._high)
        for sums in [self._high] if self._low is self._high else [self._high, self._low]:
            if scan:
                sums.view(np.uint8).fill(0)  # twice as quick as filling with floats
            else:
                for docs in self._read:
                    sums[docs] = 0


def _distinct(docs: Ints) -> Ints:
    ordered = np.sort(docs)
    return ordered.compress(changes(ordered))


def _best(docs: Ints, sums: Floats, count: int) -> tuple[Ints, Floats]:
    """The documents with the highest sums, and any that tie with the last."""
    kept = (sums >= nth_best(sums, min(len(sums), count))).nonzero()[0]
    return docs.take(kept), sums.take(kept)
