"""The one kind of edit, and how it lands on a query that others may have changed."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from workbench.errors import WorkbenchError
from workbench.judgments.model import Detail, Query

_NOTHING = Query("")
_PLAIN = Detail()


class Judgment(NamedTuple):
    grade: float
    detail: Detail


def judgment(query: Query | None, doc_id: str) -> Judgment | None:
    """A document's grade with its detail, or None if it is unjudged."""
    if query is None or doc_id not in query.grades:
        return None
    return Judgment(query.grades[doc_id], query.details.get(doc_id, _PLAIN))


def with_judgments(query: Query, judgments: Mapping[str, Judgment | None]) -> Query:
    """`Query.graded` for many documents at once."""
    grades, details = dict(query.grades), dict(query.details)
    for doc_id, given in judgments.items():
        if given is None:
            grades.pop(doc_id, None)
        else:
            grades[doc_id] = given.grade
        if given is None or given.detail == _PLAIN:
            details.pop(doc_id, None)
        else:
            details[doc_id] = given.detail
    return replace(query, grades=grades, details=details)


@dataclass(frozen=True)
class Change:
    """A query as the user saw it and as they want it. None is a query that does not exist."""

    before: Query | None
    after: Query | None

    def __post_init__(self) -> None:
        if len({query.id for query in (self.before, self.after) if query}) != 1:
            raise ValueError("a change concerns exactly one query id")

    @property
    def query_id(self) -> str:
        return (self.after or self.before or _NOTHING).id

    @cached_property
    def doc_ids(self) -> list[str]:
        """The documents whose grade or detail differs."""
        old, new = self.before or _NOTHING, self.after or _NOTHING
        return [
            doc_id
            for doc_id in {**new.grades, **old.grades}
            if judgment(old, doc_id) != judgment(new, doc_id)
        ]

    def reversed(self) -> "Change":
        """The change that undoes this one."""
        return Change(self.after, self.before)

    def onto(self, current: Query | None) -> Query | None:
        """`current` with only what differs between `before` and `after` changed."""
        old, new = self.before or _NOTHING, self.after
        merged = {
            doc_id: _merge(judgment(old, doc_id), judgment(new, doc_id), judgment(current, doc_id))
            for doc_id in self.doc_ids
        }
        if new is None:
            rest = with_judgments(current, merged) if current else None
            return rest if rest and rest.grades else None
        if current is None:
            reworded = (old.text, old.note) != (new.text, new.note)
            if self.before and not reworded and not any(merged.values()):
                return None  # clearing a grade is no reason to bring a deleted query back
            current = Query(new.id, new.text, new.note)
        result = replace(
            with_judgments(current, merged),
            text=current.text if new.text == old.text else new.text,
            note=current.note if new.note == old.note else new.note,
        )
        return current if result == current else new if result == new else result

    def check(self) -> None:
        """Refuse what no file could hold, since it would hold up every later save."""
        new = self.after or _NOTHING
        texts = [new.id, new.text, new.note]
        for doc_id in self.doc_ids:
            if given := judgment(new, doc_id):
                if not math.isfinite(given.grade):
                    raise WorkbenchError(f"the grade of {doc_id!r} must be a finite number.")
                texts += doc_id, given.detail.fingerprint, given.detail.note, given.detail.judge
        try:
            for text in texts:
                text.encode()
        except UnicodeEncodeError as error:
            raise WorkbenchError(
                f"{error.object!r} is not valid Unicode, so it cannot be saved. "
                "Rename or retype it."
            ) from None


def applied(changes: Iterable[Change], queries: Mapping[str, Query]) -> dict[str, Query]:
    """The queries after these changes."""
    result = dict(queries)
    for change in changes:
        if query := change.onto(result.get(change.query_id)):
            result[change.query_id] = query
        else:
            result.pop(change.query_id, None)
    return result


def differences(old: Mapping[str, Query], new: Mapping[str, Query]) -> list[Change]:
    """The changes that lead from one set of queries to another."""
    pairs = ((old.get(query_id), new.get(query_id)) for query_id in {**old, **new})
    return [Change(a, b) for a, b in pairs if a is not b and a != b]


def _merge(old: Judgment | None, new: Judgment | None, current: Judgment | None) -> Judgment | None:
    if current is None:
        return new
    theirs = old is None or current.grade != old.grade
    if new is None:
        return current if theirs else None
    kept = current if theirs and old and old.grade == new.grade else new
    noted = new.detail.note != (old.detail.note if old else "")
    return Judgment(kept.grade, replace(kept.detail, note=(new if noted else current).detail.note))
