from pathlib import Path

import pytest

from tests.diagnosis.films import QUERIES, write_project
from workbench import Workbench


@pytest.fixture(autouse=True)
def project(isolated):
    write_project()


def per_query(cli, *options):
    report = cli("score", "-m", "nDCG@10", "--per-query", "--format", "json", *options).json()
    return {query_id: row["nDCG@10"] for query_id, row in report["per_query"].items()}


@pytest.mark.parametrize("options", [(), ("--setting", "passages=500", "-m", "RR")])
def test_each_query_gets_the_cause_that_was_built_into_it(cli, options):
    causes = cli("diagnose", "--format", "json", *options).json()["causes"]
    found = {query_id: cause["cause"] for cause in causes for query_id in cause["queries"]}
    assert found == {text: cause for text, (cause, _) in QUERIES.items() if cause}


def test_each_change_mends_its_queries_and_has_the_effect_that_score_measures(cli):
    before = per_query(cli)
    causes = [
        cause for cause in cli("diagnose", "--format", "json").json()["causes"] if cause["try"]
    ]
    assert {c["cause"] for c in causes} == {
        "unsearched_field",
        "spelling",
        "extra_word",
        "outranked",
    }
    for cause in causes:
        after = per_query(cli, "--setting", cause["try"])
        changes = [after[query_id] - before[query_id] for query_id in before]
        assert cause["effect"]["difference"] == pytest.approx(sum(changes) / len(changes))
        assert cause["effect"]["losses"] == sum(change < 0 for change in changes)
        assert all(after[query_id] == 1 for query_id in cause["queries"])


def test_the_table_names_the_evidence_and_nothing_is_written(cli):
    files = set(Path().rglob("*"))
    out = cli("diagnose").out
    assert "actors=1" in out and "stop=+movie" in out and "fuzzy=0.5" in out
    assert "extra_word\trocky movie" in cli("diagnose", "--format", "tsv").out
    assert set(Path().rglob("*")) == files


def test_a_change_keeps_the_stop_words_that_the_setting_has(cli):
    Path("stop.txt").write_text("netflix\n")
    assert "stop=+movie+netflix" in cli("diagnose", "--setting", "stop=stop.txt").out


def test_a_query_does_not_fail_for_having_few_relevant_documents():
    diagnosis = Workbench.from_project().diagnose("P@10")
    failing = {finding.query.id for problem in diagnosis.problems for finding in problem.findings}
    assert failing == {"weaver", "spiderman", "ocean predator", "casablanca"}


def test_where_the_judgments_list_all_that_is_relevant_nothing_is_unjudged():
    bench = Workbench("films.jsonl", {"lake": {"lake": 1}})
    assert [problem.cause.value for problem in bench.diagnose().problems] == ["outranked"]


@pytest.mark.parametrize(
    ("setting", "lever", "query_id"),
    [
        ("filter.actors=Nobody", "filter.actors", "shark"),
        ("min_match=2", "min_match", "tron movie"),
    ],
)
def test_a_lever_that_leaves_the_answer_out_is_the_cause(cli, setting, lever, query_id):
    causes = cli("diagnose", "--format", "json", "--setting", setting).json()["causes"]
    [cause] = [cause for cause in causes if query_id in cause["queries"]]
    assert (cause["cause"], cause["evidence"]) == ("left_out", [lever])
    assert per_query(cli, "--setting", cause["try"]) == per_query(cli)
