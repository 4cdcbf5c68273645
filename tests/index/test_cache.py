import json
import os
import stat
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.searching import Searching
from workbench.files import cache_folder
from workbench.formats.corpus import Corpus
from workbench.index import build, cache
from workbench.project import Project
from workbench.ranking.local import LocalCollection
from workbench.settings.setting import Setting

STALLED_BUILD = """
import pathlib, sys
from workbench.project import Project
def stall(done):
    if done > float(sys.argv[1]):
        print("building", flush=True)
        sys.stdin.read()
Project.load(corpus=pathlib.Path("pets.jsonl")).engine(stall)
"""


def write(name="pets.jsonl", **texts):
    records = [{"id": i, "text": text} for i, text in (texts or {"a": "cat", "b": "dog"}).items()]
    Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))


def opened(name="pets.jsonl", language="english", progress=lambda done: None):
    collection = LocalCollection.open(Corpus(Path(name)), Setting(language=language), progress)
    return Searching(collection, language=language)


def cats(source):
    return source.rank("cat", Setting(), 10).doc_ids


def cached(pattern="*.index"):
    return sorted(cache_folder().glob(pattern))


def finished():
    return sorted(cached() + cached("*.store"))


@contextmanager
def stalled_build(past):
    command, pipe = [sys.executable, "-c", STALLED_BUILD, str(past)], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as process:
        assert process.stdout.readline() == "building\n"
        yield process


@pytest.fixture(autouse=True)
def corpus(isolated):
    write()


@pytest.fixture
def builds(monkeypatch):
    """The builds that this process has started."""
    started, real = [], build.write_index
    monkeypatch.setattr(build, "write_index", lambda *a, **k: (started.append(1), real(*a, **k)))
    return started


def test_an_index_is_built_once_for_each_analysis(builds):
    for language in "english", "none", "english", "none":
        assert cats(opened(language=language)) == ["a"]
    assert len(builds) == 2


@pytest.mark.parametrize("past", [0.1, 0.9])
def test_a_killed_build_is_done_again(past):
    with stalled_build(past) as process:
        process.kill()
    assert not finished()
    assert cats(opened()) == ["a"]
    assert cached("*") == finished()


def test_a_killed_build_is_cleared_by_another_corpus_but_a_live_one_is_not():
    with stalled_build(0.1) as process:
        write("one.jsonl")
        opened("one.jsonl")
        assert len(cached("*.draft")) == 2
        process.kill()
    write("two.jsonl")
    opened("two.jsonl")
    assert cached("*") == finished()


def test_a_second_build_waits_for_the_first(builds):
    waiting = threading.Event()
    with ThreadPoolExecutor() as threads, stalled_build(0.1) as process:
        second = threads.submit(opened, progress=lambda done: waiting.set())
        waiting.wait()
        process.stdin.close()
        assert cats(second.result()) == ["a"]
    assert (process.returncode, builds) == (0, [])


@pytest.mark.parametrize("past", [-1, 0.1, 0.9])
def test_an_interrupted_build_leaves_no_index(past):
    def interrupt(done):
        if done > past:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        opened(progress=interrupt)
    assert not finished() + cached("*.draft")
    assert cats(opened()) == ["a"]


def test_progress_only_rises():
    seen = []
    opened(progress=seen.append)
    assert seen == sorted(seen)
    assert (seen[0], seen[-1]) == (0, 1)


@pytest.mark.parametrize("part", [slice(0), slice(10), slice(700), slice(-1), slice(-30, None)])
@pytest.mark.parametrize("pattern", ["*.index", "*.store"])
def test_a_truncated_file_is_built_again(part, pattern):
    opened()
    [path] = cached(pattern)
    path.write_bytes(path.read_bytes()[part])
    assert cats(opened()) == ["a"]


@pytest.mark.parametrize(("name", "value"), [("LAYOUT", -1), ("__version__", "0.0.0")])
def test_another_versions_index_is_replaced(monkeypatch, builds, name, value):
    with monkeypatch.context() as older:
        older.setattr(cache, name, value)
        opened()
    assert cats(opened()) == ["a"]
    assert (len(builds), len(cached())) == (2, 1)


def test_an_open_source_keeps_its_own_text_when_the_corpus_changes():
    old = opened()
    assert not old.stale()
    write(a="owl", c="cat")
    assert old.stale()
    new = opened()
    assert (cats(old), old.document("a").body) == (["a"], "cat")
    assert (cats(new), new.document("a").body, new.document("b")) == (["c"], "owl", None)
    assert old.fingerprint != new.fingerprint
    assert len(cached()) == 1


def test_files_edited_added_and_removed_are_seen():
    Path("notes").mkdir()
    for name, text, expected in [("a", "cat", "a"), ("b", "cat", "ba"), ("a", "birds", "b")]:
        Path(f"notes/{name}.txt").write_text(text)
        assert cats(opened("notes")) == [f"{name}.txt" for name in expected]
    Path("notes/b.txt").unlink()
    assert cats(opened("notes")) == []


@pytest.mark.parametrize(
    ("limit", "value", "kept"), [("MAX_FILES", 4, 2), ("MAX_BYTES", 1, 1), ("MAX_FILES", 9, 3)]
)
def test_the_least_used_indexes_are_evicted(monkeypatch, builds, limit, value, kept):
    for name in "one.jsonl", "two.jsonl":
        write(name)
        opened(name)
    for path in finished():
        os.utime(path, (0, path.stat().st_mtime - 60))
    cats(opened("one.jsonl"))
    monkeypatch.setattr(cache, limit, value)
    opened()
    assert len(cached()) == kept
    cats(opened("one.jsonl"))
    assert len(builds) == (3 if kept > 1 else 4)


def test_idle_indexes_are_evicted_and_other_files_are_not():
    opened()
    (cache_folder() / "mine.index").touch()
    for path in cached():
        os.utime(path, (0, 0))
    cats(opened(language="none"))
    assert len(cached()) == 2
    assert (cache_folder() / "mine.index").exists()


@pytest.mark.skipif(os.name == "nt", reason="Windows has no modes")
def test_the_cache_is_private(monkeypatch, tmp_path):
    monkeypatch.setenv("WORKBENCH_CACHE", str(tmp_path / "new"))
    opened()
    modes = [stat.S_IMODE(path.stat().st_mode) for path in [tmp_path / "new", *cached("*")]]
    assert modes == [0o700, 0o600, 0o600]


def test_choosing_and_saving_weights_builds_nothing_again(builds):
    Path("pets.jsonl").write_text('{"id": "a", "title": "Cat", "text": "dog", "owner": "Kim"}')
    project = Project.load(corpus=Path("pets.jsonl"))
    for changes, total in ("title=3", 1), ("text=0", 1), ("owner=2", 2):
        system = project.setting_system(changes)
        system.ranker()
        project.save_setting(system.setting)
        assert Project.load().current().ranker().words("cat")[0].df == 1
        assert len(builds) == total
