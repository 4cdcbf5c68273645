"""The measures against trec_eval's own outputs, pytrec_eval and ir_measures."""

import gzip
from pathlib import Path

import ir_measures
import numpy as np
import pytest
import pytrec_eval
from hypothesis import assume, given
from hypothesis import strategies as st

from workbench import Workbench

CUTS = (5, 10, 15, 20, 30, 100, 200, 500, 1000)
POINTS = [f"{point / 10:.2f}" for point in range(11)]


def names(*options, rounding="up"):
    """Our name for each of trec_eval's measures."""
    graded = ",".join(option for option in options if not option.startswith("rel"))
    binary, rounded = ",".join(options), ",".join([*options, f"round={rounding}"])
    plain = {"map": "AP", "Rprec": "Rprec", "bpref": "Bpref", "recip_rank": "RR"}
    plain |= {"set_P": "SetP", "set_recall": "SetR", "set_F": "SetF"}
    plain |= {"num_rel": "NumRel", "num_rel_ret": "NumRelRet"}
    cut = {"P": "P", "recall": "R", "map_cut": "AP"}
    return {
        **{theirs: f"{ours}({binary})" for theirs, ours in plain.items()},
        **{f"{theirs}_{k}": f"{ours}({binary})@{k}" for theirs, ours in cut.items() for k in CUTS},
        **{f"success_{k}": f"Success({binary})@{k}" for k in (1, 5, 10)},
        **{f"ndcg_cut_{k}": f"nDCG({graded})@{k}" for k in CUTS},
        **{f"iprec_at_recall_{point}": f"IPrec({rounded})@{point}" for point in POINTS},
        "11pt_avg": f"IPrecAvg({rounded})",
        "ndcg": f"nDCG({graded})",
        "num_ret": f"NumRet({graded})",
    }


def assert_as_pytrec_eval(qrels, run, path, rel=1, judged_only=False):
    ours = names(f"rel={rel}", f"judged_only={judged_only}")
    families = {name.rstrip("0123456789.").removesuffix("_") for name in ours}
    peer = pytrec_eval.RelevanceEvaluator(qrels, families, rel, judged_only).evaluate(run)
    scores = Workbench(judgments=qrels).evaluate(path, ours.values())
    assert peer
    for query_id, expected in peer.items():
        found = {theirs: scores.per_query[query_id][ours[theirs]] for theirs in ours}
        # Its interpolated precision is NaN where `judged_only` leaves no result.
        assert found == pytest.approx(
            {name: np.nan_to_num(expected[name]) for name in ours}, abs=1e-6
        )


def saved(run):
    lines = (f"{q} Q0 {doc} 0 {score} x\n" for q in run for doc, score in run[q].items())
    (path := Path("run.txt")).write_text("".join(lines))
    return path


def by_query(values):
    documents = st.dictionaries(st.text("ab1Z", min_size=1, max_size=2), values, min_size=1)
    return st.fixed_dictionaries(dict.fromkeys(["1", "2", "10"], documents))


def test_the_default_layout_is_trec_evals(cli, data):
    folder = data / "trec_eval"
    files = "--run", folder / "results.test", "--judgments", folder / "qrels.test"
    assert cli("score", *files, "--format", "trec").out == (folder / "out.test").read_text()


@pytest.mark.parametrize(
    ("qrels", "run", "output"),
    [
        ("qrels.test", "results.test", "out.test.aq"),
        ("qrels.test.with-comments", "results.test", "out.test.aq"),
        ("qrels.test", "results.trunc", "out.test.aqc"),
    ],
)
def test_the_per_query_layout_is_trec_evals(cli, data, qrels, run, output):
    folder = data / "trec_eval"
    files = "--run", folder / run, "--judgments", folder / qrels
    lines = cli("score", *files, "--format", "trec", "--per-query").out.splitlines()
    shown = {line.split()[0] for line in lines}
    expected = (folder / output).read_text().splitlines()
    assert len(shown) == 30
    assert lines == [line for line in expected if line.split()[0] in shown]


@pytest.mark.parametrize(
    ("qrels", "run", "output", "rel"),
    [
        ("qrels.test", "results.test", "out.test.aq", 1),
        ("qrels.test", "results.trunc", "out.test.aqc", 1),
        ("qrels.rel_level", "results.test", "out.test.aql", 2),
    ],
)
def test_every_value_in_trec_evals_outputs(cli, data, qrels, run, output, rel):
    folder = data / "trec_eval"
    ours = names(f"rel={rel}", rounding="nearest")
    ours |= {"gm_map": f"GMAP(rel={rel})", "num_q": "NumQ", "rbp": "RBP(p=0.9)"}
    ours |= {"rbp_resid": "rbp_resid"}
    files = "--run", folder / run, "--judgments", folder / qrels
    report = cli("score", *files, "-m", " ".join(ours.values()), "--per-query", "--format", "json")
    values = {"all": report.json()["mean"], **report.json()["per_query"]}
    rows = map(str.split, (folder / output).read_text().splitlines())
    expected = {(name, query): float(value) for name, query, value in rows if name in ours}
    assert len(expected) == 4 * len(ours) - 6
    found = {(name, query): values[query][ours[name]] for name, query in expected}
    assert found == pytest.approx(expected, abs=5.01e-5)


@pytest.mark.parametrize(
    ("name", "reference"),
    [
        ("aplrob03a", [0.2998, 0.4409, 0.4510, 0.6859, 0.2779]),
        ("pircRBa1", [0.3101, 0.4572, 0.4540, 0.7029, 0.2887]),
        ("humR03dc", [0.1248, 0.2529, 0.2200, 0.6025, 0.1297]),
        ("MU03rob01", [0.1929, 0.3657, 0.3580, 0.6549, 0.1963]),
    ],
)
def test_robust03(cli, data, name, reference):
    qrels, path = data / "robust03/robust03_qrels.txt", data / f"robust03/input.{name}.gz"
    with qrels.open() as judged, gzip.open(path, "rt") as ranked:
        assert_as_pytrec_eval(pytrec_eval.parse_qrel(judged), pytrec_eval.parse_run(ranked), path)
    files = "--run", path, "--judgments", qrels
    report = cli("score", *files, "-m", "AP,nDCG@10,P@10,RR,Bpref", "--format", "json").json()
    assert list(report["mean"].values()) == pytest.approx(reference, abs=5e-5)


@given(
    qrels=by_query(st.integers(-2, 3)),
    run=by_query(st.sampled_from([-1.5, 0, 1, 2, 2.5])),
    rel=st.integers(1, 2),
    judged_only=st.booleans(),
)
def test_random_runs_with_ties_and_negative_grades(qrels, run, rel, judged_only):
    # pytrec_eval can crash on a query that has only negative grades.
    qrels = {query_id: {**grades, "bb": 0} for query_id, grades in qrels.items()}
    assert_as_pytrec_eval(qrels, run, saved(run), rel, judged_only)


@given(qrels=by_query(st.integers(0, 3)), run=by_query(st.none()))
def test_measures_that_only_ir_measures_has(qrels, run):
    # A run that shares no document with the judgments is refused.
    assume(any(qrels[query_id].keys() & run[query_id].keys() for query_id in run))
    run = {q: {doc: float(n) for n, doc in enumerate(docs)} for q, docs in run.items()}
    chosen = {
        name: ir_measures.parse_measure(name)
        for name in ("RR@3", "RR(rel=2)@5", "Judged@1", "Judged@5", "Judged@100")
    }
    chosen["nDCG(dcg='exp-log2')@5"] = ir_measures.nDCG(gains={0: 0, 1: 1, 2: 3, 3: 7}) @ 5
    scores = Workbench(judgments=qrels).evaluate(saved(run), chosen)
    for name, measure in chosen.items():
        expected = {m.query_id: m.value for m in ir_measures.iter_calc([measure], qrels, run)}
        assert {q: row[name] for q, row in scores.per_query.items()} == pytest.approx(expected)
