"""Samples, tags, history and reports in the app."""

import shutil
import tomllib
from pathlib import Path

from tests.tui.driving import FILE, opened, saved, write_corpus

ROOT = Path(__file__).parents[2]
WORDS = ["ant", "bee", "cat", "dog", "eel", "fox", "gnu", "hen"]


def project():
    """Each word is in the text of ten documents, which are graded, and the title of ten more."""
    documents = {}
    for word in WORDS:
        documents |= {f"{word}-text{n}": {"title": "x", "text": word} for n in range(10)}
        documents |= {f"{word}-title{n}": {"title": word, "text": "x"} for n in range(10)}
    write_corpus(documents)
    fields = "fields = { title = 0, text = 1 }"
    Path("workbench.toml").write_text(f'corpus = "c.jsonl"\njudgments = "{FILE}"\n{fields}\n')
    FILE.parent.mkdir()
    with FILE.open("w") as file:
        for word in WORDS:
            grades = ", ".join(f"{word}-text{n} = {3 * (n % 3 == 0)}" for n in range(10))
            file.write(f'[queries.{word}]\ntext = "{word}"\ngrades = {{ {grades} }}\n')


async def compare_with_titles(user):
    await user.keys("ant", "<enter>", "b", ":", "<ctrl+u>", "title=1,text=0", "<enter>")


async def test_a_sample_settles_a_withheld_verdict(cli):
    project()
    async with opened(size=(120, 36)) as user:
        await compare_with_titles(user)
        await user.sees("Too few judged to tell · X samples 30 grades")
        await user.keys("X")
        await user.sees("Random sample")
        await user.keys("3" * 30)
        await user.sees("Estimated from a random sample of 30 grades.")
        await user.keys("<escape>")
        await user.sees("Better · estimated +")
        estimate = user.session.evaluation.comparisons["nDCG@10"].estimate
    assert sum(map(len, saved().values())) == 80 + 30
    result = cli("compare", "current", "title=1,text=0", "-m", "nDCG@10", "--format", "json")
    assert result.json()["comparisons"][0]["estimate"]["difference"] == estimate.difference


async def test_grades_from_the_queue_give_no_estimate():
    project()
    async with opened(size=(120, 36)) as user:
        await compare_with_titles(user)
        await user.keys("J", "3" * 30, "<escape>")
        await user.sees("Too few judged to tell")


async def test_tags_are_saved_and_filter_the_list():
    project()
    async with opened() as user:
        await user.keys("cat", "<enter>", "#", "pet, small", "<enter>")
        await user.keys("n", "#", "pet", "<enter>", "n", "F")
        await user.sees("2 queries · nDCG@10")
        await user.keys("<down>", "<enter>")
        await user.sees("Queries 2 #pet")
        await user.keys("nn")
        assert user.session.query.text == "cat"
        await user.keys("F", "<enter>")
        await user.sees("Queries 8")
    assert tomllib.loads(FILE.read_text())["queries"]["cat"]["tags"] == ["pet", "small"]


async def test_any_snapshot_can_become_the_baseline():
    project()
    async with opened() as user:
        await user.keys("ant", "<enter>", "H")
        await user.sees("No snapshots yet")
        await user.keys("n", "[b]text", "<enter>", "<escape>")
        await user.keys(":", "<ctrl+u>", "title=9", "<enter>", "H", "n", "titles", "<enter>")
        await user.sees("titles")
        assert "[b]text" in user.screen
        await user.keys("<up>", "<enter>")
        assert user.session.baseline.name == "snapshot:1"
        assert user.session.evaluation.comparisons["nDCG@10"].losses == 8


async def test_the_app_writes_the_report_and_nothing_else_is_replaced():
    project()
    corpus = Path("c.jsonl").read_text()
    async with opened() as user:
        await compare_with_titles(user)
        await user.keys("W", "<ctrl+u>", "c.jsonl", "<enter>")
        await user.sees("is not a report")
        await user.keys("<escape>", "W", "<enter>")
    assert "from <b>current</b>" in Path("report.html").read_text()
    assert Path("c.jsonl").read_text() == corpus


async def test_the_heat_maps_best_cell_is_held_out_here_and_after_saving(cli):
    for name in "sample_corpus", "judgments":
        shutil.copytree(ROOT / name, name)
    shutil.copy(ROOT / "workbench.toml", ".")
    async with opened(size=(120, 36)) as user:
        await user.keys("rice", "<enter>", "b", "h", "*", "<enter>")
        await user.sees("held out +")
        held_out = user.session.evaluation.comparisons["nDCG@10"].held_out
        await user.keys("S", "mine", "<enter>")
    result = cli("compare", "current", "mine", "-m", "nDCG@10", "--format", "json")
    [found] = result.json()["comparisons"]
    assert found["held_out"]["value"] == held_out.value < found["value"]
