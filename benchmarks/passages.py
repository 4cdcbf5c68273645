"""Time passages beside as many whole documents: python -m benchmarks.passages --size 1000000

Both corpora hold the same text. In one each paragraph is a record, and in the other a record has
fifty of them, which are cut into as many passages. Every index is built from nothing.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path
from statistics import median

from benchmarks.corpora import generated
from workbench.evaluation.measuring.candidate_cache import CandidateCache
from workbench.evaluation.measuring.measures import DEFAULT_MEASURES, parse_measures
from workbench.judgments.model import Query
from workbench.passages.span import document_of
from workbench.project import Project
from workbench.settings.region import Region

SIZE = 500  # of a passage; two paragraphs never fit in one
PARAGRAPHS = 50  # in a long document
MEASURES = {"nDCG@10": "nDCG@10", "six measures": DEFAULT_MEASURES, "SpanR": "SpanR(chars=4000)"}
STEPS = (0.6, 0.8, 1.0, 1.4, 1.6, 1.8, 2.0)


def write_corpora(size, folder):
    """Returns the queries, graded on the short documents, on stretches and on the long ones."""
    documents, queries = generated(size, length=70)
    paragraphs = (paragraph(text) for _, text in documents)
    places = []
    with (folder / "short.jsonl").open("w") as short, (folder / "long.jsonl").open("w") as long:
        while texts := list(islice(paragraphs, PARAGRAPHS)):
            doc_id = f"long{len(places)}"
            title = texts[0][:24]
            start = 0
            for text in texts:
                print(
                    json.dumps({"id": f"d{len(places)}", "title": title, "text": text}), file=short
                )
                places.append(f"{doc_id}#{start}-{start + len(text)}")
                start += len(text) + 2
            print(json.dumps({"id": doc_id, "title": title, "text": "\n\n".join(texts)}), file=long)
    judged = [(text, list(grades)) for text, grades in queries]
    names = ("d{}".format, places.__getitem__, lambda doc: document_of(places[doc]))
    return [
        [
            Query(f"q{number}", text, grades={name(doc): int(grade) for doc, grade in grades})
            for number, (text, grades) in enumerate(judged)
        ]
        for name in names
    ]


def paragraph(text):
    """Between half of SIZE and all of it."""
    while len(text) < SIZE * 0.7:
        text += " " + text
    return text[:SIZE].rpartition(" ")[0]


def index_seconds(corpus, setting):
    command = ["-m", "workbench", "index", "--corpus", corpus, "--setting", setting]
    start = time.perf_counter()
    subprocess.run([sys.executable, *command], check=True, capture_output=True)
    return time.perf_counter() - start


def step_seconds(corpus, setting, queries, measures):
    """To measure all queries again after a change of k1, as the app does."""
    system = Project.load(None, corpus=corpus).setting_system(setting)
    region = Region.around(system.setting, ["k1", "b"])
    cache = CandidateCache(system.ranker(), queries, parse_measures(measures), region)
    times = []
    for k1 in STEPS * 3:
        start = time.perf_counter()
        cache.scores(system.setting.changed({"k1": k1}))
        times.append(time.perf_counter() - start)
    return median(times)


def report(job, whole, cut):
    print(f"{job:<52}{whole:>12.4f}{cut:>12.4f}{cut / whole:>8.2f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100_000, help="how many passages")
    size = parser.parse_args().size
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["WORKBENCH_CACHE"] = str(folder / "cache")
        on_short, on_stretches, on_long = write_corpora(size, folder)
        short = folder / "short.jsonl", "defaults"
        long = folder / "long.jsonl", f"passages={SIZE}"
        print(f"{f'seconds, for {size:,}':<52}{'documents':>12}{'passages':>12}{'ratio':>8}")
        report("index", index_seconds(*short), index_seconds(*long))
        cut = Project.load(None, corpus=long[0]).setting_system(long[1]).ranker().collection
        assert cut.size == size, cut.size
        for label, measures in MEASURES.items():
            whole = step_seconds(*short, on_short, measures)
            for kind, queries in [("stretches", on_stretches), ("documents", on_long)]:
                job = f"k1 step, {label}, grades on {kind}"
                report(job, whole, step_seconds(*long, queries, measures))


if __name__ == "__main__":
    main()
