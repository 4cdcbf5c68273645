"""Which fields of a record hold its query's text, id, notes, tags and answer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from workbench.formats import names
from workbench.formats.document_roles import is_expectation
from workbench.formats.names import KEY, VALUE, alike, best, choices, listed, plain, ranked, words
from workbench.formats.options import ReadOptions
from workbench.formats.records import Table, is_number, text_of
from workbench.formats.roles import (
    GRADES,
    ID_WORDS,
    NOT_ID_WORDS,
    PLURAL_DOCUMENT_WORDS,
    QUERY_WORDS,
    Samples,
    filled,
    is_grade,
)

_NOTES = ("description desc", names.QUERY_NOTE, "narr note notes")
_ANSWERS = (
    "referenceanswer expectedanswer expectedoutput groundtruthanswer goldanswer idealanswer",
    "reference groundtruth",
    "answer",
)


@dataclass(frozen=True)
class QueryRoles:
    """The fields that describe a record's query. "" stands for none."""

    id: str = ""
    text: str = ""
    notes: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    answer: str = ""

    @property
    def fields(self) -> list[str]:
        return [name for name in (self.id, self.text, *self.notes, *self.tags, self.answer) if name]


def query_roles(
    table: Table, fields: Samples, options: ReadOptions, documents: Sequence[str] = ()
) -> QueryRoles:
    """The query's fields. `documents` are the fields that are known to hold documents."""
    single = {
        name: values
        for name, values in fields.items()
        if name not in documents and not any(isinstance(value, list | dict) for value in values)
    }
    # In a row for each pair, `title` and `description` are the document's.
    is_pair = any(plain(name) in f"{names.DOC_ID} {names.ITEM_ID}".split() for name in fields)
    text = _named(fields, options.query_field)
    text = text or _query_text(table, single, fields, is_about_query=not (is_pair and documents))
    others = {name: values for name, values in single.items() if name != text}
    query_id = _named(fields, options.query_id_field)
    query_id = query_id or _query_id(table, others, fields.get(text), documents)
    if KEY in fields and KEY not in (text, query_id):
        # A key is the query's text if it reads like text, and otherwise it is the id.
        keys = fields[KEY]
        is_text = any(" " in key for key in keys) or not any(re.search(r"\d", key) for key in keys)
        if is_text and not text:
            text = KEY
        elif not query_id:
            query_id = KEY
    tiers = [names.QUERY_NOTE] if is_pair else _NOTES
    notes = [name for tier in tiers for name in best(others, [tier])]
    tags = [
        name
        for name in ranked(fields, ["tags tag category categories querytags querycategory"])
        if not is_pair or _describes_query(fields[name], fields.get(query_id or text, []))
    ]
    answers = [name for name in ranked(others, _ANSWERS) if not all(map(is_grade, others[name]))]
    answer = next((name for name in answers if not is_pair or name != "answer"), "")
    return QueryRoles(query_id, text, tuple(notes), tuple(tags), answer)


def query_text(value: object) -> str:
    """A query's text, which may lie within a request such as {"query": {"match": {"f": "tv"}}}."""
    if isinstance(value, list):
        return next(filter(None, map(query_text, value)), "")
    if isinstance(value, dict):
        keys = ranked(value, [*names.QUERY_TEXTS, "must should value text"])
        keys += [key for key in value if key not in ("fields", "type", "size", "_source", "filter")]
        return next(filter(None, (query_text(value[key]) for key in keys)), "")
    return text_of(value).strip()


def is_query_list(name: str) -> bool:
    """Whether the name of a sheet or key says that it holds queries."""
    return bool(words(name.rpartition(".")[2]) & QUERY_WORDS)


def could_be_queries(table: Table, fields: Samples) -> list[str]:
    """The fields worth offering as the one with the query, the wordiest first."""
    if table.others and len(table.sample) == 1:
        return []  # these describe a whole file
    texts = {name: filled(values) for name, values in fields.items() if not words(name) & ID_WORDS}
    found = [
        name
        for name, values in texts.items()
        if values and all(isinstance(value, str) and not is_grade(value) for value in values)
    ]
    return sorted(found, key=lambda name: -sum(text.count(" ") for text in texts[name]))


def _named(fields: Samples, wanted: str | None) -> str:
    """The field that the user named, if this input has it. The option serves several inputs."""
    return next(iter(alike(fields, wanted)), "") if wanted else ""


def _query_text(table: Table, single: Samples, fields: Samples, *, is_about_query: bool) -> str:
    def is_text(name: str) -> bool:
        # `query_1` is a query's id, used as a key.
        is_other = words(name) & (ID_WORDS | NOT_ID_WORDS - {"text"}) or name[-1].isdigit()
        return not is_other and not all(map(is_number, single[name]))

    def asks(name: str) -> bool:
        questions = sum(text_of(value).endswith(("?", "？")) for value in single[name])
        return questions > max(len(single[name]) / 2, 1)

    objects = [name for name in fields if any(isinstance(v, dict) for v in fields[name])]
    attempts = [
        best(single, names.QUERY_TEXTS),
        ranked(single, names.QUERY_TEXTS)[:1],
        best(single, ["text", "title"]) if is_about_query else [],
        [name for name in single if words(name) & {"query", "question"} and is_text(name)],
        best(objects, ["query", "params placeholders", "request"]),
        [VALUE] if VALUE in single else [],
        [name for name in single if name != KEY and asks(name)][:1],
    ]
    return _only(table, next(filter(None, attempts), []), fields, "query", "--query-field")


def _query_id(
    table: Table, others: Samples, texts: list[Any] | None, documents: Sequence[str]
) -> str:
    if found := best(others, [names.QUERY_ID]):
        return _only(table, found, others, "query's id", "--query-id-field")
    for name in best(others, ["id", "num number"])[:1] + best(others, ["topic"])[:1]:
        if _is_query_id(name, others, texts, documents):
            return name
    return ""


def _is_query_id(
    name: str, others: Samples, texts: list[Any] | None, documents: Sequence[str]
) -> bool:
    """Whether `id` or `topic` is the query's. It may also number the rows, or be a document's."""
    values = others[name]
    is_topic = plain(name) == "topic"
    if not documents:
        return not is_topic and bool(filled(values))
    if not texts:
        return True
    follows_text = _describes_query(values, texts)
    if is_topic:
        return follows_text and _describes_query(texts, values) and all(map(is_number, values))
    if any(words(field) & PLURAL_DOCUMENT_WORDS for field in documents):
        return True  # a row lists all of a query's documents
    is_graded_pair = best(others, [GRADES, "score"]) and not any(map(is_expectation, documents))
    return follows_text and not is_graded_pair


def _describes_query(values: list[Any], queries: list[Any]) -> bool:
    """Whether all the rows of a query have the same value."""
    keys = list(map(text_of, queries))
    return len(set(zip(keys, map(text_of, values), strict=False))) == len(set(keys))


def _only(table: Table, found: list[str], fields: Samples, role: str, option: str) -> str:
    if any(fields[name] != fields[found[0]] and plain(name) != plain(found[0]) for name in found):
        raise table.error(
            f"cannot tell which of {listed(found)} is the {role}. Add {choices(option, found)}."
        )
    return found[0] if found else ""
