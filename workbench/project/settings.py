"""What a setting's name, or a name followed by changes, stands for in a project."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from workbench.bm25 import FORMULAS
from workbench.errors import WorkbenchError, unknown
from workbench.project.config import NamedSetting
from workbench.ranking.collection import Collection
from workbench.settings.setting import Setting
from workbench.settings.sources import FunctionName
from workbench.settings.syntax import CURRENT, DEFAULTS, Changes, from_text


class Layer(NamedTuple):
    """Changes from one place. A setting is a stack of these on a collection's default."""

    changes: Changes
    # `--field` and the top of workbench.toml name all the fields to search, and not changes.
    chooses_fields: bool = False

    @property
    def chosen_fields(self) -> tuple[str, ...]:
        return tuple(Setting().changed(self.changes).weights) if self.chooses_fields else ()


@dataclass(frozen=True)
class Settings:
    """The project's own setting and its named ones, before a collection gives them fields."""

    current: Sequence[Layer] = ()
    named: Mapping[str, NamedSetting] = field(default_factory=dict)

    @property
    def chosen_fields(self) -> tuple[str, ...]:
        """The fields that the user chose in place of the usual ones, if any."""
        choices = [layer.chosen_fields for layer in self.current]
        return next(filter(None, reversed(choices)), ())

    def layers(self, text: str, start: Setting | None = None) -> list[Layer]:
        """Read a name, changes, or both. `start`, if given, is what `current` and changes mean."""
        name, changes = (text, {}) if text in self.named else from_text(text)
        if name and name not in self.named and (function := FunctionName.read(name)):
            return [Layer({"fuse": function, "alpha": 1, **changes})]
        if name is None or (name in FORMULAS and name not in self.named):
            changes = {"ranker": name, **changes} if name else changes
            name = CURRENT
        if start and name == CURRENT and name not in self.named:
            return [Layer(start.values, chooses_fields=True), Layer(changes)]
        if name == DEFAULTS and changes:  # a label, whatever the project has named `defaults`
            return [Layer(changes)]
        return [*self._named(name, ()), Layer(changes)]

    def _named(self, name: str, seen: tuple[str, ...]) -> list[Layer]:
        if name in self.named and name not in seen:
            setting = self.named[name]
            base = [] if setting.base == DEFAULTS else self._named(setting.base, (*seen, name))
            return [*base, Layer(setting.changes)]
        if name == CURRENT:
            return list(self.current)
        if name == DEFAULTS:
            return []
        if name in seen:
            raise WorkbenchError(f"the setting {name!r} is its own base. Change that `base`.")
        raise WorkbenchError(
            unknown("system", name, [CURRENT, *self.named, *FORMULAS])
            + " A system can also be a run file, FILE.py:FUNCTION, or changes such as k1=0.9."
        )


def stacked(layers: Sequence[Layer], collection: Collection) -> Setting:
    """The setting that the layers make on this collection."""
    setting = collection.default
    for layer in layers:
        if layer.chosen_fields:
            setting = setting.changed({f"fields.{name}": 0 for name in setting.weights})
        setting = collection.changed(setting, layer.changes)
    return setting


def previewed(layers: Sequence[Layer]) -> Setting:
    """The setting as far as it is known without a collection. Bad values are refused here."""
    setting = Setting()
    for layer in layers:
        setting = setting.changed(layer.changes)
    return setting
