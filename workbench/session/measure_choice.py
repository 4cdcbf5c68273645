"""Which measures the app shows, at which cut-off, and which of them leads."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from workbench.evaluation.comparing.budget import fair_measures
from workbench.evaluation.comparing.coverage import coverage
from workbench.evaluation.measuring.formulas import ndcg
from workbench.evaluation.measuring.measures import Measure, parse_measures
from workbench.evaluation.systems.system import System
from workbench.progress import Progress
from workbench.session.grading import Listing
from workbench.session.jobs import Jobs


class MeasureChoice:
    """The project's measures until the user types others.

    While the `compared` systems return results of different sizes, measures at an equal number of
    characters take the place of the project's.
    """

    def __init__(
        self,
        names: Sequence[str],
        jobs: Jobs,
        compared: Callable[[], tuple[System, System, Listing]],
    ) -> None:
        self._use(names)
        self._typed = False
        self._for_sizes = jobs.derive("Comparing sizes", compared, _measures_for_sizes)

    @property
    def measures(self) -> tuple[Measure, ...]:
        """Those that were named with the lead one's cut-off follow `k`."""
        return self._at_equal_budget or _at_cutoff(self._names, self._named_k, self.k)

    @property
    def lead(self) -> Measure:
        """The measure that queries are listed by, and that the verdict is about."""
        first = 0 if self._at_equal_budget else self._first_lead
        return self.measures[(first + self._lead_steps) % len(self.measures)]

    def choose(self, names: Sequence[str]) -> None:
        self._use(names)
        self._typed = True

    def next_lead(self) -> None:
        self._lead_steps += 1

    def _use(self, names: Sequence[str]) -> None:
        measures = parse_measures(names)
        self._names = tuple(measure.name for measure in measures)
        self._first_lead = next((n for n, m in enumerate(measures) if m.family.formula is ndcg), 0)
        self._lead_steps = 0
        cutoffs = [m.cutoff for m in (measures[self._first_lead], *measures) if m.cutoff]
        self._named_k = cutoffs[0] if cutoffs else 10
        self.k = self._named_k  # where the top of the list ends

    @property
    def _at_equal_budget(self) -> tuple[Measure, ...]:
        if self._typed or any("chars=" in name for name in self._names):
            return ()
        return self._for_sizes.value or ()


@lru_cache(maxsize=16)
def _at_cutoff(names: tuple[str, ...], named_k: int, k: int) -> tuple[Measure, ...]:
    return parse_measures([re.sub(rf"@{named_k}$", f"@{k}", name) for name in names])


def _measures_for_sizes(
    first: System, second: System, listing: Listing, progress: Progress
) -> tuple[Measure, ...]:
    measures = fair_measures((), [first, second], listing.judged) if first != second else ()
    return (*measures, coverage(measures[0])) if measures else ()
