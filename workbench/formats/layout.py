"""Rebuilding a file, markup and all, from the prose that is stored of it."""

import json
from collections.abc import Mapping

# A stored field that is never searched or shown, from which `source_text` rebuilds the file.
LAYOUT = "(layout)"


def source_text(fields: Mapping[str, str]) -> str | None:
    """The file that a text, Markdown or reStructuredText document was read from, or else None."""
    if not fields.get(LAYOUT):
        return None
    text = fields.get("text", "")
    parts = json.loads(fields[LAYOUT])
    return "".join(part if isinstance(part, str) else text[part[0] : part[1]] for part in parts)
