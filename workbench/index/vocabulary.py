"""Blocks of text to term numbers, with Python run once per distinct word and not per token.

Text is cut into pieces at ASCII spaces and punctuation, which no word spans. A piece of up to 15
bytes is its own key in a hash table that numpy can search. Longer pieces, and those that are not
in the table yet, go through a dictionary and the analyser.
"""

import threading
from collections.abc import Iterable
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from workbench.arrays import Bools, Ints, offsets, ranges
from workbench.index import grams
from workbench.index.analysis import Analyzer
from workbench.index.store import Block
from workbench.index.strings import StringsWriter
from workbench.index.words import CONNECTORS, SUFFIXES

CHUNK = 1_000_000  # bytes; a chunk's arrays stay in the processor's cache
SLOT_BITS = 23
CJK_SHARE = 0.002  # of a chunk's bytes must start a CJK character for `grams` to be worth it

_KEY_BYTES = 16
_KEY = np.dtype(f"V{_KEY_BYTES}")
# By a piece's length, the mask that keeps so many bytes of a key.
_MASKS = (np.tri(_KEY_BYTES + 1, _KEY_BYTES, -1, np.uint8) * 255).view(_KEY).ravel()
_MULTIPLIERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F], np.uint64)  # of the hash
_NO_TERM = -1
_SEVERAL_TERMS = -2


class Tokens(NamedTuple):
    """The occurrences of terms in a block. A cell is one field of one document."""

    terms: Ints
    cells: Ints


class Vocabulary:
    """Numbers terms in the order that they are met. Threads may share it."""

    def __init__(self, analyzer: Analyzer, *, keep_words: bool = False) -> None:
        self.terms = StringsWriter()
        self.size = 0
        self.words: set[str] = set()  # those that gave a term, if they are kept
        self._analyzer = analyzer
        self._keep_words = keep_words
        self._lock = threading.Lock()
        self._term_numbers = {"": _NO_TERM}
        self._piece_numbers: dict[bytes, int] = {}  # of the pieces that give one term or none
        self._table = _PieceTable()
        self._grams = grams.GramTable(self._number_grams)

    def encode(self, block: Block, *, in_order: bool = False) -> Tokens:
        """The block's tokens. They are in the text's order only if that is asked for."""
        data = np.frombuffer(block.text, np.uint8)
        bounds = offsets(block.sizes.ravel())
        cuts = {*bounds.searchsorted(range(0, len(data), CHUNK)).tolist(), len(bounds) - 1}
        terms: list[Ints] = [np.zeros(0, np.int32)]
        cells = [np.zeros(0, np.int32)]
        for first, end in pairwise(sorted(cuts)):
            found = self._encode_chunk(data[bounds[first] : bounds[end]])
            if in_order:
                numbers, places = map(np.concatenate, zip(*found, strict=True))
                order = places.argsort(kind="stable")
                found = [(numbers.take(order), places.take(order))]
            for numbers, places in found:
                counts = np.diff(places.searchsorted(bounds[first : end + 1] - bounds[first]))
                kept = np.flatnonzero(numbers >= 0)
                terms.append(numbers.take(kept))
                cells.append(np.arange(first, end, dtype=np.int32).repeat(counts).take(kept))
        return Tokens(np.concatenate(terms), np.concatenate(cells))

    def _encode_chunk(self, data: Ints) -> list[tuple[Ints, Ints]]:
        """Pairs of term numbers and their ascending byte offsets. Negative numbers are no terms."""
        found = []
        if np.count_nonzero(_within(data, 0xE3, 0xED)) > CJK_SHARE * len(data):
            keys, places, data = grams.extract(data)
            distinct, inverse = np.unique(keys, return_inverse=True)
            with self._lock:
                found.append((self._grams.numbers(distinct).take(inverse), places))

        text, starts, sizes = _cut(data, self._analyzer)
        keys = _keys(text, starts, sizes)
        numbers, missed = self._table.find(keys)
        pieces = text.take(ranges(starts[missed], sizes[missed] + 1)).tobytes().split()
        with self._lock:
            several = self._analyse(set(pieces).difference(self._piece_numbers))
            numbers[missed] = [self._piece_numbers.get(piece, _SEVERAL_TERMS) for piece in pieces]
            new = missed[(sizes[missed] < _KEY_BYTES) & (numbers[missed] != _SEVERAL_TERMS)]
            self._table.add(keys[new], numbers[new])
        found.append((numbers, starts))

        if several:
            lists = [several[piece] for piece in pieces if piece in several]
            places = starts[missed[numbers[missed] == _SEVERAL_TERMS]]
            numbers = np.fromiter(chain.from_iterable(lists), np.int32)
            found.append((numbers, places.repeat(list(map(len, lists)))))
        return found

    def _analyse(self, pieces: set[bytes]) -> dict[bytes, list[int]]:
        """Remember the pieces that give one term or none, and return the terms of the others.

        Those are not remembered, because in Thai they are whole sentences.
        """
        plain = list(filter(bytes.isalnum, pieces)) if self._analyzer.lowers_ascii else []
        self._piece_numbers.update(zip(plain, self._number(map(bytes.decode, plain)), strict=True))

        words = {piece: self._analyzer.words(piece.decode()) for piece in pieces.difference(plain)}
        distinct = list(set(chain.from_iterable(words.values())))
        word_numbers = dict(zip(distinct, self._number(distinct), strict=True))
        several = {}
        for piece, own_words in words.items():
            if len(own_words) > 1:
                several[piece] = list(map(word_numbers.__getitem__, own_words))
            else:
                self._piece_numbers[piece] = word_numbers[own_words[0]] if own_words else _NO_TERM
        return several

    def _number(self, words: Iterable[str]) -> list[int]:
        """The number of each word's term."""
        words = list(words)
        terms = list(map(self._analyzer.term, words))
        if self._keep_words:
            self.words.update(word for word, term in zip(words, terms, strict=True) if term)
        new = set(terms).difference(self._term_numbers)
        # A gram must get the same number here as it does from `grams.extract`.
        common = [term for term in new if not term.isascii() and grams.is_common_gram(term)]
        if common:
            distinct, inverse = np.unique(grams.keys_of(common), return_inverse=True)
            numbers = self._grams.numbers(distinct).take(inverse).tolist()
            self._term_numbers.update(zip(common, numbers, strict=True))
        others = list(new.difference(common))
        self._term_numbers.update(
            zip(others, range(self.size, self.size + len(others)), strict=True)
        )
        self.terms.extend(others)
        self.size += len(others)
        return list(map(self._term_numbers.__getitem__, terms))

    def _number_grams(self, keys: Ints) -> Ints:
        self.terms.extend_encoded(grams.encoded(keys))
        self.size += len(keys)
        return np.arange(self.size - len(keys), self.size)


class _PieceTable:
    """A hash table from short pieces to term numbers. The first piece to reach a slot keeps it."""

    def __init__(self) -> None:
        self._slots = np.zeros(1 << SLOT_BITS, np.int32)  # each names a row, or 0 for none
        self._keys = np.zeros(len(self._slots) + 1, _KEY)
        self._numbers = np.zeros(len(self._slots) + 1, np.int32)
        self._rows = 1

    def find(self, keys: Ints) -> tuple[Ints, Ints]:
        """Each key's number, and the places of the keys for which that number is not valid."""
        rows = self._slots.take(_slots_of(keys)).astype(np.intp)
        halves_differ = self._keys.take(rows).view(np.uint64) != keys.view(np.uint64)
        return self._numbers.take(rows), np.flatnonzero(halves_differ.view(np.uint16) != 0)

    def add(self, keys: Ints, numbers: Ints) -> None:
        slots, first = np.unique(_slots_of(keys), return_index=True)
        free = self._slots[slots] == 0
        rows = np.arange(self._rows, self._rows + free.sum())
        self._keys[rows] = keys[first[free]]
        self._numbers[rows] = numbers[first[free]]
        self._slots[slots[free]] = rows  # last, because other threads read without the lock
        self._rows += len(rows)


def _slots_of(keys: Ints) -> Ints:
    halves = keys.view(np.uint64)
    hashes = halves[::2] * _MULTIPLIERS[0] + halves[1::2] * _MULTIPLIERS[1]
    slots: Ints = (hashes >> 64 - SLOT_BITS).view(np.int64)
    return slots


def _keys(text: Ints, starts: Ints, sizes: Ints) -> Ints:
    """The first bytes of each piece, padded with zeros."""
    windows = np.ndarray(len(text) - _KEY_BYTES + 1, _KEY, text.data, strides=1)
    keys: Ints = windows[starts]
    halves = keys.view(np.uint64)
    halves &= _MASKS.take(sizes, mode="clip").view(np.uint64)
    return keys


def _cut(data: Ints, analyzer: Analyzer) -> tuple[Ints, Ints, Ints]:
    """The text with spaces between its pieces, and where each piece starts and how long it is."""
    letters = _within(data | 32, ord("a"), ord("z"))
    inside = letters | _within(data, ord("0"), ord("9")) | _within(data, 0x80, 0xFE)
    for mark in "'" + (CONNECTORS + SUFFIXES if analyzer.split_identifiers else ""):
        inside |= data == ord(mark)
    text = np.zeros(len(data) + _KEY_BYTES, np.uint8)  # so that the last key can be read
    np.multiply(data, inside.view(np.uint8), out=text[: len(data)])
    # Setting this bit makes a space of a zero, and puts a letter in lower case.
    changed = letters | ~inside if analyzer.lowers_ascii else ~inside
    text[: len(data)] |= changed.view(np.uint8) * np.uint8(32)
    edges = np.flatnonzero(np.diff(inside, prepend=False))
    starts = edges[::2].copy()
    return text, starts, edges[1::2] - starts


def _within(data: Ints, low: int, high: int) -> Bools:
    return data - low <= high - low  # bytes below `low` wrap around to large values
