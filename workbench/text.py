"""Users' text, made safe for a terminal and for a spreadsheet."""

import re
from collections.abc import Iterable
from itertools import pairwise

_MOST_DECIMALS = 6
_CONTROLS = [*range(0x20), *range(0x7F, 0xA0)]
_DIRECTION_OVERRIDES = [*range(0x202A, 0x202F), *range(0x2066, 0x206A)]
_SURROGATES = range(0xD800, 0xE000)
_SURROGATE = re.compile("[\ud800-\udfff]")

_ONE_LINE = {
    **dict.fromkeys([*_CONTROLS, *_DIRECTION_OVERRIDES, *_SURROGATES], "\ufffd"),
    **{code: chr(0x2400 + code) for code in range(0x20)},  # ESC is shown as ␛
    **dict.fromkeys(map(ord, "\t\n\v\f\r\x85\u2028\u2029"), " "),
}
_MANY_LINES = {**_ONE_LINE, ord("\n"): "\n"}

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def printable(text: str, *, lines: bool = False) -> str:
    """Replace what a terminal would obey, one for one, so that highlights keep their places."""
    return text if text.isprintable() else text.translate(_MANY_LINES if lines else _ONE_LINE)


def encodable(text: str) -> str:
    """Replace halves of surrogate pairs, which JSON can hold and UTF-8 cannot."""
    return _SURROGATE.sub("\ufffd", text)


def to_cell(text: str) -> str:
    """Quote text that a spreadsheet would run as a formula. `from_cell` undoes it."""
    return f"'{text}" if text.lstrip("'").startswith(_FORMULA_STARTS) else text


def from_cell(cell: str) -> str:
    """The text that `to_cell` was given."""
    quoted = cell.startswith("'") and cell.lstrip("'").startswith(_FORMULA_STARTS)
    return cell[1:] if quoted else cell


def count(number: int, noun: str, plural: str = "") -> str:
    """`1 query`, `1,200 queries`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def decimals_to_differ(scores: Iterable[float], least: int = 2) -> int:
    """The fewest decimals, from `least`, at which different scores look different."""
    # Scores that differ only by rounding would call for the most, and still look the same.
    distinct = sorted({round(score, _MOST_DECIMALS) for score in scores})
    for decimals in range(least, _MOST_DECIMALS):
        if all(round(a, decimals) != round(b, decimals) for a, b in pairwise(distinct)):
            return decimals
    return _MOST_DECIMALS
