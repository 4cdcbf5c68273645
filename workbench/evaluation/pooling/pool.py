"""The top results of several systems, taken together as the pairs to be judged."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from workbench.judgments.model import Query
from workbench.passages.grades import on_results


class Pair(NamedTuple):
    """A query and a document, to which a judge gives one grade."""

    query_id: str
    doc_id: str


@dataclass(frozen=True)
class Pool:
    """What each of some systems returns for the same queries, down to one depth."""

    queries: Sequence[Query]
    depth: int
    results: Sequence[Sequence[Sequence[str]]]  # document ids, by system and then by query

    def pairs(self) -> list[Pair]:
        """Each pair once, in an order that does not depend on the order of the systems."""
        return [
            Pair(query.id, doc_id)
            for query, *rankings in zip(self.queries, *self.results, strict=True)
            for doc_id in sorted(set().union(*rankings))
        ]

    def unjudged(self) -> list[Pair]:
        grades = self.grades()
        return [pair for pair in self.pairs() if pair.doc_id not in grades[pair.query_id]]

    def grades(self) -> dict[str, Mapping[str, float]]:
        """By query id and then by document id, including grades outside the pool.

        A passage that only inherits a grade is unjudged here, so that a sample can draw it.
        """
        return {
            query.id: on_results(query, chain(*rankings), inherited=False).grades
            for query, *rankings in zip(self.queries, *self.results, strict=True)
        }
