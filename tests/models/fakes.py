"""Stand-ins for models, whose right answers a test can work out for itself."""

import re
import zlib

import numpy as np

from tests.remote.mock import MockEndpoint
from workbench.models.cached import Batching, model_folder
from workbench.models.embedder import Embedder
from workbench.models.store import Output

WIDTH = 24


def vector(text):
    """A sum of random vectors, one for each word. It is not of unit length."""
    seeds = (zlib.crc32(word.encode()) for word in re.findall(r"\w+|$", text.lower()))
    return sum(np.random.default_rng(seed).normal(size=WIDTH) for seed in seeds)


def cosine(one, other):
    a, b = vector(one), vector(other)
    return float(a @ b / np.linalg.norm(a) / np.linalg.norm(b))


class FakeEmbedder(Embedder):
    batching = Batching(texts=4, characters=1000, longest=100)

    def __init__(self, name="fake"):
        super().__init__(name, model_folder(name))
        self.read = []

    def encode(self, texts, role, prefix):
        texts = [(prefix or "") + text for text in texts]
        self.read += texts
        truncated = np.array([len(text) > 100 for text in texts])
        return Output(np.array([vector(text) for text in texts]), truncated)


class EmbeddingServer(MockEndpoint):
    """It lists the vectors backwards, as their `index` allows."""

    def __init__(self):
        super().__init__(self.embeddings)

    @staticmethod
    def embeddings(body):
        data = [{"index": i, "embedding": vector(t).tolist()} for i, t in enumerate(body["input"])]
        return {"data": data[::-1]}

    @property
    def texts(self):
        return [text for request in self.requests for text in request.body["input"]]
