"""What the open workbenches have saved to one file.

A grade can vanish from the file because a workbench cleared it, or because an editor saved a stale
buffer. Only the first is in the journal, which is how the two are told apart.
"""

import hashlib
import json
import os
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from workbench.files import state_folder
from workbench.judgments.change import Change, Judgment, judgment, with_judgments
from workbench.judgments.model import Detail, Judgments, Query
from workbench.judgments.toml import detail_fields, plain_grade

_KEEP_SECONDS = 30 * 24 * 3600
# Two accounts have separate journals, and must not overturn each other's regrade for ever.
_MOST_OVERTURNS = 10


class Journal:
    """Holds only what was saved since it was opened. Saving goes on if its file cannot be used."""

    def __init__(self, path: Path) -> None:
        self._wordings: dict[str, tuple[str, str]] = {}  # each query's text and note
        self._reworded: set[str] = set()
        self._saved: defaultdict[str, dict[str, Judgment]] = defaultdict(dict)
        self._replaced: Counter[tuple[object, ...]] = Counter()
        self._file: Path | None = None
        self._offset = 0
        self.used = False
        with suppress(OSError):
            folder = state_folder() / "journals"
            folder.mkdir(mode=0o700, exist_ok=True)
            self._file = folder / hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:32]
            for old in folder.iterdir():
                with suppress(OSError):
                    if old.stat().st_mtime < time.time() - _KEEP_SECONDS:
                        old.unlink()
            self._offset = self._file.stat().st_size

    def catch_up(self) -> bool:
        """Read what other workbenches have saved. Returns whether there was anything."""
        lines: list[bytes] = []
        if self._file:
            with suppress(OSError), self._file.open("rb") as file:
                if file.seek(0, os.SEEK_END) < self._offset:
                    self._offset = 0
                file.seek(self._offset)
                lines = [line for line in file if line.endswith(b"\n")]
        self._offset += sum(map(len, lines))
        for line in lines:
            with suppress(ValueError, TypeError):  # a killed writer leaves half a line
                self._remember(Change(*map(_from_json, json.loads(line))))
        return bool(lines)

    def record(self, changes: Iterable[Change]) -> None:
        """Add what the file now holds. The caller has the file's lock, and has caught up."""
        lines = [""]
        for change in changes:
            self._remember(change)
            sides = [_to_json(query, change.doc_ids) for query in (change.before, change.after)]
            lines.append(json.dumps(sides))
        if self._file and lines[1:]:
            with suppress(OSError), self._file.open("ab") as file:
                file.write("\n".join([*lines, ""]).encode())
                self._offset = file.tell()

    def compare(self, judgments: Judgments) -> tuple[list[Change], list[Change]]:
        """Changes that put back what the file has lost, and those that were made to it by hand."""
        lost, by_hand = [], []
        for query_id, wording in self._wordings.items():
            found, saved = judgments.queries.get(query_id), self._saved[query_id]
            if found is None and not saved and query_id not in self._reworded:
                continue
            stale = found is None or self._was(query_id, (found.text, found.note))
            right = wording if stale or found is None else (found.text, found.note)
            missing, edited = {}, {}
            for doc_id, mine in saved.items():
                theirs = judgment(found, doc_id)
                if theirs != mine:
                    if theirs is None or self._was(query_id, doc_id, theirs):
                        missing[doc_id] = mine
                    else:
                        edited[doc_id] = theirs
            if found is None or missing or right != (found.text, found.note):
                held = found or Query(query_id)
                mended = Query(query_id, *right, held.grades, held.details)
                lost.append(Change(found, with_judgments(mended, missing)))
            if edited or right != wording:
                known = with_judgments(Query(query_id, *wording), {d: saved[d] for d in edited})
                by_hand.append(Change(known, with_judgments(Query(query_id, *right), edited)))
        return lost, by_hand

    def knows(self, query_id: str, doc_id: str, given: Judgment | None) -> bool:
        """Whether a workbench gave this grade, or took it away."""
        return (
            doc_id in self._saved.get(query_id, ()) or (query_id, doc_id, given) in self._replaced
        )

    def _was(self, *value: object) -> bool:
        return 0 < self._replaced[value] <= _MOST_OVERTURNS

    def _remember(self, change: Change) -> None:
        self.used = True
        query_id, before, after = change.query_id, change.before, change.after
        for doc_id in change.doc_ids:
            if old := judgment(before, doc_id):
                self._replaced[query_id, doc_id, old] += 1
            if new := judgment(after, doc_id):
                self._saved[query_id][doc_id] = new
            else:
                self._saved[query_id].pop(doc_id, None)
        if after is None:
            self._wordings.pop(query_id, None)
            self._saved.pop(query_id, None)
            return
        self._wordings[query_id] = after.text, after.note
        if before is None:
            self._reworded.add(query_id)
        elif (before.text, before.note) != (after.text, after.note):
            self._reworded.add(query_id)
            self._replaced[query_id, (before.text, before.note)] += 1


def _to_json(query: Query | None, doc_ids: Iterable[str]) -> list[Any] | None:
    if query is None:
        return None
    given = {
        doc_id: (plain_grade(found.grade), detail_fields(found.detail))
        for doc_id in doc_ids
        if (found := judgment(query, doc_id))
    }
    return [query.id, query.text, query.note, given]


def _from_json(side: list[Any] | None) -> Query | None:
    if side is None:
        return None
    query_id, text, note, given = side
    judgments = {d: Judgment(grade, Detail(**fields)) for d, (grade, fields) in dict(given).items()}
    return with_judgments(Query(query_id, text, note), judgments)
