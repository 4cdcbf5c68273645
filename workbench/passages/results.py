"""One query's results as places in their documents."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from workbench.arrays import Ints
from workbench.passages.grades import span_of
from workbench.passages.span import Span

# The same passages are candidates for query after query.
_span_of = lru_cache(maxsize=2**16)(span_of)


class Results:
    """Passages and whole documents, by id. Each id is taken apart only when that is needed."""

    def __init__(self, ids: Sequence[str]) -> None:
        self.ids = ids

    @cached_property
    def _spans(self) -> list[Span]:
        return list(map(_span_of, self.ids))

    @cached_property
    def doc_ids(self) -> list[str]:
        return [span.doc_id for span in self._spans]

    @cached_property
    def starts(self) -> Ints:
        return np.array([span.start for span in self._spans], np.int64)

    @cached_property
    def ends(self) -> Ints:
        return np.array([span.end for span in self._spans], np.int64)

    def span(self, at: int) -> Span:
        return self._spans[at]

    def firsts(self) -> Ints:
        """For each result, the place of the first that is from the same document."""
        return self._firsts[0]

    def sharing(self, span: Span) -> list[int]:
        """The places of the results that have any of this text."""
        firsts, by_id = self._firsts
        if span.doc_id not in by_id:
            return []
        shares = (
            (firsts == by_id[span.doc_id]) & (self.starts < span.end) & (self.ends > span.start)
        )
        places: list[int] = np.flatnonzero(shares).tolist()
        return places

    @cached_property
    def _firsts(self) -> tuple[Ints, dict[str, int]]:
        by_id: dict[str, int] = {}
        firsts = map(by_id.setdefault, self.doc_ids, range(len(self.ids)))
        return np.fromiter(firsts, np.int64, len(self.ids)), by_id
