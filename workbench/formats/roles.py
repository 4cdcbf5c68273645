"""What is needed to tell the role of a field: the usual names, and the shapes of values.

A field's name suggests a role, and its values must look the part. `query_roles` finds the query by
these means, and `document_roles` the documents.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from workbench.formats import names
from workbench.formats.names import (
    best,
    first_of,
    words,
)
from workbench.formats.records import Record, Table, is_number, text_of

Samples = dict[str, list[Any]]  # the values in a sample of records, by the field's name

GRADES = "grade rating relevance relevancy rel label judgment judgement gain relevant isrelevant"
SCORES = ("score similarity", "distance")
RANKS = ("rank ranking", "position docposition pos")
JUDGES = "judge rater annotator assessor useremail judgedby annotatorid raterid judgeid"
YES_OR_NO = {"true": 1, "yes": 1, "relevant": 1, "false": 0, "no": 0, "irrelevant": 0}
YES_OR_NO |= {"not relevant": 0, "not_relevant": 0, "non-relevant": 0}

_SAMPLE_ROWS = 2000
_ITEM_IDS = ("chunkid", names.DOC_ID, "id", names.ITEM_ID, "doc document", *names.SOURCES, "key")


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# The words that make up names such as `expected_doc_ids` and `retrievedChunks`.
RELEVANT_WORDS = word_set(
    "relevant relevants expected expect gold golden truth gt positive positives pos correct target "
    "targets qrels reference references supporting evidence true ideal"
)
GRADE_WORDS = word_set(
    "relevance relevances grades ratings judgments judgements labels graded rels"
)
RETRIEVED_WORDS = word_set(
    "results result retrieved ranking rankings ranked hits predicted predictions returned top "
    "topk run matches"
)
LEVEL_WORDS = word_set(
    "highly partially somewhat marginally most less also primary secondary ground k"
)
ID_WORDS = word_set("id ids uid uuid uuids pids docids")
DOCUMENT_WORDS = word_set(
    "doc document chunk passage source file filename path url uri product item slug"
)
PLURAL_DOCUMENT_WORDS = frozenset(
    f"{word}s" for word in (*DOCUMENT_WORDS, "id", "uuid", "pid", "docid")
)
NOT_RELEVANT_WORDS = word_set(
    "not non negative negatives neg irrelevant forbidden excluded exclude distractor distractors "
    "unjudged judged"
)
NOT_ID_WORDS = word_set(
    "answer answers keyword keywords terms text texts snippet snippets quote quotes phrases "
    "substrings contains facts count num n min max type types page pages score scores "
    "metrics"
)
QUERY_WORDS = word_set("query queries question questions topic topics")


@dataclass(frozen=True)
class ItemRoles:
    """The fields of an object that stands for one document, in a query's list of them."""

    id: str
    grade: str
    score: str
    rank: str
    judge: str


def flattened(record: Record, prefix: str = "") -> dict[str, Any]:
    """The record, and also the fields of its nested objects under names like `metadata.source`."""
    fields = {}
    for key, value in record.items():
        name = f"{prefix}{key}"
        fields[name] = value
        is_nested = isinstance(value, dict) and name.count(".") < 3
        if is_nested and not (is_map_of_ids(value) or is_map_of_grades(value)):
            fields |= flattened(value, f"{name}.")
    return fields


def sample_fields(table: Table) -> Samples:
    rows = [flattened(row) for row in table.sample[:_SAMPLE_ROWS]]
    keys = islice(dict.fromkeys(chain.from_iterable(rows)), 500)
    return {key: [row.get(key) for row in rows] for key in keys}


def filled(values: Iterable[Any]) -> list[Any]:
    return [value for value in values if value not in (None, "", [], {}, "[]") and value == value]


def is_grade(value: object) -> bool:
    return is_number(value) or text_of(value).strip().lower() in YES_OR_NO


def is_map_of_ids(value: Record) -> bool:
    """Whether an object is like {"a": 2} or {"a": {"gain": 2}}, and has no fields of its own."""
    if best(islice(value, 30), [names.DOC_ID, names.ITEM_ID, names.QUERY_ID, "id"]):
        return False
    entries = filled(islice(value.values(), 20))
    graded = [GRADES, *SCORES, *RANKS]
    return all(best(v, graded) if isinstance(v, dict) else is_grade(v) for v in entries)


def is_map_of_grades(value: Record) -> bool:
    """Whether an object lists ids under their grades, as in {"3": ["a"], "1": ["b"]}."""
    return all(is_number(key) and isinstance(ids, list) for key, ids in value.items())


@lru_cache(maxsize=256)
def item_roles(keys: tuple[str, ...]) -> ItemRoles:
    """The roles in an object with these keys. A usual name beats one that only holds the word."""
    grade_words = word_set(GRADES)
    grades = [key for key in keys if words(key) & grade_words and not names.is_id(key)]
    # MS MARCO lists all of a query's passages, and marks some with `is_selected`.
    flag_words = RELEVANT_WORDS | {"selected"}
    grades += [key for key in keys if "is" in words(key) and words(key) & flag_words]
    scores = [key for key in keys if "score" in words(key)]
    return ItemRoles(
        id=first_of(keys, *_ITEM_IDS) or next(filter(names.is_id, keys), ""),
        grade=first_of(keys, GRADES, "score") or next(iter(grades), ""),
        score=first_of(keys, *SCORES) or next(iter(scores), ""),
        rank=first_of(keys, *RANKS),
        judge=first_of(keys, JUDGES),
    )
