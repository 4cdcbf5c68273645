"""A document as it is shown and judged."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass

_TITLE_FIELDS = ("title", "name", "headline", "product_title", "product_name", "subject")
_TITLE_LENGTH = 200


@dataclass(frozen=True)
class Document:
    id: str
    fields: Mapping[str, str]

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
        return "\n".join(text for name, text in self.fields.items() if text and name != title)

    @property
    def fingerprint(self) -> str:
        """A digest of the fields' names, then one of their words. Layout does not count."""
        names = sorted(self.fields, key=str.lower)
        words = " ".join(word for name in names for word in self.fields[name].split())
        return f"{_digest(' '.join(names).lower())[:4]}:{_digest(words)[:12]}"

    def differs_from(self, fingerprint: str) -> bool:
        """Whether the text has changed. A fingerprint of other fields cannot tell."""
        own = self.fingerprint
        return own != fingerprint and own.partition(":")[0] == fingerprint.partition(":")[0]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
