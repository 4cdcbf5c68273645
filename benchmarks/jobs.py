"""What `run` measures. Each job has its own process, so that its peak memory is its own."""

import json
import sys
from dataclasses import replace
from pathlib import Path
from time import perf_counter

PASSES = 5
DEPTHS = (10, 1000)


def timed(work, passes=PASSES):
    """The fastest pass, in seconds. The first one also warms caches and compiles."""
    times = []
    for _ in range(passes):
        start = perf_counter()
        work()
        times.append(perf_counter() - start)
    return min(times)


def opened(folder):
    from workbench.evaluation.systems import Ranker
    from workbench.project import Project

    project = Project(corpus=Path(folder))
    source = project.open_source()
    return Ranker(source, project.setting(source)), project.read_judgments().judged


def make(function, *arguments):
    from benchmarks import corpora

    return getattr(corpora, function)(*arguments)


def build(peer, folder, path):
    from benchmarks.peers import PEERS

    PEERS[peer](Path(path)).build(Path(folder))


def search(engine, folder, path):
    """Seconds for the judged queries, one at a time and all at once, by depth."""
    from benchmarks.peers import PEERS
    from workbench.project import Project

    texts = [query.text for query in Project(corpus=Path(folder)).read_judgments().judged]
    if engine in PEERS:
        ways = list(PEERS[engine](Path(path)).searchers())
    else:
        ranker, _ = opened(folder)
        ways = [lambda texts, depth: list(ranker.source.rankings(texts, ranker.setting, depth))]
    return {
        f"{name} {depth}": min(
            timed(lambda: [way(batch, depth) for batch in batches])  # noqa: B023
            for way in ways
        )
        for name, batches in [("each", [[text] for text in texts]), ("all", [texts])]
        for depth in DEPTHS
    } | {"queries": len(texts)}


def step(folder, measures):
    """The mean of steps in k1 and in b, as the app takes them, and the set-up before the first."""
    from workbench.evaluation.measures import parse_measures
    from workbench.evaluation.scoreboard import Scoreboard

    ranker, queries = opened(folder)
    board = Scoreboard(parse_measures(measures))
    set_up = timed(lambda: board.prepare(ranker, queries), 1)
    path = [(k1 / 10, 0.75) for k1 in range(13, 23)] + [(2.2, b / 20) for b in range(14, 4, -1)]
    rankers = [replace(ranker, setting=replace(ranker.setting, k1=k1, b=b)) for k1, b in path]
    walk = timed(lambda: [board.scores(ranker, queries).mean for ranker in rankers])
    return {"step": walk / len(path), "set-up": set_up}


def sweep(folder):
    """The heat map's 21 by 21 cells, set-up included."""
    from workbench.evaluation import tuning
    from workbench.evaluation.measures import parse_measure
    from workbench.progress import quiet

    ranker, queries = opened(folder)
    measure = parse_measure("nDCG@10")
    return timed(lambda: list(tuning.sweep(ranker, queries, measure, tuning.Grid(), quiet)), 3)


def app(folder=None):
    """The app on a copy of a collection's judgments, or else a bare Textual app."""
    from tempfile import TemporaryDirectory

    from benchmarks import screen
    from workbench.formats.export import write_judgments
    from workbench.project import Project

    if not folder:
        return screen.bare()
    judgments = Project(corpus=Path(folder)).read_judgments()
    with TemporaryDirectory() as scratch:
        write_judgments(judgments, copy := Path(scratch, "copy.toml"), overwrite=False)
        texts = [query.text for query in judgments.judged]
        return screen.workbench(texts, "--corpus", folder, "--judgments", copy)


def pytrec_eval(run, qrels):
    import pytrec_eval as peer

    with Path(run).open() as results, Path(qrels).open() as grades:
        measures = {"map", "ndcg_cut.10", "P.10", "recip_rank", "recall.100"}
        peer.RelevanceEvaluator(peer.parse_qrel(grades), measures).evaluate(peer.parse_run(results))


if __name__ == "__main__":
    print(f"\n{json.dumps(globals()[sys.argv[1]](*sys.argv[2:]), default=str)}")
