"""The user's queries and grades, with undo."""

import getpass
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from workbench.errors import WorkbenchError
from workbench.evaluation.auditing.audit import Audit, TextChanges
from workbench.judgments.change import Change, same_query
from workbench.judgments.journal import LostGrade
from workbench.judgments.merge import is_unsettled
from workbench.judgments.model import Judgment, Judgments, Query, new_query_id, query_key
from workbench.judgments.scale import scale_of
from workbench.passages.grades import QueryGrades
from workbench.passages.span import Span
from workbench.project import Project
from workbench.ranking.document import Document
from workbench.text import count

_key = lru_cache(maxsize=200_000)(query_key)


class Step(NamedTuple):
    """What one key did, and to which document. It is undone as a whole."""

    changes: Sequence[Change]
    doc_id: str | None = None


@dataclass(frozen=True, eq=False)
class Listing:
    """The queries as they are shown and measured, with each grade under its text's present id."""

    judgments: Judgments  # the saved ones
    by_id: dict[str, Query]  # those, then the ones that are still to be worked through

    @cached_property
    def judged(self) -> list[Query]:
        return [query for query in self.by_id.values() if query.grades]

    @cached_property
    def by_key(self) -> dict[str, Query]:
        return {_key(query.text): query for query in reversed(self.by_id.values())}


class Grading:
    """One judge at work on one judgments file."""

    def __init__(self, project: Project) -> None:
        self._files = project.judgments
        self.judge = self._files.judge or _login()
        self.store = self._files.open_store(self.judge)
        self.scale = self._files.scale or scale_of(self.store.judgments)
        self._listed = self._files.queries_to_judge()
        self._texts = TextChanges()
        self._listing = Listing(Judgments(), {})
        self._listing_of: Judgments | None = None
        self._shown: dict[str, tuple[Query, Query]] = {}  # each query as stored and as listed
        self._rules: tuple[Query, QueryGrades] | None = None
        self._done: list[Step] = []
        self._undone: list[Step] = []
        self._asked: tuple[str, str, float | None] | None = None

    @property
    def listing(self) -> Listing:
        stored = self.store.judgments
        if stored is not self._listing_of:
            saved = {key: self._as_shown(query) for key, query in stored.queries.items()}
            texts = {_key(query.text) for query in saved.values()} if self._listed else set()
            to_do = {
                key: query
                for key, query in self._listed.items()
                if key not in saved and _key(query.text) not in texts
            }
            # The file orders queries by id. One that has just been graded must keep its place.
            in_order = {key: saved[key] for key in self._listed if key in saved}
            self._listing = Listing(replace(stored, queries=saved), in_order | saved | to_do)
            self._listing_of = stored
        return self._listing

    @property
    def touched(self) -> bool:
        return bool(self._done or self._undone)

    def follow(self, found: Audit) -> None:
        """Show each grade with the text that it was given to, wherever the audit found that."""
        if found.fits:
            self.store.head = self._files.head()
        if found.texts != self._texts:
            self._texts = found.texts
            self._shown = {}
            self._listing_of = None

    def query(self, text: str) -> Query:
        """The query that this text stands for, saved or not."""
        listing = self.listing
        known = listing.by_key.get(query_key(text)) if text.strip() else None
        return known or Query(new_query_id(text, listing.by_id), text.strip())

    def grade(
        self,
        query: Query,
        doc_id: str,
        grade: float | None,
        seen: Document | None,
        note: str = "",
        *,
        confirmed: bool = False,
        judge: str = "",
    ) -> None:
        """Give a grade, or clear one with None. `seen` is the text that the judge was shown.

        Another person's grade is replaced only when this is asked twice, or is `confirmed`.
        `judge` is who gave it, if that was not the user.
        """
        if grade is not None or doc_id in query.grades:
            graded = self._graded(query, doc_id, grade, seen, note, confirmed, judge)
            self.update(query, graded, doc_id)
        elif taken := self.rules(query).of(doc_id):
            raise WorkbenchError(
                f"This grade comes from {taken.source}. Press a to list it, or give this its own."
            )

    def _graded(
        self,
        query: Query,
        doc_id: str,
        grade: float | None,
        seen: Document | None,
        note: str = "",
        confirmed: bool = False,
        judge: str = "",
    ) -> Query:
        file = self.store.judgments
        judge = judge or self.judge
        if file.prompt:
            raise WorkbenchError(
                f"{self.store.path.name} holds only a model's grades. To grade beside them, "
                "name it with --model-judgments."
            )
        old = query.judgment(doc_id)
        is_new_text = bool(old and seen and seen.differs_from(old.fingerprint))
        if old and is_new_text and not self._texts.still_count_for(doc_id, old.fingerprint):
            # The audit has not finished, and may yet find the old grade's text under another id.
            raise WorkbenchError("This document has just changed. Try again in a moment.")
        ask = not (is_new_text or confirmed)
        replaced = self._replaced(query, old, grade, judge, ask=ask) if old else ""
        return query.graded(
            doc_id,
            grade,
            fingerprint=seen.fingerprint if seen else "",
            anchor=seen.anchor if seen else None,
            note=note or (old.note if old else ""),
            judge="" if judge == (file.judge or self.judge) else judge,
            model=False if file.model else None,
            replaced=replaced,
        )

    def mark(self, query: Query, read: str, stretch: Document, grade: int) -> None:
        """Grade some lines of what was read. They take over a passage's grade from the rest."""
        graded = self._graded(query, stretch.id, grade, stretch)
        details = {**graded.details[stretch.id], "marked": True}
        graded = graded.graded(stretch.id, grade, **details)
        passage = Span.parse(read)
        inside = passage and stretch.span and passage.holds(stretch.span) and read != stretch.id
        is_own = self.store.judgments.judge_of(query, read) in ("", self.judge)
        if inside and is_own and grade > 0:
            graded = graded.without([read])
        self.update(query, graded, read)

    def rules(self, query: Query) -> QueryGrades:
        """What a query's judgments say of any result."""
        if self._rules is None or self._rules[0] is not query:
            self._rules = query, QueryGrades(query)
        return self._rules[1]

    def value(self, query: Query, doc_id: str) -> float | None:
        """A result's grade, whether it is its own or comes from another judgment on its text."""
        grade = self.rules(query).of(doc_id)
        return grade.value if grade else None

    def annotate(self, query: Query, doc_id: str, note: str) -> None:
        if judgment := query.judgment(doc_id):
            self.update(query, query.with_judgments([replace(judgment, note=note)]), doc_id)

    def update(self, query: Query, new: Query | None, doc_id: str | None = None) -> None:
        """Replace a query, which saves it if it was not saved, or delete it with None."""
        stored = self.store.judgments.queries.get(query.id)
        if stored is None and new is None:
            return
        change = Change(query if stored else None, new)
        if stored and same_query(stored, query) and self._texts.measured(stored) is not stored:
            change = Change(stored, self._texts.changed(stored, change))
        self.do(Step([change], doc_id))

    def restore(self, lost: Sequence[LostGrade]) -> None:
        self.do(Step(self.store.restoring(lost)))

    def do(self, step: Step) -> None:
        self._done.append(self._applied(step))
        self._undone.clear()

    def undo(self) -> Step:
        return self._reverse(self._done, self._undone, "undo")

    def redo(self) -> Step:
        return self._reverse(self._undone, self._done, "redo")

    def close(self) -> str:
        """Save what is left. Returns what the user must be told if that fails."""
        try:
            self.store.sync()
        except WorkbenchError as error:
            if unsaved := self.store.unsaved:
                copy = self.store.rescue()
                return f"{error}\n{count(unsaved, 'change')} not saved. All grades are in {copy}"
        return ""

    def _replaced(
        self, query: Query, old: Judgment, grade: float | None, judge: str, *, ask: bool
    ) -> str:
        """The record of another judge's grade that this one replaces. A person's takes two keys."""
        file = self.store.judgments
        owner = self.store.judge_of(query, old.target)
        if owner in ("", judge):
            return old.replaced
        if is_unsettled(owner):
            return owner.partition(" of ")[2]
        request = (query.id, old.target, grade)
        overrules_a_person = grade != old.grade and not file.by_model(query, old.target)
        if ask and overrules_a_person and self._asked != request:
            self._asked = request
            raise WorkbenchError(
                f"{owner} gave this {old.grade:g}. To replace that grade, press the key again."
            )
        return ", ".join(filter(None, [old.replaced, f"{owner}={old.grade:g}"]))

    def _reverse(self, source: list[Step], target: list[Step], verb: str) -> Step:
        if not source:
            raise WorkbenchError(f"Nothing to {verb}.")
        step = source.pop()
        changes = [change.reversed() for change in reversed(step.changes)]
        target.append(self._applied(Step(changes, step.doc_id)))
        return target[-1]

    def _applied(self, step: Step) -> Step:
        self._asked = None
        self.store.apply(*step.changes)
        return step

    def _as_shown(self, stored: Query) -> Query:
        """The same object for as long as the stored query stays, since caches go by identity."""
        known, shown = self._shown.get(stored.id, (None, stored))
        if known is not stored:
            shown = self._texts.measured(stored)
            if not stored.text and stored.id in self._listed:
                shown = replace(shown, text=self._listed[stored.id].text)
            self._shown[stored.id] = stored, shown
        return shown


def _login() -> str:
    with suppress(OSError, KeyError):
        return getpass.getuser()
    return ""
