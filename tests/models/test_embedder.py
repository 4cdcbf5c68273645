"""No text is embedded twice, whatever interrupts the work or shares the cache."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from tests.models.fakes import FakeEmbedder, vector
from workbench.errors import WorkbenchError
from workbench.models.embedder import LocalEmbedder
from workbench.models.store import Output

TEXTS = [f"text number {n} " + "more " * (n % 7) for n in range(30)]


def unit_vectors(texts):
    vectors = np.array([vector(text) for text in texts])
    return pytest.approx(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), abs=1e-6)


def test_only_new_text_is_embedded():
    first = FakeEmbedder()
    assert first.vectors(TEXTS + TEXTS, "document", None) == unit_vectors(TEXTS + TEXTS)
    assert sorted(first.read) == sorted(TEXTS)

    second = FakeEmbedder()
    edited = ["a new start", *TEXTS[::-1]]
    assert second.vectors(edited, "document", None) == unit_vectors(edited)
    assert second.read == ["a new start"]


def test_the_model_and_the_prefix_are_part_of_the_key():
    FakeEmbedder().embed(["cat"], "query", None)
    other = FakeEmbedder("other")
    other.embed(["cat"], "query", None)
    assert other.vectors(["cat"], "query", "query: ") == unit_vectors(["query: cat"])
    assert other.read == ["cat", "query: cat"]


def test_an_interrupted_build_goes_on_where_it_stopped():
    def stop_halfway(done):
        if done > 0.5:
            raise KeyboardInterrupt

    first, second = FakeEmbedder(), FakeEmbedder()
    with pytest.raises(KeyboardInterrupt):
        first.embed(TEXTS, "document", None, stop_halfway)
    reports = []
    assert second.vectors(TEXTS, "document", None, reports.append) == unit_vectors(TEXTS)
    assert first.read and second.read
    assert sorted(first.read + second.read) == sorted(TEXTS)
    assert reports == sorted(reports)
    assert (reports[0], reports[-1]) == (0, 1)


@pytest.mark.parametrize("name", ["keys", "values"])
@pytest.mark.parametrize("kept", [0, 3, 0.37, 0.99])
def test_a_file_that_was_cut_short_loses_only_its_end(name, kept):
    embedder = FakeEmbedder()
    embedder.embed(TEXTS, "document", None)
    path = embedder.stores["document"].folder / name
    os.truncate(path, kept if isinstance(kept, int) else int(path.stat().st_size * kept))
    texts = ["something else", *TEXTS]
    assert FakeEmbedder().vectors(texts, "document", None) == unit_vectors(texts)


def test_the_cache_may_be_deleted_and_filled_again_while_it_is_open():
    embedder = FakeEmbedder()
    embedder.embed(TEXTS[:5], "document", None)
    shutil.rmtree(os.environ["WORKBENCH_CACHE"])
    FakeEmbedder().embed(TEXTS[5:], "document", None)
    assert embedder.vectors(TEXTS, "document", None) == unit_vectors(TEXTS)


def test_threads_share_the_work():
    embedder = FakeEmbedder()
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda _: embedder.vectors(TEXTS, "document", None), range(3)))
    assert all(result == unit_vectors(TEXTS) for result in results)
    assert sorted(embedder.read) == sorted(TEXTS)


def test_processes_share_the_work():
    script = (
        "from tests.models.fakes import FakeEmbedder\n"
        "embedder = FakeEmbedder()\n"
        "print(flush=True); input()\n"
        f"embedder.embed({TEXTS!r}, 'document', None)\n"
        "print(len(embedder.read))"
    )
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    root = Path(__file__).parents[2]
    pair = [subprocess.Popen([sys.executable, "-c", script], cwd=root, **options) for _ in "ab"]
    for process in pair:
        process.stdout.readline()
    for process in pair:
        print(file=process.stdin, flush=True)
    assert sum(int(process.communicate()[0]) for process in pair) == len(TEXTS)
    reader = FakeEmbedder()
    assert reader.vectors(TEXTS, "document", None) == unit_vectors(TEXTS)
    assert not reader.read


@pytest.mark.parametrize(
    ("values", "message"), [([[np.nan] * 24], "NaN"), ([[1.0, 2.0]], "2 numbers.*24 before")]
)
def test_a_bad_vector_is_never_kept(values, message):
    embedder = FakeEmbedder()
    embedder.embed(["cat"], "query", None)
    embedder.encode = lambda *_: Output(np.array(values), np.zeros(1, bool))
    with pytest.raises(WorkbenchError, match=message):
        embedder.embed(["dog"], "query", None)
    assert FakeEmbedder().vectors(["cat", "dog"], "query", None) == unit_vectors(["cat", "dog"])


def test_without_the_extra_the_error_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(WorkbenchError, match=r"pip install .*\[models\]"):
        LocalEmbedder("all-MiniLM-L6-v2").embed(["cat"], "query", None)


def test_a_model_saved_again_in_its_folder_is_another_model():
    Path("model").mkdir()
    Path("model/model.safetensors").write_text("old")
    before = LocalEmbedder("model").stores["query"].folder
    assert LocalEmbedder("./model").stores["query"].folder == before
    Path("model/model.safetensors").write_text("newer")
    assert LocalEmbedder("model").stores["query"].folder != before
    with pytest.raises(WorkbenchError, match="no such folder"):
        LocalEmbedder("./modle")


@pytest.mark.parametrize(
    ("name", "prefix"),
    [
        ("intfloat/e5-small-v2", "query: "),
        ("intfloat/multilingual-e5-large", "query: "),
        ("intfloat/multilingual-e5-large-instruct", None),
        ("all-MiniLM-L6-v2", None),
    ],
)
def test_e5_models_get_their_prefix(name, prefix):
    assert LocalEmbedder(name).usual_prefix("query") == prefix
