"""The kinds of value that only the lexical levers take."""

import re
from datetime import date
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError
from workbench.settings.kinds import FilePath, Kind, Text

_NONE = "none"


class MinMatch(Kind):
    """A count of terms, held as an int, or a percentage, held as text such as `75%`."""

    def checked(self, value: object, name: str) -> int | str:
        match = re.fullmatch(r"(-?\d{1,5})(?:\.0)?\s*(%?)", str(value).strip())
        if not match or (match[2] and abs(int(match[1])) > 100):
            raise WorkbenchError(
                f"{name} must be a number of terms such as 2, or a share such as 75%, "
                f"not {value!r}."
            )
        number = int(match[1])
        if number == 0:
            return 1  # a result always holds a term
        return f"{number}%" if match[2] else number

    def to_toml(self, value: int | str, folder: Path) -> int | str:
        return value


class FilterValue(Text):
    """A value or a range, as text. TOML's dates and booleans count as their text in a corpus."""

    def checked(self, value: object, name: str) -> str:
        if isinstance(value, bool):
            return str(value).lower()
        return value.isoformat() if isinstance(value, date) else super().checked(value, name)


class StopWords(Kind):
    """`none`, a file held as a Path, or words held as a sorted tuple and written `+movie+film`."""

    _FILE = FilePath(keywords=(_NONE,))

    def checked(self, value: object, name: str) -> Any:
        return self.from_toml(value, name, Path())

    def from_toml(self, value: object, name: str, folder: Path) -> Any:
        if isinstance(value, str) and value.startswith("+"):
            value = _split(value)
            if not value:
                raise WorkbenchError(f"{name} needs a word after each +, as in +movie+film.")
        if not isinstance(value, list | tuple | set | frozenset):
            return self._FILE.from_toml(value, name, folder)
        for word in value:
            if not isinstance(word, str) or _split(f"+{word}") != [word] or word.isspace():
                raise WorkbenchError(f"{name} must list words, and {word!r} is not one.")
        return tuple(sorted(set(value))) or None

    def to_text(self, value: Any) -> str:
        if isinstance(value, tuple):
            return "".join(f"+{word}" for word in value)
        path: str = self.to_toml(value, Path())
        return path

    def to_toml(self, value: Any, folder: Path) -> Any:
        if isinstance(value, tuple):
            return list(value)
        path = self._FILE.to_toml(value, folder)
        return f"./{path}" if path.startswith("+") else path


def _split(text: str) -> list[str]:
    """The words of `+movie+c+++film`. A word may end in plus signs, but cannot start with one."""
    return re.findall(r"\+([^+]+\+*?)(?=\+[^+]|\Z)", text)
