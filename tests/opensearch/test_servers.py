"""Against the real servers in WORKBENCH_TEST_OPENSEARCH, which `.ci/opensearch` starts."""

import json
import random
from pathlib import Path
from statistics import mean

import pytest
import pytrec_eval

from tests.opensearch.fake import connect
from tests.opensearch.real import Q, apply, call, filled, index, is_version_2, served, templated
from workbench.errors import WorkbenchError
from workbench.evaluation.measuring.measures import parse_measure
from workbench.project import Project
from workbench.settings.setting import Setting
from workbench.tuning.grid import Grid, sweep

TEXT = {"type": "text", "analyzer": "english"}
WORDS = ["cat", "dog", "owl", "fox", "yak", "elk", "hen", "ram"]
MATCH, BOTH = {"match": {"text": Q}}, {"query": Q, "fields": ["title^2", "text"]}
FACTOR = {"field_value_factor": {"field": "n"}}
TWO = {"term": {"n": 2}}
DECAY = {"gauss": {"n": {"origin": 1, "scale": 2}}}
SQUARE = {"source": "_score * _score"}
SHAPES = [
    MATCH,
    {"multi_match": {**BOTH, "tie_breaker": 0.3}},
    {"multi_match": {**BOTH, "type": "most_fields"}},
    {"multi_match": {**BOTH, "type": "cross_fields"}},
    {"multi_match": {"query": Q, "fields": ["text", "own", "flag", "tag", "title.plain"]}},
    {"match_phrase": {"text": {"query": Q, "slop": 3}}},
    {"match": {"text": {"query": Q, "fuzziness": 1}}},
    {"match": {"text": {"query": Q, "analyzer": "synonyms"}}},
    {"simple_query_string": BOTH},
    {"bool": {"must": MATCH, "should": {"prefix": {"title": "o"}}, "filter": {"term": {"n": 2}}}},
    {"boosting": {"positive": MATCH, "negative": {"term": {"n": 2}}, "negative_boost": 0.5}},
    {"function_score": {"query": MATCH, **FACTOR}},
    {"function_score": {"query": MATCH, **FACTOR, "boost_mode": "sum"}},
    {"function_score": {"query": MATCH, **FACTOR, "boost_mode": "min"}},
    {"function_score": {"query": MATCH, **FACTOR, "boost_mode": "max"}},
    {"function_score": {"query": MATCH, **FACTOR, "boost_mode": "avg"}},
    {
        "function_score": {
            "query": MATCH,
            "script_score": {"script": "Math.log(1 + doc['n'].value)"},
        }
    },
    {"function_score": {"query": MATCH, "functions": [{"weight": 2, "filter": TWO}, DECAY]}},
    {
        "bool": {
            "should": [MATCH, {"span_first": {"match": {"span_term": {"title": "cat"}}, "end": 1}}]
        }
    },
]


def animals(server, **settings):
    rng = random.Random(1)

    def words(most):
        return " ".join(rng.choices(WORDS, k=rng.randint(1, most)))

    docs = {
        f"d{n}": {"title": words(4), "text": words(70), "own": words(9), "flag": words(2)}
        | {"tag": words(1), "n": 1 + n % 3, "parts": [{"text": words(5)}]}
        for n in range(60)
    }
    properties = {
        "title": {**TEXT, "fields": {"plain": {"type": "text"}}},
        "text": TEXT,
        "own": {**TEXT, "similarity": "own"},
        "flag": {**TEXT, "similarity": "boolean"},
        "tag": {"type": "keyword"},
        "parts": {"type": "nested", "properties": {"text": TEXT}},
    }
    analysis = {
        "filter": {"alike": {"type": "synonym", "synonyms": ["cat, yak"]}},
        "analyzer": {"synonyms": {"tokenizer": "standard", "filter": ["alike"]}},
    }
    settings["similarity.own"] = {"type": "BM25", "k1": 2, "b": 0.3}
    return index(server, docs, properties, analysis=analysis, **settings)


@pytest.fixture(scope="module")
def pets(server):
    with animals(server) as url:
        yield url


def test_scifact_predictions_equal_the_reconfigured_index(server, data):
    folder = data / "scifact"
    records = map(json.loads, (folder / "corpus.jsonl").read_bytes().splitlines())
    docs = {r["_id"]: {"title": r["title"], "text": r["text"]} for r in records}
    queries = [
        q for q in Project.load(None, corpus=folder).judgments.read().queries.values() if q.grades
    ]
    qrels = {q.id: {doc_id: int(grade) for doc_id, grade in q.grades.items()} for q in queries}
    texts = [query.text for query in queries]
    searches = [{"multi_match": {"query": text, "fields": ["title", "text"]}} for text in texts]
    assert len(queries) == 300

    with index(server, docs, {"title": TEXT, "text": TEXT}) as url:
        source, predictions = connect(url), []
        for k1, b in (0.9, 0.4), (2.0, 0.9), (0.5, 0.6):
            ranker, grid = source.system(source.default), Grid([k1], [b])
            ((cell, _),) = sweep(ranker, queries, parse_measure("nDCG@10"), grid, lambda _: None)
            predictions.append((cell, list(source.rankings(texts, cell.setting, 10))))
        for cell, rankings in predictions:
            apply(server, source.applying(cell.setting))
            real = served(url, searches, 20)
            for ranking, scores in zip(rankings, real, strict=True):
                assert ranking.scores == pytest.approx([*scores.values()][:10], rel=1e-5)
                assert ranking.scores == pytest.approx(
                    [*map(scores.get, ranking.doc_ids)], rel=1e-5
                )
            run = dict(zip(qrels, real, strict=True))
            values = pytrec_eval.RelevanceEvaluator(qrels, {"ndcg_cut_10"}).evaluate(run).values()
            assert cell.value == pytest.approx(mean(v["ndcg_cut_10"] for v in values), abs=1e-12)


@pytest.mark.parametrize("kind", ["BM25", "LegacyBM25"])
def test_query_shapes_equal_the_reconfigured_index(server, kind):
    if kind == "LegacyBM25" and is_version_2(server):
        pytest.skip("version 2 has no such name")
    setting, text = Setting(k1=2.5, b=0.2), "cat owl"
    with animals(server, **{"similarity.default": {"type": kind, "k1": 0.7, "b": 0.9}}) as url:
        sources = [templated(url, shape) for shape in SHAPES]
        assert (sources[0].default.k1, sources[0].default.b) == (0.7, 0.9)
        rankings = [source.rank(text, setting, 60) for source in sources]
        apply(server, sources[0].applying(setting))
        real = served(url, [filled(shape, text) for shape in SHAPES])
    for shape, source, ranking, scores in zip(SHAPES, sources, rankings, real, strict=True):
        assert scores and dict(ranking.pairs()) == pytest.approx(scores, rel=1e-5), shape
        sums = [sum(t.score for t in e.shares) for e in source.explain(text, setting, [*scores])]
        assert sums == pytest.approx([*scores.values()], rel=1e-5), shape
    assert sources[4].caveats([text]) == [
        "k1 and b do not apply to own, flag: the similarity differs."
    ]


def test_a_named_similarity_is_tuned_where_the_fields_use_it(server):
    with animals(server) as url:
        source, setting = connect(url, fields=["own"]), Setting(k1=0.4, b=1)
        assert (source.default.k1, source.default.b) == (2, 0.3)
        ranking = source.rank("cat", setting, 60)
        apply(server, source.applying(setting))
        (real,) = served(url, [{"match": {"own": "cat"}}])
    assert dict(ranking.pairs()) == pytest.approx(real, rel=1e-5)


@pytest.mark.parametrize("search_type", ["query_then_fetch", "dfs_query_then_fetch"])
def test_weights_equal_boosts(pets, search_type):
    fields = ["title", "text", "flag", "tag"]
    source = connect(pets, fields=fields, search_type=search_type)
    for weights in {"text": 2}, {"title": 3, "flag": 0.5}, {"tag": 9}, {"text": 0}, {}:
        boosted = [f"{name}^{weights.get(name, 1)}" for name in fields if weights.get(name, 1)]
        query = {"multi_match": {"query": "cat", "fields": boosted}}
        (real,) = served(pets, [query], search_type=search_type)
        ranking = source.rank("cat", Setting(weights=weights), 60)
        assert dict(ranking.pairs()) == pytest.approx(real, rel=1e-5)


@pytest.mark.parametrize(
    ("shape", "boosted"),
    [
        ({"match": {"title": Q}}, {"match": {"title": {"query": Q, "boost": 3}}}),
        ({"prefix": {"title": "o"}}, {"prefix": {"title": {"value": "o", "boost": 3}}}),
        *(
            ({kind: {"query": Q, **before}}, {kind: {"query": Q, **after}})
            for kind, before, after in [
                ("multi_match", {"fields": ["title^2", "own"]}, {"fields": ["title^6", "own"]}),
                ("multi_match", {"fields": ["tit*^2"]}, {"fields": ["title^6", "title.plain^2"]}),
                (
                    "multi_match",
                    {},
                    {"fields": ["title^3", "title.*", "text", "own", "flag", "tag"]},
                ),
                ("query_string", {"default_field": "title"}, {"fields": ["title^3"]}),
            ]
        ),
    ],
)
@pytest.mark.parametrize("rescored", [True, False])
def test_a_weight_equals_the_boost_in_a_template(pets, shape, boosted, rescored):
    def whole(clause):
        query = {"bool": {"should": [clause, MATCH], "filter": {"match": {"title": "cat owl"}}}}
        return query if rescored else {"script_score": {"query": query, "script": SQUARE}}

    source = templated(pets, whole(shape))
    source.rank("cat", Setting(), 60)  # the weight comes second, as it does in the app
    ranking = source.rank("cat", Setting(weights={"title": 3}), 60)
    (real,) = served(pets, [filled(whole(boosted), "cat")])
    assert real and dict(ranking.pairs()) == pytest.approx(real, rel=1e-5)


def test_variables_equal_the_server_s_own_rendering(pets):
    text = """{"query": {"bool": {"should": [
        {"multi_match": {"query": "{{query}}", "fields": ["title^{{w}}", "text"],
            "tie_breaker": {{tie}}}},
        {"match_phrase": {"text": {"query": "{{query}}", "slop": {{slop}}}} }]}}}"""
    Path("query.json").write_text(text)
    source = connect(pets, template="query.json", setting="var.w=1,var.tie=0,var.slop=0")
    for values in {"w": 2.5, "tie": 0.3, "slop": 2}, {"w": 0.5, "tie": 1, "slop": 0}:
        body = {"source": '{"size": 100,' + text[1:], "params": {"query": "cat owl", **values}}
        hits = call("POST", f"{pets}/_search/template", body)["hits"]["hits"]
        expected = pytest.approx({hit["_id"]: hit["_score"] for hit in hits}, rel=1e-5)
        for ranking in source.rankings(["cat owl"] * 2, Setting(var=values), 60):
            assert dict(ranking.pairs()) == expected


def test_documents_beyond_the_window(pets):
    source = connect(pets, fields=["text"], window=20, search_type="dfs_query_then_fetch")
    (real,) = served(pets, [filled(MATCH, "cat")], search_type="dfs_query_then_fetch")
    explained = source.explain("cat", source.default, [*real])
    assert len(real) > 20 and [e.score for e in explained] == pytest.approx(
        [*real.values()], rel=1e-5
    )


def test_fields_and_documents(pets):
    source = connect(pets)
    assert set(source.default.searched) == {"title", "title.plain", "text", "own", "flag"}
    stored = call("GET", f"{pets}/_doc/d7")["_source"]
    assert source.document("d7").prose == {f: stored[f] for f in ("title", "text", "own", "flag")}
    others = {"tag": stored["tag"], "n": str(stored["n"]), "parts.text": stored["parts"][0]["text"]}
    assert source.document("d7").fields.items() >= others.items()
    assert (source.size, source.absent(["d1", "d60"])) == (60, {"d60"})


@pytest.mark.parametrize(
    "body",
    [
        {"query": {"script_score": {"query": MATCH, "script": {"source": "_score * _score"}}}},
        {"query": {"nested": {"path": "parts", "query": {"match": {"parts.text": Q}}}}},
        {"query": MATCH, "rescore": {"query": {"rescore_query": {"match": {"title": Q}}}}},
        {"query": {"constant_score": {"filter": MATCH}}},
    ],
)
def test_queries_that_cannot_be_rescored(pets, body):
    source = templated(pets, body)
    hits = call("POST", f"{pets}/_search", filled(body, "cat") | {"size": 100})["hits"]["hits"]
    ranking = source.rank("cat", Setting(k1=3, b=0), 50)
    assert ranking.doc_ids == [hit["_id"] for hit in hits[:50]]
    assert ranking.scores[:10] == pytest.approx([hit["_score"] for hit in hits[:10]], rel=1e-5)
    assert len(ranking) and "cannot be rescored" in source.caveats(["cat"])[0]


def test_failures(server, pets):
    for name in "none", "none*":
        with pytest.raises(WorkbenchError, match="no such index"):
            connect(f"{server}/{name}")
    with pytest.raises(WorkbenchError, match="is nested"):
        connect(pets, fields=["parts.text"]).rank("cat", Setting(), 10)
    script = "if (doc['_id'].value == 'd7') throw new IllegalStateException('seven'); return 1"
    everything = {"bool": {"should": [MATCH, {"match_all": {}}]}}
    source = templated(pets, {"script_score": {"query": everything, "script": {"source": script}}})
    with pytest.raises(WorkbenchError, match=r"2 of 3 shards answered.*seven"):
        source.rank("cat", Setting(), 10)
    with pytest.raises(WorkbenchError, match=r"HTTP 400.*Cannot parse|Encountered"):
        templated(pets, {"query_string": {"query": Q}}).rank("(cat", Setting(), 10)
    with animals(server) as twin:
        both = connect(f"{pets},{twin.rpartition('/')[2]}")
        with pytest.raises(WorkbenchError, match="2 documents have the id"):
            both.rank("cat", Setting(), 10)
        call("POST", f"{twin}/_close")
        with pytest.raises(WorkbenchError, match="closed"):
            connect(twin)


def test_commands(pets, cli):
    searches = [{"multi_match": {"query": word, "fields": ["title", "text"]}} for word in WORDS]
    real = dict(zip(WORDS, served(pets, searches), strict=True))
    qrels = {word: dict.fromkeys([*real[word]][2:20:4], 1) for word in WORDS}
    lines = ["format = 1"]
    for word, grades in qrels.items():
        lines += [f"[queries.{word}]", f'text = "{word}"', f"[queries.{word}.grades]"]
        lines += [f"{doc_id} = 1" for doc_id in grades]
    Path("grades.toml").write_text("\n".join(lines))
    Path("workbench.toml").write_text(
        f'format = 1\ncorpus = "{pets}"\njudgments = "grades.toml"\n'
        "[fields]\ntitle = 1\ntext = 1\n[opensearch]\nwindow = 100\n"
    )
    values = pytrec_eval.RelevanceEvaluator(qrels, {"map"}).evaluate(real).values()
    expected = pytest.approx(mean(value["map"] for value in values))
    before = call("GET", pets), call("GET", f"{pets}/_stats/indexing")["_all"]

    hits = cli("search", "cat", "--explain", "--format", "json").json()["hits"]
    assert [hit["score"] for hit in hits] == pytest.approx([*real["cat"].values()][:10], rel=1e-5)
    assert sum(term["score"] for term in hits[0]["terms"]) == pytest.approx(hits[0]["score"])
    assert "window" in cli("search", "cat", "--corpus", pets, "--window", 20, "--k1", 1.3).err
    assert cli("score", "-m", "AP", "--format", "json").json()["mean"]["AP"] == expected
    assert cli("run", "-o", "own.run").status == 0
    compared = cli("compare", "own.run", "k1=2,b=0.3", "-m", "AP", "--format", "json").json()
    assert compared["comparisons"][0]["baseline"] == expected
    tuned = cli("tune", "-m", "AP")
    assert f"POST /{pets.rpartition('/')[2]}/_close" in tuned.out
    assert cli("check", "--min-judged", 0).status == 0
    Path("grades.toml").write_text("\n".join([*lines, "gone = 1"]))
    assert "gone" in cli("check").out
    refused = cli("search", "cat", "--ranker", "tfidf")
    assert refused.status == 2 and "only with bm25" in refused.err
    assert (call("GET", pets), call("GET", f"{pets}/_stats/indexing")["_all"]) == before
