"""Text to terms. One analyser serves documents, queries and highlights."""

import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from operator import add
from typing import NamedTuple

import regex
import Stemmer

from workbench.errors import WorkbenchError, unknown

# fmt: off
ENGLISH_STOP_WORDS = frozenset({
    "a", "an", "and", "are", "as", "at", "be", "but", "by", "for", "if", "in", "into", "is", "it",
    "no", "not", "of", "on", "or", "such", "that", "the", "their", "then", "there", "these",
    "they", "this", "to", "was", "will", "with",
})
# fmt: on

# Korean has spaces, but its particles are written onto the word, so n-grams suit it too.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ーｰ]"
_INVISIBLE = "\u00ad\u200c\u200d\u2060"  # soft hyphen and joiners
_LETTER = rf"[[\p{{L}}\p{{N}}]--{_UNSPACED}]"
_WORD = rf"{_LETTER}[{_LETTER}\p{{M}}{_INVISIBLE}]*"
_CHARACTER = rf"[[\p{{L}}\p{{N}}]&&{_UNSPACED}][\p{{M}}ﾞﾟ\u1160-\u11ff]*"
_CHARACTERS = regex.compile(_CHARACTER, regex.V1)
_PLAIN = regex.compile("[一-鿿ぁ-ゖァ-ヺー가-힣]+")  # these stand alone, and folding leaves them be
_TIDY = {ord("’"): "'", **dict.fromkeys([*map(ord, _INVISIBLE), *range(0xFE00, 0xFE10)])}


class Token(NamedTuple):
    start: int
    end: int
    term: str  # empty for a stop word


class Analyzer:
    """Unicode words, normalised and stemmed; characters and their pairs where there are none."""

    def __init__(self, language: str = "english") -> None:
        self.language = language = language.lower()
        if language not in (languages := ["none", *Stemmer.algorithms()]):
            raise WorkbenchError(unknown("language", language, languages))
        english = language in ("english", "porter")
        self._stop_words = ENGLISH_STOP_WORDS if english else frozenset()
        self._stem = str if language == "none" else Stemmer.Stemmer(language, 0).stemWord
        # Elsewhere an apostrophe parts two words, as in l'eau.
        word = rf"{_WORD}(?:['’]{_WORD})*" if english or language == "none" else _WORD
        self._pattern = regex.compile(rf"((?:{_CHARACTER})+)|{word}", regex.V1)

    @property
    def version(self) -> str:
        """What the terms depend on besides this code."""
        return f"{self.language} {Stemmer.version()} {unicodedata.unidata_version}"

    def tokens(self, text: str, start: int = 0) -> Iterator[Token]:
        """Each term and stop word with its place in the text."""
        for match in self._pattern.finditer(text, start):
            terms = self._terms_of(match)
            if match.lastindex:
                spans = [one.span() for one in _CHARACTERS.finditer(text, *match.span())]
                for n, term in enumerate(terms):
                    yield Token(spans[n // 2][0], spans[(n + 1) // 2][1], term)
            else:
                yield Token(*match.span(), *terms)

    def terms(self, text: str) -> list[str]:
        if text.isascii() and text.replace(" ", "").isalnum():  # plain words need no pattern
            return list(filter(None, map(self.term, text.lower().split())))
        matches = self._pattern.finditer(text)
        return list(filter(None, chain.from_iterable(map(self._terms_of, matches))))

    def term(self, word: str) -> str:
        """Of a folded word. It is empty for a stop word."""
        return "" if word in self._stop_words else self._stem(word) or word

    def _terms_of(self, match: regex.Match[str]) -> list[str]:
        if not match.lastindex:
            return [self.term(_folded(match[0]).removesuffix("'s"))]
        return _grams(match[0])


def _grams(run: str) -> list[str]:
    """The first character, the first pair, the second character, and so on."""
    plain = _PLAIN.fullmatch(run)
    characters = list(run if plain else map(_folded_character, _CHARACTERS.findall(run)))
    grams = characters + characters[1:]
    grams[::2], grams[1::2] = characters, map(add, characters, characters[1:])
    return grams


def _folded(word: str) -> str:
    if word.isascii():
        return word.lower()
    word = unicodedata.normalize("NFKC", word.translate(_TIDY)).casefold()
    return unicodedata.normalize("NFKC", word).replace("i\u0307", "i")  # Turkish İ


_folded_character = lru_cache(maxsize=20_000)(_folded)
