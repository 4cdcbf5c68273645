"""Queries to windows: fetched in batches, widened where needed, and kept."""

from collections.abc import Iterator, Sequence
from typing import Any

from workbench.formats.records import encodable
from workbench.opensearch.client import CONNECTIONS, Client
from workbench.opensearch.documents import Documents, distinct
from workbench.opensearch.options import MAX_WINDOW
from workbench.opensearch.recent import Recent
from workbench.opensearch.replies import Hit
from workbench.opensearch.schema import Schema
from workbench.opensearch.template import Template
from workbench.opensearch.window import Window, serves
from workbench.ranking.ranker import checked_query
from workbench.settings.region import Region
from workbench.settings.setting import Setting
from workbench.settings.syntax import flattened
from workbench.threads import in_threads

BATCH_HITS = 2_000  # about 7 MB of explanations
CACHE_BYTES = 256_000_000
GROWTH, MAX_GROWTH = 2, 32
TOP = 10  # the hits that must not come from a window's tail


class Searcher:
    def __init__(
        self,
        client: Client,
        schema: Schema,
        documents: Documents,
        template: Template | None,
        window: int,
    ) -> None:
        self._client, self._schema, self._documents = client, schema, documents
        self._template, self._window = template, window
        self._limit = min(schema.limit, MAX_WINDOW)
        self._windows = Recent[Window](CACHE_BYTES)
        self._outsiders = Recent[Window](CACHE_BYTES // 16)

    def batches(self, texts: Sequence[str], region: Region, depth: int) -> Iterator[list[Window]]:
        """The windows of consecutive queries. Only a few batches are under way at a time."""
        size = min(max(self._window, depth + self._window // 2), self._limit)
        if len(texts) == 1:
            # A lone query's hits are about to be shown, so their text comes with them.
            yield self._wide_enough(texts, region, depth, size, {"fields": self._schema.shown})
            return
        # Explaining takes most of the time, and the server's own ranking needs none of it.
        plain = depth > self._window and serves(self._served(region.setting), region)
        extra = {"explain": False} if plain else {}
        step = max(BATCH_HITS // size, 1)
        yield from in_threads(
            lambda batch: self._wide_enough(batch, region, depth, size, extra),
            (texts[at : at + step] for at in range(0, len(texts), step)),
            CONNECTIONS,
        )

    def holding(self, text: str, setting: Setting, doc_ids: Sequence[str]) -> list[Window]:
        """Windows that between them hold each of the documents that matches the query."""
        window = self._kept(text, setting) or next(self.batches([text], Region(setting), 0))[0]
        if window.complete:
            return [window]
        # They stay out of the ranking, which they would flatter without their unjudged rivals.
        outside = [doc_id for doc_id in doc_ids if doc_id not in window.cells]
        weights = frozenset(window.served.weights.items())
        found = {doc_id: self._outsiders.get((text, weights, doc_id)) for doc_id in outside}
        missing = [doc_id for doc_id in found if not found[doc_id]]
        for at in range(0, len(missing), self._limit):
            batch = missing[at : at + self._limit]
            search = self._search(text, window.served, len(batch))
            search["query"] = {
                "bool": {"must": search["query"], "filter": {"ids": {"values": batch}}}
            }
            hits = self._client.search([search])[0].hits
            part = self._compiled(hits, len(batch), window.served)
            for doc_id in batch:
                found[doc_id] = part
                self._outsiders.put((text, weights, doc_id), part, part.nbytes // len(batch) + 200)
        return [window, *filter(None, dict.fromkeys(found.values()))]

    def boosted(self, setting: Setting) -> list[str]:
        """The fields of the multi_match."""
        weights = {name: setting.weight(name) for name in self._schema.fields}
        return [name if w == 1 else f"{name}^{w}" for name, w in weights.items() if w]

    def _served(self, setting: Setting) -> Setting:
        """The nearest setting that the server can rank by."""
        return self._schema.default.changed(
            {} if self._template else flattened({"fields": setting.weights})
        )

    def _kept(self, text: str, setting: Setting) -> Window | None:
        window = self._windows.get(text)
        return window if window and (self._template or window.follows(setting)) else None

    def _wide_enough(
        self, texts: Sequence[str], region: Region, depth: int, size: int, extra: dict[str, Any]
    ) -> list[Window]:
        served = self._served(region.setting)
        widest = min(max(size, self._window * MAX_GROWTH), self._limit)

        def next_size(window: Window | None) -> int:
            if window is None or (window.size < size and not window.complete):
                return size
            narrow = window.size < widest and window.too_narrow(region.corners, min(depth, TOP))
            return min(window.size * GROWTH, widest) if narrow else 0

        windows = {text: self._kept(text, region.setting) for text in texts if text.strip()}
        sizes = {text: next_size(window) for text, window in windows.items()}
        while sizes := {text: wanted for text, wanted in sizes.items() if wanted}:
            searches = [self._search(text, served, sizes[text]) | extra for text in sizes]
            for text, found in zip(sizes, self._client.search(searches), strict=True):
                windows[text] = window = self._compiled(found.hits, sizes[text], served)
                sizes[text] = next_size(window)
                if "fields" in extra:
                    self._documents.keep(found.hits)
                if "explain" not in extra:
                    self._windows.put(text, window, window.nbytes + len(text))
        return [windows.get(text) or self._compiled([], size, served) for text in texts]

    def _search(self, text: str, served: Setting, size: int) -> dict[str, Any]:
        text = encodable(checked_query(text))
        if self._template:
            body = self._template.filled(text)
        else:
            body = {"query": {"multi_match": {"query": text, "fields": self.boosted(served)}}}
        explain = not (self._template and self._template.opaque)
        return body | {
            "size": size,
            "explain": explain,
            "_source": False,
            "track_total_hits": False,
        }

    def _compiled(self, hits: list[Hit], size: int, served: Setting) -> Window:
        opaque = self._template.opaque if self._template else ""
        return Window(distinct(hits), size, served, self._schema, opaque)
