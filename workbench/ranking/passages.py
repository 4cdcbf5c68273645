"""A local corpus that can be ranked whole or as passages of any size."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache, partial

import numpy as np

from workbench.arrays import Ints
from workbench.formats.batch import Batch
from workbench.index.cache import CacheKey
from workbench.index.directory import Directory
from workbench.index.store import DocumentStore
from workbench.passages.cutting import Cutter
from workbench.passages.grades import span_of
from workbench.passages.span import Span, document_of
from workbench.progress import Progress
from workbench.ranking.collection import Collection
from workbench.ranking.document import Document
from workbench.ranking.lexical.analysis import analyzer_of
from workbench.ranking.lexical.ranker import LexicalRanker
from workbench.ranking.local import LocalCollection
from workbench.settings.chunking import Chunking
from workbench.settings.setting import Setting
from workbench.threads import OncePerKey

BATCH_CHARACTERS = 4_000_000
_KEPT_CHUNKINGS = 16
_KEPT_DOCUMENTS = 128
_SAMPLED_DOCUMENTS = 25
_LONG_DOCUMENT = 4000  # characters


class PassageCollection(LocalCollection):
    """The passages of another collection, in the order of their documents, with an index."""

    has_passages = True

    def __init__(self, whole: LocalCollection, directory: Directory) -> None:
        super().__init__(whole.name, directory, whole.stale)
        self._whole = whole
        self._passages_of = lru_cache(4096)(self._read_passages)

    @property
    def whole(self) -> Collection:
        return self._whole

    def documents(self, doc_ids: Iterable[str]) -> dict[str, Document]:
        return self._whole.documents(doc_ids)

    def passages_over(self, span: Span) -> list[str]:
        ids, starts, ends = self._passages_of(span.doc_id)
        return [ids[at] for at in np.flatnonzero((starts < span.end) & (ends > span.start))]

    def ranked_as(self, doc_id: str) -> list[str]:
        if self.store.ids.find([doc_id])[0] >= 0:
            return [doc_id]
        span = span_of(self._whole.passage_ids([doc_id]).get(doc_id, doc_id))
        return sorted(self.passages_over(span), key=lambda i: -span.shared(span_of(i)))

    def _read_passages(self, doc_id: str) -> tuple[list[str], Ints, Ints]:
        find = self._whole.store.ids.find

        def document_number(passage: int) -> int:
            return find([document_of(self.store.ids[passage])])[0]

        number = find([doc_id])[0]
        first = bisect_left(range(self.size), number, key=document_number)
        end = bisect_left(range(self.size), number + 1, first, key=document_number)
        ids = [self.store.ids[passage] for passage in range(first, end)]
        spans = list(map(span_of, ids))
        return ids, np.array([s.start for s in spans]), np.array([s.end for s in spans])


class CuttableCollection(LocalCollection):
    """Whole documents. It serves any stretch of them, and ranks passages if a setting asks."""

    def __init__(
        self, name: str, directory: Directory, stale: Callable[[], bool] = lambda: False
    ) -> None:
        super().__init__(name, directory, stale)
        self._cut = OncePerKey[PassageCollection](limit=_KEPT_CHUNKINGS)
        # A document keeps its headings, so that they are found once for all its passages.
        self._kept = lru_cache(_KEPT_DOCUMENTS)(self._document)

    def ranks_passages(self, setting: Setting) -> bool:
        return bool(setting.passages)

    def long_documents(self, setting: Setting) -> int | None:
        is_long = not self.ranks_passages(setting) and self._usual_length >= _LONG_DOCUMENT
        return self._usual_length if is_long else None

    @cached_property
    def _usual_length(self) -> int:
        """The median of a sample, to two figures."""
        sample = range(0, self.size, self.size // _SAMPLED_DOCUMENTS + 1)
        length = sorted(len(self._document(number).text) for number in sample)[len(sample) // 2]
        return int(float(f"{length:.2g}"))

    def ranker(self, setting: Setting, progress: Progress) -> LexicalRanker:
        if not self.ranks_passages(setting):
            return super().ranker(setting, progress)
        passages = self._cut.get(setting.passages, partial(self._passages, setting, progress))
        return passages.ranker(setting, progress)

    def ready(self, setting: Setting) -> bool:
        if not self.ranks_passages(setting):
            return super().ready(setting)
        passages = self._cut.built(setting.passages)
        return passages is not None and passages.ready(setting)

    def documents(self, doc_ids: Iterable[str]) -> dict[str, Document]:
        doc_ids = list(doc_ids)
        found = super().documents(doc_ids)
        for doc_id in doc_ids:
            span = None if doc_id in found else Span.parse(doc_id)
            if span and (whole := self._holding(span)):
                found[doc_id] = whole.passage(span.start, span.end)
        return found

    def absent(self, doc_ids: Iterable[str]) -> set[str]:
        absent = super().absent(doc_ids)
        spans = sorted(filter(None, (Span.parse(doc_id) for doc_id in absent if "#" in doc_id)))
        return absent - {span.id for span in spans if self._holding(span)}

    def ranked_as(self, doc_id: str) -> list[str]:
        is_own = "#" not in doc_id or self.store.ids.find([doc_id])[0] >= 0
        return [doc_id if is_own else document_of(doc_id)]

    def _holding(self, span: Span) -> Document | None:
        number = self.store.ids.find([span.doc_id])[0]
        whole = self._kept(number) if number >= 0 else None
        return whole if whole and span.end <= len(whole.text) else None

    def _passages(self, setting: Setting, progress: Progress) -> PassageCollection:
        batches = partial(self._batches, setting.passages)
        key = derived_key(self.directory, "passages", setting.passages)
        analyzer = analyzer_of(setting)
        directory = Directory(batches, analyzer, key, name=self.name, progress=progress)
        return PassageCollection(self, directory)

    def _batches(self, chunking: Chunking) -> Iterator[Batch]:
        """The same passages as `Document.passage` gives, a column at a time for speed."""
        cutter = Cutter(*chunking)
        store = self.store
        batch = _empty_batch(self.fields, store)
        size = 0
        for number in range(store.size):
            document = self._document(number)
            carried = document.carried
            beside = sum(len(carried[name]) for name in self.fields if name != document.text_field)
            passages = cutter.cut(document.text, document.headings)
            step = max(1, BATCH_CHARACTERS // (chunking.size + beside))
            for first in range(0, len(passages), step):
                some = passages[first : first + step]
                _add(batch, document, some)
                size += len(some) * beside + some[-1][0] + len(some[-1][1]) - some[0][0]
                size += len(some) * chunking.overlap
                if size >= BATCH_CHARACTERS:
                    done = (number + (first + len(some)) / len(passages)) / store.size
                    yield batch._replace(done=done)
                    batch = _empty_batch(self.fields, store)
                    size = 0
        if batch.ids:
            yield batch


def derived_key(directory: Directory, *how: object) -> CacheKey | None:
    """The cache key of documents that are made from those of a store."""
    return directory.key and CacheKey((directory.key.identity, *how), directory.store.key)


def _empty_batch(names: Iterable[str], store: DocumentStore) -> Batch:
    return Batch([], {name: [] for name in names}, list(store.searched), 1.0)


def _add(batch: Batch, document: Document, passages: list[tuple[int, str]]) -> None:
    prefix = f"{document.id}#"
    batch.ids.extend([f"{prefix}{start}-{start + len(text)}" for start, text in passages])
    for name, column in batch.fields.items():
        if name == document.text_field:
            column += [text for _, text in passages]
        elif document.headings and name == document.heading_field:
            column += [document.title_at(start) for start, _ in passages]
        else:
            column += [document.carried[name]] * len(passages)
