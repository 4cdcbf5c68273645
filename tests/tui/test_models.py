"""Embedders and functions, live in the app."""

import threading
from pathlib import Path

import pytest

from tests.models.fakes import EmbeddingServer, cosine
from tests.tui.driving import opened, saved

PETS = {"a": "cat", "b": "cat and dog", "c": "dog", "d": "owl"}


@pytest.fixture
def server(monkeypatch):
    with EmbeddingServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        yield server


def rank_by(user, text):
    user.session.background.open_system(text)
    user.app.update()


async def test_grading_goes_on_while_the_corpus_is_embedded(server):
    released = threading.Event()
    server.answer = lambda body: released.wait(10) and server.embeddings(body)
    async with opened(PETS) as user:
        await user.keys("cat", "<enter>")
        rank_by(user, "embedder=api:m")
        await user.sees("Embedding", idle=False)
        await user.sees("Sending 4 documents", idle=False)
        user.type("3")
        await user.until(lambda: saved() == {"cat": {"a": 3}}, idle=False)
        assert user.session.rows == ["a", "b"]
        user.type("S")
        await user.sees("still being prepared", idle=False)
        released.set()
        await user.until(lambda: len(user.session.rows) == 4)
        assert user.session.setting.embedder == "api:m"


async def test_alpha_moves_and_why_shows_each_side(server):
    async with opened(PETS, size=(80, 24), setting="embedder=api:m") as user:
        await user.keys("cat", "<enter>", "3", "k", ">>")
        assert user.session.setting.alpha == 0.6
        assert user.line("│ bm25  ")[::2] == ["1", "0.4000"]
        assert user.line("│ api:m  ")[:3] == ["1", "1", "0.6000"]
        await user.keys(">" * 8)
        assert user.session.rows == sorted(PETS, key=lambda d: -cosine("cat", PETS[d]))
        assert "idf" not in user.screen
        await user.keys("h")
        assert "alpha across, k1 up" in user.screen


async def test_a_function_follows_the_query_and_its_failure_is_shown():
    Path("mine.py").write_text(
        "def search(query):\n    return {'owl': ['c', 'a']}.get(query) or []\n"
    )
    async with opened(PETS) as user:
        rank_by(user, "fuse=mine.py:search,alpha=1")
        await user.keys("owl")
        assert user.session.rows == ["c", "a"]
        Path("mine.py").write_text("def search(query):\n    return 1 / 0\n")
        await user.keys("s")
        await user.sees("ZeroDivisionError")
        assert "'owls'" in user.session.why_empty
        assert not user.session.rows
