"""Small rankings whose values can be worked out by hand."""

from math import log2

import pytest

from workbench import Workbench, WorkbenchError, precision_recall
from workbench.evaluation.measuring.measures import FAMILIES, parse_measure, parse_measures

pytestmark = pytest.mark.filterwarnings("ignore:.*returned no judged document")


def ones(ids):
    return dict.fromkeys(ids, 1)


def value(measure, grades, ranking):
    bench = Workbench(judgments={"q": grades})
    return bench.evaluate(lambda _: list(ranking), [measure]).mean[measure]


@pytest.mark.parametrize(
    ("grades", "ranking", "expected"),
    [
        (ones("12345"), "1267", {"SetP": 0.5, "SetR": 0.4}),
        (ones(range(10)), [0], {"SetP": 1, "SetR": 0.1, "SetF": 0.1818}),
        (ones(range(1, 14, 2)), range(1, 11), {"P@5": 0.6, "P@10": 0.5}),
        (ones("ac"), "abcd", {"AP": 0.8333}),
        (ones("abcd"), "abcd", {"AP": 1}),
        (ones("d"), "abcd", {"AP": 0.25, "RR": 0.25, "RR@3": 0, "Success@3": 0, "Success@4": 1}),
        ({3: 3, 2: 2, 1: 1, 0: 0}, [3, 2, 1, 0], {"nDCG": 1}),
        ({3: 3, 2: 2, 1: 1, 0: 0}, [0, 3, 1, 2], {"nDCG": 0.6834, "P(rel=2)@4": 0.5}),
        (ones("abcde"), "axb", {"AP@3": 0.3333, "AP(norm=min)@3": 0.5556, "F1@3": 0.5}),
        ({"a": 1, "z": 3}, "a", {"nDCG@10": 0.2754}),
        (dict.fromkeys("abcde", 3), "a", {"nDCG@10": 0.3392, "P@10": 0.1}),
        (dict.fromkeys("abcde", 3), "a", {"P(of=retrieved)@10": 1}),
        (ones(range(20)), range(10), {"nDCG@10": 1}),
        ({"a": 1, "b": 3}, "ab", {"nDCG": 0.7967, "nDCG(dcg=exp-log2)": 0.7098}),
        ({"a": 0.5, "b": 1.5}, "ab", {"nDCG": 0.7967, "P@1": 0, "P(rel=0.5)@1": 1}),
        ({"a": -2, "b": 1}, "ab", {"P@1": 0, "nDCG": 0.6309, "Judged@2": 1}),
        ({"a": 1, "b": 5000}, "ab", {"nDCG(dcg=exp-log2)": 1 / log2(3)}),
        ({"a": 0, "b": 1}, "xayb", {"RR": 1 / 4, "RR(judged_only)": 1 / 2, "Judged@3": 1 / 3}),
        # A reader stops at a grade g with probability (2^g - 1) / 2^max.
        ({"a": 2, "c": 4}, "abc", {"ERR@2": 3 / 16, "ERR@3": 3 / 16 + 13 / 16 * 15 / 16 / 3}),
        ({"a": 1, "b": 2}, "ab", {"ERR(max=2)": 1 / 4 + 3 / 4 * 3 / 4 / 2}),
        ({"a": 1, "b": 2}, "abc", {"RBP(p=0.5)": 0.5, "RBP(p=0.5,rel=1)": 0.75}),
        ({"a": 1, "c": 1}, "abc", {"RBP": 0.2 * (1 + 0.8**2), "RBPResidual(p=0.5)": 1 / 4 + 1 / 8}),
        (ones("ac"), "abc", {"IPrec@0.6": 2 / 3, "IPrec(round=nearest)@0.6": 1}),
    ],
)
def test_worked_examples(grades, ranking, expected):
    found = {name: value(name, grades, ranking) for name in expected}
    assert found == pytest.approx(expected, abs=5e-5)


def test_means_over_queries():
    bench = Workbench(judgments={"x": ones("ac"), "y": ones("abcd"), "z": ones("d")})
    mean = bench.evaluate(lambda _: list("abcd"), "AP GMAP NumQ NumRel").mean
    expected = {"AP": 0.6944, "GMAP": (5 / 6 / 4) ** (1 / 3), "NumQ": 3, "NumRel": 7}
    assert mean == pytest.approx(expected, abs=5e-5)


@pytest.mark.parametrize(
    "family", [n for n in FAMILIES if not n.startswith(("NumQ", "Span")) and n != "NumRel"]
)
def test_no_results_score_nothing(family):
    name = family + {"needed": "@5", "recall": "@0.5"}.get(FAMILIES[family].cutoff, "")
    assert value(name, {"a": 1, "b": 0}, []) == pytest.approx(0, abs=2e-5)
    assert value(name, {"a": 0}, []) == pytest.approx(0, abs=2e-5)


def test_err_refuses_grades_above_its_scale():
    with pytest.raises(WorkbenchError, match=r"ERR\(max=100\)"):
        value("ERR@10", {"a": 100}, "a")


def test_precision_recall():
    pairs = precision_recall(relevant={1, 2, 3}, ranking=[1, 9, 2], cutoffs=[1, 2, 5])
    assert pairs == [(1, 1 / 3), (1 / 2, 1 / 3), (2 / 3, 2 / 3)]
    assert precision_recall({1}, [], [3]) == [(1, 0)]
    assert precision_recall(set(), [1], [3]) == [(0, 1)]
    assert precision_recall({1, 2}, [1, 1, 9], [3]) == [(1 / 2, 1 / 2)]
    with pytest.raises(WorkbenchError):
        precision_recall(set(), [], [3])
    with pytest.raises(WorkbenchError, match="1 or more"):
        precision_recall({1}, [1], [0])


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("nDGC@10", "Did you mean nDCG?"),
        ("P", "needs a cut-off"),
        ("P@0", "needs a cut-off"),
        ("P@2.5", "needs a cut-off"),
        ("P@" + "9" * 5000, "needs a cut-off"),
        ("Bpref@10", "no cut-off"),
        ("IPrec@2", "recall from 0 to 1"),
        ("IPrec(recall=1)@1", "unknown option"),
        ("P(rell=2)@5", "Did you mean rel?"),
        ("P(rel=nan)@5", "a number above 0"),
        ("RBP(p=1)", "below 1"),
        ("nDCG(dcg=exp)", "exp-log2"),
        ("P@-1", "cannot read"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_name_says_how_to_mend_it(name, message):
    with pytest.raises(WorkbenchError) as error:
        parse_measure(name)
    assert message in str(error.value)


def test_lists_of_names():
    names = [m.name for m in parse_measures(["map, P(rel=2, judged_only=True)@5 MRR", "map"])]
    assert names == ["map", "P(rel=2, judged_only=True)@5", "MRR"]
    assert [m.options["recall"] for m in parse_measures("IPrec")] == [n / 10 for n in range(11)]
