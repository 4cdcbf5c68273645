"""Diagnosing the setting, tuning all its parameters, and trying what they suggest."""

from workbench.diagnosis.diagnosis import Diagnosis, Problem, diagnose
from workbench.errors import WorkbenchError
from workbench.evaluation.measuring.measures import Measure
from workbench.evaluation.systems.setting import SettingSystem
from workbench.progress import Progress
from workbench.session.experiments import Evidence
from workbench.session.jobs import Job
from workbench.session.session import Session
from workbench.settings.setting import Setting
from workbench.tuning.all_parameters import tune_all
from workbench.tuning.cross_validation import Tuning

TUNING = "Tuning"


class Diagnosing:
    """The diagnosis of the session's setting, and which of its problems is selected."""

    def __init__(self, session: Session) -> None:
        _need_a_setting(session)
        self._session = session
        self.cursor = 0
        self.job = session.jobs.derive(
            "Diagnosing",
            lambda: (session.tuned, session.experiments.evidence, session.lead),
            _diagnosed,
            self._select_own_problem,
        )

    @property
    def problems(self) -> list[Problem]:
        return list(self.job.current.problems) if self.job.current else []

    @property
    def selected(self) -> Problem | None:
        return self.problems[self.cursor] if self.problems else None

    def go(self, row: int) -> None:
        self.cursor = max(0, min(row, len(self.problems) - 1))

    def try_change(self) -> None:
        problem = self._needed()
        if not problem.trial:
            raise WorkbenchError(f"There is no change to try for this. {problem.advice}")
        _try(self._session, self._session.setting, problem.trial.system.setting)
        if problem.finding_for(self._session.query.id) is None:
            self.open_worst_query()

    def open_worst_query(self) -> None:
        self._session.pick(self._needed().findings[0].query)

    def _needed(self) -> Problem:
        if not self.selected:
            raise WorkbenchError(
                "The diagnosis has not come." if self.job.busy else "Nothing fails."
            )
        return self.selected

    def _select_own_problem(self, diagnosis: Diagnosis) -> None:
        """The user who asks while looking at a bad query wants to hear about that one."""
        query_id = self._session.query.id
        rows = (n for n, problem in enumerate(diagnosis.problems) if problem.finding_for(query_id))
        self.cursor = next(rows, 0)


def tuning_job(session: Session, *, again: bool = False) -> Job[Tuning]:
    """The search of all parameters that is running or has finished, or else a new one."""
    job = session.jobs.started(TUNING)
    if job and (job.busy or (job.value and not again)):
        return job
    _need_a_setting(session)
    system = session.tuned
    evidence = session.experiments.evidence
    measure = session.lead

    def work(progress: Progress) -> Tuning:
        return tune_all(system, evidence.experiment, measure, progress=progress)

    def finished(tuning: Tuning) -> None:
        session.experiments.add_tuning(tuning.record)
        session.jobs.notify("Tuning has finished. T shows what it found.")

    return session.jobs.start(TUNING, work, finished)


def try_tuned(session: Session, tuning: Tuning | None) -> None:
    if tuning is None:
        raise WorkbenchError("Tuning has not finished.")
    if not tuning.contributions:
        raise WorkbenchError("Tuning found nothing better.")
    _try(session, tuning.baseline.setting, tuning.best.setting)


def _try(session: Session, start: Setting, setting: Setting) -> None:
    """A baseline that is pinned stays, so that several changes add up against it."""
    if not session.baseline:
        session.pin(SettingSystem(session.engine, start))
    session.tune(setting)


def _need_a_setting(session: Session) -> None:
    session.need_grades()
    if session.other:
        raise WorkbenchError(f"{session.other.name} is shown, and it has no setting to change.")


def _diagnosed(
    system: SettingSystem, evidence: Evidence, measure: Measure, progress: Progress
) -> Diagnosis:
    return diagnose(system, evidence.experiment, measure, progress=progress)
