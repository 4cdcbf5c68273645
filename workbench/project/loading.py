"""Putting a project's parts together: options, over workbench.toml, over the defaults."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec

from workbench.errors import WorkbenchError
from workbench.evaluation.measuring.measures import DEFAULT_MEASURES
from workbench.formats.options import ReadOptions
from workbench.project.config import NAME, Config, nearest_config, read_config
from workbench.project.corpus import CorpusLocation, same_place
from workbench.project.judgments import JudgmentFiles
from workbench.project.notes import Notes
from workbench.project.settings import Layer, Settings, previewed
from workbench.settings.kinds import relative_path
from workbench.settings.parameters import PARAMETERS, parameter_of
from workbench.settings.syntax import Changes, flattened, from_table

T = TypeVar("T", CorpusLocation, JudgmentFiles)

_PATHS = ("corpus", "judgments", "model_judgments", "queries")
# What another corpus still takes from the project's file.
_SHARED_WITH_ANY_CORPUS = ("scale", "measures", "settings")


class Parts(NamedTuple):
    """What a `Project` is made of."""

    file: Path | None
    corpus: CorpusLocation
    judgments: JudgmentFiles
    settings: Settings
    measures: tuple[str, ...]
    root: Path  # the folder of the workbench.toml that was read
    endpoint: str | None  # only an option can name one
    notes: Notes


def load_parts(folder: Path | None, options: Mapping[str, Any]) -> Parts:
    """Options have the names of workbench.toml's keys. With no folder, no file is read."""
    found = nearest_config(folder.resolve()) if folder else None
    config = read_config(found) if found else Config()
    folder = folder or Path()
    root = relative_path(found.parent) if found else folder
    file: Path | None = root / NAME
    stored = _located(msgspec.structs.asdict(config), root)
    options = _located(options, Path())
    own_changes = {**_template_in_table(stored, root, options), **config.changes}

    own_corpus = stored.get("corpus")
    if own_corpus and not same_place(own_corpus, options.get("corpus", own_corpus)):
        own = JudgmentFiles(CorpusLocation(own_corpus), stored.get("judgments"), root=root)
        stored = {key: stored[key] for key in _SHARED_WITH_ANY_CORPUS if key in stored}
        stored["taken"] = own.graded_file
        own_changes = {k: v for k, v in own_changes.items() if not _is_of_one_corpus(k)}
        file = None if same_place(root, folder) else folder / NAME
        root = folder
    if "judgments" in options and not same_place(options["judgments"], stored.get("judgments")):
        for key in ("doc_field", "grade_column"):  # they name fields of the project's own file
            stored.pop(key, None)

    given = {**stored, **options, "root": root}
    given["opensearch"] = {**stored.get("opensearch", {}), **options.get("opensearch", {})}
    # The encoding of one file adds to those that the project has for others.
    given["encoding"] = [*stored.get("encoding", ()), *options.get("encoding", ())]
    notes = Notes()
    given["options"] = ReadOptions.of(given | {"tell": notes.tell})
    given["show"] = _several(given.get("show", ()))
    if "scale" in given:
        given["scale"] = {int(grade): given["scale"][grade] for grade in sorted(given["scale"])}
    corpus = _filled(CorpusLocation(given.pop("corpus", None), typed="corpus" in options), given)
    judgments = _filled(JudgmentFiles(corpus, given.get("judgments")), given)
    own_layers = [Layer(own_changes, chooses_fields=True)]
    if "template" in options:  # it comes before --setting, which may give its variables
        own_layers.append(Layer({"template": options["template"]}))
    settings = _settings(Settings(own_layers, config.settings), options)
    measures = given.get("measures", DEFAULT_MEASURES)
    home = found.parent if found else folder
    return Parts(file, corpus, judgments, settings, measures, home, options.get("endpoint"), notes)


def _template_in_table(stored: dict[str, Any], root: Path, options: Mapping[str, Any]) -> Changes:
    """`template` may also stand in `[opensearch]`. It is taken out of there."""
    template = stored["opensearch"].pop("template", None)
    if template is None or "template" in options or isinstance(stored.get("corpus"), Path):
        return {}
    return from_table({"template": template}, root)


def _is_of_one_corpus(key: str) -> bool:
    """Whether a key names a corpus's fields, so that another corpus cannot take it."""
    return bool(parameter_of(key).per) or key in ("template", "model_fields")


def _settings(stored: Settings, options: Mapping[str, Any]) -> Settings:
    layers = stored.layers(options["setting"]) if "setting" in options else stored.current
    overrides = flattened({name: options[name] for name in options if name in PARAMETERS})
    current = [*layers, Layer(overrides, chooses_fields=True)]
    previewed(current)  # a bad value is refused before any slow work
    return replace(stored, current=current)


def _filled(part: T, given: Mapping[str, Any]) -> T:
    """The part, with each of its attributes that an option or the file has a value for."""
    return replace(part, **{f.name: given[f.name] for f in fields(part) if f.name in given})


def _located(table: Mapping[str, Any], base: Path) -> dict[str, Any]:
    """The values that are given, with paths that start from `base`."""
    given = {key: value for key, value in table.items() if value is not None}
    if "encoding" in given:
        entries = [entry.rpartition("=") for entry in _several(given["encoding"])]
        given["encoding"] = [f"{base / file}={name}" if file else name for file, _, name in entries]
    return given | {key: _path(given[key], base, key) for key in _PATHS if key in given}


def _several(value: str | Sequence[str]) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else tuple(value)


def _path(value: str | Path, base: Path, key: str) -> Path | str:
    if key == "corpus" and isinstance(value, str) and re.match(r"(?i)https?://", value):
        return value
    if value == "" or "\0" in str(value):  # an unset shell variable must not mean this folder
        raise WorkbenchError(f"{value!r} cannot be the path of the {key}. Mend it.")
    return base / os.path.expanduser(value)  # noqa: PTH111 (an unknown user is no error)
