"""Which parameters a search can move for a collection, and the values that it may give them."""

from workbench.evaluation.systems.setting import SettingSystem
from workbench.settings.parameters import PARAMETERS, parameter_of
from workbench.settings.setting import Setting
from workbench.tuning.grid import Axes


def axes_of(system: SettingSystem) -> Axes:
    """Every slider that applies, for each field that suits it, with the weights first.

    Each axis ascends. It leaves out a 0 at which other documents would match.
    """
    collection = system.collection
    setting = system.setting
    keys = []
    for declared in PARAMETERS.values():
        if collection.backend not in declared.backends:
            continue
        if declared.per:
            subjects = [*getattr(setting, declared.name), *collection.subjects(declared.name)]
            keys += [f"{declared.name}.{subject}" for subject in dict.fromkeys(subjects)]
        else:
            keys.append(declared.name)
    weights = [key for key in keys if parameter_of(key).name == "fields"]
    others = [key for key in keys if key not in weights]
    axes = {}
    # A lone field has nothing to be weighed against.
    for key in [*weights, *others] if len(weights) > 1 else others:
        parameter = collection.parameter(setting, key)
        if parameter.stops and isinstance(setting[key], int | float) and setting.is_active(key):
            axes[key] = sorted(s for s in parameter.stops if not parameter.switched_off(s))
    return axes


def switched_on(setting: Setting, axes: Axes) -> Setting:
    """With a low value for each key that is at a 0 where other documents match."""
    off = (key for key in axes if parameter_of(key).switched_off(setting[key]))
    return setting.changed({key: axes[key][1] for key in off})
