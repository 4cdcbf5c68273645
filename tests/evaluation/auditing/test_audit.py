import json
import random

import pytest

from workbench.evaluation.auditing import moved_texts
from workbench.evaluation.auditing.audit import audit, moves, refreshed
from workbench.judgments.change import applied
from workbench.judgments.model import Judgments, Query
from workbench.ranking.document import Document

ZEBRA = "Zebra stripes confuse biting flies, which then fail to land on the animal."
TIGER = "A tiger hunts alone at night, and drags its prey into dense cover."
INTRO = "This guide introduces the large mammals of the plains and forests."


class Corpus:
    """As much of a collection as an audit uses."""

    remote = False
    fingerprint = "corpus"

    def __init__(self, texts):
        self.by_id = {
            doc_id: text if isinstance(text, Document) else Document(doc_id, {"text": text})
            for doc_id, text in texts.items()
        }
        self.size = len(texts)
        self.scans = 0

    def documents(self, doc_ids):
        return {doc_id: self.by_id[doc_id] for doc_id in doc_ids if doc_id in self.by_id}

    def absent(self, doc_ids):
        return set(doc_ids) - self.by_id.keys()

    def passage_ids(self, ids):
        return {}

    def scan(self):
        self.scans += 1
        return iter(self.by_id.values())


def judged(texts, grades, released=False):
    query = Query("q", "zebra")
    for doc_id, grade in grades.items():
        fingerprint = Corpus(texts).by_id[doc_id].fingerprint
        query = query.graded(doc_id, grade, fingerprint=fingerprint[: 17 if released else None])
    return Judgments({"q": query})


def counted(found, corpus):
    grades = found.judgments.queries["q"].grades
    return {doc_id: grade for doc_id, grade in grades.items() if doc_id in corpus.by_id}


@pytest.mark.parametrize("released", [False, True])
def test_grades_follow_their_chunks_when_each_moves_along(released):
    judgments = judged({"a#0": ZEBRA, "a#1": TIGER}, {"a#0": 3, "a#1": 0}, released)
    corpus = Corpus({"a#0": INTRO, "a#1": ZEBRA, "a#2": TIGER})
    found = audit(judgments, corpus)
    assert found.judgments.queries["q"].grades == {"a#1": 3, "a#2": 0}
    assert found.moved == {("q", "a#0"): "a#1", ("q", "a#1"): "a#2"}
    assert applied(moves(judgments, found), judgments.queries) == found.judgments.queries


def test_a_chunk_that_moved_and_was_edited_keeps_its_grade():
    corpus = Corpus({"a#0": INTRO, "a#1": ZEBRA.replace("animal", "animals"), "b#0": TIGER})
    assert counted(audit(judged({"a#0": ZEBRA}, {"a#0": 3}), corpus), corpus) == {"a#1": 3}


def test_a_light_edit_keeps_the_grade_without_reading_the_corpus():
    judgments = judged({"a": ZEBRA}, {"a": 3})
    corpus = Corpus({"a": ZEBRA.replace("biting", "horse"), "copy": ZEBRA})
    found = audit(judgments, corpus)
    assert (counted(found, corpus), found.edited, corpus.scans) == ({"a": 3}, [("q", "a")], 0)
    renewed = Judgments(applied(refreshed(judgments, found, corpus), judgments.queries))
    assert audit(renewed, corpus).changed == []


def test_a_text_that_replaces_the_judged_one_is_unjudged_and_the_old_one_is_missed():
    corpus = Corpus({"a": TIGER})
    found = audit(judged({"a": ZEBRA}, {"a": 3}), corpus)
    assert (counted(found, corpus), found.replaced) == ({}, [("q", "a")])
    assert list(found.judgments.queries["q"].grades.values()) == [3]


def test_saving_a_move_does_not_lose_the_grade_that_it_displaces():
    texts = {"a#0": TIGER, "a#1": ZEBRA}
    judgments = judged(texts, {"a#0": 1, "a#1": 3})
    found = audit(judgments, Corpus({"a#0": ZEBRA}))
    saved = Judgments(applied(moves(judgments, found), judgments.queries))
    assert counted(audit(saved, Corpus(texts)), Corpus(texts)) == {"a#0": 1, "a#1": 3}


def test_a_text_with_a_grade_under_its_new_id_counts_once():
    judgments = judged({"old": ZEBRA, "new": ZEBRA}, {"old": 3, "new": 2})
    assert audit(judgments, Corpus({"new": ZEBRA})).judgments.queries["q"].grades == {"new": 2}


@pytest.mark.parametrize("released", [False, True])
def test_other_fields_neither_change_a_text_nor_hide_a_change(released):
    def corpus(text):
        fields = {"title": INTRO * 9, "text": text, "price": "3"}
        return Corpus({"a": Document("a", fields, ("title", "text"))})

    judgments = judged({"a": ZEBRA}, {"a": 3}, released)
    assert audit(judgments, corpus(ZEBRA)).changed == []
    assert audit(judgments, corpus(TIGER)).changed == [("q", "a")]


def test_the_search_of_a_large_corpus_is_made_once(monkeypatch):
    monkeypatch.setattr(moved_texts, "_CACHED_SIZE", 0)
    corpus = Corpus({"new": ZEBRA})
    for _ in range(2):
        assert counted(audit(judged({"a": ZEBRA}, {"a": 3}), corpus), corpus) == {"new": 3}
    assert corpus.scans == 1


def test_a_fingerprint_never_changes():
    assert (
        Document("a", {"title": "Zebras", "text": ZEBRA}).fingerprint
        == "988b:6ca41aacd819:f1a2647b8762fdc862fe5abf5e58fb07"
    )


def test_edits_and_replacements_of_real_abstracts_are_told_apart(data):
    with (data / "scifact/corpus.jsonl").open() as lines:
        texts = [json.loads(next(lines))["text"] for _ in range(201)]
    chance = random.Random(0)

    def edited(text):
        words = text.split()
        for at in chance.sample(range(len(words)), len(words) // 20):
            words[at] = "changed"
        return " ".join(words)

    ids = [f"d{number}" for number in range(200)]
    judgments = judged(dict(zip(ids, texts, strict=False)), dict.fromkeys(ids, 1))
    light = Corpus({doc_id: edited(text) for doc_id, text in zip(ids, texts, strict=False)})
    assert audit(judgments, light).replaced == []
    others = Corpus({doc_id: f"{text}." for doc_id, text in zip(ids, texts[1:], strict=True)})
    assert len(audit(judgments, others).replaced) == 200
