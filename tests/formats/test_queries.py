from pathlib import Path

import pytest

from workbench.errors import WorkbenchError
from workbench.formats.queries import read_queries
from workbench.judgments.model import Query, new_query_id


def read(name, text):
    Path(name).write_bytes(text.encode())
    return read_queries(Path(name))


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("q.jsonl", '{"_id": "007", "text": "café", "meta": {}}\n{"_id": 7, "text": "a & b"}\n'),
        ("q.json", '[{"qid": "007", "query": "café"}, {"qid": 7, "query": "a & b"}]'),
        ("q.tsv", "007\tcafé\n\n7\ta & b\n"),
        ("q.tsv", '"007"\t"café"\n"7"\t"a & b"\n'),
        ("topics.txt", "007\tcafé\n7\ta & b"),
        ("q.tsv", "qid\tquery\n007\tcafé\n7\ta & b\n007\tCafé\n"),
        ("q.csv", "Our list;\n;\nQuery ID;Question\n007; café\n7;a & b\n"),
        ("q.xml", '<t>\n<topic number="007"><query>café</query></topic>\n'
                  "<topic><num>7</num><title>a &amp; b</title></topic></t>"),
        ("q", "<TOP><NUM>007</NUM><TITLE>café</TITLE></TOP>\n<top>\n<num>7\n<title>a &\n b</top>"),
        ("q.toml", '[queries.007]\ntext = "café"\ngrades = {a = 1}\n[queries.7]\ntext = "a & b"\n'),
    ],
)  # fmt: skip
def test_each_format(name, text, saved):
    assert read(name, saved(text)) == {"007": Query("007", "café"), "7": Query("7", "a & b")}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("q.txt", "tv, big\n\n keywords \n=1+1\nTV,  big\n"),
        ("q.csv", 'query\n"tv, big"\nkeywords\n\'=1+1\n'),
    ],
)
def test_ids_are_made_from_the_text(name, text):
    texts = ["tv, big", "keywords", "=1+1"]
    assert list(read(name, text).values()) == [Query(new_query_id(t), t) for t in texts]


def test_a_query_is_not_taken_for_a_header():
    assert list(read("q.tsv", "q1\tcats\nq2\tkeywords\nq3\tdogs\n")) == ["q1", "q2", "q3"]


def test_description_and_narrative_are_the_note():
    topics = (
        "<top>\n<head> Tipster\n<num> Number: 051\n<title> Topic: Airbus\n<desc> Description:\n"
        "State aid\nto it.\n<narr> Narrative:\nSums count.\n<con> Concepts\n</top>\n"
        "<top><num> Number: 201 <desc> Description: No title?</top>"
    )
    assert list(read("topics", topics).values()) == [
        Query("51", "Airbus", "State aid to it.\n\nSums count."),
        Query("201", "No title?"),
    ]


def test_a_documents_description_is_no_note():
    [query] = read("q.csv", "query,docid,description\ntv,1,A big one\n").values()
    assert query.note == ""


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("q.tsv", "1\tcats\n1\tdogs\n", "line 2: the id '1' is given to two queries"),
        ("q.tsv", "1\tcats\ndogs\n", "line 2: expected id, query with tabs"),
        ("q.csv", "a,b\n1,cats\n", "among: a, b. Add --query-field b"),
        ("q.csv", "id,query\n1,\n", "line 2: the query '1' has no text"),
        ("q.csv", "id,query\n1,tv, big\n", "line 2: the row has 3 cells"),
        ("q.jsonl", '{"id": "1", "query": "a", "question": "b"}', "--query-field question"),
        ("q.xml", "\n<t>\n<topic>a & b</topic></t>", "line 3: is not valid XML"),
        ("q", "<top>\n<num> 1 <title> a\n", "line 1: this <top> has no </top>"),
        ("q.txt", "\n", "has no queries"),
    ],
)
def test_faults_are_named(name, text, message):
    with pytest.raises(WorkbenchError, match=f"^{name}.*{message}"):
        read(name, text)


@pytest.mark.parametrize("name", ["q.tsv", "q.csv"])
def test_without_a_header_the_text_may_come_before_the_id(name):
    rows = "cat food\tq1\ndog walks\tq2\nfish\tq3\n"
    queries = read(name, rows if name == "q.tsv" else rows.replace("\t", ","))
    assert {q.id: q.text for q in queries.values()} == {
        "q1": "cat food",
        "q2": "dog walks",
        "q3": "fish",
    }
