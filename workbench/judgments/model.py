"""Queries and their judgments. The records are immutable, so threads can share them.

To store something new about a judgment, a query or a whole set, add a field with a default to its
record. Reading, validation, saving, undo and merging work from the fields, and list none of them.
A field may hold text, a number, a boolean, a tuple, or a frozen dataclass of these.
"""

import hashlib
import re
import unicodedata
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cache
from typing import Any

_STRUCTURE = ("target", "grade", "id", "grades", "details", "unknown", "queries")


@dataclass(frozen=True)
class Anchor:
    """Enough of a stretch of text to find it again. `passages.anchors` makes and reads these."""

    opening: str  # its first words, or all of them if they are few
    length: int  # in characters other than white space
    digest: str
    closing: str = ""
    before: str = ""  # digests of the text around it
    after: str = ""
    occurrence: int = 1  # which it is, where its document has the same words several times
    occurrences: int = 1
    others: str = ""  # digests of the text around the other occurrences, if they are few


@dataclass(frozen=True)
class Judgment:
    """How relevant one target is to a query, who said so, and why."""

    target: str  # the id of the document or passage, as a run names it
    grade: float
    fingerprint: str = ""  # of the text that was judged
    note: str = ""
    judge: str = ""  # where it is not the file's judge
    model: bool | None = None  # where it differs from the file's
    prompt: str = ""  # a digest of the request that a model answered
    anchor: Anchor | None = None  # for a stretch of text that was judged here
    marked: bool = False  # whether the judge chose the stretch, and was not given it as a passage
    quote: str = ""  # the text itself, where a golden set gave that in place of an id
    copies: tuple[str, ...] = ()  # the other places of a quote, once it has been found
    replaced: str = ""  # the grade of another judge that this took the place of, as `judge=grade`


@dataclass(frozen=True)
class Query:
    """A query and its judgments. A target that is not listed is unjudged.

    Most judgments are only a grade, and the evaluator wants no more. So they are stored as
    `grades`, with the other attributes of those that have any in `details`. Read and write them as
    records, through `judgment` and `with_judgments`.
    """

    id: str
    text: str = ""
    note: str = ""
    grades: Mapping[str, float] = field(default_factory=dict)
    details: Mapping[str, Mapping[str, Any]] = field(default_factory=dict, kw_only=True)
    tags: tuple[str, ...] = field(default=(), kw_only=True)
    answer: str = field(default="", kw_only=True)  # a reference answer, to show to the judge
    # Where the file extends another: the grades of that file which do not count.
    cleared: tuple[str, ...] = field(default=(), kw_only=True)
    # Keys that people or other tools wrote in the query's table.
    unknown: Mapping[str, Any] = field(default_factory=dict, kw_only=True, compare=False)

    def judgment(self, target: str) -> Judgment | None:
        """The judgment of a target, or None if it is unjudged."""
        if target not in self.grades:
            return None
        return Judgment(target, self.grades[target], **self.details.get(target, {}))

    def judgments(self) -> list[Judgment]:
        return [
            Judgment(target, grade, **self.details.get(target, {}))
            for target, grade in self.grades.items()
        ]

    def with_judgments(self, judgments: Iterable[Judgment]) -> "Query":
        """This query with judgments added, each in place of any other of the same target."""
        grades = dict(self.grades)
        details = dict(self.details)
        for judgment in judgments:
            grades[judgment.target] = judgment.grade
            if given := attributes(judgment):
                details[judgment.target] = given
            else:
                details.pop(judgment.target, None)
        return replace(self, grades=grades, details=details)

    def without(self, targets: Iterable[str]) -> "Query":
        """This query with these targets unjudged."""
        grades = dict(self.grades)
        details = dict(self.details)
        for target in targets:
            grades.pop(target, None)
            details.pop(target, None)
        return replace(self, grades=grades, details=details)

    def graded(self, target: str, grade: float | None, **details: Any) -> "Query":
        """This query with one grade set, or cleared by None. `details` are a Judgment's fields."""
        if grade is None:
            return self.without([target])
        return self.with_judgments([Judgment(target, grade, **details)])

    def ungraded(self) -> "Query":
        """This query with its attributes, and no judgments."""
        return replace(self, grades={}, details={})


@dataclass(frozen=True)
class Judgments:
    """A set of queries by id, in the order of their file.

    `complete` says that the set lists all that is relevant, so an unlisted document may be taken
    as irrelevant. Unless it is given, `looks_complete` decides it when the set is made, and it
    then stays as it is when grades are added.
    """

    queries: Mapping[str, Query] = field(default_factory=dict)
    judge: str = ""
    model: bool = False
    complete: bool | None = None
    prompt: str = ""  # the instructions that a model was given
    # Paths start from the folder of the file.
    corpus: str = ""  # whose documents are graded
    extends: str = ""  # a file of another format, whose grades these are changes to

    def __post_init__(self) -> None:
        if self.complete is None:
            object.__setattr__(self, "complete", looks_complete(self.queries.values()))

    @property
    def judged(self) -> list[Query]:
        """The queries that have a grade. Only these are measured."""
        return [query for query in self.queries.values() if query.grades]

    def by_model(self, query: Query, target: str) -> bool:
        """Whether a model gave this grade."""
        return bool(query.details.get(target, {}).get("model", self.model))

    def judge_of(self, query: Query, target: str) -> str:
        """Who gave this grade, or "" if the file does not say."""
        return str(query.details.get(target, {}).get("judge", self.judge))


def looks_complete(queries: Iterable[Query]) -> bool:
    """Whether there are imported grades, all above 0, as in a list of all that is relevant.

    A grade with a fingerprint was given here, to a search result, and says nothing of the rest.
    """
    found = False
    for query in queries:
        grades: Iterable[float] = query.grades.values()
        if query.details:
            grades = [
                grade
                for target, grade in query.grades.items()
                if "fingerprint" not in query.details.get(target, ())
            ]
        lowest = min(grades, default=None)
        if lowest is not None and lowest <= 0:
            return False
        found = found or lowest is not None
    return found


@cache
def attribute_defaults(record_type: type) -> dict[str, Any]:
    """The fields that describe a record, as opposed to its id and its grades."""
    return {f.name: f.default for f in fields(record_type) if f.name not in _STRUCTURE}


def attributes(record: Judgment | Query | Judgments) -> dict[str, Any]:
    """The attributes of a record that differ from their defaults."""
    record_type: type = type(record)
    defaults = attribute_defaults(record_type).items()
    return {name: value for name, unset in defaults if (value := getattr(record, name)) != unset}


def query_key(text: str) -> str:
    """What two typings of the same query have in common."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def new_query_id(text: str, taken: Container[str] = ()) -> str:
    """An id made from the text, so two judges get the same one only for the same query."""
    key = query_key(text)
    slug = "-".join(re.findall("[a-z0-9]+", key))[:24].strip("-") or "q"
    while True:
        digest = hashlib.sha256(key.encode(errors="replace")).hexdigest()
        query_id = f"{slug}-{digest[:8]}"
        if query_id not in taken:
            return query_id
        key = digest
