"""workbench.toml: finding it, and checking what it holds."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError, unknown
from workbench.evaluation.measures import parse_measures
from workbench.files import parse_toml, read_toml_text
from workbench.settings.setting import Setting

NAME = "workbench.toml"

_TEXT, _NUMBER = ((str,), "text in quotes"), ((int, float), "a number")
_TABLE, _LIST = ((dict,), "a table"), ((list,), "a list")
SETTING_KEYS = {"ranker": _TEXT, "k1": _NUMBER, "b": _NUMBER, "language": _TEXT, "fields": _TABLE}
_KEYS = {
    **dict.fromkeys(["corpus", "judgments", "queries", "id_field", "encoding"], _TEXT),
    **SETTING_KEYS,
    **dict.fromkeys(["settings", "scale", "opensearch"], _TABLE),
    "format": _NUMBER,
    "grade_column": _TEXT,
    "measures": _LIST,
}


def nearest_config(folder: Path) -> Path | None:
    return next((p / NAME for p in (folder, *folder.parents) if (p / NAME).is_file()), None)


def read_config(path: Path) -> dict[str, Any]:
    """An unknown key is refused, since a misspelt one would quietly change every number."""
    config = parse_toml(read_toml_text(path), path)
    try:
        if isinstance(names := config.get("fields"), list):
            _each(dict(enumerate(names)), _TEXT, "fields.")
            config["fields"] = dict.fromkeys(names, 1)
        _check(config, _KEYS, "")
        _check_setting(config, "")
        _each(dict(enumerate(config.get("measures", []))), _TEXT, "measures.")
        _each(config.get("scale", {}), _TEXT, "scale.")
        _each(config.get("settings", {}), _TABLE, "settings.")
        for name, setting in config.get("settings", {}).items():
            _check(setting, SETTING_KEYS, f"settings.{name}.")
            _check_setting(setting, f"settings.{name}")
        if "measures" in config:
            config["measures"] = tuple(config["measures"])
            parse_measures(config["measures"])
        if "scale" in config:
            config["scale"] = _scale(config["scale"])
    except WorkbenchError as error:
        raise WorkbenchError(str(error), path) from None
    return config


def _check(table: Mapping[Any, Any], kinds: Mapping[Any, Any], place: str) -> None:
    for key, value in table.items():
        if key not in kinds:
            raise WorkbenchError(unknown("key", f"{place}{key}", [place + k for k in kinds]))
        if type(value) not in kinds[key][0]:
            raise WorkbenchError(f"{place}{key} must be {kinds[key][1]}.")


def _check_setting(table: Mapping[str, Any], place: str) -> None:
    try:
        _each(weights := table.get("fields", {}), _NUMBER, "fields.")
        Setting(**{k: table[k] for k in ("ranker", "k1", "b") if k in table}, weights=weights)
    except WorkbenchError as error:
        raise WorkbenchError(str(error), place) from None


def _each(table: Mapping[Any, Any], kind: object, place: str) -> None:
    _check(table, dict.fromkeys(table, kind), place)


def _scale(labels: Mapping[str, str]) -> dict[int, str]:
    if len(labels) < 2 or not labels.keys() <= set("0123456789"):
        raise WorkbenchError('[scale] needs two or more grades from 0 to 9, as in 1 = "relevant".')
    return {int(grade): labels[grade] for grade in sorted(labels)}
