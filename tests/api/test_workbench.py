import ast
import subprocess
import sys
from itertools import count
from pathlib import Path

import numpy as np
import pytest

import workbench
from workbench import Grid, Setting, Workbench, WorkbenchError, load_judgments

ROOT = Path(__file__).parents[2]
TEXTS = {"a": "cat", "b": "cat", "c": "dogs", "d": "owl"}


@pytest.fixture
def sample():
    return Workbench.from_project(ROOT / "sample_corpus")


def test_importing_the_package_costs_nothing():
    code = "import sys, workbench; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_stub_types_every_public_name():
    stub = ast.parse(Path(workbench.__file__).with_suffix(".pyi").read_text())
    imports = [node for node in stub.body if isinstance(node, ast.ImportFrom)]
    typed = {alias.asname: node.module for node in imports for alias in node.names}
    assert typed == {name: getattr(workbench, name).__module__ for name in workbench.__all__}
    assert not hasattr(workbench, "nothing")


@pytest.mark.parametrize(
    "documents",
    [
        TEXTS,
        {doc_id: {"text": text} for doc_id, text in TEXTS.items()},
        ({"id": doc_id, "text": text} for doc_id, text in TEXTS.items()),
    ],
)
def test_documents_in_memory(documents):
    bench = Workbench(documents)
    hits = bench.search("cats")
    assert [(hit.rank, hit.doc_id, hit.title) for hit in hits] == [(1, "b", "cat"), (2, "a", "cat")]
    assert hits[0].score == pytest.approx(np.log(2))
    assert bench.search("cats", setting="language=none") == []
    why = bench.explain("cat dog", "c")
    assert ([term.term for term in why.terms], why.missing) == (["dog"], ("cat",))


def test_textbook_scores():
    texts = ["search engine index search engine", "search results page", *["x y z"] * 3]
    bench = Workbench(dict(enumerate(texts)), language="none")
    hits = bench.search("search engine", setting=Setting("robertson"))
    assert [hit.score for hit in hits] == pytest.approx([1.7426, 0.3535], abs=5e-5)


def test_saturation_beats_keyword_stuffing():
    texts = ["search engine " * 5 + "w " * 40, "search engine index ranking", "x y", *["x y z"] * 2]
    bench = Workbench(dict(enumerate(texts)), {"search engine": {1: 1}}, language="none")
    assert [bench.evaluate(r, "P@1").mean["P@1"] for r in ("tfidf", "robertson")] == [0, 1]


def test_a_corpus_by_path_ignores_any_project_around_it():
    Path("workbench.toml").write_text("k1 = 3\n")
    bench = Workbench(ROOT / "sample_corpus", fields={"title": 2})
    assert bench.setting == Setting(weights={"title": 2, "text": 0})


def test_every_kind_of_system_gives_the_commands_numbers(cli, sample):
    files = "--corpus", ROOT / "sample_corpus", "--judgments", ROOT / "judgments/sample.toml"
    expected = cli("score", *files, "--k1", 2, "--per-query", "--format", "json").json()

    def retriever(query):
        return [hit.doc_id for hit in sample.search(query, 1000, Setting(k1=2))]

    sample.write_run("mine.run", retriever)
    for system in Setting(k1=2), "k1=2", retriever, "mine.run", Path("mine.run"):
        scores = sample.evaluate(system)
        assert (scores.mean, scores.per_query) == (expected["mean"], expected["per_query"])


def test_compare(sample):
    [same] = sample.compare(None, "current")
    assert (same.difference, same.p, same.ties) == (0, 1, 25)
    grades = {query.text: query.grades for query in sample.judgments.judged}

    def oracle(query):
        return sorted(grades[query], key=grades[query].get, reverse=True)

    best, _ = sample.compare(None, oracle, "tfidf")
    assert (best.system, best.value, best.verdict) == ("oracle", pytest.approx(1), "better")
    assert best.p == 2 * best.p_raw


def test_tune(sample):
    result = sample.tune("AP", Grid(k1=[0.5, 2], b=[0, 1], weights={"Title": [1, 3]}))
    values = [sample.evaluate(cell.setting, "AP").mean["AP"] for cell in result.cells]
    assert len(set(values)) == 8
    assert result.best.value == pytest.approx(max(values))
    assert result.held_out.baseline == sample.evaluate(measures="AP").mean["AP"]


def test_judgments_by_id_with_their_text():
    judgments = load_judgments({7: {"a": np.int64(1)}, 8: {"d": 1}}, {7: "cat"})
    with pytest.warns(UserWarning, match="no text"):
        scores = Workbench(TEXTS, judgments).evaluate(measures="RR")
    assert scores.per_query == {"7": {"RR": 0.5}, "8": {"RR": 0}}


def test_a_function_may_repeat_ids_or_never_end():
    bench = Workbench(judgments={"q": {"1": 1}})
    assert bench.evaluate(lambda _: (n // 20 for n in count()), "P@2").mean == {"P@2": 0.5}
    assert bench.evaluate(lambda _: np.array([0, 1]), "RR").mean == {"RR": 0.5}


def test_a_function_with_ids_of_another_kind_is_refused():
    with pytest.raises(WorkbenchError, match=r"'a#0'.*'a'"):
        Workbench(judgments={"q": {"a": 1}}).evaluate(lambda _: ["a#0"])


@pytest.mark.parametrize(
    "results", ["a", None, {"a"}, {"a": 1.0}, [("a", "high")], [object()], [0.5]]
)
def test_a_function_must_return_ids_in_order(results):
    with pytest.raises(WorkbenchError, match="list of document ids"):
        Workbench(judgments={"q": {"a": 1}}).evaluate(lambda _: results)


@pytest.mark.parametrize("name", ["r.txt", "r.gz"])
def test_a_failed_run_leaves_the_earlier_one(name):
    bench = Workbench(TEXTS, {"cat": {"a": 1}, "owl": {"d": 1}})
    bench.write_run(name)
    before = Path(name).read_bytes()
    with pytest.raises(WorkbenchError, match=r"query .owl.: KeyError"):
        bench.write_run(name, {"cat": ["c"]}.__getitem__)
    assert [path.read_bytes() for path in Path().iterdir()] == [before]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Workbench().search("cat"), "no corpus"),
        (lambda: Workbench(TEXTS).evaluate(), "no judgments"),
        (lambda: Workbench(TEXTS, {"cat": {}}).evaluate(), "no query has a grade"),
        (lambda: Workbench(TEXTS, {"cat": ["a"]}), "numbers by id"),
        (lambda: Workbench(TEXTS, {"cat": {"a": float("nan")}}), "numbers by id"),
        (lambda: Workbench(TEXTS).evaluate(["a"]), "not a list"),
        (lambda: Workbench(TEXTS).search("cat", 0), "1 or more"),
        (lambda: Workbench(TEXTS).search("cat", 1, Setting(weights={"x": 2})), "unknown field"),
        (lambda: Workbench(TEXTS).explain("cat", "z"), "no document 'z'"),
        (lambda: Workbench(["cat"]).search("cat"), "mapping from ids to texts"),
        (lambda: Workbench({}).search("cat"), "no documents|nothing could"),
        (lambda: Workbench("absent").search("cat"), "no such corpus"),
        (Workbench.from_project, "no workbench.toml"),
    ],
)
def test_mistakes(call, message):
    with pytest.raises(WorkbenchError, match=message):
        call()


def test_a_title_is_whole_and_a_missing_one_is_the_first_paragraph():
    documents = {"a": {"title": "Cats\n\nand dogs", "text": "x"}, "b": {"text": "Cats\n\nsleep"}}
    titles = {hit.doc_id: hit.title for hit in Workbench(documents).search("cats")}
    assert titles == {"a": "Cats and dogs", "b": "Cats"}
