"""The document store: every document's id and fields, whichever of them are searched."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import chain
from typing import BinaryIO

import numpy as np

from workbench.arrays import Ints, offsets
from workbench.errors import WorkbenchError
from workbench.formats.batch import Batch
from workbench.formats.summary import Summary
from workbench.index.arrayfile import ArrayFile, ArrayWriter
from workbench.index.strings import Strings, StringsWriter

FIELD_END = b"\xff"  # never part of UTF-8


@dataclass(frozen=True)
class Block:
    """Some fields of consecutive documents, as UTF-8 with `FIELD_END` after each field."""

    text: bytes
    sizes: Ints  # in bytes, by document and field

    @classmethod
    def of(cls, columns: Sequence[Sequence[bytes]], documents: int) -> "Block":
        cells = list(chain.from_iterable(zip(*columns, strict=True)))
        sizes = np.fromiter(map(len, cells), np.int64, len(cells)) + len(FIELD_END)
        return cls(FIELD_END.join([*cells, b""]), sizes.reshape(documents, len(columns)))

    @classmethod
    def of_batch(cls, batch: Batch, fields: Sequence[str]) -> "Block":
        blank = [""] * len(batch.ids)
        columns = [list(map(str.encode, batch.fields.get(name) or blank)) for name in fields]
        return cls.of(columns, len(batch.ids))


class DocumentStore:
    """Serves documents by number. They are numbered in the corpus's order."""

    def __init__(self, file: ArrayFile) -> None:
        header, arrays = file
        self.key: str = header["key"]  # no other store has it, even one of the same corpus
        self.fields: tuple[str, ...] = tuple(header["fields"])
        self.searched: tuple[str, ...] = tuple(header["searched"])  # the default fields
        self.summary = Summary(**header["summary"])
        self.ids = Strings(arrays, "ids")
        self.size = len(self.ids)
        self.tie_order: Ints = arrays["tie_order"]  # each document's place by descending id
        self._text = arrays["text"]
        self._offsets = arrays["text.offsets"]
        self._stored_order: list[str] = header["stored_order"]
        self._blocks: list[tuple[int, int]] = header["blocks"]  # their documents and fields

    @cached_property
    def fingerprint(self) -> str:
        """A digest of all ids and text."""
        digest = hashlib.sha256(self.ids.data.data)
        digest.update(self._text.data)
        return digest.hexdigest()[:16]

    def document(self, doc: int) -> dict[str, str]:
        """A document's text by field, which is empty for a field that it lacks."""
        cells = self._cells(doc, doc + 1)
        stored = dict(zip(self._stored_order, cells, strict=False))
        return {name: stored.get(name, b"").decode() for name in self.fields}

    def columns(self, fields: Sequence[str]) -> Iterator[tuple[list[list[bytes]], float]]:
        """Some fields of all documents, a batch at a time, with the fraction that is done."""
        places = [self._stored_order.index(name) for name in fields]
        first = 0
        for documents, width in self._blocks:
            cells = self._cells(first, first + documents)
            # A field that first appears later in the corpus has no cells here.
            columns = [cells[at::width] if at < width else [b""] * documents for at in places]
            first += documents
            yield columns, first / self.size

    def _cells(self, first: int, end: int) -> list[bytes]:
        text: bytes = self._text[self._offsets[first] : self._offsets[end]].tobytes()
        return text.split(FIELD_END)[:-1]


class StoreWriter:
    """Writes a `DocumentStore` from batches, in memory that grows only with their ids."""

    def __init__(self, file: BinaryIO, name: str) -> None:
        self.key = os.urandom(8).hex()
        self.stored_order: list[str] = []  # the fields, as they first appeared
        self._name = name
        self._writer = ArrayWriter(file)
        self._writer.reserve("text", np.uint8)
        self._ids = StringsWriter()
        self._sizes: list[Ints] = []
        self._blocks: list[tuple[int, ...]] = []
        self._fields: list[str] = []
        self._searched: list[str] = []

    def add(self, batch: Batch) -> Block:
        """Store the batch. The block that is returned has the fields of `stored_order`."""
        self.stored_order += [name for name in batch.fields if name not in self.stored_order]
        self._fields = list(dict.fromkeys([*batch.fields, *self.stored_order]))
        self._searched = list(batch.searched)
        block = Block.of_batch(batch, self.stored_order)
        self._writer.extend("text", np.frombuffer(block.text, np.uint8))
        self._ids.extend(batch.ids)
        self._sizes.append(block.sizes.sum(axis=1))
        self._blocks.append(block.sizes.shape)
        return block

    def finish(self, summary: Summary) -> None:
        if not self._blocks:
            raise WorkbenchError("nothing could be indexed: no documents.", self._name)
        self._ids.write(self._writer, "ids")
        self._writer.add("tie_order", self._tie_order())
        self._writer.add("text.offsets", offsets(np.concatenate(self._sizes)))
        header = {
            "key": self.key,
            "fields": self._fields,
            "searched": self._searched,
            "stored_order": self.stored_order,
            "blocks": self._blocks,
            "summary": asdict(summary),
        }
        self._writer.finish(header)

    def _tie_order(self) -> Ints:
        """Each document's place when ids are sorted downwards as strings."""
        import pyarrow as pa  # slow to import, and only a build needs it
        import pyarrow.compute as pc

        bounds = self._ids.offsets()
        buffers = [None, pa.py_buffer(bounds), pa.py_buffer(self._ids.data)]
        ids = pa.Array.from_buffers(pa.large_string(), len(bounds) - 1, buffers)
        order = pc.array_sort_indices(ids, order="descending")
        ordered = ids.take(order)
        repeated = ordered[1:].filter(pc.equal(ordered[1:], ordered[:-1]))
        if len(repeated):
            raise WorkbenchError(
                f"two documents have the id {repeated[0].as_py()!r}. "
                "Give each its own, choose another field with --id-field, or add "
                "--duplicates first to keep the first of them.",
                self._name,
            )
        places = np.empty(len(order), np.int32)
        places[np.from_dlpack(order).view(np.int64)] = np.arange(len(order), dtype=np.int32)
        return places
