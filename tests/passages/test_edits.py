"""Grades on stretches of text, through edits to the corpus."""

import random

import pytest

from workbench.evaluation.auditing.audit import audit, moves
from workbench.judgments.model import Judgments, Query
from workbench.passages.span import Span
from workbench.project import Project

WORDS = [a + b for a in "bcdfgklmnprst" for b in ("a", "el", "in", "or", "us")]


def system(corpus, setting="passages=200"):
    return Project.load(None, documents=corpus).setting_system(setting)


def graded(collection, ids):
    query = Query("q", "words")
    for number, seen in enumerate(map(collection.document, ids)):
        details = {"fingerprint": seen.fingerprint, "anchor": seen.anchor, "note": str(number)}
        query = query.graded(seen.id, 1, **details)
    return Judgments({"q": query})


def paragraph(rng):
    return " ".join(rng.choices(WORDS, k=rng.randint(8, 40))) + "."


def joined(paragraphs):
    """The text, and each paragraph's span. A paragraph is a list, and known by its identity."""
    text = ""
    places = {}
    for each in paragraphs:
        places[id(each)] = len(text), len(text) + len(each[0])
        text += each[0] + "\n\n"
    return text, places


@pytest.mark.parametrize("seed", range(20))
def test_every_grade_stays_on_its_own_words(seed):
    rng = random.Random(seed)
    files = {}
    for name in ("a.md", "b.md"):
        texts = [paragraph(rng) for _ in range(12)]
        # Single paragraphs occur twice, and so does a run of them.
        for text in rng.sample(texts, 4):
            texts.insert(rng.randrange(len(texts)), text)
        files[name] = [[text] for text in texts + texts[2:6]]
    corpus = {name: joined(paragraphs)[0] for name, paragraphs in files.items()}
    before = system(corpus, "passages=120")
    judged = [(name, each) for name in files for each in rng.sample(files[name], 6)]
    ids = []
    for name, each in judged:
        span = Span(name, *joined(files[name])[1][id(each)])
        inside = before.ranker().collection.passages_over(span)
        ids.append(next((i for i in inside if span.holds(Span.parse(i))), span.id))
    judgments = graded(before.collection, ids)
    words = [before.collection.document(i).fields["text"].split() for i in ids]

    # If one of two neighbouring copies went, nothing could tell which. So the copies all stay.
    judged_texts = [each[0] for _, each in judged]
    kept = {id(each) for name in files for each in files[name] if each[0] in judged_texts}
    for paragraphs in files.values():
        for _ in range(6):
            at = rng.randrange(len(paragraphs))
            edit = rng.choice(["insert", "delete", "rewrite", "wrap"])
            if edit == "insert":
                paragraphs.insert(at, [paragraph(rng)])
            elif edit == "wrap":
                paragraphs[at][0] = paragraphs[at][0].replace(" ", "\n  ", 3)
            elif id(paragraphs[at]) not in kept:
                paragraphs[at : at + 1] = [[paragraph(rng)]] if edit == "rewrite" else []
    names = {"a.md": rng.choice(["a.md", "moved/c.md"]), "b.md": "b.md"}
    after = system({names[name]: joined(files[name])[0] for name in files}, "passages=300:50")
    found = audit(judgments, after.collection)

    assert not (found.lost or found.edited or found.gone)
    for judgment in found.judgments.queries["q"].judgments():
        name, each = judged[int(judgment.note)]
        span = Span.parse(judgment.target)
        assert Span(names[name], *joined(files[name])[1][id(each)]).holds(span)
        now = after.collection.document(span.id).fields["text"]
        assert now.split() == words[int(judgment.note)]
        assert after.ranker().collection.passages_over(span)
    assert len(found.judgments.queries["q"].grades) == len(judged)


TEXTS = [paragraph(random.Random(seed)) * 3 for seed in range(3)]
SECOND = Span("a", len(TEXTS[0]) + 1, len(TEXTS[0]) + 1 + len(TEXTS[1])).id


def audited(texts):
    judgments = graded(system({"a": "\n".join(TEXTS)}).collection, [SECOND])
    return judgments, audit(judgments, system({"a": "\n".join(texts)}).collection)


def test_a_deleted_stretch_is_reported_and_its_offsets_lose_the_grade():
    _, found = audited([TEXTS[0], TEXTS[2], TEXTS[0]])
    assert list(found.lost) == [("q", SECOND)]
    (target,) = found.judgments.queries["q"].grades
    assert Span.parse(target).doc_id != "a"


def test_a_stretch_with_a_small_edit_still_counts():
    mended = TEXTS[1][:100] + " typo " + TEXTS[1][100:]
    _, found = audited([mended, TEXTS[2]])
    assert found.edited == [("q", f"a#0-{len(mended)}")]


def test_new_offsets_can_be_saved():
    judgments, found = audited(TEXTS[1:])
    (change,) = moves(judgments, found)
    assert list(change.after.grades) == [f"a#0-{len(TEXTS[1])}"]
    assert not found.moved


LINE = "- It cannot be bigger than 100 lines, with context."
RULES = f"{TEXTS[0]}\n- It must be tested.\n{LINE}\n- It must fix only one thing.\n{TEXTS[1]}"


def line_after(old, line, corpus):
    start = old.index(line)
    judgments = graded(system({"a": old}).collection, [Span("a", start, start + len(line)).id])
    found = audit(judgments, system(corpus).collection)
    span = Span.parse(*found.judgments.queries["q"].grades)
    return None if found.lost else corpus[span.doc_id][span.start : span.end]


@pytest.mark.parametrize("name", ["a", "renamed"])
@pytest.mark.parametrize(
    "edit", [("100", "2,000"), ("- It cannot", "* A patch cannot"), ("context.", "its context")]
)
def test_one_marked_line_outlasts_a_small_edit(name, edit):
    line = LINE.replace(*edit)
    assert line_after(RULES, LINE, {name: "Preface.\n" + RULES.replace(LINE, line)}) == line


def test_a_rewritten_line_loses_its_grade():
    new = RULES.replace(LINE, "- It cannot be bigger: ask a maintainer who knows why.")
    assert line_after(RULES, LINE, {"a": new}) is None


@pytest.mark.parametrize("gone", range(6))
def test_a_deleted_line_does_not_pass_its_grade_to_the_like_one_below(gone):
    lines = [f"The default timeout of server {n} is {n}0 seconds." for n in range(6)]
    new = "\n".join(lines[:gone] + lines[gone + 1 :])
    assert line_after("\n".join(lines), lines[gone], {"a": new}) is None
