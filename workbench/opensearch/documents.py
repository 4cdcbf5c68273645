"""The documents' text, fetched by id and kept."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from workbench.errors import WorkbenchError
from workbench.opensearch.cache import SharedCache
from workbench.opensearch.client import Client
from workbench.opensearch.replies import ServerHit
from workbench.opensearch.schema import Schema
from workbench.opensearch.storage import Storage
from workbench.ranking.document import Document

BATCH = 1000
CACHE_CHARACTERS = 64_000_000
CACHE_IDS = 100_000


class Documents:
    """Serves an index's documents, and remembers which ids it has and lacks."""

    def __init__(self, client: Client, schema: Schema, storage: Storage) -> None:
        self.storage = storage
        self._client = client
        self._schema = schema
        self._documents = SharedCache[Document](CACHE_CHARACTERS)
        self._present = SharedCache[bool](CACHE_IDS)

    def get(self, doc_ids: Iterable[str]) -> dict[str, Document]:
        """Those of the documents that the index has."""
        wanted = (doc_id for doc_id in doc_ids if self._present.get(doc_id) is not False)
        found = {doc_id: self._documents.get(doc_id) for doc_id in wanted}
        missing = [doc_id for doc_id, document in found.items() if not document]
        found |= self.keep(self._fetch(missing, self.storage.request))
        return {doc_id: document for doc_id, document in found.items() if document}

    def absent(self, doc_ids: Iterable[str]) -> set[str]:
        present = {doc_id: self._present.get(doc_id) for doc_id in doc_ids}
        unknown = [doc_id for doc_id in present if present[doc_id] is None]
        present |= {hit.id: True for hit in self._fetch(unknown, {})}
        return {doc_id for doc_id in present if not present[doc_id]}

    def sample(self, size: int) -> list[Document]:
        """Any few documents."""
        return list(self.keep(self._search({"size": size, **self.storage.request})).values())

    def keep(self, hits: Iterable[ServerHit]) -> dict[str, Document]:
        """Make documents of hits that were fetched with `storage.request`."""
        documents = {}
        for hit in hits:
            fields = self.storage.texts(hit.fields or {})
            documents[hit.id] = Document(hit.id, fields, self.storage.prose)
            size = 500 + 50 * len(fields) + sum(map(len, fields.values()))
            self._documents.put(hit.id, documents[hit.id], size)
            self._present.put(hit.id, True, 1)
        return documents

    def _fetch(self, doc_ids: Sequence[str], request: Mapping[str, Any]) -> Iterator[ServerHit]:
        """A search, unlike `_mget`, also works through aliases and with custom routing."""
        # Asking for one more hit than there are ids reveals an id that two indices share.
        step = min(BATCH, self._schema.max_hits - 1)
        for start in range(0, len(doc_ids), step):
            batch = doc_ids[start : start + step]
            search = {"query": {"ids": {"values": batch}}, "size": step + 1, **request}
            hits = distinct(self._search(search))
            present = {hit.id for hit in hits}
            for doc_id in batch:
                self._present.put(doc_id, doc_id in present, 1)
            yield from hits

    def _search(self, search: Mapping[str, Any]) -> list[ServerHit]:
        (found,) = self._client.search(
            [{**search, "_source": False, **self._schema.without_pipeline}]
        )
        return found.hits


def distinct(hits: list[ServerHit]) -> list[ServerHit]:
    """The hits, if no two have the same id."""
    for doc_id, times in Counter(hit.id for hit in hits).most_common(1):
        if times > 1:
            raise WorkbenchError(
                f"{times} documents have the id {doc_id!r}, so a grade would be ambiguous. "
                "Name one index in the URL."
            )
    return hits
