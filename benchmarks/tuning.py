"""`tune --all` on random movie queries, beside LambdaMART on the same signals.

    python -m benchmarks.tuning DATA/movies [--seed N]

Both learn from 500 queries, and are measured on 1,000 others.
"""

import argparse
import gzip
import json
import random
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import lightgbm
import numpy as np

from workbench.evaluation.measuring.measures import parse_measures
from workbench.evaluation.systems.function import FunctionSystem
from workbench.project import Project
from workbench.settings.region import Region
from workbench.tuning.keys import axes_of, switched_on

MEASURE = "nDCG@10"
DEPTH = 150


def split(judgments, folder, seed):
    header, *lines = gzip.decompress(judgments.read_bytes()).decode().splitlines()
    by_query = defaultdict(list)
    for line in lines:
        by_query[line.split("\t")[0]].append(line)
    chosen = random.Random(seed).sample(sorted(by_query), 1500)
    for name, query_ids in ("train", chosen[:500]), ("test", chosen[500:]):
        rows = [header, *(line for query_id in query_ids for line in by_query[query_id])]
        (folder / f"{name}.tsv").write_text("\n".join(rows) + "\n")
    return folder / "train.tsv", folder / "test.tsv"


def command(*arguments):
    """Its JSON, and the seconds that the whole process took."""
    start = time.perf_counter()
    line = [sys.executable, "-m", "workbench", *map(str, arguments), "--format", "json"]
    out = subprocess.run(line, check=True, capture_output=True).stdout
    return json.loads(out), time.perf_counter() - start


def signals(system, axes, queries):
    """For each query: its candidates' ids, and how far each key alone moves their scores."""
    setting = system.setting
    moved = [setting.changed({key: axis[-1]}) for key, axis in axes.items()]
    for candidates in system.ranker().shortlist(queries, Region.around(setting, axes), DEPTH):
        base = candidates.scores(setting)
        columns = np.column_stack([base, *(candidates.scores(other) / base for other in moved)])
        for start, end in zip(candidates.starts, candidates.starts[1:], strict=False):
            rows = columns[start:end]
            relative = rows[:, :1] / rows[:, 0].max(initial=1e-9)
            yield candidates.doc_ids(np.arange(start, end)), np.hstack([rows, relative])


def lambdamart(corpus, train, test, stop_words):
    start = Project.load(None, corpus=corpus).current()
    axes = axes_of(start)
    system = start.changed({**switched_on(start.setting, axes).values, "stop": stop_words})
    train, test = (Project.load(None, judgments=f).judgments.read().judged for f in (train, test))
    rows = [pair for pair in zip(train, signals(system, axes, train), strict=True) if pair[1][0]]
    data = lightgbm.Dataset(
        np.vstack([features for _, (_, features) in rows]),
        [query.grades.get(doc_id, 0) for query, (doc_ids, _) in rows for doc_id in doc_ids],
        group=[len(doc_ids) for _, (doc_ids, _) in rows],
    )
    options = {"objective": "lambdarank", "num_leaves": 15, "learning_rate": 0.05, "verbose": -1}
    model = lightgbm.train(options, data, 300)
    rankings = {}
    for query, (doc_ids, features) in zip(test, signals(system, axes, test), strict=True):
        order = np.argsort(-model.predict(features)) if doc_ids else []
        rankings[query.text] = [doc_ids[place] for place in order]
    return (
        FunctionSystem(rankings.get, "LambdaMART")
        .scores(test, parse_measures(MEASURE))
        .mean[MEASURE]
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("movies", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    corpus = args.movies / "movies-corpus.jsonl.gz"
    with tempfile.TemporaryDirectory() as folder:
        train, test = split(args.movies / "movies-judgments.tsv.gz", Path(folder), args.seed)
        on_train = "--corpus", corpus, "--judgments", train
        on_test = "--corpus", corpus, "--judgments", test
        plain, _ = command("score", *on_test)
        scoring = min(command("score", *on_train)[1] for _ in range(3))
        tuning, seconds = command("tune", "--all", *on_train)
        tuned, _ = command("score", *on_test, "--setting", tuning["best"]["setting"])
        print(tuning["best"]["setting"])
        print(f"plain BM25   {plain['mean'][MEASURE]:.4f}")
        print(f"tune --all   {tuned['mean'][MEASURE]:.4f}")
        print(f"LambdaMART   {lambdamart(corpus, train, test, tuning['best'].get('stop')):.4f}")
        print(f"tuning took {seconds:.1f} s, {seconds / scoring:.0f} times score's {scoring:.2f} s")


if __name__ == "__main__":
    main()
