"""A judgments file's text, cut into one part per query.

Parsing 100,000 grades takes seconds. In the usual layout, where each query has its own
`[queries.ID]` tables, each part is valid TOML by itself, so only parts that changed are parsed or
edited. Any other layout is handled as a single piece.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import tomlrt

from workbench.errors import WorkbenchError
from workbench.files import TOML_KEY, parse_toml
from workbench.judgments.change import Change, differences
from workbench.judgments.edit import RemovedText, copy_query, edit, successor
from workbench.judgments.model import Judgments, Query, looks_complete
from workbench.judgments.repair import parse_merged
from workbench.judgments.toml import dotted, dumps_query, dumps_toml, from_content

_HEADER = re.compile(rf"\n[ \t]*+\[(?:queries\.({TOML_KEY}))?")
_WHOLE_ASSIGNMENT = re.compile(rf"^{TOML_KEY} = (?:[-\d.]+|\{{.*\}})(?=\r?$)", re.MULTILINE)
# Placing and labelling lines for git costs a pass over the file each, so a bulk edit goes without.
_BULK = 200


@dataclass(frozen=True)
class Layout:
    """The judgments in a file, together with the text that holds them."""

    path: Path
    judgments: Judgments
    head: str = ""  # the text before the first query, or all of it if it could not be cut
    parts: Mapping[str, str] | None = None  # by query id

    @classmethod
    def parse(cls, text: str, path: Path, like: "Layout | None" = None) -> "Layout":
        """Parts that are the same as in `like` are not parsed again."""
        text = _ended(text, _newline(text))
        with suppress(WorkbenchError):  # the whole text gives the error its true line
            if layout := cls._parse_parts(text, path, like):
                return layout
        valid, content = parse_merged(text, path)
        if valid != text:
            return cls.parse(valid, path, like)
        return cls(path, from_content(content, path), text)

    @classmethod
    def _parse_parts(cls, text: str, path: Path, like: "Layout | None") -> "Layout | None":
        # A cut inside a multi-line string leaves a part that does not parse, so none goes unseen.
        head, *pieces = (text[a:b] for a, b in pairwise([0, *_cuts(text), len(text)]))
        content = parse_toml(head, path)
        if "queries" in content:
            return None
        known = {}
        if like and like.parts:
            known = {part: like.judgments.queries[key] for key, part in like.parts.items()}
        queries = {}
        parts = {}
        for part in pieces:
            query = known.get(part) or _sole_query(part, path)
            if query is None or query.id in queries:
                return None
            queries[query.id] = query
            parts[query.id] = part
        judgments = from_content(content, path)
        judgments = replace(judgments, queries=queries, complete=content.get("complete"))
        return cls(path, judgments, head, parts)

    @property
    def text(self) -> str:
        return "".join([self.head, *(self.parts or {}).values()])

    def edited(self, wanted: Mapping[str, Query], removed: RemovedText) -> "Layout":
        """This text, changed as little as it takes to hold the wanted queries."""
        layout = self._written()
        for query_id in wanted.keys() - self.judgments.queries.keys():
            if query_id in removed.queries:
                layout = layout._revived(wanted[query_id], removed)
        # The edited text is read back, so a slip in editing can never reach the disk.
        with suppress(WorkbenchError):
            layout = layout._changed(differences(layout.judgments.queries, wanted), removed)
        if layout.judgments.queries != wanted:
            raise WorkbenchError(
                "cannot be edited in its present layout. "
                "Rewrite it with: workbench convert IN.toml OUT.toml",
                self.path,
            )
        return layout._written()._with_complete(bool(self.judgments.complete))

    def _with_complete(self, complete: bool) -> "Layout":
        """Store whether the set is complete, if its grades would now suggest otherwise."""
        if looks_complete(self.judgments.queries.values()) == complete:
            return replace(self, judgments=replace(self.judgments, complete=complete))
        return self.with_head({"complete": complete})

    def with_head(self, values: Mapping[str, str | bool]) -> "Layout":
        """With those of these keys added to the top of the file that it does not have."""
        if not values:
            return self
        head = tomlrt.loads(self.head)
        missing = {key: value for key, value in values.items() if key not in head}
        if not missing:
            return self
        head.update(missing)
        return self.parse(replace(self, head=head.render()).text, self.path, self)

    def _written(self) -> "Layout":
        """A layout that has a text. That of a new file is not made until it is needed."""
        if self.head or self.parts:
            return self
        return self.parse(dumps_toml(self.judgments), self.path)

    def _changed(self, changes: Sequence[Change], removed: RemovedText) -> "Layout":
        if self.parts is None:
            return self.parse(edit(self.head, changes, removed), self.path)
        queries = dict(self.judgments.queries)
        parts = dict(self.parts)
        text = self.text
        newline = _newline(text)
        followers = dict(pairwise(parts)) if any(c.after is None for c in changes) else {}
        is_bulk = sum(1 + len(change.targets) for change in changes) > _BULK
        for change in changes:
            key = change.query_id
            if change.after is None:
                removed.queries[key] = parts.pop(key)
                removed.followers[key] = followers.get(key)
                del queries[key]
                continue
            if key in parts:
                part = _ended(edit(parts[key], [change], removed), newline)
            else:
                part = dumps_query(change.after).replace("\n", newline)
                if not is_bulk:
                    parts = _inserted(parts, key, "", _follower(change.after, queries))
            if not is_bulk:
                part = _labelled(part, parts[key], key, text)
            parts[key] = part
            if query := _sole_query(part, self.path):
                queries[key] = query
        in_order = {key: queries[key] for key in parts if key in queries}
        return replace(self, judgments=replace(self.judgments, queries=in_order), parts=parts)

    def _revived(self, query: Query, removed: RemovedText) -> "Layout":
        """With a deleted query back as it was written, and if possible where it was."""
        source = removed.queries[query.id]
        if self.parts is None or not _sole_query(source, self.path):
            return self.parse(copy_query(self.text, query.id, source), self.path)
        follower = removed.followers.get(query.id, _follower(query, self.judgments.queries))
        parts = _inserted(self.parts, query.id, source, follower)
        return self.parse(replace(self, parts=parts).text, self.path, self)


def _follower(query: Query, queries: Mapping[str, Query]) -> str | None:
    """The query that a new one goes before. At the end, any two branches would conflict."""
    ids = {other.text.casefold(): other.id for other in reversed(list(queries.values()))}
    text = successor(query.text.casefold(), ids) if query.text else None
    return None if text is None else ids[text]


def _inserted(
    parts: Mapping[str, str], query_id: str, part: str, follower: str | None
) -> dict[str, str]:
    items = list(parts.items())
    place = (
        list(parts).index(follower) if follower is not None and follower in parts else len(items)
    )
    items.insert(place, (query_id, part))
    return dict(items)


def _labelled(part: str, old_part: str, query_id: str, text: str) -> str:
    """The part, with the query's id beside each new line that another query has too.

    git matches lines by their text alone. It could take the one for the other, and then apply
    another branch's regrade to the wrong query without reporting a conflict.
    """
    old_lines = set(old_part.splitlines())
    newline = _newline(text)

    def label(line: re.Match[str]) -> str:
        is_repeat = line[0] not in old_lines and f"\n{line[0]}{newline}" in text
        return f"{line[0]}  # {dotted(query_id)}" if is_repeat else line[0]

    return _WHOLE_ASSIGNMENT.sub(label, part)


def _cuts(text: str) -> Iterator[int]:
    """Where each query begins, counting the comments and blank lines just above it."""
    last_id = None
    for header in _HEADER.finditer(f"\n{text}"):
        # Any other table after the first query starts a part too, which then fails as one.
        if header[1] != last_id:
            last_id = header[1]
            above_comments = _skip_back(text, header.start(), "#")
            yield _skip_back(text, above_comments, "")


def _skip_back(text: str, start: int, first_character: str) -> int:
    """Move up from the start of a line, over the lines that begin with this character."""
    while start:
        previous = text.rfind("\n", 0, start - 1) + 1
        if text[previous:start].strip()[:1] != first_character:
            break
        start = previous
    return start


def _sole_query(part: str, path: Path) -> Query | None:
    content = parse_toml(part, path)
    queries = list(from_content(content, path).queries.values())
    return queries[0] if len(content) == len(queries) == 1 else None


def _newline(text: str) -> str:
    return "\r\n" if text[: text.find("\n")].endswith("\r") else "\n"


def _ended(text: str, newline: str) -> str:
    return text if text.endswith("\n") else text + newline
