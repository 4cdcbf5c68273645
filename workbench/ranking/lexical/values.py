"""Boosts and filters: what the values of a field say of a document, whatever the query."""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from workbench.arrays import Bools, Floats
from workbench.errors import WorkbenchError
from workbench.index.directory import Directory
from workbench.progress import Progress, quiet
from workbench.threads import OncePerKey

if TYPE_CHECKING:
    from workbench.index.columns import Column

_RANGE_EXAMPLES = "Write a range as 2000:2010, 4.5: or 2020-01-01:2020-06-30."


class Boost(NamedTuple):
    """A field's numbers on a scale from 0 to 1."""

    levels: Floats  # by document
    neutral: float  # the mean level, which is also that of a document without a number
    missing: Bools


class FieldValues:
    """Reads each field's values from the store when a setting first uses them."""

    def __init__(self, directory: Directory) -> None:
        self._directory = directory
        self._columns: OncePerKey[Column] = OncePerKey()
        self._boosts = OncePerKey[Boost]()
        self.passing_one = lru_cache(maxsize=16)(self._passing_one)

    def column(self, field: str, progress: Progress = quiet) -> "Column":
        return self._columns.get(field, lambda: self._directory.column(field, progress))

    def has(self, field: str) -> bool:
        return field in self._columns

    def boost(self, field: str) -> Boost:
        return self._boosts.get(field, lambda: self._boost(field))

    def passing(self, filters: Mapping[str, str]) -> Bools | None:
        """Which documents pass all the filters, or None if there are none."""
        if not filters:
            return None
        passing: Bools = np.logical_and.reduce([self.passing_one(*f) for f in filters.items()])
        return passing

    def _boost(self, field: str) -> Boost:
        column = self.column(field)
        self._refuse_ambiguous(field, f"boost.{field}")
        if not column.is_numeric:
            raise WorkbenchError(f"boost.{field} needs numbers or dates, but {self._holds(field)}.")
        missing = np.isnan(column.numbers)
        numbers = column.numbers[~missing]
        logs = np.sign(numbers) * np.log1p(np.abs(numbers))
        # Logarithms tame counts such as votes, and squaring keeps the highest of them apart.
        scaled = ((logs - logs.min()) / (np.ptp(logs) or 1)) ** 2
        neutral = float(scaled.mean())
        levels = np.full(len(missing), neutral)
        levels[~missing] = scaled
        return Boost(levels, neutral, missing)

    def _passing_one(self, field: str, wanted: str) -> Bools:
        """Which documents pass one filter."""
        column = self.column(field)
        equal = column.equal_to(wanted)
        # A colon may be part of a value, such as a URL or a subtitle.
        is_range = not equal.any() and ":" in wanted and _range_of(wanted, dates=False)
        if is_range:
            self._refuse_ambiguous(field, f"filter.{field}")
        if not column.is_numeric:
            if is_range:
                raise WorkbenchError(
                    f"filter.{field}={wanted} is a range, but {self._holds(field)}."
                )
            return equal
        limits = _range_of(wanted, dates=column.has_dates)
        if limits is None and not equal.any():
            raise WorkbenchError(
                f"filter.{field}={wanted} is no number, date or range. {_RANGE_EXAMPLES}"
            )
        if limits is None:
            return equal
        if limits[0] > limits[1]:
            raise WorkbenchError(f"filter.{field}={wanted} is empty. Write the low end first.")
        return column.between(*limits)

    def _refuse_ambiguous(self, field: str, key: str) -> None:
        if value := self.column(field).ambiguous:
            raise WorkbenchError(
                f"{key} cannot tell what {value[:40]!r} in {field} means. "
                "Write numbers as 1234.5 and dates as 2021-03-04."
            )

    def _holds(self, field: str) -> str:
        example = self.column(field).example
        return f"{field} holds text such as {example[:40]!r}" if example else f"{field} is empty"


def _range_of(text: str, *, dates: bool) -> tuple[float, float] | None:
    """The limits of a value or of LOW:HIGH, of which one may be left out."""
    from workbench.index.columns import extent

    if whole := extent(text, dates=dates):
        return whole
    # A time of day has colons of its own, so each one is tried.
    for at in [at for at, character in enumerate(text[:100]) if character == ":"]:
        before = text[:at].strip()
        after = text[at + 1 :].strip()
        low = extent(before, dates=dates) if before else (-math.inf, -math.inf)
        high = extent(after, dates=dates) if after else (math.inf, math.inf)
        if low and high and (before or after):
            return low[0], high[1]
    return None
