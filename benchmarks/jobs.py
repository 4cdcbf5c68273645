"""What `run` measures. Each job has its own process, so that its peak memory is its own."""

import json
import sys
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


def project_of(folder):
    from workbench.project import Project

    return Project.load(None, corpus=Path(folder))


def opened(folder):
    """The collection's default system, and its judged queries."""
    project = project_of(folder)
    return project.current(), project.judgments.read().judged


def make(function, *arguments):
    from benchmarks import corpora

    return getattr(corpora, function)(*arguments)


def build(peer, folder, path):
    from benchmarks.peers import PEERS

    PEERS[peer](Path(path)).build(Path(folder))


def search(engine, folder, path):
    """Seconds for the judged queries, one at a time and all at once, by depth."""
    from benchmarks.peers import PEERS

    if engine in PEERS:
        queries = [query.text for query in project_of(folder).judgments.read().judged]
        ways = list(PEERS[engine](Path(path)).searchers())
    else:
        system, queries = opened(folder)
        ranker = system.ranker()
        ways = [lambda batch, depth: list(ranker.rankings(batch, system.setting, depth))]
    return {
        f"{name} {depth}": min(
            timed(lambda: [way(batch, depth) for batch in batches])  # noqa: B023
            for way in ways
        )
        for name, batches in [("each", [[query] for query in queries]), ("all", [queries])]
        for depth in DEPTHS
    } | {"queries": len(queries)}


def step(folder, measures):
    """The mean of steps in k1 and in b, as the app takes them, and the set-up before the first."""
    from workbench.evaluation.measuring.measures import parse_measures
    from workbench.evaluation.scoreboard import Scoreboard

    system, queries = opened(folder)
    board = Scoreboard(parse_measures(measures))
    set_up = timed(lambda: board.prepare(system, queries), 1)
    path = [(k1 / 10, 0.75) for k1 in range(13, 23)] + [(2.2, b / 20) for b in range(14, 4, -1)]
    systems = [system.changed({"k1": k1, "b": b}) for k1, b in path]
    walk = timed(lambda: [board.scores(each, queries).mean for each in systems])
    return {"step": walk / len(path), "set-up": set_up}


def sweep(folder):
    """The heat map's 21 by 21 cells, set-up included."""
    from workbench.evaluation.measuring.measures import parse_measure
    from workbench.progress import quiet
    from workbench.tuning.grid import Grid, sweep

    system, queries = opened(folder)
    measure = parse_measure("nDCG@10")
    return timed(lambda: list(sweep(system, queries, measure, Grid(), quiet)), 3)


def app(folder=None):
    """The app on a copy of a collection's judgments, or else a bare Textual app."""
    from tempfile import TemporaryDirectory

    from benchmarks import screen
    from workbench.formats.export import write_judgments

    if not folder:
        return screen.bare()
    judgments = project_of(folder).judgments.read()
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
