import json
import os
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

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
