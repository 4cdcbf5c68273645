"""Whatever ranks documents for queries: a setting on a collection, or a function."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any, TextIO

import numpy as np

from workbench.arrays import offsets
from workbench.errors import WorkbenchError
from workbench.evaluation.candidate_cache import groups
from workbench.evaluation.graded_results import GradedResults, by_id, depth_to_read
from workbench.evaluation.judged_ranks import JudgedRanks
from workbench.evaluation.measures import MAX_CUTOFF, Measure
from workbench.evaluation.scores import Evaluator, Scores
from workbench.judgments.model import Query
from workbench.passages.span import Span, document_of
from workbench.progress import Progress, quiet
from workbench.ranking.collection import Collection
from workbench.ranking.engine import Engine
from workbench.ranking.placing import Judged, Placer
from workbench.ranking.ranker import Ranker, Ranking
from workbench.settings.region import Region
from workbench.settings.setting import Setting
from workbench.settings.syntax import Changes

if TYPE_CHECKING:
    from workbench.ranking.explanation import Explanation

_SAMPLED_QUERIES = 100  # enough to tell what kind of result a system returns


class System(ABC):
    """Something whose rankings can be measured, compared, judged and written as a run."""

    name: str
    whole = False  # whether its results are stored, and measured past the usual depth

    @property
    def tunable(self) -> "SettingSystem | None":
        """Itself, if it has a setting that can be changed and scores that can be explained."""
        return None

    @property
    def title(self) -> str:
        """Its name, and what the name stands for."""
        return self.name

    def as_dict(self) -> dict[str, Any]:
        """What a JSON report records of it."""
        return {"system": self.name, "setting": None, "language": None, "corpus": None}

    @abstractmethod
    def rankings(self, queries: Sequence[Query], depth: int) -> Iterator[Ranking]: ...

    def corpus(self) -> Collection | None:
        """The documents that its results are from, if they are at hand."""
        return None

    def returns_passages(self, queries: Sequence[Query]) -> bool:
        return any(map(_has_passages, self.rankings(queries[:_SAMPLED_QUERIES], 10)))

    def judged_ranks(
        self, queries: Sequence[Query], measures: Sequence[Measure], progress: Progress
    ) -> JudgedRanks:
        rankings = []
        for ranking in self.rankings(queries, MAX_CUTOFF):
            rankings.append(ranking)
            progress(len(rankings) / len(queries))
        return self.judged_ranks_in(rankings, queries, measures)

    def judged_ranks_in(
        self, rankings: Sequence[Ranking], queries: Sequence[Query], measures: Sequence[Measure]
    ) -> JudgedRanks:
        """For rankings that it has given already."""
        passages = any(map(_has_passages, rankings))
        sizes = np.array([len(ranking) for ranking in rankings])
        if by_id(queries, measures, passages):
            each = zip(rankings, queries, strict=True)
            ranks = [ranking.ranks.get(doc_id, 0) for ranking, q in each for doc_id in q.grades]
            return JudgedRanks.at(queries, np.array(ranks, np.int64), sizes)
        ids = [doc_id for ranking in rankings for doc_id in ranking.doc_ids]
        results = GradedResults.of(
            queries,
            ids,
            offsets(sizes),
            measures,
            passages=passages,
            source=self.corpus,
            ranked=self.tunable.ranker().collection if self.tunable else None,
        )
        depth = MAX_CUTOFF if self.whole else depth_to_read(queries, measures, passages)
        return results.judged_ranks(np.arange(len(ids)), offsets(sizes), depth)

    def scores(
        self, queries: Sequence[Query], measures: Sequence[Measure], progress: Progress = quiet
    ) -> Scores:
        ranks = self.judged_ranks(queries, measures, progress)
        return Evaluator(queries, measures).scores(ranks, whole=self.whole)

    def check(self, queries: Sequence[Query]) -> list[str]:
        """Refuse queries that it cannot answer. Returns notes on a partial fit."""
        return check_texts(queries)

    def was_asked(self, query: Query) -> bool:
        """Whether having no results for the query would be its own fault."""
        return True

    def caveats(self, queries: Sequence[Query]) -> list[str]:
        """What the user should know of the results that it gave for these queries."""
        return []

    @property
    def tag(self) -> str:
        """Its name in a run file."""
        return self.name.replace(" ", ",")

    def write(
        self, file: TextIO, queries: Sequence[Query], depth: int, progress: Progress = quiet
    ) -> list[int]:
        """Write a TREC run. Returns the number of results for each query."""
        from workbench.formats.runs import write_run

        sizes = []
        for query, ranking in zip(queries, self.rankings(queries, depth), strict=True):
            write_run(file, [(query.id, ranking.pairs())], self.tag)
            sizes.append(len(ranking))
            progress(len(sizes) / len(queries))
        return sizes


def _has_passages(ranking: Ranking) -> bool:
    return any(Span.parse(doc_id) for doc_id in ranking.doc_ids if "#" in doc_id)


@dataclass(frozen=True)
class SettingSystem(System):
    """A collection ranked under one setting. Its ranker is built when it is first needed."""

    engine: Engine
    setting: Setting
    called: str = field(default="", compare=False)  # what the user named it by, if anything

    def __post_init__(self) -> None:
        object.__setattr__(self, "setting", self.engine.completed(self.setting))
        object.__setattr__(self, "name", self.called or str(self.setting))

    @property
    def collection(self) -> Collection:
        return self.engine.collection

    @property
    def tunable(self) -> "SettingSystem":
        return self

    @property
    def title(self) -> str:
        return f"{self.called} ({self.setting})" if self.called else self.name

    def changed(self, changes: Changes) -> "SettingSystem":
        return SettingSystem(self.engine, self.collection.changed(self.setting, changes))

    def suggestions(self) -> list[str]:
        """For a command to print."""
        if not (length := self.collection.long_documents(self.setting)):
            return []
        return [
            f"The documents are long, about {length:,} characters each. To rank their passages, "
            "add --setting passages=1000."
        ]

    def ranker(self, progress: Progress = quiet) -> Ranker:
        return self.engine.ranker(self.setting, progress)

    def explain(self, query: Query, doc_ids: Sequence[str]) -> list["Explanation"]:
        """A text that is not ranked as it stands is explained by the best result that has any."""
        ranker = self.ranker()
        stand_ins = {doc_id: ranker.collection.ranked_as(doc_id) or [doc_id] for doc_id in doc_ids}
        ranked = list(dict.fromkeys(chain.from_iterable(stand_ins.values())))
        explained = dict(zip(ranked, ranker.explain(query, self.setting, ranked), strict=True))
        explanations = []
        for doc_id in doc_ids:
            best = max((explained[i] for i in stand_ins[doc_id]), key=lambda one: one.score)
            if best.doc_id != doc_id:
                note = f"This is the score of {best.doc_id}. {best.note}".strip()
                best = replace(best, doc_id=doc_id, note=note)
            explanations.append(best)
        return explanations

    def rankings(self, queries: Sequence[Query], depth: int) -> Iterator[Ranking]:
        rank = partial(self.ranker().rankings, queries, self.setting)
        if own := self.collection.own_documents(queries):
            return _without_own(rank(depth + 1), queries, own, depth)
        return rank(depth)

    def corpus(self) -> Collection:
        return self.collection

    def returns_passages(self, queries: Sequence[Query]) -> bool:
        return self.collection.ranks_passages(self.setting)

    def judged_ranks(
        self, queries: Sequence[Query], measures: Sequence[Measure], progress: Progress
    ) -> JudgedRanks:
        gathered = groups(self.ranker(progress), queries, Region(self.setting), measures, progress)
        return JudgedRanks.joined([group.judged_ranks(self.setting) for group in gathered])

    def as_dict(self) -> dict[str, Any]:
        return {
            "system": self.name,
            "setting": self.setting.as_dict(),
            "language": self.setting.language,
            "corpus": {
                "name": self.collection.name,
                "fingerprint": self.collection.fingerprint,
                "documents": self.collection.size,
                "fields": self.setting.searched,
            },
        }

    def caveats(self, queries: Sequence[Query]) -> list[str]:
        return self.ranker().caveats(queries)


class WithoutOwnDocuments(System):
    """A run or a function, less the results in which a query has found itself."""

    def __init__(self, system: System, query_ids: Set[str]) -> None:
        self.name = system.name
        self.whole = system.whole
        self._system = system
        self._query_ids = query_ids

    def was_asked(self, query: Query) -> bool:
        return self._system.was_asked(query)

    def rankings(self, queries: Sequence[Query], depth: int) -> Iterator[Ranking]:
        rankings = self._system.rankings(queries, depth + 1)
        return _without_own(rankings, queries, self._query_ids, depth)

    def corpus(self) -> Collection | None:
        return self._system.corpus()


class Function(System):
    """A function of the user's own, from a query's text to its results, best first."""

    def __init__(self, function: Any, name: str, placer: Placer | None = None) -> None:
        from workbench.ranking.functions.retriever import Retriever

        self.retriever = Retriever(function)
        self.name = name
        self._placer = placer or Placer()

    def rankings(self, queries: Sequence[Query], depth: int) -> Iterator[Ranking]:
        judged = Judged(queries)
        place = partial(self._placer.ids, queries=judged)

        def known(doc_ids: set[str]) -> set[str]:
            return (doc_ids & judged.documents) | self._placer.in_corpus(doc_ids)

        for query in queries:
            yield self.retriever.ranking(query.text, known, place).top(depth)

    def corpus(self) -> Collection | None:
        return self._placer.corpus()

    def caveats(self, queries: Sequence[Query]) -> list[str]:
        return [*sorted(self.retriever.remarks), *self._placer.notes(self.name)]


def _without_own(
    rankings: Iterable[Ranking], queries: Sequence[Query], own: Set[str], depth: int
) -> Iterator[Ranking]:
    for query, ranking in zip(queries, rankings, strict=True):
        if query.id in own:
            ranking = Ranking.of(
                [pair for pair in ranking.pairs() if document_of(pair[0]) != query.id]
            )
        yield ranking.top(depth)


def check_texts(queries: Sequence[Query]) -> list[str]:
    blank = [query.id for query in queries if not query.text.strip()]
    if not queries:
        raise WorkbenchError("there are no queries. Name a file of them in --queries.")
    if len(blank) == len(queries):
        raise WorkbenchError(
            f"no query has its text: the judgments give only ids, like {blank[0]!r}. "
            "Name a file of queries with those ids in --queries."
        )
    note = "Queries with no text, which find nothing: {:,}, such as {!r}. Check --queries."
    return [note.format(len(blank), blank[0])] if blank else []
