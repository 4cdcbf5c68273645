"""Replay comparisons in which only the baseline is judged: python -m benchmarks.estimate DATA

For random pairs of systems, the baseline's top ten has its true grades, and so has a random sample
of the other's unjudged results. The truth is the difference in nDCG@10 with both wholly graded.
It exits with 1 if a figure for dl21 is beyond its limit.
"""

import argparse
from dataclasses import replace
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

import numpy as np

from workbench.evaluation.comparing.comparison import BETTER, WORSE
from workbench.evaluation.experiment import Experiment
from workbench.evaluation.measuring.measures import parse_measure
from workbench.evaluation.systems.run_files import RunFile
from workbench.evaluation.systems.system import System
from workbench.formats.qrels import read_judgments
from workbench.judgments.model import Judgments
from workbench.project import Project

DEPTH = 10
NDCG = parse_measure("nDCG@10")
MOST_ERROR = 0.05
LEAST_HELD = 0.93
MOST_WRONG = 0.02
LEAST_FOUND = 0.70
SIGNS = {BETTER: 1, WORSE: -1}


class Figures(NamedTuple):
    bias: float
    error: float
    held: float  # the share of intervals that hold the truth
    wrong: float  # the share of pairs with a verdict in the wrong direction
    found: float  # the share of significant differences that get their verdict


class Kept(System):
    """A system's top results, ranked once for all the replays."""

    def __init__(self, system, queries):
        self.name = system.name
        ranked = zip(queries, system.rankings(queries, DEPTH), strict=True)
        self.tops = {query.id: ranking for query, ranking in ranked}

    def rankings(self, queries, depth):
        return (self.tops[query.id].top(depth) for query in queries)

    def check(self, queries):
        return []

    def pairs(self):
        return [(query_id, doc) for query_id, top in self.tops.items() for doc in top.doc_ids]


def graded(truth, pairs):
    """Judgments of just these pairs. What the truth does not list is not relevant."""
    grades = {query_id: {} for query_id in truth.queries}
    for query_id, doc_id in pairs:
        grades[query_id][doc_id] = truth.queries[query_id].grades.get(doc_id, 0)
    queries = {key: replace(query, grades=grades[key]) for key, query in truth.queries.items()}
    return Judgments(queries, complete=False)


def replay(truth, pair, size, model):
    """The fully judged comparison, and the one that a sample of this size gives."""
    judged = pair[0].pairs()
    [full] = Experiment(graded(truth, judged + pair[1].pairs())).compare(pair, [NDCG])
    experiment = Experiment(graded(truth, judged))
    if size and set(pair[1].pairs()) - set(judged):
        sample, drawn = experiment.sampling.draw(pair, size, DEPTH)
        judgments = graded(truth, judged + drawn)
        experiment = Experiment(judgments, model_judgments=model, samples=[sample])
    [seen] = experiment.compare(pair, [NDCG])
    return full, seen


def summary(replays):
    rows = []
    for full, seen in replays:
        figures = seen.estimate or seen
        error = figures.difference - full.difference
        held = figures.interval[0] <= full.difference <= figures.interval[1]
        wrong = SIGNS.get(seen.verdict, 0) * full.difference < 0
        found = seen.verdict == full.verdict if full.verdict in SIGNS else np.nan
        rows.append((error, abs(error), held, wrong, found))
    return Figures(*np.nanmean(np.array(rows, float), axis=0))


def within_limits(figures, size):
    estimated = figures.error <= MOST_ERROR and figures.held >= LEAST_HELD
    return figures.wrong <= MOST_WRONG and (
        not size or (estimated and figures.found >= LEAST_FOUND)
    )


def dl21(folder, random):
    truth = read_judgments(folder / "nist.qrels")
    runs = [RunFile.read(str(path)) for path in sorted((folder / "runs").iterdir())]
    files = sorted(set(folder.glob("*.qrels")) - {folder / "nist.qrels"})
    return truth, runs, {path.stem: read_judgments(path) for path in files}


def vaswani(folder, random):
    """Sixteen random settings, which differ in the formula, the analysis, k1 and b."""
    files = {"corpus": "doc-text.trec", "judgments": "qrels", "queries": "query-text.trec"}
    project = Project.load(None, **{key: folder / name for key, name in files.items()})
    names = [
        f"{ranker},language={language},k1={random.uniform(0, 3):.2f},b={random.uniform():.2f}"
        for ranker in ("bm25", "bm25", "bm25l", "robertson", "bm25", "bm25l", "robertson", "tfidf")
        for language in ("english", "none")
    ]
    truth = project.judgments.read()
    return truth, [project.system(name) for name in names], {}


def robust03(folder, random):
    runs = [RunFile.read(str(path)) for path in sorted(folder.glob("input.*"))]
    return read_judgments(folder / "robust03_qrels.txt"), runs, {}


def scifact(folder, random):
    """Three hundred queries, most with one relevant document."""
    project = Project.load(None, corpus=folder)
    judgments = project.judgments.read()
    truth = replace(judgments, queries={query.id: query for query in judgments.judged})
    names = ["bm25", "tfidf", "k1=0.3,b=0.1", "language=none", "title=4", "text=0"]
    return truth, [project.system(name) for name in names], {}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the four collections")
    parser.add_argument("--pairs", type=int, default=240, help="of systems (default: 240)")
    parser.add_argument("--sample", type=int, default=50, help="grades (default: 50)")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    print("| collection | pairs | sample | model | bias | mean error | held | wrong | found |")
    print("| --- " * 9 + "|")
    passed = True
    for collection in dl21, vaswani, robust03, scifact:
        random = np.random.default_rng(args.seed)
        truth, systems, models = collection(args.data / collection.__name__, random)
        every_pair = list(permutations([Kept(system, truth.judged) for system in systems], 2))
        pairs = [every_pair[n] for n in random.permutation(len(every_pair))[: args.pairs]]
        for size, name in (0, "none"), *((args.sample, name) for name in ("none", *models)):
            figures = summary(replay(truth, pair, size, models.get(name)) for pair in pairs)
            passed &= collection is not dl21 or within_limits(figures, size)
            print(
                f"| {collection.__name__} | {len(pairs)} | {size} | {name} | {figures.bias:+.3f} "
                f"| {figures.error:.3f} | {figures.held:.1%} | {figures.wrong:.1%} "
                f"| {figures.found:.0%} |",
                flush=True,
            )
    return 0 if passed else 1


if __name__ == "__main__":
    raise SystemExit(main())
