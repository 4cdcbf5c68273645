"""Samples and the estimate, on a made-up collection whose every grade is known."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import pytrec_eval

from workbench.errors import WorkbenchError
from workbench.evaluation.comparing.comparison import BETTER, FEW
from workbench.evaluation.experiment import Experiment
from workbench.evaluation.measuring.measures import parse_measures
from workbench.evaluation.pooling.samples import Sample, read_samples, write_sample
from workbench.evaluation.systems.system import System
from workbench.judgments.model import Judgments, Query
from workbench.ranking.ranker import Ranking

QUERIES = [f"q{n}" for n in range(30)]


class Fixed(System):
    """Returns one document that all systems share, and nine of its own."""

    def __init__(self, name):
        self.name = name
        self.doc_ids = [f"{name}{n}" for n in range(9)] + ["shared"]
        self.pairs = [(query_id, doc) for query_id in QUERIES for doc in self.doc_ids]

    def rankings(self, queries, depth):
        ranked = [(doc, -rank) for rank, doc in enumerate(self.doc_ids)]
        return (Ranking.of(ranked[:depth]) for _ in queries)


OLD, NEW, THIRD = Fixed("old"), Fixed("new"), Fixed("third")


def true_grades(seed=0, old=0.3, new=0.6):
    random = np.random.default_rng(seed)
    chances = {OLD: old, NEW: new, THIRD: old}
    return {pair: int(random.binomial(3, p)) for s, p in chances.items() for pair in s.pairs}


TRUTH = true_grades()


def judgments(pairs, truth=TRUTH, **options):
    grades = {query_id: {} for query_id in QUERIES}
    for query_id, doc_id in pairs:
        grades[query_id][doc_id] = truth[query_id, doc_id]
    return Judgments({key: Query(key, key, grades=grades[key]) for key in QUERIES}, **options)


def drawn(size=50, systems=(OLD, NEW), judged=OLD.pairs, samples=()):
    return Experiment(judgments(judged), samples=samples).sampling.draw(systems, size, 10)


def compared(pairs, samples, systems=(OLD, NEW), measures="nDCG@10", truth=TRUTH, **options):
    experiment = Experiment(judgments(pairs, truth), samples=samples, **options)
    return experiment.compare(systems, parse_measures(measures))


def fully_judged(measure="ndcg_cut_10", truth=TRUTH):
    qrels = {q.id: dict(q.grades) for q in judgments(OLD.pairs + NEW.pairs, truth).judged}
    means = []
    for system in OLD, NEW:
        run = {q: {doc: -float(n) for n, doc in enumerate(system.doc_ids)} for q in QUERIES}
        values = pytrec_eval.RelevanceEvaluator(qrels, {measure}).evaluate(run).values()
        means.append(np.mean([value[measure] for value in values]))
    return means[1] - means[0]


SAMPLE, PAIRS = drawn()


def test_a_graded_sample_settles_what_the_measured_values_get_wrong():
    [without] = compared(OLD.pairs, [])
    assert (without.verdict, without.estimate, without.grades_needed) == (FEW, None, 30)
    [found] = compared(OLD.pairs + PAIRS, [SAMPLE])
    assert found.difference < 0 < found.estimate.interval[0]
    assert found.estimate.interval[0] < fully_judged() < found.estimate.interval[1]
    assert (found.verdict, found.label, found.grades_needed) == (BETTER, "better (estimated)", 0)
    assert (found.estimate.sampled, found.estimate.unjudged) == (50, 220)
    [unsampled] = compared(OLD.pairs + PAIRS, [])
    assert (found.value, found.interval) == (unsampled.value, unsampled.interval)


@pytest.mark.parametrize(("old", "new"), [(0.4, 0.4), (0.1, 0.02), (0.8, 0.97)])
def test_the_interval_holds_the_truth(old, new, monkeypatch):
    monkeypatch.setattr("workbench.evaluation.pooling.estimate.MOST_FILLINGS", 30)
    held = []
    for seed in range(20):
        truth = true_grades(seed, old, new)
        found = compared(OLD.pairs + PAIRS, [SAMPLE], measures="nDCG@10 P@5", truth=truth)
        for comparison, name in zip(found, ("ndcg_cut_10", "P_5"), strict=True):
            low, high = comparison.estimate.interval
            held.append(low <= fully_judged(name, truth) <= high)
    assert np.mean(held) >= 0.9


def test_the_order_of_the_systems_changes_only_the_sign():
    [forward] = compared(OLD.pairs + PAIRS, [SAMPLE])
    [backward] = compared(OLD.pairs + PAIRS, [SAMPLE], (NEW, OLD))
    assert backward.estimate.difference == pytest.approx(-forward.estimate.difference)
    assert drawn(systems=(NEW, OLD))[1] == PAIRS


def test_grades_given_by_choice_are_no_sample():
    [found] = compared(OLD.pairs + NEW.pairs[::5], [SAMPLE])
    assert found.estimate is None and found.verdict == FEW


def test_a_sample_for_other_systems_is_not_used():
    [found] = compared(OLD.pairs + PAIRS, [SAMPLE], (OLD, THIRD))
    assert found.estimate is None and found.verdict == FEW


def test_a_sample_for_three_systems_serves_any_two():
    sample, pairs = drawn(60, (OLD, NEW, THIRD))
    found = compared(OLD.pairs + pairs, [sample], (OLD, NEW, THIRD))
    assert sum(comparison.estimate.sampled for comparison in found) == 60


def test_a_few_skips_are_borne_and_many_are_not():
    assert compared(OLD.pairs + PAIRS[5:], [SAMPLE])[0].estimate.sampled == 45
    [found] = compared(OLD.pairs + PAIRS[6:], [SAMPLE])
    assert found.estimate is None
    assert "6 of the sample's 50 pairs" in found.notes[-1]


def test_picking_out_the_good_results_afterwards_does_not_flatter_the_rest():
    good = [pair for pair in NEW.pairs if TRUTH[pair] >= 2]
    [plain] = compared(OLD.pairs + PAIRS, [SAMPLE])
    [found] = compared(OLD.pairs + PAIRS + good, [SAMPLE])
    assert found.estimate.sampled == 50
    assert found.estimate.difference == pytest.approx(plain.estimate.difference, abs=0.03)


def test_measures_that_look_deeper_are_named_and_not_estimated():
    found = compared(OLD.pairs + PAIRS, [SAMPLE], measures="RR@10 AP R@100")
    assert [bool(comparison.estimate) for comparison in found] == [True, False, False]
    assert "Not estimated: AP, R@100" in found[1].notes[-1]


def test_nothing_is_estimated_or_drawn_once_all_is_judged():
    [found] = compared(OLD.pairs + NEW.pairs, [SAMPLE])
    assert found.estimate is None and found.difference == pytest.approx(fully_judged())
    with pytest.raises(WorkbenchError, match="No sample is needed"):
        drawn(judged=OLD.pairs + NEW.pairs)


def test_a_generous_model_helps_but_is_not_believed():
    generous = {pair: grade + 2 for pair, grade in TRUTH.items()}
    model = judgments(OLD.pairs + NEW.pairs, generous, model=True)
    [plain] = compared(OLD.pairs + PAIRS, [SAMPLE])
    [found] = compared(OLD.pairs + PAIRS, [SAMPLE], model_judgments=model)
    assert (found.value, found.model_labelled) == (plain.value, False)
    assert found.estimate.with_model
    assert found.estimate.difference == pytest.approx(fully_judged(), abs=0.04)
    assert np.ptp(found.estimate.interval) < np.ptp(plain.estimate.interval)


def test_a_sample_can_be_the_only_grades_of_a_person():
    model = judgments(OLD.pairs + NEW.pairs, model=True)
    alone = Experiment(Judgments(), model_judgments=model)
    assert alone.compare((OLD, NEW), parse_measures("P@10"))[0].label == "better (model's grades)"
    sample, pairs = alone.sampling.draw((OLD, NEW), 25, 10)
    [found] = compared(pairs, [sample], model_judgments=model)
    assert (len(found.queries), found.estimate.queries) == (25, 30)
    assert found.estimate.interval[0] < fully_judged() < found.estimate.interval[1]


def test_drawing_again_goes_on_with_the_same_sample():
    assert drawn(judged=OLD.pairs + PAIRS[:20], samples=[SAMPLE]) == (SAMPLE, PAIRS[20:])
    larger, more = drawn(80, judged=OLD.pairs + PAIRS, samples=[SAMPLE])
    assert larger.drawn == PAIRS + more and len(more) == 30


def test_every_pair_is_as_likely_to_be_drawn():
    unjudged = {
        "few": ["a"],
        "some": [*"abc"],
        "many": [*"abcdefghij"],
        **dict.fromkeys("uvwxyz", "abcde"),
    }
    samples = [Sample([], depth, 11, unjudged) for depth in range(1, 601)]
    counts = Counter(pair for sample in samples for pair in sample.drawn)
    assert np.array(list(counts.values())) / 600 == pytest.approx([0.25] * 44, abs=0.06)


def test_a_sample_comes_back_from_its_file():
    odd = replace(SAMPLE, unjudged={'q "1"\n': ["é.md", "a b"], **SAMPLE.unjudged})
    path = write_sample(odd, Path("samples"))
    assert [sample.drawn for sample in read_samples(Path("samples"))] == [odd.drawn]
    path.write_text(path.read_text().replace("size = 50", 'size = "all"'))
    with pytest.raises(WorkbenchError, match=path.name):
        read_samples(Path("samples"))
