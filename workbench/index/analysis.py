"""Text to terms. One analyser serves documents, queries and highlights."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import astuple, dataclass
from functools import cached_property, lru_cache
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import Stemmer

from workbench.errors import WorkbenchError, unknown
from workbench.index.stopwords import stop_word_test
from workbench.index.words import (
    CONNECTORS,
    SUFFIXES,
    ascii_word_pattern,
    gram_spans,
    grams,
    identifier_parts,
    normalised,
    without_accents,
    word_pattern,
)

if TYPE_CHECKING:
    import regex

LANGUAGES = ("none", *Stemmer.algorithms())
ENGLISH = ("english", "porter")
LONGEST_STEMMED = 100  # a longer word is no word of a language, and some stemmers are quadratic

_REMEMBERED_WORDS = 20_000
_NO_CONNECTORS = str.maketrans("", "", CONNECTORS)
_IDENTIFIER_MARKS = frozenset(CONNECTORS + SUFFIXES)


class Token(NamedTuple):
    """A term, and the place in the text that it came from."""

    start: int
    end: int
    term: str  # empty for a stop word


@dataclass(frozen=True)
class Analyzer:
    """Turns text into words, and each word into a term. Equal analysers share an index.

    A word is normalised and in lower case. Its term is its stem, or nothing for a stop word. In
    scripts without spaces, each character and each pair of neighbours is a word.
    """

    language: str = "english"
    drop_stop_words: bool = True
    fold_accents: bool | None = None  # by default, only in English
    split_identifiers: bool = False

    def __post_init__(self) -> None:
        language = self.language.lower()
        if language not in LANGUAGES:
            raise WorkbenchError(unknown("language", language, LANGUAGES))
        object.__setattr__(self, "language", language)
        if self.fold_accents is None:
            object.__setattr__(self, "fold_accents", language in ENGLISH)

    @property
    def key(self) -> tuple[object, ...]:
        """All that the terms depend on besides this code."""
        return (*astuple(self), Stemmer.version(), unicodedata.unidata_version)

    @property
    def lowers_ascii(self) -> bool:
        """Whether ASCII text gives the same words after it has been put in lower case."""
        return not self.split_identifiers and self.language != "turkish"

    def tokens(self, text: str, start: int = 0) -> Iterator[Token]:
        """Each term and stop word with its place in the text."""
        for match in self._pattern.finditer(text, start):
            at = match.start()
            for (first, last), word in zip(self._spans(match), self._words(match), strict=True):
                yield Token(at + first, at + last, self.term(word))

    def terms(self, text: str) -> list[str]:
        return list(filter(None, map(self._remembered_term, self.words(text))))

    def words(self, text: str) -> list[str]:
        if text.isascii() and self.lowers_ascii:
            return [word.removesuffix("'s") for word in self._ascii_pattern.findall(text.lower())]
        return list(chain.from_iterable(map(self._words, self._pattern.finditer(text))))

    def term(self, word: str) -> str:
        """The term of one of `words`, which is empty for a stop word."""
        # This comes before folding, since the French "thé" is not "the".
        if self._is_stop_word(word):
            return ""
        word = self.folded(word)
        whole_identifier = self.split_identifiers and not _IDENTIFIER_MARKS.isdisjoint(word)
        if whole_identifier or len(word) > LONGEST_STEMMED:
            return word
        return self._stem(word) or word

    def folded(self, word: str) -> str:
        """The word without its accents, if this analyser folds them."""
        return without_accents(word) if self.fold_accents and not word.isascii() else word

    def _words(self, match: "regex.Match[str]") -> list[str]:
        if match.lastindex:
            return grams(match[0])
        whole = self._normalised(match[0])
        if not self.split_identifiers:
            return [whole]
        parts = [self._normalised(match[0][start:end]) for start, end in identifier_parts(match[0])]
        forms = dict.fromkeys([whole, whole.translate(_NO_CONNECTORS)])
        return [*(form for form in forms if [form] != parts), *parts]

    def _spans(self, match: "regex.Match[str]") -> list[tuple[int, int]]:
        """Where each of `_words` is in the match."""
        if match.lastindex:
            return list(gram_spans(match[0]))
        whole = [(0, len(match[0]))]
        if not self.split_identifiers:
            return whole
        parts = identifier_parts(match[0])
        return whole * (len(self._words(match)) - len(parts)) + parts

    def _normalised(self, word: str) -> str:
        return normalised(word, turkish=self.language == "turkish").removesuffix("'s")

    @cached_property
    def _pattern(self) -> "regex.Pattern[str]":
        return word_pattern(apostrophes=self._keeps_apostrophes, identifiers=self.split_identifiers)

    @cached_property
    def _ascii_pattern(self) -> re.Pattern[str]:
        return ascii_word_pattern(apostrophes=self._keeps_apostrophes)

    @property
    def _keeps_apostrophes(self) -> bool:
        """In other languages an apostrophe parts two words, as in l'eau."""
        return self.language in (*ENGLISH, "none")

    @cached_property
    def _remembered_term(self) -> Callable[[str], str]:
        """Queries share most of their words."""
        return lru_cache(_REMEMBERED_WORDS)(self.term)

    @cached_property
    def _stem(self) -> Callable[[str], str]:
        return str if self.language == "none" else Stemmer.Stemmer(self.language, 0).stemWord

    @cached_property
    def _is_stop_word(self) -> Callable[[str], bool]:
        return stop_word_test(self.language if self.drop_stop_words else "none")
