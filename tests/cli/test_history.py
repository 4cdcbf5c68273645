import json
from pathlib import Path

import pytest

from workbench import Workbench


def write_judgments(relevant="a", size=6, text="star"):
    grades = ", ".join(f"{doc} = {int(doc == relevant)}" for doc in "ab")
    queries = (
        f'[queries.q{n}]\ntext = "{text} {n}"\ngrades = {{ {grades} }}\n' for n in range(size)
    )
    Path("j.toml").write_text("".join(queries))


def weigh_title(weight):
    """With a weight of 1, b comes first, and with 5, a does."""
    fields = f"fields = {{ title = {weight}, text = 1 }}\n"
    Path("workbench.toml").write_text(f'corpus = "c.jsonl"\njudgments = "j.toml"\n{fields}')


@pytest.fixture(autouse=True)
def project(isolated):
    docs = [("a", "star", "ship ox"), ("b", "ship", "star star")]
    records = [dict(zip(("id", "title", "text"), doc, strict=True)) for doc in docs]
    Path("c.jsonl").write_text("\n".join(map(json.dumps, records)))
    write_judgments()
    weigh_title(1)


def history(cli, *options):
    return cli("history", "-m", "RR", "--format", "json", *options).json()


def trend(found):
    return [row["mean"]["RR"] for row in (*found["snapshots"], found["current"])]


def test_old_rankings_are_measured_by_todays_judgments(cli):
    assert "snapshot:1" in cli("snapshot", "at first").err
    weigh_title(5)
    assert "snapshot:2" in cli("snapshot", "heavy titles").err
    found = history(cli)
    assert trend(found) == [0.5, 1, 1]
    assert [row["note"] for row in found["snapshots"]] == ["at first", "heavy titles"]
    assert found["snapshots"][0]["comparison"]["verdict"] == "better"
    write_judgments("b")
    assert trend(history(cli)) == [1, 0.5, 0.5]
    assert trend(history(cli, "--last", 1)) == [0.5, 0.5]


def test_a_snapshot_is_a_system(cli):
    cli("snapshot", "good", "title=5")
    for name in "snapshot:1", "snapshot:good":
        result = cli("compare", name, "current", "-m", "RR", "--max-drop", "0.4")
        assert result.status == 1 and "snapshot:1 (good, " in result.out
    assert "Did you mean snapshot:good?" in cli("compare", "snapshot:god", "current").err


def test_later_and_edited_queries_do_not_count_against_a_snapshot(cli):
    cli("snapshot", "early")
    write_judgments(size=9)
    found = history(cli)
    assert (trend(found), found["queries"]) == ([0.5, 0.5], 6)
    assert "Left out 3 queries" in cli("compare", "snapshot:1", "current").out
    write_judgments(text="stars")
    assert "none of today's judged queries" in cli("history").err


@pytest.mark.parametrize("form", ["table", "tsv"])
def test_a_note_stays_text(cli, form):
    assert cli("snapshot", "=1+1 ../\x1b[2J").status == 0
    out = cli("history", "--format", form).out
    assert "\x1b" not in out and ("'=1+1" if form == "tsv" else "=1+1") in out
    assert len(list(Path("judgments/snapshots").iterdir())) == 2


def test_nothing_to_keep_or_to_list(cli):
    assert cli("snapshot", " ").status == 2
    write_judgments(text="absent")
    assert "no results" in cli("snapshot", "empty").err
    result = cli("history")
    assert result.status == 0 and "no snapshots yet" in result.err


def test_a_snapshot_follows_documents_that_are_renamed(cli):
    cli("snapshot", "before the move")
    documents = {hit.doc_id: hit.document for hit in Workbench.from_project().search("star")}
    details = ", ".join(
        f'{i} = {{ fingerprint = "{d.fingerprint}" }}' for i, d in documents.items()
    )
    judgments = (
        Path("j.toml").read_text().replace("grades =", f"details = {{ {details} }}\ngrades =")
    )
    Path("j.toml").write_text(judgments)
    corpus = Path("c.jsonl").read_text()
    Path("c.jsonl").write_text(corpus.replace('"b"', '"c"').replace('"a"', '"b"'))
    assert trend(history(cli)) == [0.5, 0.5]


def test_a_snapshot_of_whole_documents_is_measured_by_characters(cli):
    assert cli("snapshot", "whole").status == 0
    found = cli("history", "-m", "SpanP@2", "--format", "json").json()
    # Of b's 9 characters and a's 7, only a's are relevant.
    assert found["snapshots"][0]["mean"]["SpanP@2"] == pytest.approx(7 / 16)
