"""Changing the setting."""

from workbench.errors import WorkbenchError
from workbench.evaluation.systems.setting import SettingSystem
from workbench.session.sliders import slider, sliders
from workbench.tui.base import SessionScreen
from workbench.tui.screens.dialogs import InputDialog
from workbench.tui.widgets.sliders import Sliders


def turn(screen: SessionScreen, key: str, direction: int) -> None:
    slider(screen.session, key).turn(direction)


def turn_alpha(screen: SessionScreen, direction: int) -> None:
    if not screen.session.setting.is_active("alpha"):
        raise WorkbenchError("alpha needs a second ranking: an embedder, a run or a function.")
    turn(screen, "alpha", direction)


def turn_weight(screen: SessionScreen, direction: int) -> None:
    weights = [one for one in sliders(screen.session) if one.key.startswith("fields.")]
    if not weights:
        raise WorkbenchError("The corpus has one field, so there is nothing to weigh.")
    weights[0].turn(direction)


async def type_value(pane: Sliders) -> None:
    chosen = pane.selected

    def accept(text: str) -> None:
        try:
            value = float(text.replace(",", "."))
        except ValueError:
            raise WorkbenchError(f"{chosen.name} must be a number.") from None
        chosen.set(value)

    prompt = InputDialog(pane.session, chosen.name, chosen.help, f"{chosen.value:g}", accept)
    await pane.app.push_screen(prompt)


def next_ranker(screen: SessionScreen) -> None:
    session = screen.session
    rankers = session.collection.choices("ranker")
    following = rankers[(rankers.index(session.setting.ranker) + 1) % len(rankers)]
    session.change({"ranker": following})


def reset(screen: SessionScreen) -> None:
    session = screen.session
    # Plain BM25 is still in the corpus's language.
    setting = session.collection.default.changed({"language": session.saved.language})
    session.use(SettingSystem(session.engine, setting))
