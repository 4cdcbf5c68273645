"""The user's queries and grades, with undo."""

import getpass
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from workbench.errors import WorkbenchError
from workbench.formats.qrels import is_toml
from workbench.judgments.model import Judgments, Query, new_query_id, query_key
from workbench.judgments.store import Change, Store
from workbench.project import Project
from workbench.ranking.document import Document
from workbench.text import count

_key = lru_cache(maxsize=200_000)(query_key)


class Step(NamedTuple):
    """What one key did."""

    changes: Sequence[Change]
    doc_id: str | None = None


@dataclass(frozen=True, eq=False)
class Listing:
    """The saved queries, then those that are still to be worked through."""

    judgments: Judgments
    by_id: dict[str, Query]

    @cached_property
    def judged(self) -> list[Query]:
        return [query for query in self.by_id.values() if query.grades]

    @cached_property
    def by_key(self) -> dict[str, Query]:
        return {_key(query.text): query for query in reversed(self.by_id.values())}


class Grading:
    def __init__(self, project: Project) -> None:
        self.judge = project.judgments.judge or _login()
        start = Judgments(judge=self.judge)
        path, given = project.judgments.graded_file, project.judgments.file
        if not is_toml(given) and not path.exists():
            start = project.judgments.read()
        self.store = Store(path, start)
        self._listed = project.judgments.read_queries()
        self._listing = Listing(Judgments(), {})
        self._filled: dict[str, tuple[Query, Query]] = {}
        self._done: list[Step] = []
        self._undone: list[Step] = []

    @property
    def listing(self) -> Listing:
        if (judgments := self.store.judgments) is not self._listing.judgments:
            queries = dict(judgments.queries)
            if self._listed:
                queries = {key: self._with_text(query) for key, query in queries.items()}
                texts = {_key(query.text) for query in queries.values()}
                for key, query in self._listed.items():
                    if key not in queries and _key(query.text) not in texts:
                        queries[key] = query
            self._listing = Listing(judgments, queries)
        return self._listing

    @property
    def touched(self) -> bool:
        return bool(self._done or self._undone)

    def query(self, text: str) -> Query:
        """The query that this text stands for, saved or not."""
        listing = self.listing
        known = listing.by_key.get(query_key(text)) if text.strip() else None
        return known or Query(new_query_id(text, listing.by_id), text.strip())

    def grade(
        self, query: Query, doc_id: str, grade: float | None, seen: Document | None, note: str = ""
    ) -> None:
        file = self.store.judgments
        old = query.judgment(doc_id)
        graded = query.graded(
            doc_id,
            grade,
            fingerprint=seen.fingerprint if seen else "",
            note=note or (old.note if old else ""),
            judge="" if file.judge in ("", self.judge) else self.judge,
            model=False if file.model else None,
        )
        if grade is not None or old:
            self.update(query, graded, doc_id)

    def annotate(self, query: Query, doc_id: str, note: str) -> None:
        if judgment := query.judgment(doc_id):
            self.update(query, query.with_judgments([replace(judgment, note=note)]), doc_id)

    def update(self, query: Query, new: Query | None, doc_id: str | None = None) -> None:
        """Replace a query, which saves it if it was not saved, or delete it with None."""
        saved = query.id in self.store.judgments.queries
        if saved or new:
            self.do(Step([Change(query if saved else None, new)], doc_id))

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

    def _reverse(self, source: list[Step], target: list[Step], verb: str) -> Step:
        if not source:
            raise WorkbenchError(f"Nothing to {verb}.")
        step = source.pop()
        changes = [change.reversed() for change in reversed(step.changes)]
        target.append(self._applied(Step(changes, step.doc_id)))
        return target[-1]

    def _applied(self, step: Step) -> Step:
        for change in step.changes:
            self.store.apply(change)
        return step

    def _with_text(self, query: Query) -> Query:
        """A saved query that is only an id takes its text from the list, as it does in `score`."""
        if query.text or query.id not in self._listed:
            return query
        if self._filled.get(query.id, (None,))[0] is not query:
            self._filled[query.id] = query, replace(query, text=self._listed[query.id].text)
        return self._filled[query.id][1]


def _login() -> str:
    with suppress(OSError, KeyError):
        return getpass.getuser()
    return ""
