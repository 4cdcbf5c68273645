"""The documents' text, fetched by id and kept."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from workbench.errors import WorkbenchError
from workbench.formats.records import text_of
from workbench.opensearch.client import Client
from workbench.opensearch.recent import Recent
from workbench.opensearch.replies import Hit
from workbench.opensearch.schema import Schema
from workbench.ranking.document import Document

BATCH = 1000
CACHE_CHARACTERS = 64_000_000


class Documents:
    def __init__(self, client: Client, schema: Schema) -> None:
        self._client, self._schema = client, schema
        self._kept = Recent[Document](CACHE_CHARACTERS)
        self._present = Recent[bool](100_000)

    def get(self, doc_ids: Iterable[str]) -> dict[str, Document]:
        found = {i: self._kept.get(i) for i in doc_ids if self._present.get(i) is not False}
        missing = [doc_id for doc_id in found if not found[doc_id]]
        found |= self.keep(self._fetch(missing, self._schema.shown))
        return {doc_id: document for doc_id, document in found.items() if document}

    def absent(self, doc_ids: Iterable[str]) -> set[str]:
        known = {i: bool(self._kept.get(i)) or self._present.get(i) for i in doc_ids}
        present = {hit.id for hit in self._fetch([i for i in known if known[i] is None], [])}
        return {doc_id for doc_id in known if not known[doc_id]} - present

    def keep(self, hits: Iterable[Hit]) -> dict[str, Document]:
        documents = {}
        for hit in hits:
            values = {name: (hit.fields or {}).get(name, "") for name in self._schema.shown}
            fields = {name: text_of(value) or str(value) for name, value in values.items()}
            documents[hit.id] = document = Document(hit.id, fields)
            self._kept.put(hit.id, document, 500 + sum(map(len, fields.values())))
            self._present.put(hit.id, True, 1)
        return documents

    def _fetch(self, doc_ids: Sequence[str], fields: Sequence[str]) -> Iterator[Hit]:
        """A search, unlike `_mget`, also works through aliases and with custom routing."""
        step = min(BATCH, self._schema.limit - 1)  # one more hit than ids would reveal a twin
        for at in range(0, len(doc_ids), step):
            batch = doc_ids[at : at + step]
            search = {"query": {"ids": {"values": batch}}, "fields": fields, "_source": False}
            hits = distinct(self._client.search([search | {"size": step + 1}])[0].hits)
            present = {hit.id for hit in hits}
            for doc_id in batch:
                self._present.put(doc_id, doc_id in present, 1)
            yield from hits


def distinct(hits: list[Hit]) -> list[Hit]:
    for doc_id, times in Counter(hit.id for hit in hits).most_common(1):
        if times > 1:
            raise WorkbenchError(
                f"{times} documents have the id {doc_id!r}, so a grade would be ambiguous. "
                "Name one index in the URL."
            )
    return hits
