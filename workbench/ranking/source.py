"""What the rest of the workbench asks of a corpus, wherever it is kept."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from workbench.arrays import Floats
from workbench.bm25 import FORMULAS
from workbench.errors import WorkbenchError
from workbench.index.analysis import Analyzer
from workbench.ranking.candidates import Candidates
from workbench.ranking.document import Document
from workbench.ranking.explanation import Explanation
from workbench.settings.setting import Region, Setting

MAX_QUERY_CHARACTERS = 50_000


class Word(NamedTuple):
    """A word of a query."""

    start: int
    end: int
    term: str  # empty for a stop word
    df: int | None  # None where the source cannot say


class Ranking:
    """Results, best first. Ids are looked up only if they are asked for."""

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

    def pairs(self) -> list[tuple[str, float]]:
        return list(zip(self.doc_ids, self.scores.tolist(), strict=True))

    def __len__(self) -> int:
        return len(self.scores)


class Source(ABC):
    """Turns queries into candidates, and serves their documents. Threads may share one."""

    name: str
    size: int
    fields: tuple[str, ...]
    analyzer: Analyzer  # finds the words to highlight
    default: Setting = Setting()
    rankers: Sequence[str] = tuple(FORMULAS)
    remote = False  # whether a call can wait on a network

    @property
    @abstractmethod
    def fingerprint(self) -> str:
        """A digest of the corpus's content, for reports."""

    @abstractmethod
    def candidates(self, texts: Sequence[str], region: Region, depth: int) -> Iterator[Candidates]:
        """For consecutive groups of queries, what is in the top `depth` anywhere in `region`."""

    @abstractmethod
    def explain(self, text: str, setting: Setting, doc_ids: Sequence[str]) -> list[Explanation]:
        """Explain any documents of the corpus, whether they are results or not."""

    @abstractmethod
    def documents(self, doc_ids: Iterable[str]) -> dict[str, Document]:
        """Those of the documents that the corpus has."""

    def document(self, doc_id: str) -> Document | None:
        return self.documents([doc_id]).get(doc_id)

    def absent(self, doc_ids: Iterable[str]) -> set[str]:
        wanted = set(doc_ids)
        return wanted - self.documents(wanted).keys()

    def scan(self) -> Iterator[Document]:
        """Every document, where reading them all is reasonable."""
        return iter(())

    def words(self, text: str) -> list[Word]:
        return [Word(*token, None) for token in self.analyzer.tokens(text)]

    def caveats(self, texts: Iterable[str]) -> list[str]:
        """What the user should know of the results so far for these queries."""
        return []

    def stale(self) -> bool:
        """Whether the corpus has changed since it was opened."""
        return False

    def applying(self, setting: Setting) -> list[str]:
        """What the user would have to do for the source itself to rank by this setting."""
        return []

    def rankings(self, texts: Sequence[str], setting: Setting, depth: int) -> Iterator[Ranking]:
        for candidates in self.candidates(texts, Region.at(setting), depth):
            scores = candidates.scores(setting)
            order, starts = candidates.top(scores, depth)
            for start, end in pairwise(starts.tolist()):
                cells = order[start : min(end, start + depth)]
                yield Ranking(scores[cells], partial(candidates.doc_ids, cells))

    def rank(self, text: str, setting: Setting, depth: int) -> Ranking:
        return next(self.rankings([text], setting, depth))


def checked_query(text: str) -> str:
    if len(text) > MAX_QUERY_CHARACTERS:
        raise WorkbenchError(
            f"the query {text[:30]!r}… has {len(text):,} characters; "
            f"the limit is {MAX_QUERY_CHARACTERS:,}."
        )
    return text
