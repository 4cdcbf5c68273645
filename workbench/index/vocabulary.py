"""Batches of text to term numbers, with Python run once per distinct word and not per token."""

import threading
from itertools import chain, repeat

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.arrays import Ints, offsets, ranges
from workbench.index.analysis import Analyzer

# No word spans ASCII punctuation, so it can be blanked, and ASCII lowered, ahead of the analyser.
_COARSE = bytes(
    byte if 0x80 <= byte < 0xFF or bytes([byte]).isalnum() or byte == ord("'") else ord(" ")
    for byte in range(256)
).lower()
_STOPPED, _UNSEEN = -1, -2


class Vocabulary:
    """Numbers terms in the order that they are met. Threads may share it."""

    def __init__(self, analyzer: Analyzer) -> None:
        self.numbers: dict[str, int] = {}
        self._analyzer = analyzer
        self._simple: dict[str, int] = {}  # pieces that give one term or none
        self._lock = threading.Lock()

    def encode(self, data: bytes, bounds: Ints) -> tuple[Ints, Ints]:
        """The term numbers of the UTF-8 texts between `bounds`, and which text each is from."""
        buffers = [None, pa.py_buffer(bounds), pa.py_buffer(data.translate(_COARSE))]
        texts = pa.Array.from_buffers(pa.large_string(), len(bounds) - 1, buffers)
        split = pc.ascii_split_whitespace(texts)
        pieces = pc.dictionary_encode(split.values)
        which = np.from_dlpack(pieces.indices)
        sizes = np.diff(np.from_dlpack(split.offsets))
        owners = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)

        with self._lock:
            simple, compound = self._analyse(pieces.dictionary.to_pylist())
        terms = simple.take(which)
        kept = terms >= 0
        if not compound:
            return terms[kept], owners[kept]
        counts = np.zeros(len(simple), np.int64)
        counts[list(compound)] = list(map(len, compound.values()))
        flat = np.fromiter(chain.from_iterable(compound.values()), np.int32)
        at = np.flatnonzero(terms == _UNSEEN)
        repeats = counts[which[at]]
        return (
            np.concatenate([terms[kept], flat[ranges(offsets(counts)[which[at]], repeats)]]),
            np.concatenate([owners[kept], np.repeat(owners[at], repeats)]),
        )

    def _analyse(self, pieces: list[str]) -> tuple[Ints, dict[int, list[int]]]:
        simple = np.fromiter(map(self._simple.get, pieces, repeat(_UNSEEN)), np.int32, len(pieces))
        compound = {}
        numbers, terms_of = self.numbers, self._analyzer.terms
        for at in np.flatnonzero(simple == _UNSEEN).tolist():
            terms = [numbers.setdefault(term, len(numbers)) for term in terms_of(pieces[at])]
            if len(terms) > 1:
                compound[at] = terms  # not remembered: in Chinese these are whole sentences
            else:
                simple[at] = self._simple[pieces[at]] = terms[0] if terms else _STOPPED
        return simple, compound
