"""Two people on two branches of a real git repository. WORKBENCH_SEEDS makes the drill longer."""

import os
import random
import shutil
import subprocess
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest

from workbench.judgments.change import Change
from workbench.judgments.model import Judgments, Query, new_query_id
from workbench.judgments.store import Store
from workbench.judgments.toml import dumps_toml, read_toml

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")

SEEDS = int(os.environ.get("WORKBENCH_SEEDS", 12))
PATH = Path("j.toml")
SAMPLE = (Path(__file__).parents[2] / "judgments/sample.toml").read_text()
RUST = "cast iron rust"


def git(*words, check=True):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    command = ["git", *identity, *map(str, words)]
    return subprocess.run(command, check=check, env=environment, capture_output=True).returncode


def commit():
    git("add", "-A")
    git("commit", "--allow-empty", "-m", "Grade")


def merged(base, ours, theirs, *options):
    """Do each piece of work on its own branch, and merge. Returns whether git had no conflict."""
    git("init", "-b", "main")
    if base:
        PATH.write_text(base)
    commit()
    git("checkout", "-b", "other")
    theirs()
    commit()
    git("checkout", "main")
    ours()
    commit()
    return git(*options, "merge", "other", "-m", "Merge", check=False) == 0


def grade(text, grades, judge=""):
    """Grade as the app does: one save for each grade, with a fingerprint."""
    store = Store(PATH, Judgments(judge=judge))
    for doc_id, value in grades.items():
        saved = next((q for q in store.judgments.queries.values() if q.text == text), None)
        query = saved or Query(new_query_id(text), text)
        store.apply(Change(saved, query.graded(doc_id, value, fingerprint=f"of {doc_id}")))
        store.sync()


def grades_by_text():
    return {query.text: dict(query.grades) for query in read_toml(PATH).queries.values()}


def edit(old, new):
    assert old in PATH.read_text()
    PATH.write_text(PATH.read_text().replace(old, new))


def test_a_new_grade_and_a_regrade_of_a_sample_query_merge_into_valid_toml():
    assert merged(
        SAMPLE,
        lambda: grade(RUST, {"new.md": 2}),
        lambda: grade(RUST, {"pans/orange-spots.md": 1}),
    )
    grades = tomllib.loads(PATH.read_text())["queries"]["cast-iron-rust"]["grades"]
    assert (grades["new.md"], grades["pans/orange-spots.md"]) == (2, 1)


def test_the_repeated_table_that_the_first_release_merges_into_is_read_and_mended():
    last = '"b.md" = 0\n'
    base = (
        f'[queries.q]\ntext = "t"\n\n[queries.q.grades]\n"a.md" = 1\nx = 0\n{last}\n[queries.r]\n'
    )
    table = '\n[queries.q.details]\n"{}" = {{ fingerprint = "ff" }}\n'

    def regrade():
        edit('"a.md" = 1', '"a.md" = 3')
        edit(last, last + table.format("a.md"))

    assert merged(base, lambda: edit(last, last + '"c.md" = 2\n' + table.format("c.md")), regrade)
    assert PATH.read_text().count("[queries.q.details]") == 2
    query = read_toml(PATH).queries["q"]
    assert query.grades == {"a.md": 3, "x": 0, "b.md": 0, "c.md": 2}
    assert set(query.details) == {"a.md", "c.md"}
    grade("t", {"d.md": 1})
    assert len(tomllib.loads(PATH.read_text())["queries"]["q"]["details"]) == 3


@pytest.mark.parametrize("in_git", [True, False])
def test_two_new_queries_with_lines_alike_keep_all_their_grades(cli, in_git):
    alike = {f"{name}.md": 0 for name in "abcdef"}
    assert not merged(
        SAMPLE,
        lambda: grade("lemon zest", alike | {"zest.md": 3}),
        lambda: grade("lemon zester", alike | {"zester.md": 3}),
    )
    if not in_git:
        shutil.rmtree(".git")
    assert "workbench merge --resolve j.toml" in cli("convert", PATH, "out.csv").err
    assert cli("merge", "--resolve", PATH).status == 0
    assert grades_by_text()["lemon zest"] == alike | {"zest.md": 3}
    assert grades_by_text()["lemon zester"] == alike | {"zester.md": 3}
    assert PATH.read_text().startswith(SAMPLE[:80])


@pytest.mark.parametrize(
    "texts", [("lemon zest", "burnt garlic"), ("tofu", "dumplings"), ("pickles", "yoghurt")]
)
def test_unrelated_new_queries_do_not_conflict(texts):
    assert merged(SAMPLE, lambda: grade(texts[0], {"a": 1}), lambda: grade(texts[1], {"a": 1}))
    assert [grades_by_text()[text] for text in texts] == [{"a": 1}, {"a": 1}]


def test_two_judges_who_each_begin_the_file_keep_their_names_and_both_grades(cli):
    assert not merged(
        "",
        lambda: grade("rye", {"a": 3, "b": 1}, "first"),
        lambda: grade("rye", {"a": 1, "c": 2}, "second"),
    )
    assert "a has first=3 and second=1. Kept 1." in cli("merge", "--resolve", PATH).err
    judgments = read_toml(PATH)
    [query] = judgments.queries.values()
    assert {d: (query.grades[d], judgments.judge_of(query, d)) for d in query.grades} == {
        "a": (1, "rule: median of first=3, second=1"),
        "b": (1, "first"),
        "c": (2, "second"),
    }


def test_an_edit_by_hand_between_the_markers_is_kept(cli):
    assert not merged(
        SAMPLE, lambda: grade("kale crisps", {"a": 1}), lambda: grade("kale crumble", {"b": 2})
    )
    edit("\nb = 2\n", "\nb = 2\nby-hand = 3\n")
    cli("merge", "--resolve", PATH)
    assert (grades_by_text()["kale crisps"], grades_by_text()["kale crumble"]) == (
        {"a": 1},
        {"b": 2, "by-hand": 3},
    )


def test_a_grade_that_is_written_twice_is_refused_and_can_be_resolved(cli):
    PATH.write_text('[queries.q]\ntext = "t"\n[queries.q.grades]\na = 3\nb = 0\n"a" = 1\n')
    assert "line 6" in cli("convert", PATH, "out.csv").err
    assert cli("merge", "--resolve", PATH, "--rule", "max").status == 0
    assert grades_by_text() == {"t": {"a": 3, "b": 0}}


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        ("Rye", {"rye": {"a": 1, "b": 2}}),
        ("oats", {"rye": {"a": 3}, "oats": {"a": 1, "b": 2}}),
    ],
)
def test_one_id_added_at_two_places_opens_as_one_query_or_two_by_its_text(second, expected):
    query = '[queries.q3]\ntext = "{}"\n[queries.q3.grades]\n{}\n'
    PATH.write_text(query.format("rye", "a = 3") + query.format(second, "a = 1\nb = 2"))
    assert grades_by_text() == expected
    grade("rye", {"c": 0})
    assert ("another branch gave 3" in PATH.read_text()) == (second == "Rye")


def test_switching_branches_writes_nothing_and_restore_brings_the_grades_back(cli):
    git("init", "-b", "main")
    PATH.write_text('[queries.q1]\ntext = "eggs"\n[queries.q1.grades]\ne = 0\n')
    commit()
    git("checkout", "-b", "work")
    PATH.write_text('[queries.q1]\ntext = "rye"\n[queries.q1.grades]\na = 0\n')
    store = Store(PATH)
    grade("rye", {"b": 3})
    store.sync()
    commit()
    git("checkout", "main")
    assert "lost 2 grades" in store.sync()[0]
    assert git("diff", "--quiet", check=False) == 0
    listed = cli("restore", "--judgments", PATH, "--list", "--format", "json").json()["lost"]
    assert sorted((row["query"], row["doc_id"]) for row in listed) == [("rye", "a"), ("rye", "b")]
    assert git("diff", "--quiet", check=False) == 0
    assert "Restored 2 grades" in cli("restore", "--judgments", PATH).err
    assert grades_by_text() == {"eggs": {"e": 0}, "rye": {"a": 0, "b": 3}}
    git("stash")
    assert "Forgot" in cli("restore", "--judgments", PATH, "--forget").err
    assert "lost no grades" in cli("restore", "--judgments", PATH).err


@pytest.mark.parametrize("seed", range(SEEDS))
def test_random_work_on_two_branches_always_opens_with_both(cli, seed):
    chance = random.Random(seed)
    texts = ["lemon", "lemon zest", "lemon zester", "oats", "rye", "rye bread"]
    doc_ids = [f"{name}.md" for name in "abcdefg"]
    queries = {}
    for text in chance.sample(texts, 3):
        query = Query(new_query_id(text), text)
        for doc_id in chance.sample(doc_ids, 5):
            details = {"fingerprint": f"of {doc_id}"} if seed % 2 else {}
            query = query.graded(doc_id, chance.choice([0, 0, 1]), **details)
        queries[query.id] = query

    def pairs():
        return {(t, d): g for t, grades in grades_by_text().items() for d, g in grades.items()}

    base = {(q.text, d): g for q in queries.values() for d, g in q.grades.items()}
    sides = []

    def work():
        for _ in range(chance.randint(1, 4)):
            text = chance.choice(texts)
            if chance.random() < 0.8:
                chosen = chance.sample(doc_ids, chance.choice([1, 1, 2, 6]))
                given = {doc_id: chance.choice([0, 0, 0, 1, 3, None]) for doc_id in chosen}
                grade(text, {d: g for d, g in given.items() if base.get((text, d), -1) != g})
                continue
            store = Store(PATH)
            if query := store.judgments.queries.get(new_query_id(text)):
                noted = replace(query, note=f"note {chance.random()}")
                store.apply(Change(query, chance.choice([None, noted])))
                store.sync()
        sides.append(pairs())

    style = ["-c", f"merge.conflictStyle={chance.choice(['merge', 'diff3'])}"]
    if not merged(dumps_toml(Judgments(queries)), work, work, *style):
        assert cli("merge", "--resolve", PATH).status == 0

    expected = {}
    for pair in {*base, *sides[0], *sides[1]}:
        changed = {side.get(pair) for side in sides} - {base.get(pair)}
        given = changed - {None} if changed else {base[pair]}
        if given:
            expected[pair] = min(given)  # the default rule, for two judges
    assert pairs() == expected


@pytest.fixture
def settling(monkeypatch):
    """Stands in for the app: it records what it is shown, and settles one disagreement."""
    shown = []

    def launch(args, judgments, disagreements):
        shown.append([(found.doc_id, found.grades) for found in disagreements])
        grade("rye", {disagreements[0].doc_id: 2})
        return 0

    monkeypatch.setattr("workbench.cli.open.launch", launch)
    assert not merged(
        "",
        lambda: grade("rye", {"a": 3, "b": 0}, "first"),
        lambda: grade("rye", {"a": 1, "b": 3}, "second"),
    )
    return shown


def test_a_conflict_is_settled_after_it_was_resolved_and_in_several_sittings(cli, settling):
    assert "--settle" in cli("merge", "--resolve", PATH).err
    results = [cli("merge", "--resolve", PATH, "--settle") for _ in range(3)]
    a = ("a", {"first": 3, "second": 1})
    b = ("b", {"first": 0, "second": 3})
    assert settling == [[a, b], [b]]
    assert "No disagreement is left" in results[-1].err
    assert grades_by_text() == {"rye": {"a": 2, "b": 2}}


def test_settling_that_could_not_be_saved_is_no_success(cli, settling, monkeypatch):
    monkeypatch.setattr("workbench.cli.open.launch", lambda *args, **named: 2)
    result = cli("merge", "--resolve", PATH, "--settle")
    assert result.status == 2 and "git add" not in result.err
