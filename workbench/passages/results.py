"""One query's results as places in their documents."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from workbench.arrays import Ints
from workbench.passages.grades import span_of
from workbench.passages.span import Span

# The same passages are candidates for query after query.
_span_of = lru_cache(maxsize=2**16)(span_of)


class ResultSpans:
    """Passages and whole documents, by id. Offsets are read only where they are needed."""

    def __init__(self, ids: Sequence[str], *, all_passages: bool = False) -> None:
        self.ids = ids
        if all_passages:
            # A fused run or function may still return a document that has no passages.
            self.doc_ids = [result_id.rpartition("#")[0] or result_id for result_id in ids]
        else:
            self.doc_ids = [_span_of(i).doc_id if "#" in i else i for i in ids]
        self._first_of: dict[str, int] = {}
        firsts = map(self._first_of.setdefault, self.doc_ids, range(len(ids)))
        # For each result, the place of the first that is from the same document.
        self.firsts: Ints = np.fromiter(firsts, np.int64, len(ids))
        self._by_document: dict[str, tuple[Ints, Ints]] = {}

    def span(self, at: int) -> Span:
        return _span_of(self.ids[at])

    @cached_property
    def offsets(self) -> Ints:
        """A row with the start and the end of each."""
        return self._offsets(range(len(self.ids)))

    def sharing(self, span: Span) -> list[int]:
        """The places of the results that have any of this text."""
        if span.doc_id not in self._first_of:
            return []
        if span.doc_id not in self._by_document:
            found = np.flatnonzero(self.firsts == self._first_of[span.doc_id])
            self._by_document[span.doc_id] = found, self._offsets(found.tolist())
        own, offsets = self._by_document[span.doc_id]
        places: list[int] = own[(offsets[:, 0] < span.end) & (offsets[:, 1] > span.start)].tolist()
        return places

    def _offsets(self, places: Sequence[int]) -> Ints:
        flat = [offset for at in places for offset in _span_of(self.ids[at])[1:]]
        return np.array(flat, np.int64).reshape(-1, 2)
