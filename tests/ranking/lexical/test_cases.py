import json
from concurrent.futures import ThreadPoolExecutor
from math import inf, nan
from pathlib import Path

import pytest

from tests.ranking.naive import source_of
from workbench.bm25 import FORMULAS
from workbench.errors import WorkbenchError
from workbench.evaluation.measuring.measures import parse_measures
from workbench.judgments.model import Query
from workbench.project import Project
from workbench.ranking.lexical.scoring import saturation
from workbench.settings.setting import Setting


def near(expected, places=4):
    return pytest.approx(expected, abs=0.6 * 10**-places)


def score(tf, relative_length=1, *, df=3, size=10, ranker="robertson", **parameters):
    setting = Setting(ranker, **parameters)
    return FORMULAS[ranker].idf(size, df) * saturation(setting, tf, relative_length)


def means(source, setting, text, grades, measures):
    query = Query("q", text, grades=grades)
    return list(source.system(setting).scores([query], parse_measures(measures)).mean.values())


def test_textbook_idf():
    assert [FORMULAS["robertson"].idf(10, df) for df in (10, 1)] == near([-3.0445, 1.8458])
    assert [FORMULAS["tfidf"].idf(10, df) for df in (10, 1)] == near([0, 2.3026])


def test_textbook_saturation():
    assert score(3, 10 / 8, df=2, size=5) == near(0.501857, 6)
    assert [*map(score, [1, 2, 10, 20, 80])] == near([0.7621, 1.0479, 1.4971, 1.5818, 1.6519])
    assert score(10, ranker="tfidf") == near(12.0397)
    gains = [score(10, k1=k1) - score(9, k1=k1) for k1 in (0.5, 1.2, 2, 5)]
    assert gains == near([0.0057, 0.0176, 0.0346, 0.1089])


def test_textbook_lengths():
    assert [score(4, 10 / 20), score(4, 60 / 20)] == near([1.4120, 0.9581])
    assert [score(2, 5 / 20, b=b) for b in (0, 0.5, 1)] == near([1.0479, 1.2194, 1.4580])
    assert [score(4, 50 / 20, b=b) for b in (0, 0.5, 1)] == near([1.2898, 1.0995, 0.9581])


def test_textbook_search():
    source = source_of(["search engine index search engine", "search results page", *["a b c"] * 3])
    assert source.rank("search engine", Setting("robertson"), 10).scores == near([1.7426, 0.3535])


@pytest.mark.parametrize(("ranker", "precision"), [("tfidf", 0), ("robertson", 1)])
def test_only_tfidf_falls_for_stuffing(ranker, precision):
    texts = ["search engine " * 5 + "x " * 40, "search engine index ranking", "a b", *["a b c"] * 2]
    assert means(source_of(texts), Setting(ranker), "search engine", {"d1": 1}, "P@1") == [
        precision
    ]


@pytest.mark.parametrize("ids", ["bc", "cb"])
def test_ties_go_by_descending_id(ids):
    source = source_of(dict.fromkeys(ids, "cat"))
    assert source.rank("cat", Setting(), 10).doc_ids == ["c", "b"]
    assert means(source, Setting(), "cat", {"b": 1, "c": 0}, "P@1,nDCG") == near([0, 0.6309])


def test_ids_are_ordered_as_strings():
    ids = ["10", "9", "007", "é", "Z", "a", "a b", "😀", "\uffff"]
    ranking = source_of(dict.fromkeys(ids, "cat")).rank("cat", Setting(), 10)
    assert ranking.doc_ids == sorted(ids, reverse=True)


@pytest.mark.parametrize(
    ("texts", "idf", "first"),
    [(["cat", "cat", "dog", "owl"], 0.6931, "d1"), (["cat cat", "cat dog"], 0.1823, "d0")],
)
def test_a_common_term_still_counts(texts, idf, first):
    source = source_of(texts)
    ranking = source.rank("cat", Setting(), 10)
    assert (len(ranking), ranking.doc_ids[0]) == (2, first)
    assert source.explain("cat", Setting(), [first])[0].terms[0].idf == near(idf)


@pytest.mark.parametrize("ranker", ["bm25", "bm25l", "bm25plus"])
def test_k1_of_zero_ignores_tf_exactly(ranker):
    source = source_of(["cat " * tf for tf in range(1, 60)] + ["dog"])
    assert len(set(source.rank("cat", Setting(ranker, k1=0), 100).scores)) == 1


def test_k1_of_zero_leaves_the_idf():
    ranking = source_of(["cat cat cat", "cat", "dog"]).rank("cat", Setting(k1=0), 10)
    assert ranking.scores == near([0.47, 0.47])


@pytest.mark.parametrize("bad", [{"k1": -1}, {"b": 1.1}, {"k1": nan}, {"b": nan}, {"k1": inf}])
def test_bad_parameters_are_refused_with_their_range(bad):
    with pytest.raises(WorkbenchError, match="must be from 0 to 1"):
        Setting(**bad)


def test_a_repeated_term_counts_each_time():
    source = source_of(["cat dog", "owl"])
    [explained] = source.explain("cat cat dog", Setting(), ["d0"])
    assert [(term.term, term.count) for term in explained.terms] == [("cat", 2), ("dog", 1)]
    assert [term.score for term in explained.terms] == near([1.2199, 0.61])
    assert source.rank("cat cat dog", Setting(), 1).pairs() == [("d0", explained.score)]


def test_there_is_no_filler():
    source = source_of(["cat", "dog"])
    assert source.rank("cat", Setting(), 10).doc_ids == ["d0"]
    assert means(source, Setting(), "cat", {"d0": 1}, "P@10") == [0.1]


@pytest.mark.parametrize("texts", [[], ["", " "], ["the of"]])
def test_an_empty_corpus_is_refused(texts):
    with pytest.raises(WorkbenchError, match="nothing could be indexed"):
        source_of(texts, "english").rank("cat", Setting(), 1)


def test_a_shared_id_is_named():
    Path("c.jsonl").write_text("".join(json.dumps({"id": i, "text": i}) + "\n" for i in "aba"))
    with pytest.raises(WorkbenchError, match="two documents have the id 'a'"):
        Project.load(corpus="c.jsonl").engine()


@pytest.mark.parametrize("query", ["the of", "???", "  ", "", "unknown", "\ud800"])
def test_a_query_without_terms_has_no_results(query):
    assert source_of(["the cat of mine"], "english").rank(query, Setting(), 10).pairs() == []


def test_a_query_is_plain_text():
    words = source_of(["what bm25"], "english").words('what\'s "BM25": a/b?')
    assert [(word.term, word.df) for word in words] == [("what", 1), ("bm25", 1), ("", 0), ("b", 0)]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("東京都の天気予報", "天気"),
        ("हिन्दी", "हिन्दी"),
        ("caf\u00e9", "cafe\u0301"),
        ("cafe\u0301", "CAF\u00c9"),
        ("the baker’s loaves", "bakers"),
    ],
)
def test_unicode_matches(text, query):
    assert source_of([text, "cave द"], "english").rank(query, Setting(), 10).doc_ids == ["d0"]


def test_a_hindi_word_is_one_token():
    assert source_of(["हिन्दी"]).usual_ranker.analyzer.terms("हिन्दी") == ["हिन्दी"]


def test_threads_can_share_a_source():
    words = [f"{'re' * n}{stem}ing" for n in range(20) for stem in ("cook", "bak", "fry")]
    source = source_of(words, "english")
    with ThreadPoolExecutor(4) as threads:
        found = threads.map(lambda word: source.rank(word, Setting(), 5).doc_ids, words * 10)
    assert list(found) == [[f"d{number}"] for number in range(len(words))] * 10


VASWANI = {"judgments": "vaswani/qrels", "queries": "vaswani/query-text.trec"}


@pytest.mark.parametrize(
    ("paths", "options", "expected"),
    [
        ({"corpus": "scifact"}, {}, [0.6857, 0.6449, 0.09, 0.9209]),
        ({"corpus": "scifact"}, {"k1": 0.9, "b": 0.4}, [0.6804, 0.6421, 0.088, 0.922]),
        ({"corpus": "vaswani/doc-text.trec", **VASWANI}, {}, [0.4342, 0.2869, 0.3505, 0.6039]),
        ({"corpus": "xquad/de"}, {"language": "german"}, [0.940]),
        ({"corpus": "xquad/zh"}, {}, [0.963]),
        ({"corpus": "xquad/hi"}, {"language": "hindi"}, [0.955]),
    ],
)
def test_public_collections_give_their_reference_values(data, paths, options, expected):
    project = Project.load(**{key: data / path for key, path in paths.items()}, **options)
    measures = parse_measures(["nDCG@10", "AP", "P@10", "R@100"][: len(expected)])
    scores = project.current().scores(project.judgments.read().judged, measures)
    assert list(scores.mean.values()) == pytest.approx(expected, abs=0.005)
