"""Unusual mappings, settings and queries, against the real servers' own answers."""

import json
import uuid
from contextlib import contextmanager
from math import prod
from pathlib import Path

import pytest
import pytrec_eval

from tests.opensearch.fake import connect
from tests.opensearch.real import Q, apply, call, filled, index, is_version_2, served, templated
from workbench.opensearch.client import Client
from workbench.ranking.explanation import Product, Value
from workbench.settings.setting import Setting

TEXT = {"type": "text"}
TEXTS = ["cat dog", "cat dog owl cat dog", "dog cat dog owl owl owl fox", "owl", "cat"]
OTHER = Setting(k1=2.5, b=0.2)


def docs(*fields, **constant):
    """Each field has the texts in another order."""
    return {
        f"d{n}": {name: TEXTS[(n + shift) % 5] for shift, name in enumerate(fields)} | constant
        for n in range(5)
    }


def scores(source, text, setting):
    return pytest.approx(dict(source.rank(text, setting, 200).pairs()), rel=1e-5)


@pytest.mark.parametrize(
    ("properties", "source", "field"),
    [
        ({"title": {**TEXT, "copy_to": "all"}, "all": TEXT}, {}, "all"),
        ({"title": {**TEXT, "store": True}}, {"excludes": ["tit*"]}, "title"),
        ({"title": {**TEXT, "store": True}}, {"includes": ["n"]}, "title"),
        ({"title": {**TEXT, "store": True}}, {"enabled": False}, "title"),
        ({"title": {"type": "keyword"}}, {"enabled": False}, "title"),
        ({"title": {**TEXT, "fields": {"raw": TEXT}}}, {}, "title.raw"),
        (
            {"title": {**TEXT, "store": True, "fields": {"raw": TEXT}}},
            {"enabled": False},
            "title.raw",
        ),
        (
            {"title": {**TEXT, "copy_to": "all", "store": True}, "all": TEXT},
            {"enabled": False},
            "all",
        ),
    ],
)
def test_text_comes_from_wherever_it_is_kept(server, properties, source, field):
    mappings = {"_source": source}
    with index(server, docs("title", n=7), properties, mappings) as url:
        fetched, searched = connect(url, fields=[field]), connect(url, fields=[field])
        assert "d0" in searched.rank("cat dog", Setting(), 10).doc_ids
        for cluster in fetched, searched:
            assert cluster.document("d0").prose == {field: "cat dog"}
            assert cluster.document("d0").fields["n"] == "7"
        assert connect(url, fields=[field]).absent(["d0", "d9"]) == {"d9"}


def test_copied_text_is_not_shown_twice(server):
    properties = {name: {**TEXT, "copy_to": "all"} for name in ("title", "text")} | {"all": TEXT}
    with index(server, docs("title", "text"), properties) as url:
        assert connect(url).document("d3").prose == {"all": "", "text": "cat", "title": "owl"}
        assert connect(url, fields=["all"]).document("d3").prose == {"all": "cat\nowl"}


def test_text_that_the_index_does_not_keep_is_pointed_out(server):
    mappings = {"_source": {"excludes": ["text"]}}
    with index(server, docs("title", "text"), {"title": TEXT, "text": TEXT}, mappings) as url:
        cluster = connect(url, fields=["text"])
        cluster.rank("cat", Setting(), 10)
        assert cluster.document("d0").title == "cat dog"
        assert "does not keep the text of text" in cluster.caveats(["cat"])[0]


@pytest.mark.parametrize(
    ("name", "options", "kind", "extra"),
    [
        ("dc:title", {}, "multi_match", {}),
        ("title", {}, "combined_fields", {}),
        ("title", {"index_phrases": True}, "multi_match", {"type": "phrase"}),
        ("title", {"type": "search_as_you_type"}, "multi_match", {"type": "phrase"}),
        ("title", {"type": "match_only_text"}, "multi_match", {}),
    ],
)
def test_a_weight_equals_the_server_s_boost(server, name, options, kind, extra):
    if kind == "combined_fields" and is_version_2(server):
        pytest.skip("version 2 has no such query")

    def query(boost):
        return {kind: {"query": Q, "fields": [f"{name}^{boost}", "text"], **extra}}

    with index(server, docs(name, "text"), {name: TEXT | options, "text": TEXT}) as url:
        cluster = templated(url, query(1))
        for weight in 1, 4, 2:
            (real,) = served(url, [filled(query(weight), "cat dog")])
            assert real == scores(cluster, "cat dog", Setting(weights={name: weight}))
        predicted = scores(cluster, "cat dog", OTHER.changed({f"fields.{name}": 4}))
        apply(server, cluster.applying(OTHER))
        assert served(url, [filled(query(4), "cat dog")]) == [predicted]


@pytest.mark.parametrize(
    ("options", "query"),
    [
        ({"index_phrases": True}, {"match_phrase": {"title": Q}}),
        ({"index_prefixes": {}}, {"match_phrase_prefix": {"title": Q}}),
        ({"type": "search_as_you_type"}, {"match_phrase": {"title": Q}}),
        (
            {"type": "search_as_you_type"},
            {
                "multi_match": {
                    "query": Q,
                    "type": "bool_prefix",
                    "fields": ["title", "title._2gram"],
                }
            },
        ),
    ],
)
def test_generated_fields_follow_their_parent_s_similarity(server, options, query):
    properties = {"title": {**TEXT, **options, "similarity": "own"}}
    own = {"similarity.own": {"type": "BM25", "k1": 0.5, "b": 0.9}}
    with index(server, docs("title"), properties, **own) as url:
        cluster = templated(url, query)
        predicted = scores(cluster, "cat dog owl", OTHER)
        assert cluster.caveats(["cat dog owl"]) == []
        apply(server, cluster.applying(OTHER))
        (real,) = served(url, [filled(query, "cat dog owl")])
    assert real and real == predicted


def test_ties_keep_the_server_s_order_at_every_depth_and_in_trec_eval(server, cli):
    tied = {f"d{n * 7 % 30}": {"text": "cat dog"} for n in range(30)}
    with index(server, tied, {"text": {"type": "match_only_text"}}) as url:
        (real,) = served(url, [{"match": {"text": "cat"}}])
        for texts, depth in (["cat"], 10), (["cat", "dog"], 10), (["cat", "dog"], 1000):
            ranking = next(connect(url).rankings(texts, Setting(), depth))
            assert ranking.doc_ids == [*real][:depth]
        Path("queries.tsv").write_text("1\tcat\n2\tdog\n")
        cli("run", "--corpus", url, "--queries", "queries.tsv", "-o", "tied.run")
    lines = Path("tied.run").read_text().splitlines()
    evaluator = pytrec_eval.RelevanceEvaluator({"1": {[*real][3]: 1}}, {"recip_rank"})
    assert evaluator.evaluate(pytrec_eval.parse_run(lines))["1"]["recip_rank"] == 1 / 4


@contextmanager
def truncating_pipeline(server):
    name = f"cut-{uuid.uuid4().hex}"
    processors = {"response_processors": [{"truncate_hits": {"target_size": 2}}]}
    call("PUT", f"{server}/_search/pipeline/{name}", processors)
    try:
        yield name
    finally:
        call("DELETE", f"{server}/_search/pipeline/{name}")


def test_a_search_pipeline_applies_only_where_a_template_names_it(server):
    match = {"match": {"text": Q}}
    with truncating_pipeline(server) as name, index(server, docs("text"), {"text": TEXT}) as url:
        (real,) = served(url, [filled(match, "cat")])
        call("PUT", f"{url}/_settings", {"index.search.default_pipeline": name})
        for cluster in connect(url), templated(url, match):
            assert len(real) == 4 and real == scores(cluster, "cat", Setting())
            assert name in cluster.caveats(["cat"])[0]
        piped = templated(url, {"query": match, "search_pipeline": name})
        assert piped.rank("cat", Setting(), 10).doc_ids == [*real][:2]
        assert piped.absent(docs("text")) == set()
        assert len(connect(url).documents(docs("text"))) == 5


@pytest.mark.parametrize(
    "query", [{"match": {"text": Q}}, {"match_phrase": {"text": {"query": Q, "slop": 100}}}]
)
def test_rounding_in_a_very_long_document_does_not_stop_rescoring(server, query):
    short = {f"d{n}": {"text": "cat dog" if n < 5 else "owl"} for n in range(3000)}
    long = {"long": {"text": "cat " + "pad " * 90 + "dog " + "pad " * 20_000}}
    with index(server, short | long, {"text": TEXT}, number_of_shards=1) as url:
        cluster = templated(url, query)
        predicted = dict(cluster.rank("cat dog", OTHER, 10).pairs())
        assert cluster.caveats(["cat dog"]) == []
        apply(server, cluster.applying(OTHER))
        (real,) = served(url, [filled(query, "cat dog")])
    assert "long" in real and predicted == pytest.approx(real, rel=1e-5, abs=1e-5)


def test_an_explanation_shows_every_factor_and_the_server_s_terms(server):
    films = {
        "a": {"title": "cruise", "text": "cruises", "n": 4},
        "b": {"text": "cruise tom", "n": 1},
    }
    films["c"] = {"title": "cruise", "n": 2}
    match = {"multi_match": {"query": Q, "fields": ["title^3", "text"]}}
    query = {"function_score": {"query": match, "field_value_factor": {"field": "n"}}}
    properties = {"title": TEXT, "text": {**TEXT, "analyzer": "english"}}
    with index(server, films, properties, number_of_shards=1) as url:
        (why,) = templated(url, query).explain("tom cruise", Setting(), ["c"])
        (real,) = served(url, [filled(query, "tom cruise")])
    boosted, function = why.tree.parts
    term, boost = boosted.parts
    assert isinstance(why.tree, Product) and isinstance(function, Value)
    assert (term.term, term.fields, why.missing) == ("cruise", {"title": 1}, ("tom",))
    assert (boost.score, function.score) == pytest.approx((3, 2))
    assert "doc['n']" in function.note
    assert prod([term.idf, term.saturation, 3, 2]) == pytest.approx(real["c"], rel=1e-5)


def test_a_derived_object_and_a_random_score(server, cli):
    script = {"source": "emit(params._source['raw'])"}
    derived = {"parsed": {"type": "object", "script": script, "properties": {"kind": "keyword"}}}
    properties = {"text": TEXT, "raw": {"type": "keyword"}}
    query = {
        "function_score": {
            "query": {
                "bool": {"must": {"match": {"text": Q}}, "filter": {"term": {"parsed.kind": "pet"}}}
            },
            "random_score": {"seed": 1, "field": "_seq_no"},
        }
    }
    pets = docs("text", raw='{"kind": "pet"}')
    with index(server, pets, properties, {"derived": derived}) as url:
        assert connect(url).document("d0").prose == {"text": "cat dog"}
        found = cli("search", "cat", "--corpus", url, "--show", "parsed.kind", "--show", "raw")
        assert found.out.count("pet") == 8
        (real,) = served(url, [filled(query, "cat")])
        assert len(real) == 4 and real == scores(templated(url, query), "cat", Setting())


def test_the_scale_is_found_without_the_server_s_version(server, monkeypatch):
    monkeypatch.setattr(Client, "version", lambda client: None)
    with index(server, docs("text"), {"text": TEXT}) as url:
        cluster = connect(url)
        predicted = scores(cluster, "cat", OTHER)
        apply(server, cluster.applying(OTHER))
        assert served(url, [{"match": {"text": "cat"}}]) == [predicted]


def test_the_advice_for_a_data_stream_works(server):
    name = f"stream-{uuid.uuid4().hex}"
    url = f"{server}/{name}"
    template = {"index_patterns": [name], "data_stream": {}}
    call("PUT", f"{server}/_index_template/{name}", template)
    try:
        stamped = docs("text", **{"@timestamp": "2024-01-01"})
        lines = (line for i, doc in stamped.items() for line in ({"create": {"_id": i}}, doc))
        call("POST", f"{url}/_bulk?refresh=true", *lines)
        cluster = connect(url)
        predicted = scores(cluster, "cat", OTHER)
        advice = cluster.applying(OTHER)
        assert "index template" in advice[0]
        settings = {"settings": json.loads(advice[-2])}
        call("PUT", f"{server}/_index_template/{name}", template | {"template": settings})
        apply(server, advice)
        assert served(url, [{"match": {"text": "cat"}}]) == [predicted]
        assert connect(url).default.k1 == OTHER.k1
    finally:
        call("DELETE", f"{server}/_data_stream/{name}")
        call("DELETE", f"{server}/_index_template/{name}")
