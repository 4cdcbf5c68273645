import random

import pytest

from workbench.errors import WorkbenchError
from workbench.index.analysis import Analyzer

SPLIT = Analyzer("none", split_identifiers=True)


@pytest.mark.parametrize(
    ("analyzer", "text", "terms"),
    [
        (Analyzer(), "Pokémon Øresund Łódź Ærø ΆΛΦΑ", "pokemon oresund lodz aero αλφα"),
        (Analyzer(fold_accents=False), "Pokémon", "pokémon"),
        (Analyzer("none"), "Pokémon", "pokémon"),
        (Analyzer("none", fold_accents=True), "Việt Ёлка мой हिन्दी が", "viet елка мой हिन्दी が"),
        (Analyzer(), "the thé", "the"),
        (Analyzer("french"), "l'eau et l’air", "eau air"),
        (Analyzer("italian"), "dell'acqua", "acqua"),
        (Analyzer("german"), "der Hund und die Maus", "hund maus"),
        (Analyzer("french", drop_stop_words=False), "l'eau et", "l eau et"),
        (Analyzer(drop_stop_words=False), "It is", "it is"),
        (SPLIT, "C C# C++ a+b", "c c# c c++ c a b"),
        (SPLIT, "release 3.11.", "release 3.11 311 3 11"),
        (SPLIT, "XK-200 XK200", "xk-200 xk200 xk 200 xk200 xk 200"),
        (SPLIT, "fetchInvoiceTotal", "fetchinvoicetotal fetch invoice total"),
        (SPLIT, "getHTTPReply URLs", "gethttpreply get http reply urls"),
        (SPLIT, "__max_tf__ wait...what", "max_tf maxtf max tf wait what"),
        (Analyzer(split_identifiers=True), "node.js Baker's", "node.js nodej node js baker"),
    ],
)
def test_terms(analyzer, text, terms):
    assert analyzer.terms(text) == terms.split()
    assert [token.term for token in analyzer.tokens(text) if token.term] == terms.split()


def test_turkish_has_two_letters_i():
    terms = Analyzer("turkish").terms
    assert terms("IŞIK İZMİR ISI") == terms("ışık izmir ısı")
    assert terms("sık") != terms("sik")


def test_catalan_drops_its_elided_articles():
    assert Analyzer("catalan").terms("l'aigua") == Analyzer("catalan").terms("aigua")


def test_each_part_of_an_identifier_has_its_own_place():
    text = "a maxTf-2"
    places = [text[token.start : token.end] for token in SPLIT.tokens(text)]
    assert places == ["a", "maxTf-2", "maxTf-2", "max", "Tf", "2"]


def test_equal_analysers_are_one_value():
    assert {Analyzer("English"), Analyzer(fold_accents=True)} == {Analyzer()}
    others = [Analyzer(drop_stop_words=False), Analyzer("none"), SPLIT, Analyzer()]
    assert len({repr(analyzer.key) for analyzer in others}) == len(others)


def test_an_unknown_language_is_named():
    with pytest.raises(WorkbenchError, match="Did you mean german"):
        Analyzer("germn")


@pytest.mark.parametrize("letter", ["a", "東"])
@pytest.mark.parametrize("marks", ["\u0301\u0316", "\u0301\u200d\u0316", "\u0301ﾞ"])
def test_a_letter_keeps_only_so_many_marks(letter, marks):
    """Normalising them all would take quadratic time."""
    [term] = Analyzer("none").terms(letter + marks * 40_000)[:1]
    assert len(term) <= 31


@pytest.mark.parametrize("language", ["english", "french", "none"])
def test_ascii_text_gives_the_terms_of_its_tokens(language):
    analyzer = Analyzer(language)
    generator = random.Random(1)
    characters = [*map(chr, range(128)), *"'sS a" * 20]
    for _ in range(500):
        text = "".join(generator.choices(characters, k=20))
        assert analyzer.terms(text) == [token.term for token in analyzer.tokens(text) if token.term]
