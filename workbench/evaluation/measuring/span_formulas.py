"""Measures that count characters, so that results of different sizes can be compared."""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Bools, Floats, Ints
from workbench.evaluation.measuring.formulas import ratio


@dataclass(frozen=True)
class RankedText:
    """The results of some queries as text that is read in order, and the relevant text in it.

    The relevant text is in pieces, each of which any result has either whole or not at all.
    """

    queries: int
    # By result:
    rows: Ints  # the query's number
    ranks: Ints  # from 1
    starts: Ints  # the characters that are read before it
    lengths: Ints
    grades: Floats  # NaN where unjudged
    judged: Bools  # whether it has a grade that is not merely inherited
    # By piece of relevant text:
    piece_rows: Ints
    piece_ranks: Floats  # of the first result that has it, or infinity
    piece_starts: Floats  # the characters that are read before it, or infinity
    piece_lengths: Ints
    piece_grades: Floats

    def read(self, k: int | None, chars: float | None, counted: Bools | bool = True) -> Floats:
        """The characters in the top `k` results, or in the first `chars`."""
        lengths = _within(self.ranks, self.starts, self.lengths, k, chars)
        return self._total(self.rows, lengths * counted)

    def found(self, k: int | None, chars: float | None, rel: float) -> Floats:
        """The relevant characters among those. Each counts once, however often it is read."""
        lengths = _within(self.piece_ranks, self.piece_starts, self.piece_lengths, k, chars)
        return self._total(self.piece_rows, lengths * (self.piece_grades >= rel))

    def relevant(self, rel: float) -> Floats:
        return self._total(self.piece_rows, self.piece_lengths * (self.piece_grades >= rel))

    def _total(self, rows: Ints, values: Floats | Ints) -> Floats:
        return np.bincount(rows, values, self.queries).astype(float)


def span_recall(
    text: RankedText, k: int | None, chars: float | None = None, rel: float = 1
) -> Floats:
    return ratio(text.found(k, chars, rel), text.relevant(rel))


def span_precision(
    text: RankedText, k: int | None, chars: float | None = None, rel: float = 1
) -> Floats:
    return ratio(text.found(k, chars, rel), text.read(k, chars))


def span_iou(text: RankedText, k: int | None, chars: float | None = None, rel: float = 1) -> Floats:
    found = text.found(k, chars, rel)
    missed = text.relevant(rel) - found
    return ratio(found, text.read(k, chars) + missed)


def span_success(
    text: RankedText, k: int | None, chars: float | None = None, rel: float = 1
) -> Floats:
    """1 if a relevant result is read, or the share of it that is. Its size does not count."""
    read = _within(text.ranks, text.starts, text.lengths, k, chars)
    most = np.zeros(text.queries)
    np.maximum.at(most, text.rows, ratio(read, text.lengths) * (text.grades >= rel))
    return most


def span_judged(text: RankedText, k: int | None, chars: float | None = None) -> Floats:
    return ratio(text.read(k, chars, text.judged), text.read(k, chars))


def span_unjudged(text: RankedText, k: int | None, chars: float | None = None) -> Floats:
    return ratio(text.read(k, chars, ~text.judged), text.read(k, chars))


def _within(
    ranks: Ints | Floats, starts: Ints | Floats, lengths: Ints, k: int | None, chars: float | None
) -> Floats:
    """How much of each text is read."""
    read = np.clip(chars - starts, 0, lengths) if chars else lengths
    return np.where(ranks <= k, read, 0.0) if k else read.astype(float)
