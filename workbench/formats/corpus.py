"""A corpus on disk: what it is called, and whether it has changed."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.formats.batch import Batch
from workbench.formats.beir import find_part
from workbench.formats.folder import Folder, ListedFile
from workbench.formats.options import DEFAULTS, ReadOptions
from workbench.formats.summary import Summary
from workbench.formats.textfile import stem_of


class Corpus:
    """A folder of documents or of shards, a BEIR folder, or one file of records."""

    def __init__(self, path: Path, id_field: str | None = None, options: ReadOptions = DEFAULTS):
        self.path = path
        self.id_field = id_field
        self.options = options
        self.summary = Summary()  # complete once `read` has come to its end

    @property
    def reading(self) -> tuple[object, ...]:
        """All that decides how the files are read, to tell one cached index from another."""
        options = self.options
        path = self.path.resolve()
        encodings = (options.encoding_of(path), options.encodings_within(path))
        choices = (options.records, options.extensions, options.duplicates)
        return (path, self.id_field, encodings, choices)

    @property
    def name(self) -> str:
        """What a person would call it: `scifact` for `scifact/corpus.jsonl`."""
        path = Path(os.path.abspath(self.path))  # noqa: PTH100 (a link keeps its own name)
        if path.is_dir():
            return path.name or "corpus"
        return (stem_of(path) == "corpus" and path.parent.name) or stem_of(path)

    def stamp(self) -> str:
        """A digest that changes when a file to be read is edited, added, removed or renamed."""
        path = self._source()
        if path.is_dir():
            files = Folder(path, self.options, Summary()).files
        else:
            files = [ListedFile(path.name, path.stat())]
        return hashlib.sha256("".join(file.stamp for file in files).encode()).hexdigest()

    def read(self) -> Iterator[Batch]:
        """The documents, with every field."""
        # The readers are slow to import, and a corpus whose index is fresh needs none.
        from workbench.formats.corpus_reading import read_corpus

        return read_corpus(self._source(), self.id_field, self.options, self.summary)

    def _source(self) -> Path:
        if not self.path.exists():
            raise WorkbenchError("there is no such corpus. Check the path.", self.path)
        part = find_part(self.path, "corpus") if self.path.is_dir() else None
        # Beside documents, a file or a folder called `corpus` makes a collection only as BEIR's.
        is_beir = part and (".jsonl" in part.suffixes or find_part(self.path, "queries"))
        return part if part and is_beir else self.path
