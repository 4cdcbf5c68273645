"""Vectors from a server that speaks OpenAI's API."""

from collections.abc import Callable

import msgspec
import numpy as np

from workbench.arrays import Ints
from workbench.errors import WorkbenchError
from workbench.models.cached import Batching, model_folder
from workbench.models.embedder import Embedder, TextRole
from workbench.models.store import Output
from workbench.remote.endpoint import Endpoint, RejectedError
from workbench.text import count

_CHARACTERS_PER_TOKEN = 4  # about right for English
_PLURALS = {"query": "queries", "document": "documents"}


class _Embedding(msgspec.Struct):
    embedding: list[float]
    index: int | None = None


class _Reply(msgspec.Struct):
    data: list[_Embedding]


class ApiEmbedder(Embedder):
    """An embedder behind an endpoint, whose calls may cost money."""

    # Text Embeddings Inference takes 32 texts by default, and other servers take more.
    batching = Batching(texts=32, characters=200_000, longest=200_000)

    def __init__(self, model: str, endpoint: Endpoint, notice: Callable[[str], None]) -> None:
        """`notice` is told what is about to be sent, and may raise to prevent that."""
        super().__init__(f"api:{model}", model_folder("api", endpoint.url, model))
        self._model = model
        self._endpoint = endpoint
        self._notice = notice
        self._announced = False

    def announce(self, role: TextRole, lengths: Ints) -> None:
        # The first notice covers later queries, which come one by one as the user types.
        if role == "query" and self._announced:
            return
        characters = int(lengths.sum())
        tokens = max(characters // _CHARACTERS_PER_TOKEN, 1)
        texts = count(len(lengths), role, _PLURALS[role])
        amount = f"{count(characters, 'character')}, about {count(tokens, 'token')}"
        self._notice(
            f"Sending {texts} ({amount}) to {self._endpoint.url} for {self._model}. "
            "Each new query is sent there too."
        )
        self._announced = True

    def encode(self, texts: list[str], role: TextRole, prefix: str | None) -> Output:
        body = {"model": self._model, "input": [(prefix or "") + text for text in texts]}
        try:
            data = self._endpoint.post("/embeddings", body, _Reply).data
        except RejectedError as error:
            longest = max(texts, key=len)
            raise WorkbenchError(
                f"{error} The longest text sent has {len(longest):,} characters, and starts "
                f"{longest[:40]!r}. If that is too long for the model, set passages=SIZE."
            ) from None
        places = [place if item.index is None else item.index for place, item in enumerate(data)]
        widths = {len(item.embedding) for item in data}
        if sorted(places) != list(range(len(texts))) or len(widths) != 1 or 0 in widths:
            raise WorkbenchError(
                f"the reply to {len(texts)} texts does not hold one vector for each, all of one "
                f"length. Check that {self._model} is an embedding model.",
                self._endpoint.url,
            )
        vectors = np.array([item.embedding for item in data])[np.argsort(places)]
        return Output(vectors, np.zeros(len(texts), bool))
