"""A value for every parameter."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError
from workbench.settings.parameter import Cost
from workbench.settings.parameters import PARAMETERS, parameter_of
from workbench.settings.syntax import DEFAULTS, Changes, flattened, to_table, to_text


class Setting:
    """All that decides how a collection is ranked. It cannot be changed once it is made.

    Each parameter is a keyword and an attribute: `Setting(k1=0.9, fields={"title": 2}).k1`.
    `weights` is another name for `fields`. A bad value is refused here, so rankers need not check.
    """

    __slots__ = ("_values", "omits_language")
    _values: dict[str, Any]
    omits_language: bool  # made with no language, so that a Workbench may give it its own

    def __init__(
        self,
        ranker: str | None = None,
        k1: float | None = None,
        b: float | None = None,
        weights: Mapping[str, float] | None = None,
        **parameters: Any,
    ) -> None:
        if weights is not None and "fields" in parameters:
            raise WorkbenchError("weights is another name for fields. Give one of them.")
        table = {"ranker": ranker, "k1": k1, "b": b, "fields": weights, **parameters}
        given = {name: value for name, value in table.items() if value is not None}
        basics = {p.name: p.default for p in PARAMETERS.values() if p.basic and not p.per}
        self._values = _updated(basics, flattened(given))
        self.omits_language = "language" not in given

    def changed(self, changes: Changes) -> "Setting":
        """This setting with other values for some keys. None takes a key's value away."""
        setting = object.__new__(Setting)
        setting._values = _updated(self._values, changes)
        setting.omits_language = False
        return setting

    @property
    def values(self) -> Changes:
        """By key: the basic parameters, and the levers that are not at their defaults."""
        return self._values

    def __getitem__(self, key: str) -> Any:
        if key in self._values:
            return self._values[key]
        return parameter_of(key).default

    def __getattr__(self, name: str) -> Any:
        if name not in PARAMETERS:
            raise AttributeError(f"a Setting has no parameter {name!r}")
        return self._by_subject(name) if PARAMETERS[name].per else self[name]

    def _by_subject(self, name: str) -> dict[str, Any]:
        """The values of a parameter that has one for each field or variable."""
        prefix = f"{name}."
        values = self._values.items()
        return {key.removeprefix(prefix): value for key, value in values if key.startswith(prefix)}

    @property
    def weights(self) -> dict[str, float]:
        """The weight of each field that has been given one."""
        return self._by_subject("fields")

    @property
    def searched(self) -> tuple[str, ...]:
        """The fields whose weight is above 0."""
        return tuple(name for name, weight in self.weights.items() if weight)

    def weight(self, field: str) -> float:
        weight: float = self._values.get(f"fields.{field}", 0.0)
        return weight

    def is_active(self, key: str) -> bool:
        """Whether a change to this key could have an effect. k1 has none on tf-idf, for one."""
        return parameter_of(key).active(self)

    def costing(self, cost: Cost) -> frozenset[tuple[str, Any]]:
        """The keys and values whose change has this cost, in a form that can key a cache."""
        return frozenset(
            item for item in self._values.items() if parameter_of(item[0]).cost is cost
        )

    def changes_from(self, base: "Setting") -> dict[str, Any]:
        """The values that differ from those of `base`."""
        keys = {**self._values, **base._values}
        return {key: self[key] for key in keys if self[key] != base[key]}

    def described(self, base: "Setting") -> str:
        """A short form for the screen: only what differs from `base`, which may be nothing."""
        changes = self.changes_from(base)
        # An engine fills these in when a model is named, and drops them with the last model.
        if self.model_fields is None or (
            not base.model_fields and self.model_fields == self.searched
        ):
            changes.pop("model_fields", None)
        return to_text(changes)

    def as_dict(self) -> dict[str, Any]:
        """For JSON reports, which list the searched fields apart, and only their other weights."""
        table = to_table(self._values, Path())
        table["fields"] = {
            name: weight for name, weight in self.weights.items() if weight not in (0, 1)
        }
        return table

    def __str__(self) -> str:
        """Its label. Given back as a system it is this setting, whatever the project's own is."""
        shown = {
            key: value
            for key, value in self._values.items()
            if self.is_active(key) or value != parameter_of(key).default
        }
        return f"{DEFAULTS},{to_text(shown)}"

    def __repr__(self) -> str:
        table = to_table(self._values, Path())
        return f"Setting({', '.join(f'{name}={value!r}' for name, value in table.items())})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Setting) and self._values == other._values

    def __hash__(self) -> int:
        return hash(frozenset(self._values.items()))


def _updated(values: Changes, changes: Changes) -> dict[str, Any]:
    updated = dict(values)
    for key, value in changes.items():
        parameter = parameter_of(key)
        if value is not None:
            value = parameter.kind.checked(value, parameter.called(key))
        elif parameter.basic and not parameter.per:
            value = parameter.default
        # A lever that is off is left out, so that each setting has one form.
        if value is None or (value == parameter.default and not parameter.basic):
            updated.pop(key, None)
        else:
            updated[key] = value
    return updated
