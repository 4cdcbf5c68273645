"""Adding a lever to the setting."""

from functools import partial

from workbench.session.levers import add_slider, levers, set_from_text, value_text
from workbench.session.sliders import has_slider
from workbench.settings import kinds
from workbench.settings.parameter import Parameter
from workbench.settings.parameters import parameter_of
from workbench.settings.syntax import short_name
from workbench.tui.base import SessionScreen
from workbench.tui.screens.dialogs import Choice, Option, Prompt
from workbench.tui.widgets.sliders import Sliders


async def list_levers(screen: SessionScreen) -> None:
    session = screen.session
    options = []
    for parameter in levers(session):
        if parameter.per:
            label = f"{parameter.name}.{parameter.per.upper()}"
            choose = partial(_ask_subject, screen, parameter)
        else:
            label = _with_value(screen, parameter.name)
            choose = partial(_add, screen, parameter.name)
        options.append(Option(label, choose, parameter.help))
    await screen.app.push_screen(Choice(session, "Add a lever", options, searchable=True))


async def _ask_subject(screen: SessionScreen, parameter: Parameter) -> None:
    """Ask for the field or the variable. The selected document shows what each field holds."""
    session = screen.session
    if parameter.per == "variable":

        def accept(text: str) -> None:
            name, _, value = text.partition("=")
            set_from_text(session, f"{parameter.name}.{name.strip()}", value.strip())

        hint = f"{parameter.help} Type NAME=VALUE."
        await screen.app.push_screen(Prompt(session, parameter.name, hint, "", accept))
        return
    document = session.document(session.selected or "")
    options = []
    for field in session.collection.fields:
        key = f"{parameter.name}.{field}"
        example = " ".join(document.fields.get(field, "")[:60].split()) if document else ""
        options.append(Option(_with_value(screen, key), partial(_add, screen, key), example))
    await screen.app.push_screen(Choice(session, "Which field?", options, searchable=True))


async def _add(screen: SessionScreen, key: str) -> None:
    session = screen.session
    parameter = parameter_of(key)
    if has_slider(key):
        add_slider(session, key)
        screen.query_one(Sliders).select(key)
    elif isinstance(parameter.kind, kinds.Choice):
        values = session.collection.choices(parameter.name)
        options = [Option(value, partial(set_from_text, session, key, value)) for value in values]
        await screen.app.push_screen(Choice(session, key, options, searchable=True))
    else:
        hint = f"{parameter.help} Leave it empty to turn it off."
        accept = partial(set_from_text, session, key)
        await screen.app.push_screen(Prompt(session, key, hint, value_text(session, key), accept))


def _with_value(screen: SessionScreen, key: str) -> str:
    value = value_text(screen.session, key)
    return f"{short_name(key)}={value[:24]}" if value else short_name(key)
