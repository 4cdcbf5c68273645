"""The failing queries by cause, each with a change to try."""

from collections.abc import Iterator

from rich.segment import Segment
from textual.app import ComposeResult

from workbench.diagnosis.diagnosis import Problem
from workbench.diagnosis.wording import details, summary
from workbench.session.fixing import Diagnosing
from workbench.session.session import Session
from workbench.tui.base import SessionScreen
from workbench.tui.palette import BOLD, DIM, PLAIN, Line, fit, number, wrapped
from workbench.tui.widgets.hints import Hints
from workbench.tui.widgets.pane import Page, Rows

_SHOWN_QUERIES = 30
_LABEL_WIDTH = 11
_FIGURES_WIDTH = 17


class DiagnosisScreen(SessionScreen):
    """The causes above, and the selected one's queries, change and losses below."""

    KEYS = ("The diagnosis", "Leaving")

    def __init__(self, session: Session) -> None:
        self.diagnosing = Diagnosing(session)
        super().__init__(session)
        self.jobs.append(self.diagnosing.job)
        self._details = Page(classes="fill")

    def compose(self) -> ComposeResult:
        yield Causes(self.diagnosing, classes="causes focus")
        yield self._details
        yield Hints()

    def try_change(self) -> None:
        self.diagnosing.try_change()
        self.close()

    def open_query(self) -> None:
        self.diagnosing.open_worst_query()
        self.close()

    def show(self) -> None:
        problem = self.diagnosing.selected
        self._details.label(problem.title if problem else "")
        self._details.write(
            id(problem), lambda width: self._text(problem, width) if problem else ()
        )
        super().show()

    def _text(self, problem: Problem, width: int) -> Iterator[Line]:
        lines = list(details(problem, _SHOWN_QUERIES))
        if own := problem.finding_for(self.session.query.id):
            evidence = f" ({', '.join(own.evidence)})" if own.evidence else ""
            lines.insert(0, ("this query", own.query.text + evidence))
        for label, text in lines:
            style = {"try": self.palette.accent, "this query": BOLD}.get(label, PLAIN)
            for row, line in enumerate(wrapped(text, width - _LABEL_WIDTH - 1, style)):
                yield [fit("" if row else label, _LABEL_WIDTH, DIM), *line]


class Causes(Rows):
    """A row for each cause, with its number of queries and what its change gains."""

    def __init__(self, diagnosing: Diagnosing, classes: str) -> None:
        super().__init__(classes=classes)
        self._diagnosing = diagnosing

    @property
    def cursor(self) -> int:
        return self._diagnosing.cursor

    def go(self, row: int) -> None:
        self._diagnosing.go(row)

    def paint(self, width: int, top: int, height: int) -> Iterator[Line]:
        job = self._diagnosing.job
        if not job.current:
            self.label("Diagnosis")
            state = job.error or f"{job.name}… {job.progress:.0%}"
            yield from wrapped(state, width, self.palette.bad if job.error else DIM)
            return
        problems = job.current.problems
        self.styles.height = max(len(problems), 1) + self.styles.gutter.height
        self.label(summary(job.current), "queries, and what the change gains" if problems else "")
        top = self.follow((self.cursor, height), self.cursor, len(problems))
        for row, problem in enumerate(problems[top:], top):
            gain = problem.trial.effect.difference if problem.trial else 0
            line = [
                fit(problem.title, width - _FIGURES_WIDTH, BOLD if row == self.cursor else PLAIN),
                Segment(f"{len(problem.findings):>7,}"),
                self.palette.signed(f"{number(gain, True) if problem.trial else '–':>8}", gain),
            ]
            yield self.shaded(line, width, row == self.cursor)
