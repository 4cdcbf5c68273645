"""Whatever ranks documents for queries: a setting on a source, a run file, or a function."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from workbench.errors import WorkbenchError
from workbench.evaluation.found import Found
from workbench.evaluation.measures import Measure
from workbench.evaluation.pool import Progress, groups, quiet
from workbench.evaluation.scores import Evaluator, Scores
from workbench.judgments.model import Query
from workbench.ranking.setting import Region, Setting
from workbench.ranking.source import Ranking, Source

if TYPE_CHECKING:
    from workbench.formats.runs import Run


class System(ABC):
    name: str
    whole = False  # whether it is measured past the usual depth

    @abstractmethod
    def rankings(self, queries: Sequence[Query], depth: int) -> Iterator[Ranking]: ...

    def found(self, queries: Sequence[Query], depth: int, progress: Progress) -> Found:
        parts = []
        for query, ranking in zip(queries, self.rankings(queries, depth), strict=True):
            parts.append(found_in(ranking, query))
            progress(len(parts) / len(queries))
        return Found.joined(parts)

    def scores(
        self, queries: Sequence[Query], measures: Sequence[Measure], progress: Progress = quiet
    ) -> Scores:
        evaluator = Evaluator(queries, measures)
        return evaluator.scores(self.found(queries, evaluator.depth, progress), whole=self.whole)

    @abstractmethod
    def check(self, queries: Sequence[Query]) -> list[str]:
        """Refuse judgments that cannot be meant for this system, and warn of a partial fit."""


def found_in(ranking: Ranking, query: Query) -> Found:
    ranks = np.array([ranking.ranks.get(doc_id, 0) for doc_id in query.grades], np.int64)
    return Found.at([query], ranks, np.array([len(ranking)]))


@dataclass(frozen=True)
class Ranker(System):
    source: Source
    setting: Setting
    label: str = field(default="", compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", self.label or str(self.setting))

    def rankings(self, queries: Sequence[Query], depth: int) -> Iterator[Ranking]:
        return self.source.rankings([query.text for query in queries], self.setting, depth)

    def found(self, queries: Sequence[Query], depth: int, progress: Progress) -> Found:
        gathered = groups(self.source, queries, Region.at(self.setting), depth, progress)
        return Found.joined([group.found(self.setting) for group in gathered])

    def check(self, queries: Sequence[Query]) -> list[str]:
        warnings = _check_texts(queries)
        present = (self.source.absent(q.grades) != q.grades.keys() for q in queries)
        if not any(present):
            own = next(self.source.scan(), None)
            raise WorkbenchError(
                "the judgments and the corpus share no document: the judgments have ids like "
                f"{next(iter(queries[0].grades))!r}"
                + (f", and the corpus like {own.id!r}" if own else "")
                + ". Check --corpus and --id-field."
            )
        return warnings


class RunFile(System):
    whole = True

    def __init__(self, run: "Run", name: str) -> None:
        self.run, self.name = run, name

    def rankings(self, queries: Sequence[Query], depth: int) -> Iterator[Ranking]:
        return (Ranking.of(self.run.ranking(query.id, depth)) for query in queries)

    def found(self, queries: Sequence[Query], depth: int, progress: Progress) -> Found:
        query_ids = [query.id for query in queries for _ in query.grades]
        ranks = self.run.ranks(query_ids, [doc_id for query in queries for doc_id in query.grades])
        return Found.at(queries, ranks, np.array([self.run.retrieved(q.id) for q in queries]))

    def check(self, queries: Sequence[Query]) -> list[str]:
        own, judged = self.run.query_ids, {query.id for query in queries}
        shared = len(judged.intersection(own))
        if not shared:
            raise WorkbenchError(
                f"the run and the judgments share no query: the run has ids like {own[0]!r}, "
                f"and the judgments like {queries[0].id!r}.",
                self.name,
            )
        warnings = {
            "Judged queries that it lacks, which score 0": len(judged) - shared,
            "Its queries that have no judgments, left out": len(own) - shared,
        }
        return [f"{self.name}: {text.lower()}: {n:,}." for text, n in warnings.items() if n]


class Function(System):
    """A function from a query's text to document ids, best first."""

    def __init__(self, function: Callable[[str], Iterable[str]], name: str) -> None:
        self._function, self.name = function, name

    def rankings(self, queries: Sequence[Query], depth: int) -> Iterator[Ranking]:
        for query in queries:
            results = self._function(query.text) if query.text else []
            ids = [results] if isinstance(results, str) else list(islice(results, depth))
            if isinstance(results, str) or any(isinstance(i, tuple | list | dict) for i in ids):
                raise WorkbenchError(f"{self.name} must return a list of ids, not {ids[0]!r}.")
            # Chunks of one document often come back under its id, and count once.
            unique = dict.fromkeys(map(str, ids))
            yield Ranking.of([(doc_id, 1 / rank) for rank, doc_id in enumerate(unique, 1)])

    def check(self, queries: Sequence[Query]) -> list[str]:
        return _check_texts(queries)


def _check_texts(queries: Sequence[Query]) -> list[str]:
    blank = [query.id for query in queries if not query.text.strip()]
    if len(blank) == len(queries):
        raise WorkbenchError(
            f"no judged query has its text: the judgments give only ids, like {blank[0]!r}. "
            "Name a file of queries with those ids in --queries."
        )
    note = "Judged queries with no text, which score 0: {:,}, such as {!r}. Check --queries."
    return [note.format(len(blank), blank[0])] if blank else []
