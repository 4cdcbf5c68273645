"""A parameter that is declared in one place is found everywhere."""

import tomllib
from pathlib import Path

import pytest

from tests.diagnosis.films import write_project
from tests.tui.driving import opened
from workbench import Grid, Setting, Workbench
from workbench.ranking.lexical.ranker import LexicalRanker
from workbench.ranking.ranker import Ranker
from workbench.settings.kinds import Number
from workbench.settings.parameter import Cost, Parameter
from workbench.settings.parameters import PARAMETERS

TOY = Parameter(
    "toy",
    Number(0, 3, whole=True),
    default=0,
    cost=Cost.GATHER,
    help="Searches for sharks, whatever was asked.",
    stops=(0, 1, 2, 3),
)


@pytest.fixture(autouse=True)
def toy(isolated, monkeypatch):
    """The declaration, and a ranker that reads the value."""
    write_project()
    monkeypatch.setitem(PARAMETERS, TOY.name, TOY)
    candidates = LexicalRanker.candidates

    def with_toy(self, queries, region, depth):
        if region.setting.toy == 2:
            queries = [type(query)(query.id, f"{query.text} shark") for query in queries]
        return candidates(self, queries, region, depth)

    monkeypatch.setattr(LexicalRanker, "candidates", with_toy)
    monkeypatch.setattr(LexicalRanker, "rankings", Ranker.rankings)  # without its short cut


def test_inline_in_python_and_in_the_help(cli):
    hits = cli("search", "ocean", "--setting", "toy=2", "--format", "json").json()["hits"]
    assert [hit["doc_id"] for hit in hits] == ["jaws"]
    assert "toy must be from 0 to 3" in cli("search", "ocean", "--setting", "toy=4").err
    assert TOY.help in cli("search", "--help").out
    bench = Workbench("films.jsonl", {"ocean": {"jaws": 1}})
    assert bench.search("ocean", setting=Setting(toy=2))[0].doc_id == "jaws"
    assert bench.tune("RR", Grid([1.2], [0.75], toy=[0, 2])).best.setting.toy == 2


def test_in_tune_and_in_a_saved_setting(cli):
    report = cli("tune", "--over", "toy", "-m", "R@10", "--save", "t", "--format", "json").json()
    assert [cell.get("toy", 0) for cell in report["grid"]] == [0, 1, 2, 3]
    assert tomllib.loads(Path("workbench.toml").read_text())["settings"]["t"]["toy"] == 2
    assert "jaws" in cli("search", "ocean", "--setting", "t").out


async def test_in_the_apps_levers_and_sliders():
    async with opened() as user:
        await user.keys("/ocean", "<enter>", "A", "toy")
        assert TOY.help[:20] in user.screen
        await user.keys("<enter>")
        for _ in range(2 - user.session.setting.toy):
            await user.keys("<right>")
        assert user.session.rows == ["jaws"]
        assert user.line("toy ")[1].startswith("2")
