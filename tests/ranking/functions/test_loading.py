"""FILE.py:FUNCTION on the command line."""

import sys
from pathlib import Path

import pytest

MINE = """\
import sqlite3
from neighbour_of_mine import ORDER

print("loading")
database = sqlite3.connect(":memory:")  # works only on the thread that opened it

def search(query):
    print("searching")
    database.execute("select 1")
    return ORDER

async def later(query):
    return search(query)

def failing(query):
    yield "a"
    if query == "dog":
        raise TimeoutError("the database is down")

def leaving(query):
    raise SystemExit(0)
"""


@pytest.fixture(autouse=True)
def project(monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    Path("code").mkdir()
    Path("code/mine.py").write_text(MINE)
    Path("code/neighbour_of_mine.py").write_text("ORDER = ['b', 'a']")
    Path("docs.csv").write_text("id,text\na,cat\nb,dog\n")
    Path("grades.csv").write_text("query,doc_id,grade\ncat,a,1\ndog,b,1\n")
    Path("workbench.toml").write_text('corpus = "docs.csv"\njudgments = "grades.csv"\n')


@pytest.mark.parametrize("name", ["code/mine.py:search", "code/mine.py:later"])
def test_it_is_a_system_in_every_command(cli, name):
    scored = cli("score", "--setting", name, "-m", "RR", "--format", "json")
    assert scored.json()["mean"] == {"RR": 0.75}
    assert "searching" in scored.err
    compared = cli("compare", "current", name, "-m", "RR", "--format", "json").json()
    assert compared["comparisons"][0]["difference"] == -0.25
    hits = cli("search", "cat", "--setting", name, "--format", "json").json()["hits"]
    assert [hit["doc_id"] for hit in hits] == ["b", "a"]
    run = cli("run", "--setting", name, "-o", "-").out
    assert [line.split()[2] for line in run.splitlines()] == ["b", "a", "b", "a"]


@pytest.mark.parametrize("form", ["{}", "fuse={}"])
@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("code/mine.py:failing", "'dog': TimeoutError: the database is down (mine.py, line 18)"),
        ("code/mine.py:leaving", "'cat': SystemExit"),
        ("code/mine.py:serch", "Did you mean search?"),
        ("code/mine.py:ORDER", "ORDER is no function"),
        ("code/absent.py:search", "cannot be read"),
        ("code/broken.py:search", "SyntaxError"),
    ],
)
def test_a_failure_is_an_error_and_never_a_score(cli, form, name, message):
    Path("code/broken.py").write_text("def search(:")
    result = cli("compare", "current", form.format(name))
    assert (result.status, result.out) == (2, "")
    assert message in result.err


def test_an_edited_file_is_run_again(cli):
    for doc_id in "ab":
        Path("edited.py").write_text(f"def search(query): return [{doc_id!r}]")
        found = cli("search", "cat", "--setting", "edited.py:search", "--format", "json")
        assert [hit["doc_id"] for hit in found.json()["hits"]] == [doc_id]


def test_a_fused_run_answers_a_query_that_is_typed_as_it_was_judged(cli):
    Path("grades.csv").write_text("query_id,query,doc_id,grade\n7,cat,a,1\n")
    Path("other.run").write_text("7 Q0 b 1 2.5 t\n")
    found = cli("search", "Cat", "--setting", "fuse=other.run,alpha=0.6", "--explain")
    assert found.out.startswith("1. 0.6000  b")
    assert "other.run  (rank 1, score 2.5" in found.out
