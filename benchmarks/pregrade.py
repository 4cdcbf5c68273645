"""Time `pregrade` against a slow mock, with 8 requests at once and one by one.

From the checkout: python -m benchmarks.pregrade
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.remote.mock import MockEndpoint

REPLY = {"choices": [{"message": {"content": "Reason: On topic.\nGrade: 2"}}]}


def timed(folder: Path, url: str, pairs: int, jobs: int) -> float:
    """The whole command, start-up included. Each number of jobs has a model and file of its own."""
    command = [sys.executable, "-m", "workbench", "pregrade", "--endpoint", url]
    command += ["--corpus", "corpus.jsonl", "--queries", "queries.tsv", "--depth", str(pairs)]
    command += ["--model", f"mock-{jobs}", "--jobs", str(jobs), "-o", f"{jobs}.toml"]
    environment = {name: value for name, value in os.environ.items() if "OPENAI" not in name}
    environment |= {"WORKBENCH_STATE": str(folder), "WORKBENCH_CACHE": str(folder)}
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=80)
    parser.add_argument("--delay", type=float, default=0.5, help="seconds for each reply")
    args = parser.parse_args()

    def slowly(body: object) -> object:
        time.sleep(args.delay)
        return REPLY

    with TemporaryDirectory() as name, MockEndpoint(slowly) as mock:
        folder = Path(name)
        records = (json.dumps({"id": n, "text": f"cat {n}"}) for n in range(args.pairs))
        (folder / "corpus.jsonl").write_text("\n".join(records))
        (folder / "queries.tsv").write_text("1\tcat\n")
        together = timed(folder, mock.url, args.pairs, 8)
        one_by_one = timed(folder, mock.url, args.pairs, 1)
        asked = len(mock.requests)
        again = timed(folder, mock.url, args.pairs, 8)
        print(f"{args.pairs} pairs, {args.delay} s a reply")
        print(f"one by one: {one_by_one:.1f} s")
        print(f"8 at once: {together:.1f} s, {one_by_one / together:.1f}x as fast")
        print(f"again: {again:.1f} s, with {len(mock.requests) - asked} requests")


if __name__ == "__main__":
    main()
