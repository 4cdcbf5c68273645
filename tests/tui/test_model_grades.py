from pathlib import Path

from tests.tui.driving import opened, saved

DOCUMENTS = {"a": "cat", "b": "cat cat dog"}
MODEL = """judge = "tiny"
model = true
[queries.1.grades]
a = 3
b = 3
[queries.1.details]
a = { note = "Purrs [/b] a lot.\\u001b[2J" }
b = { note = "Purrs [/b] a lot.\\u001b[2J" }
"""


async def test_the_model_s_grade_and_reason_show_only_after_the_user_s():
    Path("model.toml").write_text(MODEL)
    Path("queries.tsv").write_text("1\tcat\n")
    options = {"queries": "queries.tsv", "model_judgments": "model.toml"}
    async with opened(DOCUMENTS, size=(80, 24), **options) as user:
        await user.keys("<enter>", "J")
        await user.sees("once you have given yours")
        assert "Purrs" not in user.screen and "gave" not in user.screen
        await user.keys("0")
        await user.sees("you gave 0, but tiny gave 3")
        assert "Purrs [/b] a lot." in user.screen and "\x1b" not in user.screen
        await user.keys("s")
        assert "Purrs" not in user.screen
        await user.keys("u", "3")
        await user.sees("you gave 3, as did tiny")
    assert sorted(saved()["cat"].values()) == [0, 3]
    assert Path("model.toml").read_text() == MODEL
