"""TREC topics, in SGML or XML."""

import re
from collections.abc import Iterator

from workbench.formats.limits import MAX_DOCUMENT
from workbench.formats.records import Record
from workbench.formats.sgml import elements, untagged
from workbench.formats.textfile import TextFile

_TOPIC = re.compile(r"<top(ic)?[\s>]", re.IGNORECASE)
# In SGML a field has no closing tag, and runs to the next field.
_FIELD = re.compile(r"<(?:[a-z]{2}-)?([a-z]+)>", re.IGNORECASE)
# The first topics are numbered 051, and their qrels say 51.
_LABEL = re.compile(r"^(?:Number: ?(?:0(?=\d\d$))?|Topic:|Description:|Narrative:)")
_NAMES = {
    **dict.fromkeys(["num", "number", "id"], "id"),
    **dict.fromkeys(["title", "query"], "query"),
    **dict.fromkeys(["desc", "description", "question"], "description"),
    **dict.fromkeys(["narr", "narrative"], "narrative"),
}


def is_topics(file: TextFile) -> bool:
    return file.head.lstrip().startswith("<") and bool(_TOPIC.search(file.head))


def read_topics(file: TextFile) -> Iterator[tuple[int, Record]]:
    """Each topic's id, query, description and narrative, with its line where that is known."""
    is_xml = (first := _TOPIC.search(file.head)) and first[1]
    for line, fields in _xml(file) if is_xml else _sgml(file):
        topic: dict[str, str] = {}
        for tag, text in fields:
            if name := _NAMES.get(tag.lower()):
                topic.setdefault(name, _LABEL.sub("", " ".join(text.split())).strip())
        # Some years' topics have no title.
        yield line, topic | {"query": topic.get("query") or topic.pop("description", "")}


def _sgml(file: TextFile) -> Iterator[tuple[int, list[tuple[str, str]]]]:
    for line, source in elements(file, "top"):
        parts = _FIELD.split(source)
        yield line, list(zip(parts[1::2], map(untagged, parts[2::2]), strict=True))


def _xml(file: TextFile) -> Iterator[tuple[int, list[tuple[str, str]]]]:
    from xml.etree import ElementTree

    text = file.text(MAX_DOCUMENT)
    try:
        root = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        line = error.position[0] + text.count("\n", 0, text.index("<"))
        cause = str(error).partition(":")[0]
        raise file.error(f"is not valid XML ({cause}). Mend it.", line) from None
    for topic in root.iter():
        if _name(topic.tag) == "topic":
            children = [(_name(child.tag), "".join(child.itertext())) for child in topic]
            yield 0, [*topic.items(), *children]


def _name(tag: str) -> str:
    """A tag without its namespace."""
    return tag.rpartition("}")[2].lower()
