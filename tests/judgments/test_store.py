import difflib
import os
import random
import tempfile
import threading
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest
from filelock import FileLock

from workbench.errors import WorkbenchError
from workbench.judgments import saving
from workbench.judgments.change import Change
from workbench.judgments.model import Judgments, Query
from workbench.judgments.saving import editing_toml
from workbench.judgments.store import Store
from workbench.judgments.toml import read_toml

PATH = Path("j.toml")
TEXT = """\
# Our judgments
format = 1
team = "search"

# The hard one
[queries.q1]
text = 'bread'   # as typed
owner = "ops"

[queries.q1.grades]
# Sure of these
a = 3  # a classic
b = 0

[queries.q2]
text = "eggs"

[queries.q2.grades]
c = 0
"""
LAYOUTS = {
    "tables": TEXT,
    "crlf": "\ufeff" + TEXT.replace("\n", "\r\n"),
    "no last newline": TEXT.rstrip(),
    "another table": TEXT + "\n[tool]\nx = 1\n",
    "inline grades": '[queries.q1]\ntext = "bread"\ngrades = { a = 3, b = 0 } # ours\n',
    "inline query": '[queries]\nq1 = { text = "bread", grades = { a = 3, b = 0 } }\n',
    "all inline": 'queries = { q1 = { text = "bread", grades = { a = 3, b = 0 } } }\n',
    "dotted": 'queries.q1.text = "bread"\nqueries.q1.grades.a = 3 # ok\nqueries.q1.grades.b = 0\n',
    "dotted inside": '[queries.q1]\ntext = "bread"\n# sure\ngrades.a = 3\ngrades.b = 0\n',
    "only grades": "[queries.q1.grades]\n  a = 3\n  b = 0\n",
    "scattered": "[queries.q1.grades]\na = 3\n[queries.q2]\n[queries.q1]\ntext = 'bread'\n",
    "detail tables": "[queries.q1.grades]\na = 3\n# seen\n[queries.q1.details.a]\nnote = 'x'\n",
    "header in note": '[queries.q1]\nnote = """\n[queries.x]\n# """\n[queries.q1.grades]\na = 3\n',
}


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(saving, "SETTLE_SECONDS", 0)


@pytest.fixture
def store():
    PATH.write_text(TEXT)
    return Store(PATH)


def grade(store, query_id, doc_id, value, **details):
    before = store.judgments.queries.get(query_id)
    change = Change(before, (before or Query(query_id, query_id)).graded(doc_id, value, **details))
    store.apply(change)
    return change


def on_disk(query_id="q1"):
    return tomllib.loads(PATH.read_text("utf-8-sig"))["queries"][query_id].get("grades", {})


def lost_notice(grades):
    advice = "Press R to see or restore them."
    return f"j.toml was changed from outside, and lost {grades}. {advice}"


def restore(store):
    for change in store.restoring(lost for lost in store.lost() if not lost.disputed):
        store.apply(change)
    store.sync()


def edit(old, new):
    assert old in PATH.read_text()
    PATH.write_text(PATH.read_text().replace(old, new))


def test_the_file_is_created_at_the_first_change():
    path, start = Path("deep/er/j.toml"), Judgments({"q": Query("q", "x", grades={"a": 1})}, "me")
    store = Store(path, start)
    assert store.sync() == []
    assert store.judgments is start
    assert not Path("deep").exists()
    grade(store, "q", "b", 2)
    assert store.unsaved == 1
    store.sync()
    assert store.unsaved == 0
    assert read_toml(path) == Judgments({"q": Query("q", "x", grades={"a": 1, "b": 2})}, "me")
    assert list(path.parent.iterdir()) == [path]


def test_a_grade_adds_one_line_and_keeps_comments_and_unknown_keys(store):
    grade(store, "q1", "d.md", 2)
    grade(store, "q1", "a", 1)
    store.sync()
    expected = TEXT.replace("b = 0\n", 'b = 0\n"d.md" = 2\n').replace("a = 3", "a = 1")
    assert PATH.read_text() == expected


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_grade_is_a_small_diff_in_any_layout(layout):
    PATH.write_bytes(LAYOUTS[layout].encode())
    store = Store(PATH)
    grade(store, "q1", "first", 1, fingerprint="aa")
    store.sync()
    before = PATH.read_bytes().decode()
    grade(store, "q1", 'say "\x1b"', 2, fingerprint="bb", note="two\nlines")
    store.sync()
    after = PATH.read_bytes().decode()
    added = [x for x in difflib.ndiff(before.split("\n"), after.split("\n")) if x[0] == "+"]
    assert 1 <= len(added) <= 5
    assert on_disk()['say "\x1b"'] == 2
    assert after.count("#") == LAYOUTS[layout].count("#")


def test_line_endings_and_the_byte_order_mark_survive():
    PATH.write_bytes(LAYOUTS["crlf"].encode())
    store = Store(PATH)
    grade(store, "q1", "d", 1, fingerprint="aa")
    grade(store, "new", "d", 1, fingerprint="aa")
    store.sync()
    data = PATH.read_bytes()
    assert data.startswith(b"\xef\xbb\xbf# Our")
    assert data.count(b"\n") == data.count(b"\r\n")


def test_two_grades_and_two_undos_leave_the_file_as_it_was(store):
    changes = []
    for doc_id, value in (("d", 3), ("e", 2)):
        changes.append(grade(store, "q1", doc_id, value, fingerprint="ff"))
        store.sync()
    for change in reversed(changes):
        store.apply(change.reversed())
        store.sync()
    assert PATH.read_text() == TEXT


def test_clearing_keeps_the_comment_above_and_undo_brings_back_the_one_beside(store):
    change = grade(store, "q1", "a", None)
    store.sync()
    assert "# Sure of these\nb = 0" in PATH.read_text()
    store.apply(change.reversed())
    store.sync()
    assert "# a classic" in PATH.read_text()


@pytest.mark.parametrize("layout", ["tables", "another table"])
def test_undoing_a_deletion_brings_back_comments_and_unknown_keys(layout):
    PATH.write_text(LAYOUTS[layout])
    store = Store(PATH)
    deletion = Change(store.judgments.queries["q1"], None)
    store.apply(deletion)
    store.sync()
    assert "bread" not in PATH.read_text()
    store.apply(deletion.reversed())
    store.sync()
    assert set(PATH.read_text().split("\n")) == set(LAYOUTS[layout].split("\n"))
    if layout == "tables":
        assert PATH.read_text() == TEXT


def test_deleting_the_only_query_does_not_leave_an_empty_file():
    PATH.write_text(LAYOUTS["only grades"])
    store = Store(PATH)
    store.apply(Change(store.judgments.queries["q1"], None))
    store.sync()
    assert (PATH.read_text(), store.unsaved) == ("format = 1\n", 0)


def test_unchanged_records_keep_their_identity(store):
    other = store.judgments.queries["q2"]
    grade(store, "q1", "d", 1)
    shown = store.judgments
    store.sync()
    edit("# Our", "# All our")
    store.sync()
    assert store.judgments is shown
    edit("b = 0", "b = 2")
    store.sync()
    assert store.judgments.queries["q1"].grades["b"] == 2
    assert store.judgments.queries["q2"] is other


def test_outside_changes_to_the_same_query_survive(store):
    grade(store, "q1", "d", 1)
    edit("b = 0", "b = 2\ne = 3")
    edit("'bread'", "'Bread'")
    assert store.sync() == []
    assert on_disk() == {"a": 3, "b": 2, "d": 1, "e": 3}
    assert store.judgments.queries["q1"].text == "Bread"


def test_replacing_a_grade_that_was_just_given_outside_is_reported(store):
    grade(store, "q1", "b", 1)
    edit("b = 0", "b = 2")
    assert store.sync() == ["b was just graded 2 elsewhere. Yours, 1, is kept."]


def test_another_judges_grade_that_arrives_during_a_save_is_recorded(store):
    grade(store, "q1", "d", 1, judge="second")
    edit("b = 0", "b = 0\nd = 3")
    store.sync()
    assert read_toml(PATH).queries["q1"].judgment("d").replaced == "another judge=3"


def test_deleting_a_query_keeps_what_someone_else_graded_meanwhile(store):
    store.apply(Change(store.judgments.queries["q1"], None))
    edit("b = 0", "b = 2\ne = 3")
    store.sync()
    assert on_disk() == {"b": 2, "e": 3}


def test_grading_a_query_that_was_deleted_outside_brings_back_its_text(store):
    grade(store, "q2", "d", 2)
    PATH.write_text(TEXT.partition("[queries.q2]")[0])
    assert store.sync() == [lost_notice("1 grade")]
    assert read_toml(PATH).queries["q2"] == Query("q2", "eggs", grades={"d": 2})


def test_what_a_stale_buffer_drops_is_kept_and_never_written_back_unasked(store):
    grade(store, "q1", "d", 1, fingerprint="ff", note="close")
    grade(store, "q1", "b", 2)
    grade(store, "new", "x", 3)
    store.sync()
    saved = store.judgments
    PATH.write_text(TEXT)
    assert store.sync() == [lost_notice("3 grades")]
    assert store.sync() == []
    assert (PATH.read_text(), store.judgments) == (TEXT, read_toml(PATH))
    later = Store(PATH)
    restore(later)
    assert read_toml(PATH) == saved
    assert later.lost() == []


def test_a_grade_dropped_while_no_workbench_is_open_can_be_restored(store):
    grade(store, "q1", "d", 1)
    store.sync()
    PATH.write_text(TEXT)
    restore(Store(PATH))
    assert on_disk() == {"a": 3, "b": 0, "d": 1}


def test_a_new_grade_from_elsewhere_is_not_replaced_by_restoring(store):
    grade(store, "q1", "b", 2)
    store.sync()
    edit("b = 2", "b = 1")
    store.sync()
    [lost] = store.lost()
    assert (lost.judgment.grade, lost.current, lost.disputed) == (2, 1, True)


@pytest.mark.parametrize("saved_first", [True, False])
def test_a_grade_never_lands_under_another_query_with_the_same_id(store, saved_first):
    grade(store, "q2", "d", 2)
    if saved_first:
        store.sync()
    PATH.write_text(TEXT.replace("eggs", "flour").replace("c = 0", "f = 1"))
    store.sync()
    restore(store)
    by_text = {query.text: query.grades for query in read_toml(PATH).queries.values()}
    assert by_text == {"bread": {"a": 3, "b": 0}, "flour": {"f": 1}, "eggs": {"c": 0, "d": 2}}
    [eggs] = [query for query in store.judgments.queries.values() if query.text == "eggs"]
    grade(store, eggs.id, "d", None)
    store.sync()
    assert store.lost() == []


def test_rewording_a_query_loses_nothing(store):
    grade(store, "q2", "d", 2)
    store.sync()
    edit("eggs", "hens' eggs")
    assert (store.sync(), store.lost()) == ([], [])


def test_a_querys_attributes_survive_grading_deletion_and_undo(store):
    eggs = store.judgments.queries["q2"]
    store.apply(Change(eggs, replace(eggs, tags=("short", "head"))))
    store.apply(Change(eggs, eggs.graded("d", 1)))
    store.sync()
    deletion = Change(store.judgments.queries["q2"], None)
    for change in (deletion, deletion.reversed()):
        store.apply(change)
        store.sync()
    assert 'tags = ["short", "head"]' in PATH.read_text()
    assert on_disk("q2") == {"c": 0, "d": 1}


def test_an_imported_set_stays_complete_when_a_zero_is_added():
    store = Store(PATH, Judgments({"q": Query("q", "x", grades={"a": 1})}))
    grade(store, "q", "b", 0)
    store.sync()
    assert read_toml(PATH).complete
    assert not Judgments(read_toml(PATH).queries).complete


@pytest.mark.parametrize("value", [None, 0, 1])
def test_another_workbench_may_clear_or_regrade(store, value):
    other = Store(PATH)
    grade(store, "q1", "b", 2)
    store.sync()
    other.sync()
    grade(other, "q1", "b", value)
    assert other.sync() == store.sync() == other.sync() == []
    assert on_disk().get("b") == store.judgments.queries["q1"].grades.get("b") == value


@pytest.mark.parametrize("destroy", [PATH.unlink, lambda: PATH.write_text("")])
def test_a_deleted_file_stays_deleted_until_it_is_restored(store, destroy):
    grade(store, "q1", "d", 1)
    store.sync()
    saved = read_toml(PATH)
    destroy()
    assert store.sync() == [lost_notice("4 grades")]
    assert not (PATH.exists() and PATH.read_text())
    restore(Store(PATH))
    assert read_toml(PATH).queries == saved.queries


@pytest.mark.parametrize(
    ("bad", "cause"), [(TEXT + "oops\n", "line 20"), (TEXT.replace("= 1", "= 2", 1), "newer")]
)
def test_a_bad_file_is_never_overwritten_and_the_grade_waits(store, bad, cause):
    PATH.write_text(bad)
    grade(store, "q1", "d", 1)
    for _ in range(2):
        with pytest.raises(WorkbenchError, match=cause):
            store.sync()
    assert (PATH.read_text(), store.unsaved) == (bad, 1)
    PATH.write_text(TEXT)
    store.sync()
    assert (on_disk()["d"], store.unsaved) == (1, 0)


def test_a_read_only_file_is_left_alone_and_the_grades_are_rescued(store):
    grade(store, "q1", "d", 1)
    PATH.chmod(0o444)
    grade(store, "q1", "e", 2)
    with pytest.raises(WorkbenchError, match="the file is read-only"):
        store.sync()
    assert (PATH.read_text(), store.unsaved) == (TEXT, 2)
    copy = store.rescue()
    assert copy.is_relative_to(os.environ["WORKBENCH_STATE"])
    assert read_toml(copy).queries["q1"].grades == {"a": 3, "b": 0, "d": 1, "e": 2}


def test_saving_and_rescue_work_without_a_state_folder(monkeypatch, tmp_path):
    Path("file").touch()
    monkeypatch.setenv("WORKBENCH_STATE", str(tmp_path / "file" / "state"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    store = Store(PATH)
    grade(store, "q1", "d", 1)
    store.sync()
    assert on_disk() == read_toml(store.rescue()).queries["q1"].grades == {"d": 1}


def test_a_held_lock_times_out(store, monkeypatch):
    monkeypatch.setattr(saving, "LOCK_SECONDS", 0.02)
    grade(store, "q1", "d", 1)
    with FileLock(".j.toml.lock"), pytest.raises(WorkbenchError, match="holds its lock"):
        store.sync()
    store.sync()
    assert on_disk()["d"] == 1


def test_an_editor_and_a_key_press_in_the_middle_of_a_save(store, monkeypatch):
    fsync = os.fsync

    def interrupted(descriptor):
        monkeypatch.setattr(os, "fsync", fsync)
        edit("b = 0", "b = 2")
        press = threading.Thread(target=grade, args=(store, "q1", "e", 3))
        press.start()
        press.join(5)
        assert not press.is_alive()

    monkeypatch.setattr(os, "fsync", interrupted)
    grade(store, "q1", "d", 1)
    store.sync()
    assert on_disk() == {"a": 3, "b": 2, "d": 1, "e": 3}


@pytest.mark.parametrize(("doc_id", "value"), [("caf\udce9", 1), ("d", float("nan"))])
def test_what_cannot_be_saved_is_refused_at_once(store, doc_id, value):
    with pytest.raises(WorkbenchError):
        grade(store, "q1", doc_id, value)
    assert store.unsaved == 0


def test_editing_toml_creates_keeps_comments_and_refuses_a_bad_file():
    with editing_toml(PATH) as document:
        document["k1"] = 0
    edit("k1 = 0", "k1 = 0  # flat")
    with editing_toml(PATH) as document:
        document["k1"] = 0.9
    assert PATH.read_text() == "k1 = 0.9  # flat\n"
    edit("k1 =", "k1")
    with pytest.raises(WorkbenchError, match="line 1"), editing_toml(PATH):
        pass
    assert list(Path().iterdir()) == [PATH]


@pytest.mark.parametrize("seed", range(int(os.environ.get("WORKBENCH_SEEDS", 2))))
@pytest.mark.parametrize("layout", LAYOUTS)
def test_two_workbenches_agree_with_a_plain_model(layout, seed):
    """They take turns, and each sees the other's work first, so the last change must win."""
    PATH.write_bytes(LAYOUTS[layout].encode())
    chance, stores = random.Random(seed), [Store(PATH), Store(PATH)]
    model, history = dict(read_toml(PATH).queries), []
    words = ["a", "b", "a.pdf", "", "\x1b[0m", 'say "hi"\\', "# x\n[queries.q1]\r\n", "grades"]
    for _ in range(25):
        store = chance.choice(stores)
        assert store.sync() == []
        for _ in range(chance.randint(1, 3)):
            key, word = chance.choice(["q1", "q1", "q2", "q.\x1b"]), chance.choice(words)
            query = model.get(key, Query(key, "fresh"))
            detail = chance.choice([{}, {"fingerprint": "ff"}, {"note": word, "model": False}])
            after = chance.choice(
                [
                    *[query.graded(word, chance.choice([0, 1, 2.5]), **detail)] * 4,
                    query.graded(chance.choice([word, *query.grades]), None),
                    replace(query, text=word),
                    replace(query, note=word),
                    replace(query, tags=chance.choice([(), (word, "b")])),
                    None if key in model else query,
                ]
            )
            if history and chance.random() < 0.3:
                change = history.pop().reversed()
            else:
                history.append(change := Change(model.get(key), after))
            store.apply(change)
            model = {k: q for k, q in {**model, change.query_id: change.after}.items() if q}
            assert store.judgments.queries == model
        assert store.sync() == []
        assert read_toml(PATH).queries == store.judgments.queries == model
