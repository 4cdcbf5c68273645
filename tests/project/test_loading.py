"""workbench.toml."""

import tomllib
from pathlib import Path

import pytest

from workbench import Setting, WorkbenchError
from workbench.cli.options import open_systems
from workbench.project import Project

CONFIG = """\
# Our project.
format = 1
corpus = "c.csv"
judgments = "judgments/c.toml"
k1 = 2  # tuned in spring
b = 0.5
measures = ["RR"]
fields = {title = 2, text = 1}

[settings.flat]
b = 0
"""


@pytest.fixture(autouse=True)
def project(isolated):
    for folder in "judgments", "other":
        Path(folder).mkdir()
    Path("c.csv").write_text("id,title,text\na,Cats,cat\nb,Dogs,dog cat\n")
    Path("other/c.csv").write_text("id,body\na,cat\n")
    Path("judgments/c.toml").write_text('[queries.q]\ntext = "cat"\ngrades = {b = 1}\n')
    Path("workbench.toml").write_text(CONFIG)


def test_options_over_the_file_over_the_defaults(cli):
    report = cli("score", "--b", 0, "--format", "json").json()
    assert report["setting"] == {"ranker": "bm25", "k1": 2, "b": 0, "fields": {"title": 2}}
    assert report["mean"] == {"RR": 0.5}


def test_paths_are_relative_to_the_nearest_file(cli, monkeypatch):
    monkeypatch.chdir("other")
    assert cli("score", "--format", "json").json()["corpus"]["documents"] == 2
    assert cli("score", "--corpus", "../c.csv", "--judgments", "../judgments/c.toml").status == 0
    Path("workbench.toml").write_text('corpus = "c.csv"\n')
    report = cli("search", "cat", "--format", "json").json()
    assert (report["corpus"]["documents"], report["setting"]["k1"]) == (1, 1.2)


def test_an_empty_path_is_not_the_current_folder(cli):
    assert "cannot be the path of the corpus" in cli("index", "--corpus", "").err


def test_a_sibling_folder_is_not_above(monkeypatch):
    Path("other/workbench.toml").write_text("k1 = 3\n")
    monkeypatch.chdir("other")
    assert Project.load(Path("../judgments")).current().setting.k1 == 2


def test_another_corpus_gets_none_of_the_projects_files_or_fields(cli):
    Path("q.txt").write_text("cat\n")
    Path("workbench.toml").write_text(f'queries = "q.txt"\nid_field = "title"\n{CONFIG}')
    report = cli("search", "cat", "--corpus", "other/c.csv", "--format", "json").json()
    assert (report["corpus"]["fields"], report["setting"]["fields"]) == (["body"], {})
    for command in ["score"], ["run", "-o", "-"]:
        result = cli(*command, "--corpus", "other/c.csv")
        assert result.status == 2 and "no judgments yet" in result.err
    other = Project.load(corpus="other/c.csv")
    with pytest.raises(WorkbenchError, match="another corpus"):
        other.save_setting(Setting())


def test_naming_the_projects_own_corpus_changes_nothing(cli):
    assert cli("score", "--corpus", Path("c.csv").absolute()).out == cli("score").out != ""


def test_other_judgments_do_not_get_the_projects_grade_column(cli):
    Path("raters.csv").write_text("query,doc_id,rater1,rater2\ncat,a,0,1\n")
    Path("plain.csv").write_text("query,doc_id,grade\ncat,b,1\n")
    config = 'corpus = "c.csv"\njudgments = "raters.csv"\ngrade_column = "rater2"\n'
    Path("workbench.toml").write_text(config)
    for options, expected in ([], 1), (["--judgments", "plain.csv"], 0.5):
        assert cli("score", *options, "--format", "json").json()["mean"]["RR"] == expected


def test_saving_keeps_comments_and_a_k1_of_0():
    project = Project.load()
    setting = project.current().setting.changed({"k1": 0})
    project.save_setting(setting)
    project.save_setting(Setting("atire", weights={"title": 1, "text": 3}), "new one")
    project.save_measures(("AP", "P@5"))
    text, saved = Path("workbench.toml").read_text(), Project.load()
    assert "# Our project." in text and "# tuned in spring" in text
    assert (saved.current().setting, saved.measures) == (setting, ("AP", "P@5"))
    assert [system.setting for system in open_systems(saved, ["new one", "flat"])] == [
        Setting("atire", weights={"title": 1, "text": 3}),
        Setting(k1=0, b=0, weights={"title": 2, "text": 1}),
    ]


def test_a_saved_setting_is_the_one_that_was_in_use():
    Path("workbench.toml").write_text('corpus = "c.csv"\n')
    for options in {"language": "none", "fields": {"title": 2, "text": 1}}, {"b": 1}:
        project = Project.load(**options)
        setting = project.current().setting
        project.save_setting(setting, "mine")
        [saved] = open_systems(Project.load(), ["mine"])
        assert saved.setting == setting


def test_a_first_save_describes_the_work():
    Path("workbench.toml").unlink()
    template = {"template": Path("other/query.json").absolute()}
    Project.load(corpus="c.csv", language="german", opensearch=template).save_measures(("AP",))
    assert tomllib.loads(Path("workbench.toml").read_text()) == {
        "format": 1,
        "corpus": "c.csv",
        "judgments": "judgments/c.toml",
        "language": "german",
        "measures": ["AP"],
        "opensearch": {"template": "other/query.json"},
    }


def test_inline_systems():
    one, other = open_systems(Project.load(), ["robertson,k1=0.9,Title=3", "language=none"])
    assert one.setting == Setting("robertson", 0.9, 0.5, {"title": 3, "text": 1})
    assert (one.ranker().analyzer.language, other.ranker().analyzer.language) == ("english", "none")
    for text, message in ("flta", "mean flat"), ("k1=x", "a number"), ("titel=2", "mean title"):
        with pytest.raises(WorkbenchError, match=message):
            open_systems(Project.load(), [text])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"format = 2\nnovelty = 1", "Upgrade"),
        (b"k1 = 1\nb = ", "line 2"),
        (b"<<<<<<< HEAD\nk1 = 1", "git conflict"),
        (b"\xff\xfe", "UTF-8"),
        (b"judgements = 'x'", "Did you mean judgments?"),
        (b"k1 = '2'", "k1 must be a number"),
        (b"k1 = true", "k1 must be a number"),
        (b"k1 = nan", "k1 must be from"),
        (b"k1 = " + b"9" * 400, "k1 must be from"),
        (b"ranker = 'bm52'", "Did you mean bm25?"),
        (b"fields = {title = -1}", "weight of title"),
        (b"fields = [1]", "fields[0] has the wrong kind"),
        (b"measures = ['nDGC']", "Did you mean nDCG?"),
        (b"measures = []", "at least one measure"),
        (b"settings.x = 1", "settings.x has the wrong kind"),
        (b"settings.x.k2 = 1", "settings.x.k2"),
        (b"settings.x.b = 2", "settings.x: b must be from"),
        (b"scale = {1 = 'yes'}", "two or more grades"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_damaged_file_is_named_and_left_alone(cli, content, message):
    Path("workbench.toml").write_bytes(content)
    result = cli("search", "cat", "--corpus", "c.csv")
    assert result.status == 2
    assert "workbench.toml" in result.err and message in result.err
    assert Path("workbench.toml").read_bytes() == content


def test_a_named_setting_is_chosen_and_options_override_it(cli):
    Path("c.jsonl").write_text('{"id": "a", "title": "cat", "text": "dog"}\n')
    named = "[settings.soft]\nk1 = 0.5\nb = 0.1\nfields = {title = 3}\n"
    Path("workbench.toml").write_text(f'corpus = "c.jsonl"\n{named}')
    found = cli("search", "dog", "--setting", "soft", "--b", 0.2, "--format", "json").json()
    assert found["setting"] == {"ranker": "bm25", "k1": 0.5, "b": 0.2, "fields": {"title": 3}}
    assert [hit["doc_id"] for hit in found["hits"]] == ["a"]
    refused = cli("search", "dog", "--setting", "sofa")
    assert refused.status == 2 and "soft" in refused.err


def test_another_corpus_has_its_own_fields_read_by_the_projects_model():
    Path("mine.csv").write_text("id,title\na,cat\n")
    Path("theirs.csv").write_text("id,body\na,cat\n")
    Path("workbench.toml").write_text(
        'corpus = "mine.csv"\nreranker = "a/b"\nmodel_fields = ["title"]\n'
    )
    assert Project.load(corpus="theirs.csv").current().setting.model_fields == ("body",)
