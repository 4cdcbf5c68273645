"""The title and the own content of an HTML page."""

import re
from itertools import accumulate
from typing import TYPE_CHECKING

from workbench.errors import WorkbenchError
from workbench.formats.limits import MAX_HTML_DEPTH

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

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


def read_html(source: str) -> dict[str, str]:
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
