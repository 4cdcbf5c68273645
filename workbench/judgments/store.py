"""A judgments file that is open for grading. A change shows at once and is saved soon after."""

import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.files import decode_toml, replacing, state_folder
from workbench.judgments.change import Change, applied, differences
from workbench.judgments.edit import RemovedText
from workbench.judgments.extension import extended, own_part
from workbench.judgments.journal import Journal, LostGrade
from workbench.judgments.layout import Layout
from workbench.judgments.model import Judgments, Query
from workbench.judgments.saving import ConcurrentWrite, locked, read, write
from workbench.judgments.toml import dumps_toml
from workbench.text import count

_EMPTY = Judgments()
_ATTEMPTS = 8


class Store:
    """The file's judgments, with the changes that are waiting to be saved.

    The file is the truth: only a change given to `apply` is ever written. `start` is the content
    while there is no file, and the first change creates it. Records in `judgments` keep their
    identity for as long as they do not change, so callers can cache by it.

    Given the file's own judgments, `imported` reads those that they extend, if there are any. It
    must return the same object for as long as they stay the same.
    """

    def __init__(
        self,
        path: Path,
        start: Judgments = _EMPTY,
        imported: Callable[[Judgments], Judgments | None] = lambda own: None,
    ) -> None:
        self.path = path
        self._journal = Journal(path)
        self._path = path.absolute()
        self._start = start
        self._removed = RemovedText()
        self._data = read(path)
        self._layout = self._parse(self._data)
        self._pending: list[Change] = []
        self._notices: list[str] = []
        self._viewing = threading.Lock()  # held only for moments, so that `apply` never waits
        self._syncing = threading.Lock()
        self._read_imported = imported
        self._imported = imported(self._layout.judgments)
        self.judgments = self._held()
        self._changes_read = 0
        self.outside_changes = 0  # how many changes from outside `judgments` has taken in
        self.head: dict[str, str] = {}  # keys to add to the top of the file at the next save

    @property
    def unsaved(self) -> int:
        """How many changes are in `judgments` but not in the file."""
        return len(self._pending)

    def apply(self, *changes: Change) -> None:
        """Make changes in memory. The next `sync` saves them."""
        for change in changes:
            change.check()
        with self._viewing:
            self._pending += changes
            queries = applied(changes, self.judgments.queries)
            if queries != self.judgments.queries:
                self.judgments = replace(self.judgments, queries=queries)

    def sync(self) -> list[str]:
        """Pick up outside changes and save pending ones. Returns notices for the user.

        After a WorkbenchError the file is untouched, and the changes wait for the next call.
        """
        with self._syncing:
            # Reading before taking the lock keeps the slow part from holding up others.
            if self._read() or self._pending:
                saved = 0
                try:
                    saved = self._save()
                finally:
                    self._show(saved)
            notices = self._notices
            self._notices = []
            return notices

    def lost(self) -> list[LostGrade]:
        """The grades that outside changes have taken from the file, now or at an earlier time."""
        with self._syncing:
            pending = {(c.query_id, target) for c in self._pending for target in c.targets}
            lost = self._journal.lost(self._held().queries)
        return [grade for grade in lost if (grade.query.id, grade.judgment.target) not in pending]

    def forget_lost(self) -> list[LostGrade]:
        """Accept the file as it is. Returns the grades that can no longer be restored."""
        lost = self.lost()
        with self._syncing:
            self._journal.forget(lost)
        return lost

    def restoring(self, lost: Iterable[LostGrade]) -> list[Change]:
        """The changes that put lost grades back."""
        by_query = defaultdict(list)
        for grade in lost:
            by_query[grade.query.id].append(grade)
        changes = []
        for query_id, grades in by_query.items():
            held = self.judgments.queries.get(query_id)
            restored = (held or grades[0].query).with_judgments(g.judgment for g in grades)
            changes.append(Change(held, restored))
        return changes

    def rescue(self) -> Path:
        """Write all judgments, saved or not, to a new file in a place that is likely to work."""
        data = dumps_toml(self.judgments).encode()
        name = f"{self.path.stem[:40]}-{time.strftime('%Y%m%d-%H%M%S')}.toml"
        for folder in (state_folder, tempfile.gettempdir):
            with suppress(OSError):
                copy = Path(tempfile.mkdtemp(prefix="workbench-unsaved-", dir=folder()), name)
                with replacing(copy) as file:
                    file.write(data)
                return copy
        raise WorkbenchError(
            "no copy could be written to the state folder or the temporary folder. "
            "Free some space and try again.",
            self.path,
        )

    def judge_of(self, query: Query, target: str) -> str:
        """Who gave a grade. The judge of this file did not give those of the one it extends."""
        base = self._imported.queries.get(query.id) if self._imported else None
        if base and base.judgment(target) == query.judgment(target):
            return str(base.details.get(target, {}).get("judge", ""))
        return self.judgments.judge_of(query, target)

    def _parse(self, data: bytes, like: Layout | None = None) -> Layout:
        if not data:
            return Layout(self.path, self._start)
        return Layout.parse(decode_toml(data, self.path), self.path, like)

    def _held(self) -> Judgments:
        """What is on disk."""
        return extended(self._imported, self._layout.judgments)

    def _read(self) -> bool:
        """Catch up with the file and the one that it extends. Returns whether there is news."""
        self._changes_read += self._read_own()
        imported = self._read_imported(self._layout.judgments)
        self._changes_read += imported is not self._imported
        self._imported = imported
        return self._changes_read != self.outside_changes

    def _read_own(self) -> bool:
        data = read(self._path, self._data)
        if data == self._data:
            return False
        old = self._layout.judgments.queries
        self._layout = self._parse(data, self._layout)
        self._data = data
        new = self._layout.judgments.queries
        self._journal.keep_dropped(differences(old, new))
        dropped = [grade for grade in self._journal.lost(new) if grade.was_in(old)]
        if dropped:
            self._notices.append(
                f"{self.path.name} was changed from outside, and lost "
                f"{count(len(dropped), 'grade')}. Press R to see or restore them."
            )
        return True

    def _save(self) -> int:
        """Returns how many of the pending changes were saved."""
        if not self._pending:
            return 0
        with locked(self._path):
            for _ in range(_ATTEMPTS - 1):
                with suppress(ConcurrentWrite):
                    return self._write()
            return self._write()

    def _write(self) -> int:
        self._read()
        pending = self._pending.copy()
        own = self._layout.judgments.queries
        held = self._held().queries
        wanted = applied(pending, held)
        if self._imported:
            wanted = own_part(self._imported, own, differences(held, wanted))
        changes = differences(own, wanted)
        if changes:
            layout = self._layout.edited(wanted, self._removed).with_head(self.head)
            # First, or another workbench could take a cleared grade for a dropped one.
            self._journal.record(changes)
            self._data = write(self._path, layout.text, self._data)
            self._layout = layout
        self._notices += _overruled(pending, held)
        return len(pending)

    def _show(self, saved: int) -> None:
        """Rebuild `judgments` from the file and the changes that are still to be saved."""
        held = self._held()
        # The costly comparison is made before `apply` is shut out.
        queries = _reusing(self.judgments.queries, held.queries)
        with self._viewing:
            self._pending = self._pending[saved:]
            shown = self.judgments
            view = replace(held, queries=_reusing(shown.queries, applied(self._pending, queries)))
            if view != shown or list(view.queries) != list(shown.queries):
                self.judgments = view
            self.outside_changes = self._changes_read


def _reusing(old: Mapping[str, Query], new: Mapping[str, Query]) -> dict[str, Query]:
    """`new`, made of the objects in `old` wherever they are equal."""
    queries = dict(new)
    for query_id, query in new.items():
        known = old.get(query_id)
        if known is not None and known is not query and known == query:
            queries[query_id] = known
    return queries


def _overruled(pending: Sequence[Change], held: Mapping[str, Query]) -> Iterator[str]:
    """A notice for each grade that replaces one which the user had not yet seen."""
    seen = set()
    for change in pending:
        change = change.aimed_at(held)
        for target in change.targets:
            old, new, theirs = (
                query.grades.get(target) if query else None
                for query in (change.before, change.after, held.get(change.query_id))
            )
            is_first = (change.query_id, target) not in seen
            seen.add((change.query_id, target))
            if is_first and new not in (None, old) and theirs not in (None, old, new):
                yield f"{target} was just graded {theirs:g} elsewhere. Yours, {new:g}, is kept."
