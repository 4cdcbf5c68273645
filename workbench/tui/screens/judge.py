"""Blind judging: a query and a document, with no rank, score or system."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import ceil
from typing import ClassVar

from rich.segment import Segment
from textual.app import ComposeResult
from textual.binding import BindingType

from workbench.errors import WorkbenchError
from workbench.evaluation.comparison import Comparison
from workbench.evaluation.queue import Pair
from workbench.evaluation.systems import System
from workbench.judgments.model import Query
from workbench.ranking.document import Document
from workbench.session.evaluation import verdicts
from workbench.session.judging_tasks import Pooled, Review, Round
from workbench.session.view import View
from workbench.tui.base import HELP, key
from workbench.tui.palette import BOLD, DIM, Line, number, wrapped
from workbench.tui.screens.dialogs import Prompt
from workbench.tui.screens.grading import GradeKeys
from workbench.tui.widgets.hints import Hints
from workbench.tui.widgets.measures import verdict
from workbench.tui.widgets.pane import Painted
from workbench.tui.widgets.reader import Reader
from workbench.tui.widgets.status import save_state, spread


class JudgeScreen(GradeKeys):
    """Judging."""

    BINDINGS: ClassVar[list[BindingType]] = [
        key("s", "skip", "Skip", "Skip this document", True),
        key("c", "annotate", "Note", "Write a note to go with the grade", True),
        key("f", "find_more", "Find more", "Search for this query in other words", True),
        key("escape", "app.pop_screen", "Leave", "Go to the main screen", True, "esc"),
        key("q", "app.quit", "Quit", "Quit. The same command goes on from here", True),
        HELP,
    ]

    def __init__(self, work: Round | Sequence[System]) -> None:
        super().__init__()
        self._work = work
        self._round: Round | None = None
        self._pair: Pair | None = None
        self._document: Document | None = None
        self._note = ""
        self._history: list[tuple[Pair, bool]] = []  # and whether it was skipped
        self._reader = Reader(follows=False, classes="focus")

    def compose(self) -> ComposeResult:
        yield Painted(self._progress, classes="line")
        yield Painted(self._brief, classes="brief")
        yield self._reader
        yield Painted(self._scale, classes="line")
        yield Hints()

    def on_mount(self) -> None:
        self._lane, work = self.live.lane(), self._work
        if isinstance(work, Pooled | Review):
            self._start(work)
        else:
            queries = [query for query in self.session.grading.listing.by_id.values() if query.text]
            self._lane.run(lambda p: Pooled(work, queries, self.session.k, p), self._start)

    def on_unmount(self) -> None:
        self._lane.close()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return parameters != (None,) and (action, parameters) != ("undo", (True,))

    async def target(self) -> tuple[Query, str] | None:
        await self.live.until(lambda: not self._lane.busy)
        return (self._query(self._pair), self._pair.doc_id) if self._pair else None

    def give(self, query: Query, doc_id: str, grade: int | None, advance: bool) -> None:
        if grade is not None:
            self.session.grading.grade(query, doc_id, grade, self._document, self._note)
            self._history.append((Pair(query.id, doc_id), False))
            self._ask()

    async def action_skip(self) -> None:
        if await self.target() and self._round and self._pair:
            self._round.skip(self._pair)
            self._history.append((self._pair, True))
            self._ask()

    def action_undo(self, redo: bool = False) -> None:
        if not (self._history and self._round):
            raise WorkbenchError("Nothing to undo.")
        pair, skipped = self._history.pop()
        if skipped:
            self._round.unskip(pair)
        else:
            self.session.grading.undo()
        self._ask(pair)

    async def action_annotate(self) -> None:
        if await self.target():
            hint = "It is saved with the grade that you give next."
            await self.app.push_screen(Prompt("Note", hint, self._note, self._noted))

    async def action_find_more(self) -> None:
        if target := await self.target():
            self.session.pick(target[0])
            self.app.pop_screen()
            await self.app.run_action("find_more", self.app.screen)

    def _noted(self, note: str) -> None:
        self._note = note

    def _query(self, pair: Pair) -> Query:
        """A query that was deleted meanwhile comes back with its next grade."""
        return self.session.grading.listing.by_id.get(pair.query_id) or replace(
            self._queries[pair.query_id], grades={}, details={}
        )

    def _start(self, work: Round) -> None:
        self._round, self._queries = work, self.session.grading.listing.by_id
        self._ask()

    def _ask(self, pair: Pair | None = None) -> None:
        """Show this pair or the next, or else the outcome."""
        assert self._round
        session, work, current = self.session, self._round, self._pair
        pair = pair or work.next(session.grading.store.judgments, current and current.query_id)
        self._pair, self._note = None, ""
        if not pair:
            judged, measure = session.grading.listing.judged, session.lead
            self._lane.run(lambda p: verdicts(work.compared, judged, measure, p), self._finish)
            return
        source, text = session.source, self._query(pair).text

        def then(loaded: tuple[Document | None, View]) -> None:
            self._pair, (self._document, view) = pair, loaded
            absent = {"text": "This document is not in the corpus. Press s to skip it."}
            self._reader.label(pair.doc_id)
            self._reader.read(self._document or Document(pair.doc_id, absent), view)
            self.show()

        self._lane.run(
            lambda _: (source.document(pair.doc_id), View(session.view.search, source.words(text))),
            then,
            patient=True,
        )

    def _finish(self, comparisons: list[Comparison]) -> None:
        def text(width: int) -> Iterator[Line]:
            yield from ([], [Segment("Nothing is left to judge.", BOLD)], [])
            for c in comparisons:
                assert self._round
                yield from wrapped(
                    f"{c.system} against {self._round.compared[0].name}", width, BOLD
                )
                figures = f"{c.measure} {number(c.baseline)} → {number(c.value)}"
                yield [Segment(f"{figures} · won {c.wins}, tied {c.ties}, lost {c.losses}")]
                yield from (verdict(c, self.palette), *wrapped(c.reason, width, DIM), [])
            yield from wrapped("Esc goes to the main screen, u undoes, and q quits.", width, DIM)

        self._reader.label("Done")
        self._reader.write(comparisons, text)
        self.show()

    def _progress(self, width: int) -> Iterator[Line]:
        if not self._round:
            yield [Segment(f" Pooling results… {self._lane.progress:.0%}", DIM)]
            return
        status = self._round.status(self.session.grading.store.judgments)
        done = round(12 * status.judged / max(status.total, 1))
        share = ceil(100 * status.open)  # 0 only when nothing can move it
        still = f" · {share}% of the comparison open" if self._round.compared else ""
        line = [
            Segment(f" {self._round.title} ", BOLD),
            Segment("━" * done, self.palette.accent),
            Segment("─" * (12 - done), DIM),
            Segment(f" {status.judged:,}/{status.total:,}{still}"),
        ]
        yield spread(line, [save_state(self.live, self.palette)], width)

    def _brief(self, width: int) -> Iterator[Line]:
        if self._pair and self._round:
            query, remark = self._query(self._pair), self._round.remarks.get(self._pair, "")
            yield from wrapped(query.text[:2000], width, self.palette.accent)[:4]
            yield from wrapped(query.note[:2000], width, DIM)[:5] if query.note else ()
            for aside in filter(None, [remark, self._note and f"✎ {self._note}"]):
                yield from wrapped(aside, width, self.palette.warning)[:2]

    def _scale(self, width: int) -> Iterator[Line]:
        scale, line = self.session.project.scale, [Segment(" ")]
        for grade, label in scale.items():
            line += [self.palette.grade(grade, max(scale)), Segment(f" {label}  ")]
        yield line
