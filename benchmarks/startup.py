"""Time the commands and the app's start on the sample, beside another checkout's.

mkdir ../first && git archive 90be05b | tar -x -C ../first
python -m benchmarks.startup ../first
"""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import pexpect

ROOT = Path(__file__).resolve().parent.parent
COMMANDS = ["score", "search sourdough", "compare k1=1.2 k1=2", "tune"]
APP = "the app's first screen"


class Checkout:
    """One version of the code, with a copy of its sample and caches of its own."""

    def __init__(self, root, folder):
        self._folder = folder
        for name in ("sample_corpus", "judgments"):
            shutil.copytree(root / name, folder / name)
        shutil.copy(root / "workbench.toml", folder)
        self._environment = os.environ | {
            "PYTHONPATH": str(root.resolve()),
            "PYTHONPYCACHEPREFIX": str(folder / "compiled"),
            "PYTHONDONTWRITEBYTECODE": "",
            "WORKBENCH_CACHE": str(folder / "cache"),
            "WORKBENCH_STATE": str(folder / "state"),
            "TERM": "xterm-256color",
        }

    def time(self, job):
        """The seconds that pass, and those of CPU time."""
        return self._time_app() if job == APP else self._time_command(job)

    def _time_command(self, command):
        start = perf_counter()
        process = subprocess.Popen(
            [sys.executable, "-m", "workbench", *command.split()],
            cwd=self._folder,
            env=self._environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"workbench {command} failed")
        return perf_counter() - start, usage.ru_utime + usage.ru_stime

    def _time_app(self):
        start = perf_counter()
        process = pexpect.spawn(
            sys.executable,
            ["-m", "workbench"],
            cwd=self._folder,
            env=self._environment,
            dimensions=(36, 120),
        )
        process.expect_exact("docs")  # the status line counts them
        seconds = perf_counter() - start
        process.kill(9)
        _, _, usage = os.wait4(process.pid, 0)
        process.ptyproc.terminated = True  # so that pexpect does not wait for it again
        return seconds, usage.ru_utime + usage.ru_stime


def medians(checkouts, job, runs):
    """For each checkout. They take turns, so that other work on the machine slows both alike."""
    for checkout in checkouts:
        checkout.time(job)  # compiles the modules and builds the index
    rounds = [[checkout.time(job) for checkout in checkouts] for _ in range(runs)]
    return [list(map(median, zip(*times, strict=True))) for times in zip(*rounds, strict=True)]


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("other", type=Path, help="the folder of the other checkout")
    parser.add_argument("--runs", type=int, default=9)
    args = parser.parse_args()
    print("| job | the other | this one | ratio | CPU time, the other | this one | ratio |")
    print("| --- " * 7 + "|")
    with TemporaryDirectory() as folder:
        checkouts = [
            Checkout(args.other, Path(folder, "other")),
            Checkout(ROOT, Path(folder, "own")),
        ]
        for job in [*COMMANDS, APP]:
            other, own = medians(checkouts, job, args.runs)
            pairs = zip(other, own, strict=True)
            cells = [
                f"{theirs:.3f} s | {ours:.3f} s | {theirs / ours:.2f}x" for theirs, ours in pairs
            ]
            print(f"| {job} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
