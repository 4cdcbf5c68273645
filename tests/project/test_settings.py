"""What the names of settings stand for, as the project changes around them."""

from pathlib import Path

import pytest

GRID = ("--k1-range", "0.3:1.5:3", "--b-range", "0:0.8:3")


def score(cli, *options):
    return cli("score", "-m", "nDCG@10", "--format", "json", *options).json()


def ndcg(cli, *options):
    return score(cli, *options)["mean"]["nDCG@10"]


def add_at_the_top(line):
    path = Path("workbench.toml")
    path.write_text(f"{line}\n{path.read_text()}")


def test_a_saved_setting_stays_and_a_hand_written_one_follows_the_project(cli, sample):
    best = cli("tune", *GRID, "--save", "tuned", "--format", "json").json()["best"]
    add_at_the_top("fields = { title = 1, text = 0 }\nsettings.flat = { b = 0 }")
    assert ndcg(cli, "--setting", "tuned") == best["value"]
    assert ndcg(cli, "--setting", best["setting"]) == best["value"]
    assert ndcg(cli, "--setting", "flat") == ndcg(cli, "--field", "title", "--b", 0)
    assert cli("compare", "tuned", "current", "-m", "nDCG@10", "--max-drop", 0.01).status == 1


def test_a_setting_tuned_on_chosen_fields_is_saved_with_them(cli, sample):
    best = cli("tune", "--field", "title", "--save", "t", "--format", "json").json()["best"]
    assert round(best["value"], 4) == 0.5075
    assert ndcg(cli, "--setting", "t") == best["value"]


def test_a_label_gives_the_same_ranking_without_the_options_that_made_it(cli, sample):
    report = score(cli, "--field", "title", "--language", "none")
    add_at_the_top("k1 = 3\nfields = { text = 2 }")
    assert score(cli, "--setting", report["system"])["mean"] == report["mean"]


def test_a_name_may_be_followed_by_changes_and_be_the_base_of_another(cli, sample):
    add_at_the_top('settings.flat = { b = 0 }\nsettings.soft = { base = "flat", k1 = 0.3 }')
    expected = ndcg(cli, "--k1", 0.3, "--b", 0)
    assert ndcg(cli, "--setting", "flat,k1=0.3") == ndcg(cli, "--setting", "soft") == expected


def test_a_setting_that_is_its_own_base_is_refused(cli, sample):
    add_at_the_top('settings.a = { base = "b" }\nsettings.b = { base = "a" }')
    assert "its own base" in cli("score", "--setting", "a").err


def test_a_setting_that_the_first_release_saved_still_means_the_same(cli, sample):
    add_at_the_top(
        'settings.tuned = { ranker = "bm25", k1 = 0.45, b = 0.2, fields = {title = 1, text = 1} }'
    )
    assert round(ndcg(cli, "--setting", "tuned"), 4) == 0.5824


def test_a_named_setting_may_search_any_field_and_weights_build_no_other_index(cli, monkeypatch):
    Path("films.csv").write_text("id,title,overview,actors\n1,Alien,In space,Sigourney Weaver\n")
    Path("workbench.toml").write_text(
        'corpus = "films.csv"\n[settings.people]\nfields = { actors = 1 }\n'
    )
    assert cli("search", "weaver", "--format", "json").json()["hits"] == []
    hits = cli("search", "weaver", "--setting", "people", "--format", "json").json()["hits"]
    assert [hit["doc_id"] for hit in hits] == ["1"]

    monkeypatch.setenv("WORKBENCH_CACHE", "cache")
    cli("search", "alien")
    built = set(Path("cache").iterdir())
    add_at_the_top("fields = { title = 2, overview = 1 }")
    assert cli("search", "alien").status == 0
    assert set(Path("cache").iterdir()) == built


def test_tune_searches_the_parameters_that_are_named(cli, sample):
    over = ("--over", "title=0:2:3", "--over", "language=english,none")
    report = cli("tune", *over, "--format", "json").json()
    assert len(report["grid"]) == 6
    for cell in report["grid"]:
        assert (cell["k1"], cell["value"]) == (
            1.2,
            pytest.approx(ndcg(cli, "--setting", cell["setting"])),
        )
    table = cli("tune", "--over", "b=0:1:3").out
    assert f"{ndcg(cli, '--b', 0.5):.4f}" in table and "█" in table


def test_a_lever_that_needs_another_says_that_it_does_nothing(cli, sample):
    assert any(
        "alpha has no effect" in note for note in score(cli, "--setting", "alpha=0.3")["notes"]
    )
