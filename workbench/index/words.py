"""Cutting text into words, and giving each word one spelling."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from operator import add
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import regex

# Korean has spaces, but its particles are written onto the word, so n-grams suit it too.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ーｰ]"
_INVISIBLE = "\u00ad\u200c\u200d\u2060"  # the soft hyphen and the joiners
_LETTER = rf"[[\p{{L}}\p{{N}}]--{_UNSPACED}]"
_WORD = rf"{_LETTER}[{_LETTER}\p{{M}}{_INVISIBLE}]*"
_UNSPACED_LETTER = rf"[[\p{{L}}\p{{N}}]&&{_UNSPACED}]"
_CHARACTER = rf"{_UNSPACED_LETTER}[\p{{M}}ﾞﾟ\u1160-\u11ff]*"

CONNECTORS = "._-"  # these join the parts of an identifier
SUFFIXES = "+#"  # and these may end one, as in C++ and C#
# The common characters of Chinese, Japanese and Korean. Normalising leaves them as they are.
_COMMON_CJK = "[一-鿿ぁ-ゖァ-ヺー가-힣]+"

_TIDY = {ord("’"): "'", **dict.fromkeys([*map(ord, _INVISIBLE), *range(0xFE00, 0xFE10)])}
_TURKISH_CAPITALS = str.maketrans("Iİ", "ıi")
# Unicode does not decompose these letters, but people type them without their strokes.
_STROKED = str.maketrans(
    dict(zip("øłđðħŧıё", "olddhtiе", strict=True)) | {"æ": "ae", "œ": "oe", "þ": "th"}
)

Offsets = tuple[int, int]


@cache
def _compiled(pattern: str) -> "regex.Pattern[str]":
    """Compiling is slow, and so is importing the library. ASCII queries need neither."""
    import regex

    return regex.compile(pattern, regex.V1)


def word_pattern(*, apostrophes: bool, identifiers: bool) -> "regex.Pattern[str]":
    """Matches a word, or in its group a run of a script that is written without spaces."""
    links = ["['’]"] if apostrophes else []
    if identifiers:
        links += [f"[{re.escape(CONNECTORS)}]", "__"]
    word = rf"{_WORD}(?:(?:{'|'.join(links)}){_WORD})*" if links else _WORD
    if identifiers:
        word += rf"(?:(?<=\p{{L}})[{SUFFIXES}]{{1,2}}+(?!{_LETTER}))?"
    return _compiled(rf"((?:{_CHARACTER})+)|{word}")


def ascii_word_pattern(*, apostrophes: bool) -> re.Pattern[str]:
    """Finds in lower-case ASCII what `word_pattern` does without identifiers, and much sooner."""
    return re.compile("[a-z0-9]+(?:'[a-z0-9]+)*" if apostrophes else "[a-z0-9]+")


def is_common_cjk(text: str) -> bool:
    return bool(_compiled(_COMMON_CJK).fullmatch(text))


def joins_unspaced_run(character: str) -> bool:
    """Whether the character can be part of a run of a script that is written without spaces."""
    return bool(_compiled(rf"{_UNSPACED_LETTER}|\p{{M}}|[ﾞﾟ\u1160-\u11ff]").match(character))


def normalised(word: str, *, turkish: bool = False) -> str:
    """In lower case and Unicode's form NFKC, and without invisible characters."""
    if word.isascii() and not turkish:
        return word.lower()
    word = word.translate(_TIDY)
    if len(word) > 30:
        # Normalising sorts a letter's marks in quadratic time, and no script has so many.
        word = _compiled(r"([\p{M}ﾞﾟ]{30})[\p{M}ﾞﾟ]+").sub(r"\1", word)
    word = unicodedata.normalize("NFKC", word)
    if turkish:
        word = word.translate(_TURKISH_CAPITALS)
    word = unicodedata.normalize("NFKC", word.casefold())
    return word.replace("i\u0307", "i")  # case folding leaves the dot of İ behind


def without_accents(word: str) -> str:
    """Only Latin and Greek letters lose their marks. In other scripts a mark is a vowel or tone."""
    if word.isascii():
        return word
    accented = _compiled(r"([\p{Latin}\p{Greek}])\p{Mn}+")
    bare = accented.sub(r"\1", unicodedata.normalize("NFD", word))
    return unicodedata.normalize("NFC", bare).translate(_STROKED)


def grams(run: str) -> list[str]:
    """The first character, the first pair, the second character, and so on."""
    if is_common_cjk(run):
        characters = list(run)
    else:
        characters = list(map(_normalised_character, _compiled(_CHARACTER).findall(run)))
    result = characters + characters[1:]
    result[::2] = characters
    result[1::2] = map(add, characters, characters[1:])
    return result


def gram_spans(run: str) -> Iterator[Offsets]:
    """Where each of `grams` is in the run."""
    previous = None
    for character in _compiled(_CHARACTER).finditer(run):
        if previous:
            yield previous.start(), character.end()
        yield character.span()
        previous = character


def identifier_parts(word: str) -> list[Offsets]:
    """The parts between connectors, changes of case and digits: `get`, `HTTP`, `Reply` and `2`."""
    cuts = [
        rf"[{re.escape(CONNECTORS + SUFFIXES)}]+",
        r"(?=\p{Lu})(?<=\p{Ll}\p{M}?)",
        r"(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})",  # one small letter is a plural, as in URLs
        r"(?<=\p{N})(?=\p{L})",
        r"(?<=[\p{L}\p{M}])(?=\p{N})",
    ]
    parts = []
    start = 0
    for cut in _compiled("|".join(cuts)).finditer(word):
        parts.append((start, cut.start()))
        start = cut.end()
    parts.append((start, len(word)))
    return [(start, end) for start, end in parts if start < end]


_normalised_character = lru_cache(maxsize=20_000)(normalised)
