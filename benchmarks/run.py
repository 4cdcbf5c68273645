"""Time the workbench beside its peers. From the checkout: python -m benchmarks.run"""

import argparse
import compileall
import json
import os
import shutil
import sys
from functools import cached_property
from pathlib import Path
from subprocess import PIPE, Popen
from tempfile import TemporaryFile, gettempdir
from time import perf_counter
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parent.parent
PEERS = ("bm25s", "tantivy", "PISA")
MEASURES = {10: "nDCG@10,Judged@10", 1000: "P@10,AP,nDCG@10,RR,R@100,Judged@10"}


class Cost(NamedTuple):
    """What a process took, and what it printed."""

    seconds: float
    memory: int  # peak resident bytes, which count the pages of mapped files
    result: Any = None

    def __str__(self):
        time = f"{self.seconds:.2f} s" if self.seconds >= 1 else f"{self.seconds * 1e3:.3g} ms"
        return f"{time}, {self.memory / 1e6:,.0f} MB"

    def part(self, name, divisor=1):
        return Cost(self.result[name] / divisor, self.memory)


def python(*arguments):
    with TemporaryFile("w+") as log:
        start = perf_counter()
        command = [sys.executable, *map(str, arguments)]
        with Popen(command, cwd=ROOT, stdout=PIPE, stderr=log) as process:
            output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        seconds = perf_counter() - start
        if status:
            log.seek(0)
            sys.exit(f"{' '.join(command)} failed:\n{log.read()[-3000:]}")
    return Cost(seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024), output)


def workbench(*arguments, passes=3):
    return min(python("-m", "workbench", *arguments) for _ in range(passes))


def job(*arguments):
    cost = python("-m", "benchmarks.jobs", *arguments)
    return cost._replace(result=json.loads(cost.result.splitlines()[-1]))


def report(name, own, peers=None):
    others = (f"{peer} {c} ({c.seconds / own.seconds:.1f}x)" for peer, c in (peers or {}).items())
    print(f"| {name} | {own} | {'; '.join(others)} |", flush=True)


def heading(title):
    print(
        f"\n## {title}\n\n| job | workbench | peers (their time over ours) |\n| --- | --- | --- |"
    )


def emptied(folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.parent.mkdir(parents=True, exist_ok=True)
    return folder


def first_index(*options, passes=3):
    """Each pass starts with an empty cache."""
    costs = []
    for _ in range(passes):
        emptied(Path(os.environ["WORKBENCH_CACHE"]))
        costs.append(workbench("index", *options, passes=1))
    return min(costs)


class Collection:
    """Each public method prints rows for one collection."""

    def __init__(self, name, work, peers):
        self.folder = Path(job("make", "collection", name, work).result)
        self.indexes = {peer: work / "indexes" / self.folder.name / peer for peer in peers}

    def index(self):
        own = first_index("--corpus", self.folder)
        report("index", own, {peer: self._build(peer) for peer in self.indexes})

    def query(self):
        own = job("search", "workbench", self.folder, "")
        count = own.result["queries"]
        for kind, name in ("each", "a new query"), ("all", "a query in a batch"):
            for depth in MEASURES:
                key = f"{kind} {depth}"
                report(f"{name}, top {depth}", own.part(key, count), self._peers(key, count))

    def step(self):
        for depth, measures in MEASURES.items():
            own = job("step", self.folder, measures)
            report(f"a k1 or b step, depth {depth}", own.part("step"), self._peers(f"all {depth}"))
            report("set-up before the first step", own.part("set-up"))

    def sweep(self):
        own = job("sweep", self.folder)
        report("the heat map", Cost(own.result, own.memory), self._peers("all 10", 1 / 441))

    def commands(self):
        for command in ["score"], ["tune"], ["compare", "current", "k1=0.9,b=0.4"]:
            report(f"`workbench {command[0]}`", workbench(*command, "--corpus", self.folder))

    def app(self):
        workbench("index", "--corpus", self.folder, passes=1)
        own, bare = job("app", self.folder), job("app")
        report("start to first screen", own.part("start"), {"bare Textual": bare.part("start")})
        for name, seconds in own.result["keys"].items():
            report(name, Cost(seconds, own.memory), {"bare Textual": bare.part("key")})

    def _build(self, peer):
        draft = emptied(self.indexes[peer].with_suffix(".draft"))
        cost = job("build", peer, self.folder, draft)
        draft.rename(emptied(self.indexes[peer]))
        return cost

    @cached_property
    def _searches(self):
        for peer, path in self.indexes.items():
            if not path.exists():
                self._build(peer)
        return {peer: job("search", peer, self.folder, path) for peer, path in self.indexes.items()}

    def _peers(self, key, divisor=1):
        return {peer: cost.part(key, divisor) for peer, cost in self._searches.items()}


def runfile(work):
    run, qrels = job("make", "trec_run", work).result
    own = workbench("score", "--run", run, "--judgments", qrels)
    peer = min(job("pytrec_eval", run, qrels) for _ in range(3))
    report("`score --run`, 7 million lines", own, {"pytrec_eval": peer})


def chinese(work):
    folder = job("make", "chinese", work).result
    peer = "tantivy n-grams"
    built = job("build", peer, folder, emptied(work / "indexes" / "chinese"))
    report("index 10 million Chinese characters", first_index("--corpus", folder), {peer: built})


def start(work):
    numpy = min(python("-c", "import numpy") for _ in range(10))
    report("`workbench score` on the sample", workbench("score", passes=10), {"numpy": numpy})


def shapes(work):
    """Inputs of unusual shapes, through the command line."""
    for name, options in job("make", "shapes", work).result.items():
        report(f"{name}: index", first_index(*options[:2], passes=1))
        report(f"{name}: check that the index is fresh", workbench("index", *options[:2]))
        report(f"{name}: tune", workbench("tune", *options, passes=1))
        report(f"{name}: score", workbench("score", *options))


BY_COLLECTION = ["index", "query", "step", "sweep", "commands", "app"]
OTHERS = {"runfile": runfile, "chinese": chinese, "start": start, "shapes": shapes}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "collections",
        nargs="*",
        default=["10000", "1000000", "debian"],
        help="SIZE[,SEED[,LENGTH]] to generate one, debian for real text, or a BEIR folder",
    )
    rows = [*BY_COLLECTION, *OTHERS]
    parser.add_argument("--rows", nargs="+", choices=rows, default=rows)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS)
    parser.add_argument(
        "--work",
        type=Path,
        default=Path(gettempdir(), "workbench-benchmarks"),
        help="keeps collections and the peers' indexes between runs",
    )
    args = parser.parse_args()
    compileall.compile_dir(ROOT / "workbench", quiet=1)  # as an installer does
    work = args.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    if rows := [row for row in BY_COLLECTION if row in args.rows]:
        for name in args.collections:
            heading(name)
            collection = Collection(name, work, args.peers)
            os.environ["WORKBENCH_CACHE"] = str(work / "indexes" / collection.folder.name / "own")
            for row in rows:
                getattr(collection, row)()
    if rows := [row for row in OTHERS if row in args.rows]:
        heading("Other jobs")
        os.environ["WORKBENCH_CACHE"] = str(work / "indexes" / "others")
        for row in rows:
            OTHERS[row](work)


if __name__ == "__main__":
    main()
