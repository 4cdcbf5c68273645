"""Recognising a judged text: exactly, by a digest, or after an edit, by a MinHash sketch."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, combinations, islice

import numpy as np
from numpy.typing import NDArray

from workbench.formats.layout import source_text

FieldTexts = Mapping[str, str]
Hashes = NDArray[np.uint64]

# Fingerprints are stored in users' files, so none of these may change.
_FORM = re.compile(r"([0-9a-f]{4}):([0-9a-f]{12})(?::([0-9a-f]{32}))?")
_SHINGLE_CHARACTERS = 5
_MOST_SHINGLES = 4096
_HASH_FUNCTIONS = 64  # two bits are kept of each

_MOST_SUBSETS = 5000
_MARKUP_FILE = re.compile(r"\.(md|markdown|mdx|html?|xhtml)(\.gz)?$", re.IGNORECASE)
# Markdown that opens with a heading or a paragraph, and not with front matter or a badge.
_PLAIN_OPENING = re.compile(r"\n*(?:#{1,6} +(.*[^#\s]) *\n|(?=\w.*(?:\n(?![=-])|\Z)))")


@dataclass(frozen=True)
class Fingerprint:
    """Digests of the judged fields' names and of their words, and a sketch of the words.

    Those written by the first release have no sketch.
    """

    names: str
    words: str
    sketch: str = ""

    @classmethod
    def of(cls, fields: FieldTexts) -> "Fingerprint":
        text = _text(fields)
        return cls(_names_digest(fields), _digest(text), _sketch(text))

    @classmethod
    def parse(cls, written: str) -> "Fingerprint | None":
        """None for anything that the workbench did not write."""
        found = _FORM.fullmatch(written)
        return cls(*found.groups("")) if found else None

    def __str__(self) -> str:
        return ":".join(filter(None, [self.names, self.words, self.sketch]))

    def matches(self, fields: FieldTexts, prose: FieldTexts) -> bool:
        """Whether a document has the very words that were judged. Layout does not count."""
        return self.words in self.digests(fields, prose)

    def digests(self, fields: FieldTexts, prose: FieldTexts) -> list[str]:
        """What `words` could be, if this fingerprint had been taken of another document."""
        texts = _judged_texts(self.names, fields, prose)
        if not self.sketch and (written := _as_written(fields)):
            texts.append(_text(written))
        return [_digest(text) for text in texts]

    def similarity(self, fields: FieldTexts, prose: FieldTexts) -> float:
        """An estimate, from 0 to 1, of the Jaccard similarity to the text that was judged."""
        own = _unpacked(self.sketch)
        sketches = map(_sketch, _judged_texts(self.names, fields, prose))
        agreement = max(float(np.mean(own == _unpacked(sketch))) for sketch in sketches)
        # Two bits agree by chance one time in four.
        return max(0.0, (agreement - 0.25) / 0.75)

    def can_verify(self, doc_id: str, fields: FieldTexts) -> bool:
        """Whether a mismatch shows that the text has changed.

        The first release read menus and front matter as words. Its digest of such a file differs
        from today's even if the file is the same.
        """
        if self.sketch:
            return True
        if _MARKUP_FILE.search(doc_id) and not _as_written(fields):
            return False
        return bool(_subsets(self.names, tuple(fields)))


def _as_written(fields: FieldTexts) -> FieldTexts | None:
    """A Markdown file with its marks and link targets, which the first release counted as words."""
    source = source_text(fields) or ""
    opening = _PLAIN_OPENING.match(source)
    return opening and {"title": opening[1] or "", "text": source[opening.end() :]}


def _judged_texts(names_digest: str, fields: FieldTexts, prose: FieldTexts) -> list[str]:
    """A document's text in the fields that were judged, which need not be today's prose."""
    if _subsets(names_digest, tuple(prose), whole=True):
        return [_text(prose)]
    subsets = _subsets(names_digest, tuple(fields))
    return [_text(prose), *(_text({name: fields[name] for name in names}) for names in subsets)]


@lru_cache(maxsize=256)
def _subsets(digest: str, names: tuple[str, ...], whole: bool = False) -> list[tuple[str, ...]]:
    """The choices among `names` that have this digest. It is short, so several may."""
    sizes = () if whole else range(1, len(names))
    smaller = chain.from_iterable(combinations(names, size) for size in sizes)
    choices = chain([names], islice(smaller, _MOST_SUBSETS))
    return [choice for choice in choices if _names_digest(choice) == digest]


def _text(fields: FieldTexts) -> str:
    return " ".join(" ".join(fields[name] for name in sorted(fields, key=str.lower)).split())


def _names_digest(names: Iterable[str]) -> str:
    return _digest(" ".join(sorted(names, key=str.lower)).lower())[:4]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


@lru_cache(maxsize=1024)
def _sketch(text: str) -> str:
    """The two lowest bits of the least shingle under each hash function (b-bit MinHash)."""
    words = re.findall(r"\w+", unicodedata.normalize("NFKC", text).casefold())
    padded = f" {' '.join(words)} ".ljust(_SHINGLE_CHARACTERS)
    characters = np.frombuffer(padded.encode("utf-32-le"), "<u4").astype(np.uint64)
    shingles = np.zeros(len(characters) - _SHINGLE_CHARACTERS + 1, np.uint64)
    for offset in range(_SHINGLE_CHARACTERS):
        shingles = _mixed(shingles + characters[offset : offset + len(shingles)])
    # The least hashes are a random sample, and the same one in each version of a long text.
    shingles = np.unique(shingles)[:_MOST_SHINGLES]
    seeds = _mixed(np.arange(1, _HASH_FUNCTIONS + 1, dtype=np.uint64))
    least = _mixed(shingles ^ seeds[:, None]).min(axis=1)
    bits = np.stack([least >> np.uint64(1), least], axis=1) & np.uint64(1)
    return np.packbits(bits.astype(np.uint8)).tobytes().hex()


def _unpacked(sketch: str) -> NDArray[np.uint8]:
    bits = np.unpackbits(np.frombuffer(bytes.fromhex(sketch), np.uint8))
    return 2 * bits[0::2] + bits[1::2]


def _mixed(values: Hashes) -> Hashes:
    """The finaliser of SplitMix64."""
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> np.uint64(31))
