"""Postings sorted batch by batch, kept on disk, and merged a range of terms at a time."""

import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from workbench.arrays import Ints, changes, offsets, ranges
from workbench.index.arrayfile import ArrayWriter
from workbench.threads import in_threads

MERGE_POSTINGS = 3_000_000
DENSE_SHARE, DENSE_DF = 16, 5_000  # a term is common in one document of 16, if that is this many


@dataclass(frozen=True)
class Segment:
    """One batch's postings, ordered by term and then by document."""

    terms: Ints
    starts: Ints  # of each term's postings, and the end of the last
    docs: Ints  # counted from the batch's first
    tf: Ints  # by field and posting
    max_tf: Ints  # by term, over all fields together


def invert(terms: Ints, docs: Ints, fields: Ints, field_count: int) -> Segment:
    """Count the tokens whose term, document and field are given."""
    bits = (field_count - 1).bit_length()
    keys = terms.astype(np.int64) << 32
    keys |= docs << bits | fields
    keys.sort()
    runs = np.flatnonzero(changes(keys))
    counts = np.diff(runs, append=len(keys))
    keys = keys.take(runs)
    places = keys & (1 << bits) - 1
    keys >>= bits
    first = changes(keys)
    keys = keys.compress(first)
    places *= len(keys)
    places += first.view(np.uint8).astype(np.int64).cumsum() - 1  # quicker than on booleans
    tf = np.zeros((field_count, len(keys)), np.min_scalar_type(counts.max(initial=0)))
    tf.ravel()[places] = counts.astype(tf.dtype)
    terms = keys >> 32 - bits
    starts = np.flatnonzero(changes(terms))
    docs = keys & (1 << 32 - bits) - 1
    return Segment(
        terms[starts].astype(np.int32),
        np.append(starts, len(keys)).astype(np.int32),
        docs.astype(np.min_scalar_type(docs.max(initial=0))),
        tf,
        np.maximum.reduceat(tf.sum(axis=0, dtype=np.uint32), starts),
    )


class _Stored:
    """An array in the scratch file. Reading slices, unlike mapping, leaves nothing in memory."""

    _seeking = threading.Lock()

    def __init__(self, file: BinaryIO, values: NDArray[Any]) -> None:
        self._file, self._start = file, file.tell()
        self._dtype, self._length = values.dtype, len(values)
        file.write(values.data)

    def __getitem__(self, part: slice) -> NDArray[Any]:
        start, stop, _ = part.indices(self._length)
        with self._seeking:
            self._file.seek(self._start + start * self._dtype.itemsize)
            return np.frombuffer(
                self._file.read((stop - start) * self._dtype.itemsize), self._dtype
            )


class Segments:
    def __init__(self, scratch: BinaryIO) -> None:
        self._scratch = scratch
        self._stored: list[tuple[int, list[_Stored]]] = []
        self._df = np.zeros(0, np.int64)
        self._max_tf = np.zeros(0, np.uint32)

    def add(self, segment: Segment, first_doc: int) -> None:
        terms = segment.terms
        if not len(terms):
            return
        if (missing := terms[-1] + 1 - len(self._df)) > 0:
            self._df = np.pad(self._df, (0, missing))
            self._max_tf = np.pad(self._max_tf, (0, missing))
        self._df[terms] += np.diff(segment.starts)
        self._max_tf[terms] = np.maximum(self._max_tf[terms], segment.max_tf)
        columns = [terms, segment.starts, segment.docs, *segment.tf]
        self._stored.append((first_doc, [_Stored(self._scratch, column) for column in columns]))

    def merge(
        self, writer: ArrayWriter, size: int, fields: int, progress: Callable[[float], None]
    ) -> None:
        starts = offsets(self._df)
        common = np.flatnonzero(self._df >= max(DENSE_DF, size // DENSE_SHARE))
        writer.add("starts", starts)
        writer.add("max_tf", self._max_tf)
        writer.add("dense.terms", common)
        dtype = np.min_scalar_type(self._max_tf.max())
        names = [f"tf.{field}" for field in range(fields)] if fields > 1 else []
        writer.reserve("dense", dtype, len(common) * size)
        writer.reserve("docs", np.int32, int(starts[-1]))
        for name in ["tf", *names]:
            writer.reserve(name, dtype, int(starts[-1]))
        for first, docs, by_field in self._ranges(starts, fields, dtype):
            tf = by_field.sum(axis=0, dtype=dtype)
            writer.extend("docs", docs)
            writer.extend("tf", tf)
            for name, column in zip(names, by_field, strict=False):
                writer.extend(name, column)
            for term in common[(starts[common] >= first) & (starts[common] < first + len(docs))]:
                row, part = np.zeros(size, dtype), slice(*starts[term : term + 2] - first)
                row[docs[part]] = tf[part]
                writer.extend("dense", row)
            progress((first + len(docs)) / int(starts[-1]))

    def _ranges(
        self, starts: Ints, fields: int, dtype: np.dtype[Any]
    ) -> Iterator[tuple[int, Ints, Ints]]:
        marks = np.searchsorted(starts, np.arange(0, starts[-1], MERGE_POSTINGS))
        edges = np.unique(np.append(marks, len(self._df)))
        cuts = [terms[:].searchsorted(edges) for _, (terms, *_) in self._stored]
        cursors = starts.copy()

        def merged(step: int) -> tuple[int, Ints, Ints]:
            low, high = starts[edges[step : step + 2]]
            docs = np.empty(high - low, np.int32)
            tf = np.zeros((fields, high - low), dtype)
            for cut, (first_doc, columns) in zip(cuts, self._stored, strict=True):
                terms = columns[0][cut[step] : cut[step + 1]]
                bounds = columns[1][cut[step] : cut[step + 1] + 1]
                part, counts = slice(bounds[0], bounds[-1]), np.diff(bounds)
                places = ranges(cursors[terms] - low, counts)
                cursors[terms] += counts
                docs[places] = np.add(columns[2][part], first_doc, dtype=np.int32)
                for row, column in zip(tf, columns[3:], strict=False):
                    row[places] = column[part]
            return int(low), docs, tf

        return in_threads(merged, range(len(edges) - 1))
