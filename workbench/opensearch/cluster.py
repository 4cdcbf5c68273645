"""A remote index as a collection, and the ranker that rescores its hits."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError, unknown
from workbench.index.analysis import Analyzer
from workbench.judgments.model import Query
from workbench.opensearch.access import Access
from workbench.opensearch.client import Client
from workbench.opensearch.documents import Documents
from workbench.opensearch.options import Options
from workbench.opensearch.schema import Schema
from workbench.opensearch.searcher import TOP, Searcher
from workbench.opensearch.template import Template
from workbench.opensearch.window import Rescored, Window, serves
from workbench.progress import Progress
from workbench.ranking.collection import Collection
from workbench.ranking.document import Document
from workbench.ranking.explanation import Explanation, Sum
from workbench.ranking.ranker import Ranker
from workbench.settings.parameter import Backend
from workbench.settings.region import Region
from workbench.settings.setting import Setting
from workbench.text import count
from workbench.threads import OncePerKey


class Cluster(Collection):
    """An OpenSearch or Elasticsearch index, which is only ever read."""

    backend = Backend.CLUSTER

    def __init__(
        self,
        client: Client,
        fields: Sequence[str],
        template: Template | None,
        window: int,
    ) -> None:
        indices, in_template = client.definitions(), template.fields if template else []
        self._schema = schema = Schema(indices, client.version(), fields, in_template)
        self._template, self._documents = template, Documents(client, schema)
        self._searcher = Searcher(client, schema, self._documents, template, window)
        self.name = client.access.index
        self._rankers = OncePerKey[ClusterRanker]()
        self.fields, self.default = schema.fields, schema.default
        self.size = client.search([{"size": 0, "track_total_hits": True}])[0].total.value

    @classmethod
    def open(
        cls,
        url: str,
        *,
        fields: Sequence[str],
        options: Mapping[str, Any],
        root: Path,
        typed: bool,
    ) -> "Cluster":
        """The user vouches for a `typed` URL, and for each Path, but not str, in `options`."""
        chosen = Options.checked(options)
        access = Access.to(url, typed=typed, ca_file=chosen.ca_file, root=root)
        template = Template(chosen.template, root) if chosen.template else None
        client = Client(access, chosen.search_type)
        return cls(client, fields, template, chosen.window)

    @property
    def fingerprint(self) -> str:
        """Of the index's identity and size: its content is too large to read."""
        identity = [self._schema.uuids, self.size, self.fields]
        return hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:16]

    def documents(self, doc_ids: Iterable[str]) -> dict[str, Document]:
        return self._documents.get(doc_ids)

    def absent(self, doc_ids: Iterable[str]) -> set[str]:
        return self._documents.absent(doc_ids)

    def choices(self, name: str) -> Sequence[str]:
        return ["bm25"] if name == "ranker" else super().choices(name)

    def ranker(self, setting: Setting, progress: Progress) -> "ClusterRanker":
        def build() -> ClusterRanker:
            analyzer = Analyzer(setting.language)
            return ClusterRanker(self, self._schema, self._searcher, self._template, analyzer)

        return self._rankers.get(setting.language, build)


class ClusterRanker(Ranker):
    """Rescores the server's top hits from their explanations."""

    def __init__(
        self,
        collection: Cluster,
        schema: Schema,
        searcher: Searcher,
        template: Template | None,
        analyzer: Analyzer,
    ) -> None:
        self.collection = collection
        self.analyzer = analyzer
        self._schema = schema
        self._searcher = searcher
        self._template = template
        self._caveats: dict[str, set[str]] = {}  # by query; each has a place for a count

    def rescores(self, key: str) -> bool:
        return key in ("k1", "b")

    def candidates(
        self, queries: Sequence[Query], region: Region, depth: int
    ) -> Iterator[Rescored]:
        self._check(region.setting)
        texts = [query.text for query in queries]
        remaining = iter(texts)
        for windows in self._searcher.batches(texts, region, depth):
            for window, text in zip(windows, remaining, strict=False):
                if found := {*_caveats(window, region, depth)}:
                    self._caveats.setdefault(text, set()).update(found)
            yield Rescored(windows, region.setting, self._schema)

    def explain(self, query: Query, setting: Setting, doc_ids: Sequence[str]) -> list[Explanation]:
        self._check(setting)
        found: dict[str, Explanation] = {}
        for window in self._searcher.holding(query.text, setting, doc_ids):
            found = window.explain(setting, doc_ids) | found
        if absent := self.collection.absent(set(doc_ids) - found.keys()):
            raise WorkbenchError(f"the corpus has no document {min(absent)!r}.")
        note = "It does not match the query."
        return [found.get(i) or Explanation(i, Sum("terms", ()), note=note) for i in doc_ids]

    def caveats(self, queries: Sequence[Query]) -> list[str]:
        texts = {query.text for query in queries}
        found = [note for text in texts for note in [*self._caveats.get(text, ())]]
        notes = [
            note.replace("{}", count(found.count(note), "query", "queries"), 1)
            for note in sorted(set(found))
        ]
        if fixed := [name for name in self._schema.searched if not self._schema.tunes(name)]:
            notes.append(f"k1 and b do not apply to {', '.join(fixed)}: the similarity differs.")
        return notes

    def applying(self, setting: Setting) -> list[str]:
        schema, lines = self._schema, []
        if (setting.k1, setting.b) != (schema.default.k1, schema.default.b):
            values = {"type": schema.type, "k1": setting.k1, "b": setting.b}
            body = json.dumps({"index": {"similarity": {schema.similarity: values}}})
            lines = [
                "# The index serves no searches while it is closed.",
                f"POST /{self.collection.name}/_close",
                f"PUT /{self.collection.name}/_settings",
                body,
                f"POST /{self.collection.name}/_open",
            ]
            if schema.similarity in ("BM25", "LegacyBM25"):
                lines = [
                    f"# The mapping names the built-in {schema.similarity}, which is fixed. "
                    f"Reindex with the similarity {json.dumps(values)}."
                ]
        weights = [(name, weight) for name, weight in setting.weights.items() if weight != 1]
        if self._template:
            lines += [
                f"# In the template, multiply each boost of {n} by {w:g}." for n, w in weights
            ]
        elif weights:
            fields = json.dumps(self._searcher.boosted(setting), ensure_ascii=False)
            lines.append(f'# In your multi_match, use "fields": {fields}')
        return lines

    def _check(self, setting: Setting) -> None:
        if setting.ranker not in self.collection.choices("ranker"):
            raise WorkbenchError(
                f"a cluster ranks only with bm25, not {setting.ranker}. "
                "The other rankers need a local corpus."
            )
        for name in setting.weights.keys() - {*self._schema.fields, *self._schema.searched}:
            raise WorkbenchError(unknown("field", name, self._schema.fields))
        if not any(map(setting.weight, self._schema.fields)):
            raise WorkbenchError("every field has weight 0. Give one a weight.")


def _caveats(window: Window, region: Region, depth: int) -> Iterator[str]:
    if window.frozen:
        yield f"{{}} cannot be rescored, so the order is the server's: {window.frozen}."
    if window.complete:
        return
    if window.size < depth:
        yield f"The server's limit cuts {{}} off at {window.size:,} results."
    if not window.opaque and not serves(window.served, region):
        yield (
            "Results for {} rest on a window of the server's top hits, not on all matches. "
            "A larger --window misses fewer."
        )
        if window.too_narrow(region.corners, min(depth, TOP)):
            yield "For {}, top hits come from the tail of the widest window: some may be missing."
