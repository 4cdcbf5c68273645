"""Golden sets that quote text, and the chunks that other programs cut."""

import csv
import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from workbench import Workbench, WorkbenchError, load_judgments

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

ANSWER = "Zebras sleep standing up, in turns."
FILLER = " ".join(f"Sentence {n} is about nothing." for n in range(30))
GUIDE = f"# Guide\n\n{FILLER}\n\n## Sleep\n\n{ANSWER} They wake quickly.\n\n{FILLER}\n"
START = GUIDE.index(ANSWER)
PLACE = f"guide.md#{START}-{START + len(ANSWER)}"
QUESTION = "How do zebras sleep?"


@pytest.fixture(autouse=True)
def docs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("docs").mkdir()
    Path("docs/guide.md").write_bytes(GUIDE.replace("\n", "\r\n").encode())
    Path("docs/other.txt").write_text("Lions roar at night.")


def jsonl(name, *records):
    Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))
    return name


def sheet(name, *rows):
    with Path(name).open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return name


def test_a_passage_has_the_offsets_of_the_file_and_its_title_and_heading():
    (hit,) = Workbench("docs").search("zebras", setting="passages=200")
    start, end = map(int, hit.doc_id.removeprefix("guide.md#").split("-"))
    assert hit.document.fields["text"] == Path("docs/guide.md").read_text()[start:end]
    assert hit.title == "Guide › Sleep"


REFERENCE = {"content": ANSWER, "start_index": START, "end_index": START + len(ANSWER)}
GOLDEN_SETS = {
    "ragas": lambda: jsonl(
        "g.jsonl",
        {
            "user_input": QUESTION,
            "reference_contexts": [f"<1-hop>\n\n{ANSWER}"],
            "reference": "Up.",
        },
    ),
    "ragas as a sheet": lambda: sheet(
        "g.csv",
        ["user_input", "retrieved_contexts", "reference_contexts", "reference"],
        [QUESTION, ["Lions roar at night."], [ANSWER.replace(" ", "\n", 1)], "Up."],
    ),
    "deepeval": lambda: jsonl(
        "g.jsonl",
        {
            "input": QUESTION,
            "expected_output": "Up.",
            "context": [ANSWER],
            "source_file": "x/guide.md",
        },
    ),
    "deepeval as a sheet": lambda: sheet(
        "g.csv",
        [
            "input",
            "actual_output",
            "expected_output",
            "retrieval_context",
            "context",
            "source_file",
        ],
        [QUESTION, "", "Up.", "", "Zebras sleep standing up,|in turns.", "docs/guide.md"],
    ),
    "chroma": lambda: sheet(
        "g.csv",
        ["question", "references", "corpus_id", "reference_answer"],
        [QUESTION, json.dumps([REFERENCE]), "guide", "Up."],
    ),
    "offsets alone": lambda: sheet(
        "g.csv",
        ["query", "doc_id", "start_index", "end_index", "grade", "reference_answer"],
        [QUESTION, "guide.md", START, START + len(ANSWER), 1, "Up."],
    ),
}


@pytest.mark.parametrize("kind", GOLDEN_SETS)
def test_a_golden_set_grades_the_text_that_it_quotes(kind):
    bench = Workbench("docs", GOLDEN_SETS[kind]())
    mean = bench.evaluate(lambda _: [PLACE], "SpanR@1 SpanP@1").mean
    assert mean == {"SpanR@1": 1, "SpanP@1": pytest.approx(1, abs=0.03)}
    assert bench.evaluate("passages=200", "RR").mean == bench.evaluate(None, "RR").mean == {"RR": 1}
    assert [query.answer for query in bench.judgments.judged] == ["Up."]


def test_a_quote_that_is_not_found_is_counted_and_named():
    lacking = "Zebras never sleep at all, they say"
    path = jsonl("g.jsonl", {"user_input": QUESTION, "reference_contexts": [ANSWER, lacking]})
    scores = Workbench("docs", path).evaluate("passages=200", "SpanR@5")
    assert scores.mean["SpanR@5"] == 0.5
    assert any("1 grade" in note and lacking in note for note in scores.notes)
    with pytest.raises(WorkbenchError, match="--corpus"):
        Workbench(None, path).evaluate(lambda _: [PLACE])


def test_a_quote_may_have_lost_its_markup():
    page = "# Care\n\n- **Feed** them [fresh hay](https://example.org/hay), twice a `day`.\n"
    Path("docs/care.md").write_text(page)
    quote = "Feed them fresh hay, twice a day."
    bench = Workbench(
        "docs", jsonl("g.jsonl", {"user_input": "hay", "reference_contexts": [quote]})
    )
    place = f"care.md#{page.index('Feed')}-{page.index('day') + 3}"
    assert bench.evaluate(lambda _: [place], "SpanIoU@1").mean == {"SpanIoU@1": 1}


def chunked(size, overlap=0):
    return [(at, GUIDE[at : at + size]) for at in range(0, len(GUIDE) - overlap, size - overlap)]


SHAPES = {
    "source and start": lambda at, text: {"source": "/a/guide.md", "start_index": at, "text": text},
    "source": lambda at, text: {"doc_id": "guide.md", "text": text},
    "an id of its own": lambda at, text: {"id": f"chunk-{at}", "text": text},
    "text": lambda at, text: {"content": text},
}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_chunks_of_a_run_or_a_function_are_placed(shape):
    middle = START + 10
    pieces = [(0, 50), (middle - 80, middle), (middle, middle + 80)]
    results = [SHAPES[shape](start, GUIDE[start:end]) for start, end in pieces]
    bench = Workbench("docs", {QUESTION: {PLACE: 1}})
    run = jsonl("run.jsonl", {"query": QUESTION, "results": results}, {"query": "b", "results": []})
    for system in (run, lambda _: results):
        mean = bench.evaluate(system, "SpanR@1 SpanR@2 SpanR@3 SpanP@3").mean
        assert list(mean.values()) == pytest.approx([0, 10 / len(ANSWER), 1, len(ANSWER) / 210])


def test_a_chunk_that_is_not_in_its_document_earns_nothing():
    made_up = SimpleNamespace(page_content="Words of no file.", metadata={"source": "guide.md"})
    scores = Workbench("docs", {QUESTION: {PLACE: 1}}).evaluate(
        lambda _: [made_up, "other.txt"], "SpanR@5"
    )
    assert scores.mean["SpanR@5"] == 0
    assert any("1 chunk that the corpus lacks" in note for note in scores.notes)


def chunk_corpus(size, overlap, offsets):
    records = [
        {"id": f"c{at}", "text": text, "metadata": {"source": "guide.md"}}
        | ({"start_index": at} if offsets else {})
        for at, text in chunked(size, overlap)
    ]
    return jsonl(f"chunks-{size}.jsonl", *records)


@pytest.mark.parametrize("offsets", [True, False])
@pytest.mark.parametrize(("size", "overlap"), [(170, 0), (300, 100)])
def test_corpora_of_chunks_share_one_set_of_grades(size, overlap, offsets):
    golden = load_judgments(GOLDEN_SETS["chroma"]())
    bench = Workbench(chunk_corpus(size, overlap, offsets), golden, source_field="source")
    assert bench.evaluate(None, "SpanR@3").mean["SpanR@3"] == pytest.approx(1, abs=0.03)
    assert bench.evaluate("passages=100", "SpanR@3").mean["SpanR@3"] == pytest.approx(1, abs=0.03)
    hit = bench.search("zebras")[0]
    assert hit.doc_id.startswith("guide.md#")
    assert hit.document.fields["text"] in [text for _, text in chunked(size, overlap)]


def test_a_chunk_may_be_graded_and_returned_under_its_own_id():
    own_id = f"c{START // 300 * 300}"
    bench = Workbench(chunk_corpus(300, 0, True), {"zebras": {own_id: 1}}, source_field="source")
    for system in (None, lambda _: [own_id], "passages=100"):
        assert bench.evaluate(system, "RR").mean == {"RR": 1}


@pytest.fixture
def marked():
    """Options for a project in which five questions have their answer marked, and no more."""
    rows = [[f"Zebras sleep sentence {n}?", PLACE, 1] for n in range(5)]
    rows.append([rows[0][0], "other.txt#0-5", 0])  # so the set is not taken as complete
    return "--corpus", "docs", "--judgments", sheet("g.csv", ["query", "doc_id", "grade"], *rows)


def exported(cli, *arguments):
    assert cli("judge", *arguments, "--export", "pairs.jsonl").status == 0
    return [json.loads(line) for line in Path("pairs.jsonl").read_text().splitlines()]


def test_the_advice_for_two_sizes_settles_their_verdict(cli, marked):
    sizes = "passages=40", "passages=60"
    assert "workbench judge passages=40 passages=60 --" in cli("compare", *sizes, *marked).out
    jsonl("pairs.jsonl", *(row | {"grade": 0} for row in exported(cli, *sizes, *marked)))
    assert cli("judge", "--import", "pairs.jsonl", *marked).status == 0
    lead = cli("compare", *sizes, *marked, "--format", "json").json()["comparisons"][0]
    assert (lead["judged"], lead["reason"]) == ([1, 1], "")


@pytest.mark.parametrize(("other", "warned"), [("passages=60", True), ("passages=40,b=0", False)])
def test_a_sample_that_cannot_settle_the_verdict_says_so_first(cli, marked, other, warned):
    result = cli("judge", "passages=40", other, *marked, "--sample", 5, "--export", "pairs.csv")
    assert ("cannot estimate" in result.err) == warned


def test_nobody_is_asked_to_grade_a_chunk_that_the_corpus_lacks(cli, marked):
    chunks = [{"source": "guide.md", "text": text} for text in ("Not there.", "They wake quickly.")]
    Path("mine.py").write_text(f"def search(query):\n    return {chunks}\n")
    rows = exported(cli, "mine.py:search", *marked)
    assert [row["text"].split("\n")[-1] for row in rows] == ["They wake quickly."] * 5
    assert "as in mine.py:search" in cli("compare", "current", "mine.py", *marked).err


@pytest.mark.parametrize(("size", "lead"), [("60:10", "nDCG@10"), ("80", "SpanR(chars=4000)")])
def test_a_snapshot_knows_the_size_of_its_passages(cli, marked, size, lead):
    assert cli("snapshot", "old", "passages=60:10", *marked).status == 0
    result = cli("compare", "snapshot:1", f"passages={size}", *marked)
    assert f"{lead} goes" in " ".join(result.out.split())


def test_a_golden_set_has_no_gaps_to_fill(cli):
    golden = GOLDEN_SETS["ragas"]()
    result = cli("check", "--corpus", "docs", "--judgments", golden, "--setting", "passages=40")
    assert (result.status, "thin" in result.out) == (0, False)


@pytest.mark.parametrize("name", ["guide.md", "renamed.md"])
@pytest.mark.parametrize(("words", "saved"), [("wake quickly", 5), ("never wake", 0)])
def test_a_passage_that_moved_while_it_was_handed_out_keeps_its_grade(cli, name, words, saved):
    Path("q.txt").write_text("".join(f"Who wakes quickly, {n}?\n" for n in range(5)))
    options = "--corpus", "docs", "--queries", "q.txt", "--judgments", "g.toml"
    rows = [row for row in exported(cli, "passages=100", *options) if "quickly" in row["text"]]
    jsonl("pairs.jsonl", *(row | {"grade": 2} for row in rows))
    Path("docs/guide.md").unlink()
    text = "A preface.\n\n" + GUIDE.replace("wake quickly", words)
    Path("docs", name).write_text(text)
    assert f"Saved {saved} grades" in cli("judge", "--import", "pairs.jsonl", *options).err
    if saved:
        place = f"{name}#{text.index('## Sleep')}-{text.index('quickly.') + len('quickly.')}"
        assert Path("g.toml").read_text().count(f'"{place}" = 2') == saved
