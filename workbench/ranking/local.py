"""A corpus on this machine, served from its own index."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from workbench.errors import WorkbenchError
from workbench.formats.corpus import Corpus, batches_of
from workbench.index.analysis import Analyzer
from workbench.index.cache import index_path, open_index, temporary_index
from workbench.index.inverted import Index
from workbench.progress import Progress, quiet
from workbench.ranking.collection import Collection
from workbench.ranking.document import Document
from workbench.ranking.lexical.ranker import LexicalRanker
from workbench.settings.parameter import Backend
from workbench.settings.setting import Setting
from workbench.threads import OncePerKey

# Texts or fields by id, or records that hold their ids.
Documents = Mapping[str, str | Mapping[str, Any]] | Iterable[Mapping[str, Any]]


class LocalCollection(Collection):
    """The documents of a folder, a file or a Python object."""

    backend = Backend.LOCAL

    def __init__(
        self,
        name: str,
        indexed: Callable[[Analyzer, Progress], Index],
        first: Setting,
        progress: Progress,
        stale: Callable[[], bool] = bool,
    ) -> None:
        self.name = name
        self._indexed = indexed
        self._stale = stale
        self._rankers = OncePerKey[LexicalRanker]()
        self.index = self.ranker(first, progress).index
        self.size = self.index.size
        self.fields = self.index.fields
        self.default = Setting(fields=dict.fromkeys(self.fields, 1))

    @classmethod
    def open(cls, corpus: Corpus, first: Setting, progress: Progress) -> "LocalCollection":
        def indexed(analyzer: Analyzer, progress: Progress) -> Index:
            return open_index(corpus, analyzer, index_path(corpus, analyzer), progress)

        analyzer = Analyzer(first.language)
        path = index_path(corpus, analyzer)
        return cls(
            corpus.name, indexed, first, progress, lambda: index_path(corpus, analyzer) != path
        )

    @classmethod
    def in_memory(
        cls, documents: Documents, id_field: str | None, chosen: Sequence[str], first: Setting
    ) -> "LocalCollection":
        def indexed(analyzer: Analyzer, progress: Progress) -> Index:
            return temporary_index(batches_of(documents, id_field, chosen), analyzer)

        return cls("documents", indexed, first, quiet)

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256(self.index.ids.data.data)
        digest.update(self.index.text.data)
        return digest.hexdigest()[:16]

    def ranker(self, setting: Setting, progress: Progress) -> LexicalRanker:
        def build() -> LexicalRanker:
            return LexicalRanker(self, self._indexed(Analyzer(setting.language), progress))

        return self._rankers.get(setting.language, build)

    def ready(self, setting: Setting) -> bool:
        return setting.language in self._rankers

    def documents(self, doc_ids: Iterable[str]) -> dict[str, Document]:
        doc_ids = list(doc_ids)
        found = zip(doc_ids, self.index.ids.find(doc_ids), strict=True)
        return {i: Document(i, self.index.stored(doc)) for i, doc in found if doc >= 0}

    def absent(self, doc_ids: Iterable[str]) -> set[str]:
        doc_ids = list(set(doc_ids))
        return {i for i, doc in zip(doc_ids, self.index.ids.find(doc_ids), strict=True) if doc < 0}

    def scan(self) -> Iterator[Document]:
        return (Document(self.index.ids[doc], self.index.stored(doc)) for doc in range(self.size))

    def stale(self) -> bool:
        with suppress(WorkbenchError, OSError):  # a corpus that is gone leaves its index usable
            return self._stale()
        return False
