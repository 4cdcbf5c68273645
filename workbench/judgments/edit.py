"""Editing the text of a judgments file in place, so that comments and layout survive.

git reports a conflict when two branches add lines at the same place, and the end of a table is the
same place for everyone. So a new line goes before the line that follows it in alphabetical order.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import tomlrt

from workbench.judgments.change import Change
from workbench.judgments.model import Judgment, Query, attribute_defaults, attributes
from workbench.judgments.toml import plain, plain_grade


class Comments(NamedTuple):
    """The comments that belong to one line."""

    above: tuple[str, ...] = ()
    beside: str | None = None


@dataclass
class RemovedText:
    """Text that edits removed, kept so that an undo can bring it back."""

    queries: dict[str, str] = field(default_factory=dict)  # TOML that holds the query
    followers: dict[str, str | None] = field(default_factory=dict)  # the query after it
    comments: dict[tuple[str, str], Comments] = field(default_factory=dict)  # by query and target


def edit(text: str, changes: Iterable[Change], removed: RemovedText) -> str:
    """Apply changes whose `before` is what the text holds."""
    document = tomlrt.loads(text)
    queries = document.ensure_table("queries")
    for change in changes:
        if change.after is None:
            removed.queries[change.query_id] = text
            del queries[change.query_id]
        else:
            table = queries.ensure_table([change.query_id])
            _update(table, change.attributes, plain(attributes(change.after)))
            _edit_judgments(table, change, change.after, removed)
    return document.render()


def copy_query(text: str, query_id: str, source: str) -> str:
    """Copy a query, as it is written in `source`, into `text`."""
    document = tomlrt.loads(text)
    queries = document.ensure_table("queries")
    table = tomlrt.loads(source)["queries"][query_id]
    queries[query_id] = table.to_dict() if queries.is_inline and not table.is_inline else table
    return document.render()


def successor(name: str, names: Iterable[str]) -> str | None:
    """The next of `names` in alphabetical order, wherever it stands.

    Two branches that add the same name choose the same place, whatever else they have added.
    """
    return min((other for other in names if other > name), default=None)


def _edit_judgments(table: tomlrt.Table, change: Change, new: Query, removed: RemovedText) -> None:
    old = change.before or new.ungraded()
    # A grade that moves to a renamed document takes its comments along.
    former_targets = {}
    for target in change.targets:
        if target not in new.grades:
            removed.comments[new.id, target] = _remove(table["grades"], target)
            _edit_details(table, target, {}, own_table=False)
            former_targets[old.details.get(target, {}).get("fingerprint")] = target
    former_targets.pop(None, None)

    for target in filter(new.grades.__contains__, change.targets):
        grades = table.ensure_table("grades")
        details = plain(new.details.get(target, {}))
        is_new = target not in grades
        own_table = bool(details) and _needs_own_table(table, target)
        if grades.get(target) != new.grades[target]:
            grades[target] = plain_grade(new.grades[target])
        if is_new:
            former = former_targets.get(details.get("fingerprint"), target)
            _comment(grades, target, removed.comments.pop((new.id, former), Comments()))
            # Such a table goes after the last grade. Together they make one change for git.
            if not own_table:
                _move_into_order(grades, target)
        _edit_details(table, target, details, own_table=own_table)


def _needs_own_table(table: tomlrt.Table, target: str) -> bool:
    """Whether the query has grades but no `details` header, as an imported one does.

    If two branches each added that header, git could merge them into invalid TOML. A header for
    each target cannot clash.
    """
    grades = table["grades"]
    if not (target and grades) or grades.is_inline or not grades.has_header:
        return False
    return not any(entry.is_inline for entry in table.get("details", {}).values())


def _edit_details(
    table: tomlrt.Table, target: str, values: Mapping[str, Any], *, own_table: bool
) -> None:
    if target in table.get("details", {}):
        details = table["details"]
        _update(details[target], attribute_defaults(Judgment), values)
        if not details[target]:
            _remove(details, target)
        if not details:
            del table["details"]
    elif values:
        if own_table:
            table.install(["details", target], tomlrt.Table.section())
            _update(table["details"][target], values, values)
        else:
            table.ensure_table("details")[target] = tomlrt.Table.inline(values)
        _move_into_order(table["details"], target)


def _move_into_order(table: tomlrt.Table, key: str) -> None:
    if (follower := successor(key, table)) is not None:
        places: dict[str, float] = {name: place for place, name in enumerate(table)}
        places[key] = places[follower] - 0.5
        table.sort(key=places.__getitem__)


def _update(table: tomlrt.Table, keys: Iterable[str], values: Mapping[str, Any]) -> None:
    """Touch only those of `keys` that differ, so that the others keep their spelling."""
    for key in keys:
        if key not in values:
            if table.get(key, "") != "":
                _remove(table, key)
        elif table.get(key) != values[key]:
            value = values[key]
            table[key] = tomlrt.Table.inline(value) if isinstance(value, dict) else value


def _comment(table: tomlrt.Table, key: str, comments: Comments) -> None:
    if comments.above and not table.is_inline:
        table.leading_comments[key] = comments.above
    if comments.beside is not None and not table.is_inline:
        table.comments[key] = comments.beside


def _remove(table: tomlrt.Table, key: str) -> Comments:
    """Delete a line, and return the comments that went with it."""
    comments = Comments()
    if not table.is_inline:
        comments = Comments(table.leading_comments.get(key, ()), table.comments.get(key))
    if comments.above:
        # A comment above a line may head a group of lines, so the next line inherits it.
        keys = list(table)
        heir = next(iter(keys[keys.index(key) + 1 :]), None)
        if heir is not None and not isinstance(table[heir], dict | list):
            blocks = table.leading_block
            blocks[heir] = (*blocks[key], *blocks.get(heir, ()))
            comments = Comments(beside=comments.beside)
    del table[key]
    return comments
