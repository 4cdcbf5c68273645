"""The kinds of value that a parameter can take, and how each is read and written."""

import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError, unknown


class Kind(ABC):
    """Checks a parameter's values, and gives each one form, so that equal settings are equal."""

    @abstractmethod
    def checked(self, value: object, name: str) -> Any:
        """The value in its usual form. `name` is what an error calls the parameter."""

    def from_text(self, text: str, name: str) -> Any:
        """The value that the user typed."""
        return self.checked(text, name)

    def to_text(self, value: Any) -> str:
        """What the user would type for this value."""
        return str(value)

    def from_toml(self, value: object, name: str, folder: Path) -> Any:
        """A value from the workbench.toml in `folder`, which someone else may have written."""
        return self.checked(value, name)

    def to_toml(self, value: Any, folder: Path) -> Any:
        """The value as the workbench.toml in `folder` holds it."""
        return value


@dataclass(frozen=True)
class Number(Kind):
    """A number within limits. With `or_zero`, 0 is allowed too, though it is below them."""

    low: float
    high: float
    or_zero: bool = False
    whole: bool = False

    def checked(self, value: object, name: str) -> float:
        if not isinstance(value, Real) or isinstance(value, bool):
            raise WorkbenchError(f"{name} must be a number, not {value!r}.")
        number: Any = value
        if not (self.low <= number <= self.high or (self.or_zero and number == 0)):
            zero = "0, or " if self.or_zero else ""
            raise WorkbenchError(
                f"{name} must be {zero}from {self.low:g} to {self.high:g}, not {number!s:.30}."
            )
        if self.whole and number % 1:
            raise WorkbenchError(f"{name} must be a whole number, not {number}.")
        return int(number) if self.whole else float(number)

    def from_text(self, text: str, name: str) -> float:
        try:
            number = float(text)
        except ValueError:
            raise WorkbenchError(f"{name} must be a number, not {text!r}.") from None
        return self.checked(number, name)

    def to_text(self, value: float) -> str:
        return repr(value).removesuffix(".0")

    def to_toml(self, value: float, folder: Path) -> float:
        return int(value) if value % 1 == 0 else value


@dataclass(frozen=True)
class OneOf(Kind):
    """One of a few names, in any letter case."""

    options: Sequence[str]

    def checked(self, value: object, name: str) -> str:
        if not isinstance(value, str) or value.lower() not in self.options:
            raise WorkbenchError(unknown(name, str(value), self.options))
        return value.lower()


class Text(Kind):
    """Any text that is not empty. A number counts as its digits."""

    def checked(self, value: object, name: str) -> str:
        if isinstance(value, Real) and not isinstance(value, bool):
            return str(value).removesuffix(".0")
        if not isinstance(value, str) or not value:
            raise WorkbenchError(f"{name} must be text, not {value!r}.")
        return value


@dataclass(frozen=True)
class FilePath(Kind):
    """A file, held as an absolute Path, or one of a few `keywords`, held as a string."""

    keywords: Sequence[str] = ()

    def checked(self, value: object, name: str) -> Path | str:
        return self.from_toml(value, name, Path())

    def from_toml(self, value: object, name: str, folder: Path) -> Path | str:
        if isinstance(value, str) and value in self.keywords:
            return value
        if not isinstance(value, str | os.PathLike) or value == "" or "\0" in str(value):
            raise WorkbenchError(f"{name} must be the path of a file, not {value!r}.")
        return (folder / os.path.expanduser(value)).resolve()  # noqa: PTH111

    def to_text(self, value: Path | str) -> str:
        return self.to_toml(value, Path())

    def to_toml(self, value: Path | str, folder: Path) -> str:
        if isinstance(value, str):
            return value
        text = relative_path(value, folder).as_posix()
        return f"./{text}" if text in self.keywords or text.startswith("~") else text


def relative_path(path: Path, start: Path = Path()) -> Path:
    """The path from `start`, or the absolute one if it is on another drive."""
    path = path.resolve()
    start = start.resolve()
    return Path(os.path.relpath(path, start)) if path.drive == start.drive else path
