"""A document as it is read: where it opens, its matches, and the lines that are marked in it."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from workbench.errors import WorkbenchError
from workbench.formats.layout import LAYOUT
from workbench.ranking.document import Document
from workbench.session.view import View

Range = tuple[int, int]

_SEARCHED_AT_ONCE = 20_000  # characters
_SEARCHED_ON_OPENING = 1_000_000
_CLOSE = 300  # matches this near to each other count as one place
# A line, or a sentence of a line. Text with neither is taken a few hundred characters at a time.
_SENTENCE_END = r"[.!?][\"'”’)\]]{0,2}(?=[ \t]+[^\sa-z0-9])|[。！？]"
_LINE_END = r"(?<=\S)(?=[^\S\n]{0,200}(?:\n|\Z))"
_LINE = re.compile(
    rf"\S[^\n]{{0,400}}?(?:{_SENTENCE_END}|{_LINE_END})|\S[^\n]{{0,400}}(?<=\S)(?=\s)|\S{{1,400}}"
)


class TextPart(NamedTuple):
    """A part of what is shown. It goes on to the start of the next."""

    start: int
    kind: Literal["title", "prose", "aside"]


class Reading:
    """A document's fields laid end to end as one text, in which every place here is an offset.

    A passage is shown within its document. `source` shows a file as it is, markup and all, which
    is the text that a stretch's offsets count in.
    """

    def __init__(self, document: Document, view: View, *, source: bool = False) -> None:
        self.document = document
        self.whole = document.whole or document
        self.view = view
        self.text = ""
        self.sections: list[TextPart] = []
        self.base: int | None = None  # where the text that offsets count in starts, if it is shown
        self._lay_out(source or document.whole is not None)
        span = document.span
        self.passage = self.shown(span.start, span.end) if span else None
        self.sought = ""  # what the user is searching for, in place of the query's words
        self.match: Range | None = None  # the one that the user has gone to

    def shown(self, start: int, end: int) -> Range | None:
        """Where a stretch of the document is in `text`."""
        return None if self.base is None else (self.base + start, self.base + end)

    def kind_at(self, offset: int) -> str:
        """Around a passage, the rest of the document is an aside."""
        if self.passage and not self.passage[0] <= offset < self.passage[1]:
            return "aside"
        return self.sections[bisect_right(self.sections, offset, key=lambda s: s.start) - 1].kind

    @cached_property
    def best_match(self) -> Range | None:
        """The first of the words at the place where most of the query's terms meet."""
        start, end = self.passage or (0, _SEARCHED_ON_OPENING)
        found = self.view.marked(self.text[start:end])[1]
        counts = Counter(token.term for token in found)
        near: Counter[str] = Counter()
        best = None
        most = 0.0
        last = 0
        for token in found:
            while last < len(found) and found[last].start - token.start <= _CLOSE:
                near[found[last].term] += 1
                last += 1
            # A term that is all over the document says less about where to look.
            worth = sum(1 + 1 / counts[term] for term in counts if near[term])
            if worth > most + 1e-9:
                most = worth
                best = start + token.start, start + token.end
            near[token.term] -= 1
        return best

    def search(self, text: str) -> None:
        """Go to the next place with this text. With none, the matches are the query's again."""
        earlier = self.sought
        self.sought = text
        try:
            self.step(1, here=True)
        except WorkbenchError:
            self.sought = earlier
            raise

    def step(self, direction: int, *, here: bool = False) -> None:
        """Go to the next or the previous match, and round at either end."""
        current = self.match or self.best_match or self.passage or (0, 0)
        at = current[0] + (direction > 0 and not here)
        parts = (
            [(at, len(self.text)), (0, at)] if direction > 0 else [(0, at), (at, len(self.text))]
        )
        for start, end in parts:
            if match := next(self._matches(start, end, direction), None):
                self.match = match
                return
        wanted = f"“{self.sought}”" if self.sought else "any of the query's words"
        raise WorkbenchError(f"This document does not have {wanted}.")

    def matches_within(self, start: int, end: int) -> list[Range]:
        """The matches that start between these offsets."""
        if self.sought:
            pattern = re.compile(r"\s+".join(map(re.escape, self.sought.split())), re.IGNORECASE)
            found = pattern.finditer(self.text, start, end + 4 * len(self.sought))
            return [match.span() for match in found if match.start() < end]
        # The margins keep a word whole that an offset cuts.
        first = max(0, start - 100)
        tokens = self.view.marked(self.text[first : end + 100])[1]
        return [(first + a, first + b) for a, b, _ in tokens if start <= first + a < end]

    def _matches(self, start: int, end: int, direction: int) -> Iterator[Range]:
        for at in range(start, end, _SEARCHED_AT_ONCE)[::direction]:
            yield from self.matches_within(at, min(end, at + _SEARCHED_AT_ONCE))[::direction]

    def _lay_out(self, source: bool) -> None:
        """The title, the prose, and then the other fields a line each."""
        whole = self.whole
        fields = {name: text for name, text in whole.fields.items() if name != LAYOUT}
        if source:
            fields[whole.text_field] = whole.text
        title = whole.title_field
        # A file that is shown as it is has its title in it already.
        if title and not (source and title != whole.text_field and whole.fields.get(LAYOUT)):
            self._add_field(title, fields[title], "title")
        filled = {name: text for name, text in fields.items() if name != title and text.strip()}
        prose = [name for name in filled if name in whole.prose or name == whole.text_field]
        for name in prose:
            if len(prose) > 1:
                self._add(f"{name}\n", "aside")
            self._add_field(name, filled[name], "prose")
        # A list has a line for each value, which would push the rest out of sight.
        values = {name: " ".join(filled[name].split()) for name in filled if name not in prose}
        others = (f"{name}: {value}\n" for name, value in values.items())
        self._add("".join(others), "aside")

    def _add_field(self, name: str, text: str, kind: Literal["title", "prose"]) -> None:
        if name == self.whole.text_field and text == self.whole.text:
            self.base = len(self.text)
        self._add(text + ("\n" if text.endswith("\n") else "\n\n"), kind)

    def _add(self, text: str, kind: Literal["title", "prose", "aside"]) -> None:
        self.sections.append(TextPart(len(self.text), kind))
        self.text += text


class Marking:
    """A run of lines that the user has selected in a document, in order to grade just those."""

    def __init__(self, reading: Reading) -> None:
        """It starts at the match that `reading` is at."""
        self.reading = Reading(reading.document, reading.view, source=True)
        self._lines = [match.span() for match in _LINE.finditer(self.reading.whole.text)]
        if self.reading.base is None or not self._lines:
            raise WorkbenchError("This document has no text to mark.")
        self._base = self.reading.base
        self._first = 0
        self._count = 1
        self.reading.sought = reading.sought
        self.reading.match = _same_match(reading, self.reading)
        start = self.reading.match or self.reading.best_match or self.reading.passage
        self.go(start[0] if start else 0)

    @property
    def selection(self) -> Range:
        """In the text that is shown."""
        start = self._lines[self._first][0]
        end = self._lines[self._first + self._count - 1][1]
        return self._base + start, self._base + end

    @property
    def stretch(self) -> Document:
        start, end = self.selection
        return self.reading.whole.passage(start - self._base, end - self._base)

    def go(self, offset: int) -> None:
        """Select the line at this offset, and only that."""
        self._first = self._line_at(offset)
        self._count = 1

    def move(self, lines: int) -> None:
        self._first = max(0, min(self._first + lines, len(self._lines) - 1))
        self._count = 1

    def extend(self, lines: int) -> None:
        self._count = max(1, min(self._count + lines, len(self._lines) - self._first))

    def extend_to(self, offset: int) -> None:
        self._count = max(1, self._line_at(offset) - self._first + 1)

    def _line_at(self, offset: int) -> int:
        after = bisect_right(self._lines, offset - self._base, key=lambda line: line[1])
        return min(after, len(self._lines) - 1)


def _same_match(old: Reading, new: Reading) -> Range | None:
    """Where the markup has come back, it is the match with as many before it."""
    if old.match is None or old.text == new.text:
        return old.match
    before = len(old.matches_within(0, old.match[0]))
    return next(iter(new.matches_within(0, len(new.text))[before:]), None)
