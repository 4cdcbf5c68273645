import csv
import json
import tomllib
from html.parser import HTMLParser
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from workbench.ranking.ranker import Ranker

SMALL = ("--k1-range", "0:2.4:3", "--b-range", "0:1:5")
FORMATS = ["table", "json", "tsv", "markdown", "html"]
HOSTILE = '</title><script>x</script> "a|b" ``c` \\| [l](http://x) *d* @e &amp; \x1b[2J'


def films(size=6, text="star"):
    """The title's match is the relevant one, and loses until the title weighs more."""
    docs = [("a", "star", "ship ox"), ("b", "ship", "star star"), ("c", "ox", "stars")]
    records = [dict(zip(("id", "title", "text"), doc, strict=True)) for doc in docs]
    Path("c.jsonl").write_text("\n".join(map(json.dumps, records)))
    query = "[queries.q{}]\ntext = {}\ngrades = {{ a = 1, b = 0, c = 0 }}\n"
    Path("j.toml").write_text("".join(query.format(n, json.dumps(text)) for n in range(size)))
    return "--corpus", "c.jsonl", "--judgments", "j.toml"


@pytest.fixture
def runs():
    """On RR, `new` loses 0.5 on q0 and q1 of 10 queries."""
    Path("qrels").write_text("".join(f"q{n} 0 a 1\nq{n} 0 b 0\n" for n in range(10)))
    for name, lost in ("old", 0), ("new", 2):
        lines = [f"q{n} Q0 a 1 2 x\nq{n} Q0 b 2 {3 if n < lost else 1} x\n" for n in range(10)]
        Path(name).write_text("".join(lines))
    return "old", "new", "--judgments", "qrels", "-m", "RR"


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), set(), []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(dict(attributes))

    def handle_data(self, text):
        self.texts.append(text)


def assert_cells_equal_score(cli, grid, measure, *options):
    for cell in grid:
        fields = [f"--field={name}={weight}" for name, weight in cell["fields"].items()]
        setting = "--k1", cell["k1"], "--b", cell["b"], *fields
        scored = cli("score", "-m", measure, *setting, *options, "--format", "json").json()
        assert cell["value"] == pytest.approx(scored["mean"][measure], abs=1e-12)


@pytest.mark.parametrize(
    ("measure", "ranker"), [("nDCG@10", "bm25"), ("AP", "robertson"), ("P@3", "bm25l")]
)
def test_every_cell_equals_score(cli, sample, measure, ranker):
    grid = cli("tune", "-m", measure, "--ranker", ranker, *SMALL, "--format", "json").json()["grid"]
    assert len(grid) == 15
    assert_cells_equal_score(cli, grid, measure, "--ranker", ranker)


def test_cells_equal_score_on_scifact(cli, data):
    corpus = "--corpus", data / "scifact"
    ranges = "--k1-range", "0.9:1.2:2", "--b-range", "0.4:0.75:2"
    found = cli("tune", *corpus, *ranges, "--format", "json").json()
    assert_cells_equal_score(cli, found["grid"], "nDCG@10", *corpus)
    ends = [found["grid"][0]["value"], found["held_out"]["baseline"]]
    assert ends == pytest.approx([0.6804, 0.6857], abs=0.005)


def test_the_default_grid_and_its_record(cli, sample):
    found = cli("tune", "--format", "json").json()
    assert len({(cell["k1"], cell["b"]) for cell in found["grid"]}) == 21 * 21
    assert found["best"]["value"] == pytest.approx(max(cell["value"] for cell in found["grid"]))
    assert found["held_out"]["baseline"] == found["baseline"]["value"]
    assert found["corpus"]["fingerprint"] and found["judgments"]["fingerprint"]


def test_the_seed_deals_the_folds(cli, sample):
    runs = [cli("tune", *SMALL, "--seed", seed, "--format", "json").json() for seed in "00123"]
    assert runs[0] == runs[1]
    assert len({run["held_out"]["tuned"] for run in runs}) > 1


@pytest.mark.parametrize("ranges", [(), SMALL, ("--k1-range", "1.2:2:2", "--b-range", "0:1:201")])
def test_the_heat_map_fits_and_needs_no_colour(cli, sample, ranges):
    out = cli("tune", *ranges).out
    best = cli("tune", *ranges, "--format", "json").json()["best"]
    assert max(map(len, out.splitlines())) <= 80 and "\x1b" not in out
    rows = {float(line.split("│")[0]): line for line in out.splitlines() if "│" in line}
    assert "[*]" in rows[best["b"]] and "[o]" in rows[0.75]
    assert {"·", "█"} <= set("".join(rows.values()))


def test_weights_are_tuned_and_saved(cli):
    options = (*films(), "--k1-range", "1.2:1.2", "--b-range", "0.75:0.75")
    result = cli("tune", *options, "--weight-range", "Title=1:5:3", "--save", "mine")
    assert "held-out queries: better" in result.out
    saved = tomllib.loads(Path("workbench.toml").read_text())["settings"]["mine"]
    assert saved["fields"] == {"title": 3, "text": 1}  # the smallest change that is best
    [found] = cli("compare", "current", "mine", "-m", "RR", "--format", "json").json()[
        "comparisons"
    ]
    assert (found["value"], found["verdict"]) == (1, "better")


def test_tfidf_has_only_weights_to_tune(cli):
    options = (*films(), "--ranker", "tfidf")
    assert "no k1 or b" in cli("tune", *options).err
    out = cli("tune", *options, "--weight-range", "title=1:3:3", "--format", "tsv").out
    assert [row["title"] for row in csv.DictReader(out.splitlines(), dialect="excel-tab")] == [
        "1.0",
        "2.0",
        "3.0",
    ]


def test_saving_as_current_sets_the_projects_own(cli, sample):
    best = cli("tune", *SMALL, "--save", "current", "--format", "json").json()["best"]
    assert cli("score", "--format", "json").json()["mean"]["nDCG@10"] == best["value"]


def test_a_grid_of_worse_settings_is_not_saved(cli, sample):
    result = cli("tune", "--k1-range", "3:3", "--b-range", "1:1", "--save", "current")
    assert "Nothing in the grid beats" in result.err
    assert tomllib.loads(Path("workbench.toml").read_text())["k1"] == 1.2


def test_the_ranker_says_how_to_apply_the_best(cli, monkeypatch):
    monkeypatch.setattr(Ranker, "applying", lambda self, setting: [f"PUT {setting.k1}"])
    out = cli("tune", *films(), "--k1-range", "2:2", "--weight-range", "title=5:5").out
    assert out.endswith("\nPUT 2.0\n")


def test_too_few_queries_for_the_folds(cli):
    result = cli("tune", *films(3), *SMALL, "--format", "json")
    assert (result.status, result.json()["held_out"]["tuned"]) == (0, None)
    assert "5 folds need as many judged queries" in result.err
    assert "nan" not in cli("tune", *films(3), *SMALL).out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("tune --k1-range 2:1", "LOW:HIGH"),
        ("tune --k1-range nan:1", "LOW:HIGH"),
        ("tune --k1-range 0:1:0", "steps"),
        ("tune --b-range 0:2", "b must be from 0 to 1"),
        ("tune --k1-range 0:1:900 --b-range 0:1:900", "810,000 cells"),
        ("tune --weight-range 1:2", "FIELD="),
        ("tune --weight-range titel=1:2", "Did you mean title?"),
        ("tune --weight-range title=1:2 --weight-range title=3:4", "two ranges"),
        ("tune --weight-range title=1:5000", "weight of title"),
        ("tune --folds 1", "2 folds"),
        ("tune -m AP -m RR", "one measure"),
        ("tune --save=", "needs a name"),
        ("compare current", "required"),
        ("compare current nothing", "unknown system"),
        ("compare current b=0 --max-drop nan", "0 or more"),
        ("compare current b=0 --seed -1", "0 or more"),
    ],
)
def test_bad_usage(cli, options, message):
    result = cli(*options.split(), *films())
    assert (result.status, result.out) == (2, "") and message in result.err


def test_the_published_comparison(cli, data):
    runs = [data / "robust03" / f"input.{name}.gz" for name in ("aplrob03a", "pircRBa1")]
    options = "--judgments", data / "robust03" / "robust03_qrels.txt", "-m", "AP"
    [found] = cli("compare", *runs, *options, "--format", "json").json()["comparisons"]
    figures = [
        found["baseline"],
        found["value"],
        found["difference"],
        *found["interval"],
        found["p"],
    ]
    assert figures == pytest.approx([0.2998, 0.3101, 0.0102, -0.0118, 0.0323, 0.3599], abs=5e-5)
    assert found["verdict"] == "too close to call"


def test_run_files_need_no_corpus_and_several_are_corrected(cli, runs):
    new, old = cli("compare", "old", "new", "old", *runs[2:], "--format", "json").json()[
        "comparisons"
    ]
    assert (new["wins"], new["ties"], new["losses"], new["value"]) == (0, 8, 2, 0.9)
    assert new["p"] == pytest.approx(2 * 0.167851, abs=1e-5)  # t = -1.5 on 9 degrees of freedom
    assert [query["query_id"] for query in new["moved"]] == ["q0", "q1"]
    assert (old["difference"], old["p"], old["moved"]) == (0, 1, [])
    exact = cli("compare", *runs, "--test", "randomisation", "--format", "json").json()
    assert exact["comparisons"][0]["p"] == 0.5


@pytest.mark.parametrize("form", FORMATS)
def test_the_gate_names_the_queries(cli, runs, form):
    failed = cli("compare", *runs, "--max-drop", "0.09", "--format", form)
    assert failed.status == 1 and "RR dropped by 0.1," in failed.err
    assert [n for n in range(10) if f"q{n}" in failed.err] == [0, 1]
    assert cli("compare", *runs, "--max-drop", "0.1", "--format", form).status == 0
    assert cli("compare", "old", "old", *runs[2:], "--max-drop", "0", "--format", form).status == 0


def test_systems_in_different_languages(cli):
    found = cli("compare", "current", "language=none", *films(), "-m", "NumRet", "--format", "json")
    assert [system["language"] for system in found.json()["systems"]] == ["english", "none"]
    assert found.json()["comparisons"][0]["difference"] == -6  # "stars" no longer matches


@pytest.mark.parametrize("form", FORMATS)
def test_one_query_has_no_test(cli, form):
    result = cli("compare", "current", "title=5", *films(1), "--format", form)
    assert result.status == 0 and "too few judged to tell" in result.out
    assert "nan" not in result.out.lower()


@pytest.mark.parametrize("form", ["html", "markdown"])
def test_user_text_stays_text(cli, form):
    name = "<img src=x>`_"
    Path("workbench.toml").write_text(f'[settings."{name}"]\nfields = {{ title = 0 }}\n')
    options = *films(text=f"star {HOSTILE}"[:70]), "--max-drop", "0", "--format", form
    out = cli("compare", "current", name, *options).out
    page = Page(out if form == "html" else MarkdownIt().enable("table").render(out))
    assert not page.tags & {"script", "img", "a", "em", "link"}
    assert not page.attributes & {"src", "href"} and "url(" not in out
    assert f"star {HOSTILE}"[:70].replace("\x1b", "␛") in page.texts
    assert any(text.startswith(name) for text in page.texts)
    assert ("svg" in page.tags) == (form == "html")


@pytest.mark.parametrize("form", FORMATS)
def test_escape_sequences_never_reach_the_terminal(cli, form):
    options = *films(text="star \x1b[2J"), "--max-drop", "0", "--format", form
    result = cli("compare", "current", "title=0", *options)
    assert result.status == 1 and "\x1b" not in result.out + result.err


def test_a_report_takes_its_format_from_its_name_and_can_be_rewritten(cli, runs):
    for name, form in ("r.html", "html"), ("r.html", "html"), ("r.md", "markdown"), ("r", "table"):
        assert cli("compare", *runs, "-o", name).out == ""
        assert Path(name).read_text("utf-8") == cli("compare", *runs, "--format", form).out


@pytest.mark.parametrize(
    "target",
    ["new", "./qrels", "link", "workbench.toml", "sample_corpus/bread/focaccia.md", "judgments"],
)
def test_a_report_never_replaces_an_input(cli, sample, runs, target):
    Path("link").symlink_to("old")
    files = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    result = cli("compare", *runs, "-o", target)
    assert result.status == 2 and Path(target).name in result.err
    assert files == {path: path.read_bytes() for path in files}
