"""What a function may return, and how its failures are shown."""

import asyncio
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from workbench import Setting, Workbench, WorkbenchError
from workbench.ranking.functions.retriever import Retriever

TEXTS = {"pets/a.md": "cat", "pets/b.md": "dog", "c.md": "owl"}
A, B, C = TEXTS


def document(source, own_id=None, **metadata):
    """With the attributes of LangChain's Document."""
    return SimpleNamespace(id=own_id, page_content="text", metadata={"source": source, **metadata})


def node(source, score, **metadata):
    """With the attributes of LlamaIndex's NodeWithScore."""
    inner = SimpleNamespace(node_id=f"uuid-{score}", ref_doc_id=source, metadata=metadata)
    inner.get_content = lambda: "text"
    inner.start_char_idx = 5
    return SimpleNamespace(node=inner, score=score)


def ranking(results):
    return Retriever(lambda _: results).ranking("q", lambda ids: ids & TEXTS.keys()).pairs()


@pytest.mark.parametrize(
    "results",
    [
        [B, A, C],
        np.array([B, A, C]),
        [Path(B), A, B, C],
        [(B, 0.9), [A, np.float32(0.5)], (C, -1)],
        {B: 0.9, A: 0.5, C: 0.1}.items(),
        [{"id": B, "score": 3}, {"doc_id": A, "score": 2}, {"_id": C, "_score": 1}],
        [document(f"/home/me/docs/{B}", "uuid"), document(B), document("x", A), document(C)],
        [(document("corpus.jsonl", doc_id=d), score) for d, score in [(B, 3), (A, 2), (C, 1)]],
        [node(B, 3), node("uuid", 2, file_path=r"C:\docs\pets\a.md"), node(C, 1)],
        SimpleNamespace(source_nodes=[node(B, 3), node(A, 2), node(C, 1)]),
    ],
)
def test_the_forms_of_a_result(results):
    assert [doc_id for doc_id, _ in ranking(results)] == [B, A, C]


@pytest.mark.parametrize(
    ("given", "scores"),
    [
        ([3, 2, -1], [3, 2, -1]),
        ([0.1, 0.5, 0.9], [-0.1, -0.5, -0.9]),  # distances
        ([0.5, 0.9, 0.1], [1, 1 / 2, 1 / 3]),  # diversified
        ([0, 0, 0], [1, 1 / 2, 1 / 3]),
        ([2, 2, 1], [2, 2, 1]),
    ],
)
@pytest.mark.filterwarnings("ignore:.*returned scores")
def test_the_order_is_the_functions_own_whatever_its_scores(given, scores):
    results = list(zip([C, A, B], given, strict=True))
    hits = Workbench(TEXTS).search("q", setting=Setting(fuse=lambda _: results, alpha=1))
    assert [hit.doc_id for hit in hits] == [C, A, B]
    assert [hit.score for hit in hits] == pytest.approx(scores)


def test_a_chunk_keeps_its_text_and_start():
    [hit] = Retriever(lambda _: [node(A, 0.5, page=3)]).hits("q")
    assert (hit.text, hit.start, hit.score) == ("text", 5, 0.5)


@pytest.mark.parametrize("results", [[(A, float("nan"))], [(A, B)], [True], [{"title": "cat"}]])
def test_an_unreadable_result_names_its_query(results):
    with pytest.raises(WorkbenchError, match=r"must return.*query 'q'"):
        ranking(results)


async def test_coroutines_share_one_loop_even_inside_a_running_one():
    loops = set()

    async def search(query):
        loops.add(asyncio.get_running_loop())
        return [B, A]

    async def stream(query):
        yield B
        yield A

    bench = Workbench(judgments={"cat": {A: 1}, "dog": {B: 1}})
    assert bench.evaluate(search, "RR").mean == bench.evaluate(stream, "RR").mean == {"RR": 0.75}
    assert len(loops) == 1


def test_a_retriever_object_is_a_system():
    retriever = SimpleNamespace(invoke=lambda query: [document(B), document(A)])
    assert Workbench(TEXTS, {"cat": {A: 1}}).evaluate(retriever, "RR").mean == {"RR": 0.5}


def test_python_asks_a_function_again_at_each_call():
    results = [A]
    setting = Setting(fuse=lambda _: results, alpha=1)
    bench = Workbench(TEXTS, {"cat": {A: 1}})
    assert bench.evaluate(setting, "RR").mean == {"RR": 1}
    results.insert(0, B)
    assert bench.evaluate(setting, "RR").mean == {"RR": 0.5}


def test_python_takes_a_function_by_its_file():
    Path("mine.py").write_text(f"def search(query): return [{B!r}, {A!r}]")
    bench = Workbench(TEXTS, {"cat": {A: 1}})
    assert bench.evaluate("mine.py:search", "RR").mean == {"RR": 0.5}
    assert [hit.title for hit in bench.search("cat", setting="mine.py:search")] == ["dog", "cat"]
