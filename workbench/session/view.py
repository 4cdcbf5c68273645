"""One search, ready to show. Everything here may be slow, and runs off the screen's thread."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from workbench.errors import WorkbenchError
from workbench.evaluation.measures import DEPTH
from workbench.evaluation.systems import Ranker, System
from workbench.index.analysis import Token
from workbench.judgments.model import Query
from workbench.ranking.document import Document
from workbench.ranking.explanation import Explanation
from workbench.ranking.source import Ranking, Word, checked_query
from workbench.session.highlights import marks, snippet

Marked = tuple[str, Sequence[Token]]
_NOTHING = Ranking.of([])


@dataclass(frozen=True)
class Search:
    """All that a view depends on. Grades are not part of it."""

    text: str
    query_id: str
    own_text: str  # the query's, which differs from `text` while finding more for it
    ranker: Ranker  # explains, even when a run file ranks
    system: System
    reference: System  # what moves are counted from
    depth: int = DEPTH


@dataclass(frozen=True)
class Passage:
    document: Document
    title: Marked
    snippet: Marked


@dataclass(frozen=True)
class View:
    search: Search
    words: Sequence[Word] = ()
    ranking: Ranking = _NOTHING
    own: Ranking = _NOTHING  # the ranking that is measured
    reference: Ranking = _NOTHING
    seconds: float = 0
    error: str = ""
    caveats: Sequence[str] = ()
    passages: dict[str, Passage | None] = field(default_factory=dict)  # None: not in the corpus
    explanations: dict[str, Explanation | None] = field(default_factory=dict)

    @classmethod
    def of(cls, search: Search, last: "View") -> "View":
        """Takes from the last view what a change of setting leaves as it was."""
        source, old = search.ranker.source, last.search

        def rank(system: System, text: str) -> Ranking:
            if not text.strip():
                return _NOTHING
            return next(system.rankings([Query(search.query_id, text)], search.depth))

        try:
            words = source.words(checked_query(search.text))
            start = time.perf_counter()
            ranking = rank(search.system, search.text)
            seconds = time.perf_counter() - start
            if search.reference == search.system:
                reference = ranking
            elif replace(old, ranker=search.ranker, system=search.system) == search and last.words:
                reference = last.reference
            else:
                reference = rank(search.reference, search.text)
            own = (
                rank(search.system, search.own_text) if search.own_text != search.text else ranking
            )
        except WorkbenchError as error:
            return cls(search, error=str(error))
        same = old.text == search.text and old.ranker.source is source
        caveats = source.caveats([search.text])
        passages = last.passages if same else {}
        return cls(search, words, ranking, own, reference, seconds, "", caveats, passages)

    @cached_property
    def terms(self) -> dict[str, int]:
        """The query's terms, numbered in order."""
        terms = dict.fromkeys(word.term for word in self.words if word.term)
        return {term: number for number, term in enumerate(terms)}

    @property
    def why_empty(self) -> str:
        if self.error:
            return self.error
        if not self.search.text.strip():
            return "Type a query. Results appear as you type."
        if not isinstance(self.search.system, Ranker):
            return f"{self.search.system.name} has no results for this query."
        if not self.words:
            return "The query has no words to search for."
        if not self.terms:
            return "The query has only stop words, which are not indexed."
        return "No document holds any of these words."

    def load(self, doc_ids: Sequence[str]) -> None:
        """Fetch and explain these documents, unless that has been done."""
        if not (new := [doc_id for doc_id in doc_ids if doc_id not in self.explanations]):
            return
        ranker = self.search.ranker
        unread = [doc_id for doc_id in new if doc_id not in self.passages]
        documents = ranker.source.documents(unread)
        for doc_id in unread:
            self.passages[doc_id] = (
                self._passage(documents[doc_id]) if doc_id in documents else None
            )
        present = [doc_id for doc_id in new if self.passages[doc_id] and self.words]
        explained = ranker.source.explain(self.search.text, ranker.setting, present)
        self.explanations.update({**dict.fromkeys(new), **{e.doc_id: e for e in explained}})

    def marked(self, text: str) -> Marked:
        return text, marks(self.search.ranker.source.analyzer, text, self.terms)

    def _passage(self, document: Document) -> Passage:
        line = snippet(self.search.ranker.source.analyzer, document.body, self.terms)
        return Passage(document, self.marked(document.title), self.marked(line))
