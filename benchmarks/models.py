"""Time embedding, fusion and vector search. From the checkout: python -m benchmarks.models SCIFACT

SCIFACT is BEIR's folder. The first run embeds it, which takes minutes, and later ones use the
cache. Name some jobs to run only those.
"""

import argparse
import json
import os
import subprocess
import sys
import time
import warnings
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

from workbench import Grid, Workbench
from workbench.evaluation.measuring.candidate_cache import CandidateCache
from workbench.evaluation.measuring.measures import DEFAULT_MEASURES, parse_measures
from workbench.judgments.model import Query
from workbench.models.cached import Batching, model_folder
from workbench.models.embedder import Embedder, LocalEmbedder
from workbench.models.store import Output
from workbench.progress import quiet
from workbench.project import Project
from workbench.ranking.dense import DenseRanker, document_vectors
from workbench.settings.region import Region

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
WIDTH = 384


def seconds(work, repeats=1):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return median(times)


def in_turns(ours, other, repeats):
    """The median time of each. Taking turns shares out whatever else the machine is doing."""
    times = [(seconds(ours), seconds(other)) for _ in range(repeats)]
    return map(median, zip(*times, strict=True))


def report(job, ours, other_name, other):
    print(
        f"{job}: {ours * 1000:,.2f} ms; {other_name}: {other * 1000:,.2f} ms; "
        f"ours takes {ours / other:.3g} times as long",
        flush=True,
    )


@contextmanager
def empty_cache():
    environment = os.environ.copy()
    with TemporaryDirectory() as folder:
        os.environ["WORKBENCH_CACHE"] = folder
        yield Path(folder)
    os.environ.clear()
    os.environ.update(environment)


def embed(scifact):
    """Both have loaded their model. Ours also counts tokens, and writes each batch to disk."""
    from sentence_transformers import SentenceTransformer

    with (scifact / "corpus.jsonl").open() as file:
        texts = [f"{r['title']} {r['text']}" for r in map(json.loads, islice(file, 128))]
    model = SentenceTransformer(MODEL)
    model.encode(texts[:4])
    with empty_cache():
        embedder = LocalEmbedder(MODEL)
        embedder.encode(texts[:4], "document", None)
        ours = seconds(lambda: embedder.embed(texts, "document", None))
    report(
        "Embed 128 documents", ours, "sentence-transformers", seconds(lambda: model.encode(texts))
    )


def score(scifact):
    def command(*options):
        line = [sys.executable, "-m", "workbench", "score", "--corpus", scifact, *options]
        subprocess.run(line, check=True, capture_output=True)
        return seconds(lambda: subprocess.run(line, check=True, capture_output=True), 5)

    report("score, warm", command("--setting", f"embedder={MODEL}"), "BM25", command())


def step(scifact):
    project = Project.load(None, corpus=scifact)
    queries = project.judgments.read().judged

    def timed(system, keys, measures):
        """A step of the first key, with candidates that serve all of the keys."""
        setting = system.setting
        region = Region.around(setting, keys)
        cache = CandidateCache(system.ranker(), queries, parse_measures(measures), region)
        values = cycle(np.linspace(0.2, 0.9, 41).tolist())
        return seconds(lambda: cache.scores(setting.changed({keys[0]: next(values)})), 41)

    hybrid = project.setting_system(f"embedder={MODEL}")
    for name, measures in ("top 10", "nDCG@10"), ("usual measures", DEFAULT_MEASURES):
        plain = timed(project.current(), ["k1", "b"], measures)
        alpha = timed(hybrid, ["alpha", "k1", "b"], measures)
        fused = timed(hybrid, ["k1", "b", "alpha"], measures)
        report(f"An alpha step, {name}", alpha, "a k1 step of BM25", plain)
        report(f"A k1 step under fusion, {name}", fused, "a k1 step of BM25", plain)


def tune(scifact):
    """Both try 21 weights on the top 100 of each side. Ours also searches, and cross-validates."""
    import ranx

    bench = Workbench(scifact)
    with TemporaryDirectory() as folder:
        paths = [f"{folder}/bm25.run", f"{folder}/dense.run"]
        bench.write_run(paths[0], depth=100)
        bench.write_run(paths[1], f"embedder={MODEL},alpha=1", depth=100)
        grid = Grid.over({"alpha": np.linspace(0, 1, 21).tolist()})
        best = bench.tune("nDCG@10", grid, start=f"fuse={paths[1]}").best
        ours = seconds(lambda: bench.tune("nDCG@10", grid, start=f"fuse={paths[1]}"), 5)
        runs = [ranx.Run.from_file(path, "trec") for path in paths]
    grades = {q.id: {d: int(g) for d, g in q.grades.items()} for q in bench.judgments.judged}
    qrels = ranx.Qrels(grades)

    def optimize():
        options = {"norm": "min-max", "method": "wsum", "metric": "ndcg@10", "step": 0.05}
        return ranx.optimize_fusion(qrels, runs, show_progress=False, **options)

    weights = optimize()["weights"]  # the first call compiles
    print(f"The best alpha is {best.setting.alpha:g}, and {weights[1]:g} by ranx.")
    report("Tune alpha", ours, "ranx", seconds(optimize, 3))


class RandomEmbedder(Embedder):
    batching = Batching(texts=50_000, characters=10**9, longest=100)
    random = np.random.default_rng(0)

    def encode(self, texts, role, prefix):
        vectors = self.random.standard_normal((len(texts), WIDTH), np.float32)
        return Output(vectors, np.zeros(len(texts), bool))


def search(_):
    """Ours runs from a query's text, whose vector is cached, to the ids of its top 100."""
    with empty_cache() as folder:
        corpus = folder / "corpus.tsv"
        corpus.write_text("".join(f"d{n}\tw{n % 1000} w{n // 1000}\n" for n in range(1_000_000)))
        system = Project.load(None, corpus=corpus).setting_system("embedder=random")
        embedder = RandomEmbedder("random", model_folder("random"))
        lexical = system.collection.ranker(system.setting, quiet)
        vectors = document_vectors(system.collection, embedder, system.setting, quiet)
        ranker = DenseRanker(lexical, embedder, vectors)
        [vector] = embedder.vectors(["query"], "query", None)
        matrix = np.array(embedder.stores["document"].values())
        query = Query("q", "query")
        ours, bare = in_turns(
            lambda: ranker.rank(query, system.setting, 100).doc_ids, lambda: matrix @ vector, 25
        )
        report("A query over 1,000,000 vectors", ours, "a matrix product in memory", bare)


JOBS = {job.__name__: job for job in (score, step, tune, search, embed)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scifact", type=Path)
    parser.add_argument("jobs", nargs="*", help=f"any of: {', '.join(JOBS)}")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    for name in args.jobs or JOBS:
        JOBS[name](args.scifact)


if __name__ == "__main__":
    main()
