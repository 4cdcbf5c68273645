"""Choosing queries by their tags."""

from collections.abc import Sequence

from workbench.errors import WorkbenchError, unknown
from workbench.judgments.model import Query

NO_TAGS = "no query has a tag. Give tags in a `tags` column of the queries, or with # in the app."


def all_tags(queries: Sequence[Query]) -> list[str]:
    return sorted({tag for query in queries for tag in query.tags})


def with_tags(queries: Sequence[Query], tags: Sequence[str]) -> list[Query]:
    """The queries that have any of the tags, or all of them if no tag is given."""
    if not tags:
        return list(queries)
    known = all_tags(queries)
    for tag in tags:
        if tag not in known:
            raise WorkbenchError(unknown("tag", tag, known) if known else NO_TAGS)
    return [query for query in queries if not set(tags).isdisjoint(query.tags)]
