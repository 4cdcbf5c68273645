"""Writing an index from a stream of documents, in memory that barely grows with their number."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.arrays import Ints, offsets
from workbench.errors import WorkbenchError
from workbench.formats.corpus import Batch
from workbench.index.analysis import Analyzer
from workbench.index.arrayfile import ArrayWriter
from workbench.index.inverted import FIELD_END
from workbench.index.segments import Segment, Segments, invert
from workbench.index.strings import StringsWriter
from workbench.index.vocabulary import Vocabulary
from workbench.threads import in_threads

_READING = 0.85  # of the whole job; merging is the rest


@dataclass(frozen=True)
class _Inverted:
    ids: list[str]
    text: bytes  # each document's fields in turn
    sizes: Ints  # of each document's text
    lengths: Ints  # by field and document
    segment: Segment
    done: float


def build(
    batches: Iterable[Batch],
    analyzer: Analyzer,
    file: BinaryIO,
    scratch: BinaryIO,
    *,
    name: str,
    skipped: Mapping[str, int],
    progress: Callable[[float], None],
) -> None:
    """Write the index to `file`. An exception from `progress` stops the job."""
    writer, segments, ids = ArrayWriter(file), Segments(scratch), StringsWriter()
    vocabulary = Vocabulary(analyzer)
    fields: list[str] = []
    sizes, lengths, size = [], [], 0
    writer.reserve("text", np.uint8)
    for part in in_threads(partial(_invert, vocabulary), _aligned(batches, fields)):
        writer.extend("text", np.frombuffer(part.text, np.uint8))
        segments.add(part.segment, size)
        ids.extend(part.ids)
        sizes.append(part.sizes)
        lengths.append(part.lengths)
        size += len(part.ids)
        progress(part.done * _READING)
    if not vocabulary.numbers:
        cause = "no document holds a word that is not a stop word" if size else "no documents"
        raise WorkbenchError(f"nothing could be indexed: {cause}.", name)

    terms = StringsWriter()
    words = iter(vocabulary.numbers)
    while some := list(islice(words, 100_000)):  # all at once would double their memory
        terms.extend(some)
    del vocabulary, words
    terms.write(writer, "terms")
    ids.write(writer, "ids")
    writer.add("tie_order", _tie_order(ids, name))
    writer.add("text.offsets", offsets(np.concatenate(sizes)))
    by_field = np.hstack([np.pad(n, ((0, len(fields) - len(n)), (0, 0))) for n in lengths])
    total = by_field.sum(axis=0)
    writer.add("length", total.astype(np.min_scalar_type(total.max())))
    writer.add("field_length", by_field.ravel())
    segments.merge(
        writer, size, len(fields), lambda done: progress(_READING + done * (1 - _READING))
    )
    writer.finish(
        {"fields": fields, "tokens": by_field.sum(axis=1).tolist(), "skipped": dict(skipped)}
    )


def _aligned(
    batches: Iterable[Batch], fields: list[str]
) -> Iterator[tuple[Batch, list[list[str]]]]:
    """With a column for each field so far, in the order of `fields`, which this adds to."""
    for batch in batches:
        fields += [field for field in batch.fields if field not in fields]
        yield batch, [batch.fields.get(field) or [""] * len(batch.ids) for field in fields]


def _invert(vocabulary: Vocabulary, aligned: tuple[Batch, list[list[str]]]) -> _Inverted:
    batch, columns = aligned
    columns = columns or [[""] * len(batch.ids)]
    cells = list(map(str.encode, chain.from_iterable(zip(*columns, strict=True))))
    sizes = np.fromiter(map(len, cells), np.int64, len(cells)) + 1
    text = FIELD_END.join([*cells, b""])
    del cells
    terms, owners = vocabulary.encode(text, offsets(sizes))
    shape = (len(batch.ids), len(columns))
    lengths = np.bincount(owners, minlength=len(sizes)).reshape(shape).T.astype(np.uint32)
    docs = owners // len(columns)
    segment = invert(terms, docs, owners - docs * len(columns), len(columns))
    return _Inverted(
        batch.ids, text, sizes.reshape(shape).sum(axis=1), lengths, segment, batch.done
    )


def _tie_order(ids: StringsWriter, name: str) -> Ints:
    """Each document's place when ids are sorted downwards as strings."""
    bounds = ids.offsets()
    buffers = [None, pa.py_buffer(bounds), pa.py_buffer(ids.data)]
    strings = pa.Array.from_buffers(pa.large_string(), len(bounds) - 1, buffers)
    order = pc.array_sort_indices(strings, order="descending")
    ordered = strings.take(order)
    if len(twice := ordered[1:].filter(pc.equal(ordered[1:], ordered[:-1]))):
        raise WorkbenchError(
            f"two documents have the id {twice[0].as_py()!r}. "
            "Give each its own, or choose another field with --id-field.",
            name,
        )
    places = np.empty(len(order), np.int32)
    places[np.from_dlpack(order).view(np.int64)] = np.arange(len(order), dtype=np.int32)
    return places
