"""Judgments, from any of the files that people keep them in."""

from collections.abc import Mapping
from pathlib import Path

from workbench.formats.options import DEFAULTS, ReadOptions
from workbench.judgments.descriptions import described
from workbench.judgments.extension import extended, extended_file
from workbench.judgments.model import Judgments, Query
from workbench.judgments.toml import is_toml, read_toml


def read_judgments(
    path: Path,
    queries: Mapping[str, Query] | None = None,
    options: ReadOptions = DEFAULTS,
) -> Judgments:
    """Read judgments, or a BEIR folder's. `queries` gives text and notes to ids that lack them."""
    if not is_toml(path):
        from workbench.formats.imported import read_imported

        return read_imported(path, queries, options)
    own = read_toml(path)
    if own.extends:
        own = extended(read_judgments(extended_file(path, own), queries, options), own)
    return described(own, queries or {})
