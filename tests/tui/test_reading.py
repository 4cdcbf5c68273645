"""Reading long documents, and grading their passages and lines."""

import json
import tomllib
from pathlib import Path

from tests.tui.driving import FILE, opened, saved, write_corpus

ANSWER = "A zebra sleeps standing up."
LINES = [f"Line {n} says nothing." for n in range(400)]
LINES[250] = ANSWER
LINES[380] = "One more zebra is here."
TEXT = "\n".join(LINES)
START = TEXT.index(ANSWER)
MARKED = f"a#{START}-{START + len(ANSWER)}"
LONG = {"a": TEXT, "b": "Lions roar.\n" * 400}


async def test_the_reader_opens_at_the_match_and_goes_to_others():
    async with opened(LONG) as user:
        await user.sees("passages")
        await user.keys("zebra sleeps", "<enter>", "<enter>")
        assert ANSWER in user.screen and "Line 0 " not in user.screen
        await user.keys("NN")
        assert "Line 379" in user.screen
        await user.keys("/", "LINE 17 says", "<enter>")
        assert "Line 18 " in user.screen
        await user.keys("/", "unicorn", "<enter>")
        await user.sees("does not have")


async def test_marked_lines_are_graded_and_take_over_from_their_passage():
    async with opened(LONG, setting="passages=300") as user:
        await user.keys("zebra sleeps", "<enter>", "2", "<up>")
        (passage,) = saved()["zebra sleeps"]
        await user.keys("z", "<right>", "<left>", "3")
        assert saved() == {"zebra sleeps": {MARKED: 3}}
        (query,) = tomllib.loads(FILE.read_text())["queries"].values()
        assert query["details"][MARKED]["anchor"]["opening"] == ANSWER
        assert user.line("▌  1")[0] == "3"
        await user.keys("u")
        assert saved() == {"zebra sleeps": {passage: 2}}


async def test_another_size_inherits_grades_and_is_measured_at_an_equal_budget():
    async with opened(LONG, size=(120, 30), setting="passages=1000") as user:
        await user.keys("zebra sleeps", "<enter>", "3", ":", "passages=200", "<enter>")
        await user.sees("SpanSuccess(chars=4000)")
        assert user.line("▌  1")[:2] == ["3", "~"]
        await user.keys("J", "0")
        await user.sees("inherits 3")


async def test_a_query_keeps_its_place_in_the_list_when_it_gets_a_grade():
    Path("q.txt").write_text("zebra\nlions\nnothing\n")
    async with opened(LONG, queries="q.txt") as user:
        await user.keys("<enter>", "1", "n", "1", "n")
        assert user.session.text == "nothing"


async def test_a_grade_stays_on_its_text_when_the_document_is_edited():
    async with opened(LONG, setting="passages=300") as user:
        await user.keys("zebra sleeps", "<enter>", "z", "3")
    write_corpus({**LONG, "a": "New words.\n" * 70 + TEXT})
    async with opened(corpus="c.jsonl", setting="passages=500") as user:
        await user.keys("zebra sleeps", "<enter>")
        await user.until(lambda: user.line("▌  1")[0] == "3")
        await user.keys("<down>", "0")
    assert sorted(saved()["zebra sleeps"].values()) == [0, 3]


async def test_the_queue_shows_a_reference_answer_and_takes_marked_lines():
    Path("q.jsonl").write_text(
        '{"user_input": "zebra sleeps", "reference": "On its feet, mostly."}\n'
    )
    async with opened(LONG, setting="passages=300", queries="q.jsonl") as user:
        await user.keys("<enter>", "J")
        assert "Reference answer: On its feet" in user.screen and ANSWER in user.screen
        await user.keys("z", "3")
        await user.sees("One more zebra")
        assert saved() == {"zebra sleeps": {MARKED: 3}}


async def test_a_grade_given_on_one_chunker_s_corpus_measures_another_s(cli):
    for size in (7, 20):
        chunks = ["\n".join(LINES[at : at + size]) for at in range(0, len(LINES), size)]
        records = [{"id": f"c{n}", "source": "a.md", "text": text} for n, text in enumerate(chunks)]
        Path(f"by{size}.jsonl").write_text("\n".join(map(json.dumps, records)))
    async with opened(corpus="by7.jsonl", source_field="source", judgments="g.toml") as user:
        await user.keys("zebra sleeps", "<enter>", "z", "3")
    options = "--corpus", "by20.jsonl", "--source-field", "source", "--judgments", "g.toml"
    scored = cli("score", *options, "-m", "SpanR@1", "-m", "SpanP@1", "--format", "json").json()
    assert scored["mean"] == {"SpanR@1": 1, "SpanP@1": len(ANSWER) / len("\n".join(LINES[240:260]))}


async def test_check_lists_a_stretch_that_has_gone(cli):
    async with opened(LONG, setting="passages=300") as user:
        await user.keys("zebra sleeps", "<enter>", "z", "3")
    write_corpus({**LONG, "a": TEXT.replace(ANSWER, "")})
    checked = cli("check", "--corpus", "c.jsonl", "--format", "json")
    assert checked.status == 1
    assert [row["text"] for row in checked.json()["not_found"]] == [ANSWER]


async def test_a_snapshot_of_passages_keeps_its_value_after_an_edit(cli):
    async with opened(LONG, setting="passages=300") as user:
        await user.keys("zebra sleeps", "<enter>", "z", "3")
    assert cli("snapshot", "then", "--corpus", "c.jsonl", "--setting", "passages=300").status == 0
    write_corpus({**LONG, "a": "New words.\n" * 70 + TEXT})
    options = "--corpus", "c.jsonl", "-m", "SpanR@1", "--format", "json"
    (comparison,) = cli("compare", "snapshot:1", "current", *options).json()["comparisons"]
    assert comparison["baseline"] == 1


async def test_an_imported_quote_can_be_graded_again_and_cleared(cli):
    record = {"user_input": "zebra sleeps", "reference_contexts": [ANSWER, LINES[380]]}
    Path("g.jsonl").write_text(json.dumps(record) + "\n" + json.dumps(record | {"user_input": "b"}))
    async with opened(LONG, setting="passages=300", judgments="g.jsonl") as user:
        await user.keys("zebra sleeps", "<enter>", "a", "0", "x")
    async with opened(corpus="c.jsonl", setting="passages=300", judgments="g.jsonl") as user:
        await user.keys("zebra sleeps", "<enter>")
        assert user.session.query.grades == {MARKED: 0}
