import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workbench.passages.cutting import Cutter, heading_above, headings
from workbench.passages.span import Span, quote_place, quote_target
from workbench.passages.stitching import stitched

GUIDE = """\
---
title: Guide
---
# Setup

## Install

Run the installer. It takes a minute.

```sh
# not a heading
make
```

Usage
=====

Start it. Then stop it.

== Limits

None.
"""


def cut(text, size, overlap=0):
    return Cutter(size, overlap).cut(text, headings(text))


def test_headings_of_three_markups_are_found_and_code_is_not():
    assert [h.text for h in headings(GUIDE)] == ["Setup", "Install", "Usage", "Limits"]


def test_a_passage_starts_at_a_heading_and_knows_its_section():
    passages = cut(GUIDE, 100)
    assert [text.split("\n")[0] for _, text in passages] == ["---", "# Setup", "Usage"]
    assert heading_above(headings(GUIDE), GUIDE.index("Then stop")) == "Usage"
    assert heading_above(headings(GUIDE), 0) == ""


def test_a_heading_is_never_left_on_its_own():
    text = "Intro.\n\n[[label]]\n== Head\n\n=== Sub\n\nFirst sentence is here. Second one is too."
    assert [piece for _, piece in cut(text, 55)][1].endswith("Sub\n\nFirst sentence is here.")


def test_paragraphs_come_before_sentences():
    text = "One is here. Two is here.\n\nThree is here. Four is here. Five is here."
    assert [piece for _, piece in cut(text, 30)] == [
        "One is here. Two is here.",
        "Three is here. Four is here.",
        "Five is here.",
    ]


PIECES = st.sampled_from(["word ", "é😀 ", "End. ", "\n", "\n\n", "\n# Head\n", "x" * 70, " " * 90])


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(PIECES, max_size=300), st.integers(10, 60), st.integers(0, 5))
def test_passages_are_in_place_within_the_size_and_leave_nothing_out(pieces, size, overlap):
    text = "".join(pieces)
    passages = cut(text, size, overlap)
    covered = set()
    for start, piece in passages:
        assert text.startswith(piece, start) and 0 < len(piece) <= size
        covered.update(range(start, start + len(piece)))
    assert all(at in covered for at, character in enumerate(text) if not character.isspace())
    assert len({(start, len(piece)) for start, piece in passages}) == len(passages)
    if not overlap:
        assert len(covered) == sum(len(piece) for _, piece in passages)


@pytest.mark.parametrize(
    "text", ["a", "a#1", "a#2-2", "a#3-1", "#1-2", "a#01-2", "a#1-2x", "a#١-٢"]
)
def test_other_ids_name_no_span(text):
    assert Span.parse(text) is None


def test_ids_give_back_what_made_them():
    assert Span.parse("a#b.md#0-12") == Span("a#b.md", 0, 12)
    assert quote_place(quote_target("words", "a.md", 7)) == ("a.md", 7)
    assert quote_place(quote_target("words", "a.md")) == ("a.md", None)
    assert quote_place(quote_target("words")) == ("", None)


TEXT = " ".join(f"Sentence number {n} ends here." for n in range(40))


@pytest.mark.parametrize("overlap", [0, 40])
@pytest.mark.parametrize("offsets", ["true", "none", "zero"])
def test_chunks_are_stitched_into_their_document(overlap, offsets):
    chunks = cut(TEXT, 100, overlap)
    stated = [{"true": start, "none": None, "zero": 0}[offsets] for start, _ in chunks]
    document, starts = stitched([(text, at) for (_, text), at in zip(chunks, stated, strict=True)])
    assert document.split() == TEXT.split()
    assert starts == [start for start, _ in chunks]
