"""Describing a stretch of text so that it can be found again after its document has changed.

White space never counts. The stretch's own words find it. Where they occur more than once, the
text around them tells the occurrences apart, and failing that, their order does.
"""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from operator import eq
from typing import NamedTuple

from workbench.judgments.model import Anchor
from workbench.passages.unspaced import Unspaced, unspaced

# Anchors are stored in users' files, so the digests may not change.
_EDGE = 36  # letters kept of the opening and of the closing
_NEAR = 12  # the least context, in letters
# Context is kept at these multiples of that. The wider tell a stretch from a later copy of it.
_WIDTHS = (1, 4, 32)
_MOST_COMPARED = 4_000_000  # letters, in telling a stretch from its other occurrences
_MOST_EDITED = 20  # places at which an edited stretch is looked for
_MOST_OTHERS = 8
_LEAST_CLUE = 8  # letters
_SAME_PLACE = 2  # of the widths of context, on each side of a short stretch that was edited
_LIKENESS = 0.7  # the least share of its letters that such a stretch keeps
_BEFORE = -1
_AFTER = 1


class AnchorMatch(NamedTuple):
    """Where a stretch is now."""

    start: int
    end: int
    context: int  # how many of the pieces of text around it are as they were
    edited: bool = False


def anchor_of(text: Unspaced, start: int, end: int) -> Anchor | None:
    """The anchor of a stretch, or None if it has only white space."""
    first = text.to_letters(start)
    length = text.to_letters(end) - first
    if length <= 0:
        return None
    letters = text.letters[first : first + length]
    starts = list(text.occurrences(letters))
    others = [at for at in starts if at != first]

    def words(at: int, count: int) -> str:
        return " ".join(text.text[slice(*text.to_text(at, count))].split())

    whole = length <= 2 * _EDGE
    anchor = Anchor(
        opening=words(first, length if whole else _EDGE),
        closing="" if whole else words(first + length - _EDGE, _EDGE),
        length=length,
        digest=_digest(letters, 10),
        before=_context(text.letters, first, others, _BEFORE),
        after=_context(text.letters, first + length, [at + length for at in others], _AFTER),
        occurrence=starts.index(first) + 1,
        occurrences=len(starts),
    )
    if len(others) > _MOST_OTHERS:
        return anchor
    marks = (mark for at in others for mark in _marks(anchor, text, at))
    return replace(anchor, others=" ".join(dict.fromkeys(marks)))


def find(anchor: Anchor, text: Unspaced, near: int) -> AnchorMatch | None:
    """The stretch with its words unchanged. `near` is where it used to start."""
    starts = _exact(anchor, text)
    places = [_found(anchor, text, at, anchor.length) for at in starts]
    if not places:
        return None
    most = max(place.context for place in places)
    best = [place for place in places if place.context == most]
    if len(places) == anchor.occurrences and 1 <= anchor.occurrence <= len(places):
        in_order = places[anchor.occurrence - 1]
        if in_order in best:
            return in_order
    if not most and anchor.occurrences > 1:
        # Its own context has gone, so it can only be one that is not known to be another.
        others = set(anchor.others.split())
        each = zip(starts, places, strict=True)
        best = [p for at, p in each if others and others.isdisjoint(_marks(anchor, text, at))]
    return min(best, key=lambda place: abs(place.start - near), default=None)


def find_edited(
    anchor: Anchor, text: Unspaced, near: int, resembles: Callable[[str], bool]
) -> AnchorMatch | None:
    """A stretch that still opens or closes as it did, and that `resembles` takes for the same."""
    if not anchor.closing:
        return _find_edited_line(anchor, text, near)
    closing = unspaced(anchor.closing)
    center = text.to_letters(near)

    def nearest(places: list[int]) -> list[int]:
        return sorted(places, key=lambda at: abs(at - center))[:_MOST_EDITED]

    starts = nearest(list(text.occurrences(unspaced(anchor.opening))))
    ends = nearest([at + len(closing) for at in text.occurrences(closing)])
    with_both = [(s, e) for s in starts for e in ends if 0.5 <= (e - s) / anchor.length <= 2]
    with_one = [(start, min(start + anchor.length, len(text.letters))) for start in starts]
    with_one += [(max(end - anchor.length, 0), end) for end in ends]
    # An occurrence that is unchanged is another one, or `find` would have taken it.
    unchanged = set(_exact(anchor, text))
    taken_ends = {start + anchor.length for start in unchanged}
    for choices in (with_both, with_one):
        free = [(s, e) for s, e in choices if s not in unchanged and e not in taken_ends]
        places = [_found(anchor, text, start, end - start) for start, end in free]
        places.sort(key=lambda place: (-place.context, abs(place.start - near), place.end))
        for place in places[:_MOST_EDITED]:
            if resembles(text.text[place.start : place.end]):
                return place._replace(edited=True)
    return None


def clues(anchor: Anchor) -> list[str]:
    """Letters of which a document must have some, if the stretch is to be found in it."""
    letters = unspaced(anchor.opening)
    if anchor.closing:
        return [letters]
    third = max(len(letters) // 3, _LEAST_CLUE)
    return [letters[:third], letters[-third:]]


def _find_edited_line(anchor: Anchor, text: Unspaced, near: int) -> AnchorMatch | None:
    """A short stretch, which is kept whole. It must still lie between the same two texts.

    Its likeness alone would not do, since the lines of a list or a table resemble each other.
    """
    from difflib import SequenceMatcher

    letters = text.letters

    def follows(start: int) -> bool:
        return start >= 0 and _matching(anchor.before, letters, start, _BEFORE) >= _SAME_PLACE

    def precedes(end: int) -> bool:
        return end <= len(letters) and _matching(anchor.after, letters, end, _AFTER) >= _SAME_PLACE

    first, last = clues(anchor)
    lengths = range(anchor.length // 2 + 1, 2 * anchor.length)
    starts = filter(follows, text.occurrences(first))
    ends = filter(precedes, (at + len(last) for at in text.occurrences(last)))
    choices = [(start, n) for start in starts for n in lengths if precedes(start + n)]
    choices += [(end - n, n) for end in ends for n in lengths if follows(end - n)]
    old = unspaced(anchor.opening)
    places = [
        _found(anchor, text, start, n)._replace(edited=True)
        for start, n in choices
        if _LIKENESS <= SequenceMatcher(None, old, letters[start : start + n]).ratio() < 1
    ]
    return min(places, key=lambda place: abs(place.start - near), default=None)


def _exact(anchor: Anchor, text: Unspaced) -> list[int]:
    closing = unspaced(anchor.closing)
    return [
        at
        for at in text.occurrences(unspaced(anchor.opening))
        if 0 < anchor.length <= len(text.letters) - at
        and text.letters.endswith(closing, at, at + anchor.length)
        and _digest(text.letters[at : at + anchor.length], 10) == anchor.digest
    ]


def _found(anchor: Anchor, text: Unspaced, first: int, length: int) -> AnchorMatch:
    before = _matching(anchor.before, text.letters, first, _BEFORE)
    after = _matching(anchor.after, text.letters, first + length, _AFTER)
    return AnchorMatch(*text.to_text(first, length), before + after)


def _context(letters: str, edge: int, other_edges: list[int], side: int) -> str:
    """A number of letters that tells this edge from the others, and digests of those beside it."""
    reach = _NEAR
    while True:
        own = _beside(letters, edge, reach, side)
        other_edges = [at for at in other_edges if _beside(letters, at, reach, side) == own]
        if not other_edges:
            return ":".join([str(reach), *_digests(letters, edge, reach, side)])
        reach *= 2
        if reach * len(other_edges) > _MOST_COMPARED:
            return ""


def _matching(context: str, letters: str, edge: int, side: int) -> int:
    if not (reach := _reach(context)):
        return 0
    return sum(map(eq, context.split(":")[1:], _digests(letters, edge, reach, side)))


def _marks(anchor: Anchor, text: Unspaced, first: int) -> list[str]:
    """Digests of the least text on each side of an occurrence that tells it from the anchor's."""
    sides = [(anchor.before, first, _BEFORE), (anchor.after, first + anchor.length, _AFTER)]
    return [
        _digest(_beside(text.letters, edge, reach, side), 5)
        for context, edge, side in sides
        if (reach := _reach(context))
    ]


def _reach(context: str) -> int:
    digits = context.partition(":")[0]
    return int(digits) if digits.isascii() and digits.isdigit() and len(digits) < 10 else 0


def _digests(letters: str, edge: int, reach: int, side: int) -> list[str]:
    return [_digest(_beside(letters, edge, width * reach, side), 5) for width in _WIDTHS]


def _beside(letters: str, edge: int, count: int, side: int) -> str:
    return letters[max(0, edge - count) : edge] if side == _BEFORE else letters[edge : edge + count]


def _digest(letters: str, digits: int) -> str:
    return hashlib.sha256(letters.encode(errors="replace")).hexdigest()[:digits]
