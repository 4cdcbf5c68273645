"""Diagnosing and tuning from the app."""

import pytest

from tests.diagnosis.films import write_project
from tests.tui.driving import opened


@pytest.fixture(autouse=True)
def project(isolated):
    write_project()


async def test_the_diagnosis_opens_on_this_querys_cause_and_one_key_tries_its_change():
    async with opened() as user:
        await user.keys("/weaver", "<enter>", "i")
        await user.sees("actors=1")
        assert "weaver (actors)" in user.screen
        await user.keys("<enter>")
        assert user.session.setting.weight("actors") == 1
        assert user.session.baseline.setting == user.session.saved
        assert user.session.rows == ["alien"]


async def test_tuning_goes_on_behind_the_main_screen_and_can_be_tried():
    async with opened() as user:
        await user.keys("/weaver", "<enter>", "T", "<escape>")
        await user.keys("T")
        await user.sees("held out")
        await user.keys("<enter>")
        await user.until(lambda: user.session.rows == ["alien"])
        assert user.session.baseline.setting == user.session.saved
