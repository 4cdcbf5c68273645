"""The small TOML files that the product writes beside the judgments, each from one dataclass."""

from pathlib import Path
from typing import TypeVar

import msgspec

from workbench.errors import WorkbenchError
from workbench.files import FORMAT, parse_toml, read_toml_text, replacing

Record = TypeVar("Record")


def read_record(path: Path, kind: type[Record]) -> Record:
    try:
        return msgspec.convert(parse_toml(read_toml_text(path), path), kind)
    except msgspec.ValidationError as error:
        raise WorkbenchError(f"{error}. Restore this file, or delete it.", path) from None


def write_record(path: Path, record: object, heading: str) -> None:
    """The heading becomes a comment, which tells a reader what the file is."""
    import tomli_w

    comment = "".join(f"# {line}\n" for line in heading.splitlines())
    content = tomli_w.dumps({"format": FORMAT, **msgspec.to_builtins(record)})
    with replacing(path) as file:
        file.write((comment + content).encode())
