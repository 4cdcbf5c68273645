"""The precision-recall curve and the gain curve, for each query."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from workbench.arrays import Floats
from workbench.evaluation.formulas import discount
from workbench.evaluation.judged_ranks import JudgedRanks
from workbench.evaluation.measures import parse_measures
from workbench.evaluation.scores import Evaluator
from workbench.evaluation.systems import System
from workbench.judgments.model import Query
from workbench.progress import Progress


class Curves(NamedTuple):
    precision: Floats  # interpolated, by query and each of eleven recall points
    gain: Floats  # discounted and cumulative, by query and rank


def curves(system: System, queries: Sequence[Query], depth: int, progress: Progress) -> Curves:
    evaluator = Evaluator(queries, parse_measures("IPrec"))
    found = system.found(queries, evaluator.depth, progress)
    return Curves(evaluator.scores(found, whole=system.whole).values.T, gain(found, depth))


def gain(found: JudgedRanks, depth: int) -> Floats:
    top, gains = found.cut(depth), np.zeros((len(found.retrieved), depth))
    gains[top.rows, top.ranks - 1] = np.maximum(top.grades, 0) * discount(top.ranks)
    return gains.cumsum(axis=1)
