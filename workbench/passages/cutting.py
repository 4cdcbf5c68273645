"""Cutting a text into passages: at headings if it can, then at paragraphs, then at sentences."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

# The splitter's time grows with the square of a text's length, so it is given this many passages'
# worth at a time.
_WINDOW = 24
_HEADING_LENGTH = 200

# A fenced block is matched so that the comments in it are not taken for headings.
_HEADING = re.compile(
    r"\n(?:(?:\[\[[^\n]*\]\]|\.\. _[^\n]*:)\n\n?)?(?:"  # a label for links belongs to its heading
    r" {0,3}(?P<fence>```|~~~)[^`\n]*+\n(?:(?! {0,3}(?P=fence)).*+\n)*+"
    r"|(?:#{1,6}|={1,6})[ \t]++(?P<marked>[^\n]++)"
    r"|(?:(?P<over>[-=~*^#+])(?P=over){2,}+\n)?"
    r"(?P<ruled>[^\n]++)\n(?P<under>[-=~*^#+])(?P=under){2,}+[ \t]*+(?=\n|\Z)"
    r")"
)
# Most texts have no heading, which this finds out many times faster.
_HINT = re.compile(r"\n(?:[#=]|---|~~~|\*\*\*|\^\^\^|\+\+\+)")
_SPACE = re.compile(r"\s+")
_FRONT_MATTER = re.compile(r"\n(---|\+\+\+)[ \t]*\n.*?\n\1", re.DOTALL)


class Heading(NamedTuple):
    """A heading of Markdown, reStructuredText or AsciiDoc, with the place of its markup."""

    start: int
    end: int
    text: str


def headings(text: str) -> list[Heading]:
    """The headings of a text, in order."""
    text = "\n" + text  # so a match starts at its line's offset in the text that was given
    if not _HINT.search(text):
        return []
    front = _FRONT_MATTER.match(text)
    found = []
    for match in _HEADING.finditer(text, front.end() if front else 0):
        if match["ruled"] and not _stands_alone(text, match):
            continue
        title = (match["marked"] or match["ruled"] or "").strip(" \t=").removesuffix(" #")
        if len(title) <= _HEADING_LENGTH and any(map(str.isalnum, title)):
            found.append(Heading(match.start(), match.end() - 1, " ".join(title.split())))
    return found


def _stands_alone(text: str, match: re.Match[str]) -> bool:
    """Whether an underlined line is a heading, and no last line of a paragraph or a listing."""
    overhang = len(match[0].rpartition("\n")[2].strip()) - len(match["ruled"])
    if match["over"] == "-":  # AsciiDoc puts code between two such rules
        return 0 <= overhang <= 2 and not match["ruled"].startswith("$")
    if match["ruled"].startswith("["):  # and a note under [NOTE]
        return False
    after_blank = not match.start() or text[match.start() - 1] == "\n"
    return after_blank or bool(match["over"]) or overhang == 0


def heading_above(found: list[Heading], start: int) -> str:
    """The heading of the section in which a passage starts."""
    number = bisect_right(found, start, key=lambda heading: heading.start)
    return found[number - 1].text if number else ""


def _joined_to_text(text: str, found: list[Heading]) -> str:
    """The text with no line break under any heading, which would leave the heading on its own."""
    pieces = []
    done = 0
    for heading in found:
        start = max(heading.start, done)
        gap = _SPACE.match(text, heading.end)
        end = gap.end() if gap else heading.end
        pieces += [text[done:start], text[start:end].replace("\n", " ")]
        done = end
    return "".join([*pieces, text[done:]])


class Cutter:
    """Cuts texts into passages of at most `size` characters, with no space at either end.

    Within a section, a passage repeats up to `overlap` characters of the one before it.
    """

    def __init__(self, size: int, overlap: int = 0) -> None:
        from semantic_text_splitter import TextSplitter

        self._size = size
        self._split = TextSplitter(size, overlap).chunk_indices

    def cut(self, text: str, found: list[Heading]) -> list[tuple[int, str]]:
        """Each passage's start and text. `found` is the text's headings."""
        joined = _joined_to_text(text, found) if found else text
        passages = []
        for start, end in self._sections(text, found):
            passages += self._cut_section(joined, start, end)
        return [(at, text[at : at + len(piece)]) for at, piece in passages] if found else passages

    def _sections(self, text: str, found: list[Heading]) -> Iterator[tuple[int, int]]:
        """The text's sections. Short ones are joined for as long as they fit in one passage."""
        breaks = []
        previous_end = 0
        for heading in found:
            # A heading with nothing under it stays with the section that follows.
            if text[previous_end : heading.start].strip():
                breaks.append(heading.start)
            previous_end = heading.end
        start = 0
        end = 0
        for following in [*breaks, len(text)]:
            if following - start > self._size and end > start:
                yield start, end
                start = end
            end = following
        yield start, end

    def _cut_section(self, text: str, start: int, end: int) -> list[tuple[int, str]]:
        if end - start <= self._size:
            section = text[start:end].lstrip()
            return [(end - len(section), section.rstrip())] if section else []
        passages: list[tuple[int, str]] = []
        while True:
            stop = min(end, start + _WINDOW * self._size)
            pieces = self._split(text[start:stop])
            following = stop
            # The last passages may have been cut short by the window, so they are cut again.
            while stop < end and pieces and start + pieces[-1][0] > stop - 2 * self._size:
                following = start + pieces.pop()[0]
            passages += [(start + offset, piece) for offset, piece in pieces]
            if stop == end:
                return passages
            start = following
