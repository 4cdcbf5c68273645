"""The levers that can be added to a setting, taken from the parameters' declarations."""

from workbench.session.session import Session
from workbench.settings.parameter import Parameter
from workbench.settings.parameters import PARAMETERS, parameter_of


def levers(session: Session) -> list[Parameter]:
    """Those that this collection can apply, and that could have an effect on this setting."""
    return [
        parameter
        for parameter in PARAMETERS.values()
        if (parameter.per or not parameter.basic)
        and session.collection.backend in parameter.backends
        and parameter.active(session.setting)
    ]


def subjects(session: Session, parameter: Parameter) -> list[str]:
    """The fields or variables that suit the parameter, and any others that the setting names."""
    in_use = getattr(session.setting, parameter.name)
    return list(dict.fromkeys([*session.collection.subjects(parameter.name), *in_use]))


def value_text(session: Session, key: str) -> str:
    """What the user would type for a key's value, or nothing if it is off."""
    value = session.setting.values.get(key)
    return "" if value is None else parameter_of(key).kind.to_text(value)


def set_from_text(session: Session, key: str, text: str) -> None:
    """No text turns the lever off, and takes its slider away."""
    parameter = parameter_of(key)
    value = parameter.kind.from_text(text, parameter.called(key)) if text else None
    session.change({key: value})
    if value is None and key in session.slider_keys:
        session.slider_keys.remove(key)


def add_slider(session: Session, key: str) -> None:
    """The value stays as it is until the slider is moved."""
    if key not in session.slider_keys:
        session.slider_keys.append(key)
