"""Reading what a retriever returns. The libraries' classes are known by their attributes alone."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from pathlib import PurePath
from typing import Any
from uuid import UUID

import numpy as np

from workbench.arrays import Floats
from workbench.ranking.finder import path_endings

# Picks, from some ids, those that are known to be documents.
Known = Callable[[set[str]], set[str]]

_ID_KEYS = ("doc_id", "id", "_id", "docid", "document_id", "chunk_id")
_SOURCE_KEYS = ("source", "file_path", "path", "file_name", "filename", "url")
_TEXT_KEYS = ("text", "page_content", "content")
_SCORE_KEYS = ("score", "_score", "relevance_score")
_START_KEYS = ("start_index", "start_char_idx", "start")


class UnreadableError(Exception):
    """A result is in none of the known forms."""


@dataclass(frozen=True)
class FunctionHit:
    """One result of a function: a document, or a chunk of one."""

    names: tuple[str, ...]  # all that may be its document's id, the likeliest first
    score: float | None = None
    text: str | None = None  # a chunk's own text
    start: int | None = None  # where the chunk says that it starts in its document


def read_hit(result: Any) -> FunctionHit:
    """From an id, a dict or a library's object, alone or in a pair with its score."""
    if _is_id(result):
        return FunctionHit((_id_text(result),))
    if isinstance(result, Mapping):
        return _from_record(result, result.get("metadata"))
    if hasattr(result, "page_content"):  # LangChain's Document
        record = {"id": getattr(result, "id", None), "text": result.page_content}
        return _from_record(record, getattr(result, "metadata", None))
    if hasattr(result, "node"):  # LlamaIndex's NodeWithScore
        return replace(read_hit(result.node), score=_score(result.score))
    if hasattr(result, "node_id"):  # LlamaIndex's nodes and documents
        record = {
            "id": result.node_id,
            "source": getattr(result, "ref_doc_id", None),
            "text": result.get_content(),
            "start": getattr(result, "start_char_idx", None),
        }
        return _from_record(record, getattr(result, "metadata", None))
    if isinstance(result, tuple | list) and len(result) == 2:
        return replace(read_hit(result[0]), score=_score(result[1]))
    raise UnreadableError


def doc_ids_of(hits: Sequence[FunctionHit], known: Known) -> list[str | None]:
    """Each hit's document: the first of its names that is known, or else its first name."""
    doubtful = {name for hit in hits if len(hit.names) > 1 for name in hit.names}
    found = known(doubtful) if doubtful else set()
    doc_ids = []
    for hit in hits:
        names = [name for name in hit.names if name in found] or hit.names
        doc_ids.append(names[0] if names else None)
    return doc_ids


def falling_scores(given: Sequence[float | None]) -> tuple[Floats, str]:
    """Scores that keep the function's order, and a remark if they are not its own."""
    by_rank = 1 / np.arange(1, len(given) + 1)
    if None in given:
        return by_rank, ""
    scores = np.array(given, np.float64)
    changes = np.diff(scores)
    remark = ""
    if len(changes) and not changes.any():
        return by_rank, ""
    if (changes > 0).any():
        if (changes < 0).any():
            return by_rank, "scores that do not follow its order, which is kept"
        scores = -scores
        remark = "scores that rise down the list, which are read as distances"
    if not changes.all():
        # Equal scores would be put in the order of their ids.
        for place in range(1, len(scores)):
            scores[place] = min(scores[place], math.nextafter(scores[place - 1], -math.inf))
    return scores, remark


def _from_record(record: Mapping[str, Any], metadata: object) -> FunctionHit:
    metadata = metadata if isinstance(metadata, Mapping) else {}

    def values(keys: Iterable[str]) -> Iterator[Any]:
        found = (table.get(key) for key in keys for table in (metadata, record))
        return (value for value in found if value is not None)

    names = [_id_text(value) for value in values(_ID_KEYS) if _is_id(value)]
    for source in filter(_is_id, values(_SOURCE_KEYS)):
        names += path_endings(_id_text(source))
    text = next((record[key] for key in _TEXT_KEYS if isinstance(record.get(key), str)), None)
    if not names and text is None:
        raise UnreadableError
    # In metadata, `score` may be anything, such as a review's stars.
    scores = (record.get(key, metadata.get(key) if key != "score" else None) for key in _SCORE_KEYS)
    score = next((score for score in scores if score is not None), None)
    start = next((int(at) for at in values(_START_KEYS) if isinstance(at, Integral)), None)
    return FunctionHit(tuple(dict.fromkeys(names)), _score(score), text, start)


def _is_id(value: object) -> bool:
    return isinstance(value, str | Integral | PurePath | UUID) and not isinstance(value, bool)


def _id_text(value: object) -> str:
    return value.as_posix() if isinstance(value, PurePath) else str(value)


def _score(value: Any) -> float | None:
    if value is None:
        return None
    if not hasattr(value, "__float__") or isinstance(value, str) or np.size(value) != 1:
        raise UnreadableError
    if not math.isfinite(score := float(value)):
        raise UnreadableError
    return score
