"""One search, ready to show. Making and loading a view is slow, and is left to jobs."""

import time
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from workbench.evaluation.measuring.measures import DEPTH
from workbench.evaluation.systems.setting import SettingSystem
from workbench.evaluation.systems.system import System
from workbench.judgments.model import Query
from workbench.ranking.document import Document
from workbench.ranking.explanation import Explanation
from workbench.ranking.ranker import Ranker, Ranking, Word, checked_query, looks_like_syntax
from workbench.session.highlights import Marked, marks, snippet

_NOTHING = Ranking.of([])


@dataclass(frozen=True)
class Search:
    """All that a view depends on. Grades are not part of it."""

    text: str
    query_id: str
    own_text: str  # the query's, which differs from `text` while finding more for it
    tuned: SettingSystem  # the setting, even while a run file ranks
    system: System
    reference: System  # what moves are counted from
    depth: int = DEPTH
    files: Hashable = ()  # the versions of the files that the systems read
    own_answer: bool = False  # whether a document with the query's id is judged relevant to it

    @property
    def query(self) -> Query:
        return self.query_for(self.text)

    def query_for(self, text: str) -> Query:
        """A query finds itself only if it is its own answer, so that one grade goes along."""
        return Query(self.query_id, text, grades={self.query_id: 1} if self.own_answer else {})


@dataclass(frozen=True)
class Preview:
    """A document as the list of results shows it."""

    document: Document
    title: Marked
    snippet: Marked


@dataclass(frozen=True, eq=False)
class View:
    """A search's results. Their documents and explanations are added as they come on screen."""

    search: Search
    ranker: Ranker  # the setting's, which finds the words to highlight
    words: Sequence[Word] = ()
    ranking: Ranking = _NOTHING
    own: Ranking = _NOTHING  # the ranking that is measured
    reference: Ranking = _NOTHING
    seconds: float = 0
    caveats: Sequence[str] = ()
    previews: dict[str, Preview | None] = field(default_factory=dict)  # None: not in the corpus
    explanations: dict[str, Explanation | None] = field(default_factory=dict)

    @classmethod
    def of(cls, search: Search, last: "View") -> "View":
        """Takes from the last view what a change of setting leaves as it was."""

        def rank(system: System, text: str) -> Ranking:
            if not text.strip():
                return _NOTHING
            return next(system.rankings([search.query_for(text)], search.depth))

        ranker = search.tuned.ranker()
        words = ranker.words(checked_query(search.text))
        start = time.perf_counter()
        ranking = rank(search.system, search.text)
        seconds = time.perf_counter() - start

        only_system_changed = (
            replace(last.search, tuned=search.tuned, system=search.system) == search
        )
        if search.reference == search.system:
            reference = ranking
        elif only_system_changed and last.words:
            reference = last.reference
        else:
            reference = rank(search.reference, search.text)
        own = ranking if search.own_text == search.text else rank(search.system, search.own_text)

        caveats = ranker.caveats([search.query])
        if looks_like_syntax(search.text):
            caveats = ["Searched as plain words.", *caveats]
        same_highlights = last.words == words and last.ranker is ranker
        previews = last.previews if same_highlights else {}
        return cls(search, ranker, words, ranking, own, reference, seconds, caveats, previews)

    @cached_property
    def terms(self) -> dict[str, int]:
        """The query's terms, numbered in order. A synonym or a correction has its word's number."""
        own = dict.fromkeys(word.term for word in self.words if word.term)
        numbers = {term: number for number, term in enumerate(own)}
        for word in self.words:
            for term in word.searched_as:
                numbers.setdefault(term, numbers.get(word.term, len(own)))
        return numbers

    @property
    def why_empty(self) -> str:
        system = self.search.system
        if not self.search.text.strip():
            return "Type a query. Results appear as you type."
        if not system.tunable:
            return f"{system.name} has no results for this query."
        if (setting := system.tunable.setting).fuse and setting.alpha == 1:
            return "The second ranking has no results for this query."
        if not self.words:
            return "The query has no words to search for."
        if not self.terms:
            return "The query has only stop words, which are not indexed."
        if any(word.df for word in self.words):
            return "Some documents hold these words, but the setting leaves them all out."
        return "No document holds any of these words."

    def load(self, doc_ids: Sequence[str]) -> None:
        """Fetch and explain these documents, unless that has been done."""
        new = [doc_id for doc_id in doc_ids if doc_id not in self.explanations]
        if unread := [doc_id for doc_id in new if doc_id not in self.previews]:
            documents = self.ranker.collection.documents(unread)
            for doc_id in unread:
                document = documents.get(doc_id)
                self.previews[doc_id] = self._preview(document) if document else None
        explained = self.explain([doc_id for doc_id in new if self.previews[doc_id]])
        self.explanations.update({doc_id: explained.get(doc_id) for doc_id in new})

    def explain(self, doc_ids: Sequence[str]) -> dict[str, Explanation]:
        """Only the system that ranked can say why, and a run file or a function cannot."""
        system = self.search.system.tunable
        if not (system and self.search.text.strip() and doc_ids):
            return {}
        return {one.doc_id: one for one in system.explain(self.search.query, doc_ids)}

    def marked(self, text: str) -> Marked:
        return text, marks(self.ranker.analyzer, text, self.terms)

    def _preview(self, document: Document) -> Preview:
        line = snippet(self.ranker.analyzer, document, self.terms)
        return Preview(document, self.marked(document.title), line)
