"""A corpus as a stream of batches, whatever its format."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.formats.batch import Batch
from workbench.formats.containers import open_shards, open_table
from workbench.formats.corpus_tables import document_records, expected_documents, with_id
from workbench.formats.documents import DocumentReader
from workbench.formats.folder import Folder
from workbench.formats.options import ReadOptions
from workbench.formats.records import Expected, Record, Records, grouped
from workbench.formats.sgml import is_sgml, read_sgml
from workbench.formats.summary import Summary
from workbench.formats.textfile import TextFile

_BATCH_CHARACTERS = 8_000_000


def read_corpus(
    path: Path, id_field: str | None, options: ReadOptions, summary: Summary
) -> Iterator[Batch]:
    """Batches of the documents in a folder or a file. `summary` is filled in along the way."""
    expected = expected_documents(id_field)
    if path.is_dir():
        groups = _folder_records(path, options, expected, summary)
    else:
        groups = _file_records(path, options, expected)
    documents = DocumentReader(
        str(path), id_field, summary, keeps_first=options.duplicates == "first"
    )
    is_empty = True
    for batch in _batches(groups, documents, summary):
        is_empty = False
        yield batch
    if is_empty and summary.unreadable:
        raise WorkbenchError(" ".join(["nothing could be indexed.", *summary.passed_over()]), path)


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
    return _batches(grouped(records), DocumentReader(None, id_field, summary), summary)


def _folder_records(
    path: Path, options: ReadOptions, expected: Expected, summary: Summary
) -> Iterable[Records]:
    from workbench.formats.folder_reader import FolderReader

    folder = Folder(path, options, summary)
    if not folder.files:
        raise WorkbenchError(
            "has no text, Markdown, HTML, PDF or Word files and no files of records, so "
            f"nothing could be indexed. {' '.join(summary.passed_over())}".strip(),
            path,
        )
    if folder.is_sharded:
        shards = [file.name for file in folder.files]
        return document_records(open_shards(path, shards, options, expected))
    reader = FolderReader(folder, options, summary)
    return grouped(reader.records(), lambda: reader.done)


def _file_records(path: Path, options: ReadOptions, expected: Expected) -> Iterable[Records]:
    table = open_table(path, options, expected)
    if not isinstance(table, TextFile):
        return document_records(table)
    if is_sgml(table) or table.suffix in (".trec", ".sgml"):
        return grouped(read_sgml(table), lambda: table.done)
    raise table.error(
        "is not a corpus. Give a folder of documents, or a JSONL, JSON, CSV, TSV, Parquet, "
        "Excel or TREC SGML file."
    )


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


def _batches(
    groups: Iterable[Records], documents: DocumentReader, summary: Summary
) -> Iterator[Batch]:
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
