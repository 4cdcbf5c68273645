"""Tuning everything at once, with every choice checked on queries that did not make it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.errors import WorkbenchError
from workbench.evaluation.experiment import Experiment
from workbench.evaluation.measuring.measures import Measure
from workbench.evaluation.systems.setting import SettingSystem
from workbench.judgments.model import Query
from workbench.progress import Progress, part_of, quiet
from workbench.tuning.cross_validation import Contribution, CrossValidation, Tuning, cell_of
from workbench.tuning.documents import by_words_alone
from workbench.tuning.keys import axes_of, switched_on
from workbench.tuning.search import SettingSearch
from workbench.tuning.stop_words import can_stop, term_uses


def tune_all(
    start: SettingSystem,
    experiment: Experiment,
    measure: Measure,
    *,
    folds: int = 5,
    seed: int = 0,
    progress: Progress = quiet,
) -> Tuning:
    """The whole search runs once for each fold, without that fold, and once on all the queries."""
    validation = CrossValidation(start, experiment, measure, folds, seed)
    queries = validation.queries
    measures = validation.before.measures
    axes = axes_of(start)
    if not axes:
        raise WorkbenchError(f"{start.name} has no parameter to tune.")
    # A query's terms are read from its own grades alone, so the folds may share them.
    widest = start.changed(switched_on(start.setting, axes).values)
    widest.ranker(lambda _: progress(0))
    lexical = by_words_alone(widest)
    uses = [term_uses(lexical, query) if can_stop(start) else {} for query in queries]
    searches = len(validation.rows) + 1

    def searched(rows: Sequence[int], number: int) -> SettingSystem:
        search = SettingSearch(
            start, [queries[row] for row in rows], measure, axes, [uses[row] for row in rows]
        )
        return search.run(part_of(progress, number, searches))

    best = searched(range(len(queries)), 0)
    for fold, left_out in enumerate(validation.rows):
        system = searched(np.flatnonzero(validation.fold_of != fold).tolist(), fold + 1)
        scores = system.scores([queries[row] for row in left_out.tolist()], measures)
        validation.choose(fold, system.setting, scores.values)

    found = cell_of(best.setting, best.scores(queries, measures))
    cells = [cell_of(start.setting, validation.before), found]
    contributions = _contributions(start, best, found.value, queries, measure)
    return replace(validation.outcome(found, cells), contributions=contributions)


def _contributions(
    start: SettingSystem,
    best: SettingSystem,
    value: float,
    queries: Sequence[Query],
    measure: Measure,
) -> list[Contribution]:
    """What is lost when each change alone is undone, the greatest first."""
    contributions = []
    for key in best.setting.changes_from(start.setting):
        without = best.changed({key: start.setting[key]})
        gain = value - without.scores(queries, [measure]).mean[measure.name]
        contributions.append(Contribution(key, gain))
    return sorted(contributions, key=lambda contribution: -contribution.gain)
