"""A key does what the user meant by it, however fast it comes and whatever fails."""

import threading
import time

import pytest
from textual.events import MouseScrollDown

from tests.tui.driving import CATS, opened, saved, write_corpus
from workbench.evaluation.scoreboard import Scoreboard
from workbench.project import Project
from workbench.ranking.engine import Engine
from workbench.session import jobs
from workbench.tui.keys import TABLE

PETS = {"a": "cat cat", "b": "cat dog", "c": "cat dog owl", "z": "owl"}


def test_no_two_actions_of_the_main_screen_share_a_key():
    from workbench.tui.screens.main import MainScreen

    headings = *MainScreen.KEYS, "Everywhere"
    keys = [key for heading in headings for action in TABLE[heading] for key in action.keys.split()]
    assert sorted(keys) == sorted(set(keys))


async def test_no_grade_lands_on_another_document_after_a_rename():
    async with opened(PETS) as user:
        await user.keys("cat", "<enter>", "32")
        write_corpus({"a": "cat cat", "b": "cat dog", "renamed": "cat dog owl", "z": "owl"})
        await user.until(lambda: "renamed" in user.session.rows)
        await user.keys("0")
        await user.sees("has left the list")
        assert saved() == {"cat": {"a": 3, "b": 2}}
        await user.keys("j0")
        assert saved() == {"cat": {"a": 3, "b": 2, "renamed": 0}}


async def test_a_grade_after_the_last_result_overwrites_nothing():
    async with opened(PETS) as user:
        await user.keys("dog", "<enter>", "320")
        assert saved() == {"dog": {"b": 3, "c": 2}}
        await user.keys("k1")
        assert saved() == {"dog": {"b": 3, "c": 1}}


@pytest.mark.parametrize(("burst", "grades"), [("3khDq", {"a": 3}), ("?12q3", {"a": 3})])
async def test_keys_in_a_burst_go_to_the_screen_that_an_earlier_one_opened(burst, grades):
    async with opened(PETS) as user:
        await user.keys("cat", "<enter>", burst)
        assert saved() == {"cat": grades}
        assert user.app.screen is user.app.main


async def test_slash_and_question_mark_are_keys_on_the_first_screen():
    async with opened(PETS) as user:
        await user.keys("?")
        assert "Help" in user.screen.splitlines()[0]
        await user.keys("<escape>", "/rice")
        assert user.session.text == "rice"
        await user.keys(" a/b?")
        assert user.session.text == "rice a/b?"


async def test_a_failed_fetch_holds_up_no_key_and_can_be_retried(monkeypatch):
    async with opened(CATS) as user:
        collection = type(user.session.collection)
        documents = collection.documents

        def failing(self, doc_ids):
            if "d001" in doc_ids:
                raise OSError("The connection was reset.")
            return documents(self, doc_ids)

        with monkeypatch.context() as patch:
            patch.setattr(collection, "documents", failing)
            await user.keys("cat", "<enter>", "32j1")
            assert saved() == {"cat": {"d000": 3, "d002": 1}}
            assert "failed · ^r retries" in user.screen
        await user.keys("<ctrl+r>", "kk2")
        assert "failed" not in user.screen.splitlines()[-1]
        assert saved() == {"cat": {"d000": 3, "d001": 2, "d002": 1}}


async def test_scoring_that_runs_out_of_memory_says_so_and_can_be_retried(monkeypatch):
    def exhausted(*_):
        raise MemoryError

    async with opened(PETS) as user:
        user.expected_failures = MemoryError
        with monkeypatch.context() as patch:
            patch.setattr(Scoreboard, "scores", exhausted)
            await user.keys("cat", "<enter>", "3")
            assert "Scoring failed (MemoryError)" in user.screen
        await user.keys("<ctrl+r>")
        assert user.line("all 1")[2] == "1.000"


async def test_a_baseline_arrives_though_another_screen_opens_meanwhile(monkeypatch):
    system, release = Project.system, threading.Event()
    monkeypatch.setattr(Project, "system", lambda *a: release.wait(20) and system(*a))
    monkeypatch.setattr(jobs, "GRACE", 0)
    async with opened(PETS) as user:
        await user.keys("cat", "<enter>", "3")
        user.type("Bk1=2", "<enter>", "w")
        await user.sees("A - B", idle=False)
        release.set()
        await user.until(lambda: user.session.baseline)
        assert user.session.baseline.setting.k1 == 2


async def test_enter_in_the_prompts_for_a_system_keeps_the_weights():
    async with opened({"a": {"title": "cat", "text": "dog"}}) as user:
        await user.keys("cat", "<enter>", "}}", "B", "<enter>", ":", "<enter>")
        assert user.session.setting.weight("title") == 2
        assert user.session.baseline.setting.weight("title") == 2


async def test_the_last_setting_serves_while_a_ranker_is_built(monkeypatch):
    ranker, release = Engine.ranker, threading.Event()

    def slow(self, setting, progress=lambda done: None):
        while setting.language == "none" and not release.is_set():
            progress(0.4)
            time.sleep(0.002)
        return ranker(self, setting, progress)

    monkeypatch.setattr(Engine, "ranker", slow)
    monkeypatch.setattr(jobs, "GRACE", 0)
    async with opened(PETS) as user:
        await user.keys("cats", "<enter>")
        user.type(":language=none", "<enter>")
        await user.sees("Preparing language 40%", idle=False)
        user.type("3]")
        await user.sees("1.30", idle=False)
        await user.sees("✓ saved", idle=False)
        assert (saved(), user.session.setting.language) == ({"cats": {"a": 3}}, "english")
        release.set()
        await user.sees("No document holds")
        assert (user.session.setting.language, user.session.setting.k1) == ("none", 1.3)


async def test_the_wheel_and_the_right_border_scroll_a_list():
    async with opened(CATS) as user:
        await user.keys("cat", "<enter>")
        results = user.app.screen.focused
        results.post_message(MouseScrollDown(results, 5, 5, 0, 0, 0, False, False, False))
        await user.until(lambda: results.scroll_y >= 1)
        await user.pilot.click(results, offset=(results.outer_size.width - 1, results.size.height))
        await user.sees("d199")
