from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.opensearch.fake import connect, step
from workbench import Workbench
from workbench.errors import WorkbenchError
from workbench.opensearch.cache import SharedCache
from workbench.settings.parameter import Backend
from workbench.settings.parameters import PARAMETERS
from workbench.settings.setting import Setting

SETTINGS = [
    Setting(),
    Setting(k1=0, b=0),
    Setting(k1=3, b=1),
    Setting(k1=0.5, b=0.2, weights={"title": 5}),
    Setting(weights={"text": 0}),
]


def crowd(fake, size):
    """Longer documents hold the term more often: last for the server, and first at b = 0."""
    texts = ("cat " * (1 + n // 10) + "pad " * n * n for n in range(size))
    fake.docs = {f"{n:03}": {"title": "x", "text": text} for n, text in enumerate(texts)}
    fake.docs |= {f"z{n}": {"title": "x", "text": "y"} for n in range(20 * size)}


def test_one_search_serves_every_setting_explanation_and_document(fake):
    source = connect(fake.url)
    assert (source.name, source.size, source.fields) == ("pets", 4, ("title", "text", "n"))
    fake.requests.clear()
    for setting in SETTINGS:
        ranking = source.rank("cat dog", setting, 10)
        assert dict(ranking.pairs()) == pytest.approx(fake.truth("cat dog", setting), rel=1e-6)
        explained = source.explain("cat dog", setting, ranking.doc_ids)
        assert [one.score for one in explained] == pytest.approx(ranking.scores, rel=1e-12)
        sums = [sum(term.score for term in one.terms) for one in explained]
        assert sums == pytest.approx(ranking.scores, rel=1e-12)
    assert source.document("d").title == "owl fox"
    assert [word.term for word in source.words("the cats")] == ["", "cat"]
    assert source.caveats(["cat dog"]) == []
    assert len(fake.requests) == 2  # a weight of 0 changes what matches


def test_ties_go_by_descending_id(fake):
    assert connect(fake.url).rank("cat", Setting(weights={"title": 0}), 2).doc_ids == ["c", "b"]


def test_a_field_that_was_left_out_comes_back(fake):
    source = connect(fake.url)
    assert source.rank("fox", Setting(weights={"title": 0}), 10).doc_ids == []
    assert source.rank("fox", Setting(), 10).doc_ids == ["d"]


def test_the_breakdown_has_a_row_for_each_term_and_field(fake):
    source = connect(fake.url)
    a, d = source.explain("cat fox", Setting(), ["a", "d"])
    rows = [(term.term, term.fields, term.df, term.score > 0) for term in a.terms]
    assert rows == [("cat", {"title": 1}, 1, True), ("cat", {"text": 2}, 3, False)]
    assert (a.missing, d.missing, a.length, a.average_length) == (("fox",), ("cat",), 1, 1.25)
    assert source.explain("fox", Setting(), ["a"])[0].score == 0
    with pytest.raises(WorkbenchError, match="no document 'zz'"):
        source.explain("fox", Setting(), ["zz"])


def test_the_start_is_the_index_s_own_setting(fake):
    fake.k1, fake.b = 0.9, 0.4
    fake.settings = {"index.similarity.default.k1": "0.9", "index.similarity.default.b": "0.4"}
    source = connect(fake.url)
    assert (source.default.k1, source.default.b) == (0.9, 0.4)
    found = dict(source.rank("cat", Setting(), 10).pairs())
    assert found == pytest.approx(fake.truth("cat", Setting()), rel=1e-6)
    assert source.applying(source.default) == []


def test_many_queries_go_in_batches_and_keep_their_order(fake):
    source = connect(fake.url)
    texts = [f"{word} {n}" for n in range(20) for word in ("fox", "cat", "yak")] + ["", "fox 0"]
    fake.requests.clear()
    sizes = [len(ranking) for ranking in source.rankings(texts, Setting(k1=2), 10)]
    assert sizes == [1, 3, 0] * 20 + [0, 1]
    assert len(fake.requests) <= 4
    assert all(search["query"]["multi_match"]["query"] for search in fake.searches[1:])


def test_deep_rankings_at_the_index_s_setting_skip_explanations(fake):
    source = connect(fake.url)
    assert [len(r) for r in source.rankings(["cat", "fox"], Setting(), 1000)] == [3, 1]
    assert not any(search.get("explain") for search in fake.searches if search["size"] > 10)
    assert source.caveats(["cat", "fox"]) == []
    found = dict(source.rank("cat", Setting(b=0), 10).pairs())
    assert found == pytest.approx(fake.truth("cat", Setting(b=0)), rel=1e-6)


def test_a_tie_at_the_cut_off_is_settled_by_id_among_all_that_share_it(fake):
    fake.docs = {f"{n:02}": {"title": "x", "text": "cat"} for n in range(60)}
    fake.docs |= {f"dog{n}": {"title": "x", "text": "dog" + " pad" * n} for n in range(60)}
    cats, _ = connect(fake.url).rankings(["cat", "dog"], Setting(), 3)
    assert cats.doc_ids == ["59", "58", "57"]
    for_dog = [search["size"] for search in fake.searches if "dog" in str(search)]
    assert for_dog == [8]


def test_threads_share_a_source(fake):
    source, jobs = connect(fake.url), [(t, s) for t in ("cat", "dog owl") for s in SETTINGS] * 3
    with ThreadPoolExecutor(4) as pool:
        rankings = list(pool.map(lambda job: source.rank(*job, 10), jobs))
    for job, ranking in zip(jobs, rankings, strict=True):
        assert dict(ranking.pairs()) == pytest.approx(fake.truth(*job), rel=1e-6)


def test_the_window_widens_when_top_hits_come_from_its_tail(fake):
    crowd(fake, 70)
    source = connect(fake.url, window=20)
    assert source.rank("cat", Setting(), 10).doc_ids[0] == "000"
    assert source.caveats(["cat"]) == []
    assert source.rank("cat", Setting(b=0), 10).doc_ids == [f"0{n}" for n in range(69, 59, -1)]
    assert [search["size"] for search in fake.searches[1:]] == [20, 40, 80]


def test_results_that_rest_on_a_window_say_so(fake):
    crowd(fake, 70)
    fake.settings = {"index.max_result_window": "30"}
    source = connect(fake.url, window=20)
    list(source.rankings(["cat", "yak"], Setting(k1=1.3), 10))
    (note,) = source.caveats(["cat", "yak"])
    assert "1 query rest on a window" in note
    source.rank("cat", Setting(b=0), 100)
    notes = " ".join(source.caveats(["cat"]))
    assert "tail of the widest window" in notes and "off at 30 results" in notes
    assert source.caveats(["yak"]) == []


def test_a_document_beyond_the_window_is_explained_but_not_ranked(fake):
    crowd(fake, 70)
    source = connect(fake.url, window=20)
    before = source.rank("cat", Setting(), 10).doc_ids
    fake.requests.clear()
    for setting in SETTINGS[:3]:
        far, unmatched = source.explain("cat", setting, ["069", "z1"])
        assert far.score == pytest.approx(fake.truth("cat", setting)["069"], rel=1e-6)
        assert unmatched.score == 0
    assert source.rank("cat", Setting(), 10).doc_ids == before
    assert len(fake.requests) == 2


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda tree: step(tree["value"], "script score function, x", tree), "script score"),
        (lambda tree: step(tree["value"], "sum of:", tree, step(1, "one")), "does not give"),
        (lambda tree: step(tree["value"], "ConstantScore(n:1)"), "no BM25 term"),
        (lambda tree: step(tree["value"], "weight(text:cat in 0)"), "not explained as BM25"),
    ],
)
def test_a_query_that_cannot_be_rescored_keeps_the_server_s_order(fake, change, reason):
    def edit(result):
        for hit in result["hits"]["hits"]:
            hit["_explanation"] = change(hit["_explanation"])
        return result

    source, fake.edit = connect(fake.url), edit
    for setting in Setting(k1=3, b=0), Setting(weights={"title": 2}):
        served = fake.truth("cat", Setting(weights=setting.weights))
        ranking = source.rank("cat", setting, 10)
        assert dict(ranking.pairs()) == pytest.approx(served, rel=1e-6)
        assert ranking.doc_ids.index("b") < ranking.doc_ids.index("c")  # they tie
    assert reason in source.caveats(["cat"])[0]
    (one,) = source.explain("cat", setting, ["a"])
    assert reason in one.note or one.tree.label == "ConstantScore(n:1)"
    assert not one.terms


def test_documents_are_fetched_once(fake):
    source = connect(fake.url)
    fake.requests.clear()
    for _ in range(2):
        assert source.documents(["b", "zz"])["b"].prose == {"title": "dog", "text": "cat"}
        assert source.absent(["a", "b", "zz"]) == {"zz"}
    assert len(fake.requests) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"windw": 100}, "Did you mean window"),
        ({"window": 10_001}, "from 20 to 10,000"),
        ({"window": "200"}, "whole number"),
        ({"search_type": "dfs"}, "dfs_query_then_fetch"),
        ({"ca_file": 3}, "must be a path"),
        ({"ca_file": "none.pem"}, "no such CA file"),
        ({"fields": ["titel"]}, "Did you mean title"),
    ],
)
def test_bad_options(fake, options, message):
    with pytest.raises(WorkbenchError, match=message):
        connect(fake.url, **options)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        (Setting("tfidf"), "only with bm25"),
        (Setting(weights={"titel": 2}), "Did you mean title"),
        (Setting(weights={"title": 0, "text": 0}), "every field has weight 0"),
    ],
)
def test_bad_settings(fake, setting, message):
    source = connect(fake.url)
    source.rank("cat", Setting(), 10)
    with pytest.raises(WorkbenchError, match=message):
        source.rank("cat", setting, 10)


def test_applying_is_printed_and_not_sent(fake):
    assert connect(fake.url).applying(Setting(k1=2, b=0.5, weights={"title": 3}))[1:] == [
        "POST /pets/_close",
        "PUT /pets/_settings",
        '{"index": {"similarity": {"default": {"type": "BM25", "k1": 2.0, "b": 0.5}}}}',
        "POST /pets/_open",
        '# In your multi_match, use "fields": ["title^3.0", "text"]',
    ]
    assert all(method == "GET" or "/_msearch?" in path for method, path, _ in fake.requests)


@pytest.mark.parametrize("status", [403, 404])
def test_a_server_that_does_not_say_its_version(fake, status):
    fake.root_status = status
    setting = Setting(k1=3, b=0.1)
    found = dict(connect(fake.url).rank("cat dog", setting, 10).pairs())
    assert found == pytest.approx(fake.truth("cat dog", setting), rel=1e-6)


def test_a_lever_that_a_cluster_cannot_apply_is_refused(fake):
    local = [p for p in PARAMETERS.values() if Backend.CLUSTER not in p.backends and p.stops]
    changes = [f"{p.name}{'.n' if p.per else ''}={p.stops[-1]}" for p in local]
    for change in "embedder=api:any", *changes:
        with pytest.raises(WorkbenchError, match="a cluster cannot apply"):
            connect(fake.url, setting=change)


def test_the_cache_drops_what_was_used_longest_ago():
    cache = SharedCache(10)
    for key in "aab":
        cache.put(key, key, 4)
    cache.get("a")
    cache.put("c", "c", 4)
    assert [cache.get(key) for key in "abc"] == ["a", None, "c"]


def test_tuning_and_diagnosing_search_no_field_of_numbers(fake):
    """A server refuses a multi_match that looks for a word among numbers."""
    queries = ["cat", "dog", "cat dog", "owl", "fox cat"]
    bench = Workbench(fake.url, {query: {"a": 1, "b": 0, "d": 2} for query in queries})
    bench.tune_all(folds=2)
    assert bench.diagnose().failing
    matches = (search.get("query", {}).get("multi_match", {}) for search in fake.searches)
    searched = {field.partition("^")[0] for match in matches for field in match.get("fields", ())}
    assert searched == {"title", "text"}
