import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.errors import WorkbenchError
from workbench.judgments.change import Change
from workbench.judgments.model import Judgments, Query
from workbench.judgments.store import Store
from workbench.judgments.toml import dumps_toml, read_toml

IDS = [
    "007",
    "7",
    "1e3",
    "NA",
    "d#3",
    "a.pdf",
    "http://x/y#z",
    'say "hi"',
    "\x1b]0;x\x07",
    "",
    "\u2028",
]
HEAD = 'format = 1\n\n[queries.q1]\ntext = "bread"\n\n[queries.q1.grades]\n'
FULL = dumps_toml(
    Judgments(
        {
            "q1": Query(
                "q1",
                "bread",
                "a\nnote",
                {"a.md": 3, "b": 0},
            ).graded("b", 0, fingerprint="ff", note="hm"),
            "q.2": Query("q.2", "eggs", grades={"c": 0.5}),
        },
        judge="first",
    )
)


def written(content):
    path = Path("j.toml")
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def test_reads_the_least_that_a_person_may_write():
    judgments = read_toml(written(HEAD + '"bread/starter.md" = 3\nb = -0.5\n'))
    grades = {"bread/starter.md": 3, "b": -0.5}
    assert judgments == Judgments({"q1": Query("q1", "bread", grades=grades)})


def test_awkward_ids_survive_a_round_trip():
    details = {
        doc_id: {"fingerprint": "ff", "note": f"{doc_id}.", "model": False} for doc_id in IDS
    }
    queries = {key: Query(key, key, "", dict.fromkeys(IDS, 2), details=details) for key in IDS}
    judgments = Judgments(queries, "a judge", model=True)
    assert read_toml(written(dumps_toml(judgments))) == judgments


def test_a_detail_is_one_line():
    assert '[queries.q1.details]\nb = { fingerprint = "ff", note = "hm" }\n' in FULL


def test_byte_order_mark_and_crlf_change_nothing():
    clean = read_toml(written(FULL))
    assert read_toml(written(FULL.replace("\n", "\r\n").encode("utf-8-sig"))) == clean


@pytest.mark.parametrize("read", [read_toml, Store])
@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (HEAD + "a.pdf = 2", '"a.pdf" = 2'),
        (HEAD + "x = true", "x = 1"),
        (HEAD + "x = nan", "grade of x is not a finite"),
        (HEAD + "x = -inf", "grade of x is not a finite"),
        (HEAD + 'x = "2"', "grade of x is not a finite"),
        (HEAD + "x = " + "9" * 400, "grade of x is not a finite"),
        (HEAD + "x = " + "9" * 5000, "not valid TOML"),
        (HEAD + "a/b.md = 1", "line 7: not valid TOML"),
        (HEAD + "a = 1\na = 3\n", "line 8: .*only once"),
        (HEAD + "[queries.q2]\n[queries.q1]\nnote = 'a'\nnote = 'b'", "line 10: .*only once"),
        (HEAD + "<<<<<<< HEAD\na = 1\n=======\na = 2\n>>>>>>> b\n", "line 7: a git conflict"),
        (HEAD.replace("format = 1", "format = 2"), "newer"),
        (HEAD.replace("format = 1", 'format = "1"'), "format = 1"),
        (HEAD.replace('"bread"', "7"), "queries.q1.text must be text"),
        (HEAD.replace("grades", "grade"), "rename queries.q1.grade to queries.q1.grades"),
        ("[[queries]]\ntext = 'a'", "queries must be a table"),
        (HEAD + "[queries.q1.details]\na = { model = 1 }", "details.a.model must be true or"),
        (HEAD.encode() + b'"caf\xe9" = 1', "line 7: this is not UTF-8"),
        ("a = " + "[" * 5000, "nested too deeply"),
        ("a." * 50_000 + "a = 1", "line 1: .*nested too deeply"),
    ],
    ids=range(20),
)
def test_a_fault_is_named_with_its_fix(read, content, expected):
    with pytest.raises(WorkbenchError, match=f"^j.toml.*{expected}"):
        read(written(content))


SCRAPS = [b"", b"\n", b'"""', b"[", b"]", b".", b"#", b"=", b"\xff", b"\r", b"{}", b"\n[queries]\n"]


@given(
    st.lists(
        st.tuples(st.integers(0, len(FULL)), st.integers(0, 12), st.sampled_from(SCRAPS)),
        min_size=1,
        max_size=3,
    )
)
def test_a_damaged_file_gives_a_result_or_a_clear_error(damage):
    data = FULL.encode()
    for start, length, scrap in damage:
        data = data[:start] + scrap + data[start + length :]
    path = written(data)
    try:
        expected = read_toml(path)
    except WorkbenchError:
        with pytest.raises(WorkbenchError, match=r"^j\.toml"):
            Store(path)
        assert path.read_bytes() == data
        return
    store = Store(path)
    assert store.judgments == expected
    before = store.judgments.queries.get("q1")
    store.apply(Change(before, (before or Query("q1")).graded("new", 1)))
    store.sync()
    assert tomllib.loads(path.read_text())["queries"]["q1"]["grades"]["new"] == 1
