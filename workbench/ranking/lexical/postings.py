"""The index as field weights make it look: weighted frequencies and lengths."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.arrays import Floats, Ints
from workbench.bm25 import FORMULAS, Numbers, length_factor
from workbench.errors import WorkbenchError, unknown
from workbench.index.inverted import Index
from workbench.ranking.ranker import checked_query
from workbench.settings.setting import Setting


def saturation(setting: Setting, tf: Numbers, relative_length: Numbers) -> Numbers:
    factor = length_factor(relative_length, setting["b"])
    return FORMULAS[setting["ranker"]].saturation(tf, factor, setting["k1"])


class Postings(NamedTuple):
    docs: Ints  # ascending
    tf: NDArray[Any]
    max_tf: float
    idf: float
    span: slice  # in the index's arrays
    dense: Ints | None  # tf by document, for a common term

    def lookup(self, docs: Ints) -> tuple[Ints, NDArray[Any]]:
        """Which of `docs` hold the term, and their tf."""
        if self.dense is not None:
            tf = self.dense.take(docs)
            which = (tf > 0).nonzero()[0]
            return which, tf.take(which)
        places = self.docs.searchsorted(docs.astype(self.docs.dtype))
        which = (self.docs.take(places, mode="clip") == docs).nonzero()[0]
        return which, self.tf.take(places.take(which))


class Term(NamedTuple):
    """A term of a query that some document holds."""

    text: str
    repeats: int
    postings: Postings
    weight: float  # repeats * idf

    @property
    def entries(self) -> tuple[Ints, NDArray[Any], float]:
        """All of them, with none pruned."""
        return self.postings.docs, self.postings.tf, self.weight


class Reader:
    """Reads for one ranker and one set of weights, and remembers the terms that it has read."""

    def __init__(self, index: Index, setting: Setting) -> None:
        for name in setting.weights:
            if name not in index.fields:
                raise WorkbenchError(unknown("field", name, index.fields))
        self.index = index
        weights = [setting.weight(name) for name in index.fields]
        self._idf = FORMULAS[setting.ranker].idf
        self._weights = weights if set(weights) != {1} else []
        self._postings: dict[str, Postings | None] = {}
        tokens = self._weighted(index.field_tokens) if self._weights else sum(index.field_tokens)
        self.average_length: float = float(tokens) / index.size or 1.0

    def terms(self, query: str) -> list[Term]:
        """In the query's order, which is the order of adding on every path."""
        counts = Counter(self.index.analyzer.terms(checked_query(query)))
        if new := [term for term in counts if term not in self._postings]:
            if self._weights and len(self._postings) > 64:
                self._postings.clear()  # weighted postings are copies, and can be large
                new = list(counts)
            self._postings.update(
                zip(new, map(self._read, self.index.terms.find(new)), strict=True)
            )
        return [
            Term(term, repeats, postings, repeats * postings.idf)
            for term, repeats in counts.items()
            if (postings := self._postings[term])
        ]

    def length(self, docs: Ints) -> NDArray[Any]:
        if not self._weights:
            return self.index.length.take(docs)
        lengths: Floats = self._weighted([row.take(docs) for row in self.index.field_length])
        return lengths

    def _read(self, number: int) -> Postings | None:
        if number < 0:
            return None
        index = self.index
        span = slice(*index.starts[number : number + 2].tolist())
        docs, tf, max_tf = index.docs[span], index.tf[span], float(index.max_tf[number])
        if self._weights:
            tf = self._weighted([column[span] for column in index.field_tf])
            max_tf *= max(self._weights)
            if 0 in self._weights:  # as if the field were not indexed
                docs, tf = docs[tf > 0], tf[tf > 0]
        if not len(docs):
            return None
        dense = None if self._weights else index.dense.get(number)
        return Postings(docs, tf, max_tf, self._idf(index.size, len(docs)), span, dense)

    def _weighted(self, by_field: Sequence[Any]) -> Any:
        return sum(np.multiply(v, w) for v, w in zip(by_field, self._weights, strict=True))
