"""Judging tasks: pairs of a query and a document, asked for one at a time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from workbench.evaluation.pool import Pair
from workbench.evaluation.queue import Queue, Status
from workbench.evaluation.systems import System
from workbench.judgments.merge import Disagreement
from workbench.judgments.model import Judgment, Judgments, Query
from workbench.progress import Progress


class Pooled(Queue):
    """The systems' top results."""

    title = "Judging"

    def __init__(
        self, systems: Sequence[System], queries: Sequence[Query], depth: int, progress: Progress
    ) -> None:
        super().__init__(systems, queries, depth, progress)
        self.compared = systems if len(systems) > 1 else ()
        self.remarks: Mapping[Pair, str] = {}


class Review:
    """Given pairs, each with a remark on why. One is done once it has been graded anew."""

    compared: Sequence[System] = ()

    def __init__(self, title: str, remarks: Mapping[Pair, str], judgments: Judgments) -> None:
        self.title, self.remarks = title, remarks
        self._first = {pair: _given(judgments, pair) for pair in remarks}
        self._skipped: set[Pair] = set()

    def next(self, judgments: Judgments, current_query_id: str | None = None) -> Pair | None:
        return next((pair for pair in self._open(judgments) if pair not in self._skipped), None)

    def skip(self, pair: Pair) -> None:
        self._skipped.add(pair)

    def unskip(self, pair: Pair) -> None:
        self._skipped.discard(pair)

    def status(self, judgments: Judgments) -> Status:
        left, total = len(self._open(judgments)), len(self._first)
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
    remarks = {
        Pair(one.query_id, one.doc_id): ", ".join(f"{j} gave {g:g}" for j, g in one.grades.items())
        for one in found
    }
    return Review("Disagreements", remarks, judgments)


def _given(judgments: Judgments, pair: Pair) -> Judgment | None:
    query = judgments.queries.get(pair.query_id)
    return query.judgment(pair.doc_id) if query else None


JudgingTask = Pooled | Review
# Systems stand for judging their pool.
JudgingWork = JudgingTask | SampleRequest | Sequence[System]
