"""Blind judging: a query and a document, with no rank, score or system."""

from collections.abc import Iterator
from functools import partial
from math import ceil

from rich.segment import Segment
from textual.app import ComposeResult

from workbench.errors import WorkbenchError
from workbench.evaluation.comparing.comparison import Comparison
from workbench.ranking.document import Document
from workbench.session.judging import Judging
from workbench.session.judging_tasks import JudgingWork, Pooled
from workbench.session.session import Session
from workbench.tui.base import SessionScreen
from workbench.tui.palette import BOLD, DIM, Line, fit, number, spread, wrapped
from workbench.tui.screens.dialogs import InputDialog
from workbench.tui.screens.marking import MarkingScreen, brief
from workbench.tui.widgets.hints import Hints
from workbench.tui.widgets.pane import Painted
from workbench.tui.widgets.reader import Reader
from workbench.tui.widgets.scale import ScaleLine
from workbench.tui.widgets.status import save_state
from workbench.tui.widgets.verdict import verdict, verdict_details

_BAR_WIDTH = 12


class JudgeScreen(SessionScreen):
    """Asks for one grade after another: by default, on the results of the baseline and system."""

    KEYS = ("Judging", "Finding in the text")

    def __init__(self, session: Session, work: JudgingWork | None = None) -> None:
        if work is None and not session.grading.listing.by_id:
            raise WorkbenchError("There are no queries yet. Grade a result, or give --queries.")
        super().__init__(session)
        self.judging = Judging(session, work or session.systems)
        self.jobs += self.judging.jobs
        self._reader = Reader(follows=False, classes="focus")

    def compose(self) -> ComposeResult:
        yield Painted(self._progress, classes="line")
        yield Painted(self._brief, classes="brief")
        yield self._reader
        if self.session.project.judgments.model_judgments:
            yield Painted(self._model_grade, classes="revealed")
        yield ScaleLine()
        yield Hints()

    @property
    def ready(self) -> bool:
        return self.judging.ready

    def grade(self, grade: int) -> None:
        self.session.check_grade(grade)
        self.judging.grade(grade)

    def mark_relevant(self) -> None:
        self.judging.grade(self.session.least_relevant_grade)

    def skip(self) -> None:
        self.judging.skip()

    def undo(self) -> None:
        self.judging.undo()

    async def annotate(self) -> None:
        if self.judging.question:
            hint = "It is saved with the grade that you give next."
            accept = partial(setattr, self.judging, "note")
            await self.app.push_screen(
                InputDialog(self.session, "Note", hint, self.judging.note, accept)
            )

    async def mark_answer(self) -> None:
        if question := self.judging.question:
            self.show()
            query = self.judging.query(question.pair)
            screen = MarkingScreen(self.session, query, self._reader.current(), self.judging.mark)
            await self.app.push_screen(screen)

    def find_more(self) -> None:
        if question := self.judging.question:
            self.session.pick(self.judging.query(question.pair))
            self.close()
            self.workbench.main.find_more()

    def show(self) -> None:
        judging = self.judging
        if question := judging.question:
            doc_id = question.pair.doc_id
            absent = {"text": "This document is not in the corpus. Press s to skip it."}
            document = question.document
            self._reader.label(doc_id, document.title if document and document.whole else "")
            self._reader.read(document or Document(doc_id, absent), question.view)
        elif (outcome := judging.outcome) is not None:
            self._reader.label("Done")
            self._reader.reading = None
            self._reader.write(outcome, partial(self._outcome, outcome))
        else:
            error = next((job.error for job in judging.jobs if job.error), "")
            self._reader.label("")
            self._reader.say(error, self.palette.bad)
        super().show()

    def _outcome(self, comparisons: list[Comparison], width: int) -> Iterator[Line]:
        assert self.judging.task
        yield from ([], [Segment("Nothing is left to judge.", BOLD)], [])
        for comparison in comparisons:
            baseline = self.session.name_of(self.judging.task.compared[0])
            yield from wrapped(f"{comparison.system} against {baseline}", width, BOLD)
            change = f"{number(comparison.baseline)} → {number(comparison.value)}"
            counts = f"won {comparison.wins}, tied {comparison.ties}, lost {comparison.losses}"
            yield [Segment(f"{comparison.measure} as measured: {change} · {counts}")]
            yield verdict(comparison, self.palette)
            yield from verdict_details(comparison, width)
            for note in comparison.notes:
                yield from wrapped(note, width, DIM)
            yield []
        yield from wrapped("Esc goes to the main screen, u undoes, and q quits.", width, DIM)

    def _progress(self, width: int) -> Iterator[Line]:
        task = self.judging.task
        if not task:
            return
        status = task.status(self.session.grading.listing.judgments)
        done = round(_BAR_WIDTH * status.judged / max(status.total, 1))
        line = [
            Segment(f" {task.title} ", BOLD),
            Segment("━" * done, self.palette.accent),
            Segment("─" * (_BAR_WIDTH - done), DIM),
            Segment(f" {status.judged:,}/{status.total:,}"),
        ]
        if task.compared and isinstance(task, Pooled):
            # Rounded up, so that it is 0 only when no grade can move the result.
            line.append(Segment(f" · {ceil(100 * status.open)}% of the comparison open"))
        yield spread(line, [save_state(self.session, self.palette)], width)

    def _brief(self, width: int) -> Iterator[Line]:
        judging = self.judging
        if not (judging.question and judging.task):
            return
        pair = judging.question.pair
        query = judging.query(pair)
        yield from brief(query, width, self.palette)
        taken = self.session.grading.rules(query).of(pair.doc_id)
        if taken and taken.inherited:
            remark = f"Until you grade this, it inherits {taken.value:g} from {taken.source}."
            yield from wrapped(remark, width, DIM)[:2]
        if remark := judging.task.remarks.get(pair, ""):
            yield from wrapped(remark, width, self.palette.warning)[:2]
        if judging.note:
            yield from wrapped(f"✎ {judging.note}", width, self.palette.warning)[:2]

    def _model_grade(self, width: int) -> Iterator[Line]:
        """Only ever of the pair before, since a judge who sees it first tends to copy it."""
        answers = self.judging.answers
        if not answers or answers[-1].skipped:
            yield [Segment("The model's grade shows here once you have given yours.", DIM)]
            return
        pair, _, grade, by_model = answers[-1]
        style = DIM
        if by_model is None:
            other = "and the model has no grade"
        elif by_model.grade == grade:
            other = f"as did {by_model.model}"
        else:
            other = f"but {by_model.model} gave {by_model.grade:g}"
            style = self.palette.warning
        yield [fit(f"Last one: you gave {grade}, {other} · {pair.doc_id}", width, style)]
        if by_model:
            yield from wrapped(by_model.reason[:1000], width, DIM)[:2]
