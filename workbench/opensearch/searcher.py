"""Queries to windows: fetched in batches, widened where needed, and kept."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

from workbench.opensearch.cache import SharedCache
from workbench.opensearch.client import CONNECTIONS, Client
from workbench.opensearch.documents import Documents, distinct
from workbench.opensearch.options import MAX_WINDOW
from workbench.opensearch.replies import ServerHit
from workbench.opensearch.search import SearchBody
from workbench.opensearch.window import IndexScoring, Weights, Window
from workbench.settings.region import Region
from workbench.threads import in_threads

BATCH_HITS = 2_000  # about 7 MB of explanations
CACHE_BYTES = 256_000_000
GROWTH = 2
MAX_GROWTH = 32
TIE_MARGIN = 5
TOP = 10  # the hits that must not come from a window's tail


class Searcher:
    """Fetches the windows of an index's searches, and asks for none twice."""

    def __init__(
        self, client: Client, scoring: IndexScoring, documents: Documents, window: int
    ) -> None:
        self.scoring = scoring
        self._client = client
        self.documents = documents
        self._usual_size = window
        self._max_size = min(scoring.schema.max_hits, MAX_WINDOW)
        self._explained = SharedCache[Window](CACHE_BYTES)
        self._last_weights = SharedCache[Weights](CACHE_BYTES // 16)  # by family and query
        self._unexplained = SharedCache[Window](CACHE_BYTES // 4)
        self._outsiders = SharedCache[Window](CACHE_BYTES // 16)

    def windows(
        self, texts: Sequence[str], search: SearchBody, region: Region, depth: int
    ) -> Iterator[list[Window]]:
        """The windows of consecutive queries. Only a few batches are under way at a time."""
        size = min(max(self._usual_size, depth + self._usual_size // 2), self._max_size)
        if len(texts) == 1:
            # A lone query's hits are about to be shown, so their text comes with them.
            yield self._wide_enough(texts, search, region, depth, size, with_text=True)
            return

        def fetch(batch: Sequence[str]) -> list[Window]:
            # Explaining takes most of the time, and the server's own ranking needs none of it.
            if self.is_served(region):
                return self._as_served(batch, search, depth, size)
            return self._wide_enough(batch, search, region, depth, size)

        step = max(BATCH_HITS // size, 1)
        batches = (texts[start : start + step] for start in range(0, len(texts), step))
        yield from in_threads(fetch, batches, CONNECTIONS)

    def is_served(self, region: Region) -> bool:
        """Whether the server ranks by the region's only k1 and b."""
        own = self.scoring.similarity
        return region.range("k1") == (own.k1, own.k1) and region.range("b") == (own.b, own.b)

    def holding(
        self, text: str, search: SearchBody, region: Region, doc_ids: Sequence[str]
    ) -> list[Window]:
        """The query's window, and others that hold those of the documents that lie beyond it."""
        window = self._kept(text, search) or next(self.windows([text], search, region, 0))[0]
        # An opaque search gives other scores, or fails, if it is narrowed to some documents.
        if window.complete or search.opaque:
            return [window]
        # They stay out of the ranking, which they would flatter without their unjudged rivals.
        outside = [doc_id for doc_id in doc_ids if doc_id not in window.cells]
        key = _key(text, search.family, search.weights)
        found = {doc_id: self._outsiders.get((key, doc_id)) for doc_id in outside}
        missing = [doc_id for doc_id in found if not found[doc_id]]
        for start in range(0, len(missing), self._max_size):
            batch = missing[start : start + self._max_size]
            body = _body(text, search, len(batch), explain=True)
            body["query"] = {"bool": {"must": body["query"], "filter": {"ids": {"values": batch}}}}
            part = self._window(self._client.search([body])[0].hits, len(batch), search)
            for doc_id in batch:
                found[doc_id] = part
                self._outsiders.put((key, doc_id), part, part.nbytes // len(batch) + 200)
        return [window, *filter(None, dict.fromkeys(found.values()))]

    def _kept(self, text: str, search: SearchBody) -> Window | None:
        """An explained window under the search's weights, or one that can follow them."""
        if exact := self._explained.get(_key(text, search.family, search.weights)):
            return exact
        weights = self._last_weights.get((text, search.family))
        other = self._explained.get(_key(text, search.family, weights)) if weights else None
        return other if other and other.follows_weights else None

    def _wide_enough(
        self,
        texts: Sequence[str],
        search: SearchBody,
        region: Region,
        depth: int,
        size: int,
        *,
        with_text: bool = False,
    ) -> list[Window]:
        """Explained windows, each doubled for as long as a top hit comes from its tail."""
        widest = min(max(size, self._usual_size * MAX_GROWTH), self._max_size)

        def next_size(window: Window | None) -> int:
            """0 if the window will do."""
            if window is None or not _reaches(window, size):
                return size
            if window.size >= widest:
                return 0
            narrow = window.too_narrow(region.corners, search.weights, min(depth, TOP))
            return min(window.size * GROWTH, widest) if narrow else 0

        windows = {text: self._kept(text, search) for text in texts if text.strip()}
        extra = self.documents.storage.request if with_text and not search.opaque else {}
        while sizes := {text: n for text in windows if (n := next_size(windows[text]))}:
            for text, hits in self._hits(sizes, search, explain=True, **extra).items():
                window = self._window(hits, sizes[text], search)
                windows[text] = window
                key = _key(text, search.family, search.weights)
                self._explained.put(key, window, window.nbytes + len(text))
                self._last_weights.put((text, search.family), search.weights, 500 + len(text))
                if extra:
                    self.documents.keep(hits)
        return [windows.get(text) or self._window([], size, search) for text in texts]

    def _as_served(
        self, texts: Sequence[str], search: SearchBody, depth: int, size: int
    ) -> list[Window]:
        """Windows that hold only the server's own scores, unless better ones are at hand.

        Most of the server's time goes on reading each hit's id, so few more are fetched than the
        `depth`. It takes the full `size` to settle a long tie, or for an opaque search, whose
        scores may depend on how many hits are asked for.
        """
        enough = size if search.opaque else min(depth + TIE_MARGIN, size)
        keys = {text: _key(text, search.family, search.weights) for text in texts if text.strip()}
        windows = {}
        for text, key in keys.items():
            for window in self._unexplained.get((key, depth)), self._kept(text, search):
                if window and _reaches(window, enough) and window.weights == search.weights:
                    windows[text] = window

        sizes = {text: enough for text in keys if text not in windows}
        hits = self._hits(sizes, search, explain=False)
        if enough < size:
            full = (text for text in hits if len(hits[text]) == enough)
            tied = {
                text: size for text in full if hits[text][-1].score == hits[text][depth - 1].score
            }
            hits |= self._hits(tied, search, explain=False)
            sizes |= tied
        frozen = self._frozen([text for text in hits if _has_ties(hits[text])], search)
        for text in hits:
            window = self._window(hits[text], sizes[text], search, frozen.get(text, ""))
            self._unexplained.put((keys[text], depth), window, window.nbytes + len(text))
            windows[text] = window
        return [windows.get(text) or self._window([], size, search) for text in texts]

    def _frozen(self, texts: Sequence[str], search: SearchBody) -> dict[str, str]:
        """Why each query cannot be rescored, if so. That decides how its ties are broken."""
        if search.opaque:
            return {}
        windows = {text: window for text in texts if (window := self._kept(text, search))}
        unknown = {text: TOP for text in texts if text not in windows}
        for text, hits in self._hits(unknown, search, explain=True).items():
            windows[text] = self._window(hits, TOP, search)
        return {text: window.frozen for text, window in windows.items()}

    def _hits(
        self, sizes: Mapping[str, int], search: SearchBody, *, explain: bool, **extra: Any
    ) -> dict[str, list[ServerHit]]:
        """So many hits for each query, from one request."""
        bodies = [_body(text, search, sizes[text], explain=explain) | extra for text in sizes]
        results = self._client.search(bodies)
        return {text: result.hits for text, result in zip(sizes, results, strict=True)}

    def _window(
        self, hits: list[ServerHit], size: int, search: SearchBody, frozen: str = ""
    ) -> Window:
        return Window(distinct(hits), size, search.weights, self.scoring, search.opaque or frozen)


def _key(text: str, family: str, weights: Weights) -> Hashable:
    return text, family, frozenset(weights.items())


def _body(text: str, search: SearchBody, size: int, *, explain: bool) -> dict[str, Any]:
    return search.for_text(text) | {
        "size": size,
        "explain": explain and not search.opaque,
        "_source": False,
        "track_total_hits": False,
    }


def _reaches(window: Window, size: int) -> bool:
    return window.complete or window.size >= size


def _has_ties(hits: Sequence[ServerHit]) -> bool:
    return any(first.score <= second.score for first, second in pairwise(hits))
