"""The experiment on the grades as they are now, through which the app gets its verdicts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from workbench.evaluation.auditing.audit import audit
from workbench.evaluation.comparing.held_out import TuningRecord
from workbench.evaluation.experiment import Experiment
from workbench.judgments.model import Judgments
from workbench.project import Project
from workbench.project.experiments import (
    open_experiment,
    read_model_judgments,
    save_tuning,
)
from workbench.ranking.engine import Engine
from workbench.session.grading import Grading, Listing
from workbench.settings.setting import Setting


@dataclass(frozen=True, eq=False)
class Evidence:
    """All that verdicts rest on at one moment. It is quick to make, and so suits a job's inputs."""

    owner: "Experiments"
    engine: Engine
    listing: Listing
    tunings: Sequence[TuningRecord]

    @cached_property
    def experiment(self) -> Experiment:
        """This reads files, so ask for it in a job."""
        judgments = replace(self.listing.judgments, queries=self.listing.by_id)
        model_judgments = self.owner.audited_model_judgments(self.engine)
        project = self.owner.project
        return open_experiment(project, judgments, model_judgments, (), self.tunings, audited=True)


class Experiments:
    """Keeps the evidence up to date, with the tunings that are not yet saved."""

    def __init__(self, project: Project, grading: Grading) -> None:
        self.project = project
        self._grading = grading
        self._tunings: tuple[TuningRecord, ...] = ()
        self._evidence: Evidence | None = None
        self._audited: tuple[Engine, Judgments] | None = None

    @property
    def evidence(self) -> Evidence:
        """The same object until a grade, the corpus, a sample or a tuning changes."""
        now = self.project.engine(), self._grading.listing
        evidence = self._evidence
        if not evidence or (evidence.engine, evidence.listing) != now:
            evidence = Evidence(self, *now, self._tunings)
            self._evidence = evidence
        return evidence

    @cached_property
    def model_judgments(self) -> Judgments | None:
        listing = self._grading.listing
        return read_model_judgments(self.project, Judgments(listing.by_id))

    def audited_model_judgments(self, engine: Engine) -> Judgments | None:
        """Slow the first time for each state of the corpus."""
        if not self.model_judgments:
            return None
        if not self._audited or self._audited[0] is not engine:
            self._audited = engine, audit(self.model_judgments, engine.collection).judgments
        return self._audited[1]

    def add_tuning(self, record: TuningRecord | None) -> None:
        """From now on, a setting with the tuned values gets its held-out verdict."""
        if record and record not in self._tunings:
            self._tunings += (record,)
            self.forget()

    def save_tunings(self, setting: Setting) -> None:
        """Keep what tuned a setting that is being saved."""
        for record in self._tunings:
            if record.tuned(setting):
                save_tuning(self.project, record)

    def forget(self) -> None:
        """Read the samples and tunings again, since they have changed."""
        self._evidence = None
