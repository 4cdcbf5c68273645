"""The one exception for faults that the user can mend."""

from collections.abc import Iterable
from pathlib import Path


class WorkbenchError(ValueError):
    """Bad input or usage. The message names the cause and the remedy."""

    def __init__(self, message: str, path: Path | str | None = None, line: int | None = None):
        place = f"{path}, line {line}" if path and line else path
        super().__init__(f"{place}: {message}" if place else message)


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """The message for a name that is not among the known ones, with the nearest of them."""
    from difflib import get_close_matches

    names = {candidate.lower(): candidate for candidate in known}
    nearest = get_close_matches(name.lower(), names, n=1)
    hint = f" Did you mean {names[nearest[0]]}?" if nearest else ""
    return f"unknown {kind} {name!r}.{hint} Choose from: {', '.join(names.values()) or '(none)'}."
