"""The levers that multiply a document's score: coverage, exact and boost.

Each measures a signal from 0 to 1 in a document, and its weight turns that into a factor.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from workbench.arrays import Floats, Ints
from workbench.bm25 import Numbers
from workbench.index.store import DocumentStore
from workbench.ranking.lexical.postings import PostingsReader
from workbench.ranking.lexical.query import ParsedQuery
from workbench.ranking.lexical.scoring import Extremes
from workbench.ranking.lexical.values import Boost
from workbench.settings.region import Region


class Signal(ABC):
    """Something that makes a document a better result, apart from its terms' scores."""

    key: str  # of its weight in a setting
    neutral = 0.0  # the level that leaves a score as it is

    @abstractmethod
    def levels(self, query: ParsedQuery, docs: Ints) -> Floats:
        """The level of each of the documents, which ascend, for one query."""

    @abstractmethod
    def described(self, query: ParsedQuery, doc: int, level: float) -> str:
        """How the document came by its level."""

    def factor(self, weight: float, level: Numbers) -> Numbers:
        return (1 + weight * level) / (1 + weight * self.neutral)

    def arithmetic(self, weight: float, level: float) -> str:
        reward = f"1 + {weight:g} × {level:.3g}"
        return f"({reward}) / (1 + {weight:g} × {self.neutral:.3g})" if self.neutral else reward


class Coverage(Signal):
    """The share of the query's terms that a document holds."""

    key = "coverage"

    def levels(self, query: ParsedQuery, docs: Ints) -> Floats:
        return query.terms_held(docs) / max(query.term_count, 1)

    def described(self, query: ParsedQuery, doc: int, level: float) -> str:
        count = query.term_count
        return f"holds {level * count:.3g} of the query's {count} terms"


class Exact(Signal):
    """The square of the share of a field's terms that the query holds.

    Squaring gives a field that is spelt out whole four times the reward of one that is half so.
    """

    def __init__(self, reader: PostingsReader) -> None:
        """The reader reads just that field, which need not be a searched one."""
        [self._field] = reader.fields
        self.key = f"exact.{self._field}"
        self._reader = reader

    def levels(self, query: ParsedQuery, docs: Ints) -> Floats:
        asked = Counter(query.terms)
        spelt = np.zeros(len(docs))
        for count, postings in zip(asked.values(), self._reader.terms(list(asked)), strict=True):
            which, tf = postings.lookup(docs)
            spelt[which] += np.minimum(tf[0], count, dtype=float)
        share: Floats = spelt / np.maximum(self._reader.lengths[0].take(docs), 1)
        return share * share

    def described(self, query: ParsedQuery, doc: int, level: float) -> str:
        length = int(self._reader.lengths[0, doc])
        return f"the query has {round(level**0.5 * length)} of the {length} terms in {self._field}"


class Boosted(Signal):
    """How high a field's number is, or how recent its date."""

    def __init__(self, field: str, boost: Boost, store: DocumentStore) -> None:
        self.key = f"boost.{field}"
        self.neutral = boost.neutral
        self._field = field
        self._boost = boost
        self._store = store

    def levels(self, query: ParsedQuery, docs: Ints) -> Floats:
        return self._boost.levels.take(docs)

    def described(self, query: ParsedQuery, doc: int, level: float) -> str:
        if self._boost.missing[doc]:
            return f"{self._field} has no number or date, which is neutral"
        return f"{self._field} is {' '.join(self._store.document(doc)[self._field].split())}"


def factor_range(
    signals: Sequence[Signal],
    levels: Iterable[Numbers],
    region: Region,
    references: Iterable[Numbers],
) -> Extremes:
    """The least and the most in a region of the factors at `levels` over those at `references`."""
    least: Numbers = 1.0
    most: Numbers = 1.0
    for signal, level, reference in zip(signals, levels, references, strict=True):
        weights = region.range(signal.key)
        ends = [signal.factor(w, level) / signal.factor(w, reference) for w in weights]
        least = least * np.minimum(*ends)
        most = most * np.maximum(*ends)
    return least, most
