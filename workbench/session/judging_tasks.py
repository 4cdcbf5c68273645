"""Judging tasks: pairs of a query and a document, asked for one at a time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from workbench.evaluation.comparing.budget import budget_to_judge
from workbench.evaluation.measuring.measures import Measure
from workbench.evaluation.pooling.pool import Pair
from workbench.evaluation.pooling.queue import Queue, Status
from workbench.evaluation.systems.system import System
from workbench.judgments.merge import Disagreement
from workbench.judgments.model import Judgment, Judgments, Query
from workbench.progress import Progress


class Pooled(Queue):
    """The task of judging some systems' top results, in the order that the queue chooses."""

    title = "Judging"

    def __init__(
        self,
        systems: Sequence[System],
        queries: Sequence[Query],
        depth: int,
        measures: Sequence[Measure],
        progress: Progress,
    ) -> None:
        chars = budget_to_judge(measures, systems, queries)
        super().__init__(systems, queries, depth, progress, chars)
        self.compared = systems if len(systems) > 1 else ()
        self.remarks: Mapping[Pair, str] = {}


class Review:
    """The task of grading given pairs anew. Each has a remark that says why it is asked for."""

    compared: Sequence[System] = ()

    def __init__(self, title: str, remarks: Mapping[Pair, str], judgments: Judgments) -> None:
        self.title = title
        self.remarks = remarks
        self._first = {pair: _given(judgments, pair) for pair in remarks}
        self._skipped: set[Pair] = set()

    def next(self, judgments: Judgments, current_query_id: str | None = None) -> Pair | None:
        return next((pair for pair in self._open(judgments) if pair not in self._skipped), None)

    def skip(self, pair: Pair) -> None:
        self._skipped.add(pair)

    def unskip(self, pair: Pair) -> None:
        self._skipped.discard(pair)

    def status(self, judgments: Judgments) -> Status:
        left = len(self._open(judgments))
        total = len(self._first)
        return Status(total - left, total, left / max(total, 1))

    def _open(self, judgments: Judgments) -> list[Pair]:
        return [pair for pair, first in self._first.items() if _given(judgments, pair) == first]


@dataclass(frozen=True)
class SampleRequest:
    """A wish to judge a random sample of some systems' unjudged results."""

    systems: Sequence[System]
    size: int


def random_sample(pairs: Sequence[Pair], systems: Sequence[System], judgments: Judgments) -> Review:
    """A query's pairs are asked for together, since a sample counts only once it is finished."""
    review = Review("Random sample", dict.fromkeys(sorted(pairs), ""), judgments)
    review.compared = systems
    return review


def changed_documents(pairs: Sequence[tuple[str, str]], judgments: Judgments) -> Review:
    remarks = {Pair(*pair): "This text has changed since it was graded." for pair in pairs}
    return Review("Changed documents", remarks, judgments)


def disputes(found: Sequence[Disagreement], judgments: Judgments) -> Review:
    remarks = {}
    for disagreement in found:
        given = (f"{judge} gave {grade:g}" for judge, grade in disagreement.grades.items())
        remarks[Pair(disagreement.query_id, disagreement.doc_id)] = ", ".join(given)
    return Review("Disagreements", remarks, judgments)


def _given(judgments: Judgments, pair: Pair) -> Judgment | None:
    query = judgments.queries.get(pair.query_id)
    return query.judgment(pair.doc_id) if query else None


JudgingTask = Pooled | Review
# Systems stand for judging their pool.
JudgingWork = JudgingTask | SampleRequest | Sequence[System]
