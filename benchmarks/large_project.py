"""The app on a large judged collection: how soon the measures come, and how much memory it takes.

python -m benchmarks.large_project FOLDER, where FOLDER is in BEIR's layout. Linux only.
"""

import re
import subprocess
import sys
from pathlib import Path
from time import perf_counter

from benchmarks.screen import Screen

NUMBER = r"\d\.\d{3}"


def means(screen):
    """The cells of the row of means, or nothing while the lead measure is being scored."""
    row = next((line for line in screen.lines if line.startswith(" all ")), "")
    return row.split()[2:]


def lead(screen):
    cells = means(screen)
    return cells[2] if cells and re.fullmatch(NUMBER, cells[2]) else None


def settled(screen):
    busy = "…" in means(screen) or "Scoring" in screen.lines[-1]
    return lead(screen) and not busy


def seconds_until(screen, ready, key=""):
    start = perf_counter()
    screen.press(key, 0.002)
    while not ready():
        screen.press("", 0.002)
    return perf_counter() - start


def wait_until_idle(screen):
    last = -1
    while (now := cpu_seconds(screen)) - last > 0.15:
        last = now
        deadline = perf_counter() + 1
        while perf_counter() < deadline:
            screen.press("", 0.1, limit=0.2)


def cpu_seconds(screen):
    fields = Path(f"/proc/{screen.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / 100


def peak_megabytes(screen):
    status = Path(f"/proc/{screen.process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024


def report(screen, name, seconds):
    usage = f"{cpu_seconds(screen):6.1f} s of CPU so far, peak {peak_megabytes(screen):5.0f} MB"
    print(f"{name:<42}{seconds:8.3f} s {usage}", flush=True)


def step(screen, name):
    before = lead(screen)
    first = seconds_until(screen, lambda: lead(screen) not in (None, before), "-")
    report(screen, f"{name} step of b: the lead measure", first)
    screen.press("", 0.3, limit=0.3)
    rest = seconds_until(screen, lambda: settled(screen))
    report(screen, f"{name} step of b: every measure, at most", first + 0.3 + rest)
    wait_until_idle(screen)


def main(folder):
    options = "--corpus", folder, "--judgments", folder
    subprocess.run([sys.executable, "-m", "workbench", "index", *options[:2]], check=True)
    screen = Screen("-m", "workbench", "open", *options)
    try:
        first = screen.start + seconds_until(screen, lambda: lead(screen))
        report(screen, "opening: the lead measure", first)
        rest = seconds_until(screen, lambda: settled(screen))
        report(screen, "opening: every measure", first + rest)
        wait_until_idle(screen)
        screen.press("\r")
        step(screen, "first")
        step(screen, "second")
    finally:
        screen.process.close(force=True)


if __name__ == "__main__":
    main(sys.argv[1])
