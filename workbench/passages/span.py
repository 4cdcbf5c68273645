"""A place in a document, and the id that names it: `DOC#START-END`."""

import hashlib
import re
from typing import NamedTuple

_OFFSETS = re.compile(r"(0|[1-9][0-9]{0,11})-([1-9][0-9]{0,11})")
_NO_DOCUMENT = "(not found)"


class Span(NamedTuple):
    """The characters of a document from `start` up to, and not including, `end`."""

    doc_id: str
    start: int
    end: int

    @classmethod
    def parse(cls, text: str) -> "Span | None":
        """The span that an id names, or None if it is a whole document's."""
        doc_id, _, offsets = text.rpartition("#")
        found = _OFFSETS.fullmatch(offsets) if doc_id else None
        if not found:
            return None
        start = int(found[1])
        end = int(found[2])
        return cls(doc_id, start, end) if start < end else None

    @property
    def id(self) -> str:
        return f"{self.doc_id}#{self.start}-{self.end}"

    @property
    def length(self) -> int:
        return self.end - self.start

    def shared(self, other: "Span") -> int:
        """How many characters are in both."""
        if self.doc_id != other.doc_id:
            return 0
        return max(0, min(self.end, other.end) - max(self.start, other.start))

    def holds(self, other: "Span") -> bool:
        return self.doc_id == other.doc_id and self.start <= other.start <= other.end <= self.end


def document_of(text: str) -> str:
    """The document that a passage's id names. Any other id is a document's already."""
    span = Span.parse(text)
    return span.doc_id if span else text


def quote_target(text: str, doc_id: str = "", start: int | None = None) -> str:
    """The id of a quoted text until it is found in the corpus, with as much as is known of where.

    It is `DOC#START-END`, `DOC#quote-DIGEST` or `#quote-DIGEST`.
    """
    if doc_id and text and start is not None and start >= 0:
        return Span(doc_id, start, start + len(text)).id
    digest = hashlib.sha256("".join(text.split()).encode(errors="replace")).hexdigest()
    return f"{doc_id}#quote-{digest[:12]}"


def quote_place(target: str) -> tuple[str, int | None]:
    """The document and the start that `quote_target` was given."""
    if span := Span.parse(target):
        return span.doc_id, span.start
    return target.rpartition("#quote-")[0], None


def nowhere(text: str) -> Span:
    """A place for a text that was not found. It has the text's length, and is in no document."""
    return Span(quote_target(text, _NO_DOCUMENT), 0, max(len(text), 1))


def is_nowhere(result_id: str) -> bool:
    return result_id.startswith(f"{_NO_DOCUMENT}#")
