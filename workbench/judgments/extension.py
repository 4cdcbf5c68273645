"""A TOML file that extends judgments of another format, which the workbench never rewrites.

The TOML file holds only what differs, so that each grade has one home and both files stay editable.
"""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.judgments.change import Change
from workbench.judgments.model import Judgments, Query, attributes


def extended(imported: Judgments | None, own: Judgments) -> Judgments:
    """The imported judgments with our own changes to them."""
    if imported is None:
        return own
    queries = dict(imported.queries)
    for query in own.queries.values():
        base = queries.get(query.id, Query(query.id))
        described = replace(base, **{**attributes(query), "cleared": ()}, unknown=query.unknown)
        queries[query.id] = described.without(query.cleared).with_judgments(query.judgments())
        if query.cleared and not queries[query.id].grades:
            del queries[query.id]
    return replace(own, queries=queries, complete=imported.complete, extends="")


def extended_file(path: Path, own: Judgments) -> Path:
    """The file that the one at `path` extends. Its folder need not exist yet."""
    file = Path(os.path.normpath(path.resolve().parent / own.extends))
    if file.suffix.lower() == ".toml" or not file.is_file():
        raise WorkbenchError(
            f"extends {own.extends!r}, which is missing or is a TOML file. Mend that line.", path
        )
    return file


def own_part(
    imported: Judgments, own: Mapping[str, Query], changes: Iterable[Change]
) -> dict[str, Query]:
    """Our own queries, after changes to the extended ones."""
    queries = dict(own)
    for change in changes:
        base = imported.queries.get(change.query_id)
        wanted = change.after
        if base and wanted != base:
            wanted = wanted or base.ungraded()
            shared = (t for t in base.grades if wanted.judgment(t) == base.judgment(t))
            cleared = tuple(target for target in base.grades if target not in wanted.grades)
            queries[change.query_id] = replace(wanted.without(shared), cleared=cleared)
        elif wanted and not base:
            queries[change.query_id] = wanted
        else:
            queries.pop(change.query_id, None)
    return queries
