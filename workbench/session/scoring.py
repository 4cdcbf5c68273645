"""Keeps the means over all judged queries up to date, the lead measure first."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from workbench.evaluation.comparing.coverage import with_coverage
from workbench.evaluation.measuring.measures import Measure
from workbench.evaluation.scoreboard import Neighbourhood, Scoreboard
from workbench.evaluation.systems.system import System
from workbench.judgments.model import Query
from workbench.progress import Progress
from workbench.session.building import file_versions
from workbench.session.evaluation import Evaluation
from workbench.session.experiments import Evidence
from workbench.session.jobs import Derived

if TYPE_CHECKING:
    from workbench.session.session import Session

_CHEAP = 1.0  # Seconds. Scoring that takes less is prepared for tuning before any slider moves.


@dataclass(frozen=True)
class Subject:
    """What is measured, against what, and on which judgments."""

    system: System
    baseline: System | None
    evidence: Evidence
    files: Hashable  # the versions of the files that the systems read

    @cached_property
    def queries(self) -> Sequence[Query]:
        """Slow, so it is for a job to ask."""
        experiment = self.evidence.experiment
        others = [
            system for system in (self.baseline, self.system) if system and not system.tunable
        ]
        return experiment.shared_queries(others) if others else experiment.queries


class StageResult(NamedTuple):
    """One stage's evaluation, with what it is of."""

    subject: Subject
    evaluation: Evaluation


class Stage:
    """Scores some of the measures in one job, and gathers their candidates in another."""

    def __init__(
        self,
        session: "Session",
        name: str,
        inputs: Callable[[], tuple[Subject, tuple[Measure, ...]] | None],
        *,
        eager: bool,
    ) -> None:
        """Unless it is `eager`, costly gathering waits until the user starts to tune."""
        self._session = session
        self._eager = eager
        self._boards: tuple[Scoreboard, Scoreboard] | None = None  # the system's and the baseline's
        self._fitted: dict[System, System] = {}
        self.scoring: Derived[StageResult] = session.jobs.derive(name, inputs, self._score)
        session.jobs.derive("Gathering candidates", self._gathering_inputs, _gather)

    def _score(
        self, subject: Subject, measures: tuple[Measure, ...], progress: Progress
    ) -> StageResult:
        measured = with_coverage(measures)
        if not self._boards or self._boards[0].measures != measured:
            self._boards = Scoreboard(measured), Scoreboard(measured)
        board, baseline_board = self._boards
        experiment = subject.evidence.experiment
        queries = subject.queries
        self._fitted = {
            system: self._fit(system, subject)
            for system in (subject.system, subject.baseline)
            if system
        }
        scores = board.scores(self._fitted[subject.system], queries, progress)
        before = None
        comparisons = []
        if subject.baseline and queries:
            before = baseline_board.scores(self._fitted[subject.baseline], queries, progress)
            pair = subject.baseline, subject.system
            comparisons = experiment.compare_scores(pair, before, scores, measures)
        by_measure = {comparison.measure: comparison for comparison in comparisons}
        by_model = experiment.model_labelled and bool(queries)
        return StageResult(
            subject, Evaluation(scores, before, by_measure, experiment.notes, by_model)
        )

    def _fit(self, system: System, subject: Subject) -> System:
        """A run or a function is checked against the judgments once, and not at every grade."""
        if system.tunable or not subject.queries:
            return system
        if system in self._fitted:
            return self._fitted[system]
        subject.evidence.experiment.check(system)
        return subject.evidence.experiment.fitted(system)

    def _gathering_inputs(self) -> tuple[Scoreboard, Neighbourhood, Sequence[Query]] | None:
        result = self.scoring.value
        if not (result and self._boards and result.subject.system.tunable):
            return None
        board = self._boards[0]
        if board.neighbourhood is None:
            return None
        cheap = self._eager or self.scoring.seconds < _CHEAP
        # A cluster is left alone until its setting is tuned.
        if board.tuning or (cheap and not self._session.collection.remote):
            return board, board.neighbourhood, result.subject.queries
        return None


class Scoring:
    """nDCG@10 needs ten results a query and AP a thousand, so deeper measures wait their turn."""

    def __init__(self, session: "Session") -> None:
        self._session = session
        self._subject: Subject | None = None
        self._joined: tuple[StageResult, StageResult, Evaluation] | None = None
        self.lead = Stage(session, "Scoring", self._lead_inputs, eager=True).scoring
        self.deep = Stage(session, "Scoring deeper", self._deep_inputs, eager=False).scoring

    @property
    def evaluation(self) -> Evaluation | None:
        """The latest. It lacks the deeper measures until they have caught up with the lead one."""
        lead = self.lead.value
        deep = self.deep.current
        if not (lead and deep and deep.subject is lead.subject):
            return lead.evaluation if lead else None
        if not (self._joined and self._joined[0] is lead and self._joined[1] is deep):
            self._joined = lead, deep, lead.evaluation.joined(deep.evaluation)
        return self._joined[2]

    @property
    def earlier(self) -> Evaluation | None:
        """The last values of the deeper measures, to be shown faintly until new ones come."""
        return self.deep.value.evaluation if self.deep.value else None

    def _lead_inputs(self) -> tuple[Subject, tuple[Measure, ...]]:
        session = self._session
        files = file_versions(session.system, session.baseline)
        subject = Subject(session.system, session.baseline, session.experiments.evidence, files)
        if subject != self._subject:
            self._subject = subject
        assert self._subject
        return self._subject, self._measures(deep=False)

    def _deep_inputs(self) -> tuple[Subject, tuple[Measure, ...]] | None:
        measures = self._measures(deep=True)
        return (self.lead.value.subject, measures) if self.lead.value and measures else None

    def _measures(self, *, deep: bool) -> tuple[Measure, ...]:
        session = self._session
        depth = max(session.lead.depth, session.k)
        return tuple(measure for measure in session.measures if (measure.depth > depth) == deep)


def _gather(
    board: Scoreboard, near: Neighbourhood, queries: Sequence[Query], progress: Progress
) -> None:
    board.gather(near, queries, progress)
