"""workbench.toml: finding it, and checking what it holds."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from workbench.errors import WorkbenchError, unknown
from workbench.evaluation.measuring.measures import parse_measures
from workbench.files import FORMAT, parse_toml, read_toml_text
from workbench.settings.parameters import PARAMETERS
from workbench.settings.syntax import CURRENT, from_table

NAME = "workbench.toml"


class SettingTable(msgspec.Struct):
    """The keys of a table that holds parameters, as its struct has them."""

    changes: dict[str, Any] = {}  # the parameters, by key


class NamedSetting(SettingTable):
    """A `[settings.NAME]` table: changes to the setting that `base` names."""

    base: str = CURRENT


class Config(SettingTable):
    """The top of workbench.toml, whose parameters are the project's own setting."""

    format: int = FORMAT
    corpus: str | None = None
    id_field: str | None = None
    source_field: str | None = None
    encoding: str | tuple[str, ...] | None = None
    records: str | tuple[str, ...] | None = None
    extensions: str | tuple[str, ...] | None = None
    duplicates: str | None = None
    show: str | tuple[str, ...] | None = None
    opensearch: dict[str, Any] = {}
    judgments: str | None = None
    model_judgments: str | None = None
    queries: str | None = None
    query_field: str | None = None
    query_id_field: str | None = None
    doc_field: str | None = None
    grade_column: str | None = None
    grade_values: str | None = None
    results_field: str | None = None
    score_field: str | None = None
    order: str | None = None
    scale: dict[str, str] | None = None
    measures: tuple[str, ...] | None = None
    settings: dict[str, Any] = {}  # `read_config` makes each a NamedSetting


T = TypeVar("T", bound=SettingTable)


def nearest_config(folder: Path) -> Path | None:
    paths = (parent / NAME for parent in (folder, *folder.parents))
    return next((path for path in paths if path.is_file()), None)


def read_config(path: Path) -> Config:
    """An unknown key is refused, since a misspelt one would quietly change every number."""
    content = parse_toml(read_toml_text(path), path)
    try:
        if isinstance(names := content.get("fields"), list):
            content["fields"] = dict.fromkeys(_converted(names, list[str], "fields"), 1)
        config = _table(content, Config, "", path.parent)
        config.settings = {
            name: _table(table, NamedSetting, f"settings.{name}", path.parent)
            for name, table in config.settings.items()
        }
        if config.measures is not None:
            parse_measures(config.measures)
        if config.scale is not None:
            _check_scale(config.scale)
    except WorkbenchError as error:
        raise WorkbenchError(str(error), path) from None
    return config


def _table(content: object, struct: type[T], place: str, folder: Path) -> T:
    table: dict[str, Any] = _converted(content, dict[str, Any], place)
    own_keys = [key for key in struct.__struct_fields__ if key != "changes"]
    prefix = f"{place}." if place else ""
    for key in table:
        if key not in own_keys and key not in PARAMETERS:
            known = [prefix + name for name in (*own_keys, *PARAMETERS)]
            raise WorkbenchError(unknown("key", prefix + key, known))
    try:
        changes = from_table({key: table[key] for key in table if key in PARAMETERS}, folder)
    except WorkbenchError as error:
        raise WorkbenchError(str(error), place) from None
    own = {key: table[key] for key in table if key in own_keys}
    converted: T = _converted({**own, "changes": changes}, struct, place)
    return converted


def _converted(value: object, kind: Any, place: str) -> Any:
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        problem, _, inner = str(error).partition(" - at `$")
        key = (place + inner.rstrip("`")).lstrip(".")
        raise WorkbenchError(f"{key} has the wrong kind of value. {problem}.") from None


def _check_scale(labels: Mapping[str, str]) -> None:
    if len(labels) < 2 or not labels.keys() <= set("0123456789"):
        raise WorkbenchError('[scale] needs two or more grades from 0 to 9, as in 1 = "relevant".')
