"""The small TOML files that the product writes beside the judgments, each from one dataclass."""

import hashlib
from pathlib import Path
from typing import TypeVar

import msgspec

from workbench.errors import WorkbenchError
from workbench.files import FORMAT, parse_toml, read_toml_text, replacing
from workbench.judgments.model import Query, query_key

T = TypeVar("T")


def text_digest(query: Query) -> str:
    """Tells a query by its text, since two sets of queries often share their ids."""
    return hashlib.sha256(query_key(query.text).encode(errors="replace")).hexdigest()[:8]


def read_record(path: Path, kind: type[T]) -> T:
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
