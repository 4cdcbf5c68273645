"""The kinds of value that name another source of results: a model, a run file or a function."""

import os
import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from pathlib import Path
from types import MethodType
from typing import Any, NamedTuple

from workbench.errors import WorkbenchError
from workbench.settings.kinds import FilePath, Kind, relative_path

API = "api:"

_FUNCTION = re.compile(r"(.+\.py):([^\W\d][\w.]*)")


@dataclass(frozen=True)
class Untrusted:
    """A value from workbench.toml that would run code or send text to a server.

    No ranker accepts it in this form, so code that forgets to get the user's consent fails.
    """

    value: "str | FunctionName"


class FunctionName(NamedTuple):
    """`FILE.py:FUNCTION`, with the file's absolute path."""

    path: Path
    name: str

    @classmethod
    def read(cls, text: str, folder: Path = Path()) -> "FunctionName | None":
        """None if the text has another form."""
        match = _FUNCTION.fullmatch(text)
        if not match or "\0" in text:
            return None
        return cls((folder / os.path.expanduser(match[1])).resolve(), match[2])  # noqa: PTH111

    def written(self, folder: Path = Path()) -> str:
        return f"{relative_path(self.path, folder).as_posix()}:{self.name}"


def as_function(retriever: object) -> Callable[[str], Any] | None:
    """A function itself, or the method that searches in a LangChain or LlamaIndex retriever."""
    choices = (getattr(retriever, "retrieve", None), getattr(retriever, "invoke", None), retriever)
    for choice in choices:
        if callable(choice):
            # A setting must be hashable. A dataclass's instance is not, but its method is.
            is_hashable = isinstance(choice, Hashable)
            function: Callable[[str], Any] = choice if is_hashable else choice.__call__
            return function
    return None


def name_of_function(function: object) -> str:
    if isinstance(function, FunctionName):
        return function.written()
    if isinstance(function, MethodType) and function.__name__ == "__call__":
        function = function.__self__
    return getattr(function, "__name__", type(function).__name__)


class RunOrFunction(Kind):
    """A run file as a Path, a FunctionName, or in Python the function itself."""

    def checked(self, value: object, name: str) -> Any:
        if isinstance(value, Untrusted | FunctionName):
            return value
        return as_function(value) or self._located(value, name, Path())

    def from_toml(self, value: object, name: str, folder: Path) -> Any:
        located = self._located(value, name, folder)
        return Untrusted(located) if isinstance(located, FunctionName) else located

    def to_text(self, value: Any) -> str:
        return name_of_function(value) if callable(value) else self.to_toml(value, Path())

    def to_toml(self, value: Any, folder: Path) -> Any:
        if isinstance(value, Untrusted):
            value = value.value
        if isinstance(value, FunctionName):
            return value.written(folder)
        return name_of_function(value) if callable(value) else FilePath().to_toml(value, folder)

    def _located(self, value: object, name: str, folder: Path) -> FunctionName | Path | str:
        function = FunctionName.read(value, folder) if isinstance(value, str) else None
        path = function or FilePath().from_toml(value, name, folder)
        # The label of such a run would be read back as a function.
        if isinstance(path, Path) and FunctionName.read(str(path)):
            raise WorkbenchError("a run file cannot be named like a function. Rename it.", path)
        return path


@dataclass(frozen=True)
class Model(Kind):
    """A name on the Hugging Face hub, a folder as a Path, or with `api` an endpoint's model."""

    api: bool = False

    def checked(self, value: object, name: str) -> Any:
        return value if isinstance(value, Untrusted) else self._located(value, name, Path())

    def from_toml(self, value: object, name: str, folder: Path) -> Any:
        located = self._located(value, name, folder)
        return Untrusted(located) if isinstance(located, str) and is_api(located) else located

    def to_text(self, value: Any) -> str:
        text: str = self.to_toml(value, Path())
        return text

    def to_toml(self, value: Any, folder: Path) -> Any:
        if not isinstance(value, Path):
            return value.value if isinstance(value, Untrusted) else value
        text = relative_path(value, folder).as_posix()
        return text if text.startswith((".", "/")) else f"./{text}"

    def _located(self, value: object, name: str, folder: Path) -> Path | str:
        if not isinstance(value, str | os.PathLike) or value in ("", API) or "\0" in str(value):
            raise WorkbenchError(f"{name} must be a model's name or folder, not {value!r}.")
        if isinstance(value, str) and is_api(value):
            if not self.api:
                raise WorkbenchError(f"{name} runs on this machine, so it cannot be {value!r}.")
            return value
        path = folder / os.path.expanduser(value)  # noqa: PTH111
        is_name = isinstance(value, str) and not value.startswith((".", "/", "~"))
        return str(value) if is_name and not os.path.isdir(path) else path.resolve()  # noqa: PTH112


def is_api(model: object) -> bool:
    return isinstance(model, str) and model.startswith(API)


class FieldNames(Kind):
    """Some fields in order, held as a tuple, and typed as `title+text`."""

    def checked(self, value: object, name: str) -> tuple[str, ...]:
        names = value.split("+") if isinstance(value, str) else value
        if not (
            isinstance(names, list | tuple) and names and all(isinstance(n, str) for n in names)
        ):
            raise WorkbenchError(f"{name} must name fields, as in title+text, not {value!r}.")
        return tuple(dict.fromkeys(names))

    def to_text(self, value: tuple[str, ...]) -> str:
        return "+".join(value)

    def to_toml(self, value: tuple[str, ...], folder: Path) -> list[str]:
        return list(value)
