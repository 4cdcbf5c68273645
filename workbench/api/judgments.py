"""Judgments from a file, or from what a Python program holds."""

import math
import os
from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError, unknown
from workbench.formats.options import NAMES as READ_OPTIONS
from workbench.formats.options import ReadOptions
from workbench.formats.qrels import read_judgments
from workbench.judgments.model import Judgments, Query

FileName = str | os.PathLike[str]
GradesByQuery = Mapping[str, Mapping[str, float]]


def load_judgments(
    judgments: FileName | GradesByQuery,
    queries: FileName | Mapping[str, str] | None = None,
    **options: Any,
) -> Judgments:
    """From a file of any format, or from grades by query and document id.

    `queries` gives the text of each query id. Without it, a mapping's keys are the text.
    `options` are the command line's for reading files, such as `encoding` and `doc_field`.
    """
    reading = ReadOptions.of(checked_options(options))
    known = None
    if isinstance(queries, Mapping):
        known = {str(query_id): Query(str(query_id), text) for query_id, text in queries.items()}
    elif queries is not None:
        from workbench.formats.queries import read_queries

        known = read_queries(Path(queries), reading)
    if not isinstance(judgments, Mapping):
        return read_judgments(Path(judgments), known, reading)
    loaded = {}
    for key, grades in zip(map(str, judgments), judgments.values(), strict=True):
        if not isinstance(grades, Mapping) or not all(
            isinstance(grade, Real) and math.isfinite(grade) for grade in grades.values()
        ):
            raise WorkbenchError(f"the grades of {key!r} must be numbers by id, like {{'a': 2}}.")
        query = Query(key, key) if known is None else known.get(key, Query(key))
        loaded[key] = replace(query, grades={str(doc): float(g) for doc, g in grades.items()})
    return Judgments(loaded)


def checked_options(options: dict[str, Any]) -> dict[str, Any]:
    """The options for reading files, after refusing a keyword that is none of them."""
    for name in options:
        if name not in (*READ_OPTIONS, "tell"):
            raise TypeError(unknown("option", name, READ_OPTIONS))
    return options
