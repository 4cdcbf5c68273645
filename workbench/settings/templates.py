"""The kinds of value for an OpenSearch template and its variables."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError
from workbench.settings.kinds import FilePath, Number

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan|[-+]?inf", re.IGNORECASE)


class TemplateFile(FilePath):
    """A file whose content is sent to a server."""

    def checked(self, value: object, name: str) -> Path | str:
        return super().from_toml(value, name, Path())

    def from_toml(self, value: object, name: str, folder: Path) -> Path | str:
        """Whoever wrote workbench.toml also chose the server, and must not get other files."""
        path = Path(super().from_toml(value, name, folder))
        if not path.is_relative_to(folder.resolve()):
            raise WorkbenchError(
                f"a template that workbench.toml names must be inside the project, and {value} "
                "is not. Move it there, or name it only with --template."
            )
        return path


@dataclass(frozen=True)
class Variable(Number):
    """Usually a number, which has a slider. It may also be text, such as `and` or `75%`."""

    low: float = -1e15
    high: float = 1e15

    def checked(self, value: object, name: str) -> Any:
        if isinstance(value, str) and _NUMBER.fullmatch(value):
            value = float(value)
        return value if isinstance(value, str) and value else super().checked(value, name)

    def from_text(self, text: str, name: str) -> Any:
        return self.checked(text, name)

    def to_text(self, value: Any) -> str:
        return value if isinstance(value, str) else super().to_text(value)

    def to_toml(self, value: Any, folder: Path) -> Any:
        return value if isinstance(value, str) else super().to_toml(value, folder)
