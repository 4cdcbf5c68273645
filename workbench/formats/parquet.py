"""Records from Parquet, and from the Arrow files that Hugging Face's datasets are saved in."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from workbench.errors import WorkbenchError
from workbench.formats.limits import BOMB, is_bomb
from workbench.formats.names import words
from workbench.formats.records import Records

_MOST_ROWS = 2048


def read_parquet(path: Path) -> Iterator[Records]:
    """The file's rows, without the embeddings and the binary data that are most of many files."""
    is_arrow = path.suffix.lower() == ".arrow"
    try:
        unpacked = 0
        for batch, done in _arrow_batches(path) if is_arrow else _parquet_batches(path):
            unpacked += batch.nbytes
            if is_bomb(path.stat().st_size, unpacked):
                raise WorkbenchError(f"{BOMB} If you trust it, export it as JSONL.", path)
            yield Records(batch.to_pylist(maps_as_pydicts="lossy"), done=done)
    except WorkbenchError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        cause = str(error).partition("\n")[0]
        kind = "Arrow" if is_arrow else "Parquet"
        raise WorkbenchError(
            f"cannot be read as {kind} ({cause}). Export it again.", path
        ) from None


def _parquet_batches(path: Path) -> Iterator[tuple[Any, float]]:
    import pyarrow.parquet as pq

    with pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
        meta = file.metadata
        size = sum(meta.row_group(i).total_byte_size for i in range(meta.num_row_groups))
        if is_bomb(path.stat().st_size, size):
            raise WorkbenchError(f"{BOMB} If you trust it, save it uncompressed.", path)
        rows_in_a_megabyte = meta.num_rows * 1_000_000 // max(size, 1)
        rows = max(1, min(_MOST_ROWS, rows_in_a_megabyte))
        read = 0
        for batch in file.iter_batches(rows, columns=_wanted(file.schema_arrow), use_threads=False):
            read += len(batch)
            yield batch, read / meta.num_rows


def _arrow_batches(path: Path) -> Iterator[tuple[Any, float]]:
    with pa.memory_map(str(path)) as file:
        if file.read(6) == b"ARROW1":  # the file format is the stream format after a header
            file.seek(8)
        else:
            file.seek(0)
        stream = pa.ipc.open_stream(file)
        for batch in stream:
            for start in range(0, len(batch), _MOST_ROWS):
                rows = batch.select(_wanted(stream.schema)).slice(start, _MOST_ROWS)
                yield rows, file.tell() / file.size()


def _wanted(schema: Any) -> list[str]:
    def is_wanted(field: Any) -> bool:
        is_vector = pa.types.is_floating(getattr(field.type, "value_type", pa.null()))
        holds_grades = words(field.name) & {"scores", "grades", "relevance", "labels", "distances"}
        is_row_number = field.name.startswith("__index_level")
        return bool(holds_grades) or not (
            is_vector or is_row_number or pa.types.is_binary(field.type)
        )

    return [field.name for field in schema if is_wanted(field)]
