"""Postings sorted block by block, kept on disk, and merged a range of terms at a time."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from workbench.arrays import Ints, changes, offsets, ranges
from workbench.threads import in_threads

MERGE_POSTINGS = 3_000_000  # about this many are merged at once


@dataclass(frozen=True)
class Segment:
    """One block's postings, ordered by term and then by document."""

    terms: Ints
    starts: Ints  # of each term's postings, and the end of the last
    docs: Ints  # counted from the block's first
    tf: Ints  # by field and posting
    max_tf: Ints  # by term, over all fields together


def invert(terms: Ints, docs: Ints, fields: Ints, field_count: int) -> Segment:
    """Count the tokens whose term, document and field are given."""
    # One sort of keys that pack all three is much faster than sorting by each.
    field_bits = (field_count - 1).bit_length()
    doc_bits = 32 - field_bits
    keys = terms.astype(np.int64) << 32
    keys |= docs << field_bits | fields
    keys.sort()

    # Equal keys are repeats of a term in one field of one document.
    firsts = np.flatnonzero(changes(keys))
    counts = np.diff(firsts, append=len(keys))
    keys = keys.take(firsts)
    fields = keys & (1 << field_bits) - 1

    # Without the field, equal keys are one posting.
    keys >>= field_bits
    is_new = changes(keys)
    posting = is_new.view(np.uint8).astype(np.int64).cumsum() - 1  # quicker than on booleans
    keys = keys.compress(is_new)
    tf = np.zeros((field_count, len(keys)), np.min_scalar_type(counts.max(initial=0)))
    tf.ravel()[fields * len(keys) + posting] = counts.astype(tf.dtype)

    terms = keys >> doc_bits
    docs = keys & (1 << doc_bits) - 1
    starts = np.flatnonzero(changes(terms))
    return Segment(
        terms[starts].astype(np.int32),
        np.append(starts, len(keys)).astype(np.int32),
        docs.astype(np.min_scalar_type(docs.max(initial=0))),
        tf,
        np.maximum.reduceat(tf.sum(axis=0, dtype=np.uint32), starts),
    )


class Merged(NamedTuple):
    """The postings of a range of terms, over all segments."""

    first: int  # the place of the first of them among all postings
    docs: Ints
    tf: Ints  # by field and posting


class _ScratchArray:
    """An array in the scratch file. Reading slices, unlike mapping, leaves nothing in memory."""

    _seeking = threading.Lock()

    def __init__(self, file: BinaryIO, values: NDArray[Any]) -> None:
        self._file = file
        self._start = file.tell()
        self._dtype = values.dtype
        self._length = len(values)
        file.write(values.data)

    def __getitem__(self, part: slice) -> NDArray[Any]:
        start, stop, _ = part.indices(self._length)
        with self._seeking:
            self._file.seek(self._start + start * self._dtype.itemsize)
            data = self._file.read((stop - start) * self._dtype.itemsize)
        return np.frombuffer(data, self._dtype)


class _ScratchSegment(NamedTuple):
    first_doc: int
    terms: _ScratchArray
    starts: _ScratchArray
    docs: _ScratchArray
    tf: list[_ScratchArray]


class Segments:
    """Holds segments in a scratch file until they are merged, so that memory stays small."""

    def __init__(self, scratch: BinaryIO) -> None:
        self.df = np.zeros(0, np.int64)  # this and the next are by term
        self.max_tf = np.zeros(0, np.uint32)
        self._scratch = scratch
        self._segments: list[_ScratchSegment] = []

    def add(self, segment: Segment, first_doc: int) -> None:
        terms = segment.terms
        if not len(terms):
            return
        new_terms = terms[-1] + 1 - len(self.df)
        if new_terms > 0:
            self.df = np.pad(self.df, (0, new_terms))
            self.max_tf = np.pad(self.max_tf, (0, new_terms))
        self.df[terms] += np.diff(segment.starts)
        self.max_tf[terms] = np.maximum(self.max_tf[terms], segment.max_tf)
        arrays = [terms, segment.starts, segment.docs, *segment.tf]
        kept = [_ScratchArray(self._scratch, array) for array in arrays]
        self._segments.append(_ScratchSegment(first_doc, kept[0], kept[1], kept[2], kept[3:]))

    def merge(self, fields: int, tf_type: DTypeLike) -> Iterator[Merged]:
        """All postings, ordered by term and then by document."""
        starts = offsets(self.df)
        first_terms = np.searchsorted(starts, np.arange(0, starts[-1], MERGE_POSTINGS))
        edges = np.unique(np.append(first_terms, len(self.df)))
        cuts = [segment.terms[:].searchsorted(edges) for segment in self._segments]
        next_place = starts.copy()  # by term

        def merged(step: int) -> Merged:
            first, end = starts[edges[step : step + 2]]
            docs = np.empty(end - first, np.int32)
            tf = np.zeros((fields, end - first), tf_type)
            for cut, segment in zip(cuts, self._segments, strict=True):
                terms = segment.terms[cut[step] : cut[step + 1]]
                bounds = segment.starts[cut[step] : cut[step + 1] + 1]
                part = slice(bounds[0], bounds[-1])
                counts = np.diff(bounds)
                places = ranges(next_place[terms] - first, counts)
                next_place[terms] += counts
                docs[places] = np.add(segment.docs[part], segment.first_doc, dtype=np.int32)
                for row, column in zip(tf, segment.tf, strict=False):
                    row[places] = column[part]
            return Merged(int(first), docs, tf)

        return in_threads(merged, range(len(edges) - 1))
