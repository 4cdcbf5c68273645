"""A run in memory: each query's documents in order, held in columns."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from workbench.arrays import Floats, Ints, offsets
from workbench.formats.arrow import ArrowStrings, strings, to_arrow, to_numpy
from workbench.formats.quotes import Quoted
from workbench.judgments.model import Query, query_key


class Run:
    """Each query's documents by score, and then by id, both descending, as trec_eval has them."""

    def __init__(
        self, tag: str, query_ids: list[str], bounds: Ints, docs: ArrowStrings, scores: Floats
    ):
        self.tag = tag
        self.query_ids = query_ids
        self._numbers = {query_id: number for number, query_id in enumerate(query_ids)}
        self._bounds = bounds
        self._docs = docs
        self._scores = scores
        self.query_texts: Mapping[str, str] = {}  # by id, where the file has them
        self.chunks: Mapping[str, Quoted] = {}  # by id, the results that came with their text

    def id_of(self, query: Query) -> str:
        """What the run calls a query: its id, or else the id under which it has that text."""
        if query.id in self._numbers:
            return query.id
        # What was taken for a query's text in the run may be its id.
        keys = [query_key(query.text), *([query_key(query.id)] if self.query_texts else [])]
        return next((self._ids_by_text[key] for key in keys if key in self._ids_by_text), query.id)

    @cached_property
    def _ids_by_text(self) -> dict[str, str]:
        return {query_key(self.query_texts.get(own, own)): own for own in self.query_ids}

    def retrieved(self, query_id: str) -> int:
        number = self._numbers.get(query_id)
        return 0 if number is None else int(self._bounds[number + 1] - self._bounds[number])

    def ranking(self, query_id: str, depth: int | None = None) -> list[tuple[str, float]]:
        start = int(self._bounds[self._numbers.get(query_id, 0)])
        scores = self._scores[start : start + self.retrieved(query_id)][:depth].tolist()
        return list(zip(self._docs.slice(start, len(scores)).to_pylist(), scores, strict=True))

    def ranks(self, query_ids: Sequence[str], doc_ids: Sequence[str]) -> Ints:
        """The rank of each pair of a query and a document, from 1, or 0 if it was not retrieved."""
        import pyarrow.compute as pc

        wanted = strings(doc_ids).dictionary_encode()
        found = pc.index_in(self._docs, value_set=wanted.dictionary)
        rows = to_numpy(pc.indices_nonzero(found.is_valid())).astype(np.int64)
        if not len(rows):
            return np.zeros(len(doc_ids), np.int64)
        queries = np.searchsorted(self._bounds, rows, "right") - 1
        # A pair is one number, with the query in its upper half and the document in its lower.
        held = queries << 32 | to_numpy(found.drop_null())
        numbers = np.array([self._numbers.get(query_id, -1) for query_id in query_ids], np.int64)
        asked = numbers << 32 | to_numpy(wanted.indices)
        order = np.argsort(held)
        at = order[np.searchsorted(held[order], asked).clip(max=len(held) - 1)]
        return np.where(held[at] == asked, rows[at] - self._bounds[queries[at]] + 1, 0)


def contradiction(queries: Ints, docs: ArrowStrings, scores: Floats, ranks: Floats) -> str:
    """How the scores go against the ranks, or "". Only the first rows of a long run have ranks."""
    if not len(ranks):  # all that can be told is whether the scores are all equal
        ranks = np.zeros(min(len(scores), 50_000))
    by_rank = np.lexsort((np.nan_to_num(ranks), queries[: len(ranks)]))
    same_query = np.diff(queries[by_rank]) == 0
    above = by_rank[:-1][same_query]
    below = by_rank[1:][same_query]
    # A system may have ranked in single precision, and seen a tie where the file shows none.
    ranked = (ranks[above] < ranks[below]) & ~np.isclose(scores[above], scores[below], 1e-7, 0)
    rises = np.count_nonzero(ranked & (scores[above] < scores[below]))
    falls = np.count_nonzero(ranked & (scores[above] > scores[below]))
    # Some official TREC runs have ranks that are unrelated to their scores, which still decide.
    if rises > 3 * falls:
        return "the scores rise as the ranks get worse, as distances do"
    if (scores[above] == scores[below]).all():
        ids = docs[: len(ranks)].to_pylist()
        if any(ids[a] < ids[b] for a, b in zip(above, below, strict=True)):
            return "each query's scores are all equal, so they give no order"
    return ""


def scores_from_ranks(queries: Ints, ranks: Floats) -> Floats:
    """-1 for each query's first result, -2 for its second, and so on. Lines break ties."""
    by_rank = np.lexsort((ranks, queries))
    starts = offsets(np.bincount(queries))[queries[by_rank]]
    scores = np.empty(len(ranks))
    scores[by_rank] = starts - np.arange(len(ranks)) - 1
    return scores


def trec_order(queries: Ints, docs: ArrowStrings, scores: Floats) -> Ints | None:
    """The rows in the order of their ranks, or None if they are in it already."""
    import pyarrow as pa
    import pyarrow.compute as pc

    order = None
    same = queries[1:] == queries[:-1]
    if (queries[1:] < queries[:-1]).any() or (same & (scores[1:] > scores[:-1])).any():
        order = np.argsort(queries, kind="stable")
        for start, end in pairwise(offsets(np.bincount(queries)).tolist()):
            order[start:end] = order[start:end][np.argsort(-scores[order[start:end]])]
        same = np.diff(queries[order]) == 0
        scores = scores[order]
    # Comparing strings is slow, so only the ties are sorted by id.
    follows = np.append(False, same & (scores[1:] == scores[:-1]))
    tied = np.flatnonzero(follows | np.roll(follows, -1))
    if len(tied):
        order = np.arange(len(scores)) if order is None else order
        groups = to_arrow(np.cumsum(~follows[tied]))
        ties = pa.record_batch([groups, docs.take(to_arrow(order[tied]))], ["group", "doc"])
        by_id = pc.sort_indices(ties, [("group", "ascending"), ("doc", "descending")])
        order[tied] = order[tied][to_numpy(by_id)]
    return order
