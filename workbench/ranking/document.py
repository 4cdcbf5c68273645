"""A document as it is shown and judged."""

from collections.abc import Mapping
from dataclasses import dataclass

from workbench.ranking.fingerprint import Fingerprint

_TITLE_FIELDS = ("title", "name", "headline", "product_title", "product_name", "subject")
_TITLE_LENGTH = 200


@dataclass(frozen=True)
class Document:
    """A record of the corpus, with every field as text."""

    id: str
    fields: Mapping[str, str]
    searched: tuple[str, ...] = ()  # the fields that hold its prose, if that is not all of them

    @property
    def prose(self) -> dict[str, str]:
        """The fields that a judge reads. The others are data such as prices, dates and paths."""
        names = self.searched or self.fields
        return {name: self.fields.get(name, "") for name in names}

    @property
    def title_field(self) -> str | None:
        named = (name for name in self.fields if name.lower() in _TITLE_FIELDS)
        return next((name for name in named if self.fields[name].strip()), None)

    @property
    def title(self) -> str:
        """The title, or else the opening words, or else the id."""
        field = self.title_field
        text = self.fields[field] if field else self.body.lstrip().partition("\n\n")[0]
        return " ".join(text.lstrip()[:_TITLE_LENGTH].split()) or self.id

    @property
    def body(self) -> str:
        title = self.title_field
        return "\n".join(text for name, text in self.prose.items() if text and name != title)

    @property
    def fingerprint(self) -> str:
        """What is stored with a grade, to recognise this text later."""
        return str(Fingerprint.of(self.prose))

    def differs_from(self, fingerprint: str) -> bool:
        """Whether the text is known to have changed since it had this fingerprint."""
        old = Fingerprint.parse(fingerprint)
        if old is None or old.matches(self.fields, self.prose):
            return False
        return old.can_verify(self.id, self.fields)
