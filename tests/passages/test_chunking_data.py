"""Chroma's chunking evaluation: five long texts, and 472 questions with exact spans."""

import csv
import json

import pytest


@pytest.fixture
def options(data):
    folder = data / "chunking"
    return "--corpus", folder / "corpora", "--judgments", folder / "questions_df.csv"


def test_span_recall_equals_a_count_of_characters(cli, data, options, tmp_path):
    setting = "--setting", "passages=1000:200"
    measures = "-m", "SpanR@5", "-m", "SpanR(chars=4000)"
    scored = cli("score", *options, *setting, *measures, "--format", "json").json()

    with (data / "chunking" / "questions_df.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    queries = tmp_path / "queries.jsonl"
    records = ({"id": str(n), "query": row["question"]} for n, row in enumerate(rows))
    queries.write_text("\n".join(map(json.dumps, records)))
    run = tmp_path / "run.txt"
    cli("run", *options[:2], *setting, "--queries", queries, "--depth", 60, "-o", run)
    results = [[] for _ in rows]
    for line in run.read_text().splitlines():
        query_id, _, result, *_ = line.split()
        name, offsets = result.split("#")
        results[int(query_id)].append((name, *map(int, offsets.split("-"))))

    def characters(spans):
        return [(name, at) for name, start, end in spans for at in range(start, end)]

    at_five = []
    at_budget = []
    for row, ranked in zip(rows, results, strict=True):
        name = row["corpus_id"] + ".md"
        spans = [(name, r["start_index"], r["end_index"]) for r in json.loads(row["references"])]
        relevant = set(characters(spans))
        at_five.append(len(relevant.intersection(characters(ranked[:5]))) / len(relevant))
        at_budget.append(len(relevant.intersection(characters(ranked[:15])[:4000])) / len(relevant))
    assert scored["queries"] == len(rows)
    assert scored["mean"]["SpanR@5"] == pytest.approx(sum(at_five) / len(rows))
    assert scored["mean"]["SpanR(chars=4000)"] == pytest.approx(sum(at_budget) / len(rows))


def test_tuning_finds_a_size_between_the_extremes(cli, options):
    tuned = cli("tune", "--over", "passages", *options, "--format", "json").json()
    assert tuned["measure"] == "SpanR(chars=4000)"
    assert tuned["best"]["passages"] == 1000
    assert tuned["best"]["value"] >= 0.85
