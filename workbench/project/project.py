"""The object that the app, the commands and the API all work through."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from workbench.errors import WorkbenchError
from workbench.evaluation.systems import RunFile, SettingSystem, System
from workbench.progress import Progress, quiet
from workbench.project.config import NAME, NamedSetting
from workbench.project.loading import Parts, load_parts
from workbench.project.saving import description, write_parameters
from workbench.project.settings import Layer, previewed, stacked
from workbench.ranking.engine import Engine
from workbench.settings.setting import Setting
from workbench.settings.syntax import CURRENT, DEFAULTS


class Project:
    """A corpus, its judgments and its settings. The corpus is opened once, when it is needed."""

    def __init__(self, parts: Parts) -> None:
        self.file = parts.file  # where settings are saved; None if that is another corpus's
        self.corpus = parts.corpus
        self.judgments = parts.judgments
        self.settings = parts.settings
        self.measures = parts.measures
        self._engine: Engine | None = None

    @classmethod
    def load(cls, folder: Path | None = Path(), **options: Any) -> Self:
        """The project at or above `folder`, if any. An option that is None was not given."""
        return cls(load_parts(folder, options))

    def engine(self, progress: Progress = quiet) -> Engine:
        return self._engine or self.reopen(progress)

    def reopen(self, progress: Progress = quiet) -> Engine:
        """Open the corpus as it is now. Systems that were made before keep the old one."""
        first = previewed(self.settings.current)
        self._engine = Engine(self.corpus.open(first, self.settings.chosen_fields, progress))
        return self._engine

    def current(self, progress: Progress = quiet) -> SettingSystem:
        """The project's own setting, after any options."""
        engine = self.engine(progress)
        return SettingSystem(engine, stacked(self.settings.current, engine.collection))

    def setting_system(
        self, text: str, progress: Progress = quiet, start: Setting | None = None
    ) -> SettingSystem:
        """A setting's name, changes such as `k1=0.9`, or a name followed by changes."""
        layers = self.settings.layers(text, start)
        engine = self.engine(progress)
        return SettingSystem(engine, stacked(layers, engine.collection), text)

    def system(self, text: str, progress: Progress = quiet, start: Setting | None = None) -> System:
        """A run file, or anything that `setting_system` takes."""
        if self.is_run(text):
            return RunFile.read(text, self.judgments.encoding)
        return self.setting_system(text, progress, start)

    def is_run(self, text: str) -> bool:
        """Whether this names a run file. A setting's name comes first."""
        if text == CURRENT or text in self.settings.named:
            return False
        # Unlike Path's, these functions do not raise on text that is too long for a file's name.
        return text == "-" or (os.path.exists(text) and not os.path.isdir(text))  # noqa: PTH110, PTH112

    def name_of(self, setting: Setting) -> str:
        """For the screen: its name, or else how it differs from the project's own setting."""
        current = self.current().setting
        if setting == current:
            return CURRENT
        for name in self.settings.named:
            try:
                if self.setting_system(name).setting == setting:
                    return name
            except WorkbenchError:
                continue  # it was written for another corpus
        return setting.described(current)

    def save_setting(self, setting: Setting, name: str = CURRENT) -> None:
        """Save it whole, so that later changes to the project's own setting leave it as it is."""
        if name == DEFAULTS:
            raise WorkbenchError(f"{DEFAULTS} always means plain BM25. Choose another name.")
        if name == CURRENT:
            self._save_own(setting)
            return
        with self._editing() as (config, folder):
            table = config.ensure_table(("settings", name))
            table["base"] = DEFAULTS
            write_parameters(table, setting.values, folder)
        saved = NamedSetting(dict(setting.values), base=DEFAULTS)
        self.settings = replace(self.settings, named={**self.settings.named, name: saved})

    def save_measures(self, names: tuple[str, ...]) -> None:
        with self._editing() as (config, _):
            config["measures"] = list(names)
        self.measures = names

    def _save_own(self, setting: Setting) -> None:
        changes = dict(setting.values)
        with self._editing() as (config, folder):
            usual = self.engine().collection.default.weights
            if setting.weights == usual and not self.settings.chosen_fields:
                # With no `fields`, the project follows the corpus if that gains a field.
                changes = {key: changes[key] for key in changes if not key.startswith("fields.")}
            write_parameters(config, changes, folder)
        self.settings = replace(self.settings, current=[Layer(changes, chooses_fields=True)])

    @contextmanager
    def _editing(self) -> Iterator[tuple[Any, Path]]:
        """Yield workbench.toml and its folder, and save it afterwards."""
        from workbench.judgments.saving import editing_toml

        if not self.file:
            raise WorkbenchError(
                f"the {NAME} here describes another corpus. To save, work from another folder."
            )
        with editing_toml(self.file) as config:
            if "corpus" not in config:
                config.update(description(self.judgments, self.settings, self.file.parent))
            yield config, self.file.parent
