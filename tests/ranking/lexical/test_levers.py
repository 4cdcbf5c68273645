from math import log
from pathlib import Path

import pytest

from tests.ranking.naive import source_of
from workbench.errors import WorkbenchError
from workbench.settings.setting import Setting
from workbench.settings.syntax import from_table, from_text, to_table, to_text

FILMS = {
    "alien": {"title": "Alien", "text": "film", "year": 1979, "votes": 9999, "genres": ["Horror"]},
    "aliens": {
        "title": "Aliens: The Return",
        "text": "film alien alien",
        "year": 1986,
        "votes": 0,
        "genres": ["Action", "Science Fiction"],
    },
    "nation": {"title": "Alien Nation", "text": "film", "genres": ["Action"], "seen": True},
}


def setting_of(changes):
    return Setting().changed(from_text(changes)[1])


def source_for(documents, changes):
    return source_of(documents, setting_of(changes).language)


def scores(documents, query, changes=""):
    return dict(source_for(documents, changes).rank(query, setting_of(changes), 10).pairs())


def found(documents, query, changes=""):
    return list(scores(documents, query, changes))


def why(documents, query, changes, doc_id):
    return source_for(documents, changes).explain(query, setting_of(changes), [doc_id])[0]


def notes(node):
    """The notes of a tree's leaves, by label."""
    own = {node.label: node.note} if getattr(node, "note", "") else {}
    return own | {label: note for part in node.parts for label, note in notes(part).items()}


@pytest.mark.parametrize(
    ("text", "query", "changes"),
    [
        ("Pokémon", "pokemon", ""),
        ("pokemon", "Pokémon", ""),
        ("école", "ecole", "language=french,accents=fold"),
        ("IŞIK", "ışık", "language=turkish"),
        ("fetchInvoiceTotal", "invoice total", "identifiers=split"),
        ("fetch invoice", "fetch_invoice", "identifiers=split"),
        ("XK-200", "XK200", "identifiers=split"),
        ("XK200", "xk-200", "identifiers=split"),
        ("Spider-Man", "spiderman", "fuzzy=0.5"),
        ("X-Men", "xmen", "fuzzy=0.5"),
        ("The Lord of the Rings", "lordoftherings", "fuzzy=0.5"),
        ("The Mask", "themask", "fuzzy=0.5"),
        ("Rocky 4", "rocky4", "fuzzy=0.5"),
        ("running", "runnig", "fuzzy=0.5"),
        ("Insidious", "insdiuos", "fuzzy=0.5"),
        ("It", "it", "stop=none"),
        ("alien predator", "title:alien -predator", ""),
    ],
)
def test_a_hit(text, query, changes):
    assert found([text, "an omen"], query, changes) == ["d0"]


@pytest.mark.parametrize(
    ("text", "query", "changes"),
    [
        ("l'eau et l'air", "l'usine", "language=french"),
        ("Pokémon", "pokemon", "accents=keep"),
        ("école", "ecole", "language=french"),
        ("Spider-Man", "spiderman", ""),
        ("N. S.", "nissan", "fuzzy=1"),
        ("display", "cosplay", "fuzzy=1"),
        ("2018", "2019", "fuzzy=1"),
        ("xk200", "xk201", "fuzzy=1"),
        ("cart", "cost", "fuzzy=1"),
        ("movies", "Movie", "stop=+movie"),
        ("movie", "moive", "stop=+movie,fuzzy=1"),
    ],
)
def test_no_hit(text, query, changes):
    assert found([text, "omen"], query, changes) == []


@pytest.mark.parametrize(
    ("query", "first"), [("C++", "d2"), ("c#", "d1"), ("C", "d0"), ("3.11", "d3"), ("11.3", "d4")]
)
def test_an_identifier_finds_itself_first(query, first):
    texts = ["C guide", "C# guide", "C++ guide", "release 3.11", "release 11.3"]
    assert found(texts, query, "identifiers=split")[0] == first


def test_a_correction_counts_at_its_weight_and_a_known_word_is_left_alone():
    texts = ["spider man", "cart", "card", "card"]
    assert scores(texts, "spiderman", "fuzzy=0.5")["d0"] == scores(texts, "spider man")["d0"] / 2
    assert found(texts, "cart", "fuzzy=1") == ["d1"]
    assert found(texts, "carx", "fuzzy=1") == ["d3", "d2"]  # the commoner of two as near
    assert notes(why(texts, "carx", "fuzzy=1", "d2").tree) == {"fuzzy": "in place of carx"}


def test_a_phrase_is_scored_as_a_term_and_stays_within_a_field():
    documents = {
        "together": {"title": "x", "text": "lord of the rings"},
        "reversed": {"title": "x", "text": "rings lord"},
        "parted": {"title": "lord", "text": "rings x"},
    }
    plain = scores(documents, "lord rings")
    expected = plain | {"together": plain["together"] + 0.5 * log(1 + 2.5 / 1.5)}
    assert scores(documents, "lord rings", "phrase=0.5") == pytest.approx(expected)


def test_coverage_and_exact_multiply_the_score():
    plain = scores(FILMS, "alien nation unknown")
    ratios = {
        changes: [scores(FILMS, "alien nation unknown", changes)[i] / plain[i] for i in FILMS]
        for changes in ("coverage=3", "exact.title=4")
    }
    assert ratios["coverage=3"] == pytest.approx([2, 2, 3])
    assert ratios["exact.title=4"] == pytest.approx([5, 2, 5])


def test_a_stop_word_of_the_setting_still_spells_out_a_title():
    documents = {"a": {"title": "Scary Movie", "text": "x"}}
    [plain] = scores(documents, "scary").values()
    assert scores(documents, "scary movie", "stop=+movie,exact.title=1") == {"a": 2 * plain}


def test_a_boost_leaves_a_missing_value_between_the_others():
    plain = scores(FILMS, "film")
    boosted = scores(FILMS, "film", "boost.votes=2")
    assert [boosted[i] / plain[i] for i in FILMS] == pytest.approx([1.5, 0.5, 1])


def test_numbers_as_a_spreadsheet_writes_them():
    prices = {"a": "$1,200.50", "b": "1,144", "c": " 615 ", "d": "12%", "e": "n/a"}
    documents = {i: {"text": "cat", "price": price} for i, price in prices.items()}
    assert found(documents, "cat", "boost.price=1,filter.price=0:") == list("abcd")


@pytest.mark.parametrize("value", ["4,5", "1.234,50 €", "03/04/2021"])
@pytest.mark.parametrize("changes", ["boost.x=1", "filter.x=1:5"])
def test_a_value_with_two_readings_is_named(value, changes):
    documents = {str(n): {"text": "cat", "x": x} for n, x in enumerate(["1", "2", value])}
    with pytest.raises(WorkbenchError, match=f"cannot tell what '{value}'"):
        found(documents, "cat", changes)


def test_a_recent_date_is_boosted():
    dates = {"a": "2024-01-02T10:00:00Z", "b": "2024-01-02", "c": "2023/12/31", "d": "1999"}
    documents = {i: {"text": "cat", "date": date} for i, date in dates.items()}
    assert found(documents, "cat", "boost.date=1") == list(dates)


@pytest.mark.parametrize(
    ("changes", "kept"),
    [
        ("filter.year=1979.0", {"alien"}),
        ("filter.year=1979:1986", {"alien", "aliens"}),
        ("filter.year=1980:", {"aliens"}),
        ("filter.year=:1900", set()),
        ("filter.genres=action", {"aliens", "nation"}),
        ("filter.genres=Science Fiction", {"aliens"}),
        ("filter.genres=Fiction", set()),
        ("filter.genres=Action,filter.votes=-5:5", {"aliens"}),
        ("filter.title=Aliens: The Return", {"aliens"}),
        ("filter.seen=true", {"nation"}),
    ],
)
def test_a_filter_keeps_documents_and_their_scores(changes, kept):
    assert scores(FILMS, "alien", changes) == {i: scores(FILMS, "alien")[i] for i in kept}


@pytest.mark.parametrize(
    ("wanted", "kept"),
    [
        ("2020", "abc"),
        ("2020:2020", "abc"),
        ("2020-12", "bc"),
        (":2020-12-31", "abc"),
        ("2020-12-31T12:00:00:", "cd"),
        ("2020-02-29:2020-12-31T00:00:00Z", "ab"),
    ],
)
def test_a_period_includes_its_last_moment(wanted, kept):
    dates = ["2020-02-29", "2020-12-31", "2021-01-01T00:59:59+01:00", "2021-01-01"]
    documents = {i: {"text": "cat", "date": date} for i, date in zip("abcd", dates, strict=True)}
    assert sorted(found(documents, "cat", f"filter.date={wanted}")) == list(kept)


@pytest.mark.parametrize(
    ("value", "results"), [("2", 3), ("75%", 2), ("74%", 3), ("-1", 2), ("100%", 1), ("9", 1)]
)
def test_min_match(value, results):
    texts = ["w", "w x", "w x y", "w x y z"]
    assert len(found(texts, "w x the y z z", f"min_match={value}")) == results


def test_a_document_that_is_left_out_says_why():
    explained = why(FILMS, "alien nation", "min_match=2,filter.year=1980:", "alien")
    assert explained.score == 0
    assert explained.note == (
        "Left out by min_match: holds 1 of 2 terms, and needs 2; "
        "filter.year: year is 1979, which fails 1980:."
    )


def test_each_lever_has_its_line():
    Path("s.txt").write_text("nation, country")
    changes = (
        "title=2,phrase=1,coverage=1,exact.title=1,boost.votes=1,min_match=2,filter.genres=Action,"
        "fuzzy=1,stop=+film,synonyms=s.txt,accents=fold,identifiers=split"
    )
    lines = notes(why(FILMS, "alien country film natoin x-1", changes, "nation").tree)
    assert lines["alien"] == lines["(countri | nation)"] == "tf 2 = 2 × 1 in title"
    assert lines["stop"] == "left out: film"
    levers = {part.partition("=")[0] for part in changes.split(",")}
    assert levers - lines.keys() == {"title", "synonyms"}


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("tv", ["television", "tv"]),
        ("televisions", ["television", "tv"]),
        ("telly", ["television"]),
        ("nyc", ["new york", "nyc"]),
        ("New York", ["new york", "nyc"]),
        ("york", ["new york", "york new"]),
        ("new york times", ["paper"]),
        ("1,000", ["grand"]),
    ],
)
def test_synonyms(query, expected):
    lines = ["\ufeff# notes", "TV, television,", "", "telly => television", "new york, nyc"]
    lines += ["new york times => paper", "1\\,000 => grand"]
    Path("s.txt").write_bytes("\r\n".join(lines).encode())
    texts = ["tv", "television", "telly", "new york", "york new", "nyc", "paper", "grand"]
    assert sorted(found(dict(zip(texts, texts, strict=True)), query, "synonyms=s.txt")) == expected


def test_synonyms_that_no_document_holds():
    Path("s.txt").write_text("tv, television\nnyc, new york")
    assert found(["radio"], "tv nyc radio", "synonyms=s.txt,phrase=1,coverage=1") == ["d0"]


def test_synonyms_score_as_one_word():
    Path("s.txt").write_text("tv, television")
    merged = scores(["tv tv x", "tv", "radio"], "tv")
    assert scores(["tv television x", "television", "radio"], "tv", "synonyms=s.txt") == merged


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("tv =>", "both sides"),
        ("=> tv", "both sides"),
        ("x => y => z", "more than one"),
        ("tv -> television", "in place of =>"),
        ("tv television", "no comma"),
        ("电视，电视机", "no comma"),
        (",", "no words"),
        ("the, tv", "'the' has only stop words"),
        ("?, tv", "no letters"),
    ],
)
def test_a_bad_line_of_synonyms_is_named(line, cause):
    Path("s.txt").write_text(f"x, y\n{line}\n", "utf-8")
    with pytest.raises(WorkbenchError, match=f"s.txt, line 2: .*{cause}"):
        found(["tv"], "tv", "synonyms=s.txt")


def test_edited_files_count_at_once():
    source = source_of(["tv", "radio", "film"], "english")
    setting = setting_of("stop=stop.txt,synonyms=s.txt")
    for stop, synonyms, expected in ("# none", "", "02"), ("Films | why", "tv, radio", "01"):
        Path("stop.txt").write_text(stop)
        Path("s.txt").write_text(synonyms)
        assert sorted(source.rank("tv film", setting, 9).doc_ids) == [f"d{n}" for n in expected]


def test_words_say_what_they_are_searched_as():
    Path("s.txt").write_text("tv, television")
    system = source_of(["tv film radio"], "english").system(
        setting_of("stop=+film,synonyms=s.txt,fuzzy=1")
    )
    assert [word[2:] for word in system.ranker().words("tv film radoi radio")] == [
        ("tv", 1, ("televis", "tv")),
        ("", 0, ()),
        ("radoi", 0, ("radio",)),
        ("radio", 1, ()),
    ]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ("phrase=-1", "phrase must be from 0"),
        ("coverage=much", "coverage must be a number"),
        ("min_match=150%", "min_match must be .* not '150%'"),
        ("min_match=0.5", "min_match must be"),
        ("accents=yes", "unknown accents 'yes'"),
        ("exact.titel=1", "Did you mean title"),
        ("boost.title=1", "boost.title needs numbers or dates, but title holds text"),
        ("filter.year=soon", "filter.year=soon is no number"),
        ("filter.year=1990:1980", "low end first"),
        ("filter.title=1:5", "is a range, but title holds text"),
        ("stop=absent.txt", "absent.txt: the file for stop cannot be read"),
        ("stop=+", "needs a word"),
        ("synonyms=.", "needs a text file"),
        ("title=0,text=0", "no field is searched"),
    ],
)
def test_a_bad_value_is_named(changes, message):
    with pytest.raises(WorkbenchError, match=message):
        found(FILMS, "alien", changes)


@pytest.mark.parametrize(
    "text", ["stop=+c+++film", "stop=none", "stop=./+odd", "min_match=75%", "min_match=-1"]
)
def test_values_are_written_as_they_are_read(text):
    changes = from_text(text)[1]
    assert to_text(changes) == text
    assert from_table(to_table(changes, Path()), Path()) == changes


def test_a_lever_builds_what_it_needs_once_and_with_progress():
    source = source_of(FILMS)
    for changes in "phrase=1", "boost.votes=1", "exact.genres=1", "filter.year=1979", "genres=1":
        setting, progress = source.whole(setting_of(changes)), []
        assert not source.engine.ready(setting)
        source.engine.ranker(setting, progress.append)
        assert source.engine.ready(setting)
        assert progress[-1:] == ([] if changes == "genres=1" else [1])


def test_the_fields_that_suit_each_lever():
    documents = {
        i: film | {"url": f"https://example.org/{i}", "imdb_id": 7} for i, film in FILMS.items()
    }
    subjects = source_of(documents).subjects
    assert subjects("fields") == ["title", "text", "genres", "year"]
    assert subjects("boost") == ["year", "votes"]
    assert subjects("exact")[0] == "title"
