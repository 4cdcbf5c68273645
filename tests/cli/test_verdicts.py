"""Numbers are about what the user thinks they are about, and say what qualifies them."""

import csv
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pexpect
import pytest

from tests.writing import write_lines, write_run
from workbench import Grid, Workbench
from workbench.errors import WorkbenchError
from workbench.judgments.model import Judgments, Query
from workbench.ranking.document import Document

FORMATS = ["table", "json", "tsv", "markdown", "html"]
SMALL = ("--k1-range", "0.15:3.15:6", "--b-range", "0:1:6")
WORKBENCH = f"{sys.executable} -m workbench"


def comparisons(cli, *arguments):
    return cli("compare", *arguments, "--format", "json").json()["comparisons"]


def test_no_verdict_where_a_model_graded_one_side(cli, data):
    folder = data / "dl21"
    runs = [folder / "runs" / f"{name}.run" for name in ("p_tct1", "p_bm25")]
    rows = [line.split() for line in runs[0].read_text().splitlines()]
    top = {(row[0], row[2]) for row in rows if int(row[3]) <= 10}
    nist = (folder / "nist.qrels").read_text().splitlines(keepends=True)
    Path("top").write_text("".join(x for x in nist if (x.split()[0], x.split()[2]) in top))
    cli("convert", folder / "gpt-4.qrels", "gpt.toml")
    Path("gpt.toml").write_text("model = true\n" + Path("gpt.toml").read_text())
    assert cli("merge", "top", "gpt.toml", "-o", "mix.toml").status == 0

    [mixed] = comparisons(cli, *runs, "--judgments", "mix.toml", "-m", "nDCG@10")
    assert mixed["difference"] > 0.2 and mixed["verdict"] == "too few judged to tell"
    assert "model" in mixed["reason"] and 40 <= mixed["grades_needed"] <= 60
    beside = "--judgments", "top", "--model-judgments", folder / "gpt-4.qrels", "-m", "nDCG@10"
    [apart] = comparisons(cli, *runs, *beside)
    assert apart["difference"] < 0 and apart["verdict"] == "too few judged to tell"
    assert (
        f"--sample {apart['grades_needed']} --judgments top" in cli("compare", *runs, *beside).out
    )


def test_one_query_can_fail_the_gate_while_the_mean_rises(cli, runs):
    result = cli("compare", *runs, "--max-drop", "0", "--max-query-drop", "0.5", "--format", "json")
    [failed] = result.json()["gate"]["failed"]
    assert (result.status, [query["query_id"] for query in failed["lost"]]) == (1, ["q13"])
    assert "q13" in result.err and "q12" not in result.err
    passed = cli("compare", *runs, "--max-query-drop", "0.75")
    assert passed.status == 0 and "no query dropped by more than 0.75" in passed.out
    assert cli("compare", *runs, "--max-query-drop", "nan").status == 2


@pytest.mark.parametrize("renamed", ["docs/{}", "{}#0"])
def test_a_run_with_ids_of_another_kind_is_refused(cli, runs, renamed):
    write_lines("c.jsonl", *({"id": doc_id, "text": "cat"} for doc_id in "abcdz"))
    write_run("odd", {f"q{n}": map(renamed.format, "abcd") for n in range(14)})
    for corpus in (), ("--corpus", "c.jsonl"):
        for command in ("score", "--run", "odd"), ("compare", "odd", "odd", "--max-drop", "0"):
            result = cli(*command, "--judgments", "qrels", *corpus)
            assert (result.status, result.out) == (2, "")
            assert repr(renamed.format("a")) in result.err and "'a'" in result.err
    files = "--judgments", "qrels", "--corpus", "c.jsonl", "--export", "pairs.jsonl"
    assert "and the corpus like 'a'" in cli("judge", "old", "odd", "--sample", 5, *files).err
    with pytest.raises(WorkbenchError, match="has ids like"):
        Workbench(judgments="qrels").evaluate("odd")


def test_a_run_of_ids_that_the_corpus_has_is_a_true_zero(cli, runs):
    write_lines("c.jsonl", *({"id": doc_id, "text": "cat"} for doc_id in "abcdz"))
    write_run("poor", {f"q{n}": "z" for n in range(14)})
    options = "--judgments", "qrels", "--corpus", "c.jsonl", "-m", "RR", "--format", "json"
    assert cli("score", "--run", "poor", *options).json()["mean"] == {"RR": 0}


def test_a_grade_follows_its_text_for_a_run_and_in_the_api(cli):
    write_lines(
        "c.jsonl", {"id": "a#0", "text": "new intro"}, {"id": "a#1", "text": "zebra stripes"}
    )
    fingerprint = Document("a#0", {"text": "zebra stripes"}).fingerprint
    Path("workbench.toml").write_text('corpus = "c.jsonl"\njudgments = "j.toml"\n')
    Path("j.toml").write_text(
        '[queries.q]\ntext = "zebra"\ngrades = { "a#0" = 3 }\n'
        f'details."a#0" = {{ fingerprint = "{fingerprint}" }}\n'
    )
    for doc_id, status in ("a#0", 1), ("a#1", 0):
        write_run("r", {"q": [doc_id]})
        result = cli("score", "--run", "r", "--fail-under", "RR=1")
        assert result.status == status and "to a new id" in result.out
        with pytest.warns(UserWarning, match="to a new id"):
            assert Workbench.from_project().evaluate("r", "RR").mean == {"RR": 1 - status}


@pytest.mark.parametrize(
    ("own_text", "value"), [("Zebra  stripes", 1), ("zebra stripes!?", 0.6309)]
)
def test_a_query_does_not_find_itself(cli, own_text, value):
    documents = {"a1": own_text, "a2": "a zebra in the zoo", "a3": "lion"}
    write_lines(
        "b/corpus.jsonl", *({"_id": i, "title": "", "text": t} for i, t in documents.items())
    )
    write_lines("b/queries.jsonl", {"_id": "a1", "text": "zebra stripes"})
    Path("b/qrels").mkdir()
    Path("b/qrels/test.tsv").write_text("query-id\tcorpus-id\tscore\na1\ta2\t1\n")
    write_run("theirs", {"a1": ["a1", "a2"]})
    cli("run", "--corpus", "b", "-o", "ours")
    assert (" Q0 a1 " in Path("ours").read_text()) == (value < 1)
    options = "--corpus", "b", "-m", "nDCG@10", "--format", "json"
    for system in (), ("--run", "theirs"):
        found = cli("score", *system, *options).json()["mean"]["nDCG@10"]
        assert found == pytest.approx(value, abs=1e-4)
    assert cli("tune", *SMALL, *options).json()["best"]["value"] == pytest.approx(value, abs=1e-4)
    assert cli("score", *options, "-m", "P@1").json()["mean"]["P@1"] == (value == 1)


def test_a_query_that_is_judged_to_be_its_own_answer_finds_itself():
    judgments = Judgments({"a": Query("a", "zebra", grades={"a": 1})})
    assert Workbench({"a": "zebra"}, judgments).evaluate(measures="RR").mean == {"RR": 1}


def test_a_complete_set_stays_so_when_a_zero_is_added(cli, runs):
    grades = "".join(f"[queries.q{n}]\ngrades = {{ a = 1 }}\n" for n in range(14))
    Path("j.toml").write_text("complete = true\n" + grades.replace("a = 1", "a = 1, b = 0", 1))
    options = "old", "new", "--judgments", "j.toml", "-m", "RR"
    assert comparisons(cli, *options)[0]["verdict"] == "better"
    assert "list all that is relevant" in cli("compare", *options).out
    assert "list all that is relevant" in cli("score", "--run", *options[1:]).out


def test_a_tuned_setting_gets_its_held_out_verdict(cli, sample):
    tuning = cli(
        "tune", "-m", "AP", *SMALL, "--seed", 3, "--save", "tuned", "--format", "json"
    ).json()
    [found] = comparisons(cli, "current", "tuned", "-m", "AP")
    assert found["value"] == pytest.approx(tuning["best"]["value"])
    for key in "value", "p", "verdict":
        assert found["held_out"][key] == pytest.approx(tuning["held_out"][key])
    assert found["verdict"] == tuning["held_out"]["verdict"] and "held out" in found["reason"]
    for form in FORMATS:
        assert "held out" in cli("compare", "current", "tuned", "--format", form).out
    [backwards] = comparisons(cli, tuning["best"]["setting"], "current", "-m", "AP")
    assert backwards["held_out"]["baseline"] == pytest.approx(tuning["held_out"]["value"])
    assert comparisons(cli, "tuned", "tuned,title=2", "-m", "AP")[0]["held_out"] is None


def test_only_the_queries_that_tuned_a_setting_are_held_out(cli, sample):
    cli("tune", *SMALL, "--save", "tuned")
    path = Path("judgments/sample.toml")
    original = path.read_text()
    path.write_text(original.replace('text = "', 'text = "the ', 1))
    assert comparisons(cli, "current", "tuned", "-m", "nDCG@10")[0]["held_out"]
    path.write_text(original.replace('text = "', 'text = "the '))
    assert comparisons(cli, "current", "tuned", "-m", "nDCG@10")[0]["held_out"] is None


@pytest.mark.filterwarnings("error")
def test_the_api_remembers_what_it_tuned(sample):
    bench = Workbench.from_project()
    tuning = bench.tune(grid=Grid([0.3, 0.6, 1.2], [0, 0.3, 0.75]))
    [found] = bench.compare(None, tuning.best.setting)
    assert found.held_out.value == pytest.approx(tuning.held_out.value)


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("score --run new --fail-under RR=0.99", 1),
        ("compare new old --max-drop 0", 1),
        ("score --run missing", 2),
        ("score --run new", 0),
    ],
)
def test_the_status_is_true_even_if_nobody_reads_either_stream(runs, command, status):
    reader, writer = os.pipe()
    os.close(reader)
    arguments = f"{WORKBENCH} {command} --judgments qrels".split()
    assert subprocess.run(arguments, stdout=writer, stderr=writer).returncode == status
    os.close(writer)


@pytest.mark.parametrize("closed", [">&-", "2>&-", "<&- >&- 2>&-"])
def test_closed_streams_are_no_fault(runs, closed):
    command = f"{WORKBENCH} score --run new --judgments qrels --fail-under RR=0.99 {closed}"
    result = subprocess.run(command, shell=True, capture_output=True, text=True)
    assert result.returncode == 1 and "Traceback" not in result.stdout + result.stderr


def test_a_run_on_a_terminal_shows_escapes_as_text(cli):
    write_lines("c.jsonl", {"id": "a\x1b[2J", "text": "cat"})
    Path("q.txt").write_text("cat\n")
    command = "run", "-o", "-", "--corpus", "c.jsonl", "--queries", "q.txt"
    shown = pexpect.run(f"{WORKBENCH} {' '.join(command)}", encoding="utf-8")
    assert "a␛[2J" in shown and "a\x1b" not in shown
    assert "a\x1b[2J" in cli(*command).out


@pytest.fixture
def tagged(runs):
    tags = ["easy"] * 6 + ["easy, short"] * 6 + ["hard"] * 2
    rows = [f'q{n},words {n},"{tag}"\n' for n, tag in enumerate(tags)]
    Path("q.csv").write_text("query_id,query,category\n" + "".join(rows))
    return *runs, "--queries", "q.csv"


def test_tags_choose_and_group_the_queries(cli, tagged):
    def score(*options):
        return cli("score", "--run", *tagged[1:], *options)

    assert score("--only", "hard", "--format", "json").json()["mean"] == {"RR": 0.375}
    assert score("--only", "hard", "--only", "short", "--format", "json").json()["queries"] == 8
    assert "Only queries tagged hard" in score("--only", "hard").out
    by_tag = score("--by-tag", "--format", "json").json()["by_tag"]
    assert {tag: part["queries"] for tag, part in by_tag.items()} == {
        "easy": 12,
        "hard": 2,
        "short": 6,
    }
    assert ["hard", "2", "0.3750"] in map(str.split, score("--by-tag").out.splitlines())
    assert "Did you mean hard?" in score("--only", "hrd").err


def test_each_tag_has_its_own_verdict(cli, tagged):
    out = cli("compare", *tagged, "--by-tag", "--format", "tsv").out
    rows = {row["tag"]: row for row in csv.DictReader(out.splitlines(), dialect="excel-tab")}
    assert (rows["easy"]["difference"], rows["easy"]["verdict"]) == ("0.5", "better")
    assert (rows["hard"]["difference"], rows["hard"]["verdict"]) == (
        "-0.625",
        "too few judged to tell",
    )
    assert "RR by tag" in cli("compare", *tagged, "--format", "html").out
    assert "no query has a tag" in cli("compare", *tagged[:-2], "--by-tag").err


def test_a_run_never_joins_the_corpus(cli, sample):
    assert "indexed as a document" in cli("run", "-o", "sample_corpus/run.txt").err
    for harmless in "sample_corpus/bm25.run", "sample_corpus/.runs/run.txt":
        assert cli("run", "-o", harmless).status == 0


def test_the_api_draws_a_sample_and_estimates(cli):
    """Only `old` is judged. Its results are irrelevant, and those of `new` are all relevant."""
    queries = [f"q{n}" for n in range(12)]
    write_run("old", dict.fromkeys(queries, "abcde"))
    write_run("new", dict.fromkeys(queries, "vwxyz"))
    grades = {query: dict.fromkeys("abcde", 0) for query in queries}
    by_model = {query: dict.fromkeys("vwxyz", 3) for query in queries}
    bench = Workbench(judgments=grades, model_judgments=by_model)
    [before] = bench.compare("old", "new", measures="P@5")
    assert (before.value, before.verdict, before.estimate) == (0, "too few judged to tell", None)
    for query, doc_id in bench.sample("old", "new", size=before.grades_needed):
        grades[query][doc_id] = 1
    [after] = Workbench(judgments=grades).compare("old", "new", measures="P@5")
    assert (after.value, after.verdict) == (pytest.approx(0.5), "better")
    assert after.estimate.interval[0] < 1 < after.estimate.interval[1]


def test_a_measure_with_no_cut_off_is_told_that_a_sample_needs_one(cli, runs):
    write_run("new", {f"q{n}": "axyz" for n in range(14)})
    assert "a measure with a cut-off" in cli("compare", *runs).out


def test_a_tuned_setting_is_still_held_out_after_one_of_its_values_is_changed(cli, sample):
    best = cli("tune", *SMALL, "--weight-range", "title=1:5:2", "--save", "t", "--format", "json")
    assert best.json()["best"]["fields"] == {"title": 5}
    assert comparisons(cli, "current", "t,title=4", "-m", "nDCG@10")[0]["held_out"]
    assert comparisons(cli, "current", "title=5", "-m", "nDCG@10")[0]["held_out"] is None


def test_a_gate_says_which_edits_it_cannot_see_and_a_snapshot_sees_them(cli, sample):
    Path("stop.txt").write_text("recipe\n")
    cli("snapshot", "release", "stop=stop.txt")
    Path("stop.txt").write_text("egg\niron\nsourdough\n")
    gate = "stop=stop.txt", "-m", "nDCG@10", "--max-drop", "0.001"
    blind = cli("compare", "stop=stop.txt", *gate)
    assert "No query differs" in blind.out
    assert "Both sides read stop.txt" in blind.out
    assert cli("compare", "snapshot:release", *gate).status == 1


def test_a_snapshot_with_a_settings_name_is_of_that_setting(cli, sample):
    with Path("workbench.toml").open("a") as file:
        file.write("\n[settings.flat]\nb = 0\n")
    assert "results of flat" in cli("snapshot", "flat").err
    [same] = comparisons(cli, "snapshot:1", "flat", "-m", "nDCG@10")
    assert same["ties"] == 25


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("compare current tfidf -o report.pdf", "Name it .html"),
        ("compare current", "required: B"),
        ("score tfidf", "after --setting"),
        ("score --setting stop=recipe", "stop=+recipe"),
    ],
)
def test_a_slip_gets_short_advice(cli, sample, arguments, advice):
    result = cli(*arguments.split())
    assert result.status == 2
    assert advice in result.err
    assert len(result.err.splitlines()) <= 2


def test_the_offered_sample_is_of_the_same_systems_and_files(cli):
    documents = (
        {"id": f"{n}-{d}", "title": "other" if d % 2 else f"w{n}", "text": f"w{n}"}
        for n in range(14)
        for d in range(30)
    )
    write_lines("c.jsonl", *documents)
    rows = (f"w{n},{n}-{d},{grade}\n" for n in range(14) for d, grade in [(8, "hit"), (6, "miss")])
    Path("j.csv").write_text("query,doc_id,grade\n" + "".join(rows))
    files = ("--corpus", "c.jsonl", "--judgments", "j.csv", "--grade-values", "hit=1,miss=0")
    ranking = ("--field", "title=2", "--field", "text", "--k1", "0.9")
    result = cli("compare", "current", "title=0", "-m", "P@10", *files, *ranking)
    offered = shlex.split(result.out.partition("workbench judge")[2].splitlines()[0])
    assert cli("judge", *offered, "--export", "pairs.jsonl").status == 0
    assert {"title=2", "text", "0.9"} <= set(offered)
