"""Which of a folder's files are shards of one table."""

import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from workbench.formats.textfile import suffix_of

COLUMNAR = (".parquet", ".pq", ".arrow")
SHARD_SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", *COLUMNAR)
_DESCRIPTION = re.compile(r"(dataset_\w+|state|manifest|package(-lock)?|\w*config)\.json")


def choose_shards(sizes: Mapping[str, int]) -> list[str]:
    """Of a folder's files, those in its main format. Small files in others describe the data."""
    sizes = {
        name: size
        for name, size in sizes.items()
        if suffix_of(name) in SHARD_SUFFIXES and not _DESCRIPTION.fullmatch(Path(name).name)
    }
    totals: Counter[str] = Counter()
    for name, size in sizes.items():
        totals[suffix_of(name)] += size
    main = max(totals, key=totals.__getitem__, default=None)
    return sorted(name for name in sizes if suffix_of(name) == main)
