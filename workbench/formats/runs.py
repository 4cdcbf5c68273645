"""TREC runs. Millions of lines are usual, so a run is held in columns."""

import math
from array import array
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import numpy as np

from workbench.arrays import Floats, Ints, offsets
from workbench.formats.names import shown
from workbench.formats.textfile import TextFile
from workbench.formats.trec import ESCAPE, escape, escape_query, split_lines, unescape

Strings = Any  # an Arrow array

_FIELDS = ("query", "Q0", "document", "rank", "score", "tag")
_THREADS = 2  # as many as the thread that decodes the text can keep busy


class Run:
    """Each query's documents by score, and then by id, both descending, as trec_eval has them."""

    def __init__(self, tag: str, query_ids: list[str], bounds: Ints, docs: Strings, scores: Floats):
        self.tag = tag
        self.query_ids = query_ids
        self._numbers = {query_id: number for number, query_id in enumerate(query_ids)}
        self._bounds, self._docs, self._scores = bounds, docs, scores

    def retrieved(self, query_id: str) -> int:
        number = self._numbers.get(query_id)
        return 0 if number is None else int(self._bounds[number + 1] - self._bounds[number])

    def ranking(self, query_id: str, depth: int | None = None) -> list[tuple[str, float]]:
        start = int(self._bounds[self._numbers.get(query_id, 0)])
        scores = self._scores[start : start + self.retrieved(query_id)][:depth].tolist()
        return list(zip(self._docs.slice(start, len(scores)).to_pylist(), scores, strict=True))

    def ranks(self, query_ids: Sequence[str], doc_ids: Sequence[str]) -> Ints:
        """The rank of each pair of a query and a document, from 1, or 0 if it was not retrieved."""
        import pyarrow.compute as pc

        wanted = _strings(doc_ids).dictionary_encode()
        found = pc.index_in(self._docs, value_set=wanted.dictionary)
        rows = _numpy(pc.indices_nonzero(found.is_valid())).astype(np.int64)
        if not len(rows):
            return np.zeros(len(doc_ids), np.int64)
        queries = np.searchsorted(self._bounds, rows, "right") - 1
        held = queries << 32 | _numpy(found.drop_null())
        numbers = np.array([self._numbers.get(query_id, -1) for query_id in query_ids], np.int64)
        asked = numbers << 32 | _numpy(wanted.indices)
        order = np.argsort(held)
        at = order[np.searchsorted(held[order], asked).clip(max=len(held) - 1)]
        return np.where(held[at] == asked, rows[at] - self._bounds[queries[at]] + 1, 0)


def write_run(
    file: TextIO, rankings: Iterable[tuple[str, Sequence[tuple[str, float]]]], tag: str
) -> None:
    tag = escape(tag)
    for query_id, ranking in rankings:
        query = escape_query(query_id)
        lines = [
            f"{query} Q0 {escape(doc_id)} {rank} {float(score)!r} {tag}\n"
            for rank, (doc_id, score) in enumerate(ranking, 1)
        ]
        file.write("".join(lines))


def read_run(path: Path | str, encoding: str = "utf-8", *, order: str | None = None) -> Run:
    """Read a run, which may be gzipped. `-` is standard input.

    `order` is "score" or "rank". Without it, scores decide, unless they contradict the ranks.
    """
    file = TextFile(path, encoding)
    tag, query_ids, lines, queries, docs, scores, ranks = _joined(_blocks(file, order == "rank"))
    if not len(docs):
        raise file.error(f"has no results. A run has lines of: {' '.join(_FIELDS)}.")
    if order == "rank":
        if np.isnan(ranks).any():
            line = int(np.concatenate(lines)[np.isnan(ranks).argmax()])
            raise file.error("the rank is not a number. Mend it, or use --order score.", line)
        scores = _scores_from_ranks(queries, ranks)
    elif order is None and (fault := _contradiction(queries, docs, scores, ranks)):
        raise file.error(
            f"{fault}. Add --order rank to follow the ranks, or --order score to put the highest "
            "score first, as trec_eval does."
        )
    bounds = offsets(np.bincount(queries))
    if (rows := _order(queries, docs, scores)) is not None:
        scores = scores[rows]
        docs = docs.take(_arrow(rows))

    for query_id, (start, end) in zip(query_ids, pairwise(bounds.tolist()), strict=True):
        if len(docs[start:end].unique()) < end - start:
            own_rows = range(start, end) if rows is None else rows[start:end]
            places = np.concatenate(lines)[own_rows].tolist()
            seen: dict[str, int] = {}
            for line, doc_id in sorted(zip(places, docs[start:end].to_pylist(), strict=True)):
                if seen.setdefault(doc_id, line) != line:
                    raise file.error(
                        f"query {shown(query_id)!r} lists {shown(doc_id)!r} twice, here and on "
                        f"line {seen[doc_id]}. Keep one of them.",
                        line,
                    )
    return Run(tag, query_ids, bounds, docs, scores)


def _contradiction(queries: Ints, docs: Strings, scores: Floats, ranks: Floats) -> str:
    """How the scores go against the ranks, or "". Only the first rows of a long run have ranks."""
    by_rank = np.lexsort((np.nan_to_num(ranks), queries[: len(ranks)]))
    same_query = np.diff(queries[by_rank]) == 0
    above = by_rank[:-1][same_query]
    below = by_rank[1:][same_query]
    # A system may have ranked in single precision, and seen a tie where the file shows none.
    ranked = (ranks[above] < ranks[below]) & ~np.isclose(scores[above], scores[below], 1e-7, 0)
    rises = np.count_nonzero(ranked & (scores[above] < scores[below]))
    falls = np.count_nonzero(ranked & (scores[above] > scores[below]))
    # Some official TREC runs have ranks that are unrelated to their scores, which still decide.
    if rises > 3 * falls:
        return "the scores rise as the ranks get worse, as distances do"
    if (scores[above] == scores[below]).all():
        ids = docs[: len(ranks)].to_pylist()
        if any(ids[a] < ids[b] for a, b in zip(above, below, strict=True)):
            return "each query's scores are all equal, so they give no order"
    return ""


def _scores_from_ranks(queries: Ints, ranks: Floats) -> Floats:
    """-1 for each query's first result, -2 for its second, and so on. Lines break ties."""
    by_rank = np.lexsort((ranks, queries))
    starts = offsets(np.bincount(queries))[queries[by_rank]]
    scores = np.empty(len(ranks))
    scores[by_rank] = starts - np.arange(len(ranks)) - 1
    return scores


def _order(queries: Ints, docs: Strings, scores: Floats) -> Ints | None:
    """The rows in the order of their ranks, or None if they are in it already."""
    import pyarrow as pa
    import pyarrow.compute as pc

    order = None
    same = queries[1:] == queries[:-1]
    if (queries[1:] < queries[:-1]).any() or (same & (scores[1:] > scores[:-1])).any():
        order = np.argsort(queries, kind="stable")
        for start, end in pairwise(offsets(np.bincount(queries)).tolist()):
            order[start:end] = order[start:end][np.argsort(-scores[order[start:end]])]
        same, scores = np.diff(queries[order]) == 0, scores[order]
    # Comparing strings is slow, so only the ties are sorted by id.
    follows = np.append(False, same & (scores[1:] == scores[:-1]))
    tied = np.flatnonzero(follows | np.roll(follows, -1))
    if len(tied):
        order = np.arange(len(scores)) if order is None else order
        groups = _arrow(np.cumsum(~follows[tied]))
        ties = pa.record_batch([groups, docs.take(_arrow(order[tied]))], ["group", "doc"])
        by_id = pc.sort_indices(ties, [("group", "ascending"), ("doc", "descending")])
        order[tied] = order[tied][_numpy(by_id)]
    return order


class _Block(NamedTuple):
    tag: str
    query_ids: list[str]
    lines: list[Sequence[int]]  # of the rows, in stretches
    queries: Ints  # places in `query_ids`
    docs: Strings
    scores: Floats
    ranks: Floats  # empty where they were not read


def _joined(blocks: Iterable[_Block]) -> _Block:
    """The columns grow in place, where concatenating them would take twice the memory."""
    numbers: dict[str, int] = {}
    tag, lines = "", []
    queries, text, bounds, scores = bytearray(), bytearray(), bytearray(8), bytearray()
    ranks = bytearray()
    for block in blocks:
        ranks += block.ranks.tobytes()
        tag = tag or block.tag
        lines += block.lines
        known = [numbers.setdefault(query_id, len(numbers)) for query_id in block.query_ids]
        queries += np.array(known, np.int32)[block.queries].tobytes()
        scores += block.scores.tobytes()
        _, ends, letters = block.docs.buffers()
        ends = np.frombuffer(ends, np.int64, len(block.docs) + 1)
        bounds += (ends[1:] + len(text)).tobytes()
        text += letters[: ends[-1]]
    docs = _strings_in(text, np.frombuffer(bounds, np.int64))
    places = np.frombuffer(queries, np.int32)
    return _Block(
        tag, list(numbers), lines, places, docs, np.frombuffer(scores), np.frombuffer(ranks)
    )


def _blocks(file: TextFile, all_ranks: bool) -> Iterator[_Block]:
    with ThreadPoolExecutor(_THREADS) as pool:
        pending: deque[Future[_Block]] = deque()
        for first, text in file.blocks():
            pending.append(pool.submit(_parse, file, first, text, all_ranks or first == 1))
            if len(pending) > 2 * _THREADS:  # `pool.map` would read the whole file ahead
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


def _parse(file: TextFile, first: int, text: str, with_ranks: bool) -> _Block:
    """Arrow reads lines of exactly six fields. Others, and faults, are left to Python."""
    data = text.encode(errors="replace").replace(b"\t", b" ")
    block = _parse_columns(data, first, with_ranks)
    block = block or _parse_columns(_single_spaced(data), first, with_ranks)
    if not block or ("%" in text and ESCAPE in text):
        block = _parse_lines(file, first, text)
        return block if with_ranks else block._replace(ranks=np.empty(0))
    return block._replace(tag=_parse_lines(file, first, text[: text.index("\n")]).tag)


def _single_spaced(data: bytes) -> bytes:
    while b"  " in data:
        data = data.replace(b"  ", b" ")
    return data.replace(b" \n", b"\n").replace(b"\n ", b"\n").lstrip(b" ")


def _parse_columns(data: bytes, first: int, with_ranks: bool) -> _Block | None:
    import pyarrow as pa
    from pyarrow import csv

    types = {
        "query": pa.dictionary(pa.int32(), pa.string()),
        "document": pa.large_string(),
        "score": pa.float64(),
    }
    if with_ranks:
        types["rank"] = pa.float64()
    with suppress(pa.ArrowInvalid):
        table = csv.read_csv(
            pa.py_buffer(data),
            csv.ReadOptions(column_names=_FIELDS, use_threads=False, block_size=len(data) + 1),
            csv.ParseOptions(delimiter=" ", quote_char=False, ignore_empty_lines=False),
            csv.ConvertOptions(
                column_types=types,
                include_columns=list(types),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )
        columns = [column.chunk(0) for column in table.columns]
        queries, docs, scores = columns[:3]
        query_ids = queries.dictionary.to_pylist()
        blank = any(column.null_count for column in columns)
        commented = any(name.startswith("#") for name in query_ids)
        if not (blank or commented or np.isnan(scores := _numpy(scores)).any()):
            lines = range(first, first + len(docs))
            ranks = _numpy(columns[3]) if with_ranks else np.empty(0)
            return _Block("", query_ids, [lines], _numpy(queries.indices), docs, scores, ranks)
    return None


def _parse_lines(file: TextFile, first: int, text: str) -> _Block:
    numbers: dict[str, int] = {}
    tag, lines, queries, docs, scores = "", array("q"), [], [], []
    ranks = []
    for line, fields in split_lines(text, first, len(_FIELDS)):
        # trec_eval ignores words after the tag, but these may be there because an id has a space.
        shifted = len(fields) > 6 and (_number(fields[3]) is None or _number(fields[5]) is not None)
        if len(fields) < 6 or shifted:
            raise file.error(
                f"expected six fields: {' '.join(_FIELDS)}. Write a space in an id as "
                f"{escape(' ')}, or put tabs between the fields.",
                line,
            )
        if (score := _number(fields[4])) is None:
            raise file.error(f"the score {shown(fields[4])!r} is not a number. Mend it.", line)
        tag = tag or unescape(fields[5].partition(" ")[0])
        lines.append(line)
        queries.append(numbers.setdefault(fields[0], len(numbers)))
        docs.append(unescape(fields[2]))
        scores.append(score)
        ranks.append(_number(fields[3]))
    query_ids, places = list(map(unescape, numbers)), np.array(queries, np.int32)
    return _Block(
        tag, query_ids, [lines], places, _strings(docs), np.array(scores), np.array(ranks, float)
    )


def _number(field: str) -> float | None:
    try:
        number = float(field)
    except ValueError:
        return None
    return None if math.isnan(number) else number


# `to_numpy` and `pyarrow.array` would import pandas.
def _numpy(values: Any) -> Any:
    return np.from_dlpack(values)


def _arrow(values: Ints) -> Any:
    import pyarrow as pa

    buffer = pa.py_buffer(values.astype(np.int64, copy=False))
    return pa.Array.from_buffers(pa.int64(), len(values), [None, buffer])


def _strings(texts: Sequence[str]) -> Strings:
    data = [text.encode(errors="replace") for text in texts]
    return _strings_in(b"".join(data), offsets(np.fromiter(map(len, data), np.int64, len(data))))


def _strings_in(text: bytes | bytearray, bounds: Ints) -> Strings:
    import pyarrow as pa

    buffers = [None, pa.py_buffer(bounds), pa.py_buffer(text)]
    return pa.Array.from_buffers(pa.large_string(), len(bounds) - 1, buffers)
