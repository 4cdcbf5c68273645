"""Exact search by cosine similarity, over unit vectors that stay in their memory map."""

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
        self._stretches = _stretches(rows[rows >= 0])
        # Each document's column among the products of a query with the stretches, end to end.
        columns = np.zeros(len(matrix) + 1, np.int32)
        self._width = 0
        for start, end in self._stretches:
            columns[start:end] = np.arange(self._width, self._width + end - start)
            self._width += end - start
        self._columns = columns[rows]

    def nearest(
        self, queries: Floats, depth: int, allowed: Bools | None = None
    ) -> Iterator[tuple[Ints, Floats]]:
        """For each query, the best `depth` documents or a few more, and their similarities."""
        present = self.rows >= 0
        docs = np.flatnonzero(present if allowed is None else present & allowed)
        columns = self._columns if len(docs) == len(self.rows) else self._columns[docs]
        # Products in single precision only choose the contenders. This bounds their error.
        margin = 2 * self.matrix.shape[1] * np.finfo(np.float32).eps
        block_size = max(_BLOCK_CELLS // max(self._width, 1), 1)
        for start in range(0, len(queries), block_size):
            block = queries[start : start + block_size]
            for query, products in zip(block, self._products(block), strict=True):
                contenders = docs
                if len(docs) > depth:
                    rough = products.take(columns)
                    cutoff = np.partition(rough, -depth)[-depth]
                    contenders = docs[rough >= cutoff - margin]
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


def _stretches(rows: Ints) -> list[tuple[int, int]]:
    """Ranges that cover these rows, and leave out the vectors of other corpora."""
    if not len(rows):
        return []
    rows = np.sort(rows)
    gaps = np.flatnonzero(np.diff(rows) > _LONGEST_GAP)
    starts = np.append(rows[0], rows[gaps + 1])
    ends = np.append(rows[gaps], rows[-1]) + 1
    return list(zip(starts.tolist(), ends.tolist(), strict=True))
