"""The value of `passages`: a size, and an overlap."""

import re
from pathlib import Path
from typing import NamedTuple

from workbench.errors import WorkbenchError
from workbench.settings.kinds import Kind

SMALLEST = 20
LARGEST = 1_000_000
_MOST_OVERLAP = 0.9  # of the size; the index then holds each word ten times


class Chunking(NamedTuple):
    """Passages of at most `size` characters, which repeat up to `overlap` of the one before."""

    size: int
    overlap: int = 0

    def __str__(self) -> str:
        return f"{self.size}:{self.overlap}" if self.overlap else str(self.size)


class Sizes(Kind):
    """`SIZE` or `SIZE:OVERLAP`. 0 stands for whole documents."""

    def checked(self, value: object, name: str) -> Chunking | None:
        text = ":".join(map(str, value)) if isinstance(value, tuple | list) else str(value)
        found = re.fullmatch(r"([0-9]{1,9})(?:\.0)?(?::([0-9]{1,9}))?", text.strip())
        if not found:
            raise WorkbenchError(
                f"{name} must be a number of characters, such as 1000, or that and an overlap, "
                f"such as 1000:200, not {text!r:.40}."
            )
        size = int(found[1])
        overlap = int(found[2] or 0)
        if not (size or overlap):
            return None
        if not SMALLEST <= size <= LARGEST:
            raise WorkbenchError(
                f"{name} must be from {SMALLEST} to {LARGEST:,} characters, not {size}."
            )
        if overlap > _MOST_OVERLAP * size:
            raise WorkbenchError(
                f"the overlap of {name} may be at most {_MOST_OVERLAP:.0%} of the size, "
                f"not {overlap} of {size}."
            )
        return Chunking(size, overlap)

    def to_toml(self, value: Chunking, folder: Path) -> int | str:
        return str(value) if value.overlap else value.size
