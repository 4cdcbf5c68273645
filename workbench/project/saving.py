"""Writing settings to workbench.toml, with its comments and layout kept."""

from collections.abc import Mapping, MutableMapping
from dataclasses import fields
from pathlib import Path
from typing import Any

from workbench.files import FORMAT
from workbench.formats.options import ReadOptions
from workbench.project.config import Config
from workbench.project.corpus import CorpusLocation
from workbench.project.judgments import JudgmentFiles
from workbench.project.settings import Settings, previewed
from workbench.settings.kinds import relative_path
from workbench.settings.parameters import PARAMETERS
from workbench.settings.syntax import Changes, from_table, to_table


def write_parameters(table: MutableMapping[str, Any], changes: Changes, folder: Path) -> None:
    """Make these the table's only parameters."""
    wanted = to_table(changes, folder)
    from_table(wanted, folder)  # what could not be read again is not written
    table.get("opensearch", {}).pop("template", None)  # its other place
    for name in PARAMETERS.keys() - wanted.keys():
        table.pop(name, None)
    for name, value in wanted.items():
        if table.get(name) != value:  # a line that stays keeps its spelling
            table[name] = value


def description(judgments: JudgmentFiles, settings: Settings, folder: Path) -> dict[str, Any]:
    """What a new workbench.toml in `folder` needs in order to open the same work again."""
    corpus = judgments.corpus
    table: dict[str, Any] = {"format": FORMAT, "corpus": corpus.place, "judgments": judgments.named}
    if corpus.place and judgments.graded_file.exists():
        table["judgments"] = judgments.graded_file
    table |= _given(corpus, CorpusLocation()) | _given(judgments, JudgmentFiles(corpus))
    table |= _given(corpus.options, ReadOptions())
    if corpus.options.encoding:
        entries = [entry.rpartition("=") for entry in corpus.options.encoding]
        table["encoding"] = [
            f"{relative_path(Path(file), folder).as_posix()}={name}" if file else name
            for file, _, name in entries
        ]
    table.pop("order", None)  # it was given for one run
    table.pop("scale", None)  # only the file itself can have given one

    setting = previewed(settings.current)
    changes = {f"fields.{name}": setting.weight(name) for name in settings.chosen_fields}
    if "language" in setting.values:
        changes["language"] = setting.language
    if setting.template and setting.template.is_relative_to(folder.resolve()):
        changes["template"] = setting.template
        changes |= {f"var.{name}": value for name, value in setting.var.items()}
    return _with_relative_paths(table, folder) | to_table(changes, folder)


def _given(part: CorpusLocation | JudgmentFiles | ReadOptions, plain: object) -> dict[str, Any]:
    """The attributes that workbench.toml has keys for, where they are not the defaults."""
    names = [field.name for field in fields(part) if field.name in Config.__struct_fields__]
    return {
        name: getattr(part, name) for name in names if getattr(part, name) != getattr(plain, name)
    }


def _with_relative_paths(table: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    written: dict[str, Any] = {}
    for key, value in table.items():
        if isinstance(value, Mapping):
            written[key] = _with_relative_paths(value, folder)
        elif isinstance(value, Path):
            written[key] = relative_path(value, folder).as_posix()
        elif isinstance(value, list | tuple):
            written[key] = value[0] if len(value) == 1 else list(value)
        elif value is not None:
            written[key] = value
    return written
