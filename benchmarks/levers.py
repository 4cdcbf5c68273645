"""Time a step of each field weight and lever beside a step of k1: python -m benchmarks.levers"""

import argparse
import random
from pathlib import Path
from time import perf_counter, process_time

from benchmarks import corpora
from benchmarks.run import MEASURES
from workbench.evaluation.measuring.measures import parse_measures
from workbench.evaluation.scoreboard import Scoreboard
from workbench.judgments.model import Query
from workbench.project import Project
from workbench.settings.parameters import parameter_of

PASSES = 3
STEPS = 8


def generated(size):
    """A collection with a number to boost by, and a slip in every fifth query."""
    documents, queries = corpora.generated(size)
    draw = random.Random(1)
    records = {
        f"d{number}": {"title": title, "text": text, "votes": int(draw.paretovariate(0.7))}
        for number, (title, text) in enumerate(documents)
    }
    judged = [
        Query(f"q{n}", text + "q" * (n % 5 == 0), grades={f"d{d}": int(g) for d, g in grades})
        for n, (text, grades) in enumerate(queries)
    ]
    return Project.load(None, documents=records), judged


def step(system, queries, measures, key, clock):
    """Seconds for a step along the key's slider, and for the gathering before the first."""
    stops = [stop for stop in parameter_of(key).stops if stop >= 0.5][:STEPS]
    systems = [system.changed({key: stop}) for stop in stops]
    board = Scoreboard(parse_measures(measures))
    for each in systems[:2]:  # the board learns which key moves, and the lever is built
        board.scores(each, queries)
    start = clock()
    board.prepare(systems[1], queries)
    set_up = clock() - start
    times = []
    for _ in range(PASSES):
        start = clock()
        for each in systems:
            board.scores(each, queries)
        times.append(clock() - start)
    return min(times) / len(systems), set_up


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=50_000, help="documents to generate")
    parser.add_argument("--corpus", type=Path, help="a corpus to use in their place")
    parser.add_argument("--judgments", type=Path)
    parser.add_argument("--queries", type=int, default=1000, help="at most so many, at random")
    parser.add_argument("--setting", default="current", help="the setting to start from")
    parser.add_argument("--cpu", action="store_true", help="processor time, for a busy machine")
    args = parser.parse_args()
    if args.corpus:
        project = Project.load(None, corpus=args.corpus, judgments=args.judgments)
        queries = project.judgments.read().judged
    else:
        project, queries = generated(args.size)
    queries = random.Random(1).sample(list(queries), min(args.queries, len(queries)))
    system = project.setting_system(args.setting)
    keys = ["k1", "phrase", "coverage", "fuzzy"]
    for name in "fields", "exact", "boost":
        keys += [f"{name}.{field}" for field in system.collection.subjects(name)[:1]]

    clock = process_time if args.cpu else perf_counter
    print("| key | depth | a step | over k1's | set-up |\n| --- | --- | --- | --- | --- |")
    for depth, measures in MEASURES.items():
        times = {key: step(system, queries, measures, key, clock) for key in keys}
        for key, (seconds, set_up) in times.items():
            ratio = seconds / times["k1"][0]
            print(f"| {key} | {depth} | {seconds * 1e3:.1f} ms | {ratio:.1f}x | {set_up:.2f} s |")


if __name__ == "__main__":
    main()
