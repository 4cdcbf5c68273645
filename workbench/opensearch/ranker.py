"""Ranking a cluster's documents under settings that the server does not have."""

from collections import Counter
from collections.abc import Iterator, Sequence

from workbench.errors import WorkbenchError
from workbench.index.analysis import Analyzer
from workbench.judgments.model import Query
from workbench.opensearch.applying import query_changes, similarity_requests
from workbench.opensearch.search import SearchBody
from workbench.opensearch.searcher import TOP, Searcher
from workbench.opensearch.template import Template
from workbench.opensearch.window import Rescored, Window
from workbench.ranking.collection import Collection
from workbench.ranking.explanation import Explanation, Sum
from workbench.ranking.ranker import Ranker
from workbench.settings.region import Region
from workbench.settings.setting import Setting
from workbench.text import count

_QUERIES = "{queries}"  # where a caveat says how many queries it holds for


class ClusterRanker(Ranker):
    """Rescores the server's top hits from their explanations, for one version of one template."""

    def __init__(
        self,
        collection: Collection,
        searcher: Searcher,
        template: Template | None,
        analyzer: Analyzer,
    ) -> None:
        self.collection = collection
        self.analyzer = analyzer
        self._searcher = searcher
        self._scoring = searcher.scoring
        self._template = template
        self._query_caveats: dict[str, set[str]] = {}
        self._search_caveats: list[str] = []  # of the last search

    def search(self, setting: Setting) -> SearchBody:
        """What is sent to the server. A setting that it cannot apply is refused here."""
        if setting.ranker != "bm25":
            raise WorkbenchError(
                f"a cluster ranks only with bm25, not {setting.ranker}. "
                "The other rankers need a local corpus."
            )
        return SearchBody.of(setting, self._template, self._scoring.schema)

    def rescores(self, key: str) -> bool:
        return key in ("k1", "b")

    def candidates(
        self, queries: Sequence[Query], region: Region, depth: int
    ) -> Iterator[Rescored]:
        search = self.search(region.setting)
        self._search_caveats = list(self._caveats_of_search(search, region))
        texts = [query.text for query in queries]
        remaining = iter(texts)
        for windows in self._searcher.windows(texts, search, region, depth):
            for window, text in zip(windows, remaining, strict=False):
                if text.strip():
                    found = self._caveats_of_window(window, search, region, depth)
                    self._query_caveats.setdefault(text, set()).update(list(found))
            yield Rescored(windows, search.weights, self._scoring.similarity)

    def explain(self, query: Query, setting: Setting, doc_ids: Sequence[str]) -> list[Explanation]:
        search = self.search(setting)
        windows = self._searcher.holding(query.text, search, Region(setting), doc_ids)
        found: dict[str, Explanation] = {}
        for window in windows:
            found = window.explain(doc_ids, setting, search.weights, self.analyzer) | found
        if absent := self.collection.absent(set(doc_ids) - found.keys()):
            raise WorkbenchError(f"the corpus has no document {min(absent)!r}.")
        note = "It does not match the query."
        if search.opaque:
            note = f"It is not among the {count(len(windows[0].doc_ids), 'hit')} of the server."
        return [found.get(i) or Explanation(i, Sum("terms", ()), note=note) for i in doc_ids]

    def caveats(self, queries: Sequence[Query]) -> list[str]:
        texts = {query.text for query in queries}
        # A set is copied before it is read, since another thread may be adding to it.
        found = Counter(note for text in texts for note in list(self._query_caveats.get(text, ())))
        counted = [
            note.replace(_QUERIES, count(found[note], "query", "queries"), 1)
            for note in sorted(found)
        ]
        return counted + self._search_caveats

    def applying(self, setting: Setting) -> list[str]:
        changes = query_changes(setting, self.search(setting), self.collection.default)
        return similarity_requests(setting, self._scoring) + changes

    def _caveats_of_search(self, search: SearchBody, region: Region) -> Iterator[str]:
        schema = self._scoring.schema
        similarity = self._scoring.similarity
        if fixed := [name for name in search.weights if not similarity.scores(name, schema)]:
            yield f"k1 and b do not apply to {', '.join(fixed)}: the similarity differs."
        for name, weight in region.setting.weights.items():
            if weight not in (0, 1) and name not in search.weights:
                yield f"The template does not score {name}, so its weight has no effect."
        if unavailable := self._searcher.documents.storage.unavailable:
            yield f"The index does not keep the text of {', '.join(unavailable)}."
        if schema.default_pipeline and search.body.get("search_pipeline") == "_none":
            yield (
                f"The index's default search pipeline, {schema.default_pipeline}, is not applied. "
                'To measure it, name it as "search_pipeline" in a template.'
            )

    def _caveats_of_window(
        self, window: Window, search: SearchBody, region: Region, depth: int
    ) -> Iterator[str]:
        if window.frozen:
            yield f"{_QUERIES} cannot be rescored, so the order is the server's: {window.frozen}."
        if window.complete:
            return
        if window.size < depth:
            yield f"The server's limit cuts {_QUERIES} off at {window.size:,} results."
        as_served = self._searcher.is_served(region) and window.weights == search.weights
        if window.frozen or as_served:
            return
        yield (
            f"Results for {_QUERIES} rest on a window of the server's top hits, not on all "
            "matches. A larger --window misses fewer."
        )
        if window.too_narrow(region.corners, search.weights, min(depth, TOP)):
            yield (
                f"For {_QUERIES}, top hits come from the tail of the widest window: "
                "some may be missing."
            )
