"""Levers in the app: adding them, mapping them, and what the explanations say of them."""

from pathlib import Path

import pytest

from tests.tui.driving import opened, saved
from workbench.session import unsaved
from workbench.settings.parameters import PARAMETERS
from workbench.tui.widgets.scale import ScaleLine

FILMS = {
    "old": {"title": "Alien", "text": "an alien aboard a ship", "votes": 10},
    "new": {"title": "Prometheus", "text": "an alien world and a ship far away", "votes": 9000},
    "tv": {"title": "Nostromo", "text": "television about a movie", "votes": 50},
}


async def test_a_numeric_lever_gets_a_slider_and_lines_in_the_explanations():
    async with opened(FILMS, (120, 36)) as user:
        await user.keys("alien", "<enter>", "3A")
        assert PARAMETERS["phrase"].help[:40] in user.screen
        await user.keys("boost", "<enter>", "votes", "<enter>", "<end>", "<enter>", "10", "<enter>")
        assert user.session.setting["boost.votes"] == 10
        assert user.session.rows == ["new", "old"]
        await user.keys("<escape>", "w")
        assert "They swap at boost.votes = " in user.screen
        for_a, for_b = map(float, user.line("× boost.votes")[:2])
        term = [float(figure) for figure in user.line("│ alien")[:4]]
        totals = [float(figure) for figure in user.line("│ total")[:2]]
        assert totals == pytest.approx([term[1] * for_a, term[3] * for_b], rel=0.02)
        await user.keys("<escape>", "ha", "G", "<pagedown>", "<enter>", "<enter>")
        assert "boost.votes across, k1 up" in user.screen


async def test_a_lever_that_is_no_number_asks_for_its_value_and_explains_what_it_hides():
    async with opened(FILMS) as user:
        await user.keys("alien", "<enter>", "3Afilter", "<enter>", "votes", "<enter>")
        await user.keys("100:10000", "<enter>")
        assert user.session.rows == ["new"]
        await user.keys("m")
        assert "filter.votes" in user.screen
        assert "none of the query's terms" not in user.screen


async def test_a_word_becomes_a_stop_word_or_gets_a_synonym_in_the_projects_files():
    async with opened(FILMS) as user:
        await user.keys("telly movie ship", "<enter>", "Emovie stop", "<enter>")
        assert set(user.session.rows) == {"old", "new"}
        await user.keys("Eship stop", "<enter>")
        assert Path("stop.txt").read_text() == "movie\nship\n"
        assert user.session.rows == []
        await user.keys("Etelly syn", "<enter>", "a => b => c", "<enter>")
        assert "more than one =>" in user.screen
        assert not Path("synonyms.txt").exists()
        await user.keys("<ctrl+u>", "television", "<enter>")
        assert Path("synonyms.txt").read_text() == "telly, television\n"
        assert user.session.rows == ["tv"]


async def test_an_edit_to_a_levers_file_shows_in_the_results_and_the_means():
    Path("stop.txt").write_text("movie\n")
    async with opened(FILMS) as user:
        await user.keys("alien", "<enter>", "3:stop=stop.txt", "<enter>")
        assert user.line("all 1")[2] == "1.000"
        Path("stop.txt").write_text("alien\n")
        await user.sees("alien (stop word)")
        assert user.line("all 1")[2] == "0.000"


async def test_a_runs_order_is_not_explained_by_bm25():
    Path("q.tsv").write_text("q1\talien\n")
    Path("mine.run").write_text(
        "q1 Q0 tv 1 0.50012 x\nq1 Q0 old 2 0.50004 x\nq1 Q0 new 3 0.50004 x\n"
    )
    async with opened(FILMS, queries="q.tsv") as user:
        await user.keys("<enter>", ":mine.run", "<enter>")
        assert "gives no reasons" in user.screen
        assert "idf" not in user.screen
        assert "0.5001 " in user.screen
        assert user.screen.count("0.5000=") == 2


async def test_query_syntax_is_searched_as_plain_words_and_the_screen_says_so():
    async with opened(FILMS) as user:
        await user.keys("title:alien -predator")
        assert "plain words" in user.screen
        assert set(user.session.rows) == {"old", "new"}


async def test_a_snippet_keeps_to_one_field():
    documents = {"a": {"title": "T", "summary": "a cat", "text": "one long text about dogs"}}
    async with opened(documents, fields={"title": 1, "summary": 1, "text": 1}) as user:
        await user.keys("cat")
        assert user.session.view.previews["a"].snippet[0] == "summary: a cat"


async def test_grades_can_be_given_by_mouse():
    async with opened(FILMS) as user:
        await user.keys("alien", "<enter>")
        await user.pilot.click(offset=(7, 29))
        await user.keys("J")
        await user.pilot.click(ScaleLine, offset=(2, 0))
        await user.keys()
        assert saved() == {"alien": {"old": 2, "new": 0}}


async def test_the_unsaved_setting_and_the_baseline_can_be_brought_back():
    async with opened(FILMS) as user:
        await user.keys("alien", "<enter>", "]b]}")
        left = user.session.systems
        unsaved.keep(user.session)
    async with opened(corpus="c.jsonl") as user:
        assert user.session.setting == user.session.saved
        await user.keys("<escape>", "Lj", "<enter>")
        assert [system.setting for system in user.session.systems] == [s.setting for s in left]


async def test_a_field_is_shown_beside_each_result():
    async with opened(FILMS, show=["votes"]) as user:
        await user.keys("alien")
        assert "votes 9000" in user.screen


async def test_a_new_stop_word_leaves_the_file_of_another_setting_alone():
    Path("stop.txt").write_text("movie\n")
    async with opened(FILMS) as user:
        await user.keys("alien ship", "<enter>", ":stop=+world", "<enter>", "Eship stop", "<enter>")
        assert Path("stop.txt").read_text() == "movie\n"
        assert Path("stop-2.txt").read_text() == "world\nship\n"


async def test_a_mistyped_system_does_not_stay_on_screen_as_a_failure():
    async with opened(FILMS) as user:
        await user.keys("alien", "<enter>", ":tfdif", "<enter>")
        assert "Rank by" in user.screen
        assert "Did you mean tfidf?" in user.screen
        await user.keys("<ctrl+u>", "titel=2", "<enter>")
        assert "failed" in user.screen
        await user.keys("]")
        assert "failed" not in user.screen


async def test_after_sorting_the_next_query_is_the_worst():
    async with opened(FILMS) as user:
        await user.keys("alien", "<enter>", "01/movie", "<enter>", "0/ship", "<enter>", "1on")
        assert user.session.query.text == "movie"
        await user.keys("n")
        assert user.session.query.text == "alien"
        await user.keys("ooon")
        assert user.session.query.text == "movie"


async def test_settings_that_change_in_the_file_are_followed_and_not_saved_over():
    config = Path("workbench.toml")
    config.write_text('corpus = "c.jsonl"\n')
    async with opened(FILMS) as user:
        await user.keys("alien", "<enter>")
        config.write_text('corpus = "c.jsonl"\nk1 = 2\n[settings.flat]\nb = 0\n')
        await user.sees("changed in its file: k1=2")
        await user.keys("=S", "<enter>")
        assert "k1 = 2\n" in config.read_text()
        await user.keys(":flat", "<enter>")
        assert (user.session.setting.k1, user.session.setting.b) == (2, 0)

        config.write_text("<<<<<<< HEAD\n")
        await user.sees("Reading the settings failed")
        config.write_text('corpus = "c.jsonl"\nk1 = 3\n')
        await user.sees("L loads it")
        assert "failed" not in user.screen
        assert (user.session.setting.k1, user.session.saved.k1) == (2, 3)


async def test_an_option_does_not_come_back_once_another_value_is_saved():
    async with opened(FILMS, k1=2) as user:
        await user.keys("alien", "<enter>", ":k1=3", "<enter>", "S", "<enter>")
        assert user.session.setting.k1 == user.session.saved.k1 == 3
        assert user.session.name_of(user.session.project.system("defaults")) == "defaults"
