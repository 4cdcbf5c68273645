from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.errors import WorkbenchError
from workbench.judgments.merge import Disagreement, disagreements, merge, unsettled
from workbench.judgments.model import Judgment, Judgments, Query


def query(query_id, text="", **grades):
    return Query(query_id, text, grades=grades)


def file(*queries, model=False):
    return Judgments({query.id: query for query in queries}, model=model)


def table(judgments):
    return {query.id: (query.text, query.grades) for query in judgments.queries.values()}


def test_a_query_typed_twice_is_one_query():
    files = {"a": file(query("q1", "Rye  bread", x=1)), "b": file(query("7", "rye bread", y=2))}
    assert table(merge(files)) == {"q1": ("Rye  bread", {"x": 1, "y": 2})}


def test_one_id_with_two_texts_is_two_queries():
    files = {"a": file(query("q1", "bread", x=0)), "b": file(query("q1", "eggs", x=3))}
    assert list(table(merge(files)).values()) == [("bread", {"x": 0}), ("eggs", {"x": 3})]
    assert disagreements(files) == []
    with pytest.raises(WorkbenchError, match="c's query 'q1' has no text, and could be 'bread' or"):
        merge({"c": file(query("q1", x=1)), **files})


def test_queries_without_text_line_up_by_id():
    files = {
        "a": file(query("1", x=1), query("2", x=2)),
        "b": file(query("q", "bread", y=0)),
        "c": file(query("1", "bread", z=3), query("2", y=1)),
    }
    assert table(merge(files)) == {
        "q": ("bread", {"x": 1, "y": 0, "z": 3}),
        "2": ("", {"x": 2, "y": 1}),
    }


def test_a_text_that_a_collection_repeats_lines_up_by_id():
    files = {
        "a": file(query("1", "who", x=1), query("2", "who", y=1)),
        "b": file(query("3", "who", z=1), query("2", "who", y=1), query("1", "who", x=1)),
    }
    assert table(merge(files)) == {n: ("who", {d: 1}) for n, d in zip("123", "xyz", strict=True)}


@pytest.mark.parametrize(
    ("rule", "grade"), [("median", 1), ("min", 0), ("max", 3), ("mean", 1.5), ("first", 2)]
)
def test_rules(rule, grade):
    files = {name: file(query("q", x=x)) for name, x in zip("abcd", (2, 0, 3, 1), strict=True)}
    merged = merge(files, rule).queries["q"]
    assert merged.grades == {"x": grade}
    assert merged.judgment("x").judge == f"rule: {rule} of a=2, b=0, c=3, d=1"


def test_models_never_outvote_a_person_and_stay_marked():
    corrected = query("q", x=0, y=2).graded("z", 1, model=False)
    files = {
        "m1": file(query("q", x=0, y=2, z=3), model=True),
        "m2": file(corrected, model=True),
        "a": file(query("q", x=3)),
    }
    for merged in merge(files, "first"), merge({"all": merge(files), "m1": files["m1"]}, "min"):
        found = merged.queries["q"]
        assert found.grades == {"x": 3, "y": 2, "z": 1}
        assert [doc_id for doc_id in "xyz" if merged.by_model(found, doc_id)] == ["y"]


def test_notes_judges_and_the_fingerprint_of_the_chosen_grade_are_kept():
    a = Query("q", "t", "strict").with_judgments(
        [Judgment("x", 3, "old", "good"), Judgment("y", 1, "ff")]
    )
    b = Query("q", "t", "strict").with_judgments([Judgment("x", 1, "new", "thin")])
    merged = merge({"a": file(a), "b": file(b)})
    assert (merged.judge, merged.queries["q"].note) == ("a, b", "strict")
    assert merged.queries["q"].judgments() == [
        Judgment("x", 1, "new", "a: good\nb: thin", "rule: median of a=3, b=1"),
        Judgment("y", 1, "ff", judge="a"),
    ]


def test_a_querys_attributes_and_unknown_keys_are_kept():
    a = Query("q", "t", grades={"x": 1}, tags=("head",), unknown={"owner": "ops"})
    b = Query("r", "t", "strict", {"y": 1}, tags=("hard", "head"), unknown={"ticket": 7})
    merged = merge({"a": file(a), "b": file(b)}).queries["q"]
    assert (merged.tags, merged.note) == (("head", "hard"), "strict")
    assert merged.unknown == {"owner": "ops", "ticket": 7}


def test_a_models_prompt_does_not_pass_to_the_merged_file():
    pregraded = replace(file(query("q", x=1), model=True), prompt="Grade it.")
    assert merge({"m": pregraded, "a": file(query("q", x=0))}).prompt == ""


def test_the_result_is_complete_if_a_complete_set_covers_each_query():
    listed = file(query("q", "t", x=1))
    assert merge({"a": listed, "b": file(query("q", "t", y=0))}).complete
    assert not merge({"a": listed, "b": file(query("r", "u", y=0))}).complete


def test_the_worst_come_first_and_settled_ones_drop_out():
    files = {
        "a": file(query("q", "t", same=1, close=2, edge=0, far=0, alone=1)),
        "b": file(query("r", "t", same=1, close=3, edge=1, far=3)),
    }
    assert [found.doc_id for found in disagreements(files)] == ["far", "edge", "close"]
    merged = merge(files)
    settled = merged.queries["q"].graded("far", 0, fingerprint="ff").graded("close", None)
    left = unsettled(dict(reversed(files.items())), replace(merged, queries={"q": settled}))
    assert left == [Disagreement("q", "t", "edge", {"a": 0, "b": 1})]


QUERIES = st.builds(
    Query,
    st.sampled_from("123"),
    st.sampled_from(["bread", "BREAD", "eggs"]),
    grades=st.dictionaries(st.sampled_from("xyz"), st.integers(0, 3)),
)


@given(st.lists(st.lists(QUERIES, max_size=3), min_size=2, max_size=3))
def test_no_pair_is_lost_or_given_to_another_text(judges):
    def pairs(judgments):
        return {(q.text.lower(), doc_id) for q in judgments.queries.values() for doc_id in q.grades}

    files = {str(number): file(*queries) for number, queries in enumerate(judges)}
    merged = merge(files)
    assert pairs(merged) == set().union(*map(pairs, files.values()))
    assert unsettled(files, merged) == disagreements(files)
