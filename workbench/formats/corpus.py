"""A corpus as a stream of batches, whatever its format."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.formats.folder import Folder
from workbench.formats.names import TITLES, plain
from workbench.formats.records import Columns, Record, Records, gathered
from workbench.formats.textfile import stem_of

_BATCH_CHARACTERS = 8_000_000


@dataclass
class Batch:
    """Consecutive documents. Each field is a column beside the ids, with "" where it is absent."""

    ids: list[str]
    fields: dict[str, list[str]]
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
        self.skipped: dict[str, int] = {}  # how many files `batches` passed over, by reason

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
        from workbench.formats.corpusfile import read_records

        path = self._source()
        columns = Columns(str(path), self.id_field, self.fields)
        if not path.is_dir():
            yield from _batches(
                read_records(path, self.encoding, self.id_field, self.fields), columns
            )
            return
        folder = Folder(path, self.encoding)
        if not folder.files:
            raise WorkbenchError(
                "has no .txt, .md, .rst, .html or TREC SGML files, so nothing could be indexed. "
                "For JSONL, CSV or Parquet, name the file itself.",
                path,
            )
        yield from _batches(gathered(folder.records(), folder), columns)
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
    """Batches of documents in memory: texts or fields by id, or records that hold their ids."""
    from workbench.formats.corpusfile import keyed

    if isinstance(documents, Mapping):
        documents, id_field = keyed(documents), "id"
    records = ((0, _record(document)) for document in documents)
    return _batches(gathered(records), Columns(None, id_field, fields))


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


def _batches(groups: Iterable[Records], columns: Columns) -> Iterator[Batch]:
    batch, size = Batch([], {}, 0), 0.0
    for records in groups:
        ids, fields = columns.pick(records)
        for name in fields:
            batch.fields.setdefault(name, [""] * len(batch.ids))
        for name, column in batch.fields.items():
            column += fields.get(name) or [""] * len(ids)
        batch.ids += ids
        batch.fields = dict(sorted(batch.fields.items(), key=lambda f: plain(f[0]) not in TITLES))
        size += sum(map(_bulk, (ids, *fields.values())))
        if size >= _BATCH_CHARACTERS:
            batch.done = records.done
            yield batch
            batch, size = Batch([], {}, 0), 0.0
    columns.finish()
    if batch.ids:
        batch.done = 1
        yield batch
