"""A sweep's cells, against measuring each setting by itself."""

import numpy as np
import pytest

from tests.models.fakes import EmbeddingServer, cosine
from tests.ranking.test_fused import GRADES, TEXTS
from workbench import Grid, Workbench, WorkbenchError
from workbench.models.cross_encoder import CrossEncoder
from workbench.models.store import Output

pytestmark = pytest.mark.filterwarnings("ignore:.*(has no results|Sending)")


@pytest.mark.parametrize("key, names", [("embedder", ["api:a", "api:b"]), ("reranker", ["a", "b"])])
def test_models_can_be_tried_together_with_k1(monkeypatch, key, names):
    def predict(self, query, texts):
        scores = [[cosine(f"{self.name} {query}", text)] for text in texts]
        return Output(np.array(scores), np.zeros(len(texts), bool))

    monkeypatch.setattr(CrossEncoder, "predict", predict)
    bench = Workbench(TEXTS, GRADES)
    with EmbeddingServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        cells = bench.tune("nDCG@10", Grid.over({"k1": [0.1, 9], key: names})).cells
        alone = [bench.evaluate(cell.setting, "nDCG@10").mean["nDCG@10"] for cell in cells]
    assert [cell.value for cell in cells] == pytest.approx(alone)
    assert len(cells) == 4
    assert alone[0] != alone[1]


@pytest.mark.parametrize("axes", [{"k1": 0.9}, {"language": "german"}])
def test_a_lone_value_is_refused(axes):
    with pytest.raises(WorkbenchError, match="needs a list of values"):
        Grid(**axes)
