"""The `[opensearch]` table of workbench.toml, with the command line's overrides."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError, unknown

SEARCH_TYPES = ("query_then_fetch", "dfs_query_then_fetch")
MIN_WINDOW, MAX_WINDOW = 20, 10_000


@dataclass(frozen=True)
class Options:
    """A Path is the user's own choice. A str is a project file's, which anyone may have written."""

    template: Path | str | None = None
    search_type: str | None = None
    window: int = 100
    ca_file: Path | str | None = None

    @classmethod
    def checked(cls, table: Mapping[str, Any]) -> "Options":
        known = [field.name for field in fields(cls)]
        for key in table:
            if key not in known:
                raise WorkbenchError(unknown("[opensearch] key", key, known))
        options = cls(**{key: value for key, value in table.items() if value is not None})
        for key in "template", "ca_file":
            if not isinstance(path := table.get(key), Path | str | None) or "\0" in str(path):
                raise WorkbenchError(f"{key} must be a path in quotes, not {path!r}.")
        if options.search_type not in (None, *SEARCH_TYPES):
            raise WorkbenchError(unknown("search type", str(options.search_type), SEARCH_TYPES))
        if not isinstance(options.window, int) or not MIN_WINDOW <= options.window <= MAX_WINDOW:
            raise WorkbenchError(
                f"window must be a whole number from {MIN_WINDOW} to {MAX_WINDOW:,}, "
                f"not {options.window!r}."
            )
        return options
