"""What every ranker can do: find candidates for queries, and explain a document's score."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from workbench.arrays import Floats
from workbench.errors import WorkbenchError
from workbench.index.analysis import Analyzer
from workbench.judgments.model import Query
from workbench.ranking.candidates import Candidates
from workbench.settings.parameter import Cost
from workbench.settings.parameters import parameter_of
from workbench.settings.region import Region
from workbench.settings.setting import Setting

if TYPE_CHECKING:
    from workbench.ranking.collection import Collection
    from workbench.ranking.explanation import Explanation

MAX_QUERY_CHARACTERS = 50_000
# What other search boxes read as syntax: field:word, -word, +word, "a phrase", AND, OR and NOT.
_SYNTAX = r'(?:^|\s)(?:[a-z_.]{1,40}:[^\s/]|[-+][^\W\d]|(?:AND|OR|NOT)\s|"[^"]{1,200}")'


class Word(NamedTuple):
    """A word of a query, with its place in the text and the term that it is searched as."""

    start: int
    end: int
    term: str  # empty for a stop word
    df: int | None  # None where the ranker cannot say
    searched_as: tuple[str, ...] = ()  # the terms of its synonyms or its correction, if any


class Ranking:
    """One query's results, best first. Their ids are looked up only if they are asked for."""

    def __init__(self, scores: Floats, doc_ids: Callable[[], list[str]]) -> None:
        self.scores = scores
        self._doc_ids = doc_ids

    @classmethod
    def of(cls, pairs: Sequence[tuple[str, float]]) -> "Ranking":
        return cls(np.array([score for _, score in pairs]), lambda: [i for i, _ in pairs])

    @cached_property
    def doc_ids(self) -> list[str]:
        return self._doc_ids()

    @cached_property
    def ranks(self) -> dict[str, int]:
        return {doc_id: rank for rank, doc_id in enumerate(self.doc_ids, 1)}

    def top(self, depth: int) -> "Ranking":
        return Ranking(self.scores[:depth], lambda: self.doc_ids[:depth])

    def pairs(self) -> list[tuple[str, float]]:
        return list(zip(self.doc_ids, self.scores.tolist(), strict=True))

    def __len__(self) -> int:
        return len(self.scores)


class Ranker(ABC):
    """Ranks a collection's documents under any of the settings that it was built for.

    It holds what is costly to build, such as an index, and takes the other parameters with each
    call. One ranker may wrap another, to fuse or to rerank. Threads may share one.
    """

    collection: "Collection"  # serves the documents that it ranks
    analyzer: Analyzer  # finds the words to highlight

    @abstractmethod
    def candidates(
        self, queries: Sequence[Query], region: Region, depth: int
    ) -> Iterator[Candidates]:
        """For consecutive groups of queries, what is in the top `depth` anywhere in `region`."""

    @abstractmethod
    def explain(
        self, query: Query, setting: Setting, doc_ids: Sequence[str]
    ) -> list["Explanation"]:
        """Explain the scores of any documents of the collection, whether results or not."""

    def shortlist(
        self, queries: Sequence[Query], region: Region, depth: int
    ) -> Iterator[Candidates]:
        """At least the top `depth` at `region.setting`, ready to be scored anywhere in `region`.

        It may be far less than `candidates`, so its rankings elsewhere are only approximate.
        """
        return self.candidates(queries, region, depth)

    def rescores(self, key: str) -> bool:
        """Whether its candidates can follow a change to this key, so that a region may span it."""
        return parameter_of(key).cost is Cost.RESCORE

    def words(self, text: str) -> list[Word]:
        return [Word(*token, None) for token in self.analyzer.tokens(text)]

    def caveats(self, queries: Sequence[Query]) -> list[str]:
        """What the user should know of the results so far for these queries."""
        return []

    def applying(self, setting: Setting) -> list[str]:
        """What the user would have to do for a server to rank by this setting itself."""
        return []

    def rankings(self, queries: Sequence[Query], setting: Setting, depth: int) -> Iterator[Ranking]:
        for candidates in self.candidates(queries, Region(setting), depth):
            scores = candidates.scores(setting)
            order, starts = candidates.top(scores, depth)
            for start, end in pairwise(starts.tolist()):
                cells = order[start : min(end, start + depth)]
                yield Ranking(scores[cells], partial(candidates.doc_ids, cells))

    def rank(self, query: Query, setting: Setting, depth: int) -> Ranking:
        return next(self.rankings([query], setting, depth))


def checked_query(text: str) -> str:
    if len(text) > MAX_QUERY_CHARACTERS:
        raise WorkbenchError(
            f"the query {text[:30]!r}… has {len(text):,} characters; "
            f"the limit is {MAX_QUERY_CHARACTERS:,}."
        )
    return text


def looks_like_syntax(text: str) -> bool:
    """Whether the user may expect operators of a query, which is only ever plain words."""
    return re.search(_SYNTAX, text) is not None
