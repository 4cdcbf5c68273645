"""A document as it is shown and judged."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from workbench.formats.layout import LAYOUT, source_text
from workbench.formats.names import TITLES, last_part, plain
from workbench.judgments.model import Anchor
from workbench.passages.anchors import anchor_of
from workbench.passages.cutting import Heading, heading_above, headings
from workbench.passages.span import Span
from workbench.passages.unspaced import Unspaced
from workbench.ranking.fingerprint import Fingerprint

_TITLE_LENGTH = 200
_CARRIED_LENGTH = 2000  # a passage repeats this much of each of its document's other fields


@dataclass(frozen=True)
class Document:
    """A record of the corpus, with every field as text."""

    id: str
    fields: Mapping[str, str]
    searched: tuple[str, ...] = ()  # the fields that hold its prose, if that is not all of them
    whole: "Document | None" = field(default=None, compare=False, repr=False)  # if it is a passage

    @property
    def prose(self) -> dict[str, str]:
        """The fields that a judge reads. The others are data such as prices, dates and paths."""
        names = self.searched or self.fields
        return {name: self.fields.get(name, "") for name in names}

    @property
    def title_field(self) -> str | None:
        named = (name for name in self.fields if self._is_title(name))
        return next((name for name in named if self.fields[name].strip()), None)

    @property
    def title(self) -> str:
        """The title, or else the opening words, or else the id."""
        field = self.title_field
        text = self.fields[field] if field else self.body.lstrip().partition("\n\n")[0]
        if field and self.whole and not self.whole.title_field:
            text = f"{self.whole.id} › {text}"  # a heading alone does not say where it is
        return " ".join(text.lstrip()[:_TITLE_LENGTH].split()) or self.id

    @property
    def body(self) -> str:
        title = self.title_field
        return "\n".join(text for name, text in self.prose.items() if text and name != title)

    def _is_title(self, name: str) -> bool:
        """A nested name, such as `author.name`, is a title only if it is searched."""
        return (last_part(name) if name in self.searched else plain(name)) in TITLES

    def brief(self, name: str) -> str:
        """The start of a field on one line, to show beside the title."""
        return " ".join(self.fields.get(name, "")[:_TITLE_LENGTH].split())

    @property
    def fingerprint(self) -> str:
        """What is stored with a grade, to recognise this text later."""
        return str(Fingerprint.of(self._judged or self.prose))

    @property
    def anchor(self) -> Anchor | None:
        """What is stored with a passage's grade, to find its text again."""
        span = self.span
        return anchor_of(self.whole.unspaced, span.start, span.end) if self.whole and span else None

    @property
    def span(self) -> Span | None:
        """Where a passage is in its document."""
        return Span.parse(self.id) if self.whole else None

    @property
    def _judged(self) -> dict[str, str] | None:
        """A passage's grade is on its own text, whatever heading it comes to stand under."""
        span = self.span
        return {"text": self.whole.text[span.start : span.end]} if self.whole and span else None

    @cached_property
    def text_field(self) -> str:
        """The field that is cut into passages: a file's text, or a record's longest."""
        if self.fields.get(LAYOUT):
            return "text"
        prose = self.prose
        return max(prose, key=lambda name: len(prose[name]), default="text")

    @cached_property
    def text(self) -> str:
        """What a passage's offsets count in. For a text file it is the file, markup and all."""
        source = source_text(self.fields)
        return self.fields.get(self.text_field, "") if source is None else source

    @cached_property
    def unspaced(self) -> Unspaced:
        return Unspaced(self.text)

    @cached_property
    def headings(self) -> list[Heading]:
        return headings(self.text)

    @cached_property
    def carried(self) -> dict[str, str]:
        """The fields that each of its passages repeats."""
        return {n: text[:_CARRIED_LENGTH] for n, text in self.fields.items() if n != LAYOUT}

    @cached_property
    def heading_field(self) -> str:
        """The field in which a passage has its document's title and its own heading."""
        named = (name for name in self.fields if self._is_title(name))
        return self.title_field or next(named, "title")

    def title_at(self, start: int) -> str:
        """The title of the passage that starts here."""
        title = self.carried.get(self.heading_field, "")
        heading = heading_above(self.headings, start)
        return (
            f"{title} › {heading}" if title and heading and heading != title else title or heading
        )

    def passage(self, start: int, end: int) -> "Document":
        """A stretch of its text, with its other fields."""
        fields = dict(self.carried)
        if title := self.title_at(start):
            fields[self.heading_field] = title
        fields[self.text_field] = self.text[start:end]
        return Document(Span(self.id, start, end).id, fields, self.searched, self)

    def differs_from(self, fingerprint: str) -> bool:
        """Whether the text is known to have changed since it had this fingerprint."""
        old = Fingerprint.parse(fingerprint)
        if old is None or old.matches(self.fields, self._judged or self.prose):
            return False
        return old.can_verify(self.id, self.fields)
