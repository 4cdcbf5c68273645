"""Text to terms. One analyser serves documents, queries and highlights."""

import unicodedata
from collections.abc import Iterator
from functools import lru_cache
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
        self._pattern = regex.compile(rf"({_CHARACTER})|{word}", regex.V1)

    @property
    def version(self) -> str:
        """What the terms depend on besides this code."""
        return f"{self.language} {Stemmer.version()} {unicodedata.unidata_version}"

    def tokens(self, text: str, start: int = 0) -> Iterator[Token]:
        """Each term and stop word with its place in the text."""
        last = Token(-1, -1, "")
        for match in self._pattern.finditer(text, start):
            if match.lastindex:
                token = Token(*match.span(), _folded_character(match[0]))
                if last.end == token.start:
                    yield Token(last.start, token.end, last.term + token.term)
                yield (last := token)
            else:
                yield Token(*match.span(), self.term(_folded(match[0]).removesuffix("'s")))

    def terms(self, text: str) -> list[str]:
        if text.isascii() and text.replace(" ", "").isalnum():  # plain words need no pattern
            return list(filter(None, map(self.term, text.lower().split())))
        return [token.term for token in self.tokens(text) if token.term]

    def term(self, word: str) -> str:
        """Of a folded word. It is empty for a stop word."""
        return "" if word in self._stop_words else self._stem(word) or word


def _folded(word: str) -> str:
    if word.isascii():
        return word.lower()
    word = unicodedata.normalize("NFKC", word.translate(_TIDY)).casefold()
    return unicodedata.normalize("NFKC", word).replace("i\u0307", "i")  # Turkish İ


_folded_character = lru_cache(maxsize=20_000)(_folded)
