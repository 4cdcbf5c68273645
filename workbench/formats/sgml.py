"""TREC's SGML documents."""

import re
from collections.abc import Iterator

from workbench.formats.limits import LONG_DOCUMENT, MAX_DOCUMENT
from workbench.formats.textfile import TextFile

# Not an HTML parser's job: the text between TREC's tags is unescaped, and often has a bare `<`.
_DOC = re.compile(r"<doc[\s>]", re.IGNORECASE)
_DOCNO = re.compile(r"<docno>([^<]*)</docno>", re.IGNORECASE)
_TITLE = re.compile(r"<(title|headline|head|hl|ti)>", re.IGNORECASE)
_NOT_TEXT = re.compile(r"<(docid|docoldno|dochdr|script|style)\b[^<>]*>", re.IGNORECASE)
_TAG = re.compile(r"<(?:/?[a-zA-Z]|!--)[^<>]*>")
_ENTITY = re.compile(r"&(?:[a-zA-Z]\w{1,30}|#\d{1,7}|#[xX][0-9a-fA-F]{1,6});")
_OWN_ENTITIES = {"&hyph;": "-", "&blank;": " "}


def is_sgml(file: TextFile) -> bool:
    start = file.head[:4096]
    return "<" in start.lstrip()[:4] and bool(_DOC.search(start) and _DOCNO.search(start))


def read_sgml(file: TextFile) -> Iterator[tuple[int, dict[str, str]]]:
    """Each `<DOC>` with its line."""
    return ((line, _document(file, source, line)) for line, source in elements(file, "DOC"))


def elements(file: TextFile, name: str) -> Iterator[tuple[int, str]]:
    """The line and the contents of each element of that name."""
    tags = re.compile(rf"<(/?){name}(?:\s[^<>]*)?>", re.IGNORECASE)
    parts: list[str] = []
    opened = 0  # the line of the element that is open, if one is
    size = 0
    for line, block in file.blocks():
        position = 0
        for tag in tags.finditer(block):
            before = block[position : tag.start()]
            position = tag.end()
            line += before.count("\n")
            if bool(tag[1]) != bool(opened):
                missing = (
                    f"</{name}> above this <{name}>" if opened else f"<{name}> above this </{name}>"
                )
                raise file.error(f"there is no {missing}. Add it.", line)
            if opened:
                yield opened, "".join([*parts, before])
            parts = []
            size = 0
            opened = 0 if opened else line
            line += tag[0].count("\n")
        if opened:
            parts.append(block[position:])
            size += len(parts[-1])
            if size > MAX_DOCUMENT:
                raise file.error(LONG_DOCUMENT, opened)
    if opened:
        raise file.error(f"this <{name}> has no </{name}>. Is the file cut short?", opened)


def untagged(source: str) -> str:
    """The text without its tags, and with its entities replaced."""
    from html import unescape

    text = _TAG.sub(" ", source)
    return _ENTITY.sub(
        lambda found: _OWN_ENTITIES.get(found[0]) or unescape(found[0]), text
    ).strip()


def _document(file: TextFile, source: str, line: int) -> dict[str, str]:
    number = _DOCNO.search(source)
    if not number:
        raise file.error("this <DOC> has no <DOCNO>. Add one.", line)
    _, source = _take(_NOT_TEXT, source[: number.start()] + source[number.end() :])
    titles, source = _take(_TITLE, source)
    title = " ".join(untagged(" ".join(titles)).split())
    return {"docno": number[1].strip(), "title": title, "text": untagged(source)}


def _take(opening: re.Pattern[str], source: str) -> tuple[list[str], str]:
    """The contents of the elements that open so, and the source without them."""
    taken = []
    rest = []
    position = 0
    while start := opening.search(source, position):
        end = re.compile(f"</{start[1]}>", re.IGNORECASE).search(source, start.end())
        if not end:
            break
        rest.append(source[position : start.start()])
        taken.append(source[start.end() : end.start()])
        position = end.end()
    return taken, " ".join([*rest, source[position:]])
