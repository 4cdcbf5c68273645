"""Exact search against a plain sort."""

import numpy as np
import pytest

from workbench.models.nearest import Vectors


@pytest.mark.parametrize("seed", range(8))
def test_the_best_documents_are_found_wherever_their_rows_are(seed):
    random = np.random.default_rng(seed)
    matrix = random.normal(size=(3000, 16)).astype(np.float32)
    matrix /= np.linalg.norm(matrix, axis=1, keepdims=True)
    rows = random.choice(np.r_[-1, 5:60, 900:1000, 2999], 400)
    allowed = random.random(400) < 0.5 if seed % 2 else None
    queries = matrix[random.choice(3000, 5)]
    vectors = Vectors(matrix, rows)

    for query, (docs, scores) in zip(queries, vectors.nearest(queries, 10, allowed), strict=True):
        exact = {
            doc: float(matrix[row].astype(float) @ query)
            for doc, row in enumerate(rows)
            if row >= 0 and (allowed is None or allowed[doc])
        }
        tenth = sorted(exact.values())[-10]
        assert {doc for doc in exact if exact[doc] >= tenth} <= set(docs) <= set(exact)
        assert scores == pytest.approx([exact[doc] for doc in docs], abs=1e-12)
        [(docs_alone, scores_alone)] = vectors.nearest(query[None], 10, allowed)
        assert (docs_alone.tolist(), scores_alone.tolist()) == (docs.tolist(), scores.tolist())
