"""Building a setting's ranker in the background, while the last one goes on serving."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from workbench.evaluation.systems.setting import SettingSystem
from workbench.evaluation.systems.system import System
from workbench.ranking.engine import Engine
from workbench.session.jobs import Job, Jobs
from workbench.settings.parameter import Cost
from workbench.settings.parameters import parameter_of
from workbench.settings.setting import Setting
from workbench.settings.syntax import short_name

Role = Literal["setting", "baseline"]

_EMBEDDING_KEYS = ("embedder", "model_fields", "document_prefix")


class Builder:
    """Builds rankers. A system is not shown or measured until its own is."""

    def __init__(self, jobs: Jobs, start: Setting) -> None:
        self._jobs = jobs
        self._building: dict[Hashable, Job[Any]] = {}
        self._waiting: dict[Role, tuple[Hashable, Callable[[], None]]] = {}
        self._start = start

    @property
    def jobs(self) -> list[Job[Any]]:
        return list(self._building.values())

    def waits_for(self, role: Role) -> bool:
        """Whether a setting was asked for in this role, and is not in use yet."""
        return role in self._waiting

    def build(self, system: SettingSystem, role: Role, then: Callable[[], None]) -> None:
        """Call `then` once the ranker is built, unless the role has been given to another.

        A build goes on even if nothing waits for it any more, since it may have been costly.
        """
        needs = _needs(system)
        self.forget(role)
        self._waiting[role] = needs, then
        if needs not in self._building or not self._building[needs].busy:
            name = self._name(system.setting)
            self._building[needs] = self._jobs.start(
                name, system.ranker, lambda _: self._finished(needs), key=needs
            )

    def forget(self, role: Role) -> None:
        """Stop waiting. If the build has failed, it is no longer offered for a retry."""
        needs, _ = self._waiting.pop(role, (None, None))
        job = self._building.get(needs)
        if job and not job.busy:
            job.cancel()

    def _finished(self, needs: Hashable) -> None:
        del self._building[needs]
        for role, (awaited, then) in list(self._waiting.items()):
            if awaited == needs:
                del self._waiting[role]
                then()

    def _name(self, setting: Setting) -> str:
        changes = setting.changes_from(self._start)
        if setting.embedder and not changes.keys().isdisjoint(_EMBEDDING_KEYS):
            return "Embedding"
        changes.pop("model_fields", None)
        costly = [key for key in changes if parameter_of(key).cost is Cost.INDEX]
        return f"Preparing {', '.join(map(short_name, costly or changes))}"


def _needs(system: SettingSystem) -> Hashable:
    """All of a system that can call for slow work. A lever may do so when it is first used."""
    setting = system.setting
    levers = frozenset(key for key in setting.values if not parameter_of(key).basic)
    return system.engine, setting.costing(Cost.INDEX), levers, frozenset(setting.searched)


def without_models(setting: Setting) -> Setting:
    """What is shown at the start, while a corpus is being embedded."""
    return setting.changed({"embedder": None, "reranker": None}) if setting.embedder else setting


def carried_over(setting: Setting, engine: Engine, called: str = "") -> SettingSystem:
    """The setting on a new version of the corpus, without any fields that are gone."""
    collection = engine.collection
    gone = [
        key
        for key in setting.values
        if parameter_of(key).per == "field" and key.partition(".")[2] not in collection.fields
    ]
    kept = setting.changed(dict.fromkeys(gone))
    return SettingSystem(engine, collection.changed(kept, {}), called)


def file_versions(*systems: System | None) -> Hashable:
    """Changes when a file that one of the settings names does, such as its synonyms."""
    versions = []
    for system in systems:
        values = system.tunable.setting.values.values() if system and system.tunable else ()
        for value in values:
            path = getattr(value, "path", value)  # a function's name holds its file's path
            if isinstance(path, Path):
                versions.append(file_version(path))
    return tuple(versions)


def file_version(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = path.stat()
        return status.st_mtime_ns, status.st_size
    return None
