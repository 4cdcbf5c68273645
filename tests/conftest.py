import json
import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from tests.writing import write_run
from workbench.cli import main

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]
DATA = os.environ.get("WORKBENCH_DATA") and Path(os.environ["WORKBENCH_DATA"]).resolve()


@pytest.fixture(autouse=True)
def isolated(tmp_path, tmp_path_factory, monkeypatch):
    """Each test runs in an empty folder, away from the user's cache and state."""
    monkeypatch.setenv("WORKBENCH_CACHE", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("WORKBENCH_STATE", str(tmp_path_factory.mktemp("state")))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def data():
    if not DATA:
        pytest.skip("set WORKBENCH_DATA to the folder of public collections")
    return DATA


@pytest.fixture
def cli(capsys):
    """Run the command in this process. The result has `status`, `out`, `err` and `json()`."""

    def run(*argv):
        try:
            status = main([str(argument) for argument in argv])
        except SystemExit as stop:
            status = stop.code
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err, json=lambda: json.loads(out))

    return run


@pytest.fixture
def sample():
    """A copy of the sample project."""
    for name in "sample_corpus", "judgments":
        shutil.copytree(ROOT / name, name)
    shutil.copy(ROOT / "workbench.toml", ".")


@pytest.fixture
def runs():
    """On RR, `new` wins 0.5 on 12 queries, and loses 0.5 on q12 and 0.75 on q13."""
    Path("qrels").write_text(
        "".join(f"q{n} 0 {d} {int(d == 'a')}\n" for n in range(14) for d in "abcd")
    )
    write_run("old", {f"q{n}": "bacd" if n < 12 else "abcd" for n in range(14)})
    write_run("new", {f"q{n}": "abcd" for n in range(12)} | {"q12": "bacd", "q13": "bcda"})
    return "old", "new", "--judgments", "qrels", "-m", "RR"
