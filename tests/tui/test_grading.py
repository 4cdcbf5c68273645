import shutil
import tomllib
from pathlib import Path

import pytest

from tests.tui.driving import CATS, FILE, opened, saved, write_corpus
from workbench.tui.widgets.results import Results

PETS = {"a": "cat cat", "b": "cat dog", "c": "dog", "z": "owl"}


async def test_keys_typed_ahead_grade_the_query_as_typed():
    async with opened(PETS) as user:
        await user.keys("cat", "<enter>", "30", "/dog", "<down>", "2")
        assert saved() == {"cat": {"a": 3, "b": 0}, "dog": {"c": 2}}
        assert "✓ saved" in user.screen


async def test_digits_in_the_query_box_grade_nothing():
    async with opened({"a": "bm25"}) as user:
        await user.keys("bm25")
        assert "1 result" in user.screen
    assert not FILE.exists()


async def test_undo_and_redo_reach_the_disk():
    async with opened(PETS) as user:
        await user.keys("cat", "<enter>", "32")
        await user.keys("uu")
        assert saved() == {}
        await user.keys("U")
        assert saved() == {"cat": {"a": 3}}


async def test_space_toggles_and_x_clears():
    async with opened(PETS) as user:
        await user.keys("cat", "<enter>", " j ")
        assert saved() == {"cat": {"a": 1, "b": 1}}
        await user.keys(" kx")
        assert saved() == {}


async def test_grades_past_k_are_kept_and_exported(cli):
    async with opened(CATS) as user:
        await user.keys("cat", "<enter>", ",,,")
        assert "top 3 ends" in user.screen
        await user.keys("1" * 11)
    assert cli("convert", FILE, "out.qrels").status == 0
    assert [line.split()[2] for line in Path("out.qrels").read_text().splitlines()] == [*CATS][:11]


@pytest.mark.parametrize(
    ("query", "why"),
    [("the of", "only stop words"), ("!!!", "no words"), ("  ", "Type a query"), ("emu", "holds")],
)
async def test_an_empty_list_says_why_and_cannot_be_graded(query, why):
    async with opened(PETS) as user:
        await user.keys("cat", "<enter>")
        await user.keys("/", query, "<enter>", "3")
        assert why in user.screen
        assert "cat dog" not in user.screen
    assert not FILE.exists()


async def test_stop_words_and_unknown_words_are_marked():
    async with opened(PETS) as user:
        await user.keys("the cats emu")
        assert "the (stop word)" in user.screen
        assert "emu (unknown)" in user.screen
        assert "2 results" in user.screen


async def test_a_query_with_punctuation_comes_back_unchanged():
    text = 'what\'s "BM25": a/b?'
    async with opened({"a": "bm25"}) as user:
        await user.keys(text, "<enter>", "2")
    async with opened(corpus="c.jsonl") as user:
        await user.keys("<enter>")
        assert user.session.text == text
        assert saved() == {text: {"a": 2}}


async def test_a_re_rank_does_not_redirect_a_grade():
    async with opened({"short": "cat cat", "long": "cat " * 3 + "filler " * 30}) as user:
        await user.keys("cat", "<enter>")
        assert user.session.rows == ["short", "long"]
        await user.keys("-" * 15, "3")
        assert user.session.rows == ["long", "short"]
        assert "▲1" in user.screen
        assert saved() == {"cat": {"short": 3}}


async def test_edit_note_delete_and_undo():
    async with opened(PETS) as user:
        await user.keys("cat", "<enter>", "3k", "cclear", "<enter>", "tPets only", "<enter>")
        await user.keys("ecats", "<enter>")
        (before,) = tomllib.loads(FILE.read_text())["queries"].values()
        assert (before["text"], before["note"]) == ("cats", "Pets only")
        assert before["details"]["a"]["note"] == "clear"
        await user.keys("D")
        assert saved() == {}
        await user.keys("u")
        assert list(tomllib.loads(FILE.read_text())["queries"].values()) == [before]


async def test_find_more_grades_for_the_first_query_and_shows_what_it_missed():
    async with opened(PETS) as user:
        await user.keys("cat", "<enter>", "1", "fowl", "<enter>", "3", "f")
        assert saved() == {"cat": {"a": 1, "z": 3}}
        assert user.line("this query")[2] == "0.275"
        await user.keys("a")
        assert "missed" in next(line for line in user.screen.splitlines() if "owl" in line)


@pytest.mark.parametrize("no_color", ["", "1"])
@pytest.mark.parametrize("text", ["[/", "[red]x", "\x1b]0;x\x07"])
async def test_users_text_stays_text_on_every_screen(text, no_color, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1") if no_color else monkeypatch.delenv("NO_COLOR", False)
    shown = text.replace("\x1b", "␛").replace("\x07", "␇")
    documents = {text: {"title": f"T{text}", "text": f"cat B{text}"}, "b": {"text": "cat " * 9}}
    async with opened(documents, (160, 48)) as user:
        await user.keys(f"cat Q{shown}", "<enter>", "12kk")
        assert all(f"{part}{shown}" in user.screen for part in "QTB")
        for key in "<enter>", "s", "w", "m", "h", "v":
            await user.keys(key)
            assert shown in user.screen, key
            assert "\x1b" not in user.screen
            await user.keys("<escape>")
        await user.keys("D")
        await user.sees(f"Deleted “cat Q{shown}”")


async def test_the_mouse_selects_a_result():
    async with opened(PETS) as user:
        await user.keys("cat")
        await user.pilot.click(Results, offset=(10, 3))
        await user.keys("2")
        assert saved() == {"cat": {"b": 2}}


async def test_a_foreign_file_starts_a_toml_file_and_is_never_rewritten():
    Path("sheet.csv").write_text(sheet := "query,doc_id,rating\ncat,b,2\n")
    Path("todo.txt").write_text("cat\ndog\n")
    async with opened(PETS, judgments="sheet.csv", queries="todo.txt") as user:
        await user.keys("<enter>", "n3")
    assert Path("sheet.csv").read_text() == sheet
    assert saved(Path("judgments/c-sheet.toml")) == {"dog": {"c": 3}}


async def test_the_projects_scale_limits_the_keys():
    Path("workbench.toml").write_text('corpus = "c.jsonl"\n[scale]\n0 = "no"\n1 = "yes"\n')
    async with opened(PETS) as user:
        await user.keys("cat", "<enter>", "21")
        await user.sees("The grades are 0 no, 1 yes.")
        assert saved() == {"cat": {"a": 1}}


async def test_a_failed_save_shows_and_is_retried_and_outside_grades_arrive():
    async with opened(PETS) as user:
        await user.keys("cat", "<enter>", "3")
        good = FILE.read_text()
        FILE.write_text(broken := good + "<<<<<<< HEAD\n")
        await user.keys("2")
        assert "NOT SAVED (1)" in user.screen
        assert FILE.read_text() == broken
        FILE.write_text(good + '[queries.x]\ntext = "owl"\ngrades = {z = 1}\n')
        await user.sees("✓ saved")
        assert saved() == {"cat": {"a": 3, "b": 2}, "owl": {"z": 1}}
        assert "all 2" in user.screen


async def test_a_corpus_edited_while_open_is_indexed_again_and_its_grades_are_offered():
    async with opened(PETS) as user:
        await user.keys("cat", "<enter>", "32")
        write_corpus({"new": "emu", "a": "cat and mouse", "moved": "cat dog"})
        await user.sees("cat and mouse")
        assert "cat cat" not in user.screen
        await user.keys("C")
        assert "b → moved" in user.screen
        await user.keys("m")
        await user.keys("J")
        await user.sees("has changed since")
        await user.keys("1")
        assert saved() == {"cat": {"a": 1, "moved": 2}}


async def test_a_deleted_corpus_and_cache_leave_the_app_working(monkeypatch):
    monkeypatch.setenv("WORKBENCH_CACHE", "cache")
    async with opened(PETS) as user:
        shutil.rmtree("cache")
        Path("c.jsonl").unlink()
        await user.keys("dog", "<enter>", "3")
        assert saved() == {"dog": {"c": 3}}


async def test_a_crash_report_holds_no_local_variables(monkeypatch, capsys):
    def broken(*_):
        token = "".join(["sec", "ret"])
        raise KeyError(len(token))

    monkeypatch.setattr("workbench.tui.widgets.results.Results._row", broken)
    with pytest.raises(KeyError):
        async with opened(PETS) as user:
            await user.keys("cat")
    report = capsys.readouterr().err
    assert "KeyError" in report
    assert "secret" not in report


async def test_opening_a_note_of_several_lines_does_not_flatten_it():
    FILE.parent.mkdir(exist_ok=True)
    FILE.write_text(
        '[queries.q]\ntext = "cat"\ngrades = {a = 1}\ndetails = {a = {note = "one\\ntwo"}}\n'
    )
    async with opened(PETS) as user:
        await user.keys("cat", "<enter>", "c", "<enter>")
    assert tomllib.loads(FILE.read_text())["queries"]["q"]["details"]["a"]["note"] == "one\ntwo"


async def test_an_imported_grade_is_not_put_down_to_whoever_graded_first():
    Path("old.csv").write_text("query_id,query,doc_id,grade\nq,cat,d000,0\nq,cat,d001,0\n")
    async with opened(CATS, judgments="old.csv") as user:
        await user.keys("<enter>", "1")
        path = user.session.grading.store.path
    async with opened(CATS, judgments=str(path), judge="second") as user:
        await user.keys("<enter>", "j1")
    assert saved(path) == {"cat": {"d000": 1, "d001": 1}}
    assert "replaced" not in path.read_text()
