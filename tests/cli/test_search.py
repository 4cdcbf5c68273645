"""The commands that rank: search, run and index."""

import gzip
import json
import os
from pathlib import Path

import pytest
from rich.cells import cell_len

from workbench import __version__


def corpus(**texts):
    lines = (json.dumps({"id": doc_id, "text": text}) + "\n" for doc_id, text in texts.items())
    Path("c.jsonl").write_text("".join(lines))
    Path("workbench.toml").write_text('corpus = "c.jsonl"\n')


@pytest.fixture
def hits(cli):
    return lambda *argv: cli("search", *argv, "--explain", "--format", "json").json()["hits"]


@pytest.mark.parametrize("order", ["bc", "cb"])
def test_ties_go_by_descending_id_everywhere(cli, hits, order):
    corpus(**dict.fromkeys(order, "cat"))
    Path("j.csv").write_text("query,doc_id,grade\ncat,b,1\ncat,c,0\n")
    assert [hit["doc_id"] for hit in hits("cat")] == ["c", "b"]
    assert cli("run", "--judgments", "j.csv", "-o", "-").out.split()[2::6] == ["c", "b"]
    report = cli("score", "--judgments", "j.csv", "-m", "P@1,nDCG", "--format", "json").json()
    assert report["mean"] == pytest.approx({"P@1": 0, "nDCG": 0.6309}, abs=5e-5)


def test_idf_is_never_negative(hits):
    corpus(a="cat", b="cat", c="dog", d="owl")
    assert [round(hit["terms"][0]["idf"], 4) for hit in hits("cat")] == [0.6931] * 2
    corpus(a="cat cat", b="cat dog")
    found = [(hit["doc_id"], round(hit["terms"][0]["idf"], 4)) for hit in hits("cat")]
    assert found == [("a", 0.1823), ("b", 0.1823)]


def test_k1_of_0(hits):
    corpus(a="cat cat cat", b="cat", c="dog")
    first, second = (hit["score"] for hit in hits("cat", "--k1", 0))
    assert first == second == pytest.approx(0.4700, abs=5e-5)


@pytest.mark.parametrize("option", ["--k1=-1", "--b=1.1", "--k1=nan", "--k1=inf", "--b=nan"])
def test_bad_parameters(cli, option):
    corpus(a="cat")
    result = cli("search", "cat", option)
    assert result.status == 2 and "must be from 0 to" in result.err


def test_a_repeated_term(cli, hits):
    corpus(a="cat dog", b="owl")
    [hit] = hits("cat cat dog")
    cat, dog = sorted(hit["terms"], key=lambda term: term["term"])
    assert (cat["count"], cat["tf"], cat["df"], cat["score"]) == (2, 1, 1, 2 * dog["score"])
    assert hit["score"] == cat["score"] + dog["score"]
    assert f"{cat['score']:.4f}" in cli("search", "cat", "cat", "dog", "--explain").out
    rows = cli("search", "cat cat dog", "--explain", "--format", "tsv").out.splitlines()[1:]
    assert sum(float(row.split("\t")[-1]) for row in rows) == hit["score"]


def test_no_filler(cli, hits):
    corpus(a="cat", b="dog")
    Path("j.csv").write_text("query,doc_id,grade\ncat,a,1\n")
    assert len(hits("cat", "-k", 10)) == 1
    assert cli("score", "--judgments", "j.csv", "--format", "json").json()["mean"]["P@10"] == 0.1


def test_only_empty_documents(cli):
    corpus(a="", b=" ")
    result = cli("search", "cat")
    assert result.status == 2 and "nothing could be indexed" in result.err.lower()


@pytest.mark.parametrize(
    ("query", "why"),
    [("the of", "stop words"), ("???", "no words"), ("  ", "no words"), ("the Owls", ": Owls.")],
)
def test_an_empty_list_says_why(cli, hits, query, why):
    corpus(a="the cat")
    result = cli("search", query)
    assert (result.status, result.out, hits(query)) == (0, "", [])
    assert why in result.err


def test_a_query_is_plain_text(hits):
    corpus(a="What is BM25", b="cat")
    assert [hit["doc_id"] for hit in hits('what\'s "BM25": a/b?')] == ["a"]


def test_other_scripts_match_and_stay_aligned(cli, hits):
    corpus(**{"東京": "東京都の天気予報", "hi": "हिन्दी", "fr": "cafe\u0301"})
    assert [hits(query)[0]["doc_id"] for query in ("天気", "हिन्दी", "café")] == ["東京", "hi", "fr"]
    assert len(hits("हिन्दी")[0]["terms"]) == 1
    lines = cli("search", "天気 हिन्दी café").out.splitlines()
    assert len(lines) == 4
    assert len({cell_len(line.rpartition(" ")[0]) for line in lines}) == 1


@pytest.mark.parametrize("options", [[], ["--explain"], ["--format", "tsv"], ["--format", "json"]])
def test_text_stays_text(cli, options):
    corpus(**{"[red]\x1b[2J": "[/ cat \x1b]0;x\x07"})
    result = cli("search", "cat owl\x1b[2J", *options)
    assert "[red]" in result.out and "\x1b" not in result.out + result.err


def test_the_next_command_sees_a_changed_folder(hits):
    def found():
        return sorted(hit["doc_id"] for hit in hits("cat", "--corpus", "."))

    Path("a.txt").write_text("cat")
    Path("b.txt").write_text("dog")
    assert found() == ["a.txt"]
    Path("b.txt").write_text("cat")
    Path("c.txt").write_text("cat")
    assert found() == ["a.txt", "b.txt", "c.txt"]
    Path("a.txt").unlink()
    assert found() == ["b.txt", "c.txt"]


def test_files_passed_over_are_reported_by_a_build_and_by_index(cli):
    Path("a.txt").write_text("cats and dogs")
    Path("b.txt").write_bytes(b"\0\1")
    Path(".hidden").touch()
    assert "1 binary" in cli("search", "cat", "--corpus", ".").err
    assert cli("search", "cat", "--corpus", ".").err == ""
    assert "1 hidden" in cli("index", "--corpus", ".").err
    report = cli("index", "--corpus", ".", "--format", "json").json()
    assert (report["documents"], report["terms"]) == (1, 2)
    assert report["skipped"] == {"hidden": 1, "binary": 1}


def test_run_takes_the_queries_file_or_else_all_in_the_judgments(cli, hits):
    corpus(**{"my notes": "cat cat", "b": "cat dog"})
    Path("q.tsv").write_text("7\tcat\n8\towl\n")
    Path("j.toml").write_text('[queries.ungraded]\ntext = "dog"\n')
    assert cli("run", "--judgments", "j.toml", "-o", "-").out.split()[::6] == ["ungraded"]
    result = cli("run", "--judgments", "j.toml", "--queries", "q.tsv", "--depth", 1, "-o", "-")
    assert (
        result.out
        == f"7 Q0 my%u0020notes 1 {hits('cat')[0]['score']} defaults,bm25,k1=1.2,b=0.75,text=1\n"
    )
    assert "No results for 1 query, such as '8'" in result.err


@pytest.mark.parametrize(("name", "unpack"), [("out/r.txt", bytes), ("r.gz", gzip.decompress)])
def test_run_replaces_an_earlier_run(cli, name, unpack):
    corpus(a="cat", b="cat")
    Path("q.tsv").write_text("7\tcat\n")
    for depth in 2, 1:
        assert cli("run", "--queries", "q.tsv", "--depth", depth, "-o", name).status == 0
        assert unpack(Path(name).read_bytes()).count(b" Q0 ") == depth


@pytest.mark.parametrize(
    "name", ["c.jsonl", "q.tsv", "workbench.toml", "qrels", "link", "new.toml", "pipe", "."]
)
def test_run_replaces_nothing_else(cli, name):
    corpus(a="cat")
    Path("q.tsv").write_text("7\tcat\n")
    Path("qrels").write_text("7 Q0 a 1\n")
    Path("link").symlink_to("qrels")
    os.mkfifo("pipe")
    before = {path: path.is_file() and path.read_bytes() for path in Path().iterdir()}
    assert cli("run", "--queries", "q.tsv", "-o", name).status == 2
    assert {path: path.is_file() and path.read_bytes() for path in Path().iterdir()} == before


def test_version_and_how_to_start(cli):
    assert cli("--version").out == f"workbench {__version__}\n"
    for command in ["search", "cat"], ["score"], ["index"], ["run", "-o", "-"]:
        result = cli(*command)
        assert result.status == 2 and "workbench demo" in result.err
