"""Ranking by the cosine similarity of an embedder's vectors."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial

import numpy as np

from workbench.arrays import Floats
from workbench.errors import WorkbenchError
from workbench.judgments.model import Query
from workbench.models.embedder import Embedder, TextRole
from workbench.models.nearest import MAX_VECTORS, Vectors
from workbench.models.store import digest
from workbench.progress import Progress
from workbench.ranking.collection import Collection
from workbench.ranking.explanation import Explanation, Side
from workbench.ranking.lexical.ranker import LexicalRanker
from workbench.ranking.listed import ListRanker, model_text, short_model_name
from workbench.ranking.ranker import Ranker, Ranking
from workbench.settings.setting import Setting


def document_vectors(
    collection: Collection, embedder: Embedder, setting: Setting, progress: Progress
) -> Vectors:
    """A vector for every document, after embedding those that the cache lacks."""
    if collection.size > MAX_VECTORS:
        raise WorkbenchError(
            f"there are {collection.size:,} texts to embed, and past {MAX_VECTORS:,} exact search "
            "in memory is the wrong tool. Use a k-NN index in OpenSearch, or search a vector "
            "database in a function of your own: fuse=FILE.py:FUNCTION."
        )
    prefix = _prefix(embedder, setting, "document")
    store = embedder.stores["document"]
    name = digest(collection.fingerprint, collection.fields, setting.model_fields, prefix)
    rows = store.saved_rows(name)
    if rows is None:
        texts = [model_text(document, setting.model_fields) for document in collection.scan()]
        has_text = [bool(text) for text in texts]
        rows = np.full(collection.size, -1)
        rows[has_text] = embedder.embed(list(filter(None, texts)), "document", prefix, progress)
        store.save_rows(name, rows)
    return Vectors(store.values(), rows)


class DenseRanker(ListRanker):
    """Ranks every document that has text. It exists only once all of them are embedded."""

    wrapped: LexicalRanker

    def __init__(self, lexical: Ranker, embedder: Embedder, vectors: Vectors) -> None:
        super().__init__(lexical, short_model_name(embedder.name))
        self._embedder = embedder
        self._vectors = vectors

    def rankings(self, queries: Sequence[Query], setting: Setting, depth: int) -> Iterator[Ranking]:
        store = self.wrapped.store
        asked = [query for query in queries if query.text.strip()]
        vectors = self._query_vectors(asked, setting)
        nearest = self._vectors.nearest(vectors, depth, self.wrapped.passing(setting))
        for query in queries:
            if not query.text.strip():
                yield Ranking.of([])
                continue
            docs, scores = next(nearest)
            order = np.lexsort((store.tie_order[docs], -scores))[:depth]
            yield Ranking(scores[order], partial(store.ids.take, docs[order]))

    def explain(self, query: Query, setting: Setting, doc_ids: Sequence[str]) -> list[Explanation]:
        """A document has a similarity however far down it is."""
        explanations = super().explain(query, setting, doc_ids)
        for place, doc in enumerate(self.wrapped.store.ids.find(doc_ids)):
            if doc < 0:
                raise WorkbenchError(f"the corpus has no document {doc_ids[place]!r}.")
            side = explanations[place].tree
            assert isinstance(side, Side)
            if side.rank is None and query.text.strip() and self._vectors.rows[doc] >= 0:
                [vector] = self._query_vectors([query], setting)
                [score] = self._vectors.similarities(vector, np.array([doc])).tolist()
                note = f"not in its top {self.explained_depth:,}"
                explanations[place] = Explanation(doc_ids[place], Side(self.name, score, note))
        return explanations

    def caveats(self, queries: Sequence[Query]) -> list[str]:
        if not self._truncated:
            return []
        size = self.collection.size
        return [
            f"{self.name} reads only the start of {self._truncated:,} of the {size:,} texts "
            f"({self._truncated / size:.0%}). Shorter passages=SIZE would be read whole."
        ]

    @cached_property
    def _truncated(self) -> int:
        rows = self._vectors.rows
        return int(self._embedder.stores["document"].truncated(rows[rows >= 0]).sum())

    def _query_vectors(self, queries: Sequence[Query], setting: Setting) -> Floats:
        prefix = _prefix(self._embedder, setting, "query")
        return self._embedder.vectors([query.text.strip() for query in queries], "query", prefix)


def _prefix(embedder: Embedder, setting: Setting, role: TextRole) -> str | None:
    """What is put before a text. None leaves that to the model's own files."""
    given: str | None = setting[f"{role}_prefix"]
    if given is None:
        return embedder.usual_prefix(role)
    return "" if given == "none" else given
