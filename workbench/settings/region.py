"""A set of settings that one gathering of candidates can serve."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

from workbench.settings.parameters import parameter_of
from workbench.settings.setting import Setting


@dataclass(frozen=True)
class Region:
    """The settings that differ from `setting` only by keys that stay within their `ranges`.

    With no ranges, it is that one setting. The wider it is, the more candidates it needs.
    """

    setting: Setting
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)

    @classmethod
    def around(cls, setting: Setting, keys: Iterable[str]) -> "Region":
        """A region that a user who moves these keys will seldom leave."""
        return cls(setting, {key: parameter_of(key).range_around(setting[key]) for key in keys})

    def range(self, key: str) -> tuple[float, float]:
        """The least and the greatest value of a numeric key."""
        value = self.setting[key]
        return self.ranges.get(key, (value, value))

    @cached_property
    def corners(self) -> list[Setting]:
        """The settings at which every key that has an effect is at an end of its range."""
        keys = [key for key in self.ranges if self.setting.is_active(key)]
        if not keys:
            return [self.setting]
        ends = (dict.fromkeys(self.ranges[key]) for key in keys)
        return [self.setting.changed(dict(zip(keys, at, strict=True))) for at in product(*ends)]

    def __contains__(self, setting: Setting) -> bool:
        if not setting.changes_from(self.setting).keys() <= self.ranges.keys():
            return False
        return all(low <= setting[key] <= high for key, (low, high) in self.ranges.items())
