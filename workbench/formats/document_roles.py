"""Which field of a record holds its documents."""

import re
from enum import IntEnum, auto
from typing import Any

from workbench.formats import names
from workbench.formats.names import KEY, VALUE, best, plain, words
from workbench.formats.records import is_number, text_of
from workbench.formats.roles import (
    DOCUMENT_WORDS,
    GRADE_WORDS,
    GRADES,
    ID_WORDS,
    LEVEL_WORDS,
    NOT_ID_WORDS,
    NOT_RELEVANT_WORDS,
    PLURAL_DOCUMENT_WORDS,
    QUERY_WORDS,
    RANKS,
    RELEVANT_WORDS,
    RETRIEVED_WORDS,
    SCORES,
    Samples,
    filled,
    flattened,
    is_grade,
    is_map_of_grades,
    is_map_of_ids,
    item_roles,
    word_set,
)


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


def is_list_of_pairs(name: str, *, is_run: bool) -> bool:
    """Whether the name of a sheet or key says that it holds judgments, or a run."""
    cues = RETRIEVED_WORDS if is_run else RELEVANT_WORDS | GRADE_WORDS
    return bool(words(name.rpartition(".")[2]) & cues)


def may_hold_several(name: str) -> bool:
    """Whether a cell under this name may list several ids, as in `a; b`."""
    parts = words(name)
    is_only_cues = parts and parts <= RELEVANT_WORDS | RETRIEVED_WORDS | {"ground"}
    return bool(parts & PLURAL_DOCUMENT_WORDS or is_only_cues)


def is_expectation(name: str) -> bool:
    """Whether a name, such as `expected_id`, says by itself that the documents are relevant."""
    return name == VALUE or bool(words(name) & (RELEVANT_WORDS | PLURAL_DOCUMENT_WORDS))


def document_fields(fields: Samples, *, is_run: bool) -> list[str]:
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
    against = NOT_ID_WORDS | NOT_RELEVANT_WORDS | QUERY_WORDS
    against |= word_set(f"{GRADES} rank difficulty language lang")
    if words(name) & against or plain(name) == "id" or not looks_like_ids(values):
        return False
    if any(isinstance(value, list | dict) for value in values):
        return True
    is_count = name.endswith("s") and all(map(is_number, values))
    # A few values that recur are kinds of query.
    return not is_count and len(set(map(text_of, values))) > min(5, len(values) // 2)


def _ids_in(value: Any) -> list[Any]:
    if isinstance(value, dict):
        if is_map_of_ids(value):
            return list(value)[:20]
        if is_map_of_grades(value):
            return [doc_id for ids in value.values() for doc_id in ids[:20]]
        fields = flattened(value)
        is_query = best(fields, names.QUERY_TEXTS[:1])
        return [None if is_query else fields.get(item_roles(tuple(fields)).id)]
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
    if is_run:
        cues = RETRIEVED_WORDS
        against = NOT_RELEVANT_WORDS | RELEVANT_WORDS
    else:
        cues = RELEVANT_WORDS | GRADE_WORDS if is_collection else RELEVANT_WORDS
        against = NOT_RELEVANT_WORDS | (RETRIEVED_WORDS - {"result", "results", "top"})
    is_cued = bool(parts & cues)
    names_documents = bool(parts & (DOCUMENT_WORDS | PLURAL_DOCUMENT_WORDS))
    if name == KEY or parts & against or (parts & QUERY_WORDS and not is_cued):
        return _Evidence.NONE
    if not values:
        is_blank_sheet = is_cued and (names_documents or parts & GRADE_WORDS)
        return _Evidence.BLANK if is_blank_sheet else _Evidence.NONE
    if not looks_like_ids(values):
        return _Evidence.NONE
    if name == VALUE:
        return _Evidence.ANY_ID
    if parts & ID_WORDS and plain(name) != "id":
        if is_cued:
            return _Evidence.CUED_IDS
        return _Evidence.DOCUMENT_IDS if names_documents else _Evidence.ANY_ID
    if parts & NOT_ID_WORDS and not (is_run and is_cued and is_collection):
        return _Evidence.NONE
    is_numeric = not is_collection and all(map(is_grade, values))
    if is_numeric and (parts & PLURAL_DOCUMENT_WORDS or not parts & (DOCUMENT_WORDS | ID_WORDS)):
        return _Evidence.NONE  # a count, as in `expected_chunks`, or a grade, as in `relevant`
    if parts <= GRADE_WORDS and all(isinstance(v, list) and all(map(is_grade, v)) for v in values):
        return _Evidence.LIST_OF_NUMBERS
    if is_cued and (names_documents or parts <= cues | LEVEL_WORDS):
        return _Evidence.GRADES if parts <= GRADE_WORDS else _Evidence.CUED_DOCUMENTS
    if is_cued and is_collection and parts & (GRADE_WORDS | RETRIEVED_WORDS | {"relevant", "gold"}):
        return _Evidence.CUED_LIST
    return _evidence_without_a_cue(name, values, is_valued=is_valued)


def _evidence_without_a_cue(name: str, values: list[Any], *, is_valued: bool) -> _Evidence:
    if plain(name) == "id":
        return _Evidence.ADDRESS if is_valued else _Evidence.NONE
    nouns = words(name) - {"name", "names", "metadata"}
    # `source` may also say where the query came from, as in "synthetic".
    is_origin = nouns == {"source"} and not re.search(r"[\d./]", text_of(values[:200]))
    if not nouns or not nouns <= DOCUMENT_WORDS | PLURAL_DOCUMENT_WORDS or is_origin:
        return _Evidence.NONE
    is_document = nouns & {"doc", "document", "docs", "documents"}
    return _Evidence.DOCUMENT if is_document else _Evidence.ADDRESS
