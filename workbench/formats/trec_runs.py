"""The lines of a TREC or MS MARCO run, parsed into columns. Millions of lines are usual."""

import math
from array import array
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from workbench.arrays import Floats, Ints
from workbench.formats.arrow import ArrowStrings, strings, strings_in, to_numpy
from workbench.formats.names import shown
from workbench.formats.pair_tables import TREC_RUN, run_columns
from workbench.formats.textfile import TextFile
from workbench.formats.trec import ESCAPE, escape, split_lines, unescape
from workbench.threads import in_threads

# So few rows may rise by chance, and then their place in the file says nothing about their order.
FEW_ROWS = 4


class RunRows(NamedTuple):
    """A run's rows in the order of its file, as columns. NaN is a missing score or rank."""

    tag: str
    query_ids: list[str]
    lines: list[Sequence[int]]  # of the rows, in stretches
    queries: Ints  # places in `query_ids`
    docs: ArrowStrings
    scores: Floats  # empty if the file has none
    ranks: Floats  # of the first rows only, unless all are needed


def read_lines(file: TextFile, *, all_ranks: bool) -> RunRows:
    """Parse the file's blocks side by side, and join them."""
    top = file.head[: file.head.rfind("\n", 0, 100_000) + 1] or file.head
    rows = [fields for _, fields in islice(split_lines(top, 1, 3), 2000)]
    is_even = len(set(map(len, rows))) == 1
    layout = run_columns(rows) if is_even else TREC_RUN
    parse = partial(_parse, file, layout, all_ranks or "score" not in layout)
    results = _joined(in_threads(parse, file.blocks()))
    if "rank" not in layout and (all_ranks or len(rows) > FEW_ROWS * len({row[0] for row in rows})):
        ranked = len(results.docs) if all_ranks else len(rows)
        return results._replace(ranks=np.arange(ranked, dtype=float))
    return results


def _joined(blocks: Iterable[RunRows]) -> RunRows:
    """The columns grow in place, where concatenating them would take twice the memory."""
    numbers: dict[str, int] = {}
    tag = ""
    lines = []
    queries = bytearray()
    letters = bytearray()  # of the documents' ids
    bounds = bytearray(8)  # of each id within `letters`
    scores = bytearray()
    ranks = bytearray()
    for block in blocks:
        tag = tag or block.tag
        lines += block.lines
        known = [numbers.setdefault(query_id, len(numbers)) for query_id in block.query_ids]
        queries += np.array(known, np.int32)[block.queries].tobytes()
        scores += block.scores.tobytes()
        ranks += block.ranks.tobytes()
        _, ends, text = block.docs.buffers()
        ends = np.frombuffer(ends, np.int64, len(block.docs) + 1)
        bounds += (ends[1:] + len(letters)).tobytes()
        letters += text[: ends[-1]]
    return RunRows(
        tag,
        list(numbers),
        lines,
        np.frombuffer(queries, np.int32),
        strings_in(letters, np.frombuffer(bounds, np.int64)),
        np.frombuffer(scores),
        np.frombuffer(ranks),
    )


def _parse(
    file: TextFile, layout: Sequence[str], all_ranks: bool, block: tuple[int, str]
) -> RunRows:
    """Arrow reads lines that have exactly the fields. Others, and faults, are left to Python."""
    first, text = block
    with_ranks = all_ranks or first == 1
    data = text.encode(errors="replace").replace(b"\t", b" ")
    results = _parse_columns(data, first, layout, with_ranks)
    results = results or _parse_columns(_single_spaced(data), first, layout, with_ranks)
    if not results or ("%" in text and ESCAPE in text):
        results = _parse_lines(file, first, text, layout)
        return results if with_ranks else results._replace(ranks=np.empty(0))
    return results._replace(tag=_parse_lines(file, first, text[: text.index("\n")], layout).tag)


def _single_spaced(data: bytes) -> bytes:
    while b"  " in data:
        data = data.replace(b"  ", b" ")
    return data.replace(b" \n", b"\n").replace(b"\n ", b"\n").lstrip(b" ")


def _parse_columns(
    data: bytes, first: int, layout: Sequence[str], with_ranks: bool
) -> RunRows | None:
    import pyarrow as pa
    from pyarrow import csv

    numbers = [name for name in ("score", "rank")[: 1 + with_ranks] if name in layout]
    types = {
        "query_id": pa.dictionary(pa.int32(), pa.string()),
        "doc_id": pa.large_string(),
        **dict.fromkeys(numbers, pa.float64()),
    }
    with suppress(pa.ArrowInvalid):
        table = csv.read_csv(
            pa.py_buffer(data),
            csv.ReadOptions(column_names=layout, use_threads=False, block_size=len(data) + 1),
            csv.ParseOptions(delimiter=" ", quote_char=False, ignore_empty_lines=False),
            csv.ConvertOptions(
                column_types=types,
                include_columns=list(types),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )
        columns = {name: table[name].chunk(0) for name in types}
        query_ids = columns["query_id"].dictionary.to_pylist()
        has_blanks = any(column.null_count for column in columns.values())
        if has_blanks or any(name.startswith("#") for name in query_ids):
            return None
        scores = to_numpy(columns["score"]) if "score" in columns else np.empty(0)
        ranks = to_numpy(columns["rank"]) if "rank" in columns else np.empty(0)
        if not np.isnan(scores).any():
            lines = range(first, first + len(table))
            queries = to_numpy(columns["query_id"].indices)
            return RunRows("", query_ids, [lines], queries, columns["doc_id"], scores, ranks)
    return None


def _parse_lines(file: TextFile, first: int, text: str, layout: Sequence[str]) -> RunRows:
    numbers: dict[str, int] = {}
    tag = ""
    lines = array("q")
    queries = []
    docs = []
    scores = []
    ranks = []
    for line, fields in split_lines(text, first, len(layout)):
        if not _fits(fields, layout):
            expected = "six fields: query Q0 document rank score tag"
            raise file.error(
                f"expected {expected if layout == TREC_RUN else ' '.join(layout)}. Write a space "
                f"in an id as {escape(' ')}, or put tabs between the fields. For other columns, "
                "add a header that names them.",
                line,
            )
        row = dict(zip(layout, fields, strict=False))
        if "score" in row:
            scores.append(number(row["score"]))
            if math.isnan(scores[-1]):
                raise file.error(
                    f"the score {shown(row['score'])!r} is not a number. Mend it.", line
                )
        if "rank" in row:
            ranks.append(number(row["rank"]))
        tag = tag or unescape(row.get("tag", "").partition(" ")[0])
        lines.append(line)
        queries.append(numbers.setdefault(row["query_id"], len(numbers)))
        docs.append(unescape(row["doc_id"]))
    query_ids = list(map(unescape, numbers))
    places = np.array(queries, np.int32)
    return RunRows(
        tag, query_ids, [lines], places, strings(docs), np.array(scores), np.array(ranks)
    )


def _fits(fields: list[str], layout: Sequence[str]) -> bool:
    if layout != TREC_RUN or len(fields) <= len(layout):
        return len(fields) == len(layout)
    # trec_eval ignores words after the tag, but these may be there because an id has a space.
    return not math.isnan(number(fields[3])) and math.isnan(number(fields[5]))


def number(field: str) -> float:
    """NaN for anything that is not a number."""
    try:
        return float(field)
    except ValueError:
        return math.nan
