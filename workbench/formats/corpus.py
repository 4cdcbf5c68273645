"""A corpus as a stream of batches, whatever its format."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.formats.documents import Documents, Summary
from workbench.formats.folder import Folder
from workbench.formats.names import alike, listed
from workbench.formats.records import Record, Records, grouped
from workbench.formats.textfile import stem_of

_BATCH_CHARACTERS = 8_000_000


@dataclass
class Batch:
    """Consecutive documents. Each field is a column beside the ids, with "" where it is absent."""

    ids: list[str]
    fields: dict[str, list[str]]
    searched: list[str]  # the fields that are searched by default; a later batch may add to them
    done: float  # the fraction of the input that has been read


class Corpus:
    """A folder of documents, a BEIR folder, or one file of records."""

    def __init__(
        self,
        path: Path,
        id_field: str | None = None,
        fields: Sequence[str] = (),
        encoding: str = "utf-8",
    ):
        self.path = path
        self.id_field = id_field
        self.fields = tuple(fields)
        self.encoding = encoding
        self.summary = Summary()  # complete once `batches` has been read to its end
        self.skipped = self.summary.skipped

    @property
    def reading(self) -> tuple[object, ...]:
        """All that decides how the files are read, to tell one cached index from another."""
        return (self.path.resolve(), self.id_field, self.encoding)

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
        files = Folder(path, self.encoding).files if path.is_dir() else [(path.name, path.stat())]
        listing = (f"{name}\0{s.st_size} {s.st_mtime_ns} {s.st_ctime_ns}\0" for name, s in files)
        return hashlib.sha256("".join(listing).encode(errors="surrogatepass")).hexdigest()

    def batches(self) -> Iterator[Batch]:
        """The documents, with only the fields that are searched."""
        return _searching(self.read(), self.fields, self.path)

    def read(self) -> Iterator[Batch]:
        """The documents, with every field."""
        from workbench.formats.corpusfile import read_records

        path = self._source()
        documents = Documents(str(path), self.id_field, self.summary)
        if not path.is_dir():
            groups = read_records(path, self.encoding, self.id_field, self.fields)
            yield from _batches(groups, documents, self.summary)
            return
        folder = Folder(path, self.encoding)
        if not folder.files:
            raise WorkbenchError(
                "has no .txt, .md, .rst, .html or TREC SGML files, so nothing could be indexed. "
                "For JSONL, CSV or Parquet, name the file itself.",
                path,
            )
        groups = grouped(folder.records(), lambda: folder.done)
        yield from _batches(groups, documents, self.summary)
        self.skipped.update(folder.skipped)

    def _source(self) -> Path:
        if not self.path.exists():
            raise WorkbenchError("there is no such corpus. Check the path.", self.path)
        return first_file(self.path, "corpus.jsonl") or self.path


def batches_of(
    documents: Mapping[str, str | Mapping[str, object]] | Iterable[Mapping[str, object]],
    id_field: str | None = None,
    fields: Sequence[str] = (),
) -> Iterator[Batch]:
    """Documents in memory, with only the fields that are searched."""
    return _searching(read_documents(documents, id_field), fields, None)


def read_documents(
    documents: Mapping[str, str | Mapping[str, object]] | Iterable[Mapping[str, object]],
    id_field: str | None = None,
) -> Iterator[Batch]:
    """Batches of documents in memory: texts or fields by id, or records that hold their ids."""
    from workbench.formats.corpusfile import keyed

    if isinstance(documents, Mapping):
        documents, id_field = keyed(documents), "id"
    records = ((0, _record(document)) for document in documents)
    summary = Summary()
    return _batches(grouped(records), Documents(None, id_field, summary), summary)


def beir_files(path: Path) -> tuple[Path, Path] | None:
    """The queries and the judgments of a BEIR folder: its test split, or else dev or train."""
    queries = first_file(path, "queries.jsonl")
    qrels = first_file(path / "qrels", "test.tsv", "dev.tsv", "train.tsv")
    return (queries, qrels) if queries and qrels else None


def first_file(folder: Path, *names: str) -> Path | None:
    """The first of these files that the folder has, gzipped or not."""
    paths = (folder / f"{name}{packed}" for name in names for packed in ("", ".gz"))
    return next((path for path in paths if path.is_file()), None)


def _record(document: object) -> Record:
    if not isinstance(document, Mapping):
        raise WorkbenchError(
            f"a document is a {type(document).__name__}. Give a mapping from ids to texts, "
            'or records such as {"id": "1", "text": "..."}.'
        )
    return document


def _bulk(texts: list[str]) -> float:
    """Their characters. Wide ones count for more, since in Chinese each makes two terms."""
    sample = "".join(text[:200] for text in texts[:20]) or " "
    return sum(map(len, texts)) * (len(sample.encode()) / len(sample)) ** 2


def _batches(groups: Iterable[Records], documents: Documents, summary: Summary) -> Iterator[Batch]:
    ids: list[str] = []
    columns: dict[str, list[str]] = {}
    size = 0.0

    def batch(done: float) -> Batch:
        searched_first = dict.fromkeys([*summary.searched, *summary.fields])
        fields = {name: columns.get(name) or [""] * len(ids) for name in searched_first}
        return Batch(ids, fields, summary.searched, done)

    for records in groups:
        new_ids, new_columns = documents.read(records)
        for name in new_columns:
            columns.setdefault(name, [""] * len(ids))
        for name, column in columns.items():
            column += new_columns.get(name) or [""] * len(new_ids)
        ids += new_ids
        size += sum(map(_bulk, (new_ids, *new_columns.values())))
        size += len(new_ids) * len(columns)  # even an empty cell takes memory
        if size >= _BATCH_CHARACTERS:
            yield batch(records.done)
            ids = []
            columns = {}
            size = 0.0
    if ids:
        yield batch(1)


def _searching(
    batches: Iterable[Batch], fields: Sequence[str], source: Path | None
) -> Iterator[Batch]:
    """The batches with `fields` as the searched ones, if any are named."""
    stored: list[str] = []
    searched: list[str] = []
    for batch in batches:
        stored = list(batch.fields)
        if fields:
            found = {name: alike(stored, name) for name in fields}
            blank = [""] * len(batch.ids)
            batch.fields |= {n: batch.fields[found[n][0]] if found[n] else blank for n in fields}
            batch.searched = list(fields)
        searched = batch.searched
        batch.fields = {name: batch.fields[name] for name in searched}
        yield batch
    choice = f"Choose with --field from: {listed(stored)}."
    if stored and (missing := [name for name in fields if not alike(stored, name)]):
        raise WorkbenchError(f"no document has the field {missing[0]!r}. {choice}", source)
    if stored and not searched:
        raise WorkbenchError(f"cannot tell which fields hold the text. {choice}", source)
