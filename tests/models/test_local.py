"""The real models on the sample, against sentence-transformers by itself."""

import json
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from workbench import Workbench, WorkbenchError

pytestmark = [
    pytest.mark.skipif(not find_spec("sentence_transformers"), reason="needs the models extra"),
    pytest.mark.filterwarnings("ignore:.*only the start"),
]

SAMPLE = Path(__file__).parents[2] / "sample_corpus"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
CROSS_ENCODER = "cross-encoder/ms-marco-MiniLM-L6-v2"
QUERY = "why is my bread so dense"
TEXTS = {path.name: path.read_text().strip() for path in sorted(SAMPLE.glob("bread/[b-r]*"))}


@pytest.fixture(scope="module")
def library():
    import sentence_transformers

    return sentence_transformers


@pytest.mark.parametrize(
    ("name", "query_prefix", "document_prefix"),
    [(MINILM, "", ""), ("intfloat/e5-small-v2", "query: ", "passage: ")],
)
def test_similarities_equal_the_librarys(library, name, query_prefix, document_prefix):
    hits = Workbench(TEXTS).search(QUERY, 100, f"embedder={name},alpha=1")
    model = library.SentenceTransformer(name)
    documents = model.encode([document_prefix + text for text in TEXTS.values()])
    [similarities] = library.util.cos_sim(model.encode(query_prefix + QUERY), documents).tolist()
    expected = sorted(zip(similarities, TEXTS, strict=True), reverse=True)
    assert [hit.doc_id for hit in hits] == [doc_id for _, doc_id in expected]
    assert [hit.score for hit in hits] == pytest.approx([s for s, _ in expected], abs=1e-5)


def test_reranked_orders_equal_the_librarys(library):
    bench = Workbench(TEXTS)
    before = [hit.doc_id for hit in bench.search(QUERY, 6)]
    hits = bench.search(QUERY, 6, f"reranker={CROSS_ENCODER},rerank=6")
    expected = library.CrossEncoder(CROSS_ENCODER).rank(QUERY, [TEXTS[d] for d in before])
    assert [hit.doc_id for hit in hits] == [before[r["corpus_id"]] for r in expected] != before
    assert [hit.score for hit in hits] == pytest.approx([r["score"] for r in expected], abs=1e-4)


def test_the_share_of_texts_that_are_cut_is_exact():
    # The model reads 256 tokens, two of which mark the start and the end.
    texts = {"fits": "cat " * 254, "cut": "cat " * 255, "short": "cat", "dots": "." * 255}
    with pytest.warns(UserWarning, match=r"2 of the 4 texts \(50%\)"):
        Workbench(texts).search("cat", setting=f"embedder={MINILM}")


def test_the_sample_is_scored_and_a_warm_cache_imports_no_model(cli):
    shutil.copytree(SAMPLE / "bread", "bread")
    setting = f"embedder={MINILM},reranker={CROSS_ENCODER},rerank=3"
    command = ["score", "--corpus", "bread", "--judgments", "j.csv", "--setting", setting]
    Path("j.csv").write_text(f"query,doc_id,grade\n{QUERY},troubleshooting-a-flat-loaf.md,1\n")
    cold = cli(*command)
    script = "import sys, workbench.cli as c; c.main(); assert 'torch' not in sys.modules"
    warm = subprocess.run([sys.executable, "-c", script, *command], capture_output=True, text=True)
    assert (cold.status, warm.returncode, warm.stdout) == (0, 0, cold.out)


def test_a_model_folder_is_read_as_data_only(library):
    library.SentenceTransformer(MINILM).save("model")
    texts = {"a": "cat", "b": "car"}
    by_name = Workbench(texts).search("kitten", setting=f"embedder={MINILM},alpha=1")
    assert Workbench(texts).search("kitten", setting="embedder=model,alpha=1") == by_name

    Path("model/custom.py").write_text(f"open({str(Path.cwd() / 'ran')!r}, 'w')\nclass Module: ...")
    modules = json.loads(Path("model/modules.json").read_text())
    modules[0]["type"] = "custom.Module"
    Path("model/modules.json").write_text(json.dumps(modules))
    with pytest.raises(WorkbenchError, match="cannot be loaded"):
        Workbench(texts).search("kitten", setting="embedder=model")
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("setting", "message"),
    [(f"reranker={MINILM}", "no cross-encoder"), (f"embedder={CROSS_ENCODER}", "no embedder")],
)
def test_one_kind_of_model_is_not_taken_for_the_other(setting, message):
    with pytest.raises(WorkbenchError, match=message):
        Workbench({"a": "cat"}).search("cat", setting=setting)


def test_quitting_in_the_middle_of_a_batch_is_clean():
    script = f"""
import threading, time
from workbench.models.embedder import LocalEmbedder
started = threading.Event()
texts = [f"{{n}} " + "bread " * 200 for n in range(1000)]
work = texts, "document", None, lambda done: done and started.set()
threading.Thread(target=LocalEmbedder({MINILM!r}).embed, args=work, daemon=True).start()
started.wait(120)
time.sleep(0.1)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
