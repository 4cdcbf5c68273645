"""The tests, the verdict and cross-validation, below the command line."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from workbench.evaluation.comparing.comparison import BETTER, CLOSE, FEW, WORSE, compare, holm
from workbench.evaluation.comparing.coverage import with_coverage
from workbench.evaluation.experiment import Experiment
from workbench.evaluation.measuring.measures import parse_measure
from workbench.evaluation.measuring.scores import Scores
from workbench.evaluation.systems.function import FunctionSystem
from workbench.judgments.model import Judgments, Query
from workbench.project import Project
from workbench.settings.parameter import steps
from workbench.tuning.grid import Grid, tune

NDCG = parse_measure("nDCG@10")
GRID = Grid(steps(0.15, 3.15, 5), steps(0, 1, 5))


def experiment_of(queries):
    return Experiment(Judgments({query.id: query for query in queries}))


def of_values(before, after, measure=NDCG, **options):
    queries, measures = [Query("q", grades={"a": 1})] * len(before), with_coverage([measure])
    sides = [Scores(queries, measures, np.array([v] * len(measures))) for v in (before, after)]
    return compare(*sides, measure, "other", complete=True, **options)


def of_rankings(before, after, grades, measure=NDCG, size=8):
    """Each side is a function of the query's number. Documents are letters."""
    queries = [Query(str(n), str(n), grades=grades) for n in range(size)]
    systems = [FunctionSystem(lambda text, f=f: list(f(int(text))), "") for f in (before, after)]
    sides = [system.scores(queries, with_coverage([measure])) for system in systems]
    return experiment_of(queries).measured(*sides, measure, "", systems)


@pytest.mark.parametrize("size", [2, 5, 30, 500])
def test_t_test_equals_scipy(size):
    before, after = np.random.default_rng(size).random((2, size))
    found, expected = of_values(before, after), stats.ttest_rel(after, before)
    assert found.p == pytest.approx(expected.pvalue)
    assert found.interval == pytest.approx(tuple(expected.confidence_interval()))
    assert (found.wins, found.losses) == (sum(after > before), sum(after < before))


@pytest.mark.parametrize(("size", "tolerance"), [(3, 1e-12), (12, 1e-12), (60, 0.02)])
def test_randomisation_test_equals_scipy(size, tolerance):
    before, after = np.random.default_rng(size).integers(9, size=(2, size)) / 8
    expected = stats.permutation_test(
        [after - before], np.mean, permutation_type="samples", n_resamples=20_000, random_state=0
    )
    found = of_values(before, after, test="randomisation")
    assert found.p == pytest.approx(expected.pvalue, abs=tolerance)
    assert found == of_values(before, after, test="randomisation")


def test_gmap_is_tested_on_logarithms():
    before, after = np.random.default_rng(0).random((2, 20))
    found = of_values(before, after, parse_measure("GMAP"))
    assert found.p == pytest.approx(stats.ttest_rel(np.log(after), np.log(before)).pvalue)
    assert found.difference == pytest.approx(stats.gmean(after) - stats.gmean(before))


def test_holm_corrects_within_each_measure():
    one = of_values([0.1, 0.2], [0.3, 0.1])
    family = [replace(one, p_raw=p) for p in (0.01, 0.04, 0.03, 0.005, 0.6, 0.6)]
    found = holm([*family, replace(one, measure="AP", p_raw=0.02)])
    assert [c.p for c in found] == pytest.approx([0.05, 0.12, 0.12, 0.03, 1, 1, 0.02])


@pytest.mark.parametrize("test", ["t", "randomisation"])
def test_a_system_equals_itself(test):
    found = of_values([0.1, 0.9] * 3, [0.1, 0.9] * 3, test=test)
    assert (found.difference, found.interval, found.p, found.verdict) == (0, (0, 0), 1, CLOSE)


GRADES = dict.fromkeys("abc", 1) | dict.fromkeys("defghij", 0)


@pytest.mark.parametrize(
    ("before", "after", "grades", "verdict"),
    [
        ("dabc", "abcd", GRADES, BETTER),
        ("abcd", "dabc", GRADES, WORSE),
        ("abcd", "aXYZ", GRADES, FEW),  # under half is judged
        ("adebfghijc", "adebfgXYZW", GRADES, FEW),  # the gaps could hide the loss
        ("adebfgXYZW", "adebfghijc", GRADES, FEW),
        ("abcdefghij", "defghijaXY", GRADES, WORSE),  # too great a loss for that
        ("abcd", "", GRADES, WORSE),  # finding nothing is no lack of grades
        ("abcXYZUVWT", "abXYZUVWTS", dict.fromkeys("abc", 1), WORSE),  # only relevant are listed
    ],
)
def test_verdict(before, after, grades, verdict):
    found = of_rankings(lambda n: before, lambda n: after, grades)
    assert (found.verdict, bool(found.reason)) == (verdict, verdict == FEW)


def test_no_verdict_from_four_queries():
    found = of_rankings(lambda n: "da", lambda n: "ad", GRADES, size=4)
    assert (found.verdict, found.reason) == (FEW, "a verdict needs at least 5 judged queries")


def false_verdicts(size, test, trials):
    """Two equally good systems: each puts the relevant documents first, but for its own noise."""
    random, wrong = np.random.default_rng(size), 0
    docs, grades = np.array(list(GRADES)), np.array(list(GRADES.values()))

    def noisy(n):
        return docs[np.argsort(random.normal(size=len(docs)) - grades)]

    many = of_rankings(noisy, noisy, GRADES, size=2000)
    for _ in range(trials):
        before, after = random.choice(many.before, (2, size))
        wrong += of_values(before, after, test=test).verdict in (BETTER, WORSE)
    return wrong / trials


@pytest.mark.parametrize(("size", "test"), [(5, "t"), (20, "t"), (100, "t"), (8, "randomisation")])
def test_equal_systems_are_told_apart_one_time_in_twenty_at_most(size, test):
    assert 0.02 < false_verdicts(size, test, 1500) < 0.065  # 5%, and the simulation's own error


@pytest.fixture
def sample():
    project = Project.load(Path(__file__).parents[3])
    return project.current(), project.judgments.read().judged


def shuffled_tunings(ranker, queries, grid, trials):
    """Each query's grades are dealt anew over all that it finds, so that no setting is better."""
    random = np.random.default_rng(0)
    results = [ranking.doc_ids for ranking in ranker.rankings(queries, 1000)]
    for _ in range(trials):
        dealt = [random.permutation(np.arange(len(ids)) % 4).tolist() for ids in results]
        shuffled = [
            Query(query.id, query.text, grades=dict(zip(ids, grades, strict=True)))
            for query, ids, grades in zip(queries, results, dealt, strict=True)
        ]
        yield tune(ranker, experiment_of(shuffled), NDCG, grid)


def test_cross_validation_finds_no_gain_in_shuffled_grades(sample):
    tunings = list(shuffled_tunings(*sample, GRID, 100))
    apparent = np.mean([t.best.value - t.baseline.value for t in tunings])
    assert apparent > 0.01
    assert abs(np.mean([t.held_out.difference for t in tunings])) < apparent / 4
    assert np.mean([t.held_out.verdict == BETTER for t in tunings]) <= 0.07


def test_leaving_one_out_equals_doing_it_by_hand(sample):
    ranker, queries = sample
    found = tune(ranker, experiment_of(queries), NDCG, GRID, folds=len(queries))
    rankers = [ranker.changed(cell.setting.values) for cell in found.cells]
    values = np.array([each.scores(queries, [NDCG]).values[0] for each in rankers])
    chosen = (values.sum(axis=1, keepdims=True) - values).argmax(axis=0)
    assert found.held_out.after == pytest.approx(values[chosen, np.arange(len(queries))])


def test_a_measure_that_is_not_of_quality_is_never_called_better():
    found = of_rankings(lambda n: "ab", lambda n: "abde", GRADES, parse_measure("NumRet"))
    assert found.verdict == "higher"
