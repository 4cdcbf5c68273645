"""Adding a lever to the setting."""

from functools import partial

from workbench.errors import WorkbenchError
from workbench.session.levers import add_slider, levers, set_from_text, subjects, value_text
from workbench.session.sliders import has_slider
from workbench.session.word_lists import add_stop_word, add_synonyms, query_words
from workbench.settings import kinds
from workbench.settings.parameter import Parameter
from workbench.settings.parameters import parameter_of
from workbench.settings.syntax import short_name
from workbench.tui.base import SessionScreen
from workbench.tui.screens.dialogs import Choice, InputDialog, Option
from workbench.tui.widgets.sliders import Sliders

_MOST_WORDS = 100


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
    document = session.document(session.selected or "")
    options = []
    for subject in subjects(session, parameter):
        key = f"{parameter.name}.{subject}"
        example = " ".join(document.fields.get(subject, "")[:60].split()) if document else ""
        options.append(Option(_with_value(screen, key), partial(_add, screen, key), example))
    if not options:
        raise WorkbenchError(f"No {parameter.per} here suits {parameter.name}.")
    await screen.app.push_screen(
        Choice(session, f"Which {parameter.per}?", options, searchable=True)
    )


async def _add(screen: SessionScreen, key: str) -> None:
    session = screen.session
    parameter = parameter_of(key)
    if has_slider(session.setting, key):
        add_slider(session, key)
        screen.query_one(Sliders).select(key)
    elif isinstance(parameter.kind, kinds.OneOf):
        values = session.collection.choices(parameter.name)
        options = [Option(value, partial(set_from_text, session, key, value)) for value in values]
        await screen.app.push_screen(Choice(session, key, options, searchable=True))
    else:
        hint = f"{parameter.help} Leave it empty to turn it off."
        accept = partial(set_from_text, session, key)
        await screen.app.push_screen(
            InputDialog(session, key, hint, value_text(session, key), accept)
        )


def _with_value(screen: SessionScreen, key: str) -> str:
    value = value_text(screen.session, key)
    return f"{short_name(key)}={value[:24]}" if value else short_name(key)


async def edit_word(screen: SessionScreen) -> None:
    """Offer to make each of the query's words a stop word, or to give it a synonym."""
    session = screen.session
    if not {"stop", "synonyms"} <= {parameter.name for parameter in levers(session)}:
        raise WorkbenchError("A cluster keeps its stop words and synonyms in its analysers.")
    words = query_words(session)[:_MOST_WORDS]
    if not words:
        raise WorkbenchError("Type or choose a query first.")
    options = []
    for word in words:
        options.append(Option(word, partial(add_stop_word, session, word), "make it a stop word"))
        options.append(Option(word, partial(_ask_synonyms, screen, word), "give it a synonym"))
    await screen.app.push_screen(Choice(session, "The query's words", options, searchable=True))


async def _ask_synonyms(screen: SessionScreen, word: str) -> None:
    hint = "Put commas between several. Start with => to search for them in its place."
    accept = partial(add_synonyms, screen.session, word)
    await screen.app.push_screen(
        InputDialog(screen.session, f"Synonyms of {word}", hint, "", accept)
    )
