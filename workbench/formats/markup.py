"""The title and the prose of text, Markdown, reStructuredText, AsciiDoc and notebook files."""

import json
import re
import tomllib
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

from workbench.formats.layout import LAYOUT
from workbench.formats.webpage import read_html

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

PageFields = dict[str, Any]

_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n(.*?\n)(?:\1|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_FRONT_LINE = re.compile(r"^([\w-]+) ?[:=][ \t]+['\"]?(.*?)['\"]?$", re.MULTILINE)
_INLINE_MARKS = "[<&\\*`~_"
_INLINE_MARKUP = re.compile(r"[\[\\*`]|~~|<\S|&\S|\b_")
# A line that starts with none of these, in a file with no table, only goes on with a paragraph.
_BLOCK_START = re.compile(r"\n(?:[^\w\n(\"']|_|\d+[.)])")
_FIRST_HEADING = re.compile(r"# +([^#\n]+)\n")

_RULE = r"(?:={3,}+|-{3,}+|~{3,}+|\*{3,}+|#{3,}+|\^{3,}+|\+{3,}+)[ \t]*(?:\n|\Z)"
_RST_TITLE = re.compile(
    rf"(?:(?:\.\.|:|[ \t]).*\n|\n)*+(?P<heading>(?:{_RULE})?(?P<title>.+)\n{_RULE})"
)
_ASCIIDOC_TITLE = re.compile(r"(?:(?://|:|\[).*\n|\n)*+(?P<heading>=+ +(?P<title>.+)\n?)")
_ASCIIDOC_SETTING = re.compile(
    r"^(?::!?[\w-]+!?:(?: .*)?|//.*|(?:include|ifn?def|endif|image)::.*"
    r"|\[.*\]|[-=*._+]{4,}|\|===)\n",
    re.MULTILINE,
)


def read_plain(source: str) -> PageFields:
    return _with_layout({"title": "", "text": source.strip()}, source)


def read_rst(source: str) -> PageFields:
    return _with_layout(_split_at_title(_RST_TITLE, source), source)


def read_asciidoc(source: str) -> PageFields:
    page = _split_at_title(_ASCIIDOC_TITLE, source)
    page["text"] = _ASCIIDOC_SETTING.sub("", page["text"] + "\n").strip()
    return _with_layout(page, source)


def read_markdown(source: str) -> PageFields:
    """The opening heading is the title, and the front matter gives more fields."""
    front, body = _front_matter(source)
    named = next((key for key in front if key.lower() == "title"), "title")
    title = str(front.pop(named, "") or "")
    blocks = list(_markdown_blocks(body))
    # Badges and pictures may stand above the heading that opens a document.
    top = blocks[:3] if body.lstrip().startswith(("![", "[![", "<")) else blocks[:1]
    heading = next((text for is_heading, text in top if is_heading), None)
    if heading and title in ("", heading):
        title = heading
        blocks.remove((True, heading))
    page: PageFields = {"title": title, "text": "\n\n".join(text for _, text in blocks)}
    for key, value in front.items():
        is_taken = key.lower().strip("_") in ("id", "text")
        page[f"front_matter.{key}" if is_taken else key] = value
    return _with_layout(page, source)


def markdown_text(source: str) -> str:
    """The prose of some Markdown, without its marks, link targets or embedded images."""
    return "\n\n".join(text for _, text in _markdown_blocks(source))


def read_notebook(source: str) -> PageFields:
    """A Jupyter notebook's prose and code. Outputs are left out. Raises ValueError."""
    try:
        cells = json.loads(source)["cells"]
        texts = [("".join(cell["source"]), cell["cell_type"] == "markdown") for cell in cells]
    except (KeyError, TypeError, RecursionError):
        raise ValueError("it has no list of cells") from None
    title = ""
    parts = []
    for text, is_markdown in texts:
        if is_markdown and not title:
            page = read_markdown(text)
            title = page["title"]
            parts.append(page["text"])
        else:
            parts.append(markdown_text(text) if is_markdown else text.strip())
    return {"title": title, "text": "\n\n".join(filter(None, parts))}


def _front_matter(source: str) -> tuple[PageFields, str]:
    """The fields at the top of a Markdown file, and the rest of it."""
    from workbench.formats.jsonfiles import parse_yaml

    found = _FRONT_MATTER.match(source)
    if not found:
        return {}, source
    try:
        is_toml = found[1] == "+++" and len(found[2]) < 10_000
        fields = tomllib.loads(found[2]) if is_toml else parse_yaml(found[2])
    except (ValueError, RecursionError):
        # People write `title: Eggs: a guide`, which is not YAML.
        fields = dict(_FRONT_LINE.findall(found[2])) or None
    return (fields, source[found.end() :]) if isinstance(fields, dict) else ({}, source)


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    class Parser(MarkdownIt):
        """Takes any link as it is. A link that the library refuses would count as prose."""

        def validateLink(self, url: str) -> bool:
            return True

        def normalizeLink(self, url: str) -> str:
            return ""

    # Inline marks are parsed only for the blocks that have any, which takes half the time.
    return Parser("commonmark").enable(["table", "strikethrough"]).disable("inline")


def _markdown_blocks(source: str) -> Iterator[tuple[bool, str]]:
    """The text of each heading, paragraph, table row or piece of code. Headings come with True."""
    heading = _FIRST_HEADING.match(source)
    rest = source[heading.end() :] if heading else source
    if _BLOCK_START.search(f"\n{rest}") or "|" in rest or "\r" in source or "\0" in source:
        yield from _parsed_blocks(source)
        return
    # Many files are a title and some paragraphs, for which the parser is five times too slow.
    if heading and (title := _inline_text(heading[1].strip(), {})):
        yield True, title
    for paragraph in rest.split("\n\n"):
        if text := _inline_text(paragraph.strip(), {}):
            yield False, text


def _parsed_blocks(source: str) -> Iterator[tuple[bool, str]]:
    references: dict[str, Any] = {}
    parts: list[str] = []
    marker = ""
    for token in _markdown().parse(source, references):
        if token.type == "inline":
            parts.append(_inline_text(token.content, references))
        elif token.type == "list_item_open":
            marker = f"{token.info}{token.markup} "
        elif token.type in ("fence", "code_block"):
            parts.append(token.content.rstrip())
        elif token.type == "html_block":
            page = read_html(token.content)
            if page["title"]:
                yield True, page["title"]
            parts.append(page["text"])
        if token.type != "inline" and token.tag not in ("td", "th") and parts:
            if text := " | ".join(filter(None, parts)):
                yield token.type == "heading_close", marker + text
            parts = []
            marker = ""


def _inline_text(content: str, references: dict[str, Any]) -> str:
    if not (any(map(content.__contains__, _INLINE_MARKS)) and _INLINE_MARKUP.search(content)):
        return content
    tokens: list[Token] = []
    _markdown().inline.parse(content, _markdown(), references, tokens)
    parts = []
    for token in tokens:
        if token.type in ("text", "text_special", "code_inline", "image"):
            parts.append(token.content)  # for an image, this is its description
        elif token.type.endswith("break") or token.content.startswith("<br"):
            parts.append("\n")
    return "".join(parts).strip()


def _split_at_title(pattern: re.Pattern[str], source: str) -> PageFields:
    found = pattern.match(source)
    if not found:
        return {"title": "", "text": source.strip()}
    rest = source[: found.start("heading")] + source[found.end("heading") :]
    return {"title": found["title"].strip(), "text": rest.strip()}


def _with_layout(page: PageFields, source: str) -> PageFields:
    """Add what it takes to rebuild the source. The end that it shares with the text is not
    stored twice, which for most files is nearly all.
    """
    text = page["text"]
    body = source.rstrip()
    shortest = len(text) if body.endswith(text) else 0
    longest = min(len(text), len(body))
    while shortest < longest:
        length = (shortest + longest + 1) // 2
        if body.endswith(text[-length:]):
            shortest = length
        else:
            longest = length - 1
    parts = [body[: len(body) - shortest], [len(text) - shortest, len(text)], source[len(body) :]]
    return page | {LAYOUT: json.dumps(parts, ensure_ascii=False)}
