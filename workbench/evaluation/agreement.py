"""How far judges agree: Cohen's kappa for each two, and Krippendorff's alpha for all."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, pairwise

from workbench.judgments.alignment import align
from workbench.judgments.model import Judgments


@dataclass(frozen=True)
class Pair:
    """Two judges, over the documents that both graded for the same query."""

    a: str
    b: str
    confusion: Counter[tuple[float, float]]  # by a's grade and b's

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
    def weighted_kappa(self) -> float | None:
        """A disagreement weighs the difference of its grades, even if none between is in use."""
        rows, columns = self._totals()
        total, a_below, b_below, chance = self.overlap, 0, 0, Fraction()
        # Each step of the scale counts once for every two grades that lie on either side of it.
        for low, high in pairwise(self.grades):
            a_below, b_below = a_below + rows[low], b_below + columns[low]
            across = a_below * (total - b_below) + b_below * (total - a_below)
            chance += across * (Fraction(high) - Fraction(low))
        gaps = sum(n * abs(Fraction(x) - Fraction(y)) for (x, y), n in self.confusion.items())
        return _beyond_chance(total * gaps, chance)

    def _totals(self) -> tuple[Counter[float], Counter[float]]:
        cells = list(self.confusion.elements())
        return Counter(x for x, _ in cells), Counter(y for _, y in cells)


@dataclass(frozen=True)
class Agreement:
    pairs: list[Pair]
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
    units = [grades for topic in align(files) for grades in topic.grades().values()]
    pairs = [
        Pair(a, b, Counter((unit[a], unit[b]) for unit in units if a in unit and b in unit))
        for a, b in combinations(files, 2)
    ]
    return Agreement(pairs, _alpha([unit.values() for unit in units if len(unit) > 1]))


def _alpha(units: Sequence[Collection[float]]) -> float | None:
    """The ordinal distance of two grades is the squared difference of their mean ranks."""
    counts = Counter(grade for unit in units for grade in unit)
    ranks, total = {}, 0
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
