"""Limits on how far a system may fall below the baseline."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from workbench.evaluation.comparing.comparison import Comparison, Move
from workbench.evaluation.comparing.significance import TIE
from workbench.text import count


class Failure(NamedTuple):
    """A limit that a comparison broke, and the queries to blame, worst first."""

    limit: str  # the name of the gate's attribute
    comparison: Comparison
    message: str
    lost: Sequence[Move]


@dataclass(frozen=True)
class Gate:
    """The limits hold for every measure, in its own units, whatever the verdict."""

    max_drop: float | None = None
    max_query_drop: float | None = None

    def failures(self, comparisons: Sequence[Comparison]) -> list[Failure]:
        return [
            failure
            for comparison in comparisons
            for failure in (*self._of_the_mean(comparison), *self._of_queries(comparison))
        ]

    def promises(self) -> list[str]:
        """What is known once it has passed. A gate with no limits has nothing to say."""
        limits = {"measure": self.max_drop, "query": self.max_query_drop}
        return [
            f"no {subject} dropped by more than {limit:g}"
            for subject, limit in limits.items()
            if limit is not None
        ]

    def _of_the_mean(self, comparison: Comparison) -> Iterator[Failure]:
        """A baseline's unjudged results can hide a drop, so an estimated one also fails."""
        if self.max_drop is None:
            return
        drops = {"dropped by": -comparison.difference}
        if comparison.estimate:
            drops["dropped by an estimated"] = -comparison.estimate.difference
        for verb, drop in drops.items():
            if drop > self.max_drop + TIE:
                message = (
                    f"{comparison.measure} {verb} {drop:.4g}, more than {self.max_drop:g}. "
                    f"{comparison.losses:,} of {_queries(len(comparison.queries))} lost"
                )
                yield Failure("max_drop", comparison, message, comparison.worst_losses())
                return

    def _of_queries(self, comparison: Comparison) -> Iterator[Failure]:
        limit = self.max_query_drop
        if limit is None:
            return
        lost = [
            move for move in comparison.worst_losses() if move.before - move.after > limit + TIE
        ]
        if lost:
            message = (
                f"{_queries(len(lost))} dropped by more than {limit:g} on {comparison.measure}"
            )
            yield Failure("max_query_drop", comparison, message, lost)


def _queries(number: int) -> str:
    return count(number, "query", "queries")
