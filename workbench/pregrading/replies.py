"""Reading a grade and its reason from a model's reply. What is in doubt is not a grade."""

import re
from collections.abc import Collection
from typing import NamedTuple

import msgspec

from workbench.remote.chat import UnusableReplyError

MAX_REASON = 400  # characters

_NUMBER = r"-?\d{1,9}(?:\.\d{1,9})?"
_LABEL = r"(?:final |relevance )?(?:grade|score|rating|relevance)(?: is)? ?[:=]? ?"
_GRADE = rf"(?P<grade>{_NUMBER})(?: ?(?:/|out of) ?(?P<top>{_NUMBER}))?"
# A grade may be followed by words, as in `2 - relevant` or `2 (relevant)`, but not by `or 3`.
_WORDS = r"(?: ?[-–—:=(] ?(?P<words>[^\W\d].*?))?\)?\.?"
_GRADE_LINES = (
    re.compile(rf"(?:{_LABEL})?{_GRADE}{_WORDS}", re.IGNORECASE),
    re.compile(rf"{_LABEL}{_GRADE}[.,;]? (?P<words>reason:.*)", re.IGNORECASE),
    re.compile(rf"{_LABEL}{_GRADE}\. (?P<words>[^\W\d].*)", re.IGNORECASE),
    re.compile(rf"(?P<words>.*[.!]) {_LABEL}{_GRADE}\.?", re.IGNORECASE),
)
_MARKDOWN = re.compile(r"[*`]|^#+", re.MULTILINE)
_REASON_LABEL = re.compile(r"^reason(?:ing)?: ?", re.IGNORECASE)


class Assessment(NamedTuple):
    """A model's grade for one pair, and why it gave it."""

    grade: float
    reason: str


class _JsonReply(msgspec.Struct):
    grade: float
    reason: str | None = None


def read_assessment(reply: str, scale: Collection[float]) -> Assessment:
    """The reply must give one grade of the scale: in a JSON object, labelled, or alone."""
    found = _from_json(reply) or _from_lines(reply, max(scale))
    if found is None:
        raise UnusableReplyError(f"the reply gives no single grade: {_shortened(reply, 80)!r}")
    if found.grade not in scale:
        raise UnusableReplyError(f"the reply's grade, {found.grade:g}, is not on the scale.")
    return Assessment(found.grade, _shortened(found.reason, MAX_REASON))


def _from_json(reply: str) -> Assessment | None:
    """The object is the whole reply, or its only block of code."""
    blocks = reply.split("```")
    text = blocks[1].removeprefix("json") if len(blocks) == 3 else reply
    try:
        found = msgspec.json.decode(text, type=_JsonReply, strict=False)
    except (msgspec.MsgspecError, RecursionError):
        return None
    return Assessment(found.grade, found.reason or "")


def _from_lines(reply: str, top: float) -> Assessment | None:
    grades = set()
    words = []
    for spaced in _MARKDOWN.sub("", reply).splitlines():
        line = " ".join(spaced.split())
        matches = (pattern.fullmatch(line) for pattern in _GRADE_LINES)
        match = next(filter(None, matches), None)
        if line.startswith("{"):  # JSON among prose may be a quotation from the document
            return None
        if match is None:
            words += [] if line.endswith(":") else [line]
            continue
        if match["top"] and float(match["top"]) != top:  # 2/10 is on another scale
            return None
        grades.add(float(match["grade"]))
        words.append(match["words"] or "")
    if len(grades) != 1:
        return None
    labelled = [line for line in words if _REASON_LABEL.match(line)]
    reason = " ".join(_REASON_LABEL.sub("", line) for line in labelled) or " ".join(words)
    return Assessment(grades.pop(), reason)


def _shortened(text: str, length: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else f"{text[: length - 1]}…"
