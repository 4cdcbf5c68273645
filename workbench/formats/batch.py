"""The form in which documents go from any reader to the index."""

from typing import NamedTuple


class Batch(NamedTuple):
    """Consecutive documents. Each field is a column beside the ids, with "" where it is absent."""

    ids: list[str]
    fields: dict[str, list[str]]
    searched: list[str]  # the fields that are searched by default; a later batch may add to them
    done: float  # the fraction of the input that has been read
