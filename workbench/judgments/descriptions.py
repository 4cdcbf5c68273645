"""Giving judged queries the text, notes and tags that a list of queries has for them."""

from collections.abc import Mapping
from dataclasses import replace

from workbench.judgments.model import Judgments, Query


def described(judgments: Judgments, known: Mapping[str, Query]) -> Judgments:
    """The judgments, with each query completed by the known one of the same id."""
    queries = dict(judgments.queries)
    for query_id in queries.keys() & known.keys():
        queries[query_id] = completed(queries[query_id], known[query_id])
    return replace(judgments, queries=queries)


def completed(query: Query, other: Query) -> Query:
    """The query, with what it lacks taken from another description of it."""
    return replace(
        query,
        text=query.text or other.text,
        note=query.note or other.note,
        tags=query.tags or other.tags,
        answer=query.answer or other.answer,
    )
