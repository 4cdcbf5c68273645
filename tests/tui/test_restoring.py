"""The app, while the judgments file or the corpus is changed from outside."""

from tests.tui.driving import FILE, opened, saved, write_corpus


async def test_one_key_shows_what_a_checkout_dropped_and_another_restores_it():
    async with opened({"a": "cat", "b": "cat food"}) as user:
        await user.keys("cat", "<enter>", "3")
        committed = FILE.read_text()
        await user.keys("1")
        FILE.write_text(committed)
        await user.sees("lost 1 grade")
        assert FILE.read_text() == committed
    async with opened(corpus="c.jsonl") as user:
        await user.sees("lacks 1 grade")
        await user.keys("<enter>", "R")
        await user.sees("1 grade no longer in c.toml")
        await user.keys("<enter>")
        assert saved() == {"cat": {"a": 3, "b": 1}}
        await user.keys("u")
        assert saved() == {"cat": {"a": 3}}


async def test_a_grade_is_shown_with_its_text_after_the_corpus_changes():
    async with opened({"a#0": "zebra stripes"}) as user:
        await user.keys("zebra", "<enter>", "3")
        write_corpus({"a#0": "new intro", "a#1": "zebra stripes"})
        await user.until(lambda: user.session.query.grades == {"a#1": 3})
        assert saved() == {"zebra": {"a#0": 3}}
        await user.keys("C")
        await user.sees("a#0 → a#1")
        await user.keys("m")
        assert saved() == {"zebra": {"a#1": 3}}
