import random
from collections import Counter
from math import sqrt

import pytest

from workbench.evaluation.auditing.agreement import JudgePair, agreement
from workbench.formats.qrels import read_judgments
from workbench.judgments.model import Judgments, Query


def judges(*rows):
    """One list of grades for each judge, with None for a document that they left out."""
    grades = [{str(n): grade for n, grade in enumerate(row) if grade is not None} for row in rows]
    return {
        name: Judgments({"q": Query("q", grades=g)})
        for name, g in zip("abcd", grades, strict=False)
    }


def test_kappa_worked_by_hand():
    # They agree on 35 of 50, and would by chance on 25: (35 - 25) / (50 - 25).
    (pair,) = agreement(judges([1] * 25 + [0] * 25, [1] * 20 + [0] * 5 + [1] * 10 + [0] * 15)).pairs
    assert pair.confusion == {(1, 1): 20, (1, 0): 5, (0, 1): 10, (0, 0): 15}
    assert (pair.overlap, pair.kappa, pair.weighted_kappa) == pytest.approx((50, 0.4, 0.4))


def test_weights_follow_the_grades_even_where_one_is_unused():
    # The mean gap is 2/3, and over all nine pairings 14/9.
    (pair,) = agreement(judges([0, 1, 3], [0, 3, 3])).pairs
    assert pair.weighted_kappa == pytest.approx(1 - (2 / 3) / (14 / 9))


def test_alpha_with_missing_grades_equals_the_krippendorff_package():
    _ = None
    found = agreement(
        judges(
            [0, 1, 3, 3, _, 2, 0, 1, 0.5, _],
            [0, 2, 3, 1, 0, _, 0, 1, 1, _],
            [1, 2, _, 3, 0, 2, 0, 3, _, 2],
        )
    )
    assert found.alpha == pytest.approx(0.72455391)
    assert found.caveats == []


@pytest.mark.parametrize(
    ("a", "b", "cause"), [([1, None], [None, 1], "no document"), ([2, 2], [2, 2], "same grade")]
)
def test_what_is_undefined_is_none_and_explained(a, b, cause):
    found = agreement(judges(a, b))
    assert found.alpha is found.pairs[0].kappa is found.pairs[0].weighted_kappa is None
    assert cause in found.caveats[0]
    assert "no alpha" in found.caveats[1]


def test_kappa_s_interval_has_the_standard_error_of_statsmodels():
    table = [[40, 9, 3], [6, 25, 10], [1, 4, 22]]
    confusion = Counter({(a, b): n for a, row in enumerate(table) for b, n in enumerate(row)})
    margin = 1.98009988 * 0.06133521 * sqrt(120 / 119)  # Student's t, for a sample of 120
    expected = (0.58108537 - margin, 0.58108537 + margin)
    assert JudgePair("a", "b", [confusion]).kappa_interval == pytest.approx(expected)


def test_a_few_equal_grades_do_not_prove_full_agreement():
    (pair,) = agreement(judges([0, 1, 0, 1], [0, 1, 0, 1])).pairs
    assert pair.kappa == pair.kappa_interval[1] == 1
    assert pair.kappa_interval[0] < 0


def test_generosity_equals_scipy_s_paired_interval():
    (pair,) = agreement(judges([0, 1, 0, 2, 3, 1], [1, 1, 2, 3, 3, 0])).pairs
    assert pair.generosity == 0.5
    assert pair.generosity_interval == pytest.approx((-0.60065738, 1.60065738))


@pytest.mark.parametrize("queries", [3, 15])
def test_the_intervals_hold_the_values_of_all_of_trec_s_pairs(data, queries):
    files = {name: read_judgments(data / f"dl21/{name}.qrels") for name in ("nist", "gpt-4")}
    (whole,) = agreement(files).pairs
    rng = random.Random(1)
    held = Counter()
    for _ in range(200):
        drawn = rng.choices(whole.by_query, k=queries)
        part = JudgePair("a", "b", [Counter(rng.choices([*q.elements()], k=10)) for q in drawn])
        low, high = part.kappa_interval or (-1, 1)
        held["kappa"] += low <= whole.kappa <= high
        low, high = part.generosity_interval
        held["generosity"] += low <= whole.generosity <= high
    assert min(held.values()) >= 180
