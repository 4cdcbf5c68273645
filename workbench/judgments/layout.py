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
from workbench.judgments.edit import RemovedText, edit, graft
from workbench.judgments.model import Judgments, Query, looks_complete
from workbench.judgments.toml import dumps_query, dumps_toml, from_content

_HEADER = re.compile(rf"\n[ \t]*+\[(?:queries\.({TOML_KEY}))?")


@dataclass(frozen=True)
class Layout:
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
        return cls(path, from_content(parse_toml(text, path), path), text)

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
        queries, parts = {}, {}
        for part in pieces:
            query = known.get(part) or _sole_query(part, path)
            if query is None or query.id in queries:
                return None
            queries[query.id], parts[query.id] = query, part
        return cls(
            path,
            replace(from_content(content, path), queries=queries, complete=content.get("complete")),
            head,
            parts,
        )

    @property
    def text(self) -> str:
        return "".join([self.head, *(self.parts or {}).values()])

    def edited(self, wanted: Mapping[str, Query], removed: RemovedText) -> "Layout":
        """This text, changed as little as it takes to hold the wanted queries."""
        layout = self._written()
        for query_id in wanted.keys() - self.judgments.queries.keys():
            if query_id in removed.queries:
                layout = layout._revived(query_id, removed)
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
            return self
        head = tomlrt.loads(self.head)
        if "complete" in head:
            return self
        head["complete"] = complete
        return self.parse(replace(self, head=head.render()).text, self.path, self)

    def _written(self) -> "Layout":
        """With a text: a new file has none until it is needed, and an empty one would look lost."""
        if self.head or self.parts:
            return self
        return self.parse(dumps_toml(self.judgments), self.path)

    def _changed(self, changes: Sequence[Change], removed: RemovedText) -> "Layout":
        if self.parts is None:
            return self.parse(edit(self.head, changes, removed), self.path)
        queries, parts = dict(self.judgments.queries), dict(self.parts)
        newline = _newline(self.head or next(iter(parts.values()), ""))
        followers = dict(pairwise(parts)) if any(c.after is None for c in changes) else {}
        for change in changes:
            key = change.query_id
            if change.after is None:
                removed.queries[key], removed.followers[key] = parts.pop(key), followers.get(key)
                del queries[key]
                continue
            if key in parts:
                parts[key] = _ended(edit(parts[key], [change], removed), newline)
            else:
                parts[key] = dumps_query(change.after).replace("\n", newline)
            if query := _sole_query(parts[key], self.path):
                queries[key] = query
        return replace(self, judgments=replace(self.judgments, queries=queries), parts=parts)

    def _revived(self, query_id: str, removed: RemovedText) -> "Layout":
        """With a deleted query back as it was written, and if possible where it was."""
        source = removed.queries[query_id]
        if self.parts is None or not _sole_query(source, self.path):
            return self.parse(graft(self.text, query_id, source), self.path)
        pieces, follower = list(self.parts.values()), removed.followers.get(query_id)
        place = next((n for n, key in enumerate(self.parts) if key == follower), len(pieces))
        pieces.insert(place, source)
        return self.parse("".join([self.head, *pieces]), self.path, self)


def _cuts(text: str) -> Iterator[int]:
    """Where each query begins, counting the comments and blank lines just above it."""
    last = None
    for header in _HEADER.finditer(f"\n{text}"):
        # Any other table after the first query starts a part too, which then fails as one.
        if header[1] != last:
            last, start = header[1], header.start()
            for lead in ("#", ""):
                while start:
                    previous = text.rfind("\n", 0, start - 1) + 1
                    if text[previous:start].strip()[:1] != lead:
                        break
                    start = previous
            yield start


def _sole_query(part: str, path: Path) -> Query | None:
    content = parse_toml(part, path)
    queries = list(from_content(content, path).queries.values())
    return queries[0] if len(content) == len(queries) == 1 else None


def _newline(text: str) -> str:
    return "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"


def _ended(text: str, newline: str) -> str:
    return text if text.endswith("\n") else text + newline
