"""The app as a process in a real terminal. WORKBENCH_SEEDS makes the drills longer."""

import os
import random
import re
import signal
import time
import tomllib
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.tui.driving import CATS, FILE, saved, write_corpus

resource = pytest.importorskip("resource", reason="these drills use POSIX terminals and signals")

from tests.tui.terminal import Terminal  # noqa: E402

SEEDS = int(os.environ.get("WORKBENCH_SEEDS", 2))


def searching(query="cat"):
    terminal = Terminal("open", "--corpus", "c.jsonl")
    terminal.sees("Type a query")
    terminal.type(f"{query}\r")
    terminal.sees("200 results")
    return terminal


@pytest.fixture(autouse=True)
def corpus(isolated):
    write_corpus(CATS)


def test_escape_and_a_letter_in_one_burst_are_two_keys():
    with searching() as terminal:
        terminal.type("3tnever mind\x1bj2")
        terminal.sees("2 graded", "✓ saved")
    assert saved() == {"cat": {"d000": 3, "d002": 2}}


def test_the_demo_from_query_to_grade_to_score(cli):
    with Terminal("demo") as terminal:
        terminal.sees("187 docs", "all 25")
        terminal.type("lemon zest\r30[-")
        terminal.sees("2 graded", "✓ saved", "all 26", "1.10", "0.70")
        options = [
            "--corpus",
            "workbench-demo/sample_corpus",
            "--k1",
            "1.1",
            "--b",
            "0.7",
            "--format",
            "json",
        ]
        file = Path("workbench-demo/judgments/sample.toml")
        means = cli("score", "--judgments", file, *options).json()["mean"]
        terminal.sees(*(f"{value:.3f}" for value in means.values()))
        terminal.type("q")
        assert terminal.ends() == 0
    assert list(saved(file)["lemon zest"].values()) == [3, 0]


@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_kill_loses_nothing_that_the_screen_showed_as_saved(seed):
    chance, given, shown = random.Random(seed), {}, 0
    with searching() as terminal:

        def watch(seconds):
            nonlocal shown
            deadline = time.monotonic() + seconds
            while terminal.read(max(deadline - time.monotonic(), 0)):
                if match := re.search(r"(?s)✓ saved.* (\d+) graded", terminal.screen):
                    shown = max(shown, int(match[1]))

        for doc_id in [*CATS][: chance.randint(2, 12)]:
            watch(chance.choice([0, 0.01, 0.04, 0.08]))
            given[doc_id] = chance.randrange(4)
            terminal.type(str(given[doc_id]))
            if len(given) == 1:
                terminal.sees("✓ saved", "1 graded")
        watch(chance.uniform(0, 0.04))
        terminal.process.kill(signal.SIGKILL)
        watch(0.1)
    kept = [*saved()["cat"].items()]
    assert len(kept) >= shown
    assert kept == [*given.items()][: len(kept)]


@pytest.mark.parametrize("way", ["close", "terminate"])
@pytest.mark.parametrize("seed", range(1 + SEEDS // 50))
def test_a_closed_terminal_saves_and_leaves_no_process(way, seed):
    count = random.Random(seed).randint(1, 30)
    with searching() as terminal:
        terminal.type("2" * count)
        terminal.sees(f" {count} graded")
        if way == "close":
            terminal.process.ptyproc.fileobj.close()
            terminal.read = lambda: time.sleep(0.01)
        else:
            terminal.process.kill(signal.SIGTERM)
        assert terminal.ends() is not None
    assert len(saved()["cat"]) == count


@pytest.mark.parametrize("seed", range(1 + SEEDS // 50))
def test_four_apps_and_an_editor_share_a_linked_file(seed, cli):
    """The editor saves old copies over the file. What it drops can be restored afterwards."""
    chance, real = random.Random(seed), Path("real.toml")
    real.write_text("# Ours\nformat = 1\n")
    FILE.parent.mkdir()
    FILE.symlink_to(real.resolve())
    with ExitStack() as stack:
        terminals = [stack.enter_context(searching()) for _ in range(4)]
        for number, terminal in enumerate(terminals):
            terminal.type("j" * 8 * number)
        for _ in range(8):
            buffer = real.read_text()
            for number, terminal in enumerate(terminals):
                terminal.type(str(number))
                terminal.read(chance.uniform(0, 0.03))
            real.write_text(buffer)
        real.write_text(buffer + '\n[queries.own]\ntext = "by hand"\ngrades = {d000 = 1}\n')
        for terminal in terminals:
            terminal.sees("by hand", "✓ saved")
        for terminal in terminals:
            terminal.type("q")
            assert terminal.ends() == 0
    assert cli("restore", "--corpus", "c.jsonl").status == 0
    assert FILE.is_symlink()
    assert real.read_text().startswith("# Ours\n")
    assert saved() == {"cat": {f"d{n:03}": n // 8 for n in range(32)}, "by hand": {"d000": 1}}


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs prlimit")
def test_a_full_disk_shows_and_is_retried():
    with searching() as terminal:
        pid, size = terminal.process.pid, resource.RLIMIT_FSIZE
        limits = resource.prlimit(pid, size)
        resource.prlimit(pid, size, (10, limits[1]))
        terminal.type("32")
        terminal.sees("NOT SAVED (2)", "disk is full")
        resource.prlimit(pid, size, limits)
        terminal.sees("✓ saved")
    assert saved() == {"cat": {"d000": 3, "d001": 2}}


def test_quitting_with_unsaved_grades_says_so_and_keeps_them():
    with searching() as terminal:
        terminal.type("3")
        terminal.sees("✓ saved")
        FILE.write_text("format = 99\n")
        terminal.type("2q")
        assert terminal.ends() == 2
        assert "1 change not saved" in terminal.screen
    assert FILE.read_text() == "format = 99\n"
    (copy,) = Path(os.environ["WORKBENCH_STATE"]).glob("workbench-unsaved-*/*.toml")
    assert saved(copy) == {"cat": {"d000": 3, "d001": 2}}


def test_two_runs_are_judged_to_a_verdict_across_a_restart():
    queries = range(6)
    Path("q.tsv").write_text("".join(f"q{n}\tcat {n}\n" for n in queries))
    for name, doc_id in ("old", "d001"), ("new", "d002"):
        Path(name).write_text("".join(f"q{n} Q0 {doc_id} 1 1 {name}\n" for n in queries))
    command = ["judge", "old", "new", "--corpus", "c.jsonl", "--queries", "q.tsv"]
    for steps in range(5), range(5, 12):
        with Terminal(*command) as terminal:
            for done in steps:
                terminal.sees(f" {done}/12", "─ d00")
                while terminal.read(0.15):
                    pass
                terminal.type("3" if "d002" in terminal.screen else "0")
            terminal.sees(*[f"{steps.stop}/12"] + ["Better", "0.000 → 1.000"] * (done == 11))
            terminal.type("q")
            assert terminal.ends() == 0


def test_disagreements_are_settled_in_the_app():
    for judge, grade in ("first", 3), ("second", 0):
        query = f'text = "cat"\ngrades = {{d000 = {grade}, d001 = 1}}'
        Path(f"{judge}.toml").write_text(f"format = 1\n[queries.{judge}]\n{query}\n")
    command = [
        "merge",
        "first.toml",
        "second.toml",
        "-o",
        "all.toml",
        "--settle",
        "--corpus",
        "c.jsonl",
    ]
    with Terminal(*command) as terminal:
        terminal.sees("first gave 3, second gave 0")
        terminal.type("2")
        terminal.sees("Nothing is left")
        terminal.type("q")
        assert terminal.ends() == 0
    (query,) = tomllib.loads(Path("all.toml").read_text())["queries"].values()
    assert query["grades"] == {"d000": 2, "d001": 1}
    with Terminal(*command) as terminal:
        terminal.sees("No disagreement is left")


def test_a_git_conflict_is_settled_in_the_app():
    conflict = "<<<<<<< HEAD\nd000 = 3\n=======\nd000 = 0\n>>>>>>> other\n"
    Path("all.toml").write_text(f'[queries.q]\ntext = "cat"\n[queries.q.grades]\n{conflict}')
    with Terminal("merge", "--resolve", "all.toml", "--settle", "--corpus", "c.jsonl") as terminal:
        terminal.sees("ours gave 3, theirs gave 0")
        terminal.type("2")
        terminal.sees("Nothing is left")
        terminal.type("q")
        assert terminal.ends() == 0
    query = tomllib.loads(Path("all.toml").read_text())["queries"]["q"]
    assert query["grades"] == {"d000": 2}
    assert "rule" not in query["details"]["d000"].get("judge", "")
