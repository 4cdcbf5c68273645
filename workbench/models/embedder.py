"""Turning texts into unit vectors, each text once."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np

from workbench.arrays import Floats, Ints
from workbench.errors import WorkbenchError
from workbench.models import local
from workbench.models.cached import Batching, fill, missing
from workbench.models.store import Output, OutputStore, keys_of
from workbench.progress import Progress, quiet

TextRole = Literal["query", "document"]

# These were trained with prefixes, which their own files do not mention.
_E5 = re.compile(r"(^|[/:])(multilingual-)?e5-(small|base|large)(-v2|-unsupervised)?$")
_E5_PREFIXES = {"query": "query: ", "document": "passage: "}


class Embedder(ABC):
    """A model that gives a vector for a text, behind a cache of all that it has given."""

    batching: Batching

    def __init__(self, name: str, folder: Path) -> None:
        self.name = name
        self.stores: dict[TextRole, OutputStore] = {
            "query": OutputStore(folder / "queries"),
            "document": OutputStore(folder / "documents"),
        }

    @abstractmethod
    def encode(self, texts: list[str], role: TextRole, prefix: str | None) -> Output:
        """Run the model. With no prefix, a model that has a prompt for the role uses that."""

    def announce(self, role: TextRole, lengths: Ints) -> None:  # noqa: B027
        """Called before texts of these lengths are given to the model."""

    def usual_prefix(self, role: TextRole) -> str | None:
        """The prefix that this model is known to need."""
        return _E5_PREFIXES[role] if _E5.search(self.name) else None

    def embed(
        self, texts: Sequence[str], role: TextRole, prefix: str | None, progress: Progress = quiet
    ) -> Ints:
        """Embed those of the texts that are new. Returns each text's row in the role's store."""
        store = self.stores[role]
        keys = keys_of(prefix, texts)
        lengths = np.fromiter(map(len, texts), np.int64, len(texts))
        new = missing(store, keys, lengths)

        def compute(places: list[int]) -> Output:
            output = self.encode([texts[new[place]] for place in places], role, prefix)
            return Output(self._normalised(output.values), output.truncated)

        if len(new):
            self.announce(role, lengths[new] + len(prefix or ""))
            fill(store, keys[new], lengths[new], compute, self.batching, progress)
        return store.find(keys)

    def vectors(
        self, texts: Sequence[str], role: TextRole, prefix: str | None, progress: Progress = quiet
    ) -> Floats:
        """A unit vector for each text."""
        rows = self.embed(texts, role, prefix, progress)
        return self.stores[role].values()[rows]

    def _normalised(self, vectors: Floats) -> Floats:
        vectors = np.asarray(vectors, np.float64)
        if not np.isfinite(vectors).all():
            raise WorkbenchError(f"the model {self.name} gave a vector that holds NaN or infinity.")
        norms = np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors / np.where(norms > 0, norms, 1)


class LocalEmbedder(Embedder):
    """An embedder that sentence-transformers runs, with its pooling, prompts and truncation."""

    batching = local.BATCHING

    def __init__(self, name: str, status: local.ReportStatus = lambda text: None) -> None:
        self._model = local.LocalModel(name, "SentenceTransformer", status)
        super().__init__(name, self._model.folder)

    def encode(self, texts: list[str], role: TextRole, prefix: str | None) -> Output:
        with self._model.using() as model:
            if local.saved_as(model).endswith("ForSequenceClassification"):
                raise WorkbenchError(
                    f"{self.name} is no embedder, since it was trained to score a pair of texts. "
                    f"Name it as reranker={self.name}."
                )
            encode = model.encode_query if role == "query" else model.encode_document
            size = local.batch_size(model)
            options = {"prompt": prefix, "batch_size": size, "show_progress_bar": False}
            vectors = encode(texts, **options).copy()  # so that no tensor outlives the block
            prompt = (model.prompts.get(role) or "") if prefix is None else prefix
            truncated = local.too_long(model, [prompt + text for text in texts])
        return Output(vectors, truncated)
