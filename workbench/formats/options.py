"""What a user can say about how files are read, where the files do not tell."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError
from workbench.formats.textfile import TextFile


@dataclass(frozen=True)
class ReadOptions:
    """Each field is also an option of the commands, and a key of workbench.toml."""

    encoding: tuple[str, ...] = ()  # `cp1252` for every file, or `docs.csv=cp1252` for one
    records: tuple[str, ...] = ()  # the keys or sheets to read, in files that have several
    extensions: tuple[str, ...] = ()  # more kinds of text file to read from a folder
    duplicates: str | None = None  # "first" keeps the first of the documents that share an id
    query_field: str | None = None
    query_id_field: str | None = None
    doc_field: str | None = None  # of judgments: `ids`, or with grades, `best=2,good=1`
    grade_column: str | None = None
    grade_values: str | None = None  # for grades that are words: `Exact=2,Partial=1`
    results_field: str | None = None  # of a run
    score_field: str | None = None
    order: str | None = None  # of a run: "score" or "rank"
    # Is told in a sentence which roles were found, unless the format fixes them.
    tell: Callable[[str], object] = field(default=lambda _: None, compare=False, repr=False)

    def open(self, path: Path | str) -> TextFile:
        return TextFile(path, self.encoding_of(path))

    def encoding_of(self, path: Path | str) -> str:
        """The encoding that is named for this file, or for a folder above it, or for all."""
        named = [(place, name) for place, name in self._places if _real(path).is_relative_to(place)]
        general = [entry for entry in self.encoding if "=" not in entry]
        return named[-1][1] if named else general[-1] if general else "utf-8"

    def encodings_within(self, folder: Path) -> list[tuple[Path, str]]:
        return [(place, name) for place, name in self._places if place.is_relative_to(folder)]

    @cached_property
    def _places(self) -> list[tuple[Path, str]]:
        """The files and folders that have an encoding of their own, outermost first."""
        entries = [entry.rpartition("=") for entry in self.encoding]
        places = [(_real(place), name) for place, _, name in entries if place]
        return sorted(places, key=lambda entry: len(entry[0].parts))

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> "ReadOptions":
        """From options by name, among which may be others. One value may stand for a list."""
        values = {f.name: given[f.name] for f in fields(cls) if given.get(f.name) is not None}
        for name in values.keys() & {"encoding", "records", "extensions"}:
            value = values[name]
            values[name] = (value,) if isinstance(value, str) else tuple(value)
        if values.get("order") not in (None, "score", "rank"):
            raise WorkbenchError(f"order must be score or rank, not {values['order']!r}.")
        return cls(**values)


DEFAULTS = ReadOptions()
NAMES = tuple(option.name for option in fields(ReadOptions) if option.name != "tell")


def _real(path: Path | str) -> Path:
    return Path(os.path.realpath(path))
