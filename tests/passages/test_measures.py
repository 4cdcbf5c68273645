"""The measures on passages, against worked examples and a count of single characters."""

import random
from math import log2

import pytest

from workbench import Grid, Workbench, WorkbenchError
from workbench.judgments.model import Anchor, Judgment, Judgments, Query
from workbench.passages.grades import QueryGrades
from workbench.passages.span import Span

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def value(measure, grades, results, corpus=None):
    bench = Workbench(corpus, {"q": grades})
    return bench.evaluate(lambda _: results, [measure]).mean[measure]


@pytest.mark.parametrize(
    ("measure", "expected"),
    [
        ("SpanR@1", 0),
        ("SpanR@2", 50 / 200),
        ("SpanR@3", 100 / 200),
        ("SpanP@3", 100 / 400),
        ("SpanIoU@3", 100 / (400 + 100)),
        ("SpanR(chars=220)", 20 / 200),
        ("SpanP(chars=220)", 20 / 220),
        ("SpanIoU(chars=220)", 20 / (220 + 180)),
        ("SpanP(chars=9000)", 100 / 400),
        ("SpanR(rel=2)@3", 1),
        ("SpanJudged@3", 150 / 400),
        ("SpanSuccess@1", 0),
        ("SpanSuccess@2", 1),
        ("SpanSuccess(chars=220)", 120 / 150),
    ],
)
def test_worked_example(measure, expected):
    grades = {"a#100-200": 2, "b#0-100": 1}
    results = ["c#0-100", "a#0-150", "a#100-250"]
    assert value(measure, grades, results) == pytest.approx(expected)


def test_a_span_measure_needs_a_limit_and_whole_documents_need_the_corpus():
    with pytest.raises(WorkbenchError, match="SpanR@5"):
        value("SpanR", {"a#0-9": 1}, ["a#0-9"])
    with pytest.raises(WorkbenchError, match="--corpus"):
        value("SpanP@1", {"a#0-9": 1}, ["a"])
    assert value("SpanP@1", {"a#0-9": 1}, ["a"], {"a": "x" * 90}) == pytest.approx(0.1)


def test_overlapping_passages_earn_once():
    grades = {"a#100-150": 3}
    results = ["a#0-200", "a#50-250", "a#100-300"]
    assert value("nDCG@10", grades, results) == 1
    assert value("P@3", grades, results) == pytest.approx(1 / 3)
    assert value("Judged@3", grades, results) == 1


def test_a_result_that_holds_two_stretches_is_ideal():
    grades = {"a#10-20": 2, "a#30-40": 1}
    assert value("nDCG@10", grades, ["a#0-100"]) == 1
    assert value("nDCG@10", grades, ["b", "a"]) == pytest.approx(1 / log2(3))


def test_grades_on_documents_go_by_the_best_passage():
    results = ["x#0-9", "x#9-19", "a#0-9", "a#9-19", "x#19-29", "b#0-9"]
    assert value("AP", {"a": 1, "b": 1}, results) == pytest.approx((1 / 2 + 2 / 3) / 2)


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        ("a#0-2000", (3, False)),  # holds it
        ("a#100-350", (3, True)),  # has a part
        ("a#1050-2000", None),  # has a sliver
        ("a#600-800", (0, False)),  # a part that was judged on its own
        ("b#10-20", (0, False)),
        ("b#0-9000", (0, True)),
        ("c#0-10", (2, True)),
        ("a", (3, False)),
    ],
)
def test_the_grade_that_a_result_takes(result, expected):
    query = Query("q", grades={"a#100-1100": 3, "a#590-810": 0, "b#0-500": 0, "c": 2})
    grade = QueryGrades(query).of(result)
    assert (grade and (grade.value, grade.inherited)) == expected


def test_a_quote_without_a_place_counts_once_wherever_it_occurs():
    corpus = {"a": "Alpha. The answer is here. End.", "b": "The answer  is here. Beta."}
    quoted = Query("q", "q").with_judgments([Judgment("#quote-1", 1, quote="The answer is here.")])
    bench = Workbench(corpus, Judgments({"q": quoted}))
    for results in (["a#0-31"], ["b#0-26"], ["b#0-26", "a#0-31"]):
        mean = bench.evaluate(lambda _, ids=results: ids, "SpanR@2 nDCG@2 NumRelRet").mean
        assert list(mean.values()) == [1, 1, 1]


def counted(results, relevant, k=None, chars=None):
    """Recall, precision and IoU from sets of single characters."""
    read = []
    for result in results[:k]:
        doc_id, offsets = result.split("#")
        read += [(doc_id, at) for at in range(*map(int, offsets.split("-")))]
    read = read[:chars]
    found = len(relevant.intersection(read))
    return found / len(relevant), found / len(read), found / (len(read) + len(relevant) - found)


def random_collection(rng):
    words = [f"w{n}" for n in range(60)]
    corpus = {
        f"d{n}": " ".join(
            rng.choice(words) + rng.choice(["", "", ".", ".\n\n"]) for _ in range(900)
        )
        for n in range(6)
    }
    grades = {}
    for _ in range(12):
        starts = [(rng.choice(list(corpus)), rng.randrange(3000)) for _ in range(6)]
        spans = {f"{doc_id}#{at}-{at + rng.randint(20, 400)}": 1 for doc_id, at in starts}
        grades[" ".join(rng.sample(words, 3))] = spans
    return corpus, grades


@pytest.mark.parametrize("passages", ["100", "300:120"])
def test_span_measures_equal_a_count_of_characters(passages):
    corpus, grades = random_collection(random.Random(1))
    bench = Workbench(corpus, grades)
    setting = f"passages={passages}"
    for limit, options in [("@7", {"k": 7}), ("(chars=1234)", {"chars": 1234})]:
        scores = bench.evaluate(setting, [name + limit for name in ("SpanR", "SpanP", "SpanIoU")])
        for text, spans in grades.items():
            relevant = set()
            for span in spans:
                start, end = map(int, span[3:].split("-"))
                relevant |= {(span[:2], at) for at in range(start, end)}
            results = [hit.doc_id for hit in bench.search(text, 100, setting)]
            expected = counted(results, relevant, **options)
            assert tuple(scores.per_query[text].values()) == pytest.approx(expected)


@pytest.mark.parametrize("measure", ["SpanP@5", "SpanIoU(chars=900)", "nDCG@10", "AP", "Bpref"])
@pytest.mark.parametrize("on_documents", [False, True])
def test_tuning_gives_the_values_that_scoring_does(measure, on_documents):
    corpus, grades = random_collection(random.Random(2))
    if on_documents:
        grades = {text: {min(spans)[:2]: 1, "d5": 0} for text, spans in grades.items()}
    bench = Workbench(corpus, grades)
    tuning = bench.tune(measure, Grid(k1=[0.5, 2], b=[0.1, 0.9]), start="passages=100:30")
    for cell in tuning.cells:
        assert cell.value == pytest.approx(bench.evaluate(cell.setting, measure).mean[measure])
        assert 0 <= cell.value <= 1


@pytest.mark.parametrize("on_documents", [False, True])
def test_a_setting_scores_as_its_own_ranking_does(on_documents):
    """The setting reads as few results as it can, and the function is read to its end."""
    corpus, grades = random_collection(random.Random(4))
    if on_documents:
        grades = {text: {min(spans)[:2]: 1, "d5": 2} for text, spans in grades.items()}
    bench = Workbench(corpus, grades)

    def ranking(text):
        return [hit.doc_id for hit in bench.search(text, 1000, "passages=25")]

    for measure in ("P@2", "RR@5", "Judged@3", "SpanP(chars=700)", "SpanR@4"):
        expected = bench.evaluate(ranking, measure).per_query
        assert bench.evaluate("passages=25", measure).per_query == expected


def test_sizes_are_compared_and_tuned_at_an_equal_budget():
    bench = Workbench(*random_collection(random.Random(3)))
    assert bench.compare("passages=100", "passages=400")[0].measure == "SpanR(chars=4000)"
    assert bench.compare("passages=100", "passages=100,k1=2")[0].measure == "nDCG@10"
    assert bench.tune(grid=Grid.over({"passages": [100, 400]})).measure == "SpanR(chars=4000)"
    notes = bench.compare("passages=100", "passages=400", measures="R@5")[0].notes
    assert any("favours the larger" in note for note in notes)


def judged_here(bench, setting, text, *, marked=False):
    """The top result, graded as the app would."""
    (hit,) = bench.search(text, 1, setting)
    return Judgment(
        hit.doc_id, 2, hit.document.fingerprint, anchor=hit.document.anchor, marked=marked
    )


@pytest.mark.parametrize("marked", [False, True])
def test_grades_on_whole_passages_give_no_verdict_by_characters(marked):
    corpus, grades = random_collection(random.Random(5))
    bench = Workbench(corpus)
    queries = {
        text: Query(text, text).with_judgments(
            [judged_here(bench, "passages=900", text, marked=marked)]
        )
        for text in grades
    }
    bench.judgments = Judgments(queries, complete=True)
    sizes = "passages=900", "passages=60"
    lead = bench.compare(*sizes)[0].measure
    assert lead == ("SpanR(chars=4000)" if marked else "SpanSuccess(chars=4000)")
    (recall,) = bench.compare(*sizes, measures="SpanR(chars=4000)")
    assert recall.verdict == ("worse" if marked else "too few judged to tell")


def test_a_shorter_stretch_says_where_a_graded_passage_is_relevant():
    anchor = Anchor("words", 5, "digest")
    passage = Judgment("a#0-1000", 2, anchor=anchor)
    query = Query("q").with_judgments([passage, Judgment("a#100-200", 2)])
    assert QueryGrades(query).relevant_text([]) == [(Span("a", 100, 200), 2)]
    quoted = query.graded("a#0-1000", 2)
    assert sum(span.length for span, _ in QueryGrades(quoted).relevant_text([])) == 1000


def test_a_sample_of_passages_gives_an_estimate():
    corpus, grades = random_collection(random.Random(6))
    bench = Workbench(corpus)
    systems = "passages=200:50", "passages=200:50,b=0,k1=9"
    rng = random.Random(0)
    queries = {text: Query(text, text) for text in grades}
    for text in queries:
        for hit in bench.search(text, 10, systems[0]):
            queries[text] = queries[text].graded(hit.doc_id, rng.randrange(2))
    bench.judgments = Judgments(dict(queries))
    for text, result in bench.sample(*systems, size=20):
        queries[text] = queries[text].graded(result, 1)
    bench.judgments = Judgments(queries)
    (comparison,) = bench.compare(*systems, measures="P@10")
    assert comparison.estimate.sampled == 20
    assert comparison.estimate.difference > comparison.difference
