"""Exact search by cosine similarity, over unit vectors that stay in their memory map."""

import math
from collections.abc import Iterator

import numpy as np

from workbench.arrays import Bools, Floats, Ints

MAX_VECTORS = 2_000_000

_BLOCK_CELLS = 32_000_000  # similarities held at once, for a block of queries
_LONGEST_GAP = 256  # reading this many rows in vain costs less than another product


class Vectors:
    """The vectors of a collection's documents, as rows of a matrix that may hold others too."""

    def __init__(self, matrix: Floats, rows: Ints) -> None:
        """`rows` has each document's row, or -1 if it has no text. Documents may share a row."""
        self.matrix = matrix
        self.rows = rows
        self._embedded = np.flatnonzero(rows >= 0)
        self._stretches = _stretches(rows[self._embedded])
        # Each document's column among the products of a query with the stretches, end to end.
        columns = np.zeros(len(matrix), np.intp)
        self._width = 0
        for start, end in self._stretches:
            columns[start:end] = np.arange(self._width, self._width + end - start)
            self._width += end - start
        self._columns = columns[rows[self._embedded]]

    def nearest(
        self, queries: Floats, depth: int, allowed: Bools | None = None
    ) -> Iterator[tuple[Ints, Floats]]:
        """For each query, the best `depth` documents or a few more, and their similarities."""
        docs = self._embedded
        columns = self._columns
        if allowed is not None:
            kept = allowed[docs]
            docs = docs[kept]
            columns = columns[kept]
        # Products in single precision only choose the contenders. This bounds their error.
        margin = 2 * self.matrix.shape[1] * float(np.finfo(np.float32).eps)
        block_size = max(_BLOCK_CELLS // max(self._width, 1), 1)
        for start in range(0, len(queries), block_size):
            block = queries[start : start + block_size]
            for query, products in zip(block, self._products(block), strict=True):
                contenders = docs[_near_the_top(products.take(columns), depth, margin)]
                yield contenders, self.similarities(query, contenders)

    def similarities(self, query: Floats, docs: Ints) -> Floats:
        """Unlike a matrix product's, these do not depend on what else is computed with them."""
        vectors = self.matrix[self.rows[docs]]
        similarities: Floats = np.einsum("ij,j->i", vectors, query, dtype=np.float64)
        return similarities

    def _products(self, queries: Floats) -> Floats:
        products = np.empty((len(queries), self._width), np.float32)
        column = 0
        for start, end in self._stretches:
            target = products[:, column : column + end - start]
            np.matmul(queries, self.matrix[start:end].T, out=target)
            column += end - start
        return products


def _near_the_top(scores: Floats, depth: int, margin: float) -> Ints:
    """The places of the best `depth` scores, and of any within `margin` of those."""
    if len(scores) <= depth:
        return np.arange(len(scores))
    # The cutoff of a sample is too low if anything, and rules most out for a fraction of the work.
    sample = scores[:: math.isqrt(len(scores) // depth)]
    places = np.flatnonzero(scores >= np.partition(sample, -depth)[-depth] - margin)
    scores = scores[places]
    kept: Ints = places[scores >= np.partition(scores, -depth)[-depth] - margin]
    return kept


def _stretches(rows: Ints) -> list[tuple[int, int]]:
    """Ranges that cover these rows, and leave out the vectors of other corpora."""
    if not len(rows):
        return []
    rows = np.sort(rows)
    gaps = np.flatnonzero(np.diff(rows) > _LONGEST_GAP)
    starts = np.append(rows[0], rows[gaps + 1])
    ends = np.append(rows[gaps], rows[-1]) + 1
    return list(zip(starts.tolist(), ends.tolist(), strict=True))
