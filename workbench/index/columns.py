"""One field's values for all documents, as boosts and filters read them."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from functools import cached_property
from itertools import chain, count
from typing import BinaryIO

import numpy as np

from workbench.arrays import Bools, Floats, Ints
from workbench.formats.columns import LIST_SEPARATOR
from workbench.index.arrayfile import ArrayFile, ArrayWriter
from workbench.index.strings import Strings, StringsWriter
from workbench.index.words import normalised
from workbench.progress import Progress

_DATE = re.compile(r"(\d{4})[-/](\d\d?)(?:[-/](\d\d?)([t ].+)?)?", re.IGNORECASE)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")  # 1,200.50
_UNITS = "$€£¥₹% \u00a0"
# What is meant as a number or a date, but could be read in two ways: 4,5 or 03/04/2021.
_AMBIGUOUS = re.compile(r"-?\d[\d\s.,'/:]*")


class Column:
    """A field's distinct values, and which documents have each. Each item of a list is a value.

    A date is read as a number of years, so that 2020 and 2020-07-02 lie on one scale.
    """

    def __init__(self, file: ArrayFile, size: int) -> None:
        header, arrays = file
        self._size = size
        self._values = Strings(arrays, "values")
        self._numbers: Floats = arrays["numbers"]  # by value; NaN if it is not a number or a date
        self._docs: Ints = arrays["docs"]  # this and the next are by occurrence
        self._which: Ints = arrays["which"]
        self.has_dates: bool = header["dates"]
        self.ambiguous: str = header["ambiguous"]  # a number or date that was not read, if any

    @cached_property
    def is_numeric(self) -> bool:
        """Whether most of what the field holds is numbers or dates."""
        numeric = ~np.isnan(self._numbers.take(self._which))
        return bool(2 * np.count_nonzero(numeric) > len(numeric))

    @property
    def example(self) -> str:
        """A value that is no number or date, if there is one."""
        texts = np.flatnonzero(np.isnan(self._numbers))
        return self._values[int(texts[0])] if len(texts) else ""

    @cached_property
    def numbers(self) -> Floats:
        """Each document's greatest number, or NaN."""
        numbers = np.full(self._size, np.nan)
        np.fmax.at(numbers, self._docs, self._numbers.take(self._which))
        return numbers

    def equal_to(self, text: str) -> Bools:
        """Which documents have the value, in whatever case."""
        [value] = self._values.find([_spelling(text)])
        return self._documents(self._which == value)

    def between(self, low: float, high: float) -> Bools:
        """Which documents have a number from `low` to `high`, both included."""
        inside = (self._numbers >= low) & (self._numbers <= high)
        return self._documents(inside.take(self._which))

    def _documents(self, occurrences: Bools) -> Bools:
        chosen = np.zeros(self._size, bool)
        chosen[self._docs[occurrences]] = True
        return chosen


def extent(text: str, *, dates: bool = False) -> tuple[float, float] | None:
    """The least and the greatest number that a text stands for, if it is a number or a date.

    A month or a day stands for all its moments, and so does a year if the field has `dates`.
    """
    try:
        if match := _DATE.fullmatch(text.strip()):
            return _period(*match.groups())
        text = text.strip(_UNITS)
        number = float(text.replace(",", "") if _GROUPED.fullmatch(text) else text)
    except (ValueError, OverflowError):
        return None
    if not math.isfinite(number):
        return None
    if dates and number.is_integer():
        return number, math.nextafter(number + 1, 0)
    return number, number


def _period(year: str, month: str, day: str | None, time: str | None) -> tuple[float, float]:
    start = datetime(int(year), int(month), int(day or 1), tzinfo=UTC)
    if time:
        moment = datetime.fromisoformat(start.date().isoformat() + time.upper())
        years = _years(moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC))
        return years, years
    end = start + timedelta(days=1) if day else (start + timedelta(days=31)).replace(day=1)
    return _years(start), math.nextafter(_years(end), 0)


def _years(moment: datetime) -> float:
    new_year = datetime(moment.year, 1, 1, tzinfo=UTC)
    return moment.year + (moment - new_year) / timedelta(days=366)


def _spelling(value: str) -> str:
    return normalised(value).strip()


def write_column(
    batches: Iterable[tuple[list[bytes], float]], file: BinaryIO, progress: Progress
) -> None:
    """Write a `Column` from a field's cells, which come with the fraction that is done."""
    values: dict[str, int] = defaultdict(count().__next__)
    docs = []
    which = []
    first = 0
    separator = LIST_SEPARATOR.encode()
    for cells, done in batches:
        lists = [cell.split(separator) for cell in cells]
        items = list(chain.from_iterable(lists))
        spellings = {item: _spelling(item.decode()) for item in dict.fromkeys(items)}
        known = {item: values[text] if text else -1 for item, text in spellings.items()}
        found = np.fromiter(map(known.__getitem__, items), np.int32, len(items))
        owners = np.arange(first, first + len(cells), dtype=np.int32).repeat(list(map(len, lists)))
        docs.append(owners[found >= 0])
        which.append(found[found >= 0])
        first += len(cells)
        progress(done)

    extents = map(extent, values)
    numbers = np.array([pair[0] if pair else np.nan for pair in extents], float)
    strings = StringsWriter()
    strings.extend(list(values))
    writer = ArrayWriter(file)
    strings.write(writer, "values")
    writer.add("numbers", numbers)
    writer.add("docs", np.concatenate(docs))
    writer.add("which", np.concatenate(which))
    unread = (text for text, number in zip(values, numbers, strict=True) if math.isnan(number))
    ambiguous = next((text for text in unread if _AMBIGUOUS.fullmatch(text.strip(_UNITS))), "")
    writer.finish({"dates": any(map(_DATE.fullmatch, values)), "ambiguous": ambiguous})
