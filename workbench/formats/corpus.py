"""A corpus as a stream of batches, whatever its format."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.formats import names
from workbench.formats.beir import find_part
from workbench.formats.containers import open_shards, open_table
from workbench.formats.documents import Documents
from workbench.formats.folder import File, Folder
from workbench.formats.names import KEY, VALUE, alike, best, plain, words
from workbench.formats.options import DEFAULTS, ReadOptions
from workbench.formats.records import Expected, Record, Records, Table, grouped, is_number
from workbench.formats.roles import is_query_list
from workbench.formats.sgml import is_sgml, read_sgml
from workbench.formats.summary import Summary
from workbench.formats.textfile import TextFile, stem_of

_BATCH_CHARACTERS = 8_000_000
_CORPUS_WORDS = {"corpus", "documents", "docs", "passages", "chunks", "texts"}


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
            return _keyed_by_id(open_shards(path, shards, self.options, self._expected()))
        return grouped(folder.records(), lambda: folder.done)

    def _file(self, path: Path) -> Iterable[Records]:
        table = open_table(path, self.options, self._expected())
        if not isinstance(table, TextFile):
            return _keyed_by_id(table)
        if is_sgml(table) or table.suffix in (".trec", ".sgml"):
            return grouped(read_sgml(table), lambda: table.done)
        raise table.error(
            "is not a corpus. Give a folder of documents, or a JSONL, JSON, CSV, TSV, Parquet, "
            "Excel or TREC SGML file."
        )

    def _expected(self) -> Expected:
        def roles_named(cells: list[str]) -> int:
            if self.id_field and alike(cells, self.id_field):
                return 2
            has_id = best(cells, [*names.CORPUS_IDS, *names.ADDRESSES])
            has_text = any(plain(cell[:40]) in names.TITLES + names.TEXTS for cell in cells)
            return bool(has_id) + has_text

        return Expected(roles_named, _name_columns, _fit)


def read_documents(
    documents: Mapping[str, str | Mapping[str, object]] | Iterable[Mapping[str, object]],
    id_field: str | None = None,
    summary: Summary | None = None,
) -> Iterator[Batch]:
    """Batches of documents in memory: texts or fields by id, or records that hold their ids."""
    if isinstance(documents, Mapping):
        documents = (_with_id(doc_id, fields) for doc_id, fields in documents.items())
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


def _with_id(doc_id: object, content: object) -> Record:
    if not isinstance(content, Mapping):
        return {"id": doc_id, "text": content}
    fields = {
        name: value for name, value in content.items() if plain(str(name)) not in ("id", "key")
    }
    return {"id": doc_id, **fields}


def _keyed_by_id(table: Table) -> Iterator[Records]:
    """In {"d1": "some text"} and {"d1": {...}}, the key is the id. A bare string is a text."""
    if table.sample and _bulk_action(table.sample[0]) is not None:
        yield from grouped(_bulk_documents(table))
        return
    for records in table.groups:
        if KEY in records.rows[0]:
            records.rows = [_with_id(row[KEY], row.get(VALUE, row)) for row in records.rows]
        elif VALUE in records.rows[0]:
            records.rows = [{"text": row[VALUE]} if VALUE in row else row for row in records.rows]
        yield records


def _bulk_action(row: Record) -> Record | None:
    """What a line such as {"index": {"_id": "1"}} says of the document that follows it."""
    action = row.get("index", row.get("create")) if len(row) == 1 else None
    return action if isinstance(action, dict) else None


def _bulk_documents(table: Table) -> Iterator[tuple[int, Record]]:
    """The documents of a file for Elasticsearch's or OpenSearch's bulk API."""
    doc_id = None
    for line, row in table.rows():
        action = _bulk_action(row)
        if action is None:
            yield line, row if doc_id is None else _with_id(doc_id, row)
        doc_id = action.get("_id") if action else None


def _name_columns(rows: list[list[str]]) -> Sequence[str]:
    """The first column is the id, the longest is the text, and other words are the title."""
    columns = list(zip(*rows, strict=True))
    if len(columns) == 1:
        return ["text"]
    found = [f"column{number}" for number in range(1, len(columns) + 1)]
    wordy = []
    for index, cells in enumerate(columns):
        values = list(filter(None, cells))
        if index == 0 and sum(len(value.split()) for value in values) <= 3 * len(values):
            found[0] = "id"
        elif values and all(re.fullmatch(r"\w+://\S*", value) for value in values):
            found[index] = "url" if "url" not in found else found[index]
        elif not values or not all(map(is_number, values)):
            wordy.append(index)
    wordy.sort(key=lambda index: (sum(map(len, columns[index])), index))
    for name, index in zip(["text", "title"], reversed(wordy), strict=False):
        found[index] = name
    return found


def _fit(table: Table) -> float:
    """How likely it is that this table, of those in one file, holds the documents."""
    if not table.sample or (is_query_list(table.name) and not table.is_named):
        return 0
    first = table.sample[0]
    texts = [plain(name) for name in first if name != KEY and isinstance(first[name], str)]
    is_announced = table.is_named or bool(words(table.name) & _CORPUS_WORDS)
    if not texts:
        return 0
    if KEY in first or VALUE in first:
        if table.name:
            return 3 if is_announced else 0
        keys = [row.get(KEY, "") for row in table.sample[:50]]
        is_one_record = best(keys, ["id", " ".join(names.TITLES + names.TEXTS)])
        return 0 if is_one_record else 2 + 0.1 * (VALUE not in first)
    if table.name:
        is_part_of_a_record = "." in table.name and not is_announced
        return 1.5 if is_part_of_a_record else 3
    if len(table.sample) > 1:
        return 3.5
    # The whole file may be one document.
    has_id = best(first, names.CORPUS_IDS)
    return 4 if set(texts) & set(names.TEXTS if has_id else names.BODIES) else 1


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
