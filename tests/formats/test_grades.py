"""A document that was judged not relevant is never read as relevant, and no grade is dropped."""

import pytest

from tests.formats.samples import write
from workbench.errors import WorkbenchError
from workbench.formats.options import ReadOptions
from workbench.formats.qrels import read_judgments


def grades(name, content, **options):
    judgments = read_judgments(write(name, content), options=ReadOptions(**options))
    return {query.text or query.id: query.grades for query in judgments.queries.values()}


@pytest.mark.parametrize("values", [("yes", "no"), ("TRUE", "FALSE")])
def test_a_column_of_yes_and_no_may_be_the_grade(values):
    rows = "query,doc_id,helpful\ncat,a,{}\ncat,b,{}\n".format(*values)
    with pytest.raises(WorkbenchError, match="Add --grade-column helpful, or --grade-column none"):
        grades("j.csv", rows)
    assert grades("j.csv", rows, grade_column="helpful") == {"cat": {"a": 1, "b": 0}}
    assert grades("j.csv", rows, grade_column="none") == {"cat": {"a": 1, "b": 1}}


def test_a_verdict_is_a_grade():
    rows = "query,doc_id,verdict\ncat,a,good\ncat,b,bad\n"
    with pytest.raises(WorkbenchError, match="--grade-values good=N,bad=N"):
        grades("j.csv", rows)


@pytest.mark.parametrize("flag", ["is_selected", "is_correct", "isSupporting", "is_gold"])
def test_listed_objects_with_a_flag(flag):
    record = {"query": "cat", "docs": [{"id": "a", flag: True}, {"id": "b", flag: 0}]}
    assert grades("j.jsonl", [record]) == {"cat": {"a": 1, "b": 0}}


@pytest.mark.parametrize("column", ["grade", "grades"])
@pytest.mark.parametrize("mark", ";|,")
def test_grades_are_listed_in_a_cell_as_their_ids_are(column, mark):
    rows = f'query,doc_ids,{column}\ndog,c,0\ncat,"a{mark}b","2{mark}0"\n'
    assert grades("j.csv", rows) == {"dog": {"c": 0}, "cat": {"a": 2, "b": 0}}


def test_a_decimal_comma_is_one_grade_unless_commas_part_the_ids():
    assert grades("j.tsv", "query\tdoc_ids\tgrade\ncat\td1\t0,5\n") == {"cat": {"d1": 0.5}}
    assert grades("j.tsv", "query\tdoc_ids\tgrade\ncat\ta;b\t0,5\n") == {
        "cat": {"a": 0.5, "b": 0.5}
    }


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("j.json", '{"q1": {"a": 1}, "q2": {"c": 1}, "q1": {"b": 2}}'),
        ("j.json", '{"q2": {"q1": 1, "q1": 0}}'),
        ("j.yaml", "q1:\n  a: 1\nq2:\n  c: 1\nq1:\n  b: 2\n"),
    ],
)
def test_a_key_with_two_values_is_refused(name, text):
    with pytest.raises(WorkbenchError, match="'q1' has two values"):
        grades(name, text)


def test_a_comment_or_the_same_grade_may_be_given_twice():
    assert grades("j.json", '{"//": "x", "//": "y", "q1": {"a": 1, "a": 1}}') == {"q1": {"a": 1}}


@pytest.mark.parametrize("second", ["dog", "dog food", "how to walk a dog"])
def test_a_query_s_text_before_a_tab_is_not_cut_at_its_space(second):
    expected = {"cat food": {"d1": 2}, second: {"d2": 0}}
    assert grades("j.tsv", f"cat food\td1\t2\n{second}\td2\t0\n") == expected


def test_qrels_with_both_spaces_and_tabs():
    assert grades("j.tsv", "q1 0\td1\t2\nq2 Q0\td2\t0\n") == {"q1": {"d1": 2}, "q2": {"d2": 0}}
