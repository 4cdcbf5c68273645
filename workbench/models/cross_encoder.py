"""Scoring a query and a text together, each pair once."""

from collections.abc import Sequence

import numpy as np

from workbench.errors import WorkbenchError
from workbench.models import local
from workbench.models.cached import fill, missing
from workbench.models.store import Output, OutputStore, keys_of
from workbench.progress import quiet


class CrossEncoder:
    """A reranking model that sentence-transformers runs, behind a cache of its scores."""

    def __init__(self, name: str, status: local.ReportStatus) -> None:
        self.name = name
        self._model = local.LocalModel(name, "CrossEncoder", status)
        self._store = OutputStore(self._model.folder / "pairs")

    def scores(self, query: str, texts: Sequence[str]) -> Output:
        """A score for each text."""
        keys = keys_of(query, texts)
        lengths = np.array([len(query) + len(text) for text in texts], np.int64)
        new = missing(self._store, keys, lengths)

        def compute(places: list[int]) -> Output:
            return self.predict(query, [texts[new[place]] for place in places])

        fill(self._store, keys[new], lengths[new], compute, local.BATCHING, quiet)
        rows = self._store.find(keys)
        scores = self._store.values()[rows].ravel().astype(np.float64)
        return Output(scores, self._store.truncated(rows))

    def predict(self, query: str, texts: list[str]) -> Output:
        """Run the model."""
        with self._model.using() as model:
            # An embedder loads too, under a new scoring layer whose weights are random.
            saved_as = local.saved_as(model)
            if model.num_labels != 1 or "For" not in saved_as or "MaskedLM" in saved_as:
                raise WorkbenchError(
                    f"{self.name} is no cross-encoder that gives one score for a query and a "
                    "text. Name one such as cross-encoder/ms-marco-MiniLM-L6-v2."
                )
            pairs = [(query, text) for text in texts]
            options = {"batch_size": local.batch_size(model), "show_progress_bar": False}
            scores = model.predict(pairs, **options).copy()  # so that no tensor outlives the block
            truncated = local.too_long(model, [query] * len(texts), texts)
        if not np.isfinite(scores).all():
            raise WorkbenchError(f"the model {self.name} gave a score of NaN or infinity.")
        return Output(scores.reshape(-1, 1), truncated)
