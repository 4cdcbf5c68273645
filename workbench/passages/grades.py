"""What a query's judgments say of any passage or document, however the corpus is cut."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from workbench.judgments.model import Query
from workbench.passages.span import Span, is_nowhere

END = 2**40  # where a whole document ends, for want of its length

# A passage holds a stretch if it has this much of it, since chunkers differ over the very edges.
_HELD = 0.95
# Two texts overlap if they share this much of the shorter. However a stretch is cut, one of the
# pieces has that much.
_PART = 1 / 3


class Stretch(NamedTuple):
    """A graded text. A quote with no place of its own has a span for each occurrence."""

    target: str
    grade: float
    spans: tuple[Span, ...]


class Grade(NamedTuple):
    """The grade of a result, and the target of the judgment that it comes from."""

    value: float
    source: str
    inherited: bool = False  # whether the judgment may not be true of this very text


def span_of(result_id: str) -> Span:
    """The span of a passage, or of a whole document."""
    return Span.parse(result_id) or Span(result_id, 0, END)


def has_stretches(queries: Iterable[Query]) -> bool:
    """Whether any grade is on less than a whole document."""
    return any(Span.parse(target) for q in queries for target in q.grades if "#" in target)


def on_whole_passages(queries: Sequence[Query]) -> bool:
    """Whether, for many queries, the grades say which passage has the answer and not where."""

    def lacks_answer(query: Query) -> bool:
        relevant = [target for target, grade in query.grades.items() if grade > 0]
        return bool(relevant) and all(_is_passage(query, target) for target in relevant)

    return sum(map(lacks_answer, queries)) > len(queries) / 4


def _is_passage(query: Query, target: str) -> bool:
    details = query.details.get(target, {})
    return "anchor" in details and not details.get("marked")


def overlap(a: Span, b: Span) -> bool:
    return a.shared(b) >= _PART * min(a.length, b.length)


class QueryGrades:
    """One query's judgments, as they apply to results of any size."""

    def __init__(self, query: Query) -> None:
        self._query = query
        self.documents: dict[str, float] = {}  # the grades on whole documents
        self.stretches: dict[str, Stretch] = {}
        self.by_document: dict[str, list[tuple[Span, Stretch]]] = defaultdict(list)
        for target, grade in query.grades.items():
            span = Span.parse(target)
            if span is None:
                self.documents[target] = grade
                continue
            copies = map(span_of, query.details.get(target, {}).get("copies", ()))
            stretch = Stretch(target, grade, (span, *copies))
            self.stretches[target] = stretch
            for place in stretch.spans:
                self.by_document[place.doc_id].append((place, stretch))
        # Once the relevant text of a document is known, its grade says nothing of the rest.
        self.for_passages = {
            doc_id: grade
            for doc_id, grade in self.documents.items()
            if grade <= 0 or all(s.grade <= 0 for _, s in self.by_document.get(doc_id, ()))
        }

    def of(self, result_id: str) -> Grade | None:
        """The result's own grade, or else the best of those on its text, or else its document's."""
        if result_id in self._query.grades:
            return Grade(self._query.grades[result_id], result_id)
        span = span_of(result_id)
        if grades := self._on_text(span):
            return max(grades, key=lambda grade: (grade.value, not grade.inherited))
        if span.doc_id in self.for_passages:
            value = self.for_passages[span.doc_id]
            return Grade(value, span.doc_id, inherited=value > 0)
        return None

    def reached(self, result: Span) -> set[str]:
        """The targets of the stretches that a result has enough of to earn their grades."""
        near = self.by_document.get(result.doc_id, ())
        return {stretch.target for span, stretch in near if overlap(result, span)}

    def ranks(self, result_ids: Sequence[str]) -> dict[str, int]:
        """By target, the rank of the first result that has its text, or enough of it to count."""
        ranks: dict[str, int] = {}
        for rank, result_id in enumerate(result_ids, 1):
            span = span_of(result_id)
            if span.doc_id in self.documents:
                ranks.setdefault(span.doc_id, rank)
            for target in self.reached(span):
                ranks.setdefault(target, rank)
        return ranks

    def ideal(self, result_ids: Sequence[str]) -> tuple[list[Stretch], list[float]]:
        """What the best ranking of these results has: relevant stretches, and the other grades.

        The stretches are those that give a result its grade, and those that no result has. Of
        stretches that overlap, only one counts.
        """
        reached = set().union(*(self.reached(span_of(result_id)) for result_id in result_ids))
        grades = [g for g in map(self.of, result_ids) if g and g.source in self.stretches]
        grades.sort(key=lambda grade: (grade.inherited, -grade.value, grade.source))
        missed = [s for s in self.stretches.values() if s.target not in reached]
        missed.sort(key=lambda stretch: (-stretch.grade, stretch.target))
        earned: dict[str, Stretch] = {}
        others = []
        for stretch in [*(self.stretches[grade.source] for grade in grades), *missed]:
            if stretch.grade > 0 and earned.keys().isdisjoint(self.reached(stretch.spans[0])):
                earned[stretch.target] = stretch
            else:
                others.append(min(stretch.grade, 0))
        return list(earned.values()), others

    def relevant_text(self, documents: Sequence[tuple[Span, float]]) -> list[tuple[Span, float]]:
        """The stretches and these graded documents, as relevant pieces that do not overlap.

        A stretch that lies inside another was judged more closely, so it decides for its text.
        """
        by_document = defaultdict(list)
        stretches = [s for s in self.stretches.values() if not self._is_narrowed(s)]
        for span, grade in [*documents, *((s.spans[0], s.grade) for s in stretches)]:
            by_document[span.doc_id].append((span, grade))
        pieces = []
        for doc_id, graded in by_document.items():
            edges = sorted({edge for span, _ in graded for edge in (span.start, span.end)})
            for start, end in pairwise(edges):
                over = [(span, grade) for span, grade in graded if span.start <= start < span.end]
                closest = [g for span, g in over if not any(_inside(s, span) for s, _ in over)]
                if max(closest, default=0) > 0:
                    pieces.append((Span(doc_id, start, end), max(closest)))
        return pieces

    def _is_narrowed(self, stretch: Stretch) -> bool:
        """Whether a shorter stretch shows where in this one the answer is.

        A passage that was graded here is relevant for something in it, and not in every word as a
        quote is. Counting all of it would favour the size at which it was graded.
        """
        if stretch.grade <= 0 or not _is_passage(self._query, stretch.target):
            return False
        span = stretch.spans[0]
        others = (self.stretches[target] for target in self.reached(span))
        return any(o.grade >= stretch.grade and o.spans[0].length < span.length for o in others)

    def _on_text(self, result: Span) -> list[Grade]:
        near = self.by_document.get(result.doc_id, ())
        touched = [(span, stretch) for span, stretch in near if result.shared(span)]
        grades = []
        for span, stretch in touched:
            shared = result.shared(span)
            if shared >= _HELD * span.length:
                # A few lines that are not relevant say little of the page around them.
                doubtful = stretch.grade <= 0 and 2 * shared < result.length
                grades.append(Grade(stretch.grade, stretch.target, doubtful))
                continue
            shared -= sum(result.shared(other) for other, _ in touched if _inside(other, span))
            if shared >= _PART * min(span.length, result.length):
                # Every part of a text that is not relevant is not relevant either.
                sure = stretch.grade <= 0 and shared >= _HELD * result.length
                grades.append(Grade(stretch.grade, stretch.target, not sure))
        return grades


def _inside(inner: Span, outer: Span) -> bool:
    return inner != outer and outer.holds(inner)


def on_results(query: Query, result_ids: Iterable[str], *, inherited: bool = True) -> Query:
    """The query with a grade added for each of these results that takes one from another target.

    Without `inherited`, it has grades for just the results that need no judge. A chunk that the
    corpus lacks is one of those, since it earns nothing and has no text to show.
    """
    ungraded = [result_id for result_id in result_ids if result_id not in query.grades]
    if not any("#" in target for target in (*query.grades, *ungraded)):
        return query
    of = QueryGrades(query).of
    taken = ((result_id, of(result_id)) for result_id in ungraded)
    added = {i: grade.value for i, grade in taken if grade and (inherited or not grade.inherited)}
    if not inherited:
        added |= dict.fromkeys(filter(is_nowhere, ungraded), 0)
    return replace(query, grades={**query.grades, **added}) if added else query
