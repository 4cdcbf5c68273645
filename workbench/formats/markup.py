"""The title and the text of Markdown, reStructuredText and HTML."""

import re
from html import unescape
from html.parser import HTMLParser

_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n(.*?\n)(?:\1|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_FRONT_TITLE = re.compile(r"^title[ \t]*[:=][ \t]*+([^>|\n].*)\n", re.MULTILINE | re.IGNORECASE)
# Badges, comments and link targets may stand above the heading that opens a document.
_MARKDOWN_TITLE = re.compile(
    r"(?:(?:\[?!\[|<!--).*\n|[ \t]*\n)*+"
    r"(?P<heading> {0,3}#{1,6}[ \t]++(?P<hashed>.*)\n?|(?P<ruled>\S.*)\n(?:=+|--+)[ \t]*(?:\n|\Z))"
)
_RULE = r"(?:={3,}+|-{3,}+|~{3,}+|\*{3,}+|#{3,}+|\^{3,}+|\+{3,}+)[ \t]*(?:\n|\Z)"
_RST_TITLE = re.compile(
    rf"(?:(?:\.\.|:|[ \t]).*\n|\n)*+(?P<heading>(?:{_RULE})?(?P<ruled>.+)\n{_RULE})"
)

_INLINE_TAGS = {"a", "abbr", "b", "cite", "code", "del", "em", "font", "i", "ins", "kbd", "mark"}
_INLINE_TAGS |= {"q", "s", "small", "span", "strong", "sub", "sup", "tt", "u", "var", "wbr"}


def split_markdown(source: str) -> tuple[str, str]:
    """The title, and everything else."""
    title = kept = ""
    if front := _FRONT_MATTER.match(source):
        kept, source = front[2], source[front.end() :]
        if named := _FRONT_TITLE.search(kept):
            title = named[1].strip()
            if title[0:1] == title[-1:] and title.startswith(("'", '"')):
                title = title[1:-1]
            kept = kept[: named.start()] + kept[named.end() :]
    if found := _MARKDOWN_TITLE.match(source):
        heading = (found["hashed"] or found["ruled"] or "").strip()
        if heading.rstrip("#").endswith(" "):  # closing hashes, unlike the one in C#
            heading = heading.rstrip("#").rstrip()
        if title in ("", heading):
            title, source = heading, _without_heading(found)
    # What is left of the front matter goes last, so that the text opens as the page does.
    return title, f"{source.strip()}\n\n{kept}".strip()


def split_rst(source: str) -> tuple[str, str]:
    """The title, and everything else."""
    found = _RST_TITLE.match(source)
    if not found:
        return "", source.strip()
    return found["ruled"].strip(), _without_heading(found).strip()


def _without_heading(found: re.Match[str]) -> str:
    return found.string[: found.start("heading")] + found.string[found.end("heading") :]


def split_html(source: str) -> tuple[str, str]:
    """The title, and the text that a browser would show."""
    page = _Page()
    # `unescape` raises on a reference with thousands of digits.
    page.feed(re.sub(r"&#[0-9]{100,};?", "\ufffd", source) + "\n")
    # `close` takes quadratic time over unfinished tags, so what is left over counts as text.
    page.handle_data(unescape(page.rawdata))
    lines = (" ".join(line.split()) for line in "".join(page.text).split("\n"))
    return " ".join("".join(page.title).split()), "\n".join(filter(None, lines))


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.title: list[str] = []
        self.text: list[str] = []
        self._inside = ""

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.handle_endtag(tag)
        if tag in ("script", "style") or (tag == "title" and not self.title):
            self._inside = tag

    def handle_endtag(self, tag: str) -> None:
        if tag not in _INLINE_TAGS:
            self._inside = ""
            self.text.append("\n")

    def handle_data(self, data: str) -> None:
        if self._inside == "title":
            self.title.append(data)
        elif not self._inside:
            self.text.append(data)

    def parse_marked_section(self, i: int, report: int = 1) -> int:
        """Read `<![...>` as a browser does, where the base class raises AssertionError."""
        return self.parse_bogus_comment(i)
