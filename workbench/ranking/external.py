"""Rankings that come from outside, a run file's or a function's, as one side of a fusion."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from workbench.errors import WorkbenchError
from workbench.judgments.model import Query, new_query_id
from workbench.ranking.aligning import aligned
from workbench.ranking.lexical.ranker import LexicalRanker
from workbench.ranking.listed import ListRanker
from workbench.ranking.placing import JudgedTargets, Placer
from workbench.ranking.ranker import Ranker, Ranking
from workbench.settings.setting import Setting

if TYPE_CHECKING:
    from workbench.formats.run import Run
    from workbench.ranking.functions.retriever import Retriever


class ExternalRanker(ListRanker):
    """Keeps another program's order, without the documents that the setting's filters refuse."""

    def __init__(self, wrapped: Ranker, name: str) -> None:
        super().__init__(wrapped, name)
        self._placer = Placer(lambda: self.collection.whole)
        self._shares_documents = False  # whether it has been seen to

    @abstractmethod
    def results(self, query: Query, depth: int | None) -> Ranking:
        """The query's results, down to `depth` or further."""

    def rankings(self, queries: Sequence[Query], setting: Setting, depth: int) -> Iterator[Ranking]:
        # One query's results may all have left the corpus, but not those of every query.
        example = None
        filtered = bool(setting.filter)
        for number, query in enumerate(queries, 1):
            ranking = self._aligned(query, None if filtered else depth)
            if len(ranking) and not self._shares_documents:
                absent = self.collection.absent(ranking.doc_ids)
                self._shares_documents = len(absent) < len(ranking)
                example = ranking.doc_ids[0]
            if number == len(queries) > 1 and example and not self._shares_documents:
                raise self._misfit(example)
            yield (self._passing(ranking, setting) if filtered else ranking).top(depth)

    def _aligned(self, query: Query, depth: int | None) -> Ranking:
        results = self.results(query, depth)
        ranking = aligned(results, self.collection)
        if depth and len(ranking) < depth <= len(results):  # chunks of one document count once
            return aligned(self.results(query, None), self.collection)
        return ranking

    def _passing(self, ranking: Ranking, setting: Setting) -> Ranking:
        """A document that the corpus lacks has no fields, so it passes no filter."""
        assert isinstance(self.wrapped, LexicalRanker)  # only a local corpus has filters
        passing = self.wrapped.passing(setting)
        assert passing is not None
        found = zip(ranking.pairs(), self.wrapped.store.ids.find(ranking.doc_ids), strict=True)
        return Ranking.of([pair for pair, doc in found if doc >= 0 and passing[doc]])

    def _misfit(self, example: str) -> WorkbenchError:
        own = next(self.collection.scan(), None)
        return WorkbenchError(
            f"{self.name} and the corpus share no document, so they cannot be fused: it has ids "
            f"like {example!r}" + (f", and the corpus like {own.id!r}." if own else ".")
        )


class RunRanker(ExternalRanker):
    """A run file, whose queries are known by their ids or their text."""

    def __init__(
        self, wrapped: Ranker, run: "Run", name: str, query_id: Callable[[str], str]
    ) -> None:
        """`query_id` gives the id of a query that is known only by its text, or ""."""
        super().__init__(wrapped, name)
        self._query_id = query_id
        self._run = run
        self._shares_queries = False

    def rankings(self, queries: Sequence[Query], setting: Setting, depth: int) -> Iterator[Ranking]:
        # The app asks for all the queries first, and later for the few that have changed.
        self._shares_queries = self._shares_queries or any(map(self._id_of, queries))
        if len(queries) > 1 and not self._shares_queries:
            raise WorkbenchError(
                f"the run has none of the queries: it has ids like {self._run.query_ids[0]!r}, "
                f"and the queries like {queries[0].id!r}.",
                self.name,
            )
        return super().rankings(queries, setting, depth)

    def results(self, query: Query, depth: int | None) -> Ranking:
        if self._run.chunks:
            return self._placer.ranking(self._run, self._id_of(query), JudgedTargets(()))
        return Ranking.of(self._run.ranking(self._id_of(query), depth))

    def caveats(self, queries: Sequence[Query]) -> list[str]:
        lacking = [query.text or query.id for query in queries if not self._id_of(query)]
        if not lacking:
            return []
        return [f"Queries that {self.name} lacks: {len(lacking):,}, such as {lacking[0]!r}."]

    def _id_of(self, query: Query) -> str:
        """What the run calls the query, or "" if it lacks it."""
        if self._run.retrieved(name := self._run.id_of(query)):
            return name
        name = self._query_id(query.text) if query.id == new_query_id(query.text) else ""
        return name if self._run.retrieved(name) else ""


class FunctionRanker(ExternalRanker):
    """A function of the user's own."""

    group_size = 8

    def __init__(self, wrapped: Ranker, retriever: "Retriever") -> None:
        super().__init__(wrapped, retriever.name)
        self.retriever = retriever

    def results(self, query: Query, depth: int | None) -> Ranking:
        place = partial(self._placer.ids, queries=JudgedTargets(()))
        return self.retriever.ranking(query.text, self._placer.in_corpus, place)

    def caveats(self, queries: Sequence[Query]) -> list[str]:
        return sorted(self.retriever.remarks)
