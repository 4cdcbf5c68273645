"""Saving, against real processes, signals and git. WORKBENCH_SEEDS makes the drills longer."""

import errno
import os
import random
import shutil
import subprocess
import sys
import time
import tomllib
from contextlib import contextmanager
from pathlib import Path

import pytest

from workbench.errors import WorkbenchError
from workbench.judgments.change import Change
from workbench.judgments.store import Store

resource = pytest.importorskip("resource", reason="these drills use POSIX signals and limits")

SEEDS = int(os.environ.get("WORKBENCH_SEEDS", 2))
PATH = Path("set/j.toml")
TEXT = '# Ours\nformat = 1\nteam = "search"\n\n[queries.q.grades]\na = 3  # sure\n'
# Prints each id once it is saved, then stays open until its input ends, as the app would.
GRADER = """
import sys
from pathlib import Path
from workbench.judgments.change import Change
from workbench.judgments.store import Store

store = Store(Path(sys.argv[1]))
for number in range(int(sys.argv[3])):
    query, doc_id = store.judgments.queries["q"], f"{sys.argv[2]}-{number}"
    store.apply(Change(query, query.graded(doc_id, 2)))
    store.sync()
    print(doc_id, flush=True)
sys.stdin.read()
store.sync()
"""


@pytest.fixture(autouse=True)
def judgments_file(isolated):
    PATH.parent.mkdir()
    PATH.write_text(TEXT)


def grader(name, grades):
    command = [sys.executable, "-c", GRADER, PATH, name, str(grades)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def grade(store, doc_id):
    query = store.judgments.queries["q"]
    store.apply(Change(query, query.graded(doc_id, 2)))
    return store.sync()


def restore():
    store = Store(PATH)
    for change in store.restoring(store.lost()):
        store.apply(change)
    store.sync()


def on_disk():
    text = PATH.read_text()
    assert text.startswith(TEXT)
    return set(tomllib.loads(text)["queries"]["q"]["grades"])


@contextmanager
def full_disk():
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@contextmanager
def read_only_folder():
    def refuse(*args, **options):
        raise PermissionError(errno.EACCES, "Permission denied")

    PATH.parent.chmod(0o555)
    try:
        with pytest.MonkeyPatch.context() as patch:
            if os.access(PATH.parent, os.W_OK):  # permissions do not stop the superuser
                patch.setattr(os, "open", refuse)
            yield
    finally:
        PATH.parent.chmod(0o755)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_kills_while_saving_lose_nothing_that_was_reported_saved(seed):
    chance, saved = random.Random(seed), set()
    for turn in range(2):
        with grader(f"p{turn}", 10**6) as process:
            saved.add(process.stdout.readline().strip())
            time.sleep(chance.uniform(0, 0.03))
            process.kill()
            # The kill may cut the last line short.
            saved.update(process.stdout.read().split("\n")[:-1])
        assert saved <= on_disk()
    grade(Store(PATH), "last")
    assert list(PATH.parent.iterdir()) == [PATH]


@pytest.mark.parametrize("seed", range(SEEDS // 2))
def test_four_processes_and_an_editor_with_a_stale_buffer(seed):
    chance, saved = random.Random(seed), {"a", "by-hand"}
    processes = [grader(f"p{number}", 15) for number in range(4)]
    for _ in range(15):
        buffer = PATH.read_text()
        saved.update(process.stdout.readline().strip() for process in processes)
        time.sleep(chance.uniform(0, 0.01))
        PATH.write_text(buffer)
    PATH.write_text(buffer + "by-hand = 1\n")
    for process in processes:
        process.communicate(timeout=60)
    assert [process.returncode for process in processes] == [0] * 4
    assert len(saved) == 62
    restore()
    assert on_disk() == saved


def test_a_link_stays_a_link_and_shares_its_targets_journal():
    link = Path("link.toml")
    link.symlink_to(PATH)
    PATH.chmod(0o640)
    linked, direct = Store(link), Store(PATH)
    grade(linked, "b")
    PATH.write_text(TEXT)
    grade(direct, "c")
    restore()
    assert link.is_symlink()
    assert on_disk() == {"a", "b", "c"}
    assert PATH.stat().st_mode & 0o777 == 0o640


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_git_checkout_brings_its_grades_and_ours_wait_to_be_restored():
    def git(*words):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
        subprocess.run(["git", *identity, *words], check=True, env=environment)

    git("init")
    PATH.write_text(TEXT + "theirs = 1\n")
    git("add", PATH)
    git("commit", "-m", "Grade")
    PATH.write_text(TEXT)
    store = Store(PATH)
    grade(store, "b")
    git("checkout", "--", PATH)
    assert "lost 1 grade" in store.sync()[0]
    assert on_disk() == {"a", "theirs"}
    restore()
    assert on_disk() == {"a", "b", "theirs"}


@pytest.mark.parametrize(
    ("fault", "cause"), [(full_disk, "disk is full"), (read_only_folder, "folder is read-only")]
)
def test_a_failed_save_keeps_the_last_good_file_and_is_retried(fault, cause):
    store = Store(PATH)
    with pytest.raises(WorkbenchError, match=cause), fault():
        grade(store, "b")
    assert (PATH.read_text(), store.unsaved) == (TEXT, 1)
    assert list(PATH.parent.iterdir()) == [PATH]
    store.sync()
    assert (on_disk(), store.unsaved) == ({"a", "b"}, 0)
