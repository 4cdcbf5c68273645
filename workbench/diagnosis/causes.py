"""Telling why one query fails."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import Enum
from math import inf

from workbench.evaluation.systems.setting import SettingSystem
from workbench.judgments.model import Query
from workbench.passages.grades import on_results
from workbench.passages.span import document_of
from workbench.ranking.explanation import Explanation, Product
from workbench.settings.parameters import PARAMETERS
from workbench.tuning.documents import by_words_alone, on_documents
from workbench.tuning.stop_words import best_documents

FUZZY = 0.5  # the weight at which a corrected word is tried


class Cause(Enum):
    """Why a query fails. The value is its name in JSON."""

    LEFT_OUT = "left_out"
    FIELD = "unsearched_field"
    SPELLING = "spelling"
    EXTRA_WORD = "extra_word"
    VOCABULARY = "no_common_word"
    OUTRANKED = "outranked"
    UNJUDGED = "unjudged"
    GONE = "gone"


@dataclass(frozen=True)
class Finding:
    """A failing query, its cause, and the fields or words that show it."""

    query: Query
    value: float
    cause: Cause
    evidence: tuple[str, ...] = ()


class Examiner:
    """Looks at the relevant documents that a query ranks too low, and at those above them."""

    def __init__(self, system: SettingSystem, extra_words: Collection[str], complete: bool) -> None:
        system = by_words_alone(system)
        self._system = system
        self._extra_words = extra_words
        self._complete = complete
        collection = system.collection
        searched = system.setting.searched
        self._unsearched = [name for name in collection.subjects("fields") if name not in searched]
        self._all_fields = system.changed({f"fields.{name}": 1 for name in self._unsearched})
        can_correct = (
            collection.backend in PARAMETERS["fuzzy"].backends and not system.setting.fuzzy
        )
        self._correcting = self._all_fields.changed({"fuzzy": FUZZY}) if can_correct else None

    def cause(self, query: Query, top: Sequence[str]) -> tuple[Cause, tuple[str, ...]]:
        """The first cause that fits, with its evidence."""
        judged = on_results(query, top).grades
        unjudged = [result_id not in judged for result_id in top]
        query = on_documents(query)
        top = [document_of(result_id) for result_id in top]
        absent = self._system.collection.absent(query.grades)
        relevant = [doc_id for doc_id in query.grades if query.grades[doc_id] > 0]
        if 2 * len(absent.intersection(relevant)) > len(relevant):
            return Cause.GONE, ()
        present = [doc_id for doc_id in relevant if doc_id not in absent]
        # If the documents are well placed, it is their passages that are not.
        too_low = best_documents(query, _too_low(query, top, present) or present)
        explained = self._system.explain(query, too_low)
        if levers := self._levers_leaving_out(explained):
            return Cause.LEFT_OUT, levers
        # Other fields can help only a document that lacks a word.
        lacks_words = any(why.missing for why in explained)
        if lacks_words and (fields := self._fields_with_lacking_words(query, too_low, explained)):
            return Cause.FIELD, fields
        if words := self._misspelt(query, too_low):
            return Cause.SPELLING, words
        if not any(why.terms for why in explained):
            return Cause.VOCABULARY, ()
        lacked = set.intersection(*(set(why.missing) for why in explained))
        if words := self._extra(query, lacked):
            return Cause.EXTRA_WORD, words
        lowest = max(top.index(doc_id) if doc_id in top else len(top) for doc_id in too_low)
        if not self._complete and 2 * sum(unjudged[:lowest]) > lowest:
            return Cause.UNJUDGED, ()
        return Cause.OUTRANKED, ()

    def _levers_leaving_out(self, explained: Sequence[Explanation]) -> tuple[str, ...]:
        """The conditions, such as a filter, that at least half the documents match but fail."""
        documents = Counter[str]()
        for why in explained:
            if why.terms and isinstance(why.tree, Product):
                documents.update(node.label for node in why.tree.parts[1:] if not node.score)
        keys = self._system.setting.values
        return tuple(key for key in keys if 2 * documents[key] >= len(explained))

    def _fields_with_lacking_words(
        self, query: Query, doc_ids: list[str], narrow: Sequence[Explanation]
    ) -> tuple[str, ...]:
        """The unsearched fields where at least half the documents have a word that they lack."""
        if not self._unsearched:
            return ()
        documents = Counter[str]()
        for before, after in zip(narrow, self._all_fields.explain(query, doc_ids), strict=True):
            gained = [term for term in after.terms if term.term in before.missing]
            documents.update({name for term in gained for name in term.fields})
        return tuple(name for name in self._unsearched if 2 * documents[name] >= len(doc_ids))

    def _misspelt(self, query: Query, doc_ids: list[str]) -> tuple[str, ...]:
        """The words that no document has, if correcting them finds more of these documents."""
        words = self._all_fields.ranker().words(query.text)
        unknown = tuple(query.text[w.start : w.end] for w in words if w.term and w.df == 0)
        if not (unknown and self._correcting):
            return ()
        before = self._all_fields.explain(query, doc_ids)
        after = self._correcting.explain(query, doc_ids)
        gains = (new.score > old.score for old, new in zip(before, after, strict=True))
        return unknown if any(gains) else ()

    def _extra(self, query: Query, lacked: set[str]) -> tuple[str, ...]:
        ranker = self._system.ranker()
        terms = {word.term for word in ranker.words(query.text)} & lacked
        return tuple(w for w in self._extra_words if terms.intersection(ranker.analyzer.terms(w)))


def _too_low(query: Query, top: Sequence[str], relevant: Sequence[str]) -> list[str]:
    """The relevant documents that are not in the top, or are below a worse one."""
    well_placed = set()
    least_above = inf
    for doc_id in top:
        grade = query.grades.get(doc_id, 0)
        if grade <= least_above:
            well_placed.add(doc_id)
            least_above = grade
    return [doc_id for doc_id in relevant if doc_id not in well_placed]
