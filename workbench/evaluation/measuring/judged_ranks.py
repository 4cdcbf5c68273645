"""All that a measure needs, as arrays: the judgments, and where a ranking put the judged."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from workbench.arrays import Bools, Floats, Ints, changes
from workbench.judgments.model import Query


@dataclass(frozen=True)
class JudgedRanks:
    """The judged documents in the rankings of some queries, query by query and best first."""

    rows: Ints  # the query's number
    ranks: Ints  # from 1
    grades: Floats
    retrieved: Ints  # by query, judged or not
    # Where grades are on stretches of text, the ideal rankings depend on how the text is cut.
    own_ideal: "JudgedRanks | None" = None
    by_text: Mapping[str, Floats] = field(default_factory=dict)  # the span measures, by name

    @classmethod
    def at(cls, queries: Sequence[Query], ranks: Ints, retrieved: Ints) -> "JudgedRanks":
        """`ranks` has each query's judged documents in turn, with 0 for one not retrieved."""
        rows, grades = _flat(queries)
        order = np.lexsort((ranks, rows))
        return cls(rows, ranks, grades, retrieved).where(order[ranks[order] > 0])

    @classmethod
    def ideal(cls, queries: Sequence[Query]) -> "JudgedRanks":
        """Every judgment, in the best possible order."""
        return cls.best_order(*_flat(queries), len(queries))

    @classmethod
    def best_order(cls, rows: Ints, grades: Floats, queries: int) -> "JudgedRanks":
        """The ideal rankings, from each grade and the number of its query."""
        order = np.lexsort((-grades, rows))
        rows = rows[order]
        return cls(rows, _places(rows), grades[order], np.bincount(rows, minlength=queries))

    @classmethod
    def joined(cls, parts: Sequence["JudgedRanks"]) -> "JudgedRanks":
        """The parts' queries one after another."""
        if len(parts) == 1:
            return parts[0]
        ideals = [part.own_ideal for part in parts if part.own_ideal]
        names = parts[0].by_text
        firsts = np.cumsum([0, *(len(part.retrieved) for part in parts)])
        return cls(
            np.concatenate([part.rows + first for part, first in zip(parts, firsts, strict=False)]),
            np.concatenate([part.ranks for part in parts]),
            np.concatenate([part.grades for part in parts]),
            np.concatenate([part.retrieved for part in parts]),
            cls.joined(ideals) if ideals else None,
            {name: np.concatenate([part.by_text[name] for part in parts]) for name in names},
        )

    def where(self, kept: Bools | Ints) -> "JudgedRanks":
        return JudgedRanks(self.rows[kept], self.ranks[kept], self.grades[kept], self.retrieved)

    def removing(self, removed: Bools) -> "JudgedRanks":
        """As if these documents had not been returned, so that those below them move up."""
        ranks = self.ranks - self.above(removed).astype(np.int64)
        retrieved = self.retrieved - self.total(removed).astype(np.int64)
        return JudgedRanks(self.rows, ranks, self.grades, retrieved).where(~removed)

    def cut(self, depth: int) -> "JudgedRanks":
        if depth >= self.retrieved.max(initial=0):
            return self
        kept = self.where(self.ranks <= depth)
        return JudgedRanks(kept.rows, kept.ranks, kept.grades, np.minimum(self.retrieved, depth))

    def relevant(self, threshold: float) -> "JudgedRanks":
        """Those with at least this grade, at the ranks that they have."""
        return self.where(self.grades >= threshold)

    def condensed(self) -> "JudgedRanks":
        """With the unjudged taken out. trec_eval counts a negative grade as unjudged here."""
        judged = self.relevant(0)
        retrieved = judged.total().astype(np.int64)
        return JudgedRanks(judged.rows, judged.places, judged.grades, retrieved)

    def total(self, values: Any = None) -> Floats:
        """The sum of the values, or else the count, for each query."""
        return np.bincount(self.rows, values, len(self.retrieved)).astype(float, copy=False)

    def most(self, values: Any) -> Floats:
        """The greatest of the values for each query, or 0."""
        result = np.zeros(len(self.retrieved))
        np.maximum.at(result, self.rows, values)
        return result

    def above(self, values: Any) -> Floats:
        """For each document, the sum of the values of those above it."""
        sums = np.cumsum(values) - values
        first_of_query = np.arange(len(sums)) - self.places + 1
        result: Floats = sums - sums[first_of_query]
        return result

    @cached_property
    def places(self) -> Ints:
        """Each document's number among those of its query: 1, 2, 3 and so on."""
        return _places(self.rows)


def _places(rows: Ints) -> Ints:
    numbers = np.arange(len(rows))
    first_of_query = np.maximum.accumulate(numbers * changes(rows))
    return numbers - first_of_query + 1


def _flat(queries: Sequence[Query]) -> tuple[Ints, Floats]:
    """Every grade, and the number of the query that it is for."""
    sizes = np.fromiter((len(query.grades) for query in queries), np.int64, len(queries))
    grades = np.fromiter(chain.from_iterable(query.grades.values() for query in queries), float)
    return np.arange(len(queries)).repeat(sizes), grades
