"""A corpus that the user has cut into chunks already, with the documents rebuilt from them."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple

from workbench.errors import WorkbenchError, unknown
from workbench.formats.batch import Batch
from workbench.formats.layout import LAYOUT
from workbench.formats.names import alike, plain
from workbench.index.directory import Directory
from workbench.index.store import DocumentStore
from workbench.passages.span import Span
from workbench.passages.stitching import stitched
from workbench.progress import Progress
from workbench.ranking.document import Document
from workbench.ranking.local import LocalCollection
from workbench.ranking.passages import BATCH_CHARACTERS, CuttableCollection, derived_key
from workbench.settings.chunking import Chunking
from workbench.settings.setting import Setting

_STARTS = ("startindex", "startcharidx", "startchar", "charstart", "startoffset", "start", "offset")
_ORDERS = ("chunkindex", "chunknumber", "chunkno", "chunkorder", "position", "order", "index")
_CHUNKS = "(chunks)"  # a rebuilt document's chunks, as JSON: the number, start and end of each


class _Roles(NamedTuple):
    """Which fields of a chunk say what."""

    source: str
    text: str
    start: str | None
    order: str | None


class ChunkedCollection(CuttableCollection):
    """Serves the rebuilt documents, and ranks the user's chunks unless a setting cuts anew.

    A chunk is ranked under the id of its place, `DOC#START-END`. Its own id names it too.
    """

    def __init__(self, records: LocalCollection, source_field: str, progress: Progress) -> None:
        self._records = records
        self._roles = _roles(records, source_field)
        key = derived_key(records.directory, "documents", self._roles)
        batches = partial(_batched, _rebuilt(records.store, self._roles), records.store)
        directory = Directory(
            batches, None, key, name=records.name, summary=records.store.summary, progress=progress
        )
        super().__init__(records.name, directory, records.stale)
        self.fields = records.fields
        self._chunks_of = lru_cache(4096)(self._read_chunks)

    def ranks_passages(self, setting: Setting) -> bool:
        return True

    def passage_ids(self, ids: Iterable[str]) -> dict[str, str]:
        ids = list(set(ids))
        store = self._records.store
        found = {}
        for own_id, number in zip(ids, store.ids.find(ids), strict=True):
            if number >= 0:
                source = _source(store, number, self._roles)
                if span := self._chunks_of(source).get(number):
                    found[own_id] = span.id
        return found

    def documents(self, doc_ids: Iterable[str]) -> dict[str, Document]:
        doc_ids = list(doc_ids)
        found = self._records.documents(doc_ids)
        for doc_id, document in super().documents(set(doc_ids) - found.keys()).items():
            found[doc_id] = self._as_recorded(document)
        return found

    def absent(self, doc_ids: Iterable[str]) -> set[str]:
        return self._records.absent(super().absent(doc_ids))

    def _document(self, doc: int) -> Document:
        document = super()._document(doc)
        fields = {name: text for name, text in document.fields.items() if name != _CHUNKS}
        return replace(document, fields=fields)

    def _as_recorded(self, document: Document) -> Document:
        """A passage with the fields of its own record, if it is one of the user's chunks."""
        if place := document.span:
            for number, span in self._chunks_of(place.doc_id).items():
                if span == place:
                    return replace(document, fields=self._records.store.document(number))
        return document

    def _read_chunks(self, doc_id: str) -> dict[int, Span]:
        """The places of a document's chunks, by their records' numbers."""
        number = self.store.ids.find([doc_id])[0]
        listed = json.loads(self.store.document(number)[_CHUNKS]) if number >= 0 else ()
        return {record: Span(doc_id, start, end) for record, start, end in listed}

    def _batches(self, chunking: Chunking | None) -> Iterator[Batch]:
        if chunking:
            return super()._batches(chunking)
        return _batched(self._chunks(), self._records.store)

    def _chunks(self) -> Iterator[tuple[str, dict[str, str], float]]:
        for number in range(self.size):
            chunks = self._read_chunks(self.store.ids[number])
            once = {span: record for record, span in reversed(chunks.items())}
            for span in sorted(once):
                yield span.id, self._records.store.document(once[span]), number / self.size


def _roles(records: LocalCollection, source_field: str) -> _Roles:
    def named(names: Iterable[str]) -> str | None:
        by_name = {plain(name.rpartition(".")[2]): name for name in reversed(records.fields)}
        return next((by_name[name] for name in names if name in by_name), None)

    source = next(iter(alike(records.fields, source_field)), None) or named([plain(source_field)])
    if not source:
        raise WorkbenchError("in --source-field, " + unknown("field", source_field, records.fields))
    store = records.store
    sample = [store.document(number) for number in range(0, store.size, store.size // 200 + 1)]
    texts = [name for name in store.searched or records.fields if name != source]
    if not texts:
        raise WorkbenchError(f"the chunks have no text beside {source}. Check --source-field.")
    text = max(texts, key=lambda name: sum(len(fields[name]) for fields in sample))
    return _Roles(source, text, named(_STARTS), named(_ORDERS))


def _source(store: DocumentStore, number: int, roles: _Roles) -> str:
    """A record that names no document is a document of its own."""
    return store.document(number)[roles.source].strip() or store.ids[number]


def _rebuilt(store: DocumentStore, roles: _Roles) -> Iterator[tuple[str, dict[str, str], float]]:
    """Each document's id and fields. Those other than its text are its first chunk's."""
    by_source = defaultdict(list)
    for number in range(store.size):
        by_source[_source(store, number, roles)].append(number)
    for done, (source, numbers) in enumerate(by_source.items()):
        records = {number: store.document(number) for number in numbers}
        orders = [_whole_number(records[number], roles.order) for number in numbers]
        if None not in orders and len(set(orders)) == len(orders):
            numbers = [number for _, number in sorted(zip(orders, numbers, strict=True))]
        texts = [records[number][roles.text] for number in numbers]
        stated = [_whole_number(records[number], roles.start) for number in numbers]
        text, starts = stitched(list(zip(texts, stated, strict=True)))
        each = zip(numbers, starts, texts, strict=True)
        places = [(number, start, start + len(own)) for number, start, own in each if own]
        fields = {**records[numbers[0]], roles.text: text, _CHUNKS: json.dumps(places)}
        fields.pop(LAYOUT, None)
        yield source, fields, done / len(by_source)


def _whole_number(fields: dict[str, str], name: str | None) -> int | None:
    digits = fields[name].strip().removesuffix(".0") if name else ""
    return int(digits) if digits.isascii() and digits.isdigit() and len(digits) < 13 else None


def _batched(
    records: Iterable[tuple[str, dict[str, str], float]], like: DocumentStore
) -> Iterator[Batch]:
    batch = Batch([], defaultdict(list), list(like.searched), 1)
    size = 0
    for doc_id, fields, done in records:
        batch.ids.append(doc_id)
        for name, text in fields.items():
            batch.fields[name].append(text)
            size += len(text)
        if size >= BATCH_CHARACTERS:
            yield batch._replace(done=done)
            batch = Batch([], defaultdict(list), list(like.searched), 1)
            size = 0
    if batch.ids:
        yield batch
