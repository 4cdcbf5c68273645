"""A corpus on this machine, served from its own store and indexes."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import Any, NamedTuple, Self

from workbench.errors import WorkbenchError
from workbench.formats.corpus import Corpus
from workbench.formats.layout import LAYOUT
from workbench.formats.names import listed
from workbench.index.analysis import Analyzer
from workbench.index.directory import Directory, corpus_key
from workbench.index.inverted import Index
from workbench.progress import Progress
from workbench.ranking.collection import Collection
from workbench.ranking.document import Document
from workbench.ranking.lexical.analysis import analyzer_of, stop_words_of, synonyms_of
from workbench.ranking.lexical.query import Wording
from workbench.ranking.lexical.ranker import LexicalRanker
from workbench.ranking.lexical.values import FieldValues
from workbench.settings.parameter import Backend
from workbench.settings.setting import Setting
from workbench.threads import OncePerKey

# Texts or fields by id, or records that hold their ids.
DocumentsInMemory = Mapping[str, str | Mapping[str, Any]] | Iterable[Mapping[str, Any]]

MAX_RANKERS = 32  # each keeps a few files open


class _RankerKey(NamedTuple):
    """What a lexical ranker is built for."""

    analyzer: Analyzer
    fields: tuple[str, ...]
    wording: Wording


class LocalCollection(Collection):
    """The documents of a folder, a file or a Python object, with all their fields."""

    backend = Backend.LOCAL

    def __init__(
        self, name: str, directory: Directory, stale: Callable[[], bool] = lambda: False
    ) -> None:
        self.name = name
        self.directory = directory
        self.store = directory.store
        self.size = self.store.size
        self.fields = tuple(name for name in self.store.fields if name != LAYOUT)
        self.default = Setting(fields=dict.fromkeys(self.store.searched, 1))
        self._stale = stale
        self._values = FieldValues(directory)
        self._indexes = OncePerKey[Index](limit=MAX_RANKERS)
        self._rankers = OncePerKey[LexicalRanker](limit=MAX_RANKERS)

    @classmethod
    def open(cls, corpus: Corpus, first: Setting | None, progress: Progress) -> Self:
        """If the corpus has to be read, that pass indexes it with the analysis of `first`."""
        directory = Directory.of_corpus(corpus, analyzer_of(first) if first else None, progress)
        return cls(corpus.name, directory, lambda: corpus_key(corpus) != directory.key)

    @classmethod
    def in_memory(
        cls, documents: DocumentsInMemory, id_field: str | None, first: Setting | None
    ) -> Self:
        from workbench.formats.corpus_reading import read_documents

        batches = partial(read_documents, documents, id_field)
        return cls("documents", Directory(batches, analyzer_of(first) if first else None))

    @property
    def fingerprint(self) -> str:
        return self.store.fingerprint

    def ranker(self, setting: Setting, progress: Progress) -> LexicalRanker:
        key = self._ranker_key(setting)
        ranker = self._rankers.get(key, partial(self._new_ranker, key, progress))
        ranker.prepare(setting, progress)
        return ranker

    def ready(self, setting: Setting) -> bool:
        try:
            ranker = self._rankers.built(self._ranker_key(setting))
        except WorkbenchError:
            return False  # `ranker` will say what is wrong
        return ranker is not None and ranker.prepared(setting)

    def subjects(self, name: str) -> Sequence[str]:
        return self._suited_fields.get(name, ())

    def documents(self, doc_ids: Iterable[str]) -> dict[str, Document]:
        doc_ids = list(doc_ids)
        found = zip(doc_ids, self.store.ids.find(doc_ids), strict=True)
        return {doc_id: self._document(doc) for doc_id, doc in found if doc >= 0}

    def absent(self, doc_ids: Iterable[str]) -> set[str]:
        doc_ids = list(set(doc_ids))
        found = zip(doc_ids, self.store.ids.find(doc_ids), strict=True)
        return {doc_id for doc_id, doc in found if doc < 0}

    def scan(self) -> Iterator[Document]:
        return map(self._document, range(self.size))

    def ids(self) -> Iterator[str]:
        return map(self.store.ids.__getitem__, range(self.size))

    def stale(self) -> bool:
        with suppress(WorkbenchError, OSError):  # a corpus that is gone leaves its store usable
            return self._stale()
        return False

    @cached_property
    def _suited_fields(self) -> dict[str, list[str]]:
        from workbench.ranking.lexical.subjects import suited_fields

        return suited_fields(self.store, self.fields)

    def _document(self, doc: int) -> Document:
        return Document(self.store.ids[doc], self.store.document(doc), self.store.searched)

    def _ranker_key(self, setting: Setting) -> _RankerKey:
        searched = setting.searched
        self.directory.check(searched)
        fields = tuple(name for name in self.fields if name in searched)
        if not fields:
            cause = (
                "no field is searched"
                if setting.weights
                else "cannot tell which fields hold the text"
            )
            raise WorkbenchError(f"{cause}. Choose with --field from: {listed(self.fields)}.")
        analyzer = analyzer_of(setting)
        synonyms = synonyms_of(setting, analyzer)
        wording = Wording(stop_words_of(setting), synonyms, corrects=setting["fuzzy"] > 0)
        return _RankerKey(analyzer, fields, wording)

    def _new_ranker(self, key: _RankerKey, progress: Progress) -> LexicalRanker:
        # Rankers that differ only in their wording share the pages of one mapped index.
        build = partial(self.directory.index, key.analyzer, key.fields, progress)
        index = self._indexes.get((key.analyzer, key.fields), build)
        return LexicalRanker(self, self.directory, self._values, index, key.fields, key.wording)
