import sys
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest

from workbench.judgments.change import Change
from workbench.judgments.model import Judgments, Query
from workbench.judgments.store import Store
from workbench.judgments.toml import dumps_toml, read_toml
from workbench.project import Project

RATERS = "query,doc_id,rater_1,rater_2\nrye,a,3,0\nrye,b,1,2\nrye,c,0,0\nrye,d,2,\n"
TEXTS = {"a.md": "rye bread", "b.md": "rye flour", "c.md": "rye seed"}
MERGE = ("merge", "raters.csv", "-o", "all.toml")
JUDGMENTS = Path("j.toml")


@pytest.fixture(autouse=True)
def raters(isolated):
    Path("raters.csv").write_text(RATERS)


@pytest.fixture
def project():
    Path("docs").mkdir()
    for name, text in TEXTS.items():
        Path("docs", name).write_text(text)
    Path("workbench.toml").write_text('corpus = "docs"\njudgments = "j.toml"\n')
    details = {
        doc.id: {"fingerprint": doc.fingerprint}
        for doc in Project.load().engine().collection.scan()
    }
    query = Query("q", "rye", grades={"a.md": 3, "b.md": 1, "c.md": 0}, details=details)
    JUDGMENTS.write_text(dumps_toml(Judgments({"q": query})).replace("= 3", "= 3 # a classic"))


def test_agreement_on_quepids_raters(cli, data):
    path = data / "quepid/Broad_Query_Set_individual_ratings.csv"
    found = cli("agree", path, "--format", "json").json()
    pair = found["pairs"][0]
    assert len(found["pairs"]) == 3
    values = pair["kappa"], pair["weighted_kappa"], found["alpha"]
    assert values == pytest.approx((0.6820, 0.7631, 0.7695), abs=5e-5)


def test_agree_in_each_format(cli):
    found = cli("agree", "raters.csv", "--format", "json").json()
    # They agree on 1 of 3, and would by chance on 2 of 9.
    assert (found["pairs"][0]["overlap"], found["pairs"][0]["kappa"]) == pytest.approx((3, 1 / 7))
    assert [row["doc_id"] for row in found["disagreements"]] == ["a", "b"]
    assert "rater_1\trater_2\t3\t1\t0.142857" in cli("agree", "raters.csv", "--format", "tsv").out
    assert "worst first: 2 of 2" in cli("agree", "raters.csv").out


@pytest.mark.parametrize("files", [("me.toml", "llm.toml"), ("llm.toml", "me.toml")])
def test_agree_says_how_much_more_generous_a_model_is(cli, files):
    for name, head, grades in ("me", "", "00001122"), ("llm", "model = true", "01112233"):
        lines = (f"d{n} = {grade}" for n, grade in enumerate(grades))
        Path(f"{name}.toml").write_text("\n".join([head, "[queries.q.grades]", *lines]))
    out = cli("agree", *files).out
    assert "llm (a model) is more generous" in out
    assert "grades 0.88 higher" in out and "88% of the pairs relevant, against 50%" in out
    (pair,) = cli("agree", *files, "--format", "json").json()["pairs"]
    assert pair["generosity"] == (7 / 8 if pair["b"] == "llm" else -7 / 8)
    assert pair["kappa_interval"][0] < pair["kappa"] < pair["kappa_interval"][1]


def test_judges_who_share_a_name_and_no_document(cli):
    for name in "ab":
        Path(f"{name}.toml").write_text(f'judge = "me"\n[queries.q.grades]\n{name} = 1\n')
    result = cli("agree", "a.toml", "b.toml", "--format", "json")
    (pair,) = result.json()["pairs"]
    assert (pair["a"], pair["b"], pair["kappa"]) == ("a.toml", "b.toml", None)
    assert "no kappa" in result.err


@pytest.mark.parametrize(
    ("argv", "cause"),
    [
        (("agree", "all.toml"), "one judge"),
        (("agree", "all.toml", "./all.toml"), "named twice"),
        (MERGE, "--force"),
        (("merge", "raters.csv", "-o", "raters.csv", "--force"), "own file"),
        (("merge", "raters.csv", "-o", "all.csv", "--settle"), "only a .toml"),
        (("check", "--min-judged", "nan"), "from 0 to 1"),
    ],
)
def test_refusals_write_nothing(cli, argv, cause):
    Path("all.toml").write_text("format = 1\n")
    result = cli(*argv)
    assert (result.status, cause in result.err) == (2, True)
    assert {path.read_text() for path in Path().iterdir()} == {RATERS, "format = 1\n"}


def test_settling_goes_on_where_it_stopped(cli, monkeypatch):
    offered = []

    def settle_one(args, judgments, disagreements):
        offered.append([found.doc_id for found in disagreements])
        store, first = Store(judgments), disagreements[0]
        query = store.judgments.queries[first.query_id]
        store.apply(Change(query, query.graded(first.doc_id, 1, fingerprint="ff")))
        store.sync()
        return 0

    def grades():
        return read_toml(Path("all.toml")).judged[0].grades

    monkeypatch.setitem(sys.modules, "workbench.cli.open", SimpleNamespace(launch=settle_one))
    results = [cli(*MERGE, "--settle") for _ in range(3)]
    assert offered == [["a", "b"], ["b"]]
    assert "No disagreement is left" in results[2].err
    assert grades() == {"a": 1, "b": 1, "c": 0, "d": 2}
    counts = cli(*MERGE, "--force", "--rule", "max", "--format", "json").json()
    assert counts == {"queries": 1, "grades": 4, "model_labelled": 0, "disagreements": 2}
    assert grades() == {"a": 3, "b": 2, "c": 0, "d": 2}


def test_check_passes_when_only_the_layout_has_changed(cli, project):
    Path("docs/a.md").write_text("rye\n  bread\n")
    result = cli("check")
    assert (result.status, result.out) == (0, "All checks passed. Mean Judged@10 is 1.0000.\n")


def test_check_reports_and_then_moves_only_what_was_renamed(cli, project):
    Path("docs/a.md").rename("docs/new.md")
    Path("docs/b.md").write_text("rye whisky")
    Path("docs/c.md").unlink()
    before, result = JUDGMENTS.read_text(), cli("check", "--format", "tsv")
    assert [line.split() for line in result.out.splitlines()[1:]] == [
        ["gone", "q", "c.md"],
        ["renamed", "q", "a.md", "new.md"],
        ["changed", "q", "b.md"],
    ]
    assert (result.status, JUDGMENTS.read_text()) == (1, before)
    result = cli("check", "--move-renamed")
    assert "Moved 1 grade" in result.err
    assert "Failed: gone, changed." in result.out
    expected = before.replace("a.md", "new.md")
    assert sorted(JUDGMENTS.read_text().splitlines()) == sorted(expected.splitlines())


def test_a_whole_corpus_can_be_moved(cli, project):
    for name in TEXTS:
        Path("docs", name).rename(f"docs/old-{name}")
    assert cli("check", "--format", "json").json()["failed"] == ["renamed"]
    assert cli("check", "--move-renamed").status == 0


def test_a_rename_that_is_ambiguous_is_not_made(cli, project):
    Path("docs/a.md").rename("docs/one.md")
    Path("docs/two.md").write_text(TEXTS["a.md"])
    before = tomllib.loads(JUDGMENTS.read_text())
    found = cli("check", "--move-renamed", "--format", "json").json()
    assert ([row["doc_id"] for row in found["gone"]], found["renamed"]) == (["a.md"], [])
    assert tomllib.loads(JUDGMENTS.read_text()) == before


def test_check_of_queries_and_coverage(cli, project):
    text = '[queries.q]\ntext = "rye"\ngrades = {"a.md" = 1}\n[queries.later]\ntext = "oats"\n'
    JUDGMENTS.write_text(text)
    assert cli("check").status == 0  # it lists only what is relevant, so it has no gaps
    JUDGMENTS.write_text(f"complete = false\n{text}")
    found = cli("check", "--format", "json").json()
    assert (found["failed"], found["no_grades"]) == (["thin"], [{"query_id": "later"}])
    assert found["Judged@10"] == pytest.approx(1 / 3)
    assert cli("check", "--min-judged", 0.3).status == 0
    JUDGMENTS.write_text('[queries.q.grades]\n"a.md" = 1\n')
    assert cli("check", "--format", "json").json()["failed"] == ["no_text"]
