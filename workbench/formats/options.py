"""What a user can say about how files are read, where the files do not tell."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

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
        chosen = "utf-8"
        for entry in sorted(self.encoding, key=lambda entry: entry.rfind("=")):
            place, _, encoding = entry.rpartition("=")
            if not place or Path(path).resolve().is_relative_to(Path(place).resolve()):
                chosen = encoding
        return chosen


DEFAULTS = ReadOptions()
