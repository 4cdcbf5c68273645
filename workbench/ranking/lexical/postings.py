"""The postings of terms and phrases, in the fields that a setting searches."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from workbench.arrays import Bools, Ints, changes
from workbench.index.directory import Directory
from workbench.index.inverted import Index
from workbench.progress import Progress, quiet

if TYPE_CHECKING:
    from workbench.index.positions import Positions


class Postings(NamedTuple):
    """The documents that hold a clause, and how often."""

    docs: Ints  # ascending
    tf: Ints  # by row and posting; a row is a field, or all fields summed
    max_tf: int  # no document has more, over all rows together
    dense: Ints | None = None  # the summed tf of every document, for a common term

    @classmethod
    def of(cls, docs: Ints, tf: Ints) -> "Postings":
        """Documents whose counts are all 0 are left out."""
        totals = tf.sum(axis=0, dtype=np.uint32)
        return cls(docs, tf, int(totals.max(initial=0))).where(totals > 0)

    @classmethod
    def merged(cls, several: Sequence["Postings"]) -> "Postings":
        """As if the clauses were one word."""
        docs = np.concatenate([postings.docs for postings in several])
        tf = np.concatenate([postings.tf for postings in several], axis=1)
        order = docs.argsort(kind="stable")
        firsts = np.flatnonzero(changes(docs[order]))
        sums = np.add.reduceat(tf[:, order], firsts, axis=1, dtype=np.uint32)
        return cls.of(docs[order[firsts]], sums.astype(np.min_scalar_type(sums.max(initial=0))))

    def where(self, kept: Bools) -> "Postings":
        return Postings(self.docs.compress(kept), self.tf.compress(kept, axis=1), self.max_tf)

    def lookup(self, docs: Ints) -> tuple[Ints, Ints]:
        """The places in `docs`, which ascend, of those that hold the clause, and their tf."""
        if self.dense is not None:
            tf = self.dense.take(docs)
            which = (tf > 0).nonzero()[0]
            return which, tf.take(which)[np.newaxis]
        docs = docs.astype(self.docs.dtype)
        if len(self.docs) < len(docs):  # searching for the items of the shorter list is quicker
            places = docs.searchsorted(self.docs)
            found = (docs.take(places, mode="clip") == self.docs).nonzero()[0]
            return places.take(found), self.tf.take(found, axis=1)
        places = self.docs.searchsorted(docs)
        which = (self.docs.take(places, mode="clip") == docs).nonzero()[0]
        return which, self.tf.take(places.take(which), axis=1)


class PostingsReader:
    """Reads some fields of an index as if the others had not been indexed.

    It gives a row for each field, or if it is `summed`, one row for all fields of the index.
    """

    def __init__(
        self, directory: Directory, index: Index, fields: Sequence[str], *, summed: bool = False
    ) -> None:
        self.index = index
        self.store = directory.store
        self.fields = tuple(fields)
        self.summed = summed
        self._directory = directory
        self._positions: Positions | None = None
        # Settings that differ only by the default fields that they leave out share positions.
        shared = {*self.store.searched, *fields}
        self._position_fields = [name for name in self.store.fields if name in shared]
        rows = [index.fields.index(name) for name in fields]
        self._rows = slice(None) if self.fields == index.fields else rows  # a slice copies nothing
        self._whole = len(fields) == len(index.fields)
        self._starts = index.starts.data  # a memory view gives plain integers, and sooner
        self._max_tf = index.max_tf.data
        self._summed_tf = index.tf[np.newaxis]
        # The lengths by row and document, and each row's sum.
        if summed:
            self.lengths = index.length[np.newaxis]
            self.tokens = [sum(index.field_tokens)]
        else:
            self.lengths = index.field_length[self._rows]
            self.tokens = [index.field_tokens[row] for row in rows]

    @property
    def copies(self) -> bool:
        """Whether a term's postings are copied out of the index, and are not just views of it."""
        return not self.summed and self.fields != self.index.fields

    @property
    def has_positions(self) -> bool:
        return self._positions is not None

    def positions(self, progress: Progress = quiet) -> "Positions":
        if self._positions is None:
            analyzer = self.index.analyzer
            self._positions = self._directory.positions(analyzer, self._position_fields, progress)
        return self._positions

    def terms(self, terms: Sequence[str]) -> list[Postings]:
        return list(map(self._term, self.index.terms.find(terms)))

    def phrases(self, phrases: Sequence[Sequence[str]]) -> Postings:
        """Counts the places at which any of the sequences of terms starts."""
        positions = self.positions()
        found = [positions.phrase(terms) for terms in phrases]
        starts = found[0] if len(found) == 1 else np.unique(np.concatenate(found))
        docs, tf = positions.postings(starts)
        if self.summed:
            return Postings.of(docs, tf.sum(axis=0, dtype=np.uint32, keepdims=True))
        return Postings.of(docs, tf[list(map(self._position_fields.index, self.fields))])

    def _term(self, number: int) -> Postings:
        index = self.index
        if number < 0:
            return Postings(index.docs[:0], np.zeros((len(self.tokens), 0), index.tf.dtype), 0)
        start = self._starts[number]
        end = self._starts[number + 1]
        docs = index.docs[start:end]
        if self.summed:
            tf = self._summed_tf[:, start:end]
            return Postings(docs, tf, self._max_tf[number], index.dense.get(number))
        tf = index.field_tf[self._rows, start:end]
        return Postings(docs, tf, self._max_tf[number]) if self._whole else Postings.of(docs, tf)
