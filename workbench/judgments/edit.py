"""Editing the text of a judgments file in place, so that comments and layout survive."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import tomlrt

from workbench.judgments.change import Change
from workbench.judgments.model import Judgment, Query, attribute_defaults, attributes
from workbench.judgments.toml import plain, plain_grade


@dataclass
class RemovedText:
    """Text that edits removed, kept so that an undo can bring it back."""

    queries: dict[str, str] = field(default_factory=dict)  # TOML that holds the query
    followers: dict[str, str | None] = field(default_factory=dict)  # the query after it
    comments: dict[tuple[str, str], tuple[tuple[str, ...], str | None]] = field(
        default_factory=dict
    )  # above and beside a grade


def edit(text: str, changes: Iterable[Change], removed: RemovedText) -> str:
    """Apply changes whose `before` is what the text holds."""
    document = tomlrt.loads(text)
    queries = document.ensure_table("queries")
    for change in changes:
        if change.after is None:
            removed.queries[change.query_id] = text
            del queries[change.query_id]
        else:
            _edit_query(queries.ensure_table([change.query_id]), change, change.after, removed)
    return document.render()


def graft(text: str, query_id: str, source: str) -> str:
    """Copy a query, as it is written in `source`, into `text`."""
    document = tomlrt.loads(text)
    queries, table = document.ensure_table("queries"), tomlrt.loads(source)["queries"][query_id]
    queries[query_id] = table.to_dict() if queries.is_inline and not table.is_inline else table
    return document.render()


def _edit_query(table: tomlrt.Table, change: Change, query: Query, removed: RemovedText) -> None:
    _update(table, change.attributes, plain(attributes(query)))
    # A grade that moves to a renamed document takes its comments along.
    old_ids: dict[str, str] = {}
    for doc_id in sorted(change.targets, key=query.grades.__contains__):
        grades = table.ensure_table("grades")
        if doc_id not in query.grades:
            removed.comments[query.id, doc_id] = _remove(grades, doc_id)
            if change.before and (old := change.before.details.get(doc_id)):
                old_ids[repr(old)] = doc_id
        elif grades.get(doc_id) != query.grades[doc_id]:
            grades[doc_id] = plain_grade(query.grades[doc_id])
            owner = old_ids.get(repr(query.details.get(doc_id)), doc_id)
            above, beside = removed.comments.pop((query.id, owner), ((), None))
            if above and not grades.is_inline:
                grades.leading_comments[doc_id] = above
            if beside is not None and not grades.is_inline:
                grades.comments[doc_id] = beside
        _edit_detail(table, doc_id, plain(query.details.get(doc_id, {})))


def _edit_detail(table: tomlrt.Table, doc_id: str, fields: Mapping[str, Any]) -> None:
    details = table.get("details", {})
    if doc_id in details:
        _update(details[doc_id], attribute_defaults(Judgment), fields)
        if not details[doc_id]:
            _remove(details, doc_id)
        if not details:
            del table["details"]
    elif fields:
        table.ensure_table("details")[doc_id] = tomlrt.Table.inline(fields)


def _update(table: tomlrt.Table, keys: Iterable[str], values: Mapping[str, Any]) -> None:
    """Touch only those of `keys` that differ, so that the others keep their spelling."""
    for key in keys:
        if key in values:
            if table.get(key) != values[key]:
                value = values[key]
                table[key] = tomlrt.Table.inline(value) if isinstance(value, dict) else value
        elif table.get(key, "") != "":
            _remove(table, key)


def _remove(table: tomlrt.Table, key: str) -> tuple[tuple[str, ...], str | None]:
    """Delete a line, and return the comments that went with it."""
    above: tuple[str, ...] = ()
    beside = None
    if not table.is_inline:
        above, beside = table.leading_comments.get(key, ()), table.comments.get(key)
    if above:
        # A comment above a line may head a group of lines, so the next line inherits it.
        keys = list(table)
        heir = next(iter(keys[keys.index(key) + 1 :]), None)
        if heir is not None and not isinstance(table[heir], dict | list):
            blocks = table.leading_block
            blocks[heir] = (*blocks[key], *blocks.get(heir, ()))
            above = ()
    del table[key]
    return above, beside
