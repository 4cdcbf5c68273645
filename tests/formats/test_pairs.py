"""Judgments and runs in the shapes that people and their tools write."""

import re
import shlex
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.formats.samples import write, write_xlsx
from workbench.errors import WorkbenchError
from workbench.formats.imported import read_raters
from workbench.formats.options import ReadOptions
from workbench.formats.qrels import read_judgments
from workbench.formats.queries import read_queries
from workbench.formats.runs import read_run
from workbench.judgments.model import Query


def grades(name, content=None, **options):
    """By the query's text, or else its id."""
    path = Path(name) if content is None else write(name, content)
    return by_text(read_judgments(path, None, ReadOptions(**options)))


def by_text(judgments):
    return {query.text or query.id: query.grades for query in judgments.queries.values()}


def advice(name, content):
    """The options that the error offers."""
    with pytest.raises(WorkbenchError) as error:
        grades(name, content)
    found = re.findall(r"--([a-z-]+) ('[^']*'|[\w.@=,]*\w)", str(error.value))
    return [(option, shlex.split(value)[0]) for option, value in found]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("j.jsonl", [{"query": "cat", "expected_ids": ["a", "b"]}]),
        (
            "j.jsonl",
            [
                {
                    "question": "cat",
                    "ground_truth": "It is a small furry pet.",
                    "expected_sources": ["a", "b"],
                }
            ],
        ),
        (
            "j.json",
            [{"query": "cat", "relevant": ["a", "b"], "retrieved_ids": ["z"], "label": "easy"}],
        ),
        ("j.json", [{"query": "cat", "expected_faq_id": d, "difficulty": 2} for d in "ab"]),
        (
            "j.json",
            {"version": 1, "cases": [{"input": "cat", "expected": {"doc_ids": ["a", "b"]}}]},
        ),
        (
            "j.json",
            [
                {
                    "query": "cat",
                    "positive_passages": [{"docid": d, "text": "x"} for d in "ab"],
                    "negative_passages": [{"docid": "z"}],
                }
            ],
        ),
        ("j.json", {"cat": ["a", "b"]}),
        ("j.json", {"_comment": "our set", "cat": ["a", "b"]}),
        ("j.json", {"qrels": {"q1": {"a": 1, "b": 1}}, "queries": {"q1": "cat"}}),
        ("j.txt", "query iteration docno rel\ncat 0 a 1\ncat  0 b 1\n"),
        ("j.json", {"q1": {"question": "cat", "gold_docs": ["a", "b"]}}),
        (
            "j.json",
            {
                "queries": {"u1": "cat"},
                "corpus": {"a": "x y"},
                "relevant_docs": {"u1": ["a", "b"]},
                "mode": "text",
            },
        ),
        ("j.json", {"question": ["cat", "cat"], "doc_id": ["a", "b"]}),
        ("j.yaml", "queries:\n- query: cat\n  relevant_ids: [a, b]\n"),
        ("j.csv", "query,doc_id\ncat,a\ncat,b\n"),
        ("j.csv", "question,answer,relevant_doc_ids\ncat,A pet,a; b\n"),
        ("j.csv", "query,relevant_docs\ncat,\"['a', 'b']\"\n"),
        ("j.csv", "query,relevant_docs\ncat,['a' 'b']\n"),
        ("j.tsv", 'query\texpected\ncat\t["a","b"]\n'),
    ],
)
def test_a_listed_id_is_grade_1(name, content):
    assert grades(name, content) == {"cat": {"a": 1, "b": 1}}


def test_a_comma_in_a_files_name_parts_nothing():
    sheet = 'query,expected_sources\ncat,"notes, old.md"\ndog,a.md; b.md\n'
    assert grades("j.csv", sheet) == {"cat": {"notes, old.md": 1}, "dog": {"a.md": 1, "b.md": 1}}


def test_where_a_query_came_from_is_no_document():
    with pytest.raises(WorkbenchError, match="found no ids"):
        grades("j.jsonl", [{"question": text, "source": "synthetic"} for text in ("cat", "dog")])


def test_ids_alone():
    assert grades("j.jsonl", [{"q1": ["a"]}, {"q2": ["b"]}]) == {"q1": {"a": 1}, "q2": {"b": 1}}
    assert grades("j.csv", "QueryID,DocID\n1,7\n1,8\n") == {"1": {"7": 1, "8": 1}}
    assert grades("j.json", {"q1": ["a"], "q2": []}) == {"q1": {"a": 1}, "q2": {}}
    assert grades("j.json", {"q1": {"a": 2}}) == {"q1": {"a": 2}}
    assert grades("j.json", {"1": {"1": 2}, "2": {"1": 0}}) == {"1": {"1": 2}, "2": {"1": 0}}


RATINGS = [{"doc_id": "a", "rating": 3.0}, {"doc_id": "b", "rating": 0.0}]
RANK_EVAL = [{"_index": "i", "_id": "a", "rating": 3}, {"_index": "i", "_id": "b", "rating": 0}]


@pytest.mark.parametrize(
    "content",
    [
        [{"query": "cat", "relevant_ids": ["a", "b"], "relevance_scores": [3, 0]}],
        [{"query": "cat", "relevance": {"a": 3, "b": 0, "c": None}}],
        [{"query": "cat", "doc_ids": ["a", "b"], "labels": [3, 0]}],
        [{"query": "cat", "relevant_documents": {"3": ["a"], "0": ["b"]}}],
        [{"query": "cat", "relevant_docs": [["a", 3], ["b", 0]]}],
        [
            {
                "query": "cat",
                "judgments": [{"id": "a", "relevance_grade": 3}, {"id": "b", "relevance_grade": 0}],
            }
        ],
        # Quepid's ratings, case, book and RRE exports.
        {"queries": [{"query": "cat", "ratings": {"a": 3.0, "b": 0.0}}]},
        {
            "case_name": "c",
            "scorer": {"name": "P", "scale": [0, 1]},
            "queries": [{"arranged_at": 0, "query_text": "cat", "options": {}, "ratings": RATINGS}],
            "try": {"query_params": "q=x"},
        },
        {
            "name": "b",
            "scale": [0, 3],
            "query_doc_pairs": [
                {
                    "query_text": "cat",
                    "doc_id": d,
                    "position": 1,
                    "document_fields": '{"title": "x"}',
                    "judgements": [
                        {"rating": g, "unrateable": g is None, "user_email": "a@example.org"}
                    ],
                }
                for d, g in [("a", 3), ("b", 0), ("c", None)]
            ],
        },
        {
            "id_field": "id",
            "queries": [
                {
                    "placeholders": {"$query": "cat"},
                    "relevant_documents": {"a": {"gain": 3}, "b": {"gain": 0}},
                }
            ],
        },
        {
            "index": "i",
            "topics": [
                {
                    "query_groups": [
                        {
                            "queries": [{"placeholders": {"$query": "cat"}}],
                            "relevant_documents": {"a": {"gain": 3}, "b": {"gain": 0}},
                        }
                    ]
                }
            ],
        },
        # Requests to _rank_eval.
        {
            "requests": [
                {"id": "q", "request": {"query": {"match": {"title": "cat"}}}, "ratings": RANK_EVAL}
            ],
            "metric": {"dcg": {"k": 5}},
        },
        {
            "requests": [
                {
                    "id": "q",
                    "request": {"query": {"multi_match": {"fields": ["t"], "query": "cat"}}},
                    "ratings": RANK_EVAL,
                }
            ]
        },
        {
            "templates": [{"id": "t"}],
            "requests": [
                {
                    "id": "q",
                    "template_id": "t",
                    "params": {"field": "t", "query_string": "cat"},
                    "ratings": RANK_EVAL,
                }
            ],
        },
    ],
)
def test_grades_in_json(content):
    assert grades("j.json", content) == {"cat": {"a": 3, "b": 0}}


def test_a_list_of_ids_beside_a_map_of_grades():
    record = {"id": "q1", "question": "cat", "relevant_doc_ids": ["a", "b"], "category": "pets"}
    record |= {"relevance_grades": {"a": 3}, "expected_chunks": 1}
    said = []
    [query] = read_judgments(write("j.jsonl", [record]), None, ReadOptions(tell=said.append)).judged
    assert query == Query("q1", "cat", grades={"a": 3, "b": 1}, tags=("pets",))
    assert said == [
        "Read j.jsonl (query id: id; query: question; documents: relevant_doc_ids; "
        "grades: relevance_grades; not read: expected_chunks)."
    ]


def test_a_set_that_quotes_text_opens_as_queries():
    path = write("j.jsonl", [{"id": "q1", "user_input": "cat", "answer": "A pet", "hops": 1}])
    assert [(query.id, query.text) for query in read_queries(path).values()] == [("q1", "cat")]
    with pytest.raises(WorkbenchError, match="--queries") as error:
        read_judgments(path)
    assert "--doc-field" not in str(error.value)


def test_options_name_the_roles_that_cannot_be_told():
    record = {"query": "cat", "relevant_doc_ids": ["d"], "relevant_chunk_ids": ["d#1"]}
    assert advice("j.jsonl", [record])[1] == ("doc-field", "relevant_chunk_ids")
    assert grades("j.jsonl", doc_field="relevant_chunk_ids") == {"cat": {"d#1": 1}}
    both = "relevant_doc_ids=2,relevant_chunk_ids=1"
    assert grades("j.jsonl", doc_field=both) == {"cat": {"d": 2, "d#1": 1}}

    assert advice(
        "j.json", {"dev": [{"q": "a", "docs": ["x"]}], "test": [{"q": "b", "docs": ["y"]}]}
    ) == [("records", "dev"), ("records", "test")]
    assert grades("j.json", records=("test",)) == {"b": {"y": 1}}

    assert ("doc-field", "Treffer") in advice("j.csv", "Anfrage;Treffer\nrote Katze;a\nHund;b\n")
    named = {"doc_field": "Treffer", "query_field": "Anfrage"}
    assert grades("j.csv", **named) == {"rote Katze": {"a": 1}, "Hund": {"b": 1}}


def test_grades_that_are_words():
    assert grades("j.csv", "query,doc,relevant\ncat,a,TRUE\ncat,b,no\n") == {
        "cat": {"a": 1, "b": 0}
    }
    sheet = "id,query_id,product_id,label\n0,1,a,Exact\n1,1,b,Partial\n"
    assert advice("j.csv", sheet) == [("grade-values", "Exact=N,Partial=N")]
    assert grades("j.csv", grade_values="Exact=2,Partial=1") == {"1": {"a": 2, "b": 1}}


def test_a_run_is_not_taken_for_judgments():
    assert advice("j.csv", "query,doc_id,rank\ncat,a,1\ncat,b,2\n") == [("grade-column", "none")]
    assert grades("j.csv", grade_column="none") == {"cat": {"a": 1, "b": 1}}


def test_quepids_book_has_three_raters():
    book = "query,docid,First Person,Second Person,AI Judge\ncat,a,1.0,,3.0\ncat,b,0.0,2.0,1.0\n"
    names = ["First Person", "Second Person", "AI Judge"]
    assert advice("j.csv", book) == [("grade-column", name) for name in names]
    raters = read_raters(Path("j.csv"))
    assert {name: by_text(raters[name])["cat"] for name in raters} == dict(
        zip(names, [{"a": 1, "b": 0}, {"b": 2}, {"a": 3, "b": 1}], strict=True)
    )


def test_a_field_may_name_each_rows_judge():
    sheet = "query,doc_id,grade,annotator\ncat,a,1,ann\ncat,a,2,bob\n"
    assert advice("j.csv", sheet) == [("grade-column", "bob")]
    assert grades("j.csv", grade_column="bob") == {"cat": {"a": 2}}
    assert list(read_raters(Path("j.csv"))) == ["ann", "bob"]


def test_quepids_detailed_export():
    sheet = (
        "Team Name,Case Name,Case ID,Query Text,Doc ID,Doc Position,Title,Rating,"
        "topic,rating,keywords\n"
        't,c,4,27"" monitor,a,1,""Big"" one,3,tv,4.5,"x, ""y"""\n'
        't,c,4,27"" monitor,b,2,Small,,pc,2.5,z\n'
        "t,c,4,nothing\n"
    )
    assert grades("j.csv", sheet) == {'27" monitor': {"a": 3}, "nothing": {}}


def test_parquet_and_excel():
    pq.write_table(pa.table({"query-id": [1], "corpus-id": [7], "score": [2.0]}), "j.parquet")
    pq.write_table(pa.table({"_id": [1], "text": ["cat"]}), "q.parquet")
    found = read_judgments(Path("j.parquet"), read_queries(Path("q.parquet")))
    assert by_text(found) == {"cat": {"7": 2}}
    write_xlsx(
        "j.xlsx",
        Notes=[["Graded in May"]],
        Queries=[["qid", "query"], [1, "cat"]],
        Grades=[["qid", "doc_id", "grade"], [1, 7, 2]],
    )
    assert grades("j.xlsx") == {"cat": {"7": 2}}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "q.json",
            {
                "name": "Pets",
                "description": "Ours",
                "querySetQueries": [{"queryText": t} for t in ("cats", "title", "dogs")],
            },
        ),
        ("q.json", {"queries": ["cats", "title", "dogs"]}),
        ("q.json", ["cats", "title", "dogs"]),
        ("q.json", {"1": "cats", "2": "title", "3": "dogs"}),
        ("q.csv", "cats\ntitle\ndogs\n"),
        ("q.csv", "query\ncats\ntitle\ndogs\n"),
        ("q.tsv", "cats\ntitle\ndogs\n"),
        ("q.tsv", "a\tcats\nb\ttitle\nc\tdogs\n"),
    ],
)
def test_no_query_is_dropped(name, content):
    assert [query.text for query in read_queries(write(name, content)).values()] == [
        "cats",
        "title",
        "dogs",
    ]


@pytest.mark.parametrize(
    ("rows", "texts"),
    [
        ('1\t"new york"\n2\t"new york, ny"\n', ['"new york"', '"new york, ny"']),
        ('1\tnew york\n2\t"new york, ny"\n', ["new york", "new york, ny"]),
        ('1\t"""new york"""\n2\t"new\nyork"\n', ['"new york"', "new\nyork"]),
        ('1\t"new york" ny\n2\t"new york, ny"\n', ['"new york" ny', '"new york, ny"']),
    ],
)
def test_one_rule_for_a_tsvs_quotes(rows, texts):
    queries = read_queries(write("q.tsv", f"id\tquery\n{rows}"))
    assert [query.text for query in queries.values()] == texts


@pytest.mark.parametrize("keys", [("u-1", "u-2"), ("query_1", "query_2")])
def test_a_map_of_questions_is_not_one_record(keys):
    texts = dict(zip(keys, ["Why cats?", "Name a dog."], strict=True))
    assert {q.id: q.text for q in read_queries(write("q.json", texts)).values()} == texts


def hits(*pairs):
    return [{"id": doc_id, "score": score} for doc_id, score in pairs]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("r.tsv", "1\tb\t1\n1\ta\t2\n1\tc\t3\n"),
        ("r.tsv", "1\tc\t3\n1\tb\t1\n1\ta\t2\n"),
        ("r.tsv", "1\tb\t9\n1\ta\t5\n1\tc\t2\n"),
        ("r.tsv", "1\tb\t1\t0.9\n1\ta\t2\t0.5\n1\tc\t3\t0.1\n"),
        ("r.json", {"1": {"a": 0.5, "b": 0.9, "c": 0.1}}),
        ("r.json", {"1": ["b", "a", "c"]}),
        ("r.json", {"run": {"cat": [["b", 0.9], ["a", 0.5], ["c", 0.1]]}}),
        ("r.csv", "qid,docno,score\n1,c,0.1\n1,a,0.5\n1,b,0.9\n"),
        ("r.csv", "Query;Doc ID;Position\nCat;a;2\nCat;b;1\nCat;c;3\n"),
        ("r.csv", "query,doc_id,distance\ncat,b,0.1\ncat,a,0.5\ncat,c,0.9\n"),
        ("r.tsv", "1\tb\t1.0\n1\ta\t2.0\n1\tc\t3.0\n"),
        ("r.tsv", '"1"\t"b"\t"1"\n"1"\t"a"\t"2"\n"1"\t"c"\t"3"\n'),
        ("r.tsv", "1\ta\t5\n1\tb\t9\n1\tc\t2\n"),
        ("r.csv", "qid,docid,docno,rank,score\n1,5,b,0,9\n1,6,a,1,5\n1,7,c,2,1\n"),
        ("r.json", {"run": {"1": {"a": 0.5, "b": 0.9, "c": 0.1}}}),
        ("r.csv", "1,b,1\n1,a,2\n1,c,3\n"),
        ("r.jsonl", [{"query": "cat", "results": hits(("b", 0.9), ("a", 0.5), ("c", 0.1))}]),
        (
            "r.jsonl",
            [
                {
                    "id": "other",
                    "question": "cat",
                    "expected_ids": ["z"],
                    "retrieved_ids": list("bac"),
                }
            ],
        ),
        ("r.jsonl", [{"qid": 1, "doc_ids": list("bac"), "distances": [0.1, 0.5, 0.9]}]),
    ],
)
def test_runs(name, content):
    run = read_run(write(name, content))
    assert [doc_id for doc_id, _ in run.ranking(run.id_of(Query("1", "cat")))] == ["b", "a", "c"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("r.jsonl", [{"qid": 1, "results": hits(("b", 0.1), ("a", 0.5))}]),
        ("r.json", {"1": {"b": 1, "a": 2}}),
        ("r.tsv", "".join(f"1\t{doc_id}\t0.{n}\n" for n, doc_id in enumerate("bacde"))),
    ],
)
def test_listed_results_whose_scores_rise_need_an_order(name, content):
    path = write(name, content)
    with pytest.raises(WorkbenchError, match="--order rank"):
        read_run(path)
    assert read_run(path, ReadOptions(order="rank")).ranking("1")[0][0] == "b"


@pytest.mark.parametrize(
    ("name", "content"), [("r", "1 0 a 1\n1 0 b 2\n"), ("r.csv", "qid,docid,grade\n1,a,1\n")]
)
def test_judgments_are_not_taken_for_a_run(name, content):
    with pytest.raises(WorkbenchError, match=r"six fields|--judgments"):
        read_run(write(name, content))
