"""Reading a run from any of the files that people keep one in, and writing one for TREC."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import TextIO

import numpy as np

from workbench.arrays import Ints, offsets
from workbench.formats import roles
from workbench.formats.arrow import ArrowStrings, strings, to_arrow
from workbench.formats.containers import open_table
from workbench.formats.names import alike, best, choices, listed, shown, words
from workbench.formats.options import DEFAULTS, ReadOptions
from workbench.formats.pair_tables import expected_pairs
from workbench.formats.pairs import Pairs
from workbench.formats.quotes import Quoted
from workbench.formats.records import Table, is_number, text_of
from workbench.formats.run import Run, contradiction, scores_from_ranks, trec_order
from workbench.formats.textfile import TextFile, stem_of
from workbench.formats.trec import escape, escape_query
from workbench.formats.trec_runs import FEW_ROWS, RunRows, number, read_lines
from workbench.judgments.model import new_query_id
from workbench.text import from_cell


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


def read_run(path: Path | str, options: ReadOptions = DEFAULTS) -> Run:
    """Read a run. `-` is standard input.

    Unless `options.order` is given, the scores decide the order, but not against the ranks.
    """
    source = open_table(path, options, expected_pairs(options, is_run=True))
    texts: dict[str, str] = {}
    chunks: dict[str, Quoted] = {}
    results: RunRows | None
    if isinstance(source, TextFile):
        results = read_lines(source, all_ranks=options.order == "rank")
    else:
        results = _read_records(source, options, texts, chunks) if source.sample else None
    if not results or not len(results.docs):
        raise source.error("has no results. A run has lines of: query Q0 document rank score tag.")
    tag, query_ids, lines, queries, docs, scores, ranks = results

    if options.order == "rank" or not len(scores):
        ranks = ranks if len(ranks) else np.arange(len(docs), dtype=float)
        if np.isnan(ranks).any():
            line = int(np.concatenate(lines)[np.isnan(ranks).argmax()])
            raise source.error("the rank is not a number. Mend it.", line)
        scores = scores_from_ranks(queries, ranks)
    elif options.order is None and (fault := contradiction(queries, docs, scores, ranks)):
        raise source.error(
            f"{fault}. Add --order rank to follow the ranks, or --order score to put the highest "
            "score first, as trec_eval does."
        )
    bounds = offsets(np.bincount(queries, minlength=len(query_ids)))
    rows = trec_order(queries, docs, scores)
    if rows is not None:
        scores = scores[rows]
        docs = docs.take(to_arrow(rows))
    _check_repeats(source, results, docs, bounds, rows)
    run = Run(
        tag or ("" if str(path) == "-" else stem_of(Path(path))), query_ids, bounds, docs, scores
    )
    run.query_texts = texts
    run.chunks = chunks
    return run


def _check_repeats(
    source: Table | TextFile, results: RunRows, docs: ArrowStrings, bounds: Ints, rows: Ints | None
) -> None:
    """Refuse a document that a query lists twice. `docs` are the file's `rows`, in that order."""
    for query_id, (start, end) in zip(results.query_ids, pairwise(bounds.tolist()), strict=True):
        if len(docs[start:end].unique()) == end - start:
            continue
        own_rows = range(start, end) if rows is None else rows[start:end]
        lines = np.concatenate(results.lines)[own_rows].tolist()
        seen: dict[str, int] = {}
        for line, doc_id in sorted(zip(lines, docs[start:end].to_pylist(), strict=True)):
            if doc_id in seen:
                where = f", here and on line {seen[doc_id]}" if seen[doc_id] != line else ""
                raise source.error(
                    f"query {shown(query_id)!r} lists {shown(doc_id)!r} twice{where}. "
                    "Keep one of them.",
                    line,
                )
            seen[doc_id] = line


def _read_records(
    table: Table, options: ReadOptions, texts: dict[str, str], chunks: dict[str, Quoted]
) -> RunRows:
    """The rows of a table or of JSON. The texts of queries and of results are added by id."""
    pairs = Pairs(table, options, is_run=True)
    documents = next(iter(pairs.documents))
    score_field = _score_field(pairs, options)
    rank_field = next(iter(best(pairs.others, roles.RANKS)), "") if pairs.is_row_a_pair else ""
    sign = -1 if words(score_field) & {"distance", "distances"} else 1
    is_guarded = table.is_sheet and bool(pairs.query.text)

    numbers: dict[str, int] = {}
    listed_so_far: Counter[int] = Counter()
    lines: list[int] = []
    queries: list[int] = []
    docs: list[str] = []
    scores: list[str] = []
    ranks: list[float] = []
    last = None
    is_map = False
    for line, record in pairs.rows():
        cells = (record.get(pairs.query.id), record.get(pairs.query.text))
        if cells != last:
            last = cells
            query = pairs.query_of(record, line)
            query_id = query.id or new_query_id(query.text)
            place = numbers.setdefault(query_id, len(numbers))
            if query.text:
                texts.setdefault(query_id, query.text)
        is_map = is_map or isinstance(record.get(documents), dict)
        items = pairs.items(record, documents, line)
        given = pairs.parsed(record.get(score_field), line)
        if not items and pairs.is_row_a_pair and is_number(given):
            raise table.error("the row has a score and no document. Add its id.", line)
        given = given if isinstance(given, list) else [given] * len(items)
        if len(given) != len(items):
            problem = (
                f"{documents} has {len(items)} ids, and {score_field} has {len(given)} scores."
            )
            raise table.error(f"{problem} Give each id one.", line)
        for item, score in zip(items, given, strict=True):
            listed_so_far[place] += 1
            rank = text_of(record.get(rank_field) if rank_field else item.rank)
            lines.append(line)
            queries.append(place)
            docs.append(from_cell(item.doc_id) if is_guarded else item.doc_id)
            scores.append(text_of(score if score_field else item.value))
            ranks.append(number(rank) if rank else listed_so_far[place])

    values = np.array([sign * _score(score) for score in scores] if any(scores) else [], float)
    if np.isnan(values).any() and options.order != "rank":
        row = int(np.isnan(values).argmax())
        problem = f"the score {shown(scores[row])!r} is not a number."
        raise table.error(f"{problem} Mend it, or add --order rank.", lines[row])
    # The entries of a map have no order, and nor need a few rows without a rank.
    is_short = pairs.is_row_a_pair and max(listed_so_far.values(), default=0) <= FEW_ROWS
    may_be_ranks = np.array_equal(values, ranks)  # as in {"a": 1, "b": 2}
    if len(values) and not rank_field and (is_map or is_short) and not may_be_ranks:
        ranks = []
    if score_field or not len(values) or table.name:
        order = score_field if len(values) else rank_field or "as listed"
        options.tell(pairs.describe(f"order: {order or 'their scores'}"))
    chunks.update(pairs.quoted)
    places = np.array(queries, np.int32)
    return RunRows(
        "", list(numbers), [lines], places, strings(docs), values, np.array(ranks, float)
    )


def _score(text: str) -> float:
    score = number(text)
    return number(text.replace(",", ".")) if math.isnan(score) and is_number(text) else score


def _score_field(pairs: Pairs, options: ReadOptions) -> str:
    """The field beside the documents that holds their scores, or "" if there is none."""
    if options.score_field and (found := alike(pairs.others, options.score_field)):
        return found[0]
    is_several = not pairs.is_row_a_pair
    others = [
        name
        for name in pairs.others
        if any(text_of(value)[:1] == "[" or isinstance(value, list) for value in pairs.fields[name])
        == is_several
    ]
    kinds = {"score", "scores", "similarity", "similarities", "distance", "distances", "sim"}
    found = best(others, roles.SCORES) or [name for name in others if words(name) & kinds]
    if not found and not is_several and not best(others, roles.RANKS):
        if best(others, [roles.GRADES]):
            raise pairs.table.error(
                "holds grades, and neither scores nor ranks. Give it as --judgments, or to rank "
                f"by the grades, add {choices('--score-field', best(others, [roles.GRADES]))}."
            )
        found = [name for name in others if all(map(is_number, pairs.fields[name]))]
    if len(found) > 1 and options.order != "rank":
        raise pairs.table.error(
            f"cannot tell which of {listed(found)} is the score. "
            f"Add {choices('--score-field', found)}."
        )
    return found[0] if found else ""
