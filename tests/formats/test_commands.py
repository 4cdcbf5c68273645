"""The errors' advice works, and the commands say what was read."""

import re
import shlex
import tomllib
from pathlib import Path

import pytest

from tests.formats.samples import write
from workbench import Workbench

DOCS = [{"id": "a", "text": "cat"}, {"id": "b", "text": "cat and dog"}]


def followed(cli, *command):
    """Run a command that fails, and again with the first option that its error shows."""
    error = cli(*command)
    assert error.status == 2
    option = re.search(r"(?:Add|add|as in) (--[a-z-]+ \S*\w)", error.err)[1]
    return cli(*command, *shlex.split(option))


def score(*options):
    return ["score", "-m", "RR", "--format", "json", *options]


def test_an_advised_encoding_applies_to_that_input_alone(cli):
    write("c.csv", "id,text\né,café\nb,tea\n".encode("cp1252"))
    write("j.csv", "query,doc_id,grade\ncafé,é,1\n")
    result = followed(cli, *score("--corpus", "c.csv", "--judgments", "j.csv"))
    assert result.json()["mean"]["RR"] == 1


def test_a_project_keeps_how_its_files_are_read(cli, monkeypatch):
    write(
        "c.json",
        '{"x": [{"id": "é", "text": "café"}], "y": [{"id": "b", "text": "t"}]}'.encode("cp1252"),
    )
    write("j.jsonl", [{"query": "café", "gold_ids": ["é"], "expected_ids": ["z"]}])
    reading = ["--encoding", "c.json=cp1252", "--records", "x", "--doc-field", "gold_ids"]
    cli("tune", "--corpus", "c.json", "--judgments", "j.jsonl", *reading, "--save", "t")
    assert tomllib.loads(Path("workbench.toml").read_text())["encoding"] == "c.json=cp1252"
    monkeypatch.chdir(write("below/empty", "").parent)
    assert cli(*score()).json()["mean"]["RR"] == 1


@pytest.mark.parametrize("scores", [(0.12, 0.55, 0.91), (0, 0, 0)])
def test_order(cli, scores):
    write("j.qrels", "q 0 a 1\n")
    write("run", "".join(f"q Q0 {'abc'[n]} {n + 1} {s} t\n" for n, s in enumerate(scores)))
    result = followed(cli, *score("--run", "run", "--judgments", "j.qrels"))
    assert result.json()["mean"]["RR"] == 1
    assert Workbench(judgments="j.qrels", order="rank").evaluate("run", "RR").mean["RR"] == 1


def test_a_runs_query_text_serves_in_place_of_an_id(cli):
    write("j.jsonl", [{"id": "q1", "question": "cat", "expected_ids": ["a"]}])
    write("r.jsonl", [{"query": "Cat", "results": ["b", "a"]}])
    result = cli(*score("--run", "r.jsonl", "--judgments", "j.jsonl"))
    assert result.json()["mean"]["RR"] == 0.5
    assert result.err.count("documents: expected_ids") == 1


def test_duplicate_ids(cli):
    write("c.jsonl", [*DOCS, DOCS[0]])
    assert (
        followed(cli, "index", "--corpus", "c.jsonl", "--format", "json").json()["documents"] == 2
    )


def test_what_was_read_is_said_once(cli):
    write("c.csv", "id,product_title,review_body,year\n1,Kettle,boils very fast,2020\n")
    said = "Id: id. Searched: product_title, review_body. Not searched: year."
    assert said in cli("search", "boils", "--corpus", "c.csv").err
    assert cli("search", "boils", "--corpus", "c.csv").err == ""
    assert said in cli("index", "--corpus", "c.csv").err
    assert Workbench("c.csv").notes == [said]


def test_a_sheet_can_go_back_into_quepid(cli):
    sheet = "query,docid,rating\ncat,a,3\n -dog,b,0\nnothing,,\n"
    write("in.csv", sheet)
    assert cli("convert", "in.csv", "j.toml").status == 0
    assert cli("convert", "j.toml", "out.csv", "--quepid").status == 0
    assert Path("out.csv").read_text() == sheet


@pytest.mark.parametrize("target", ["out.csv", "out.qrels"])
def test_tags_survive_conversion(cli, target):
    write("in.jsonl", [{"query": "cat", "expected_ids": ["a"], "tags": ["pets", "short"]}])
    cli("convert", "in.jsonl", target)
    [query] = Workbench(judgments=target).judgments.judged
    assert query.tags == ("pets", "short")
