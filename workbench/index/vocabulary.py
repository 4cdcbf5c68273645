"""Batches of text to term numbers, with Python run once per distinct word and not per token.

Text is cut into pieces at ASCII spaces and punctuation, which no word spans. A piece of up to 15
bytes is its own key in a table that numpy can search. The rest, and new ones, go by a dictionary.
"""

import threading
from collections import defaultdict
from itertools import chain, count, pairwise

import numpy as np

from workbench.arrays import Bools, Ints, ranges
from workbench.index.analysis import Analyzer

CHUNK = 1_000_000  # bytes; a chunk's arrays stay in the processor's cache
SLOT_BITS = 23

_KEY = np.dtype("V16")
_MASKS = (np.tri(17, 16, -1, np.uint8) * 255).view(_KEY).ravel()  # by length
_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F], np.uint64)
_STOPPED, _COMPOUND = -1, -2  # a piece that gives no term, or several


class Vocabulary:
    """Numbers terms in the order that they are met. Threads may share it."""

    def __init__(self, analyzer: Analyzer) -> None:
        self.numbers: dict[str, int] = defaultdict(count().__next__)
        self._analyzer = analyzer
        self._simple: dict[bytes, int] = {}  # pieces that give one term or none
        self._lock = threading.Lock()
        # A slot names the first piece that hashed to it, and 0 stands for none.
        self._slots = np.zeros(1 << SLOT_BITS, np.int32)
        self._keys = np.zeros(len(self._slots) + 1, _KEY)
        self._terms = np.zeros(len(self._slots) + 1, np.int32)
        self._filled = 1

    def encode(self, data: bytes, bounds: Ints) -> tuple[Ints, Ints]:
        """The term numbers of the UTF-8 texts between `bounds`, and which text each is from.

        Each text ends in a byte that is not UTF-8.
        """
        cuts = sorted({*bounds.searchsorted(range(0, len(data), CHUNK)).tolist(), len(bounds) - 1})
        terms, owners = [], []
        for first, last in pairwise(cuts):
            text, starts, sizes = _pieces(
                np.frombuffer(data, np.uint8)[bounds[first] : bounds[last]]
            )
            counts = np.diff(starts.searchsorted(bounds[first : last + 1] - bounds[first]))
            owner = np.arange(first, last, dtype=np.int32).repeat(counts)
            simple, at, compounds = self._look_up(text, starts, sizes)
            kept = (simple >= 0).nonzero()[0]
            terms += [simple.take(kept), np.fromiter(chain.from_iterable(compounds), np.int32)]
            owners += [owner.take(kept), owner.take(at).repeat(list(map(len, compounds)))]
        return np.concatenate(terms), np.concatenate(owners)

    def _look_up(self, text: Ints, starts: Ints, sizes: Ints) -> tuple[Ints, Ints, list[list[int]]]:
        """Each piece's term. Then the places of the pieces that give several, and their terms."""
        keys = np.ndarray(len(text) - 15, _KEY, text.data, strides=1)[starts]
        halves = keys.view(np.uint64)
        halves &= _MASKS.take(sizes, mode="clip").view(np.uint64)
        slots = (halves[::2] * _MIXERS[0] + halves[1::2] * _MIXERS[1] >> 64 - SLOT_BITS).view(int)
        known = self._slots.take(slots).astype(np.intp)
        terms = self._terms.take(known)
        missed = np.flatnonzero((self._keys.take(known).view(np.uint64) != halves).view("u2") != 0)

        pieces = text.take(ranges(starts[missed], sizes[missed] + 1)).tobytes().split()
        with self._lock:
            compounds = self._analyse(set(pieces).difference(self._simple))
            terms[missed] = [self._simple.get(piece, _COMPOUND) for piece in pieces]
            new = missed[(sizes[missed] < 16) & (terms[missed] != _COMPOUND)]
            self._remember(slots[new], keys[new], terms[new])
        several = [compounds[piece] for piece in pieces if piece in compounds] if compounds else []
        return terms, missed[terms[missed] == _COMPOUND], several

    def _analyse(self, pieces: set[bytes]) -> dict[bytes, list[int]]:
        compounds = {}
        numbers, terms_of = self.numbers, self._analyzer.terms
        plain = list(filter(bytes.isalnum, pieces))  # ASCII, and so one word each
        for piece, term in zip(
            plain, map(self._analyzer.term, map(bytes.decode, plain)), strict=True
        ):
            self._simple[piece] = numbers[term] if term else _STOPPED
        for piece in pieces.difference(plain):
            terms = list(map(numbers.__getitem__, terms_of(piece.decode())))
            if len(terms) > 1:
                compounds[piece] = terms  # not remembered: in Chinese these are whole sentences
            else:
                self._simple[piece] = terms[0] if terms else _STOPPED
        return compounds

    def _remember(self, slots: Ints, keys: Ints, terms: Ints) -> None:
        slots, first = np.unique(slots, return_index=True)
        free = self._slots[slots] == 0
        places = np.arange(self._filled, self._filled + free.sum())
        self._keys[places], self._terms[places] = keys[first[free]], terms[first[free]]
        self._slots[slots[free]] = places  # last, because other threads read without the lock
        self._filled += len(places)


def _pieces(data: Ints) -> tuple[Ints, Ints, Ints]:
    """The text with ASCII lowered and blanked between pieces, and their starts and sizes."""
    text = np.zeros(len(data) + 16, np.uint8)
    inside = np.zeros(len(data) + 1, bool)
    letters = _within(data | 32, ord("a"), ord("z"))
    inside[1:] = letters | _within(data, ord("0"), ord("9")) | _within(data, 0x80, 0xFE)
    inside[1:] |= data == ord("'")
    np.multiply(data, inside[1:].view(np.uint8), out=text[:-16])
    text[:-16] |= (letters | ~inside[1:]).view(np.uint8) * np.uint8(32)
    edges = (inside[1:] != inside[:-1]).nonzero()[0]
    return text, edges[::2].copy(), edges[1::2] - edges[::2]


def _within(data: Ints, low: int, high: int) -> Bools:
    return data - low <= high - low  # bytes wrap around
