"""The failing queries, grouped by cause, with the measured effect of a change for each."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from workbench.arrays import Floats
from workbench.diagnosis.causes import Cause, Examiner, Finding
from workbench.diagnosis.remedies import REMEDIES, Case
from workbench.errors import WorkbenchError
from workbench.evaluation.comparing.comparison import Comparison
from workbench.evaluation.comparing.coverage import with_coverage
from workbench.evaluation.experiment import Experiment
from workbench.evaluation.measuring.judged_ranks import JudgedRanks
from workbench.evaluation.measuring.measures import Measure
from workbench.evaluation.measuring.scores import Evaluator, Scores
from workbench.evaluation.systems.setting import SettingSystem
from workbench.judgments.model import Query
from workbench.progress import Progress, part_of, quiet
from workbench.tuning.documents import by_words_alone
from workbench.tuning.stop_words import can_stop, suspects, term_uses

FAILING = 0.7  # a query fails below this share of the best value that its grades allow
TOP = 10  # for a measure that has no cut-off
SHOWN_LOSSES = 10


@dataclass(frozen=True)
class Trial:
    """A change to try, and what it does to all the judged queries."""

    system: SettingSystem
    changes: str  # as the user would type them
    effect: Comparison
    mended: int  # how many of the cause's queries no longer fail


@dataclass(frozen=True)
class Problem:
    """The queries that fail for one cause, the worst first."""

    cause: Cause
    findings: Sequence[Finding] = field(repr=False)
    evidence: Sequence[str]  # the fields or words behind it, the commonest first
    trial: Trial | None

    @property
    def title(self) -> str:
        return REMEDIES[self.cause].title

    @property
    def advice(self) -> str:
        return REMEDIES[self.cause].advice

    def finding_for(self, query_id: str) -> Finding | None:
        return next((found for found in self.findings if found.query.id == query_id), None)

    def as_dict(self) -> dict[str, Any]:
        return {
            "cause": self.cause.value,
            "title": self.title,
            "advice": self.advice,
            "queries": [finding.query.id for finding in self.findings],
            "evidence": self.evidence,
            "try": self.trial and str(self.trial.system.setting),
            "effect": self.trial and _effect_as_dict(self.trial),
        }


@dataclass(frozen=True)
class Diagnosis:
    """Why a setting's queries fail. The problems come in order of what their changes gain."""

    measure: str
    value: float
    queries: int
    problems: Sequence[Problem]
    notes: Sequence[str]

    @property
    def failing(self) -> int:
        return sum(len(problem.findings) for problem in self.problems)

    def as_dict(self) -> dict[str, Any]:
        return {
            "measure": self.measure,
            "value": self.value,
            "queries": self.queries,
            "failing": self.failing,
            "causes": [problem.as_dict() for problem in self.problems],
            "notes": self.notes,
        }


def diagnose(
    system: SettingSystem,
    experiment: Experiment,
    measure: Measure,
    *,
    below: float = FAILING,
    progress: Progress = quiet,
) -> Diagnosis:
    """A query fails if it is `below` that share of the best value that its grades allow."""
    if not 0 < below <= 1:
        raise WorkbenchError(f"--below must be above 0 and at most 1, not {below:g}.")
    scores = experiment.scores(system, with_coverage([measure]), part_of(progress, 0, 4))
    queries = scores.queries
    bars = below * _best_possible(queries, measure)
    failing = np.flatnonzero(scores.values[0] < bars)
    failing = failing[np.argsort(scores.values[0][failing], kind="stable")].tolist()

    extra_words = _extra_words(system, queries, part_of(progress, 1, 4)) if failing else []
    examiner = Examiner(system, extra_words, experiment.complete)
    rankings = system.rankings([queries[row] for row in failing], measure.cutoff or TOP)
    rows_by_cause = defaultdict(list)
    findings = {}
    for row, ranking in zip(failing, rankings, strict=True):
        cause, evidence = examiner.cause(queries[row], ranking.doc_ids)
        findings[row] = Finding(queries[row], float(scores.values[0][row]), cause, evidence)
        rows_by_cause[cause].append(row)
        part_of(progress, 2, 4)(len(findings) / len(failing))

    problems: list[Problem] = []
    for cause, rows in rows_by_cause.items():
        case = Case(system, measure, queries, [findings[row] for row in rows])
        step = part_of(part_of(progress, 3, 4), len(problems), len(rows_by_cause))
        trial = _trial(case, experiment, scores, {row: bars[row] for row in rows}, step)
        names = [name for name, _ in case.evidence.most_common()]
        problems.append(Problem(cause, case.findings, names, trial))
    problems.sort(key=_gain_and_size, reverse=True)
    return Diagnosis(measure.name, scores.mean[measure.name], len(queries), problems, scores.notes)


def _best_possible(queries: Sequence[Query], measure: Measure) -> Floats:
    """For P@10 that is only 0.1, if one document is relevant."""
    if measure.counts_text:
        return np.array([float(max(query.grades.values()) > 0) for query in queries])
    best: Floats = Evaluator(queries, [measure]).scores(JudgedRanks.ideal(queries)).values[0]
    return best


def _extra_words(system: SettingSystem, queries: Sequence[Query], progress: Progress) -> list[str]:
    """Relevant documents must lack the word in every field, or that field is the cause."""
    if not can_stop(system):
        return []
    weights = {f"fields.{name}": 1 for name in system.collection.subjects("fields")}
    all_fields = by_words_alone(system).changed(weights)
    uses = []
    for query in queries:
        uses.append(term_uses(all_fields, query))
        progress(len(uses) / len(queries))
    return list(suspects(uses))


def _trial(
    case: Case, experiment: Experiment, before: Scores, bars: dict[int, float], progress: Progress
) -> Trial | None:
    """`bars` has the value at which each of the cause's queries, by its number, stops failing."""
    changes = REMEDIES[case.findings[0].cause].change(case)
    if not changes:
        return None
    changed = case.system.changed(changes)
    described = changed.setting.described(case.system.setting)
    after = changed.scores(case.queries, before.measures, progress)
    mended = sum(bool(after.values[0][row] >= bar) for row, bar in bars.items())
    systems = case.system, changed
    effect = experiment.measured(before, after, case.measure, described, systems)
    return Trial(changed, described, effect, mended)


def _gain_and_size(problem: Problem) -> tuple[float, int]:
    gain = problem.trial.effect.difference if problem.trial else 0
    return gain, len(problem.findings)


def _effect_as_dict(trial: Trial) -> dict[str, Any]:
    effect = trial.effect
    worst = [
        {"query_id": query.id, "query": query.text, "baseline": before, "value": after}
        for query, before, after in effect.worst_losses(SHOWN_LOSSES)
    ]
    figures = ("baseline", "value", "difference", "interval", "wins", "ties", "losses")
    return {
        "changes": trial.changes,
        **{name: getattr(effect, name) for name in figures},
        "mended": trial.mended,
        "worst_losses": worst,
    }
