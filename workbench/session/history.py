"""The project's snapshots and the live system, measured by the grades as they are now."""

from collections.abc import Sequence

from workbench.errors import WorkbenchError
from workbench.evaluation.measuring.measures import Measure
from workbench.evaluation.snapshots import (
    HistoryRow,
    Snapshot,
    history,
    read_snapshots,
    take_snapshot,
)
from workbench.evaluation.systems.system import System
from workbench.progress import Progress
from workbench.session.experiments import Evidence
from workbench.session.session import Session

_TAKING = "Taking a snapshot"


class History:
    """The rows of the trend, oldest first, and a cursor on them."""

    def __init__(self, session: Session) -> None:
        session.need_grades()
        self._session = session
        self._row: int | None = None
        self.measuring = session.jobs.derive("Measuring the snapshots", self._inputs, self._measure)

    @property
    def rows(self) -> Sequence[HistoryRow]:
        return self.measuring.value or ()

    @property
    def cursor(self) -> int:
        """It starts on the latest snapshot."""
        row = len(self.rows) - 2 if self._row is None else self._row
        return max(0, min(row, len(self.rows) - 1))

    @property
    def taking(self) -> bool:
        job = self._session.jobs.started(_TAKING)
        return bool(job and job.imminent)

    def go(self, row: int) -> None:
        self._row = row

    def pin(self) -> None:
        """Make the selected row the baseline."""
        if not self.rows:
            raise WorkbenchError("The snapshots have not been measured yet.")
        self._session.pin(self.rows[self.cursor].system)

    def take_snapshot(self, note: str) -> None:
        if not note:
            raise WorkbenchError("Write a few words to know it by.")
        session = self._session
        system = session.system
        evidence = session.experiments.evidence

        def work(progress: Progress) -> Snapshot:
            folder = session.project.snapshots_folder
            return take_snapshot(
                folder, system, evidence.experiment.all_queries, note, progress=progress
            )

        self._row = None
        session.jobs.start(_TAKING, work)

    def _inputs(self) -> tuple[Evidence, System, Measure, object]:
        session = self._session
        job = session.jobs.started(_TAKING)
        return session.experiments.evidence, session.system, session.lead, job and job.value

    def _measure(
        self, evidence: Evidence, system: System, lead: Measure, latest: object, progress: Progress
    ) -> list[HistoryRow]:
        project = self._session.project
        snapshots = read_snapshots(project.snapshots_folder, project.collection)
        return history(evidence.experiment, snapshots, system, [lead], lead, progress)
