"""Queries and their grades. The records are immutable, so threads can share them."""

import hashlib
import re
import unicodedata
from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class Detail:
    """What is known of one grade besides its value."""

    fingerprint: str = ""  # of the text that was judged
    note: str = ""
    judge: str = ""  # where it is not the file's judge
    model: bool | None = None  # where it differs from the file's


@dataclass(frozen=True)
class Query:
    """A query and its grades by document id. A document that is not listed is unjudged."""

    id: str
    text: str = ""
    note: str = ""
    grades: Mapping[str, float] = field(default_factory=dict)
    details: Mapping[str, Detail] = field(default_factory=dict)

    def graded(self, doc_id: str, grade: float | None, detail: Detail | None = None) -> "Query":
        """This query with one grade set, or cleared by None."""
        grades, details = dict(self.grades), dict(self.details)
        if grade is None:
            grades.pop(doc_id, None)
        else:
            grades[doc_id] = grade
        if grade is None or detail is None or detail == Detail():
            details.pop(doc_id, None)
        else:
            details[doc_id] = detail
        return replace(self, grades=grades, details=details)


@dataclass(frozen=True)
class Judgments:
    """One judge's queries by id, in the order of their file."""

    queries: Mapping[str, Query] = field(default_factory=dict)
    judge: str = ""
    model: bool = False

    @property
    def judged(self) -> list[Query]:
        """The queries that have a grade. Only these are measured."""
        return [query for query in self.queries.values() if query.grades]

    def by_model(self, query: Query, doc_id: str) -> bool:
        """Whether a model gave this grade."""
        model = query.details.get(doc_id, Detail()).model
        return self.model if model is None else model


def query_key(text: str) -> str:
    """What two typings of the same query have in common."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def new_query_id(text: str, taken: Container[str] = ()) -> str:
    """An id made from the text, so two judges get the same one only for the same query."""
    key = query_key(text)
    slug = "-".join(re.findall("[a-z0-9]+", key))[:24].strip("-") or "q"
    while True:
        digest = hashlib.sha256(key.encode(errors="replace")).hexdigest()
        if (query_id := f"{slug}-{digest[:8]}") not in taken:
            return query_id
        key = digest
