"""The records of a corpus that is one file."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError
from workbench.formats.jsonfiles import is_json, read_json
from workbench.formats.limits import BOMB, is_bomb
from workbench.formats.names import ADDRESSES, CORPUS_IDS, TEXTS, TITLES, alike, best, plain
from workbench.formats.records import Record, Records, grouped
from workbench.formats.sgml import is_sgml, read_sgml
from workbench.formats.tables import find_table, first_row, headerless, is_table
from workbench.formats.textfile import TextFile

# MS MARCO's passages and documents, and the common layout between them.
_HEADERLESS = [("id", "text"), ("id", "title", "text"), ("id", "url", "title", "text")]


def read_records(
    path: Path, encoding: str, id_field: str | None, fields: Sequence[str]
) -> Iterator[Records]:
    """`id_field` and `fields` help to find a header, and say which columns are worth reading."""
    if path.suffix.lower() in (".parquet", ".pq"):
        return _parquet(path, id_field, fields)
    file = TextFile(path, encoding)
    if is_json(file):
        return _unwrapped(read_json(file))
    if is_sgml(file) or file.suffix in (".trec", ".sgml"):
        return grouped(read_sgml(file), lambda: file.done)
    if is_table(file):
        return grouped(_table(file, id_field, fields), lambda: file.done)
    raise file.error(
        "is not a corpus. Give a folder of documents, or a JSONL, JSON, CSV, TSV, Parquet or "
        "TREC SGML file."
    )


def keyed(documents: Mapping[Any, Any]) -> Iterator[Record]:
    """Records from a mapping of ids to texts or to fields."""
    for doc_id, fields in documents.items():
        if isinstance(fields, Mapping):
            yield {k: v for k, v in fields.items() if plain(str(k)) != "id"} | {"id": doc_id}
        else:
            yield {"id": doc_id, "text": fields}


def _unwrapped(groups: Iterator[Records]) -> Iterator[Records]:
    """Look inside a lone object such as `{"documents": [...]}` or `{"d1": {...}, "d2": {...}}`."""
    first = next(groups, None)
    if first and first.done == 1 and len(first.rows) == 1:
        [lone] = first.rows
        lists = [v for v in lone.values() if isinstance(v, list) and set(map(type, v)) == {dict}]
        if not any(plain(name) in TEXTS for name in lone if isinstance(lone[name], str)):
            if len(lists) == 1:
                return grouped((0, row) for row in lists[0])
            if not best(lone, CORPUS_IDS) and set(map(type, lone.values())) == {dict}:
                return grouped((0, row) for row in keyed(lone))
    return chain([first] if first else [], groups)


def _table(
    file: TextFile, id_field: str | None, fields: Sequence[str]
) -> Iterator[tuple[int, Record]]:
    def names_id(cells: list[str]) -> bool:
        return bool(alike(cells, id_field) if id_field else best(cells, CORPUS_IDS + ADDRESSES))

    def names_text(cells: list[str]) -> bool:
        named = any(alike(cells, name) for name in fields)
        return named or any(plain(cell) in TITLES + TEXTS for cell in cells if len(cell) < 40)

    top = first_row(file)
    # A header has no number for a name, whereas the first row of MS MARCO starts with one.
    numbered = bool(top and re.search(r"\d", top[0])) and not names_id(top)
    tabbed = file.suffix != ".csv"
    table = find_table(file, lambda cells: names_id(cells) and names_text(cells))
    if not table and not (tabbed and numbered):
        named = not tabbed or names_id(top) or names_text(top) or not _is_prose(top[1:])
        table = find_table(file, lambda cells: cells == top and named)
    if table:
        return table.records()
    return headerless(file, _HEADERLESS)


def _is_prose(cells: list[str]) -> bool:
    return any(" " in cell or not cell.isascii() for cell in cells)


def _parquet(path: Path, id_field: str | None, fields: Sequence[str]) -> Iterator[Records]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
            meta, schema = file.metadata, file.schema_arrow
            size = sum(meta.row_group(i).total_byte_size for i in range(meta.num_row_groups))
            if is_bomb(path.stat().st_size, size):
                raise WorkbenchError(f"{BOMB} If you trust it, save it uncompressed.", path)
            wanted = {plain(name.partition(".")[0]) for name in [id_field or "", *fields]}
            # Embeddings are most of many files, and are never text.
            names = [
                field.name
                for field in schema
                if plain(field.name) in wanted
                or not pa.types.is_floating(getattr(field.type, "value_type", pa.null()))
            ]
            rows = max(1, min(2048, meta.num_rows * 1_000_000 // max(size, 1)))
            read = unpacked = 0
            for batch in file.iter_batches(rows, columns=names, use_threads=False):
                read, unpacked = read + len(batch), unpacked + batch.nbytes
                if is_bomb(path.stat().st_size, unpacked):
                    raise WorkbenchError(f"{BOMB} If you trust it, export it as JSONL.", path)
                yield Records(batch.to_pylist(), done=read / meta.num_rows)
    except WorkbenchError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        cause = str(error).partition("\n")[0]
        raise WorkbenchError(
            f"cannot be read as Parquet ({cause}). Export it again.", path
        ) from None
