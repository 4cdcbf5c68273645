"""Where the corpus is, and how to read it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError
from workbench.formats.corpus import Corpus
from workbench.formats.options import DEFAULTS, ReadOptions
from workbench.progress import Progress
from workbench.project.config import NAME
from workbench.ranking.collection import Collection
from workbench.ranking.local import DocumentsInMemory
from workbench.ranking.passages import CuttableCollection
from workbench.settings.setting import Setting


@dataclass(frozen=True)
class CorpusLocation:
    """A corpus that has not been opened yet. A project that only scores runs has none."""

    place: Path | str | None = None  # a string is the URL of an index
    documents: DocumentsInMemory | None = None  # in memory, in place of a file
    typed: bool = False  # whether the user named it, and not a file that anyone may have written
    id_field: str | None = None
    source_field: str | None = None  # names each record's document, if the records are chunks
    show: tuple[str, ...] = ()  # fields to show beside each result
    options: ReadOptions = DEFAULTS  # for all of the project's files
    opensearch: Mapping[str, Any] = field(default_factory=dict)
    root: Path = Path()  # what the paths in `opensearch` start from

    @property
    def given(self) -> bool:
        return self.place is not None or self.documents is not None

    @property
    def name(self) -> str:
        """What a person would call it."""
        place = self.required_place()
        if isinstance(place, Path):
            return Corpus(place).name
        return re.sub(r"[^\w.-]+", "_", place.rstrip("/").rpartition("/")[2])

    def open(self, first: Setting, chosen: Sequence[str], progress: Progress) -> Collection:
        """`first` is the setting that it will be searched by, and `chosen` the fields in it that
        the user chose in place of the usual ones. They only save indexing twice."""
        if self.documents is not None or isinstance(self.place, Path):
            return self._open_local(first, progress)
        place = str(self.required_place())
        if self.source_field:
            raise WorkbenchError("--source-field applies only to a local corpus. Leave it out.")

        from workbench.opensearch.cluster import Cluster

        return Cluster.open(
            place,
            first=first,
            fields=chosen,
            shown=self.show,
            options=self.opensearch,
            root=self.root,
            typed=self.typed,
        )

    def _open_local(self, first: Setting, progress: Progress) -> Collection:
        # The records themselves are not searched if they are cut, or put together, first.
        searched = None if first.passages or self.source_field else first
        if self.documents is not None:
            records = CuttableCollection.in_memory(self.documents, self.id_field, searched)
        else:
            corpus = Corpus(Path(self.required_place()), self.id_field, self.options)
            records = CuttableCollection.open(corpus, searched, progress)
        if not self.source_field:
            return records

        from workbench.ranking.chunks import ChunkedCollection

        return ChunkedCollection(records, self.source_field, progress)

    def required_place(self) -> Path | str:
        if not self.place:
            raise WorkbenchError(
                f"no corpus is named here or in a {NAME}. To start:\n"
                "  workbench demo                  try the sample project\n"
                "  workbench open --corpus PATH    open a folder, or a JSONL, CSV or Parquet file"
            )
        return self.place


def same_place(a: Path | str | None, b: Path | str | None) -> bool:
    """Whether two paths, or two URLs, name the same thing."""
    if isinstance(a, Path) and isinstance(b, Path):
        return a.resolve() == b.resolve()
    return str(a).rstrip("/") == str(b).rstrip("/")
