import tomllib
from pathlib import Path

import pytest

from tests.tui.driving import opened, saved
from workbench.cli.demo import copy_sample
from workbench.tui.widgets.sliders import Sliders


@pytest.fixture
def sample(isolated):
    copy_sample(Path())
    return opened(size=(120, 36))


def figures(values):
    return [f"{value:.3f}" for value in values.values()]


async def test_the_screen_shows_the_numbers_of_score(sample, cli):
    async with sample as user:
        await user.keys("<enter>", "[[[==}")
        shown = user.line("all 25"), user.line("this query"), user.session.query.id
    options = "--k1 0.9 --b 0.85 --field title=1.5 --field text --per-query --format json"
    scores = cli("score", *options.split()).json()
    assert shown[:2] == (figures(scores["mean"]), figures(scores["per_query"][shown[2]]))


async def test_a_setting_by_mouse_by_typing_and_by_reset(sample):
    async with sample as user:
        await user.pilot.click(Sliders, offset=(8, 1))
        assert user.session.setting.k1 == 0
        await user.keys("j", "<enter>", "1.5", "<enter>")
        assert "b must be from 0 to 1" in user.screen
        await user.keys("<ctrl+u>")
        await user.keys("0.33", "<enter>", "r")
        assert user.session.setting == user.session.saved.changed(
            {"ranker": "robertson", "k1": 0, "b": 0.33}
        )
        await user.keys("d")
        assert user.session.setting == user.session.saved


async def test_settings_and_measures_are_saved_and_loaded(sample):
    async with sample as user:
        await user.keys("<enter>", "[" * 12, "S", "<enter>", "]]Ssoft", "<enter>")
        await user.keys("MRprec P@5", "<enter>", "d")
        await user.keys("L")
        await user.keys("j", "<enter>")
        assert user.session.setting.k1 == 0.2
        assert len(user.line("all 25")) == 2
    config = tomllib.loads(Path("workbench.toml").read_text())
    assert (config["k1"], config["settings"]["soft"]["k1"]) == (0, 0.2)
    assert config["measures"] == ["Rprec", "P@5"]


async def test_the_baseline_shows_the_numbers_of_compare(sample, cli):
    async with sample as user:
        await user.keys("<enter>", "b:k1=0.6,b=0.35", "<enter>")
        change, counts, screen = user.line("change")[2], user.line("win/tie/loss")[2], user.screen
        first = user.session.query_list.queries[0].id
    result = cli("compare", "current", "k1=0.6,b=0.35", "-m", "nDCG@10", "--format", "json").json()
    (c,) = result["comparisons"]
    assert (change, counts) == (f"{c['difference']:+.3f}", "{wins}/{ties}/{losses}".format(**c))
    assert f"Better · p {c['p']:.3f}" in screen
    before, after = (
        cli("score", "--per-query", "--format", "json", *options).json()["per_query"]
        for options in ([], ["--k1", 0.6, "--b", 0.35])
    )
    assert first == min(after, key=lambda q: after[q]["nDCG@10"] - before[q]["nDCG@10"])


async def test_the_heat_map_finds_the_best_of_tune_and_moves_the_setting(sample, cli):
    best = cli("tune", "--format", "json").json()["best"]
    async with sample as user:
        await user.keys("<enter>", "h")
        await user.keys("<right>", "<up>")
        assert user.session.setting == user.session.saved.changed({"k1": 1.35, "b": 0.8})
        await user.keys("*")
        assert (user.session.setting.k1, user.session.setting.b) == (best["k1"], best["b"])
        assert "◆★" in user.screen
        await user.keys("c")
        assert "Judged@10 over 25 queries" in user.screen


async def test_why_above_and_why_missing():
    documents = {"short": "cat cat", "long": "cat " * 4 + "filler " * 4, "z": "owl"}
    async with opened(documents) as user:
        await user.keys("cat", "<enter>", "w")
        # They tie where 2 / L(2) = 4 / L(8). With avgdl = 11/3, that is at b = 11/23.
        assert "They swap at b = 0.478." in user.screen
        assert "No k1 alone" in user.screen
        await user.keys("<escape>", "m")
        await user.keys("z")
        assert "holds none of the query's terms" in user.screen
        assert "lacks cat" in user.screen


async def test_both_curves_are_drawn(sample):
    async with sample as user:
        await user.keys("<enter>", "v")
        await user.sees("Discounted cumulative gain")
        await user.until(lambda: user.screen.count("●") > 10)


async def test_a_run_file_is_browsed_and_judged_blind():
    Path("q.tsv").write_text("q1\tcat\n")
    Path("mine.run").write_text("q1 Q0 z 1 7.25 mine\nq1 Q0 a 2 6 mine\n")
    documents = {"a": "cat cat", "b": "cat dog", "z": "owl"}
    async with opened(documents, queries="q.tsv") as user:
        await user.keys("<enter>", "b:mine.run", "<enter>")
        assert user.session.rows == ["z", "a"]
        await user.keys("J")
        assert "0/3" in user.screen
        assert not any(clue in user.screen for clue in ("mine", "7.25", "bm25"))
        await user.keys("s")
        await user.keys("u", "1", "u")
        assert saved() == {}
        for _ in range(3):
            await user.keys("3" if "owl" in user.screen else "0")
        assert saved() == {"cat": {"z": 3, "a": 0, "b": 0}}
        assert "0.000 → 1.000" in user.screen


async def test_the_palette_runs_an_action(sample):
    async with sample as user:
        await user.keys("<enter>", "<ctrl+p>")
        await user.keys("next ranker")
        await user.sees("Switch to the next ranker")
        await user.keys("<enter>")
        await user.until(lambda: user.session.setting.ranker == "robertson")
