"""A 21 by 21 sweep of k1 and b, against closing, reconfiguring and querying an index for each cell.

It creates a scratch index on the server and deletes it afterwards, so use a test server.
"""

import argparse
import json
import time
import uuid
from pathlib import Path
from statistics import median
from typing import Any

import urllib3

from workbench.evaluation.measuring.measures import parse_measure
from workbench.evaluation.systems.function import FunctionSystem
from workbench.judgments.model import Query
from workbench.opensearch.client import CONNECTIONS
from workbench.project import Project
from workbench.project.experiments import read_experiment
from workbench.tuning.grid import Grid, tune

FIELDS = ["title", "text"]
MEASURE = parse_measure("nDCG@10")
RUNS = 3
TIMED_CELLS = [(0.9, 0.4), (0.45, 0.1), (2.1, 0.9), (3.15, 0.0), (1.2, 0.75)]


def call(method: str, url: str, *lines: Any) -> Any:
    body = "".join(json.dumps(line) + "\n" for line in lines) or None
    headers = {"Content-Type": "application/json"}
    reply = urllib3.request(method, url, body=body, headers=headers, timeout=120)
    if reply.status != 200:
        raise SystemExit(reply.data.decode())
    return reply.json()


def fill(url: str, folder: Path) -> None:
    lines = []
    for document in Project.load(None, corpus=folder).engine().collection.scan():
        lines += [{"index": {"_id": document.id}}, {name: document.fields[name] for name in FIELDS}]
    for start in range(0, len(lines), 2000):
        call("POST", f"{url}/_bulk?refresh=true", *lines[start : start + 2000])
    call("POST", f"{url}/_forcemerge?max_num_segments=1")


def reconfigured(url: str, queries: list[Query], k1: float, b: float, batched: bool) -> float:
    """One cell the usual way: plain top tens, by one search each or all in one `_msearch`."""
    call("POST", f"{url}/_close")
    similarity = {"default": {"type": "BM25", "k1": k1, "b": b}}
    call("PUT", f"{url}/_settings", {"index": {"similarity": similarity}})
    call("POST", f"{url}/_open?wait_for_active_shards=all")
    texts = [query.text for query in queries]
    searches = [
        {"query": {"multi_match": {"query": text, "fields": FIELDS}}, "_source": False}
        for text in texts
    ]
    if batched:
        lines = (line for search in searches for line in ({}, search))
        path = f"{url}/_msearch?max_concurrent_searches={CONNECTIONS}"
        replies = call("POST", path, *lines)["responses"]
    else:
        replies = [call("POST", f"{url}/_search", search) for search in searches]
    hits = {text: reply["hits"]["hits"] for text, reply in zip(texts, replies, strict=True)}

    def top(text: str) -> list[str]:
        return [i for _, i in sorted(((h["_score"], h["_id"]) for h in hits[text]), reverse=True)]

    return FunctionSystem(top, "server").scores(queries, [MEASURE]).mean[MEASURE.name]


def measure(url: str, qrels: Path) -> None:
    grid = Grid()
    seconds = []
    for _ in range(RUNS):
        start = time.perf_counter()
        project = Project.load(None, corpus=url, judgments=qrels)
        experiment = read_experiment(project)
        tuning = tune(project.current(), experiment, MEASURE, grid)
        seconds.append(time.perf_counter() - start)
    sweep = median(seconds)
    queries = experiment.queries
    size = project.engine().collection.size
    print(f"{size:,} documents, {len(queries)} queries, {grid.size} cells")
    print(f"workbench, set-up included: {sweep:.1f} s", [round(run, 1) for run in seconds])

    predicted = {(cell.setting.k1, cell.setting.b): cell.value for cell in tuning.cells}
    for label, batched in ("a search for each query", False), ("one _msearch", True):
        seconds = []
        errors = []
        for k1, b in TIMED_CELLS:
            start = time.perf_counter()
            errors.append(abs(reconfigured(url, queries, k1, b, batched) - predicted[k1, b]))
            seconds.append(time.perf_counter() - start)
        total = median(seconds) * grid.size
        print(
            f"reconfiguring, then {label}: {median(seconds):.2f} s a cell, {total:.0f} s in all, "
            f"{total / sweep:.0f}x as long; {MEASURE.name} differs by at most {max(errors):.1g}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("server", help="such as http://127.0.0.1:9200")
    parser.add_argument("beir", type=Path, help="a BEIR folder")
    args = parser.parse_args()
    url = f"{args.server.rstrip('/')}/workbench-benchmark-{uuid.uuid4().hex}"
    properties = {name: {"type": "text", "analyzer": "english"} for name in FIELDS}
    settings = {"number_of_shards": 3, "number_of_replicas": 0}
    call("PUT", url, {"settings": settings, "mappings": {"properties": properties}})
    try:
        fill(url, args.beir)
        measure(url, Project.load(None, corpus=args.beir).judgments.file)
    finally:
        call("DELETE", url)


if __name__ == "__main__":
    main()
