"""What every system can do."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TextIO

import numpy as np

from workbench.arrays import offsets
from workbench.errors import WorkbenchError
from workbench.evaluation.measuring.graded_results import GradedResults, by_id, depth_to_read
from workbench.evaluation.measuring.judged_ranks import JudgedRanks
from workbench.evaluation.measuring.measures import MAX_CUTOFF, Measure
from workbench.evaluation.measuring.scores import Evaluator, Scores
from workbench.judgments.model import Query
from workbench.passages.span import Span
from workbench.progress import Progress, quiet
from workbench.ranking.collection import Collection
from workbench.ranking.ranker import Ranking

if TYPE_CHECKING:
    from workbench.evaluation.systems.setting import SettingSystem

_SAMPLED_QUERIES = 100  # enough to tell what kind of result a system returns


class System(ABC):
    """Something whose rankings can be measured, compared, judged and written as a run."""

    name: str
    stored = False  # whether its results are stored, and measured past the usual depth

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

    @property
    def cutting(self) -> Hashable:
        """Equal for systems that cut passages alike. Another program has a way of its own."""
        return self.tunable.setting.passages if self.tunable else id(self)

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
        depth = MAX_CUTOFF if self.stored else depth_to_read(queries, measures, passages)
        return results.judged_ranks(np.arange(len(ids)), offsets(sizes), depth)

    def scores(
        self, queries: Sequence[Query], measures: Sequence[Measure], progress: Progress = quiet
    ) -> Scores:
        ranks = self.judged_ranks(queries, measures, progress)
        return Evaluator(queries, measures).scores(ranks, stored=self.stored)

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
