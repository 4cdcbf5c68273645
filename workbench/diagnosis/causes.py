"""Telling why one query fails."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import Enum

from workbench.evaluation.systems import SettingSystem
from workbench.judgments.model import Query
from workbench.settings.parameters import PARAMETERS
from workbench.tuning.stop_words import best_documents

FUZZY = 0.5  # the weight at which a corrected word is tried


class Cause(Enum):
    """Why a query fails. The value is its name in JSON."""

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
        too_low = self._too_low(query, top)
        if not too_low:
            return Cause.GONE, ()
        if fields := self._fields_with_lacking_words(query, too_low):
            return Cause.FIELD, fields
        if words := self._misspelt(query, too_low):
            return Cause.SPELLING, words
        explained = self._system.explain(query, too_low)
        if not any(why.terms for why in explained):
            return Cause.VOCABULARY, ()
        lacked = set.intersection(*(set(why.missing) for why in explained))
        if words := self._extra(query, lacked):
            return Cause.EXTRA_WORD, words
        unjudged = sum(doc_id not in query.grades for doc_id in self._above(query, top, too_low))
        if not self._complete and 2 * unjudged > len(self._above(query, top, too_low)):
            return Cause.UNJUDGED, ()
        return Cause.OUTRANKED, ()

    def _too_low(self, query: Query, top: Sequence[str]) -> list[str]:
        """The best of the relevant documents that are not in the top, or are below a worse one."""
        well_placed = set()
        least_above = float("inf")
        for doc_id in top:
            grade = query.grades.get(doc_id, 0)
            if grade <= least_above:
                well_placed.add(doc_id)
                least_above = grade
        others = [doc_id for doc_id in query.grades if doc_id not in well_placed]
        absent = self._system.ranker().collection.absent(others)
        return best_documents(query, (doc_id for doc_id in others if doc_id not in absent))

    def _above(self, query: Query, top: Sequence[str], too_low: Sequence[str]) -> list[str]:
        """The results that are not known to be relevant, above the last that is too low."""
        ranks = [top.index(doc_id) if doc_id in top else len(top) for doc_id in too_low]
        return [doc_id for doc_id in top[: max(ranks)] if query.grades.get(doc_id, 0) < 1]

    def _fields_with_lacking_words(self, query: Query, doc_ids: list[str]) -> tuple[str, ...]:
        """The unsearched fields where at least half the documents have a word that they lack."""
        if not self._unsearched:
            return ()
        documents = Counter[str]()
        narrow = self._system.explain(query, doc_ids)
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
