"""Which candidates have which relevant characters, for the measures that count them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.arrays import Bools, Floats, Ints, offsets, ranges
from workbench.errors import WorkbenchError
from workbench.evaluation.measuring.measures import Measure
from workbench.evaluation.measuring.span_formulas import RankedText
from workbench.passages.grades import END, QueryGrades
from workbench.passages.results import ResultSpans
from workbench.passages.span import Span
from workbench.ranking.collection import Collection

OpenCorpus = Callable[[], Collection | None]  # called only if a whole document's length is needed


@dataclass(frozen=True)
class RelevantText:
    """The relevant text of some queries, cut into pieces wherever a candidate starts or ends."""

    lengths: Ints  # by cell
    piece_rows: Ints
    piece_lengths: Ints
    piece_grades: Floats
    # Each pair of a cell and a piece that it has, with how far into the cell that is.
    cells: Ints
    pieces: Ints
    insets: Ints

    @classmethod
    def of(
        cls, rules: Sequence[QueryGrades], results: Sequence[ResultSpans], source: OpenCorpus
    ) -> "RelevantText":
        # All the relevant text is laid end to end, so that one number names any character of it.
        stretches = []
        held = []
        laid = 0
        first = 0
        lengths = []
        for row, (rule, own) in enumerate(zip(rules, results, strict=True)):
            for span, grade in _relevant(rule, source):
                for place, skipped in _places(span, rule):
                    for at in own.sharing(place):
                        result = own.span(at)
                        start = max(result.start, place.start)
                        low = laid + skipped + start - place.start
                        high = low + result.shared(place)
                        held.append((first + at, low, high, start - result.start))
                stretches.append((row, span.length, grade))
                laid += span.length
            lengths.append(_lengths(own, source))
            first += len(own.ids)

        rows, sizes, grades = np.array(stretches, float).reshape(-1, 3).T
        bounds = offsets(sizes.astype(np.int64))
        cells, lows, highs, insets = np.array(held, np.int64).reshape(-1, 4).T
        cuts = np.unique(np.concatenate([bounds, lows, highs]))
        stretch = bounds.searchsorted(cuts[:-1], "right") - 1
        first_piece = cuts.searchsorted(lows)
        counts = cuts.searchsorted(highs) - first_piece
        pieces = ranges(first_piece, counts)
        return cls(
            np.concatenate(lengths),
            rows.astype(np.int64)[stretch],
            np.diff(cuts),
            grades[stretch],
            cells.repeat(counts),
            pieces,
            cuts[pieces] + (insets - lows).repeat(counts),
        )

    def reading(
        self, order: Ints, rows: Ints, starts: Ints, grades: Floats, judged: Bools
    ) -> RankedText:
        """The text of these cells in this order. `starts` says where each query's start."""
        lengths = self.lengths.take(order)
        before = offsets(lengths)
        begins = before[:-1] - before.take(starts).take(rows)
        ranks = np.arange(1, len(order) + 1) - starts.take(rows)
        places = np.full(len(self.lengths), -1)
        places[order] = np.arange(len(order))
        at = places.take(self.cells)
        read = at >= 0
        piece_ranks = np.full(len(self.piece_rows), np.inf)
        piece_starts = np.full(len(self.piece_rows), np.inf)
        np.minimum.at(piece_ranks, self.pieces[read], ranks[at[read]].astype(float))
        inset = (begins[at[read]] + self.insets[read]).astype(float)
        np.minimum.at(piece_starts, self.pieces[read], inset)
        return RankedText(
            len(starts) - 1,
            rows,
            ranks,
            begins,
            lengths,
            grades.take(order),
            judged.take(order),
            self.piece_rows,
            piece_ranks,
            piece_starts,
            self.piece_lengths,
            self.piece_grades,
        )

    def most_read(self, measures: Sequence[Measure], starts: Ints) -> Ints:
        """How many of each query's results the span measures can read, in any order of them."""
        most = np.zeros(len(starts) - 1, np.int64)
        totals = [np.sort(lengths).cumsum() for lengths in np.split(self.lengths, starts[1:-1])]
        for measure in measures:
            if measure.chars:
                to_fill = np.array([total.searchsorted(measure.chars) + 1 for total in totals])
                most = np.maximum(most, np.minimum(to_fill, measure.depth))
            elif measure.counts_text:
                most = np.maximum(most, measure.depth)
        return most

    def only(self, cells: Ints, numbers: Ints) -> "RelevantText":
        """With these cells alone. `numbers` has each old cell's new number, or -1."""
        kept = numbers[self.cells] >= 0
        return replace(
            self,
            lengths=self.lengths[cells],
            cells=numbers[self.cells[kept]],
            pieces=self.pieces[kept],
            insets=self.insets[kept],
        )


def _relevant(rule: QueryGrades, source: OpenCorpus) -> list[tuple[Span, float]]:
    """All of a relevant document is relevant, until a stretch says which part is."""
    whole = {doc_id: grade for doc_id, grade in rule.for_passages.items() if grade > 0}
    lengths = zip(whole, _document_lengths(list(whole), source), strict=True)
    spans = [(Span(doc_id, 0, length), whole[doc_id]) for doc_id, length in lengths if length]
    return rule.relevant_text(spans)


def _places(span: Span, rule: QueryGrades) -> Iterator[tuple[Span, int]]:
    """Where some relevant text can be read, each with how much of the text's start it lacks."""
    yield span, 0
    for stretch in rule.stretches.values():
        original, *copies = stretch.spans
        start = max(span.start, original.start)
        for copy in copies if span.shared(original) else ():
            at = copy.start + start - original.start
            if (end := min(at + span.shared(original), copy.end)) > at:
                yield Span(copy.doc_id, at, end), start - span.start


def _lengths(results: ResultSpans, source: OpenCorpus) -> Ints:
    starts, ends = results.offsets.T
    lengths: Ints = ends - starts
    whole = np.flatnonzero(ends == END)
    lengths[whole] = _document_lengths([results.ids[at] for at in whole.tolist()], source)
    return lengths


def _document_lengths(doc_ids: Sequence[str], source: OpenCorpus) -> list[int]:
    if not doc_ids:
        return []
    if not (collection := source()):
        raise WorkbenchError(
            f"the span measures need the length of the document {doc_ids[0]!r}. "
            "Name the corpus in --corpus."
        )
    return collection.lengths(doc_ids)
