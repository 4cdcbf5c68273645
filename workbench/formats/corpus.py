"""A corpus as a stream of batches, whatever its format."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.formats.beir import find_part
from workbench.formats.containers import open_shards, open_table
from workbench.formats.corpus_tables import document_records, expected_documents, with_id
from workbench.formats.documents import Documents
from workbench.formats.folder import File, Folder
from workbench.formats.options import DEFAULTS, ReadOptions
from workbench.formats.records import Record, Records, grouped
from workbench.formats.sgml import is_sgml, read_sgml
from workbench.formats.summary import Summary
from workbench.formats.textfile import TextFile, stem_of

_BATCH_CHARACTERS = 8_000_000


@dataclass
class Batch:
    """Consecutive documents. Each field is a column beside the ids, with "" where it is absent."""

    ids: list[str]
    fields: dict[str, list[str]]
    searched: list[str]  # the fields that are searched by default; a later batch may add to them
    done: float  # the fraction of the input that has been read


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
            files = [File(path.name, path.stat())]
        return hashlib.sha256("".join(file.stamp for file in files).encode()).hexdigest()

    def read(self) -> Iterator[Batch]:
        """The documents, with every field."""
        path = self._source()
        summary = self.summary
        groups = self._folder(path) if path.is_dir() else self._file(path)
        keeps_first = self.options.duplicates == "first"
        documents = Documents(str(path), self.id_field, summary, keeps_first=keeps_first)
        is_empty = True
        for batch in _batches(groups, documents, summary):
            is_empty = False
            yield batch
        if is_empty and summary.unreadable:
            raise WorkbenchError(
                " ".join(["nothing could be indexed.", *summary.passed_over()]), path
            )

    def _source(self) -> Path:
        if not self.path.exists():
            raise WorkbenchError("there is no such corpus. Check the path.", self.path)
        part = find_part(self.path, "corpus") if self.path.is_dir() else None
        # Beside documents, a file or a folder called `corpus` makes a collection only as BEIR's.
        is_beir = part and (".jsonl" in part.suffixes or find_part(self.path, "queries"))
        return part if part and is_beir else self.path

    def _folder(self, path: Path) -> Iterable[Records]:
        folder = Folder(path, self.options, self.summary)
        if not folder.files:
            raise WorkbenchError(
                "has no text, Markdown, HTML, PDF or Word files and no files of records, so "
                f"nothing could be indexed. {' '.join(self.summary.passed_over())}".strip(),
                path,
            )
        if folder.is_sharded:
            shards = [file.name for file in folder.files]
            return document_records(
                open_shards(path, shards, self.options, expected_documents(self.id_field))
            )
        return grouped(folder.records(), lambda: folder.done)

    def _file(self, path: Path) -> Iterable[Records]:
        table = open_table(path, self.options, expected_documents(self.id_field))
        if not isinstance(table, TextFile):
            return document_records(table)
        if is_sgml(table) or table.suffix in (".trec", ".sgml"):
            return grouped(read_sgml(table), lambda: table.done)
        raise table.error(
            "is not a corpus. Give a folder of documents, or a JSONL, JSON, CSV, TSV, Parquet, "
            "Excel or TREC SGML file."
        )


def read_documents(
    documents: Mapping[str, str | Mapping[str, object]] | Iterable[Mapping[str, object]],
    id_field: str | None = None,
    summary: Summary | None = None,
) -> Iterator[Batch]:
    """Batches of documents in memory: texts or fields by id, or records that hold their ids."""
    if isinstance(documents, Mapping):
        documents = (with_id(doc_id, fields) for doc_id, fields in documents.items())
        id_field = "id"
    records = ((0, _record(document)) for document in documents)
    summary = summary or Summary()
    return _batches(grouped(records), Documents(None, id_field, summary), summary)


def _record(document: object) -> Record:
    if not isinstance(document, Mapping):
        raise WorkbenchError(
            f"a document is a {type(document).__name__}. Give a mapping from ids to texts, "
            'or records such as {"id": "1", "text": "..."}.'
        )
    return document


def _size(texts: list[str]) -> float:
    """Their characters. Wide ones count for more, since in Chinese each makes two terms."""
    sample = "".join(text[:200] for text in texts[:20]) or " "
    return sum(map(len, texts)) * (len(sample.encode()) / len(sample)) ** 2


def _batches(groups: Iterable[Records], documents: Documents, summary: Summary) -> Iterator[Batch]:
    ids: list[str] = []
    columns: dict[str, list[str]] = {}
    size = 0.0

    def batch(done: float) -> Batch:
        searched_first = dict.fromkeys([*summary.searched, *summary.fields, *columns])
        fields = {name: columns.get(name) or [""] * len(ids) for name in searched_first}
        return Batch(ids, fields, summary.searched, done)

    for records in groups:
        new_ids, new_columns = documents.read(records)
        for name in new_columns:
            columns.setdefault(name, [""] * len(ids))
        for name, column in columns.items():
            column += new_columns.get(name) or [""] * len(new_ids)
        ids += new_ids
        size += sum(map(_size, (new_ids, *new_columns.values())))
        size += len(new_ids) * len(columns)  # even an empty cell takes memory
        if size >= _BATCH_CHARACTERS:
            yield batch(records.done)
            ids = []
            columns = {}
            size = 0.0
    if ids:
        yield batch(1)
