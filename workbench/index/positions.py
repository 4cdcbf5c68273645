"""Where each term occurs, which phrases need, and the words that the terms came from.

A position counts tokens from the start of the corpus. One is left out after each field of each
document, so that no phrase runs from one field into the next.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from typing import BinaryIO

import numpy as np

from workbench.arrays import Ints, changes, offsets
from workbench.errors import WorkbenchError
from workbench.index.analysis import Analyzer
from workbench.index.arrayfile import ArrayFile, ArrayWriter
from workbench.index.store import Block
from workbench.index.strings import Strings
from workbench.progress import Progress

MAX_POSITIONS = 2**31 - 1


class Positions:
    """Finds terms that stand side by side, in the fields of one index."""

    def __init__(self, file: ArrayFile) -> None:
        header, self._arrays = file
        self._fields: int = header["fields"]
        self._terms = Strings(self._arrays, "terms")
        self._starts = self._arrays["starts"]
        self._positions = self._arrays["positions"]
        self._cell_starts = self._arrays["cell_starts"]  # by document and field

    @cached_property
    def words(self) -> list[str]:
        """The distinct words, with accents folded as in the terms, shortest first."""
        words: list[str] = self._arrays["words"].tobytes().decode().split("\n")
        return words

    def phrase(self, terms: Sequence[str]) -> Ints:
        """The positions at which the terms follow one another, ascending."""
        numbers = self._terms.find(terms)
        if -1 in numbers:
            return self._positions[:0]
        lists = [self._positions[self._starts[n] : self._starts[n + 1]] for n in numbers]
        rarest, *others = sorted(range(len(terms)), key=lambda offset: len(lists[offset]))
        found: Ints = lists[rarest] - rarest
        for offset in others:
            sought = found + offset
            places = lists[offset].searchsorted(sought)
            found = found[lists[offset].take(places, mode="clip") == sought]
        return found

    def postings(self, positions: Ints) -> tuple[Ints, Ints]:
        """The documents of ascending positions, and their count by field and document."""
        cells = self._cell_starts.searchsorted(positions, side="right") - 1
        docs, fields = np.divmod(cells, self._fields)
        is_new = changes(docs)
        docs = docs[is_new].astype(np.int32)
        places = fields * len(docs) + is_new.cumsum() - 1
        tf = np.bincount(places, minlength=self._fields * len(docs))
        tf = tf.astype(np.min_scalar_type(tf.max(initial=0)))
        return docs, tf.reshape(self._fields, len(docs))


def write_positions(
    blocks: Iterable[tuple[Block, float]],
    fields: Sequence[str],
    analyzer: Analyzer,
    file: BinaryIO,
    scratch: BinaryIO,
    progress: Progress,
) -> None:
    """This inverts the text as an index does, with each position in the place of a document."""
    from workbench.index.build import READING
    from workbench.index.segments import Segment, Segments, invert
    from workbench.index.vocabulary import Vocabulary
    from workbench.threads import in_threads

    def inverted(vocabulary: Vocabulary, item: tuple[Block, float]) -> tuple[Segment, Ints, float]:
        block, done = item
        terms, cells = vocabulary.encode(block, in_order=True)
        positions = np.arange(len(terms)) + cells
        room = np.bincount(cells, minlength=block.sizes.size) + 1
        return invert(terms, positions, np.zeros_like(positions), 1), room, done

    vocabulary = Vocabulary(analyzer, keep_words=True)
    segments = Segments(scratch)
    writer = ArrayWriter(file)
    writer.reserve("cell_starts", np.int32)
    end = 0
    for segment, room, done in in_threads(partial(inverted, vocabulary), blocks):
        segments.add(segment, end)
        bounds = offsets(room) + end
        end = int(bounds[-1])
        if end > MAX_POSITIONS:
            raise WorkbenchError(
                f"the corpus has over {MAX_POSITIONS:,} words, which is too many for phrases."
            )
        writer.extend("cell_starts", bounds[:-1])
        progress(done * READING)

    vocabulary.terms.write(writer, "terms")
    words = sorted(sorted(set(map(analyzer.folded, vocabulary.words))), key=len)
    writer.add("words", np.frombuffer("\n".join(words).encode(), np.uint8))
    starts = offsets(segments.df)
    writer.add("starts", starts)
    writer.reserve("positions", np.int32)
    for first, positions, _ in segments.merge(0, np.uint8):
        writer.extend("positions", positions)
        progress(READING + (1 - READING) * ((first + len(positions)) / int(starts[-1])))
    writer.finish({"fields": len(fields)})
