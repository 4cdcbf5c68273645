"""The fields of a page: its title, and its own content as plain text."""

import json
import re
import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from workbench.errors import WorkbenchError
from workbench.formats.limits import MAX_HTML_DEPTH

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token
    from selectolax.lexbor import LexborNode

Page = dict[str, Any]

# A stored field that is never searched or shown, from which `source_text` rebuilds the file.
LAYOUT = "(layout)"

_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n(.*?\n)(?:\1|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_FRONT_LINE = re.compile(r"^([\w-]+) ?[:=][ \t]+['\"]?(.*?)['\"]?$", re.MULTILINE)
_INLINE_MARKUP = re.compile(r"[\[<&\\*`~]|\b_")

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

_UNSEEN = "script, style, noscript, template, svg, iframe, title, [hidden], a.headerlink"
_NAVIGATION = (
    "nav, [role=navigation], [role=search], [role=banner], [role=contentinfo], "
    ".sidebar:not(aside), #sidebar, .breadcrumb, .breadcrumbs"
)
# Where a page does not mark its own content, these are taken to be the site's.
_SURROUNDINGS = (
    "aside, [role=complementary], header:not(article header, section header), "
    "footer:not(article footer, section footer, blockquote footer), #header, #footer, .footer, "
    "#nav, .nav, .navbar, #menu, .menu, [class*=sidebar i], [id*=sidebar i]"
)
_INLINE = (
    "span|a|code|em|strong|b|i|abbr|bdi|cite|data|del|dfn|font|img|ins|kbd|mark|q|s|samp|small|"
    "sub|sup|time|tt|u|var|wbr"
)
# Both cases are spelt out, because ignoring case makes the search twice as slow.
_BLOCK_TAG = re.compile(rf"<(?=/?[a-zA-Z])(?!/?(?:{_INLINE}|{_INLINE.upper()})[\s/>])")
_MAIN_TAG = re.compile(r"""<(?:main\b|\w[^<>]{0,500}\srole=["']?main\b)""")
_AFTER_THE_HEADING = re.compile("(?: [-–—|·:»]+ .*)?")
# Marks the edges of a block, since a newline in HTML is only a space. It is itself white space,
# which the parser leaves where it is, even between the rows of a table.
_BREAK = "\f"


def source_text(fields: Mapping[str, str]) -> str | None:
    """The file that a text, Markdown or reStructuredText document was read from, or else None."""
    if not fields.get(LAYOUT):
        return None
    text = fields.get("text", "")
    parts = json.loads(fields[LAYOUT])
    return "".join(part if isinstance(part, str) else text[part[0] : part[1]] for part in parts)


def read_plain(source: str) -> Page:
    return _with_layout({"title": "", "text": source.strip()}, source)


def read_rst(source: str) -> Page:
    return _with_layout(_split_at_title(_RST_TITLE, source), source)


def read_asciidoc(source: str) -> Page:
    page = _split_at_title(_ASCIIDOC_TITLE, source)
    page["text"] = _ASCIIDOC_SETTING.sub("", page["text"] + "\n").strip()
    return _with_layout(page, source)


def read_markdown(source: str) -> Page:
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
    page: Page = {"title": title, "text": "\n\n".join(text for _, text in blocks)}
    for key, value in front.items():
        is_taken = key.lower().strip("_") in ("id", "text")
        page[f"front_matter.{key}" if is_taken else key] = value
    return _with_layout(page, source)


def markdown_text(source: str) -> str:
    """The prose of some Markdown, without its marks, link targets or embedded images."""
    return "\n\n".join(text for _, text in _markdown_blocks(source))


def read_notebook(source: str) -> Page:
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


def read_html(source: str) -> Page:
    """The title, and the page's own content, without what the site puts around every page."""
    from selectolax.lexbor import LexborHTMLParser

    source = _from_main_on(source)
    _check_depth(source)
    tree = LexborHTMLParser(_BLOCK_TAG.sub(f"{_BREAK}<", source))
    if tree.body is None:
        return {"title": "", "text": ""}
    named = tree.head and tree.head.css_first("title")
    title = " ".join(named.text().split()) if named else ""
    # A search that finds nothing costs a third of the parsing, so the likely one comes first.
    main = tree.body.css_first("main" if "<main" in source else "[role=main]")
    content = _own_content(tree.body, main or tree.body.css_first("main, [role=main]"))
    heading = content.css_first("h1")
    words = " ".join(heading.text().split()) if heading else ""
    # A site's name often follows the heading in the title, after a dash or a bar.
    is_title = not title or _AFTER_THE_HEADING.fullmatch(title.removeprefix(words))
    if heading and words and is_title:
        title = words
        heading.decompose()
    return {"title": title, "text": _html_text(content)}


def _check_depth(source: str) -> None:
    """The parser takes time in the square of the depth. Only a very long page can be so deep."""
    if len(source) > 20 * MAX_HTML_DEPTH and source.count("<div") > MAX_HTML_DEPTH:
        steps = (-1 if closes else 1 for closes in re.findall("<(/?)div", source))
        if max(accumulate(steps)) > MAX_HTML_DEPTH:
            raise WorkbenchError(f"is nested past the limit of {MAX_HTML_DEPTH:,} levels.")


def _from_main_on(source: str) -> str:
    """The page without the menus between its head and its main element, which may be most of it."""
    head = source.find("</head>")
    mark = source.find('role="main"', head)
    mark = mark if mark >= 0 else source.find("<main", head)
    start = source.rfind("<", 0, mark + 1)
    if head < 0 or mark < 0 or not _MAIN_TAG.match(source, start):
        return source
    for opening, closing in ("<script", "</script"), ("<!--", "-->"), ("<template", "</template"):
        opened = source.rfind(opening, head, start)
        if opened >= 0 and source.find(closing, opened, start) < 0:
            return source
    return source[:head] + source[start:]


def _own_content(body: "LexborNode", main: "LexborNode | None") -> "LexborNode":
    content = main or body
    unwanted = content.css(f"{_UNSEEN}, {_NAVIGATION}")
    if main:
        unwanted += main.css("aside:not([role=note], [class*=footnote], article aside)")
    else:
        # A wrapper such as <div class="with-sidebar"> holds the page too.
        unwanted += [node for node in body.css(_SURROUNDINGS) if not _holds_page(node)]
    for node in unwanted:
        if node.mem_id != content.mem_id:
            node.decompose(recursive=False)
    return content


def _holds_page(node: "LexborNode") -> bool:
    if node.tag == "aside":
        return False
    is_wrapper = re.search(r"(?i)\b(with|has|no)[-_]?sidebar", node.attributes.get("class") or "")
    return bool(is_wrapper or node.css_first("h1, article") or len(node.css("p")) > 3)


def _html_text(root: "LexborNode") -> str:
    for code in reversed(root.css("pre")):
        code.replace_with(code.text().replace("\n", _BREAK))
    text = root.text().replace("\n", " ").replace("\t", " ").replace("\xa0", " ")
    lines = filter(None, map(str.strip, text.split(_BREAK)))
    return re.sub("  +", " ", "\n".join(lines))


def _front_matter(source: str) -> tuple[Page, str]:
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
    if not _INLINE_MARKUP.search(content):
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


def _split_at_title(pattern: re.Pattern[str], source: str) -> Page:
    found = pattern.match(source)
    if not found:
        return {"title": "", "text": source.strip()}
    rest = source[: found.start("heading")] + source[found.end("heading") :]
    return {"title": found["title"].strip(), "text": rest.strip()}


def _with_layout(page: Page, source: str) -> Page:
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
