"""Against a real chat server. Its model is tiny, so this tests the protocol and not the grading."""

import json
import os
import socket
import subprocess
import sys
import time
import tomllib
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import pytest
import urllib3

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TEXTS = {"a": "Cats are small pets.", "b": "Cats purr."}

pytestmark = pytest.mark.skipif(
    not all(map(find_spec, ["torch", "transformers", "uvicorn", "fastapi", "openai"])),
    reason="needs the models extra and transformers[serving]",
)


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    log = tmp_path_factory.mktemp("server") / "log"
    command = [Path(sys.executable).with_name("transformers"), "serve", MODEL, "--device", "cpu"]
    command += ["--dtype", "float32", "--host", "127.0.0.1", "--port", str(port)]
    alone = os.environ | {"OMP_NUM_THREADS": "1"}  # torch's threads stall on a busy machine
    with (
        log.open("wb") as file,
        subprocess.Popen(command, stdout=file, stderr=file, env=alone) as server,
    ):
        try:
            wait_for(f"http://127.0.0.1:{port}/health", server, log)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def wait_for(url, server, log):
    deadline = time.monotonic() + 300  # the first run downloads the model
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(urllib3.exceptions.HTTPError):
            return urllib3.request("GET", url, retries=False, timeout=5)
        time.sleep(0.2)
    pytest.fail(log.read_text(errors="replace")[-2000:])


@pytest.fixture
def pregrade(cli, url, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    records = (json.dumps({"id": doc_id, "text": text}) for doc_id, text in TEXTS.items())
    Path("c.jsonl").write_text("\n".join(records))
    Path("q.tsv").write_text("1\tcats\n")

    def run(*options):
        files = "--corpus", "c.jsonl", "--queries", "q.tsv", "-o", "model.toml"
        return cli(
            "pregrade", *files, "--model", MODEL, "--endpoint", url, "--format", "json", *options
        )

    return run


def test_a_reply_that_is_cut_off_is_no_grade(pregrade):
    result = pregrade("--max-tokens", 3)
    assert (result.status, result.json()["failed"]) == (1, 2)
    assert "--max-tokens" in result.err and not Path("model.toml").exists()


def test_readable_replies_become_grades_and_are_not_asked_for_again(pregrade):
    """A model of this size cannot grade, but it can repeat a line."""
    Path("prompt.txt").write_text('{{query}} {{document}}\n\nOutput JSON only: {"grade": 2}')
    options = "--prompt", "prompt.txt", "--max-tokens", 30
    assert pregrade(*options).status == 0
    assert tomllib.loads(Path("model.toml").read_text())["queries"]["1"]["grades"] == {
        "a": 2,
        "b": 2,
    }
    assert pregrade(*options).json()["asked"] == 0
