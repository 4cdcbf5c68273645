"""Whether a server multiplies BM25 by k1 + 1. An explanation hides that factor in the boost."""

from workbench.opensearch.client import Client
from workbench.opensearch.documents import Documents
from workbench.opensearch.schema import Schema
from workbench.opensearch.similarity import Similarity
from workbench.opensearch.trees import TERM, Compiler, OpaqueError

_OPENSEARCH_BIT = 1 << 27  # sets OpenSearch's version ids apart from Elasticsearch's
_VERSION_3 = _OPENSEARCH_BIT + 3_000_000


def is_scaled(client: Client, schema: Schema, similarity: Similarity, documents: Documents) -> bool:
    """Elasticsearch and OpenSearch before 3 do, and so does the similarity LegacyBM25."""
    if similarity.type == "LegacyBM25":
        return True
    if version := client.version():
        return version.distribution != "opensearch" or version.number.startswith(("1.", "2."))
    if boosts := _unboosted_terms(client, schema, similarity, documents):
        return min(boosts) > 1
    # This is the last resort, since an upgraded server keeps the indices of an older one.
    return int(schema.setting("index.version.created", 0)[0]) < _VERSION_3


def _unboosted_terms(
    client: Client, schema: Schema, similarity: Similarity, documents: Documents
) -> list[float]:
    """The boosts that the server reports when a few of the index's words are given none."""
    fields = [name for name in schema.text_fields if similarity.scores(name, schema)]
    texts = (document.fields.get(name, "") for document in documents.sample(5) for name in fields)
    words = dict.fromkeys(word for text in texts for word in text.lower().split()[:5])
    if not words:
        return []
    query = {"multi_match": {"query": " ".join(list(words)[:20]), "fields": fields}}
    search = {"query": query, "size": 5, "explain": True, "_source": False}
    (found,) = client.search([search | schema.without_pipeline])
    try:
        steps = [hit.explanation for hit in found.hits if hit.explanation]
        nodes, _ = Compiler(schema, similarity).compiled(steps)
    except OpaqueError:
        return []
    boosts: list[float] = nodes["value"][nodes["kind"] == TERM].tolist()
    return boosts
