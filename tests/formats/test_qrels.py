import gzip
import json
from dataclasses import replace
from pathlib import Path

import pytest
import pytrec_eval
from hypothesis import given
from hypothesis import strategies as st

from workbench.errors import WorkbenchError
from workbench.formats.export import write_judgments
from workbench.formats.imported import read_raters
from workbench.formats.options import ReadOptions
from workbench.formats.qrels import read_judgments
from workbench.judgments.model import Judgments, Query, new_query_id

SUFFIXES = [".toml", ".qrels", ".txt", ".tsv", ".csv", ".json"]
IDS = ["007", "7", "1e3", "NA", "d#3", "#3", "a.pdf", "http://x/y#z", 'say "hi"', '"', "a,b;c"]
IDS += ["my notes.md", "a%20b", "a%u0020b", "-1", "'=x", "東京"]
RATERS = "query,docid,price,A rating,B rating,final_rating\ntv,1,9.5,3,,3\ntv,2,20,0,1,1\n"


def read(name, text, queries=None, **options):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(text.encode())
    return read_judgments(Path(name), queries, ReadOptions(**options))


def grades_of(judgments):
    return {query.id: query.grades for query in judgments.queries.values()}


def judgments_of(*queries):
    return Judgments({query.id: query for query in queries})


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("qrels", "1 0 007 2\n1 0 7 -1\n2 0 a 0.5\n"),
        ("j.txt", "# note\n1  Q0\t007 2 \n\n2 4.5 a .5\n1 0 7 -1\n1 0 007 2.0"),
        ("j.tsv", "1\t0\t007\t2\n1\t0\t7\t-1\n2\t0\ta\t0.5\n"),
        ("j.tsv", "1\t007\t2\n1\t7\t-1\n2\ta\t0.5\n"),
        ("j.tsv", "query-id\tcorpus-id\tscore\n1\t007\t2\n1\t7\t-1\n2\ta\t0.5\n"),
        ("j.csv", "Ratings;;\n;;\nQID;Doc ID;Rating\n1;007;2\n;;\n1; 7 ;-1\n2;a;0,5\n2;b;\n2;c\n"),
        ("j.csv", ",qid,docno,score,label\n0,1,007,9,2\n1,1,7,8,-1\n2,2,a,7,0.5\n"),
        ("j.jsonl", '{"qid": 1, "docno": "007", "rel": 2}\n{"qid": 1, "docno": 7, "rel": -1}\n'
                    '{"qid": 2, "docno": "a", "rel": 0.5}\n{"qid": 2, "docno": "b", "rel": null}'),
    ],
)  # fmt: skip
def test_each_format(name, text, saved):
    assert grades_of(read(name, saved(text))) == {"1": {"007": 2, "7": -1}, "2": {"a": 0.5}}


def test_a_blank_rating_is_unjudged_and_its_query_is_kept():
    assert read("j.csv", "query,docid,rating\ntv,a,0\ntv,b,\nhob,c,\n") == judgments_of(
        Query(new_query_id("tv"), "tv", grades={"a": 0}), Query(new_query_id("hob"), "hob")
    )


def test_an_opensearch_judgment_list():
    content = {
        "judgmentRatings": [{"query": "tv", "ratings": [{"docId": "a", "rating": "10.000"}]}]
    }
    [query] = read("j.json", json.dumps(content, indent=1)).judged
    assert (query.text, query.grades) == ("tv", {"a": 10})


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("j.qrels", "1 0 a 1\n"),
        ("j.toml", "[queries.1.grades]\na = 1\n"),
        ("j.csv", "query,docid,rating\ntv,a,1\n"),
        ("j.csv", "query,docid,rating\n1,a,1\n"),
    ],
)
def test_queries_supply_what_is_missing_and_add_no_query(name, text):
    queries = {"1": Query("1", "tv", "any size"), "2": Query("2", "hob")}
    assert read(name, text, queries) == judgments_of(Query("1", "tv", "any size", {"a": 1}))


def test_a_beir_folder_brings_its_queries():
    Path("queries.jsonl.gz").write_bytes(gzip.compress(b'{"_id": "1", "text": "tv"}'))
    found = read("qrels/dev.tsv", "query-id\tcorpus-id\tscore\n1\ta\t1\n")
    assert found == read_judgments(Path()) == judgments_of(Query("1", "tv", grades={"a": 1}))


def test_raters():
    tv = new_query_id("tv")
    assert grades_of(read("j.csv", RATERS, grade_column="b_rating")) == {tv: {"2": 1}}
    assert {name: (j.judge, grades_of(j)) for name, j in read_raters(Path("j.csv")).items()} == {
        "A rating": ("A rating", {tv: {"1": 3, "2": 0}}),
        "B rating": ("B rating", {tv: {"2": 1}}),
    }
    Path("j.csv").write_text("query,docid,title,score,left,golden,mean\ntv,1,A set,7.1,1,2,1.5\n")
    assert list(read_raters(Path("j.csv"))) == ["left", "golden"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("j", "1 0 a 1\n1 0 a 3\n", "line 2: query '1' grades 'a' both 1 and 3"),
        ("j", "1 0 a 1\n1 0 22\n", "line 2: expected TREC qrels"),
        ("j", "1 0 my notes.md 1\n", "line 1: .*space in an id"),
        ("j", "1 Q0 a 1 2.5 run\n", "line 1: expected TREC qrels"),
        *[("j", f"1 0 a {g}", "is not a number") for g in ("nan", "1e999", "1_0", "1,000", "E")],
        ("j", "3.0 qid:1 # 11\n", "line 1: holds SVMrank's"),
        ("j", "", "has no judgments"),
        ("j.csv", RATERS, "A rating, B rating, final_rating. Add --grade-column"),
        ("j.csv", "a,b,c\n1,2,3\n", "among: a, b, c.*--doc-field"),
        ("j.csv", "id,query,url,grade\n1,tv,x,1\n", "--doc-field id or --doc-field url"),
        ("j.csv", "query,docid,rating\ntv,a,1\n,b,1\n", "line 3: the row has no query"),
        ("j.csv", "query,docid,rating\ntv,a,1\nTotal,,1\n", "line 3: .* no document"),
        ("j.csv", "query,docid,rating\ntv,a,1\nho", "line 3: the row has 1 cells"),
        ("j.csv", "qid,query,docid,rating\n1,tv,a,1\n1,hob,b,1\n", "line 3: .* two queries"),
        ("j.json", '{"judgmentRatings": [{"query": "tv"}]}', "found no ids of documents"),
        ("j.toml", "[queries.q.grades]\na.pdf = 2\n", '"a.pdf" = 2'),
    ],
)
def test_faults_are_named(name, text, message):
    with pytest.raises(WorkbenchError, match=f"^{name}.*{message}"):
        read(name, text)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_awkward_ids_survive_a_round_trip(suffix):
    grades = {doc_id: number / 2 - 1 for number, doc_id in enumerate(IDS)}
    judgments = judgments_of(*(Query(n, f'={n}: "a/b?"', "one\n\ntwo", grades) for n in IDS))
    write_judgments(judgments, Path(f"j{suffix}"))
    assert read_judgments(Path(f"j{suffix}")) == judgments


NAMES = st.text("a1 \t\n\r\"',;|#%u02=\\\xa0\u2028\ufeff", min_size=1, max_size=7)


@pytest.mark.parametrize("suffix", SUFFIXES)
@given(
    st.dictionaries(
        NAMES,
        st.dictionaries(
            NAMES, st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=2
        ),
        min_size=1,
        max_size=2,
    )
)
def test_any_id_survives_or_is_refused(suffix, grades):
    judgments = judgments_of(*(Query(q, f"t{n}", "", grades[q]) for n, q in enumerate(grades)))
    try:
        write_judgments(judgments, Path(f"j{suffix}"), overwrite=True)
    except WorkbenchError as error:
        assert suffix in (".csv", ".tsv") and "whitespace" in str(error)
    else:
        assert read_judgments(Path(f"j{suffix}")) == judgments


def test_other_tools_can_read_what_is_written():
    judgments = judgments_of(Query("q", "=1+1", grades={"my notes.md": 2.0, "-1": 0}))
    for name in ("j.qrels", "j.tsv", "j.csv"):
        write_judgments(judgments, Path(name))
    qrels = pytrec_eval.parse_qrel(Path("j.qrels").read_text().splitlines())
    assert qrels == {"q": {"my%u0020notes.md": 2, "-1": 0}}
    assert Path("j.tsv").read_text() == "query-id\tcorpus-id\tscore\nq\tmy notes.md\t2\nq\t-1\t0\n"
    assert Path("j.csv").read_text().endswith("\nq,'=1+1,my notes.md,2\nq,'=1+1,'-1,0\n")


def test_notes_say_what_the_target_cannot_hold():
    judged = Query(
        "q", "tv", grades={"a b": 0.5}, details={"a b": {"fingerprint": "f00d", "note": "unsure"}}
    )
    judgments = replace(judgments_of(judged, Query("new", "hob")), judge="j1", model=True)
    assert write_judgments(judgments, Path("j.toml")) == []
    notes = " ".join(write_judgments(judgments, Path("j.qrels")))
    for word in ["judge's name", "model-labelled", "notes", "fingerprints", "no grades"]:
        assert word in notes
    assert "fractions" in notes and "a%u0020b" in notes and "j.qrels.queries.jsonl" in notes
    assert "no grades" not in " ".join(write_judgments(judgments, Path("j.csv")))
    assert list(read_judgments(Path("j.csv")).queries) == ["q", "new"]


def test_overwriting_leaves_no_stale_queries():
    write_judgments(judgments_of(Query("q", "tv", grades={"a": 1})), Path("j.qrels"))
    bare = judgments_of(Query("q", grades={"b": 1}))
    write_judgments(bare, Path("j.qrels"), overwrite=True)
    assert read_judgments(Path("j.qrels")) == bare


def test_convert(cli):
    Path("in").write_text("1 0 a 2\n2 0 b 0\n")
    Path("q.tsv").write_bytes("1\tcafé\n".encode("cp1252"))
    result = cli("convert", "in", "out.csv", "--queries", "q.tsv", "--encoding", "cp1252")
    assert (result.status, result.out) == (0, "")
    assert "2 grades for 2 queries" in result.err and "No text for 1 query" in result.err
    assert Path("out.csv").read_text("utf-8-sig").splitlines()[1:] == ["1,café,a,2", "2,,b,0"]
    assert "needs each query's text" in cli("convert", "in", "out.json").err
    assert "names no format" in cli("convert", "in", "out.xlsx").err


@pytest.mark.parametrize("existing", ["out.qrels", "out.qrels.queries.jsonl"])
def test_convert_overwrites_only_by_force(cli, existing):
    Path("in.csv").write_text(RATERS)
    Path(existing).write_text("mine")
    command = ["convert", "in.csv", "out.qrels", "--grade-column", "final_rating"]
    result = cli(*command)
    assert result.status == 2 and "--force" in result.err
    assert [path.read_text() for path in Path().glob("out*")] == ["mine"]
    assert cli(*command, "--force").status == 0
    assert read_judgments(Path("out.qrels")).judged[0].grades == {"1": 3, "2": 1}


def test_convert_each_rater(cli):
    Path("in.csv").write_text(RATERS.replace("A rating", "../A rating"))
    assert cli("convert", "in.csv", "out", "--each-rater").status == 0
    judges = {path.name: read_judgments(path).judge for path in Path("out").iterdir()}
    assert judges == {"a-rating.toml": "../A rating", "b-rating.toml": "B rating"}
    Path("out/a-rating.toml").unlink()
    assert cli("convert", "in.csv", "out", "--each-rater").status == 2
    assert not Path("out/a-rating.toml").exists()
