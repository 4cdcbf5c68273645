"""The report on the live system against the baseline."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.evaluation.measuring.measures import FAMILIES
from workbench.evaluation.systems.system import System
from workbench.progress import Progress
from workbench.project.experiments import provenance
from workbench.report.content import Report
from workbench.report.writing import check_destination, write_report
from workbench.session.session import Session


def compared_systems(session: Session) -> list[System]:
    """The baseline and the system, under the names that a command would take."""
    session.need_grades()
    if len(session.systems) < 2:
        raise WorkbenchError(
            "That needs a baseline that differs. Pin one with b, or choose with B."
        )

    def named(system: System) -> System:
        if tunable := system.tunable:
            return replace(tunable, called=session.project.name_of(tunable.setting))
        return system

    return [named(system) for system in session.systems]


def start_report(session: Session, path: Path) -> None:
    """Write it in the background, in the format of the file's extension."""
    project = session.project
    check_destination(path, project)
    systems = compared_systems(session)
    lead = session.lead
    measures = [m for m in session.measures if m == lead or m.family != FAMILIES["Judged"]]
    evidence = session.experiments.evidence

    def work(progress: Progress) -> None:
        experiment = evidence.experiment
        comparisons = experiment.compare(systems, measures, progress=progress, by_tag=True)
        sources = partial(provenance, project, experiment, systems[0])
        write_report(Report(experiment, systems, comparisons, lead.name, sources), path, project)
        session.jobs.notify(f"Wrote {path}.")

    session.jobs.start("Writing the report", work, key=path)
