"""Vectors from an endpoint."""

import numpy as np
import pytest

from tests.models.fakes import EmbeddingServer, cosine
from workbench.errors import WorkbenchError
from workbench.models.api import ApiEmbedder
from workbench.remote.endpoint import Endpoint


@pytest.fixture
def server():
    with EmbeddingServer() as server:
        yield server


def embedder(server, notice=lambda text: None):
    return ApiEmbedder("small", Endpoint(server.url), notice)


def test_vectors_are_matched_to_texts_by_their_index(server):
    texts = [f"note {n}" for n in range(70)]
    vectors = embedder(server).vectors(texts, "document", "passage: ")
    expected = [cosine("passage: note 0", f"passage: {text}") for text in texts]
    assert vectors @ vectors[0] == pytest.approx(expected, abs=1e-6)
    assert {(r.path, r.body["model"]) for r in server.requests} == {("/v1/embeddings", "small")}


def test_the_notice_comes_first_and_counts_only_new_text(server):
    embedder(server).embed(["known"], "document", None)
    notices = []
    second = embedder(server, lambda text: notices.append((text, len(server.requests))))
    second.embed(["known"], "document", None)
    second.embed(["known", "12345", "1234567", "12345"], "document", None)
    second.embed(["a query"], "query", None)
    [(text, requests_before)] = notices
    assert "2 documents (12 characters" in text
    assert server.url in text
    assert requests_before == 1


def test_a_refusal_keeps_what_was_paid_for(server):
    texts = [f"note {n}" for n in range(40)]
    refusal = (400, {"error": {"message": "too many tokens"}}, {})
    server.answer = lambda body: refusal if len(body["input"]) == 8 else server.embeddings(body)
    with pytest.raises(WorkbenchError, match=r"too many tokens.*passages=SIZE"):
        embedder(server).embed(texts, "document", None)
    server.answer = server.embeddings
    server.requests.clear()
    embedder(server).embed(texts, "document", None)
    assert len(server.texts) == 8


@pytest.mark.parametrize(
    "data",
    [
        [{"embedding": [1, 2]}],
        [{"embedding": [1, 2]}, {"embedding": [1]}],
        [{"embedding": []}, {"embedding": []}],
        [{"embedding": [1, 2], "index": 1}, {"embedding": [2, 1], "index": 1}],
    ],
)
def test_a_reply_that_does_not_fit_is_refused(server, data):
    server.faults = [{"data": data}]
    with pytest.raises(WorkbenchError, match="one vector for each"):
        embedder(server).embed(["cat", "dog"], "document", None)


def test_two_servers_do_not_share_vectors(server):
    embedder(server).embed(["cat"], "query", None)
    with EmbeddingServer() as other:
        other.faults = [{"data": [{"embedding": [3, 4]}]}]
        assert embedder(other).vectors(["cat"], "query", None) == pytest.approx(
            np.array([[0.6, 0.8]])
        )
