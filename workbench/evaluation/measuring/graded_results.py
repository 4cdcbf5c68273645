"""The step from judgments to grades on the results that a system returns, whatever their size.

`passages.grades` has the rules for one result. Here they are applied to all the candidates of some
queries, once, as arrays from which any order of those candidates is measured quickly.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from workbench.arrays import Bools, Floats, Ints, offsets
from workbench.evaluation.measuring.judged_ranks import JudgedRanks
from workbench.evaluation.measuring.measures import DEPTH, Measure
from workbench.evaluation.measuring.relevant_text import OpenCorpus, RelevantText
from workbench.judgments.model import Query
from workbench.passages.grades import QueryGrades, has_stretches
from workbench.passages.results import ResultSpans
from workbench.passages.span import Span
from workbench.ranking.collection import Collection


def by_id(queries: Sequence[Query], measures: Sequence[Measure], passages: bool) -> bool:
    """Whether a result's grade is simply the one under its id, so that none of this is needed."""
    return not (passages or any(m.counts_text for m in measures) or has_stretches(queries))


def depth_to_read(queries: Sequence[Query], measures: Sequence[Measure], passages: bool) -> int:
    """How many results are measured. It takes many passages to rank a few documents."""
    depth = max(measure.depth for measure in measures)
    on_documents = (Span.parse(target) is None for query in queries for target in query.grades)
    return max(depth, DEPTH) if passages and any(on_documents) else depth


@dataclass(frozen=True)
class GradedResults:
    """The candidates of some queries with their grades. Each candidate is a cell of the arrays."""

    rows: Ints  # by cell, its query's number
    grades: Floats  # NaN where unjudged
    inherited: Bools  # whether its grade comes from a stretch that it shares only in part
    on_stretch: Bools  # whether it has a relevant stretch's grade, which is earned only once
    # The passages of a document share a number if only the best of them counts.
    documents: Ints
    # Each pair of a cell and a relevant stretch that it can earn.
    earning_cells: Ints
    earning_stretches: Ints
    stretch_grades: Floats
    ideal: JudgedRanks
    text: RelevantText | None
    measures: Sequence[Measure]

    @classmethod
    def of(
        cls,
        queries: Sequence[Query],
        result_ids: Sequence[str],
        starts: Ints,
        measures: Sequence[Measure],
        *,
        passages: bool,
        source: OpenCorpus,
        ranked: Collection | None = None,
    ) -> "GradedResults":
        """Query i has the results `starts[i]:starts[i + 1]`.

        `source` has the whole documents. `ranked` has all that could be returned, if that is known.
        """
        rules = [QueryGrades(query) for query in queries]
        results = [
            ResultSpans(result_ids[start:end], all_passages=bool(ranked and ranked.has_passages))
            for start, end in pairwise(starts.tolist())
        ]
        parts = [
            _QueryGrades(rule, own, passages, ranked)
            for rule, own in zip(rules, results, strict=True)
        ]
        # Each query has numbered its cells and its stretches from 0.
        first_stretches = offsets(np.array([len(part.stretch_grades) for part in parts]))
        earning = [
            (starts[row] + cell, first_stretches[row] + stretch)
            for row, part in enumerate(parts)
            for cell, stretch in part.earning
        ]
        earning_cells, earning_stretches = np.array(earning, np.int64).reshape(-1, 2).T
        documents = [part.documents + 2 * starts[row] for row, part in enumerate(parts)]
        ideal_rows = np.arange(len(parts)).repeat([len(part.ideal) for part in parts])
        ideal_grades = np.array([grade for part in parts for grade in part.ideal], float)
        counts_text = any(measure.counts_text for measure in measures)
        return cls(
            np.arange(len(queries)).repeat(np.diff(starts)),
            np.concatenate([part.grades for part in parts]),
            np.concatenate([part.inherited for part in parts]),
            np.concatenate([part.on_stretch for part in parts]),
            _renumbered(np.concatenate(documents)),
            earning_cells,
            earning_stretches,
            np.array([grade for part in parts for grade in part.stretch_grades], float),
            JudgedRanks.best_order(ideal_rows, ideal_grades, len(queries)),
            RelevantText.of(rules, results, source) if counts_text else None,
            measures,
        )

    def judged_ranks(self, order: Ints, starts: Ints, depth: int) -> JudgedRanks:
        """`order` has each query's cells, best first, from its entry in `starts` on."""
        rows = self.rows.take(order)
        sizes = np.diff(starts)
        if sizes.max(initial=0) > depth:
            read = np.arange(len(order)) - starts.take(rows) < depth
            order = order[read]
            rows = rows[read]
            starts = offsets(np.minimum(sizes, depth))
        by_text = {}
        if self.text:
            judged_itself = ~(np.isnan(self.grades) | self.inherited)
            reading = self.text.reading(order, rows, starts, self.grades, judged_itself)
            by_text = {m.name: m.of_text(reading) for m in self.measures if m.counts_text}

        grades = self._earned(order)
        counted = self._first_of_each_document(order)
        if counted is not None:
            grades = grades.take(counted)
            rows = rows.take(counted)
            starts = counted.searchsorted(starts)
        judged = np.flatnonzero(~np.isnan(grades))
        rows = rows.take(judged)
        ranks = judged + 1 - starts.take(rows)
        return JudgedRanks(rows, ranks, grades.take(judged), np.diff(starts), self.ideal, by_text)

    def most_read(self, starts: Ints) -> Ints:
        """How many of each query's results the measures can read, in any order of them."""
        depth = max((m.depth for m in self.measures if not m.counts_text), default=0)
        most = np.full(len(starts) - 1, depth)
        if depth and self._merges:
            # At worst, all the passages of the largest documents come first.
            for row, documents in enumerate(np.split(self.documents, starts[1:-1])):
                sizes = np.sort(np.unique(documents, return_counts=True)[1])[::-1]
                most[row] = sizes[: depth - 1].sum() + 1
        return np.maximum(most, self.text.most_read(self.measures, starts)) if self.text else most

    def only(self, cells: Ints) -> "GradedResults":
        """These cells, which must be in order, under new numbers."""
        numbers = np.full(len(self.rows), -1)
        numbers[cells] = np.arange(len(cells))
        earning = numbers[self.earning_cells] >= 0
        return replace(
            self,
            rows=self.rows[cells],
            grades=self.grades[cells],
            inherited=self.inherited[cells],
            on_stretch=self.on_stretch[cells],
            documents=_renumbered(self.documents[cells]),
            earning_cells=numbers[self.earning_cells[earning]],
            earning_stretches=self.earning_stretches[earning],
            text=self.text and self.text.only(cells, numbers),
        )

    def sizes(self) -> Ints:
        """How many results each query has, with those that share a document counted once."""
        firsts = np.unique(self.documents, return_index=True)[1]
        return np.bincount(self.rows[firsts], minlength=len(self.ideal.retrieved))

    @cached_property
    def _merges(self) -> bool:
        """Whether any two results count as one."""
        return int(self.documents.max(initial=-1)) + 1 < len(self.documents)

    def _earned(self, order: Ints) -> Floats:
        """Each result's grade, which is 0 if results above it have all its relevant text."""
        grades = self.grades.take(order)
        on_stretch = np.flatnonzero(self.on_stretch.take(order))
        if len(on_stretch):
            places = np.full(len(self.rows), len(order))
            places[order.take(on_stretch)] = on_stretch
            first = np.full(len(self.stretch_grades), len(order))
            np.minimum.at(first, self.earning_stretches, places[self.earning_cells])
            new = np.zeros(len(order) + 1)
            np.maximum.at(new, first, self.stretch_grades)
            grades[on_stretch] = np.minimum(grades[on_stretch], new[on_stretch])
        return grades

    def _first_of_each_document(self, order: Ints) -> Ints | None:
        """The places in `order` that count, or None if all do."""
        if not self._merges:
            return None
        places = np.arange(len(order))
        documents = self.documents.take(order)
        first = np.full(len(self.documents), len(order))
        np.minimum.at(first, documents, places)
        return np.flatnonzero(first.take(documents) == places)


class _QueryGrades:
    """One query's part of `GradedResults`: first from whole documents, and then from stretches."""

    def __init__(
        self, rule: QueryGrades, results: ResultSpans, passages: bool, ranked: Collection | None
    ) -> None:
        size = len(results.ids)
        whole = rule.for_passages if passages else rule.documents
        self.grades = np.full(size, np.nan)
        self.inherited = np.zeros(size, bool)
        self.on_stretch = np.zeros(size, bool)
        self.documents = np.arange(size)
        self.earning: list[tuple[int, int]] = []
        if whole:
            self.grades[:] = [whole.get(doc_id, np.nan) for doc_id in results.doc_ids]
        if whole and passages:
            # Beside graded stretches, an unjudged passage stands for itself and not its document.
            merged = ~np.isnan(self.grades) if rule.stretches else True
            self.documents = np.where(merged, results.firsts, self.documents)

        places = [span for stretch in rule.stretches.values() for span in stretch.spans]
        touched = sorted({cell for span in places for cell in results.sharing(span)})
        possible = {results.ids[cell] for cell in touched}
        for span in places:
            possible.update(_possible_results(span, passages, ranked))
        stretches, other_grades = rule.ideal(sorted(possible))
        self.stretch_grades = [stretch.grade for stretch in stretches]
        self.ideal = [*self.stretch_grades, *other_grades, *whole.values()]
        numbers = {stretch.target: number for number, stretch in enumerate(stretches)}
        for cell in touched:
            grade = rule.of(results.ids[cell])
            if not (grade and grade.source in rule.stretches):
                continue
            self.grades[cell] = grade.value
            self.inherited[cell] = grade.inherited
            self.documents[cell] = size + cell  # a number that no other result has
            if grade.value > 0:
                self.on_stretch[cell] = True
                reached = rule.reached(results.span(cell)) & numbers.keys()
                self.earning += [(cell, numbers[target]) for target in reached]


def _possible_results(span: Span, passages: bool, ranked: Collection | None) -> list[str]:
    """The results that could hold a stretch, and so belong in the ideal ranking."""
    if not passages:
        return [span.doc_id]
    return ranked.passages_over(span) if ranked else []


def _renumbered(numbers: Ints) -> Ints:
    """The same groups, numbered from 0 with no gaps."""
    used = np.zeros(int(numbers.max(initial=-1)) + 1, bool)
    used[numbers] = True
    renumbered: Ints = (used.cumsum() - 1).take(numbers)
    return renumbered
