"""Fused and reranked rankings, against the formulas written out plainly."""

import random
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from tests.models.fakes import EmbeddingServer, cosine
from workbench import Grid, Setting, Workbench, WorkbenchError, load_judgments
from workbench.models.cross_encoder import CrossEncoder
from workbench.models.store import Output
from workbench.project import Project
from workbench.tuning.shortlists import Shortlists

pytestmark = pytest.mark.filterwarnings("ignore:.*has no results")

WORDS = [f"w{n}" for n in range(40)]
_random = random.Random(7)
TEXTS = {f"d{n}": " ".join(_random.choices(WORDS, k=_random.randint(2, 25))) for n in range(320)}
QUERIES = [" ".join(_random.sample(WORDS, 3)) for _ in range(6)] + ["unheard"]
GRADES = {q: {d: _random.randint(0, 2) for d in _random.sample(list(TEXTS), 60)} for q in QUERIES}
MEASURES = ["nDCG@10", "AP", "NumRet", "Judged@500"]


@pytest.fixture
def bench():
    return Workbench(TEXTS, GRADES)


@pytest.fixture
def server(monkeypatch):
    with EmbeddingServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        yield server


def other(query):
    """A second ranking of 150 documents."""
    rng = random.Random(query)
    scores = sorted((rng.uniform(-1, 1) for _ in range(150)), reverse=True)
    return list(zip(rng.sample(list(TEXTS), 150), scores, strict=True))


def pairs(bench, query, setting, k=1000):
    return [(hit.doc_id, hit.score) for hit in bench.search(query, k, setting)]


def mixed(first, second, alpha, fusion):
    totals = {}
    for results, share in (first[:100], 1 - alpha), (second[:100], alpha):
        for rank, (doc_id, score) in enumerate(results, 1):
            low, high = results[-1][1], results[0][1]
            worth = 1 / (60 + rank) if fusion == "rrf" else (score - low) / (high - low)
            totals[doc_id] = totals.get(doc_id, 0) + share * worth
    return sorted(totals.items(), key=lambda pair: pair[::-1], reverse=True)


@pytest.mark.parametrize("fusion", ["minmax", "rrf"])
@pytest.mark.parametrize("alpha", [0.2, 0.5])
def test_fusion_follows_its_formula_and_explains_itself(bench, fusion, alpha):
    setting = Setting(fuse=other, alpha=alpha, fusion=fusion, k1=0.7)
    for query in QUERIES:
        first = pairs(bench, query, Setting(k1=0.7))
        expected = mixed(first, other(query), alpha, fusion)
        assert pairs(bench, query, setting) == expected
        for doc_id, score in expected[::40]:
            why = bench.explain(query, doc_id, setting)
            assert why.score == score
            for side, results in zip(why.shares, (first, other(query)), strict=True):
                own = [(r, s) for r, (d, s) in enumerate(results[:100], 1) if d == doc_id]
                assert [(side.rank, side.own_score)] == (own or [(None, None)])


def test_each_end_of_alpha_is_one_side_alone(bench):
    for query in QUERIES:
        assert pairs(bench, query, Setting(fuse=other, alpha=0)) == pairs(bench, query, None)
        assert pairs(bench, query, Setting(fuse=other, alpha=1)) == other(query)
    why = bench.explain(QUERIES[0], other(QUERIES[0])[2][0], Setting(fuse=other, alpha=1))
    assert [(side.label, side.rank) for side in why.shares] == [("other", 3)]


def test_a_lone_result_is_the_best_of_its_side():
    bench = Workbench({"a": "cat", "b": "dog"})
    assert pairs(bench, "cat", Setting(fuse=lambda _: ["b"], alpha=0.25)) == [
        ("a", 0.75),
        ("b", 0.25),
    ]


@pytest.mark.parametrize("measure", ["nDCG@10", "AP", "NumRet"])
def test_rescoring_alpha_and_k1_equals_ranking_afresh(bench, measure):
    grid = Grid.over({"alpha": [0, 0.4, 1], "k1": [0.2, 3], "fusion": None})
    tuning = bench.tune(measure, grid, start=Setting(fuse=other))
    assert len(tuning.cells) == 12
    for cell in tuning.cells:

        def afresh(query, setting=cell.setting):
            return pairs(bench, query, setting)

        assert cell.value == pytest.approx(bench.evaluate(afresh, measure).mean[measure])


def test_a_run_is_fused_like_the_function_that_wrote_it(bench):
    queries = {f"q{n}": text for n, text in enumerate(QUERIES)}
    bench.judgments = load_judgments({q: GRADES[text] for q, text in queries.items()}, queries)
    bench.write_run("other.run", other)
    by_run = bench.evaluate("fuse=other.run", MEASURES)
    assert by_run.mean == bench.evaluate(Setting(fuse=other), MEASURES).mean
    assert by_run.mean != bench.evaluate(None, MEASURES).mean


@pytest.mark.parametrize(
    ("line", "message"),
    [("nothing Q0 d1 1 1 t", "none of the queries"), ("unheard Q0 docs/d1 1 1 t", "no document")],
)
def test_a_run_that_does_not_fit_is_refused(bench, line, message):
    Path("other.run").write_text(line + "\n")
    with pytest.raises(WorkbenchError, match=message):
        bench.evaluate("fuse=other.run")


@pytest.mark.filterwarnings("ignore:Sending")
@pytest.mark.parametrize("second", [{"embedder": "api:m"}, {"fuse": other}])
@pytest.mark.parametrize("alpha", [0.5, 1])
def test_a_filter_holds_for_both_sides_before_their_tops_are_taken(server, second, alpha):
    shelved = {d: {"text": text, "shelf": "ab"[int(d[1:]) % 2]} for d, text in TEXTS.items()}
    bench = Workbench(shelved, fields=["text"])
    query = QUERIES[0]
    first = pairs(bench, query, Setting(filter={"shelf": "a"}))
    unfiltered = pairs(bench, query, Setting(alpha=1, **second))
    passing = [(d, score) for d, score in unfiltered if shelved[d]["shelf"] == "a"]
    found = pairs(bench, query, Setting(alpha=alpha, filter={"shelf": "a"}, **second))
    assert found == (passing if alpha == 1 else mixed(first, passing, alpha, "minmax"))


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_the_search_of_all_parameters_sees_which_side_is_right():
    def oracle(query):
        return sorted(GRADES[query], key=GRADES[query].get, reverse=True)

    system = Project.load(None, documents=TEXTS).current().changed({"fuse": oracle})
    shortlists = Shortlists(system, load_judgments(GRADES).judged, ["alpha", "k1"])
    values = [shortlists.values(system.setting.changed({"alpha": a})).mean() for a in (0, 0.5, 1)]
    assert values[0] < values[1] < values[2]


def test_there_is_only_one_second_ranking(bench):
    with pytest.raises(WorkbenchError, match="only one"):
        bench.evaluate("embedder=api:m,fuse=other.run")


@pytest.mark.filterwarnings("ignore:Sending")
class TestEmbedder:
    def test_it_ranks_by_cosine_similarity(self, server):
        texts = {"a": "red cat", "b": "blue dog", "c": "red cat", "d": "", "e": "cat"}
        setting = 'embedder=api:m,alpha=1,query_prefix="q: ",document_prefix="p: "'
        expected = [(d, cosine("q: red", f"p: {text}")) for d, text in texts.items() if text]
        expected.sort(key=lambda pair: pair[::-1], reverse=True)
        found = pairs(Workbench(texts), "red", setting)
        assert found == [(d, pytest.approx(score, abs=1e-6)) for d, score in expected]

    def test_an_edit_pays_only_for_its_new_text(self, server):
        texts = {"a": {"title": "Cats", "text": "purr"}, "b": {"title": "", "text": "bark"}}
        Workbench(texts).search("pet", setting="embedder=api:m")
        assert sorted(server.texts) == ["Cats purr", "bark", "pet"]
        server.requests.clear()
        Workbench(texts).search("pet", setting="embedder=api:m,k1=2")
        Workbench({"z": {"title": "", "text": "moo"}, **texts}).search(
            "pet", setting="embedder=api:m"
        )
        assert server.texts == ["moo"]

    def test_tuning_a_weight_embeds_nothing_again(self, server):
        texts = {"a": {"title": "Cats", "text": "purr"}, "b": {"title": "Dogs", "text": "bark"}}
        bench = Workbench(texts, {"cats": {"a": 1}})
        bench.tune("RR", Grid.over({"fields.title": [0, 1]}), start="embedder=api:m")
        assert sorted(server.texts) == ["Cats purr", "Dogs bark", "cats"]

    def test_only_searched_fields_are_sent(self, server):
        texts = {"a": {"title": "Cats", "text": "private"}}
        Workbench(texts, fields=["title"]).search("pet", setting="embedder=api:m")
        assert server.texts == ["Cats", "pet"]

    def test_no_number_comes_from_half_embedded_data(self, server, bench):
        server.faults = [server.embeddings({"input": ["x"] * 32}), (400, {}, {})]
        with pytest.raises(WorkbenchError, match="refused"):
            bench.evaluate("embedder=api:m")

    def test_too_large_a_corpus_is_refused(self, server, bench, monkeypatch):
        monkeypatch.setattr("workbench.ranking.dense.MAX_VECTORS", 100)
        with pytest.raises(WorkbenchError, match=r"OpenSearch.*FILE\.py:FUNCTION"):
            bench.evaluate("embedder=api:m")
        assert not server.requests


class TestReranker:
    @pytest.fixture(autouse=True)
    def read(self, monkeypatch):
        read = []

        def predict(model, query, texts):
            read.extend((query, text) for text in texts)
            scores = [[cosine(query, text)] for text in texts]
            return Output(np.array(scores), np.zeros(len(texts), bool))

        monkeypatch.setattr(CrossEncoder, "predict", predict)
        return read

    def test_the_top_is_reordered_and_the_rest_follows(self, bench):
        query = QUERIES[0]
        before = [doc_id for doc_id, _ in pairs(bench, query, Setting(fuse=other))]
        setting = Setting(fuse=other, reranker="fake", rerank=7)
        after = pairs(bench, query, setting)
        top = sorted(before[:7], key=lambda doc_id: -cosine(query, TEXTS[doc_id]))
        assert [doc_id for doc_id, _ in after] == top + before[7:]
        assert (np.diff([score for _, score in after]) < 0).all()
        assert pairs(bench, query, setting, k=3) == after[:3]
        for doc_id, score in after[:9]:
            why = bench.explain(query, doc_id, setting)
            assert (why.score, why.tree.rank_before) == (score, before.index(doc_id) + 1)
            assert not why.terms

    def test_no_pair_is_scored_twice(self, bench, read):
        measured = bench.evaluate("reranker=fake", MEASURES)
        assert len(read) == 6 * 20
        bench.write_run("reranked.run", "reranker=fake,rerank=25")
        again = Workbench(TEXTS, GRADES).evaluate("reranker=fake", MEASURES)
        assert again.mean == measured.mean
        assert len(read) == len(set(read)) == 6 * 25


def test_a_search_finds_a_runs_query_by_the_text_that_the_judgments_give_it():
    Path("other.run").write_text("7 Q0 b 1 2.5 other\n")
    bench = Workbench({"a": "fox", "b": "hen"}, load_judgments({"7": {"b": 1}}, {"7": "fox"}))
    assert pairs(bench, "fox", "fuse=other.run,alpha=1") == [("b", 2.5)]


def test_a_retriever_that_cannot_be_hashed_can_be_fused():
    @dataclass
    class Fixed:
        results: list

        def __call__(self, query):
            return self.results

    setting = Setting(fuse=Fixed([("b", 2.5)]), alpha=1)
    assert pairs(Workbench({"a": "fox", "b": "hen"}), "fox", setting) == [("b", 2.5)]
    assert "fuse=Fixed" in str(setting)


@pytest.mark.filterwarnings("ignore:Sending")
def test_vectors_follow_fields_that_have_changed_names(server):
    for names in ("one", "two"), ("two", "one"):
        documents = {"a": dict(zip(names, ["fox", "hen"], strict=True))}
        bench = Workbench(documents, fields="one")
        found = pairs(bench, "fox", "embedder=api:m,alpha=1,model_fields=one")
        assert found == [("a", pytest.approx(cosine("fox", documents["a"]["one"]), abs=1e-6))]
