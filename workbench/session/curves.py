"""The precision-recall curve and the gain curve."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from workbench.arrays import Floats
from workbench.evaluation.measuring.formulas import discount
from workbench.evaluation.measuring.judged_ranks import JudgedRanks
from workbench.evaluation.measuring.measures import parse_measures
from workbench.evaluation.measuring.scores import Evaluator
from workbench.evaluation.systems.system import System
from workbench.judgments.model import Query
from workbench.progress import Progress


class Curves(NamedTuple):
    """Means over some queries, by the name of the system."""

    precision: dict[str, Floats]  # interpolated, at each of eleven recall points
    gain: dict[str, Floats]  # discounted and cumulative, by rank; also of the "ideal" ranking


def curves(
    systems: Mapping[str, System], queries: Sequence[Query], depth: int, progress: Progress
) -> Curves:
    evaluator = Evaluator(queries, parse_measures("IPrec"))
    precision = {}
    gain = {"ideal": _mean_gain(JudgedRanks.ideal(queries), depth)}
    ideal: Floats = np.zeros(depth)  # where it depends on the passages, the highest is drawn
    for name, system in systems.items():
        found = system.judged_ranks(queries, evaluator.measures, progress)
        precision[name] = evaluator.scores(found, stored=system.stored).values.mean(axis=1)
        gain[name] = _mean_gain(found, depth)
        if found.own_ideal:
            gain["ideal"] = np.maximum(ideal, _mean_gain(found.own_ideal, depth))
            ideal = gain["ideal"]
    return Curves(precision, gain)


def _mean_gain(found: JudgedRanks, depth: int) -> Floats:
    top = found.cut(depth)
    gains = np.zeros((len(found.retrieved), depth))
    gains[top.rows, top.ranks - 1] = np.maximum(top.grades, 0) * discount(top.ranks)
    mean: Floats = gains.cumsum(axis=1).mean(axis=0)
    return mean
