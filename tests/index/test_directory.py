import random
from collections import Counter
from itertools import pairwise

import pytest

from workbench.errors import WorkbenchError
from workbench.formats.batch import Batch
from workbench.formats.corpus_reading import read_documents
from workbench.index.analysis import Analyzer
from workbench.index.cache import CacheKey
from workbench.index.directory import Directory

PLAIN = Analyzer("none")
FILMS = {
    "a": {"title": "Alien", "text": "In space", "actors": ["Ian Holm", "John Hurt"], "year": 1979},
    "b": {"title": "The Hobbit", "text": "A ring", "actors": ["Ian McKellen"]},
}
# These fall on either side of a key's 16 bytes, and have apostrophes, marks and unspaced scripts.
PARTS = [*"  .-'’\0\n_@[`{/:+#，々ー", "The", "cats", "É", "e\u0301", "\u0301", "I", "7"]
PARTS += ["東京", "都", "がっ", "한국", "ไทย", "ｶﾞ", "𠮷", "हिन्दी", "abcdefg", "Z" * 8]
ANALYZERS = [
    Analyzer(),
    Analyzer("french"),
    Analyzer("turkish"),
    Analyzer("none", fold_accents=True),
    Analyzer(drop_stop_words=False, split_identifiers=True),
]


def directory_of(documents, analyzer=PLAIN):
    return Directory(lambda: read_documents(documents), analyzer)


def contents(index):
    """Each document's count of each pair of a field and a term."""
    held = [Counter() for _ in range(index.size)]
    for number, (start, end) in enumerate(pairwise(index.starts)):
        for posting in range(start, end):
            for field, tf in zip(index.fields, index.field_tf[:, posting], strict=True):
                held[index.docs[posting]][field, index.terms[number]] += int(tf)
    return [+counts for counts in held]


@pytest.fixture(params=range(20))
def texts(request, monkeypatch):
    """Random texts, with thresholds that take small inputs down the paths of large ones."""
    draw = random.Random(request.param)
    for name, values in {
        "formats.corpus_reading._BATCH_CHARACTERS": [1, 10**6],
        "index.vocabulary.CHUNK": [200, 10**6],
        "index.vocabulary.SLOT_BITS": [2, 10],
        "index.vocabulary.CJK_SHARE": [0, 0.08, 1],
        "index.segments.MERGE_POSTINGS": [40, 10**6],
    }.items():
        monkeypatch.setattr(f"workbench.{name}", draw.choice(values))
    texts = ["cat", *("".join(draw.choices(PARTS, k=draw.randint(0, 12))) for _ in range(150))]
    return texts, ANALYZERS[request.param % len(ANALYZERS)]


def test_the_index_holds_what_the_analyser_gives(texts):
    texts, analyzer = texts
    documents = {str(number): text for number, text in enumerate(texts)}
    expected = [Counter(("text", t.term) for t in analyzer.tokens(x) if t.term) for x in texts]
    for first in analyzer, PLAIN, None:
        directory = directory_of(documents, first)
        index = directory.index(analyzer)
        assert contents(index) == expected
        assert index.length.tolist() == [counts.total() for counts in expected]
        assert len(index.terms) == len(set().union(*expected))
        assert [directory.store.document(doc)["text"] for doc in range(len(texts))] == texts


def test_positions_find_the_terms_that_follow_one_another(texts):
    texts, analyzer = texts
    documents = {str(n): {"title": a, "text": b} for n, (a, b) in enumerate(pairwise(texts))}
    positions = directory_of(documents).positions(analyzer, ["title", "text"])
    terms = [analyzer.terms(text) for text in texts]
    everything = [term for own in terms for term in own]
    for at in range(0, len(everything) - 3, 17):
        phrase = everything[at : at + 2 + at % 2]
        counts = [sum(own[n : n + len(phrase)] == phrase for n in range(len(own))) for own in terms]
        expected = {doc: list(pair) for doc, pair in enumerate(pairwise(counts)) if any(pair)}
        docs, tf = positions.postings(positions.phrase(phrase))
        assert dict(zip(docs.tolist(), tf.T.tolist(), strict=True)) == expected


def test_every_field_is_stored_and_can_be_indexed_without_reading_again():
    reads = []

    def batches():
        reads.append(1)
        return read_documents(FILMS)

    def opened():
        return Directory(batches, PLAIN, CacheKey("films", 1))

    assert opened().store.searched == ("title", "text")
    assert opened().store.document(0)["year"] == "1979"
    assert opened().store.document(1)["year"] == ""
    progress = []
    index = opened().index(Analyzer(), ["actors"], progress.append)
    assert contents(index)[1] == Counter(
        [("title", "hobbit"), ("text", "ring"), ("actors", "ian"), ("actors", "mckellen")]
    )
    assert (len(reads), progress[-1]) == (1, 1)


def test_an_index_serves_any_of_its_fields():
    directory = directory_of(FILMS)
    directory.index(PLAIN, ["actors", "year"])
    progress = []
    assert "year" in directory.index(PLAIN, ["year"], progress.append).fields
    assert directory.index(PLAIN, ["title"], progress.append).fields == ("title", "text")
    assert not progress


def test_fields_may_appear_late_or_come_to_be_searched_late():
    batches = [
        Batch(["a"], {"text": ["cat"], "note": ["owl"]}, ["text"], 0.5),
        Batch(["b"], {"title": ["dog"], "note": ["emu"]}, ["title", "text", "note"], 1),
    ]
    directory = Directory(lambda: batches, PLAIN)
    assert directory.store.document(0) == {"title": "", "note": "owl", "text": "cat"}
    assert contents(directory.index(PLAIN)) == [
        Counter([("text", "cat"), ("note", "owl")]),
        Counter([("title", "dog"), ("note", "emu")]),
    ]


def test_a_store_without_default_fields_can_index_others():
    directory = Directory(lambda: [Batch(["a"], {"code": ["x1"]}, [], 1)], PLAIN)
    assert contents(directory.index(PLAIN, ["code"])) == [Counter([("code", "x1")])]


def test_only_stop_words_can_be_indexed_by_another_analyser():
    directory = directory_of({"a": "It"}, Analyzer())
    with pytest.raises(WorkbenchError, match="nothing could be indexed"):
        directory.index(Analyzer())
    assert directory.index(Analyzer(drop_stop_words=False)).terms[0] == "it"


def test_an_unknown_field_is_named():
    with pytest.raises(WorkbenchError, match="Did you mean actors"):
        directory_of(FILMS).index(PLAIN, ["actor"])
