"""A cloned project cannot run code, or send documents anywhere."""

from pathlib import Path

import pytest

from tests.models.fakes import EmbeddingServer
from workbench import Workbench, WorkbenchError
from workbench.project import Project

THEIRS = 'open("ran", "w").close()\ndef search(query): return ["a"]\n'
FUSE = 'fuse = "theirs.py:search"\n'


def clone(config):
    Path("theirs.py").write_text(THEIRS)
    Path("docs.csv").write_text("id,text\na,cat\nb,dog\n")
    Path("grades.csv").write_text("query,doc_id,grade\ncat,a,1\n")
    Path("workbench.toml").write_text('corpus = "docs.csv"\njudgments = "grades.csv"\n' + config)


@pytest.fixture
def server(monkeypatch):
    """The environment's endpoint, taken for one on another machine."""
    with EmbeddingServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setattr("workbench.project.trust._endpoint_is_local", lambda: False)
        yield server


@pytest.mark.parametrize(
    ("config", "command"),
    [
        (FUSE, ["score"]),
        (FUSE, ["search", "cat", "--setting", "alpha=0.2"]),
        (FUSE, ["tune", "--over", "alpha"]),
        ("[settings.x]\n" + FUSE, ["compare", "current", "x"]),
        ("[settings.bm25]\n" + FUSE, ["score", "--setting", "bm25"]),
        ('[settings.x]\nbase = "y"\n[settings.y]\n' + FUSE, ["run", "--setting", "x", "-o", "-"]),
        ('[settings.x]\nbase = "theirs.py:search"', ["score", "--setting", "x"]),
        ('[settings.x]\nbase = "fuse=theirs.py:search"', ["score", "--setting", "x"]),
        ('setting = "theirs.py:search"', ["score"]),
    ],
)
def test_a_project_cannot_run_code(cli, config, command):
    clone(config)
    assert cli(*command).status == 2
    assert not Path("ran").exists()


def test_nor_can_it_through_python():
    clone(FUSE)
    with pytest.raises(WorkbenchError, match="would run code"):
        Workbench.from_project().evaluate()
    assert not Path("ran").exists()


def test_the_user_may_name_the_function_or_trust_the_folder(cli, monkeypatch):
    clone("")
    cli("tune", "--setting", "fuse=theirs.py:search", "--over", "alpha", "--save", "mix")
    assert "add fuse=theirs.py:search" in cli("score", "--setting", "mix").err
    assert cli("score", "--setting", "mix,fuse=theirs.py:search").status == 0
    monkeypatch.setenv("WORKBENCH_TRUST", ".")
    assert cli("score", "--setting", "mix").status == 2
    monkeypatch.setenv("WORKBENCH_TRUST", str(Path.cwd()))
    assert cli("score", "--setting", "mix").status == 0


def test_a_project_cannot_send_documents_to_the_users_endpoint(cli, server):
    clone('embedder = "api:m"')
    refused = cli("score")
    assert (refused.status, server.requests) == (2, [])
    assert "would send your documents" in refused.err
    allowed = cli("score", "--endpoint", server.url)
    assert allowed.status == 0
    assert f"Sending 2 documents (6 characters, about 1 token) to {server.url}" in allowed.err


def test_a_project_may_use_a_server_that_the_user_runs_on_this_machine(cli, monkeypatch):
    clone('embedder = "api:m"')
    with EmbeddingServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        assert cli("score").status == 0
        assert sorted(server.texts) == ["cat", "cat", "dog"]


def test_a_project_cannot_name_an_endpoint(cli, server, monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL")
    clone(f'embedder = "api:m"\nendpoint = "{server.url}"')
    assert (cli("score").status, server.requests) == (2, [])


def test_saving_cannot_lock_the_user_out_of_the_project(cli):
    clone("")
    project = Project.load()
    with pytest.raises(WorkbenchError, match="under a name"):
        project.save_setting(project.setting_system("fuse=theirs.py:search").setting)
    assert cli("score").status == 0
