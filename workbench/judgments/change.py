"""An edit to one query, and how it is applied when others may have changed that query too."""

import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from workbench.errors import WorkbenchError
from workbench.judgments.model import (
    Judgment,
    Query,
    attribute_defaults,
    attributes,
    new_query_id,
    query_key,
)

_NO_QUERY = Query("")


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
        return (self.after or self.before or _NO_QUERY).id

    @cached_property
    def targets(self) -> list[str]:
        """The targets whose judgment differs."""
        old = self.before or _NO_QUERY
        new = self.after or _NO_QUERY
        return [
            target
            for target in {**new.grades, **old.grades}
            if old.grades.get(target) != new.grades.get(target)
            or old.details.get(target) != new.details.get(target)
        ]

    @cached_property
    def attributes(self) -> dict[str, Any]:
        """The new values of the query's attributes that differ."""
        old = self.before or _NO_QUERY
        new = self.after or _NO_QUERY
        values = {name: getattr(new, name) for name in attribute_defaults(Query)}
        return {name: value for name, value in values.items() if value != getattr(old, name)}

    def reversed(self) -> "Change":
        """The change that undoes this one."""
        return Change(self.after, self.before)

    def aimed_at(self, queries: Mapping[str, Query]) -> "Change":
        """This change, under another id if `queries` uses its own for a different text."""
        holder = queries.get(self.query_id)
        sides = [query for query in (self.before, self.after) if query]
        if holder is None or any(same_query(holder, side) for side in sides):
            return self
        query_id = id_among(queries, sides[0])
        return Change(
            self.before and replace(self.before, id=query_id),
            self.after and replace(self.after, id=query_id),
        )

    def onto(self, current: Query | None) -> Query | None:
        """`current` with only what differs between `before` and `after` changed."""
        if current == self.before:
            return current if current == self.after else self.after
        old = self.before or _NO_QUERY
        new = self.after or _NO_QUERY
        result = current or new.ungraded()
        merged = {
            target: _merged(old.judgment(target), new.judgment(target), result.judgment(target))
            for target in self.targets
        }
        result = result.without(target for target in merged if merged[target] is None)
        result = result.with_judgments(filter(None, merged.values()))
        if self.after is None:
            # A deletion spares the grades that someone else has given meanwhile.
            return result if result.grades else None
        if current is None and not result.grades and not self.attributes:
            return None  # clearing a grade is no reason to bring a deleted query back
        result = replace(result, **self.attributes)
        return current if result == current else result

    def check(self) -> None:
        """Refuse what no file could hold, since it would hold up every later save."""
        new = self.after or _NO_QUERY
        content: list[object] = [new.id, attributes(new)]
        for judgment in filter(None, map(new.judgment, self.targets)):
            if not math.isfinite(judgment.grade):
                raise WorkbenchError(f"the grade of {judgment.target!r} must be a finite number.")
            content += [judgment.target, attributes(judgment)]
        for item in content:
            try:
                json.dumps(item, ensure_ascii=False, default=vars).encode()
            except UnicodeEncodeError:
                raise WorkbenchError(
                    f"{item!r} is not valid Unicode, so it cannot be saved. Rename or retype it."
                ) from None


def same_query(a: Query, b: Query) -> bool:
    """Whether two queries with one id are the same. One without text is known by its id alone."""
    return a.text == b.text or not a.text or not b.text or query_key(a.text) == query_key(b.text)


def id_among(
    queries: Mapping[str, Query], query: Query, by_text: Mapping[str, str] | None = None
) -> str:
    """The id that a query from elsewhere has among `queries`, or a free id for it.

    A caller with many queries saves time by passing their `ids_by_text`.
    """
    holder = queries.get(query.id)
    if holder and same_query(holder, query):
        return query.id
    if by_text is None:
        by_text = ids_by_text(queries)
    if query_id := by_text.get(query_key(query.text)):
        return query_id
    return new_query_id(query.text, queries) if holder else query.id


def ids_by_text(queries: Mapping[str, Query]) -> dict[str, str]:
    """The first id of each text, by its `query_key`."""
    last_first = reversed(list(queries.values()))
    return {query_key(query.text): query.id for query in last_first if query.text.strip()}


def applied(changes: Iterable[Change], queries: Mapping[str, Query]) -> dict[str, Query]:
    """The queries after these changes."""
    result = dict(queries)
    for change in changes:
        change = change.aimed_at(result)
        if query := change.onto(result.get(change.query_id)):
            result[change.query_id] = query
        else:
            result.pop(change.query_id, None)
    return result


def differences(old: Mapping[str, Query], new: Mapping[str, Query]) -> list[Change]:
    """The changes that lead from one set of queries to another."""
    pairs = ((old.get(query_id), new.get(query_id)) for query_id in {**old, **new})
    return [Change(a, b) for a, b in pairs if a is not b and a != b]


def _merged(
    old: Judgment | None, new: Judgment | None, current: Judgment | None
) -> Judgment | None:
    """The judgment to keep, when the user turned `old` into `new` and the file has `current`."""
    if current is None or current == old:
        return new
    regraded_elsewhere = old is None or current.grade != old.grade
    if new is None:
        return current if regraded_elsewhere else None
    only_annotated = old is not None and old.grade == new.grade
    kept = current if regraded_elsewhere and only_annotated else new
    if regraded_elsewhere and current.judge != kept.judge and current.grade != kept.grade:
        kept = replace(kept, replaced=f"{current.judge or 'another judge'}={current.grade:g}")
    note_was_edited = new.note != (old.note if old else "")
    return replace(kept, note=new.note if note_was_edited else current.note)
