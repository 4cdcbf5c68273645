import gzip
import io
import subprocess
import sys
from pathlib import Path

import pytest
import pytrec_eval
from hypothesis import given
from hypothesis import strategies as st

from workbench.errors import WorkbenchError
from workbench.formats import textfile
from workbench.formats.options import ReadOptions
from workbench.formats.runs import read_run, write_run

CLEAN = "q1 Q0 a 1 2.5 mine\nq1 Q0 b 2 1.5 mine\nq2 Q0 a 1 -1e-3 mine\n"
IDS = ["007", "7", "1e3", "NA", "d#3", "#d", 'say "hi"', "my notes.md", "a%20b", "a%u0020b", "é\n"]


def run_of(text, order=None):
    Path("run").write_bytes(text.encode())
    return read_run(Path("run"), ReadOptions(order=order))


def written(rankings, tag="t"):
    file = io.StringIO()
    write_run(file, rankings.items(), tag)
    return file.getvalue()


def rankings_of(run):
    return {query_id: run.ranking(query_id) for query_id in run.query_ids}


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(" ", "\t"),
        CLEAN.replace(" ", "   "),
        CLEAN.replace("\n", " \n\n "),
        CLEAN.replace("\n", " and more words\n"),
        CLEAN.rstrip(),
        "# has six fields 1 too\n" + CLEAN,
    ],
)
def test_a_run_as_people_save_it(text):
    run = run_of(text)
    assert run.tag == "mine"
    assert rankings_of(run) == {"q1": [("a", 2.5), ("b", 1.5)], "q2": [("a", -0.001)]}


def test_depth_and_unknown_queries():
    run = run_of(CLEAN)
    assert (run.ranking("q1", 1), run.ranking("q1", 0), run.ranking("q9")) == ([("a", 2.5)], [], [])
    assert [run.retrieved(query_id) for query_id in ("q1", "q2", "q9")] == [2, 1, 0]
    assert run.ranks(["q1", "q2", "q2", "q9"], ["b", "a", "b", "a"]).tolist() == [2, 1, 0, 0]
    assert run.ranks(["q1"], ["z"]).tolist() == [0]
    assert run.ranks([], []).tolist() == []


def test_scores_are_never_rounded():
    run = run_of(written({"q": [("b", 0.5), ("a", 0.500000001)]}))
    assert run.ranking("q") == [("a", 0.500000001), ("b", 0.5)]


def test_gzip_on_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(CLEAN.encode()))))
    assert read_run("-").query_ids == ["q1", "q2"]


def test_awkward_ids_survive():
    rankings = {name: [(doc_id, -float(n)) for n, doc_id in enumerate(IDS)] for name in IDS}
    text = written(rankings, "my system")
    assert {len(line.split()) for line in text.splitlines()} == {6}
    assert " a%20b " in text
    assert (rankings_of(run_of(text)), run_of(text).tag) == (rankings, "my system")


def test_trec_eval_breaks_ties_between_escaped_ids_as_we_do():
    docs = ["my notes.md", "my-notes.md", "my.md", "my1", "myZ"]
    text = written({"q": [(doc_id, 1) for doc_id in docs]})
    theirs = pytrec_eval.RelevanceEvaluator({"q": {"my%u0020notes.md": 1}}, {"recip_rank"})
    assert theirs.evaluate(pytrec_eval.parse_run(io.StringIO(text)))["q"]["recip_rank"] == 1 / 5
    assert run_of(text, "score").ranks(["q"], ["my notes.md"]).tolist() == [5]


def test_between_tabs_an_id_may_hold_spaces():
    assert run_of("q 1\tQ0\tmy notes.md\t1\t2\tt\n").ranking("q 1") == [("my notes.md", 2)]


@pytest.mark.parametrize("read_size", [7, 1 << 20])
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("q1 Q0 a 9 0.1 mine", "'q1' lists 'a' twice, here and on line 1"),
        ("q2  Q0 a 9 7 mine", "'q2' lists 'a' twice, here and on line 3"),
        ("q1 Q0 c 3 nan mine", "'nan' is not a number"),
        ("q1 Q0 c 3 1,5 mine", "'1,5' is not a number"),
        ("q1 0 c 1", "expected six fields"),
        ("q1 Q0  3 1 mine", "expected six fields"),
        ("q1 Q0 my notes.md 3 0.5 mine", "space in an id"),
        ("q1 Q0 chapter 2 3 0.0 mine", "space in an id"),
    ],
)
def test_a_bad_line_is_named(line, message, read_size, monkeypatch):
    monkeypatch.setattr(textfile, "_READ_SIZE", read_size)
    with pytest.raises(WorkbenchError, match=f"run, line 4: .*{message}"):
        run_of(f"{CLEAN}{line}\n")


@pytest.mark.parametrize("text", ["", "\n", "# nothing\n"])
def test_an_empty_run_is_refused(text):
    with pytest.raises(WorkbenchError, match="has no results"):
        run_of(text)


@pytest.mark.parametrize("scores", [(0.12, 0.55, 0.91), (0, 0, 0)])
def test_scores_that_contradict_the_ranks_need_an_order(scores):
    lines = [
        f"q Q0 {d} {rank} {s} t\n" for rank, d, s in zip((1, 2, 3), "abc", scores, strict=True)
    ]
    text = "".join(reversed(lines))
    with pytest.raises(WorkbenchError, match="--order rank"):
        run_of(text)
    assert run_of(text, "rank").ranks(["q"] * 3, list("abc")).tolist() == [1, 2, 3]
    assert run_of(text, "score").ranks(["q"] * 3, list("abc")).tolist() == [3, 2, 1]


def test_ties_that_agree_with_the_ranks_need_no_order():
    assert run_of("q Q0 b 1 0 t\nq Q0 a 2 0 t\n").ranking("q") == [("b", 0), ("a", 0)]


PAIRS = st.tuples(st.sampled_from(["1", "10", "2"]), st.text("aB1é😀", min_size=1, max_size=2))
SCORES = st.sampled_from([0.0, -0.0, 1.0, 1 + 1e-15, -2.5, float("-inf")])


@given(st.dictionaries(PAIRS, SCORES, min_size=1), st.lists(PAIRS), st.sampled_from([9, 60, 9999]))
def test_any_order_of_lines_gives_trec_evals_order(scores, absent, read_size):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(textfile, "_READ_SIZE", read_size)
        run = run_of(
            "".join(f"{q} Q0 {d} 0 {score!r} t\n" for (q, d), score in scores.items()), "score"
        )
    expected, ranks = {}, {}
    for query_id, doc_id in sorted(scores, key=lambda pair: (scores[pair], pair[1]), reverse=True):
        expected.setdefault(query_id, []).append((doc_id, scores[query_id, doc_id]))
        ranks[query_id, doc_id] = len(expected[query_id])
    assert rankings_of(run) == expected
    asked = [*scores, *absent]
    assert run.ranks(*zip(*asked, strict=True)).tolist() == [ranks.get(pair, 0) for pair in asked]


def test_nothing_heavy_is_imported_without_need():
    Path("run").write_text(CLEAN + "q2 Q0 b 2 -1e-3 mine\n")
    Path("j.toml").write_text("[queries.q.grades]\na = 1\n")
    code = """
import sys, pathlib
from workbench.formats.qrels import read_judgments
read_judgments(pathlib.Path("j.toml"))
assert not {"numpy", "pyarrow"} & set(sys.modules)
from workbench.formats.runs import read_run
read_run("run").ranks(["q1"], ["a"])
assert "pandas" not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("spelling", ["{}", "{:.1f}", "{:.18e}"])
def test_ranks_are_ranks_however_they_are_spelt(spelling):
    run = run_of("".join(f"q\t{d}\t{spelling.format(n)}\n" for n, d in enumerate("bca", 1)))
    assert [doc_id for doc_id, _ in run.ranking("q")] == ["b", "c", "a"]


def test_a_result_that_has_lost_its_id_does_not_lift_the_others():
    with pytest.raises(WorkbenchError, match=r"line 2: .*no document"):
        run_of("query_id,doc_id,score\nq1,,0.9\nq1,b,0.5\n")
    assert rankings_of(run_of("query_id,doc_id,score\nq1,,\nq2,b,0.5\n"))["q1"] == []
