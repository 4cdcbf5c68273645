"""The `[opensearch]` table of workbench.toml, with the command line's overrides."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from workbench.errors import WorkbenchError, unknown

MIN_WINDOW = 20
MAX_WINDOW = 10_000

_PathText = Annotated[str, msgspec.Meta(pattern=r"^[^\x00]*$")]
_EXPECTED = {
    "search_type": "query_then_fetch or dfs_query_then_fetch",
    "window": f"a whole number from {MIN_WINDOW} to {MAX_WINDOW:,}",
    "ca_file": "a path in quotes",
}


class Options(msgspec.Struct, frozen=True):
    """How to search a cluster.

    A path that the user gave is a Path. One from a project file, which anyone may have written,
    stays a str, and is trusted less.
    """

    search_type: Literal["query_then_fetch", "dfs_query_then_fetch"] | None = None
    window: Annotated[int, msgspec.Meta(ge=MIN_WINDOW, le=MAX_WINDOW)] = 100
    ca_file: _PathText | None = None

    @classmethod
    def checked(cls, table: Mapping[str, Any]) -> "Options":
        given = {key: value for key, value in table.items() if value is not None}
        for key, value in given.items():
            if key not in _EXPECTED:
                raise WorkbenchError(unknown("[opensearch] key", key, _EXPECTED))
            try:
                msgspec.convert({key: str(value) if isinstance(value, Path) else value}, cls)
            except msgspec.ValidationError:
                raise WorkbenchError(f"{key} must be {_EXPECTED[key]}, not {value!r}.") from None
        return cls(**given)
