"""The trend of the lead measure over the project's snapshots."""

from collections.abc import Iterator

from rich.segment import Segment
from textual.app import ComposeResult

from workbench.evaluation.snapshots import HistoryRow, Snapshot
from workbench.session.history import History
from workbench.session.session import Session
from workbench.text import count
from workbench.tui.base import SessionScreen
from workbench.tui.palette import BOLD, DIM, PLAIN, Line, fit, number, wrapped
from workbench.tui.screens.dialogs import InputDialog
from workbench.tui.widgets.hints import Hints
from workbench.tui.widgets.pane import Painted, Rows
from workbench.tui.widgets.verdict import verdict, verdict_details

_NO_SNAPSHOTS = (
    "No snapshots yet. Press n to keep this ranking, and later ones will show the trend."
)
_FIXED_WIDTH = 38  # of the columns other than the note and the trend


class HistoryScreen(SessionScreen):
    """A row for each snapshot and one for the live system. Any of them can become the baseline."""

    KEYS = ("The history", "Leaving")

    def __init__(self, session: Session) -> None:
        self.history = History(session)
        super().__init__(session)
        self.jobs.append(self.history.measuring)

    def compose(self) -> ComposeResult:
        yield Trend(self.history, classes="fill focus")
        yield Painted(self._selected, classes="brief")
        yield Hints()

    @property
    def ready(self) -> bool:
        return super().ready and not self.history.taking

    def pin(self) -> None:
        self.history.pin()
        self.close()

    async def take_snapshot(self) -> None:
        hint = "A few words to know it by. Later grades will measure it afresh."
        prompt = InputDialog(
            self.session, "Keep this ranking", hint, "", self.history.take_snapshot
        )
        await self.app.push_screen(prompt)

    def _selected(self, width: int) -> Iterator[Line]:
        rows = self.history.rows
        if len(rows) == 1:
            yield from wrapped(_NO_SNAPSHOTS, width, DIM)
        if not rows:
            return
        system, scores, comparison = rows[self.history.cursor]
        if comparison and isinstance(system, Snapshot):
            change = self.palette.signed(number(comparison.difference, True), comparison.difference)
            since = [Segment(f"Since {system.name}: "), change, Segment(" ")]
            yield since + verdict(comparison, self.palette)
            yield from verdict_details(comparison, width)
            yield [Segment(f"Taken of {system.record.system}", DIM)]
        for note in scores.notes[:3]:
            yield [Segment(note, DIM)]


class Trend(Rows):
    """Each row's value as a dot on a scale from the lowest to the highest."""

    def __init__(self, history: History, classes: str) -> None:
        super().__init__(classes=classes)
        self._history = history

    @property
    def cursor(self) -> int:
        return self._history.cursor

    def go(self, row: int) -> None:
        self._history.go(row)

    def paint(self, width: int, top: int, height: int) -> Iterator[Line]:
        rows = self._history.rows
        job = self._history.measuring
        if not rows:
            self.label("History")
            yield from wrapped(
                job.error or f"{job.name}…", width, self.palette.bad if job.error else DIM
            )
            return
        lead = rows[0].scores.measures[0].name
        queries = count(len(rows[0].scores.queries), "query", "queries")
        self.label(f"History of {lead}", f"{queries}, by today's grades")
        values = [row.scores.mean[lead] for row in rows]
        top = self.follow((self.cursor, height), self.cursor, len(rows))
        note_width = min(max(width - _FIXED_WIDTH, 0) // 2, 40)
        trend_width = max(width - _FIXED_WIDTH - note_width, 1)
        for n, row in enumerate(rows[top : top + height], top):
            step = values[n] - values[n - 1]
            line = [
                *self._described(row, note_width),
                Segment(f" {number(values[n]):>6} ", BOLD),
                self.palette.signed(f"{number(step, True):>7} ", step) if n else Segment(" " * 8),
                *self._dot(values[n], min(values), max(values), trend_width),
            ]
            yield self.shaded(line, width, n == self.cursor)

    def _described(self, row: HistoryRow, note_width: int) -> Line:
        system = row.system
        if isinstance(system, Snapshot):
            return [
                fit(f"{system.number:>2} {system.date}", 20, DIM),
                fit(system.record.note, note_width, PLAIN),
            ]
        return [fit("   now", 20, DIM), fit(self.session.name_of(system), note_width, BOLD)]

    def _dot(self, value: float, low: float, high: float, width: int) -> Line:
        place = round((width - 1) * (value - low) / (high - low)) if high > low else width // 2
        return [
            Segment("·" * place, self.palette.faint),
            Segment("●", self.palette.accent),
            Segment("·" * (width - 1 - place), self.palette.faint),
        ]
