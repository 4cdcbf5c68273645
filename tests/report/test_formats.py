"""What a report says in each format, and which files it may replace."""

from pathlib import Path

import pytest

from tests.writing import write_run
from workbench import Workbench

FORMATS = ["table", "json", "tsv", "markdown", "html"]


@pytest.mark.parametrize("form", FORMATS)
def test_a_models_grades_alone_give_a_verdict_that_says_so(cli, runs, form):
    result = cli(
        "compare", "old", "new", "--model-judgments", "qrels", "-m", "RR", "--format", form
    )
    assert "better" in result.out and "by a model's grades" in result.out.replace("&#x27;", "'")


@pytest.mark.parametrize("form", FORMATS)
def test_the_worst_loss_shows_among_many_wins(cli, runs, form):
    write_run("old", {f"q{n}": "bcda" if n < 12 else "abcd" for n in range(14)})
    write_run("new", {f"q{n}": "abcd" for n in range(13)} | {"q13": "bacd"})
    out = cli("compare", *runs, "--format", form).out
    assert "q13" in out and "q0" in out and ("worst_loss" in out or "Worst losses" in out)


@pytest.mark.parametrize("form", FORMATS)
def test_a_query_with_no_results_is_named_in_the_result(cli, runs, form):
    write_run("new", {f"q{n}": "abcd" for n in range(14) if n != 7})
    assert "scored as 0: q7" in cli("compare", *runs, "--format", form).out
    if form in ("table", "json"):
        assert "scored as 0: q7" in cli("score", "--run", *runs[1:], "--format", form).out


@pytest.mark.parametrize(
    "target", ["judgments/second.tsv", "README.md", "data.json", "sample_corpus/report.html"]
)
def test_a_report_replaces_only_a_report_and_never_joins_the_corpus(cli, sample, target):
    for name in "judgments/second.tsv", "README.md", "data.json":
        Path(name).write_text("Baseline: mine\n")
    files = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    result = cli("compare", "current", "b=0", "-o", target)
    assert result.status == 2 and target in result.err
    assert files == {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_a_report_of_any_format_can_be_replaced(cli, runs):
    Path("r").touch()
    for form in *FORMATS, "table":
        assert cli("compare", *runs, "--format", form, "-o", "r").status == 0


def test_the_report_tells_a_stranger_what_happened(cli, sample):
    page = cli("compare", "current", "k1=0.45,b=0.2", "--format", "html").out
    assert "<b>k1=0.45,b=0.2</b> is better than <b>current</b>" in page
    assert page.index("What changed") < page.index("Worst losses") < page.index("Best wins")
    result = cli("compare", "current", "k1=0.45,b=0.2", "-m", "nDCG@10", "--format", "json")
    worst = result.json()["comparisons"][0]["worst_losses"][0]
    before, after = page.partition("Worst losses")[2].split("</ol>")[:2]
    for part, setting in (before, "current"), (after, "k1=0.45,b=0.2"):
        hits = Workbench.from_project().search(worst["query"], setting=setting)
        places = [part.index(f'title="{hit.doc_id}"') for hit in hits]
        assert places == sorted(places)


def test_a_headline_does_not_spell_out_a_long_setting(cli, sample):
    long = "k1=0.45,b=0.2,exact.title=3,phrase=0.5,coverage=0.5,fuzzy=0.5"
    report = cli("compare", "current", long, "--format", "markdown").out
    assert "### `The new setting` is better than `current`" in report
    assert long in report
