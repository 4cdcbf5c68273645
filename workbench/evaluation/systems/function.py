"""A retriever of the user's own, as a system."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from workbench.evaluation.systems.system import System
from workbench.judgments.model import Query
from workbench.ranking.collection import Collection
from workbench.ranking.placing import JudgedTargets, Placer
from workbench.ranking.ranker import Ranking


class FunctionSystem(System):
    """A function of the user's own, from a query's text to its results, best first."""

    def __init__(self, function: Any, name: str, placer: Placer | None = None) -> None:
        from workbench.ranking.functions.retriever import Retriever

        self.retriever = Retriever(function)
        self.name = name
        self._placer = placer or Placer()

    def rankings(self, queries: Sequence[Query], depth: int) -> Iterator[Ranking]:
        judged = JudgedTargets(queries)
        place = partial(self._placer.ids, queries=judged)

        def known(doc_ids: set[str]) -> set[str]:
            return (doc_ids & judged.documents) | self._placer.in_corpus(doc_ids)

        for query in queries:
            yield self.retriever.ranking(query.text, known, place).top(depth)

    def corpus(self) -> Collection | None:
        return self._placer.corpus()

    def caveats(self, queries: Sequence[Query]) -> list[str]:
        return [*sorted(self.retriever.remarks), *self._placer.notes(self.name)]
