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
from workbench.evaluation.measuring.relevant_text import Corpus, RelevantText
from workbench.judgments.model import Query
from workbench.passages.grades import Grades, has_stretches
from workbench.passages.results import Results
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
        source: Corpus,
        ranked: Collection | None = None,
    ) -> "GradedResults":
        """Query i has the results `starts[i]:starts[i + 1]`.

        `source` has the whole documents. `ranked` has all that could be returned, if that is known.
        """
        rules = [Grades(query) for query in queries]
        results = [
            Results(result_ids[start:end], all_passages=bool(ranked and ranked.has_passages))
            for start, end in pairwise(starts.tolist())
        ]
        grades = np.full(len(result_ids), np.nan)
        inherited = np.zeros(len(result_ids), bool)
        on_stretch = np.zeros(len(result_ids), bool)
        documents = np.arange(len(result_ids))
        earning = []
        stretch_grades: list[float] = []
        ideal = []
        for rule, own, first in zip(rules, results, starts.tolist(), strict=False):
            cells = slice(first, first + len(own.ids))
            whole = rule.for_passages if passages else rule.documents
            if whole:
                grades[cells] = [whole.get(doc_id, np.nan) for doc_id in own.doc_ids]
            if whole and passages:
                merged = ~np.isnan(grades[cells]) if rule.stretches else True
                documents[cells] = np.where(merged, first + own.firsts, documents[cells])

            places = [span for stretch in rule.stretches.values() for span in stretch.spans]
            touched = sorted({at for span in places for at in own.sharing(span)})
            possible = {own.ids[at] for at in touched}
            for span in places:
                possible.update(_possible_results(span, passages, ranked))
            answers, others = rule.ideal(sorted(possible))
            numbers = {s.target: number for number, s in enumerate(answers, len(stretch_grades))}
            for at in touched:
                grade = rule.of(own.ids[at])
                if grade and grade.source in rule.stretches:
                    grades[first + at] = grade.value
                    documents[first + at] = first + at + len(result_ids)
                    inherited[first + at] = grade.inherited
                    on_stretch[first + at] = grade.value > 0
                if on_stretch[first + at]:
                    reached = rule.reached(own.span(at)) & numbers.keys()
                    earning += [(first + at, numbers[target]) for target in reached]
            stretch_grades += [answer.grade for answer in answers]
            ideal.append([*(answer.grade for answer in answers), *others, *whole.values()])

        ideal_rows = np.arange(len(queries)).repeat([len(row) for row in ideal])
        ideal_grades = np.array([grade for row in ideal for grade in row], float)
        counts_text = any(measure.counts_text for measure in measures)
        earning_cells, earning_stretches = np.array(earning, np.int64).reshape(-1, 2).T
        return cls(
            np.arange(len(queries)).repeat(np.diff(starts)),
            grades,
            inherited,
            on_stretch,
            _renumbered(documents),
            earning_cells,
            earning_stretches,
            np.array(stretch_grades, float),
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
