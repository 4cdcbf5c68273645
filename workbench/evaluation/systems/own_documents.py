"""Keeping a query that is also a document of the corpus from finding itself."""

from collections.abc import Iterable, Iterator, Sequence, Set

from workbench.evaluation.systems.system import System
from workbench.judgments.model import Query
from workbench.passages.span import document_of
from workbench.ranking.collection import Collection
from workbench.ranking.ranker import Ranking


class WithoutOwnDocuments(System):
    """A run or a function, less the results in which a query has found itself."""

    def __init__(self, system: System, query_ids: Set[str]) -> None:
        self.name = system.name
        self.stored = system.stored
        self._system = system
        self._query_ids = query_ids

    def was_asked(self, query: Query) -> bool:
        return self._system.was_asked(query)

    def rankings(self, queries: Sequence[Query], depth: int) -> Iterator[Ranking]:
        rankings = self._system.rankings(queries, depth + 1)
        return without_own(rankings, queries, self._query_ids, depth)

    def corpus(self) -> Collection | None:
        return self._system.corpus()


def without_own(
    rankings: Iterable[Ranking], queries: Sequence[Query], own: Set[str], depth: int
) -> Iterator[Ranking]:
    for query, ranking in zip(queries, rankings, strict=True):
        if query.id in own:
            ranking = Ranking.of(
                [pair for pair in ranking.pairs() if document_of(pair[0]) != query.id]
            )
        yield ranking.top(depth)
