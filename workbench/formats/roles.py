"""Which fields of a record hold its query, its documents, and their grades or scores.

A field's name suggests a role, and its values must look the part. Queries, judgments and runs all
find their roles here.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from itertools import chain, islice
from typing import Any

from workbench.formats import names
from workbench.formats.names import KEY, VALUE, alike, best, choices, listed, plain, ranked, words
from workbench.formats.options import ReadOptions
from workbench.formats.records import Record, Table, is_number, text_of

Fields = dict[str, list[Any]]  # the values in a sample of records, by the field's name

GRADES = "grade rating relevance relevancy rel label judgment judgement gain relevant isrelevant"
SCORES = ("score similarity", "distance")
RANKS = ("rank ranking", "position docposition pos")
JUDGES = "judge rater annotator assessor useremail judgedby annotatorid raterid judgeid"
YES_OR_NO = {"true": 1, "yes": 1, "relevant": 1, "false": 0, "no": 0, "irrelevant": 0}
YES_OR_NO |= {"not relevant": 0, "not_relevant": 0, "non-relevant": 0}

_SAMPLE_ROWS = 2000
_ANSWERS = (
    "referenceanswer expectedanswer expectedoutput groundtruthanswer goldanswer idealanswer",
    "reference groundtruth",
    "answer",
)
_ITEM_IDS = ("chunkid", names.DOC_ID, "id", names.ITEM_ID, "doc document", *names.SOURCES, "key")


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# The words that make up names such as `expected_doc_ids` and `retrievedChunks`.
_RELEVANT = _set(
    "relevant relevants expected expect gold golden truth gt positive positives pos correct target "
    "targets qrels reference references supporting evidence true ideal"
)
_GRADED = _set("relevance relevances grades ratings judgments judgements labels graded rels")
_RETRIEVED = _set(
    "results result retrieved ranking rankings ranked hits predicted predictions returned top "
    "topk run matches"
)
_LEVELS = _set("highly partially somewhat marginally most less also primary secondary ground k")
_IDS = _set("id ids uid uuid uuids pids docids")
_DOCUMENT = _set("doc document chunk passage source file filename path url uri product item slug")
_DOCUMENTS = frozenset(f"{word}s" for word in _DOCUMENT) | _set("ids uuids pids docids")
_NOT_RELEVANT = _set(
    "not non negative negatives neg irrelevant forbidden excluded exclude distractor distractors "
    "unjudged judged"
)
_NOT_IDS = _set(
    "answer answers keyword keywords terms text texts snippet snippets quote quotes phrases "
    "substrings contains facts count num n min max type types page pages score scores "
    "metrics"
)
_QUERY = _set("query queries question questions topic topics")


class _Evidence(IntEnum):
    """Reasons to take a field for the documents, from the weakest to the strongest."""

    NONE = auto()
    BLANK = auto()  # `expected_ids`, still to be filled in
    LIST_OF_NUMBERS = auto()  # `labels`, which may be the grades of ids in another field
    ANY_ID = auto()  # `answer_id`
    ADDRESS = auto()  # `url`, or `id` beside a grade
    DOCUMENT = auto()  # `document`
    CUED_LIST = auto()  # `relevant_functions`
    DOCUMENT_IDS = auto()  # `doc_ids`
    ITEM_ID = auto()  # `sku`
    DOC_ID = auto()  # `doc_id`
    GRADES = auto()  # `ratings`, holding ids with their grades
    CUED_DOCUMENTS = auto()  # `expected_sources`, `results`
    CUED_IDS = auto()  # `relevant_doc_ids`
    ITEM_ID_OF_A_PAIR = auto()
    DOC_ID_OF_A_PAIR = auto()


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


def sample_fields(table: Table) -> Fields:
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


def item_roles(keys: Sequence[str]) -> ItemRoles:
    def first(*tiers: str) -> str:
        return next(iter(ranked(keys, tiers)), "")

    worded = [key for key in keys if words(key) & _set(GRADES) and not names.is_id(key)]
    grade = first(GRADES, "score") or next(iter(worded), "")
    score = first(*SCORES) or next((key for key in keys if "score" in words(key)), "")
    doc_id = first(*_ITEM_IDS) or next(filter(names.is_id, keys), "")
    return ItemRoles(doc_id, grade, score, first(*RANKS), first(JUDGES))


def query_roles(
    table: Table, fields: Fields, options: ReadOptions, documents: Sequence[str] = ()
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
    tiers = (
        [names.QUERY_NOTE] if is_pair else ["description desc", names.QUERY_NOTE, "narr note notes"]
    )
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
    return bool(words(name.rpartition(".")[2]) & _QUERY)


def is_list_of_pairs(name: str, *, is_run: bool) -> bool:
    """Whether the name of a sheet or key says that it holds judgments, or a run."""
    return bool(words(name.rpartition(".")[2]) & (_RETRIEVED if is_run else _RELEVANT | _GRADED))


def may_hold_several(name: str) -> bool:
    """Whether a cell under this name may list several ids, as in `a; b`."""
    parts = words(name)
    return bool(parts & _DOCUMENTS or (parts and parts <= _RELEVANT | _RETRIEVED | {"ground"}))


def is_expectation(name: str) -> bool:
    """Whether a name, such as `expected_id`, says by itself that the documents are relevant."""
    return name == VALUE or bool(words(name) & (_RELEVANT | _DOCUMENTS))


def document_fields(fields: Fields, *, is_run: bool) -> list[str]:
    """The field most likely to hold the documents. More than one means that it is unclear."""
    is_valued = bool(best(fields, [GRADES, *SCORES, *RANKS]))
    evidence = {
        name: _evidence(name, filled(values), is_run=is_run, is_valued=is_valued)
        for name, values in fields.items()
    }
    strongest = max(evidence.values(), default=_Evidence.NONE)
    found = [name for name in evidence if evidence[name] == strongest != _Evidence.NONE]
    # PyTerrier's `docid` is a number of its own, beside the `docno` that people use.
    found = best(found, ["docno"]) or found
    # Two names for the same values leave nothing to choose.
    return found[:1] if all(fields[name] == fields[found[0]] for name in found) else found


def looks_like_ids(values: list[Any]) -> bool:
    """Whether these are ids, or lists, maps or objects of them, as opposed to quoted text."""
    ids = [text_of(doc_id) for value in values[:200] for doc_id in _ids_in(value)]
    if not ids or not all(ids):
        return False

    def is_prose(text: str) -> bool:
        is_file = re.search(r"\w\.[a-zA-Z]\w{1,4}([#:].*)?$", text)
        longest = max((len(part.split()) for part in re.split("[,;|]", text)), default=0)
        return not is_file and (longest > 4 or bool(re.search("[。，？]", text)))

    return sum(map(is_prose, ids)) < len(ids) / 2


def could_be_ids(name: str, values: list[Any]) -> bool:
    """Whether a field with an unusual name is worth offering as the one with the documents."""
    values = filled(values)
    against = _NOT_IDS | _NOT_RELEVANT | _QUERY | _set(f"{GRADES} rank difficulty language lang")
    if words(name) & against or plain(name) == "id" or not looks_like_ids(values):
        return False
    if any(isinstance(value, list | dict) for value in values):
        return True
    is_count = name.endswith("s") and all(map(is_number, values))
    # A few values that recur are kinds of query.
    return not is_count and len(set(map(text_of, values))) > min(5, len(values) // 2)


def could_be_queries(table: Table, fields: Fields) -> list[str]:
    """The fields worth offering as the one with the query, the wordiest first."""
    if table.others and len(table.sample) == 1:
        return []  # these describe a whole file
    texts = {name: filled(values) for name, values in fields.items() if not words(name) & _IDS}
    found = [
        name
        for name, values in texts.items()
        if values and all(isinstance(value, str) and not is_grade(value) for value in values)
    ]
    return sorted(found, key=lambda name: -sum(text.count(" ") for text in texts[name]))


def _ids_in(value: Any) -> list[Any]:
    if isinstance(value, dict):
        if is_map_of_ids(value):
            return list(value)[:20]
        if is_map_of_grades(value):
            return [doc_id for ids in value.values() for doc_id in ids[:20]]
        keys = list(flattened(value))
        is_query = best(keys, names.QUERY_TEXTS[:1])
        return [None if is_query else flattened(value).get(item_roles(keys).id)]
    if isinstance(value, list):
        items = [item[0] if isinstance(item, list) and item else item for item in value[:20]]
        return [doc_id for item in filled(items) for doc_id in _ids_in(item)]
    return [None if isinstance(value, bool) else value]


def _evidence(name: str, values: list[Any], *, is_run: bool, is_valued: bool) -> _Evidence:
    """How strongly a field suggests that it holds the documents.

    `is_valued` says that the record also has a grade, a score or a rank, as a row for a pair does.
    """
    if best([name], [names.DOC_ID]):
        return _Evidence.DOC_ID_OF_A_PAIR if is_valued else _Evidence.DOC_ID
    if best([name], [names.ITEM_ID]):
        return _Evidence.ITEM_ID_OF_A_PAIR if is_valued else _Evidence.ITEM_ID
    parts = words(name)
    is_collection = any(isinstance(v, list | dict) or text_of(v)[:1] in "[{" for v in values)
    # A cue is a word such as `expected` in judgments, or `retrieved` in a run.
    cues = _RETRIEVED if is_run else _RELEVANT | (_GRADED if is_collection else frozenset())
    against = _NOT_RELEVANT | (_RELEVANT if is_run else _RETRIEVED - {"result", "results", "top"})
    is_cued = bool(parts & cues)
    names_documents = bool(parts & (_DOCUMENT | _DOCUMENTS))
    if name == KEY or parts & against or (parts & _QUERY and not is_cued):
        return _Evidence.NONE
    if not values:
        is_blank_sheet = is_cued and (names_documents or parts & _GRADED)
        return _Evidence.BLANK if is_blank_sheet else _Evidence.NONE
    if not looks_like_ids(values):
        return _Evidence.NONE
    if name == VALUE:
        return _Evidence.ANY_ID
    if parts & _IDS and plain(name) != "id":
        if is_cued:
            return _Evidence.CUED_IDS
        return _Evidence.DOCUMENT_IDS if names_documents else _Evidence.ANY_ID
    if parts & _NOT_IDS and not (is_run and is_cued and is_collection):
        return _Evidence.NONE
    is_numeric = not is_collection and all(map(is_grade, values))
    if is_numeric and (parts & _DOCUMENTS or not parts & (_DOCUMENT | _IDS)):
        return _Evidence.NONE  # a count, as in `expected_chunks`, or a grade, as in `relevant`
    if parts <= _GRADED and all(isinstance(v, list) and all(map(is_grade, v)) for v in values):
        return _Evidence.LIST_OF_NUMBERS
    if is_cued and (names_documents or parts <= cues | _LEVELS):
        return _Evidence.GRADES if parts <= _GRADED else _Evidence.CUED_DOCUMENTS
    if is_cued and is_collection and parts & (_GRADED | _RETRIEVED | {"relevant", "gold"}):
        return _Evidence.CUED_LIST
    return _evidence_without_a_cue(name, values, is_valued=is_valued)


def _evidence_without_a_cue(name: str, values: list[Any], *, is_valued: bool) -> _Evidence:
    if plain(name) == "id":
        return _Evidence.ADDRESS if is_valued else _Evidence.NONE
    nouns = words(name) - {"name", "names", "metadata"}
    # `source` may also say where the query came from, as in "synthetic".
    is_origin = nouns == {"source"} and not re.search(r"[\d./]", text_of(values[:200]))
    if not nouns or not nouns <= _DOCUMENT | _DOCUMENTS or is_origin:
        return _Evidence.NONE
    is_document = nouns & {"doc", "document", "docs", "documents"}
    return _Evidence.DOCUMENT if is_document else _Evidence.ADDRESS


def _named(fields: Fields, wanted: str | None) -> str:
    """The field that the user named, if this input has it. The option serves several inputs."""
    return next(iter(alike(fields, wanted)), "") if wanted else ""


def _query_text(table: Table, single: Fields, fields: Fields, *, is_about_query: bool) -> str:
    def is_text(name: str) -> bool:
        # `query_1` is a query's id, used as a key.
        is_other = words(name) & (_IDS | _NOT_IDS - {"text"}) or name[-1].isdigit()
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
    table: Table, others: Fields, texts: list[Any] | None, documents: Sequence[str]
) -> str:
    if found := best(others, [names.QUERY_ID]):
        return _only(table, found, others, "query's id", "--query-id-field")
    for name in best(others, ["id", "num number"])[:1] + best(others, ["topic"])[:1]:
        if _is_query_id(name, others, texts, documents):
            return name
    return ""


def _is_query_id(
    name: str, others: Fields, texts: list[Any] | None, documents: Sequence[str]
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
    if any(words(field) & _DOCUMENTS for field in documents):
        return True  # a row lists all of a query's documents
    is_graded_pair = best(others, [GRADES, "score"]) and not any(map(is_expectation, documents))
    return follows_text and not is_graded_pair


def _describes_query(values: list[Any], queries: list[Any]) -> bool:
    """Whether all the rows of a query have the same value."""
    keys = list(map(text_of, queries))
    return len(set(zip(keys, map(text_of, values), strict=False))) == len(set(keys))


def _only(table: Table, found: list[str], fields: Fields, role: str, option: str) -> str:
    if any(fields[name] != fields[found[0]] and plain(name) != plain(found[0]) for name in found):
        raise table.error(
            f"cannot tell which of {listed(found)} is the {role}. Add {choices(option, found)}."
        )
    return found[0] if found else ""
