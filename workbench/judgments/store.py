"""A judgments file that is open for grading. A change shows at once and is saved soon after."""

import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.files import decode_toml, replacing, state_folder
from workbench.judgments.change import Change, applied, differences, judgment
from workbench.judgments.edit import Offcuts
from workbench.judgments.journal import Journal
from workbench.judgments.layout import Layout
from workbench.judgments.model import Judgments, Query
from workbench.judgments.saving import Overtaken, editing_toml, locked, read, write
from workbench.judgments.toml import dumps_toml
from workbench.text import count

__all__ = ["Change", "Store", "editing_toml"]

_EMPTY = Judgments()
_ATTEMPTS = 8


class Store:
    """`start` is the content to begin with if there is no file, which the first change creates.

    Records in `judgments` keep their identity for as long as they do not change.
    """

    def __init__(self, path: Path, start: Judgments = _EMPTY) -> None:
        self.path = path
        self._path = path.absolute()
        self._journal = Journal(self._path)
        self._offcuts = Offcuts()
        self._data = read(path)
        text = decode_toml(self._data, path)
        self._layout = Layout.parse(text, path) if self._data else Layout(path, start)
        self._pending: list[Change] = []
        self._lost: list[Change] = []  # saved once, dropped by another program, not yet put back
        self._notices: list[str] = []
        self._viewing = threading.Lock()  # held only for moments, so that `apply` never waits
        self._syncing = threading.Lock()
        self.judgments = start
        self._show(saved=0)

    @property
    def unsaved(self) -> int:
        """How many changes are in `judgments` but not in the file."""
        return len(self._pending) + len(self._lost) or int(self._vanished)

    def apply(self, change: Change) -> None:
        """Make a change in memory. The next `sync` saves it."""
        change.check()
        with self._viewing:
            self._pending.append(change)
            queries = applied([change], self.judgments.queries)
            if queries.get(change.query_id) is not self.judgments.queries.get(change.query_id):
                self.judgments = replace(self.judgments, queries=queries)

    def sync(self) -> list[str]:
        """Pick up outside changes and save pending ones. Returns notices for the user.

        After a WorkbenchError the file is untouched, and the changes wait for the next call.
        """
        with self._syncing:
            # Reading before taking the lock keeps the slow part from holding up others.
            if self._read() or self.unsaved:
                saved = 0
                try:
                    saved = self._save()
                finally:
                    self._show(saved)
            notices, self._notices = self._notices, []
            return notices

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

    def _read(self) -> bool:
        """Catch up with the file and the journal. Returns whether either had changed."""
        data, before = read(self._path, self._data), self._layout.judgments
        changed = data != self._data
        if changed and data:
            self._layout = Layout.parse(decode_toml(data, self.path), self.path, self._layout)
        self._data = data
        changed |= self._journal.catch_up()
        if changed and not data:
            fate = "are kept" if self._vanished else "will be written again at your next change"
            self._notices.append(f"{self.path.name} was deleted or emptied. Its grades {fate}.")
        elif gone := sum(self._removed(before)):
            self._notices.append(f"Another program removed {count(gone, 'grade')} from the file.")
        return changed

    def _removed(self, before: Judgments) -> Iterator[bool]:
        """For each grade that left the file, whether no workbench accounts for it."""
        if before is not self._layout.judgments:
            for query in before.queries.values():
                now = self._layout.judgments.queries.get(query.id)
                if now is not query:
                    for doc_id in query.grades.keys() - (now.grades.keys() if now else ()):
                        yield not self._journal.knows(query.id, doc_id, judgment(query, doc_id))

    def _save(self) -> int:
        """Returns how many of the pending changes were saved."""
        self._lost, by_hand = self._journal.compare(self._layout.judgments)
        if not (self.unsaved or by_hand):
            return 0
        with locked(self._path):
            for _ in range(_ATTEMPTS - 1):
                with suppress(Overtaken):
                    return self._write()
            return self._write()

    @property
    def _vanished(self) -> bool:
        """Whether the file must be written again. One that was only looked at may stay deleted."""
        return self._journal.used and not self._data

    def _write(self) -> int:
        self._read()
        pending = self._pending.copy()
        self._lost, by_hand = self._journal.compare(self._layout.judgments)
        mended = self._mended()
        wanted = applied(pending, mended)
        changes = differences(mended, wanted)
        if changes or self._lost or self._vanished or (pending and not self._data):
            layout = self._layout.edited(wanted, self._offcuts)
            self._data, self._layout = write(self._path, layout.text, self._data), layout
        self._journal.record([*by_hand, *self._lost, *changes])
        self._notices += _notices(self._lost, pending, mended)
        self._lost = []
        return len(pending)

    def _mended(self) -> dict[str, Query]:
        """The file's queries, with what it has lost put back."""
        restored = {change.query_id: change.after for change in self._lost if change.after}
        return {**self._layout.judgments.queries, **restored}

    def _show(self, saved: int) -> None:
        """Rebuild `judgments` from the file and the changes that are still to be saved."""
        held = self._layout.judgments
        # The costly comparison is made before `apply` is shut out.
        base = _reusing(self.judgments.queries, self._mended())
        with self._viewing:
            shown, pending = self.judgments, self._pending[saved:]
            view = replace(held, queries=_reusing(shown.queries, applied(pending, base)))
            if view != shown or list(view.queries) != list(shown.queries):
                self.judgments = view
            self._pending = pending


def _reusing(old: Mapping[str, Query], new: Mapping[str, Query]) -> dict[str, Query]:
    return {
        key: query if (known := old.get(key)) is query or known != query else old[key]
        for key, query in new.items()
    }


def _notices(
    lost: Sequence[Change], pending: Sequence[Change], held: Mapping[str, Query]
) -> Iterator[str]:
    if lost:
        grades = sum(len(change.doc_ids) for change in lost)
        what = count(grades, "grade") if grades else count(len(lost), "query", "queries")
        yield f"Put back {what} that another program had dropped from the file."
    seen = set()
    for change in pending:
        for doc_id in change.doc_ids:
            old, new, theirs = (
                query.grades.get(doc_id) if query else None
                for query in (change.before, change.after, held.get(change.query_id))
            )
            first = (change.query_id, doc_id) not in seen
            seen.add((change.query_id, doc_id))
            if first and new not in (None, old) and theirs not in (None, old, new):
                yield f"{doc_id} was just graded {theirs:g} elsewhere. Yours, {new:g}, is kept."
