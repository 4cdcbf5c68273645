from itertools import pairwise

import numpy as np
import pytest

from tests.ranking.naive import NUMERIC_LEVERS, RANKERS, Draw, naive_scores, source_of
from workbench.evaluation.measuring.candidate_cache import CandidateCache
from workbench.evaluation.measuring.measures import parse_measures
from workbench.evaluation.scoreboard import Scoreboard
from workbench.evaluation.systems.function import FunctionSystem
from workbench.judgments.model import Query
from workbench.settings.region import Region
from workbench.settings.setting import Setting

MEASURES = ["nDCG@3,Judged@3", "P@1,R@10,RR@5", "AP,SetP,Bpref,NumRet,P(of=retrieved)@5"]


@pytest.fixture(params=range(40))
def draw(request, monkeypatch):
    """Shrinks every threshold, so that small collections take the paths of large ones."""
    draw = Draw(request.param)
    for name, values in {
        "formats.corpus_reading._BATCH_CHARACTERS": [1, 10**6],
        "index.vocabulary.SLOT_BITS": [10],
        "index.segments.MERGE_POSTINGS": [40, 10**6],
        "index.build.DENSE_DF": [1, 40, 10**6],
        "ranking.candidates.FEW_CELLS": [0, 10, 10**6],
        "ranking.candidates.FEW_TIES": [0, 10**6],
        "ranking.lexical.search.GROUP_ENTRIES": [1, 200, 10**6],
        "ranking.lexical.search.FEW_POSTINGS": [-(10**6), -(10**6), -(10**6), 10**6],
        "ranking.lexical.search.FEW_TO_SUM": [-(10**6), -(10**6), 10**6],
        "ranking.lexical.impacts.MAX_POSTINGS": [0, 0, 10**6],
        "ranking.lexical.maxscore.CALL_COST": [-(10**6), 10**6],
        "ranking.lexical.maxscore.FEW_LEFT": [0, 0, 3, 10**6],
        "ranking.lexical.maxscore.LEADERS": [0, 200],
        "ranking.lexical.maxscore.SHORT": [-(10**6), -10, 0, 10**6],
        "ranking.lexical.maxscore.SCAN_SHARE": [0, 10**6],
        "ranking.lexical.maxscore.LOW_FLOOR": [0, 0.5],
        "ranking.lexical.scoring.FEW_CORNERS": [1, 8],
        "evaluation.measuring.candidate_cache.THREAD_CELLS": [0, 10**6],
    }.items():
        monkeypatch.setattr(f"workbench.{name}", draw.choice(values))
    return draw


def exhaustive(source, documents, query, setting):
    """Every match in order. Explaining takes no short cuts, and rounds as ranking does."""
    explained = source.explain(query, setting, list(documents))
    results = [(e.score, e.doc_id) for e in explained if e.terms and not e.note]
    return [(doc_id, score) for score, doc_id in sorted(results, reverse=True)]


def expected_values(source, documents, queries, setting, measures):
    def search(text):
        return [doc_id for doc_id, _ in exhaustive(source, documents, text, setting)]

    return FunctionSystem(search, "exhaustive").scores(queries, measures).values


def judged(draw, documents, count, text=Draw.query):
    ids = [*documents, "gone"]
    return [
        Query(f"q{n}", text(draw), grades={i: draw.randint(0, 3) for i in draw.choices(ids, k=9)})
        for n in range(count)
    ]


def test_rankings_agree_with_a_naive_scorer(draw):
    documents = draw.documents()
    source = source_of(documents)
    for _ in range(8):
        setting, depth = draw.setting(), draw.choice([1, 2, 5, 20, 1000])
        queries = [draw.query() for _ in range(3)]
        for query, ranking in zip(queries, source.rankings(queries, setting, depth), strict=True):
            everything = exhaustive(source, documents, query, setting)
            assert dict(everything) == pytest.approx(naive_scores(documents, query, setting))
            assert ranking.pairs() == everything[:depth]


def test_a_candidate_cache_is_exact_throughout_its_region(draw):
    documents, measures = draw.documents(), parse_measures(draw.choice(MEASURES))
    source, queries, setting = source_of(documents), judged(draw, documents, 5), draw.setting()
    k1, b = sorted([draw.k1(), draw.k1()]), sorted([draw.b(), draw.b()])
    setting = source.whole(setting)
    region = Region(setting, {"k1": tuple(k1), "b": tuple(b)})
    pool = CandidateCache(source.system(setting).ranker(), queries, measures, region)
    within = [setting.changed({"k1": draw.uniform(*k1), "b": draw.uniform(*b)}) for _ in range(3)]
    for setting in [*region.corners, *within]:
        expected = expected_values(source, documents, queries, setting, measures)
        assert pool.scores(setting).values == pytest.approx(expected, abs=1e-12)


def test_levers_agree_with_a_naive_scorer(draw):
    documents = draw.records()
    source = source_of(documents)
    for _ in range(4):
        setting, depth = draw.levers(), draw.choice([1, 2, 5, 20, 1000])
        queries = [draw.careless_query() for _ in range(2)]
        for query, ranking in zip(queries, source.rankings(queries, setting, depth), strict=True):
            everything = exhaustive(source, documents, query, setting)
            assert dict(everything) == pytest.approx(naive_scores(documents, query, setting))
            assert ranking.pairs() == everything[:depth]


def random_region(draw, setting):
    """Some of the numeric keys move, or all of them. The setting is inside."""
    keys = ["k1", "b", *NUMERIC_LEVERS]
    keys += [key for key in ("fuzzy", "fields.title", "fields.text", "fields.tags") if setting[key]]
    ranges = {}
    for key in draw.sample(keys, draw.choice([1, 2, 3, len(keys)])):
        other = getattr(draw, key, draw.weight)()
        ranges[key] = tuple(sorted([setting[key], other]))
    return Region(setting, ranges)


def inside(draw, region):
    return region.setting.changed(
        {key: draw.choice([*ends, draw.uniform(*ends)]) for key, ends in region.ranges.items()}
    )


def test_weights_and_levers_move_over_one_gathering(draw):
    documents, measures = draw.records(), parse_measures(draw.choice(MEASURES))
    source, queries = source_of(documents), judged(draw, documents, 3, Draw.careless_query)
    region = random_region(draw, source.whole(draw.levers()))
    cache = CandidateCache(source.system(region.setting).ranker(), queries, measures, region)
    for setting in [inside(draw, region) for _ in range(4)]:
        expected = expected_values(source, documents, queries, setting, measures)
        assert cache.scores(setting).values == pytest.approx(expected, abs=1e-12)


def test_a_shortlist_is_the_top_and_can_be_scored_anywhere_in_its_region(draw):
    documents, query, depth = draw.records(), Query("q", draw.careless_query()), draw.choice([1, 5])
    source = source_of(documents)
    region = random_region(draw, source.whole(draw.levers()))
    [shortlist] = source.system(region.setting).ranker().shortlist([query], region, depth)
    doc_ids = shortlist.doc_ids(np.arange(shortlist.starts[-1]))
    assert set(doc_ids) == set(source.rank(query.text, region.setting, depth).doc_ids)
    setting = inside(draw, region)
    explained = source.explain(query.text, setting, doc_ids)
    assert shortlist.scores(setting).tolist() == [why.score for why in explained]


def test_a_scoreboard_is_exact_through_grading_and_tuning(draw):
    documents, measures = draw.documents(), parse_measures(draw.choice(MEASURES))
    source, queries, setting = source_of(documents), judged(draw, documents, 4), draw.setting()
    board = Scoreboard(measures)
    for _ in range(10):
        move = draw.choice(["k1", "k1", "b", "setting", "grade", "drop"])
        if move == "grade":
            queries = [*queries[1:], queries[0].graded(draw.choice(list(documents)), 2)]
        elif move == "drop":
            queries = queries[1:] + judged(draw, documents, 1)
        else:
            value = getattr(draw, move)()
            setting = value if move == "setting" else setting.changed({move: value})
        if draw.random() < 0.5:
            board.prepare(source.system(setting), queries)
        expected = expected_values(source, documents, queries, setting, measures)
        found = board.scores(source.system(setting), queries)
        assert found.values == pytest.approx(expected, abs=1e-12)


def test_an_explanation_sums_to_its_score(draw):
    documents, query, setting = draw.documents(), draw.query(), draw.setting()
    for explained in source_of(documents).explain(query, setting, list(documents)):
        assert sum(term.score for term in explained.terms) == pytest.approx(explained.score)
        assert {*explained.missing, *(term.term for term in explained.terms)} == {*query.split()}
        for term in explained.terms:
            assert term.score == pytest.approx(term.count * term.idf * term.saturation)
            fields = documents[explained.doc_id].items()
            counts = {name: text.split().count(term.term) for name, text in fields}
            searched = {name: n for name, n in counts.items() if setting.weights.get(name, 1)}
            assert term.fields == {name: count for name, count in searched.items() if count}


@pytest.mark.parametrize("weight", [0, 1, 2])
def test_a_weight_repeats_its_field(draw, weight):
    documents, query = draw.documents(), draw.query()
    setting = Setting(draw.choice(RANKERS), draw.k1(), draw.b())
    joined = {i: " ".join([doc["title"]] * weight + [doc["text"]]) for i, doc in documents.items()}
    weighted = source_of(documents).rank(query, setting.changed({"fields.title": weight}), 20)
    assert weighted.pairs() == source_of(joined).rank(query, setting, 20).pairs()


@pytest.mark.parametrize("ranker", RANKERS)
@pytest.mark.parametrize(("k1", "b"), [(0, 0.5), (0.4, 1), (1.2, 0.75), (50, 0)])
def test_scores_rise_with_tf_and_fall_with_length(ranker, k1, b):
    sizes = range(1, 6)
    texts = {f"{tf} {n}": "cat " * tf + "dog " * (5 * n - tf) for tf in sizes for n in sizes}
    source = source_of(texts | {str(number): "owl" for number in range(40)})
    scores = dict(source.rank("cat", Setting(ranker, k1, b), 100).pairs())
    for fixed in sizes:
        for less, more in pairwise(sizes):
            assert scores[f"{less} {fixed}"] <= scores[f"{more} {fixed}"]
            assert scores[f"{fixed} {less}"] >= scores[f"{fixed} {more}"]


def test_counts_past_a_byte_and_fields_that_start_late(monkeypatch):
    monkeypatch.setattr("workbench.formats.corpus_reading._BATCH_CHARACTERS", 1)
    documents = {
        "a": {"text": "cat dog " * 200_000},
        "b": {"title": "cat " * 200, "text": "cat " * 200},
        "c": {"title": "dog", "text": ""},
    }
    source = source_of(documents)
    for setting in Setting("tfidf"), Setting(weights={"title": 3}):
        expected = naive_scores(documents, "cat dog", setting)
        assert dict(source.rank("cat dog", setting, 3).pairs()) == pytest.approx(expected)
    assert source.document("a").fields["title"] == ""
