"""The object that the app, the commands and the API all work through."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from workbench.errors import WorkbenchError, unknown
from workbench.evaluation.systems.function import FunctionSystem
from workbench.evaluation.systems.run_files import RunFile
from workbench.evaluation.systems.setting import SettingSystem
from workbench.evaluation.systems.system import System
from workbench.formats.names import alike
from workbench.judgments.model import query_key
from workbench.progress import Progress, quiet
from workbench.project.config import NAME, NamedSetting
from workbench.project.corpus import same_place
from workbench.project.loading import load_parts
from workbench.project.saving import description, write_parameters
from workbench.project.settings import Layer, Settings, previewed, stacked
from workbench.project.trust import check_can_be_own, trusted
from workbench.ranking.collection import Collection
from workbench.ranking.engine import Engine, ExternalAccess
from workbench.ranking.local import LocalCollection
from workbench.ranking.placing import Placer
from workbench.settings.parameters import PARAMETERS
from workbench.settings.setting import Setting
from workbench.settings.sources import FunctionName, as_function, name_of_function
from workbench.settings.syntax import CURRENT, DEFAULTS, SNAPSHOT

if TYPE_CHECKING:
    from workbench.formats.run import Run


class Project:
    """A corpus, its judgments and its settings. The corpus is opened once, when it is needed."""

    def __init__(self, folder: Path | None, options: Mapping[str, Any]) -> None:
        parts = load_parts(folder, options)
        self.file = parts.file  # where settings are saved; None if that is another corpus's
        self.corpus = parts.corpus
        self.judgments = parts.judgments
        self.settings = parts.settings
        self.measures = parts.measures
        self.notes = parts.notes
        self.access = ExternalAccess(
            parts.endpoint, read_run=self._read_run, query_id=self._query_id
        )
        self._root = parts.root
        self._folder = folder
        self._options = dict(options)
        self._engine: Engine | None = None
        self._current: tuple[Settings, SettingSystem] | None = None  # and what it was made from

    @classmethod
    def load(cls, folder: Path | None = Path(), **options: Any) -> Self:
        """The project at or above `folder`, if any. An option that is None was not given."""
        return cls(folder, options)

    def read_settings(self) -> Settings:
        """The settings as workbench.toml has them now, under the same options."""
        parts = load_parts(self._folder, self._options)
        if not same_place(parts.corpus.place, self.corpus.place):
            raise WorkbenchError(f"{NAME} now names another corpus. Quit, and open it again.")
        self._stacked(parts.settings.current, self.engine())  # refuses what the corpus cannot do
        return parts.settings

    def engine(self, progress: Progress = quiet) -> Engine:
        return self._engine or self.reopen(progress)

    def reopen(self, progress: Progress = quiet) -> Engine:
        """Open the corpus as it is now. Systems that were made before keep the old one."""
        first = previewed(self.settings.current)
        self._engine = Engine(
            self.corpus.open(first, self.settings.chosen_fields, progress), self.access
        )
        return self._engine

    def current(self, progress: Progress = quiet) -> SettingSystem:
        """The project's own setting, after any options."""
        engine = self.engine(progress)
        settings = self.settings
        if self._current:  # making it takes as long as a search
            made_from, system = self._current
            if made_from is settings and system.engine is engine:
                return system
        system = SettingSystem(engine, self._stacked(settings.current, engine))
        self._current = settings, system
        return system

    def setting_system(
        self, text: str, progress: Progress = quiet, start: Setting | None = None
    ) -> SettingSystem:
        """A setting's name, changes such as `k1=0.9`, or a name followed by changes."""
        layers = self.settings.layers(text, start)
        engine = self.engine(progress)
        return SettingSystem(engine, self._stacked(layers, engine), text)

    def system(self, text: str, progress: Progress = quiet, start: Setting | None = None) -> System:
        """A run file, a snapshot, FILE.py:FUNCTION, or anything that `setting_system` takes."""
        if self.is_run(text):
            if text.startswith(SNAPSHOT):
                from workbench.evaluation.snapshots import snapshot_named

                return snapshot_named(self.snapshots_folder, text, self.collection)
            return self.run_file(text)
        if function := self.function_named(text):
            return self.function_system(function)
        return self.setting_system(text, progress, start)

    def function_system(self, function: object) -> FunctionSystem:
        """For a FunctionName, or for a function or a retriever that is given in Python."""
        return FunctionSystem(
            as_function(function) or function, name_of_function(function), self._placer()
        )

    def run_file(self, path: str) -> RunFile:
        if path.endswith(".py"):
            raise WorkbenchError(f"name the function in {path} too, as in {path}:search.")
        return RunFile.read(path, self.corpus.options, self._placer())

    def _placer(self) -> Placer:
        return Placer(self.collection, own_ids=bool(self.corpus.source_field))

    def collection(self) -> Collection | None:
        """The open corpus, if the project has one."""
        return self.engine().collection if self.corpus.given else None

    def function_named(self, text: str) -> FunctionName | None:
        """The function, if this is FILE.py:FUNCTION and neither a setting's name nor changes."""
        return None if text in self.settings.named or "=" in text else FunctionName.read(text)

    def is_run(self, text: str) -> bool:
        """Whether this names a run file or a snapshot. A setting's name comes first."""
        if text == CURRENT or text in self.settings.named:
            return False
        if text.startswith(SNAPSHOT):
            return True
        # Unlike Path's, these functions do not raise on text that is too long for a file's name.
        return text == "-" or (os.path.exists(text) and not os.path.isdir(text))  # noqa: PTH110, PTH112

    @property
    def snapshots_folder(self) -> Path:
        return self.judgments.root / "judgments" / "snapshots"

    def name_of(self, setting: Setting) -> str:
        """For the screen: its name, or else how it differs from the project's own setting."""
        current = self.current().setting
        if setting == current:
            return CURRENT
        for name in *self.settings.named, DEFAULTS:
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

    def corpus_notes(self) -> list[str]:
        """Which of the corpus's fields are searched and which are not, and what was passed over."""
        collection = self.engine().collection
        if not isinstance(collection, LocalCollection):
            return []
        return collection.store.summary.notes(self.current().setting.searched)

    def shown_fields(self) -> list[str]:
        """The fields to show beside each result, as the corpus spells them."""
        known = self.engine().collection.fields
        shown = []
        for name in self.corpus.show:
            # A cluster's documents may have fields that cannot be searched.
            if not (found := alike(known, name)) and not self.engine().collection.remote:
                raise WorkbenchError(f"--show: {unknown('field', name, known)}")
            shown += found[:1] or [name]
        return shown

    def _read_run(self, path: Path) -> "Run":
        return RunFile.read(str(path), self.corpus.options).run

    def _query_id(self, text: str) -> str:
        return self._query_ids.get(query_key(text), "")

    @cached_property
    def _query_ids(self) -> dict[str, str]:
        try:
            queries = self.judgments.read_queries() or self.judgments.read().queries
        except WorkbenchError:
            return {}  # a search needs no judgments
        return {query_key(query.text): query.id for query in queries.values()}

    def _stacked(self, layers: Sequence[Layer], engine: Engine) -> Setting:
        return trusted(stacked(layers, engine.collection), self._root, self.access.endpoint)

    def _save_own(self, setting: Setting) -> None:
        check_can_be_own(setting, self._root)
        changes = dict(setting.values)
        with self._editing() as (config, folder):
            usual = self.engine().collection.default.weights
            if setting.weights == usual and not self.settings.chosen_fields:
                # With no `fields`, the project follows the corpus if that gains a field.
                changes = {key: changes[key] for key in changes if not key.startswith("fields.")}
            write_parameters(config, changes, folder)
        self.settings = replace(self.settings, current=[Layer(changes, chooses_fields=True)])
        for name in "setting", *PARAMETERS:  # what was saved takes the place of these options
            self._options.pop(name, None)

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
