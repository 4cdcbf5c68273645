"""How far judges agree: Cohen's kappa for each two, and Krippendorff's alpha for all."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import combinations, pairwise

from workbench.evaluation.comparing.significance import critical_t
from workbench.judgments.alignment import align
from workbench.judgments.model import Judgments

Confusion = Counter[tuple[float, float]]  # how many documents got each two grades, a's and b's
Interval = tuple[float, float]

_TAIL = 0.025  # on each side of a 95% interval


@dataclass(frozen=True)
class JudgePair:
    """Two judges, over the documents that both graded for the same query."""

    a: str
    b: str
    by_query: Sequence[Confusion]

    @cached_property
    def confusion(self) -> Confusion:
        confusion = Confusion()
        for of_query in self.by_query:
            confusion.update(of_query)
        return confusion

    @property
    def overlap(self) -> int:
        return self.confusion.total()

    @property
    def same(self) -> int:
        return sum(n for (x, y), n in self.confusion.items() if x == y)

    @property
    def grades(self) -> list[float]:
        return sorted({grade for cell in self.confusion for grade in cell})

    @property
    def kappa(self) -> float | None:
        rows, columns = self._totals()
        chance = self.overlap**2 - sum(n * columns[grade] for grade, n in rows.items())
        return _beyond_chance(self.overlap * (self.overlap - self.same), chance)

    @property
    def kappa_interval(self) -> Interval | None:
        """The 95% interval, from the large-sample variance of Fleiss, Cohen and Everitt."""
        kappa = self.kappa
        total = self.overlap
        if kappa is None or total < 2:
            return None
        rows, columns = self._totals()
        by_chance = sum(n * columns[grade] for grade, n in rows.items()) / total**2

        def influence(x: float, y: float) -> float:
            popularity = (columns[x] + rows[y]) / total
            return ((x == y) - (1 - kappa) * popularity) / (1 - by_chance)

        margin = self._margin(influence)
        # The variance is 0 if they always agree, or if one always gives the same grade. Yet a
        # sample of this size can miss a kind of pair altogether, up to this share.
        missed = 1 - _TAIL ** (1 / total)
        margin = max(margin, missed / (1 - by_chance))
        return max(kappa - margin, -1), min(kappa + margin, 1)

    @property
    def generosity(self) -> float | None:
        """How much higher b's grades are than a's, on average."""
        gaps = sum(n * (y - x) for (x, y), n in self.confusion.items())
        return gaps / self.overlap if self.overlap and math.isfinite(gaps) else None

    @property
    def generosity_interval(self) -> Interval | None:
        if self.generosity is None or self.overlap < 2:
            return None
        margin = self._margin(lambda x, y: y - x)
        if not math.isfinite(margin):
            return None
        return self.generosity - margin, self.generosity + margin

    @property
    def relevant(self) -> tuple[int, int]:
        """How many of the shared documents a and b each call relevant."""
        rows, columns = self._totals()
        return (
            sum(n for grade, n in rows.items() if grade >= 1),
            sum(n for grade, n in columns.items() if grade >= 1),
        )

    @property
    def weighted_kappa(self) -> float | None:
        """A disagreement weighs the difference of its grades, even if none between is in use."""
        rows, columns = self._totals()
        total = self.overlap
        a_below = 0
        b_below = 0
        chance = Fraction()
        # Each step of the scale counts once for every two grades that lie on either side of it.
        for low, high in pairwise(self.grades):
            a_below += rows[low]
            b_below += columns[low]
            across = a_below * (total - b_below) + b_below * (total - a_below)
            chance += across * (Fraction(high) - Fraction(low))
        gaps = sum(n * abs(Fraction(x) - Fraction(y)) for (x, y), n in self.confusion.items())
        return _beyond_chance(total * gaps, chance)

    def _totals(self) -> tuple[Counter[float], Counter[float]]:
        cells = list(self.confusion.elements())
        return Counter(x for x, _ in cells), Counter(y for _, y in cells)

    def _margin(self, value: Callable[[float, float], float]) -> float:
        """Half the width of the interval for the mean of a value that each two grades have.

        Judges who read a query differently differ on all of its documents, so those are not
        independent. The margin is the wider of that over documents and that over queries.
        """
        total = self.overlap
        mean = sum(n * value(*cell) for cell, n in self.confusion.items()) / total
        groupings = [[value(*cell) - mean for cell in self.confusion.elements()]]
        if len(self.by_query) > 1:
            groupings.append(
                [
                    sum(n * (value(*cell) - mean) for cell, n in confusion.items())
                    for confusion in self.by_query
                ]
            )
        margins = []
        for deviations in groupings:
            groups = len(deviations)
            error = math.hypot(*deviations) / total * math.sqrt(groups / (groups - 1))
            margins.append(critical_t(groups - 1) * error)
        return max(margins)


@dataclass(frozen=True)
class Agreement:
    """Each two judges compared, and Krippendorff's alpha over all of them."""

    pairs: list[JudgePair]
    alpha: float | None

    @property
    def caveats(self) -> list[str]:
        """Why a value is None."""
        caveats = [
            f"{pair.a} and {pair.b} have no kappa: "
            + (
                "both gave one and the same grade throughout, so chance explains it all."
                if pair.overlap
                else "they graded no document for the same query. Check the texts and ids."
            )
            for pair in self.pairs
            if pair.kappa is None
        ]
        if self.alpha is None:
            caveats.append("There is no alpha: it needs shared documents, and grades that vary.")
        return caveats


def agreement(files: Mapping[str, Judgments]) -> Agreement:
    """How far the judges agree, given each one's judgments by name."""
    topics = [topic.grades().values() for topic in align(files)]
    pairs = []
    for a, b in combinations(files, 2):
        by_query = (
            Confusion((unit[a], unit[b]) for unit in units if a in unit and b in unit)
            for units in topics
        )
        pairs.append(JudgePair(a, b, list(filter(None, by_query))))
    units = [unit for of_topic in topics for unit in of_topic]
    return Agreement(pairs, _alpha([unit.values() for unit in units if len(unit) > 1]))


def _alpha(units: Sequence[Collection[float]]) -> float | None:
    """The ordinal distance of two grades is the squared difference of their mean ranks."""
    counts = Counter(grade for unit in units for grade in unit)
    ranks = {}
    total = 0
    for grade in sorted(counts):
        ranks[grade] = 2 * total + counts[grade]  # doubled, to stay whole
        total += counts[grade]

    def distance(grades: Collection[float]) -> float:
        spread = (
            len(grades) * sum(ranks[g] ** 2 for g in grades) - sum(ranks[g] for g in grades) ** 2
        )
        return spread / (len(grades) - 1)

    return _beyond_chance(sum(map(distance, units)), distance(list(counts.elements())))


def _beyond_chance(observed: float | Fraction, expected: float | Fraction) -> float | None:
    return float(1 - observed / expected) if expected else None
