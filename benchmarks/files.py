"""Time the readers: a folder of HTML against selectolax, and a large corpus and run.

    python benchmarks/files.py --html /usr/share/doc/linux-doc-6.1/html
    python benchmarks/files.py --documents 1000000 --lines 7000000

The folder is copied, since one of its files is changed. To compare two versions of the readers, run
the second command with each on PYTHONPATH.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def time_html(source: Path, scratch: Path) -> None:
    from selectolax.lexbor import LexborHTMLParser

    folder = shutil.copytree(source, scratch / "html", ignore_dangling_symlinks=True)
    pages = sorted(folder.rglob("*.html"))

    def parse() -> None:
        for page in pages:
            LexborHTMLParser(page.read_bytes())

    def index() -> None:
        command = [sys.executable, "-m", "workbench", "index", "--corpus", folder]
        environment = os.environ | {"WORKBENCH_CACHE": str(scratch / "cache")}
        subprocess.run(command, check=True, capture_output=True, env=environment, cwd=scratch)

    parsing = seconds(parse)
    first = seconds(index)
    with pages[0].open("a") as page:
        page.write("<p>One more line.")
    again = seconds(index)
    print(f"selectolax parses {len(pages):,} pages  {parsing:.2f} s")
    print(f"workbench index  {first:.2f} s, {first / parsing:.1f} times that")
    print(f"after one file has changed  {again:.2f} s, {again / parsing:.1f} times that")


def time_corpus(documents: int, scratch: Path) -> None:
    from workbench.formats.corpus import Corpus

    rng = random.Random(1)
    words = [f"word{number}" for number in range(5000)]
    texts = [" ".join(rng.choices(words, k=55)) for _ in range(1000)]
    path = scratch / "corpus.jsonl"
    with path.open("w") as file:
        for number in range(documents):
            text = texts[number % len(texts)]
            record = {"_id": str(number), "title": text[:30], "text": text, "metadata": {}}
            file.write(json.dumps(record) + "\n")
    taken = min(seconds(lambda: sum(1 for _ in Corpus(path).read())) for _ in range(3))
    print(f"read {documents:,} documents of JSONL  {taken:.2f} s")


def time_run(lines: int, scratch: Path) -> None:
    from workbench.formats.runs import read_run

    path = scratch / "run"
    tails = [f" Q0 d{rank * 7919} {rank} {30 - rank / 50:.4f} tag\n" for rank in range(1, 1001)]
    with path.open("w") as file:
        for query in range(lines // len(tails)):
            file.write("".join(f"{query}{tail}" for tail in tails))
    taken = min(seconds(lambda: read_run(path)) for _ in range(3))
    print(f"read a TREC run of {lines:,} lines  {taken:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--html", type=Path)
    parser.add_argument("--documents", type=int)
    parser.add_argument("--lines", type=int)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if args.html:
            time_html(args.html, Path(scratch))
        if args.documents:
            time_corpus(args.documents, Path(scratch))
        if args.lines:
            time_run(args.lines, Path(scratch))


if __name__ == "__main__":
    main()
