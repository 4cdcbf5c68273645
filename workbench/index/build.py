"""Writing an index from a stream of blocks, in memory that barely grows with their number."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import BinaryIO

import numpy as np

from workbench.arrays import Ints, offsets
from workbench.index.analysis import Analyzer
from workbench.index.arrayfile import ArrayWriter
from workbench.index.segments import Segment, Segments, invert
from workbench.index.store import Block
from workbench.index.vocabulary import Vocabulary
from workbench.progress import Progress
from workbench.threads import in_threads

READING = 0.85  # of the whole job; merging is the rest
DENSE_SHARE = 16  # a term is common if it is in one document of so many,
DENSE_DF = 5_000  # and in at least this many


def write_index(
    blocks: Iterable[tuple[Block, float]],
    fields: Sequence[str],
    analyzer: Analyzer,
    file: BinaryIO,
    scratch: BinaryIO,
    progress: Progress,
) -> None:
    """Index blocks, each of which comes with the fraction of the input that has been read.

    `fields` names their columns. It may grow while they are read, and later blocks with it.
    """
    vocabulary = Vocabulary(analyzer)
    segments = Segments(scratch)
    lengths = []
    size = 0
    for segment, block_lengths, done in in_threads(partial(_invert, vocabulary), blocks):
        segments.add(segment, size)
        lengths.append(block_lengths)
        size += block_lengths.shape[1]
        progress(done * READING)

    writer = ArrayWriter(file)
    vocabulary.terms.write(writer, "terms")
    del vocabulary  # merging needs its memory
    by_field = np.hstack([np.pad(part, ((0, len(fields) - len(part)), (0, 0))) for part in lengths])
    writer.add("length", _narrowest(by_field.sum(axis=0)))
    writer.add("field_length", _narrowest(by_field.ravel()))
    _write_postings(writer, segments, size, len(fields), progress)
    writer.finish({"fields": list(fields), "tokens": by_field.sum(axis=1).tolist()})


def _invert(vocabulary: Vocabulary, item: tuple[Block, float]) -> tuple[Segment, Ints, float]:
    """The block's postings, its lengths by field and document, and how far the input is read."""
    block, done = item
    terms, cells = vocabulary.encode(block)
    lengths = np.bincount(cells, minlength=block.sizes.size).reshape(block.sizes.shape)
    field_count = block.sizes.shape[1]
    docs = cells // max(field_count, 1)
    segment = invert(terms, docs, cells - docs * field_count, field_count)
    return segment, lengths.T.astype(np.uint32), done


def _write_postings(
    writer: ArrayWriter, segments: Segments, size: int, fields: int, progress: Progress
) -> None:
    starts = offsets(segments.df)
    total = int(starts[-1])
    common = np.flatnonzero(segments.df >= max(DENSE_DF, size // DENSE_SHARE))
    tf_type = np.min_scalar_type(segments.max_tf.max(initial=0))
    writer.add("starts", starts)
    writer.add("max_tf", segments.max_tf)
    writer.add("dense.terms", common)
    writer.reserve("dense", tf_type, len(common) * size)
    writer.reserve("docs", np.int32, total)
    writer.reserve("tf", tf_type, total)
    if fields > 1:
        writer.reserve("field_tf", tf_type, fields * total)

    for first, docs, by_field in segments.merge(fields, tf_type):
        tf = by_field.sum(axis=0, dtype=tf_type)
        writer.extend("docs", docs)
        writer.extend("tf", tf)
        for field, row in enumerate(by_field if fields > 1 else ()):
            writer.extend("field_tf", row, at=field * total + first)
        for term in common[(starts[common] >= first) & (starts[common] < first + len(docs))]:
            part = slice(starts[term] - first, starts[term + 1] - first)
            row = np.zeros(size, tf_type)
            row[docs[part]] = tf[part]
            writer.extend("dense", row)
        progress(READING + (1 - READING) * ((first + len(docs)) / total))


def _narrowest(counts: Ints) -> Ints:
    return counts.astype(np.min_scalar_type(counts.max(initial=0)))
