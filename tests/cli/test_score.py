import gzip
import io
import os
import subprocess
import sys
from pathlib import Path

import pytest
import pytrec_eval

from workbench.ranking.document import Document

RUN = "q1 Q0 a 1 2 mine\nq2 Q0 x 1 2 mine\nq2 Q0 b 2 1 mine\n"
QRELS = "q1 0 a 1\nq2 0 b 1\n"


@pytest.fixture
def score(cli):
    def run(run, qrels, *options):
        Path("run").write_text(run)
        Path("qrels").write_text(qrels)
        return cli("score", "--run", "run", "--judgments", "qrels", *options)

    return run


def test_near_scores_are_not_a_tie(score):
    run = "q Q0 b 1 0.5 t\nq Q0 a 2 0.500000001 t\n"
    assert score(run, "q 0 a 1\n", "-m", "P@1", "--format", "json").json()["mean"] == {"P@1": 1}


@pytest.mark.parametrize(
    ("run", "qrels", "queries", "mean", "warning"),
    [
        ("q1 Q0 a 1 1 t\n", QRELS, 2, 0.5, "scored as 0: q2"),
        (RUN, "q1 0 a 1\n", 1, 1, "left out: 1"),
        (RUN, "q1 0 a 1\nq2 0 b 0\n", 2, 0.5, ""),
        (RUN, "q1 0 a 1\nq1 0 a 1\nq2 0 b 1\n", 2, 0.75, ""),
    ],
)
def test_which_queries_count(score, run, qrels, queries, mean, warning):
    result = score(run, qrels, "-m", "AP", "--format", "json")
    assert (result.json()["queries"], result.json()["mean"]) == (queries, {"AP": mean})
    assert warning in result.err
    assert bool(warning) == bool(result.err)


@pytest.mark.parametrize(
    ("run", "qrels", "options", "words"),
    [
        (RUN + "q1 Q0 a 2 1 mine\n", QRELS, [], ["line 4", "'a' twice"]),
        (RUN, QRELS + "q1 0 a 3\n", [], ["line 3", "both 1 and 3"]),
        (RUN, "301 0 a 1\n", [], ["'q1'", "'301'"]),
        (RUN, QRELS, ["-m", "nDGC"], ["Did you mean nDCG?"]),
        (RUN, QRELS, ["--k1", "0"], ["--k1", "ranked already"]),
        (RUN, QRELS, ["--fail-under", "AP"], ["nDCG@10=0.6"]),
        (RUN, QRELS, ["--fail-under", "AP=nan"], ["nDCG@10=0.6"]),
        (RUN, QRELS, ["--per"], ["unrecognized arguments"]),
    ],
)
def test_bad_input(score, run, qrels, options, words):
    result = score(run, qrels, *options)
    assert (result.status, result.out) == (2, "")
    assert all(word in result.err for word in words)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_run_on_standard_input(cli, monkeypatch, pack):
    Path("qrels").write_text(QRELS)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(pack(RUN.encode()))))
    result = cli("score", "--run", "-", "--judgments", "qrels", "-m", "RR", "--format", "tsv")
    assert result.out == "measure\tvalue\nRR\t0.75\n"


def test_formats(score):
    options = "-m", "mrr", "-m", "NumRet", "--per-query", "--format"
    assert score(RUN, QRELS, *options, "json").json()["per_query"] == {
        "q1": {"mrr": 1, "NumRet": 1},
        "q2": {"mrr": 0.5, "NumRet": 2},
    }
    assert score(RUN, QRELS, *options, "tsv").out == (
        "query_id\tmrr\tNumRet\tquery\nq1\t1.0\t1\t\nq2\t0.5\t2\t\nall\t0.75\t3\t\n"
    )
    assert score(RUN, QRELS, *options, "table").out.split()[-3:] == ["all", "0.7500", "3"]
    assert score(RUN, QRELS, *options, "trec").out.splitlines()[-2:] == [
        "recip_rank            \tall\t0.7500",
        "num_ret               \tall\t3",
    ]


def test_gates(score):
    assert score(RUN, QRELS, "--fail-under", "RR=0.75").status == 0
    gates = "--fail-under", "RR=0.8", "--fail-under", "P(rel=1)@2=.5"
    result = score(RUN, QRELS, "-m", "AP", *gates, "--format", "json")
    assert result.status == 1
    assert "RR is 0.75, under 0.8" in result.err
    assert "q2" in result.err and "q1" not in result.err
    found = [(gate["measure"], gate["passed"], gate["below"]) for gate in result.json()["gates"]]
    assert found == [("RR", False, ["q2"]), ("P(rel=1)@2", True, [])]


def test_a_gate_forgives_rounding(score):
    run = "".join(f"q{n} Q0 a 1 1 t\n" for n in range(6))
    qrels = "".join(f"q{n} 0 a 1\n" for n in range(6))
    assert score(run, qrels, "--fail-under", "P@10=0.1").status == 0


def test_a_gate_fails_even_if_nobody_reads_the_output(sample):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "workbench", "score", "--fail-under", "AP=1"]
    result = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert result.returncode == 1
    assert "Failed: AP" in result.stderr and "Error" not in result.stderr


def test_judgments_for_another_corpus(cli, sample):
    Path("other.csv").write_text("query,doc_id,grade\nbread,D7,1\n")
    result = cli("score", "--judgments", "other.csv")
    assert result.status == 2
    assert "'D7'" in result.err and "'baking/brownies.md'" in result.err


def test_judgments_without_text(cli, sample):
    Path("qrels").write_text("q1 0 baking/brownies.md 1\n")
    result = cli("score", "--judgments", "qrels")
    assert result.status == 2 and "--queries" in result.err


def test_says_what_is_left_out_gone_changed_or_model_labelled(cli):
    Path("c.jsonl").write_text('{"id": "a", "text": "cat"}\n{"id": "b", "text": "cat dog"}\n')
    Path("q.tsv").write_text("q3\towl\n")
    Path("j.toml").write_text(
        '[queries.q1]\ntext = "cat"\ngrades = {a = 1, b = 0, gone = 1, lost = 0}\n'
        f'details.a = {{fingerprint = "{Document("a", {"text": "old"}).fingerprint}"}}\n'
        'details.b = {model = true}\n[queries.q2]\ntext = "dog"\n'
    )
    files = "--corpus", "c.jsonl", "--judgments", "j.toml", "--queries", "q.tsv"
    result = cli("score", *files, "-m", "AP", "--format", "json")
    assert result.json()["mean"] == {"AP": 0}  # the text that was relevant is gone
    assert result.json()["judgments"]["left_out"] == 2
    assert "Left out 2 queries" in result.err
    assert "2 grades on documents that are not in the corpus" in result.err
    assert "1 grade for text that has been replaced" in result.err
    assert "Model-labelled: 1 of 4 grades" in result.err


def test_json_records_what_was_measured(cli, sample):
    def report():
        return cli("score", "--k1", 2, "--field", "title=3", "--format", "json").json()

    first = report()
    assert first["setting"] == {"ranker": "bm25", "k1": 2, "b": 0.75, "fields": {"title": 3}}
    assert first["language"] == "english"
    judgments, document = Path("judgments/sample.toml"), Path("sample_corpus/eggs/poaching.md")
    judgments.write_text(judgments.read_text() + "# A comment.\n")
    document.touch()
    assert report() == first
    judgments.write_text(judgments.read_text().replace('" = 3', '" = 2', 1))
    document.write_text("# Other words\n")
    second = report()
    assert all(
        first[key]["fingerprint"] != second[key]["fingerprint"] for key in ("corpus", "judgments")
    )


@pytest.mark.parametrize("setting", [[], ["--k1", 0], ["--ranker", "tfidf"]])
def test_a_written_run_scores_the_same_in_pytrec_eval(cli, sample, setting):
    cli("convert", "judgments/sample.toml", "qrels.txt")
    cli("run", "-o", "run.txt", *setting)
    with Path("qrels.txt").open() as qrels, Path("run.txt").open() as run:
        qrels, run = pytrec_eval.parse_qrel(qrels), pytrec_eval.parse_run(run)
    assert any(len(set(scores.values())) < len(scores) for scores in run.values())
    names = ["map", "ndcg", "ndcg_cut_10", "P_5", "recip_rank", "bpref", "num_ret"]
    expected = pytrec_eval.RelevanceEvaluator(qrels, names).evaluate(run)
    for system in setting, ["--run", "run.txt"]:
        report = cli("score", *system, "-m", ",".join(names), "--per-query", "--format", "json")
        assert report.json()["per_query"] == {q: pytest.approx(row) for q, row in expected.items()}


@pytest.mark.parametrize(
    ("k1", "b", "reference"),
    [(1.2, 0.75, [0.6857, 0.6449, 0.0900, 0.9209]), (0.9, 0.4, [0.6804, 0.6421, 0.0880, 0.9220])],
)
def test_scifact(cli, data, k1, b, reference):
    options = "--k1", k1, "--b", b, "-m", "nDCG@10,AP,P@10,R@100", "--format", "json"
    report = cli("score", "--corpus", data / "scifact", *options).json()
    assert report["queries"] == 300
    assert list(report["mean"].values()) == pytest.approx(reference, abs=0.005)
