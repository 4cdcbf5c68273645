"""Choosing what is shown, what it is compared with, and by which measures."""

from functools import partial

from workbench.errors import WorkbenchError
from workbench.session import unsaved
from workbench.settings.syntax import CURRENT, to_text
from workbench.tui.base import SessionScreen
from workbench.tui.screens.dialogs import Choice, InputDialog, Option

_SYSTEM_HINT = (
    "Changes to the setting as it is now, such as k1=0.9,title=2 or embedder=MODEL; "
    "a saved setting's name; a run file's path; or FILE.py:FUNCTION."
)


async def type_system(screen: SessionScreen) -> None:
    session = screen.session
    value = str(session.setting)
    prompt = InputDialog(session, "Rank by", _SYSTEM_HINT, value, session.background.open_system)
    await screen.app.push_screen(prompt)


async def type_baseline(screen: SessionScreen) -> None:
    session = screen.session
    prompt = InputDialog(
        session, "Baseline", _SYSTEM_HINT, CURRENT, session.background.open_baseline
    )
    await screen.app.push_screen(prompt)


def toggle_baseline(screen: SessionScreen) -> None:
    session = screen.session
    session.pin(None if session.baseline else session.system)


async def load(screen: SessionScreen) -> None:
    session = screen.session
    options = [Option("the project's own", partial(session.use, session.project.current()))]
    if left := unsaved.kept(session):
        options.append(
            Option("where you left off", partial(unsaved.restore, session, left), left.summary)
        )
    for name in session.project.settings.named:
        options.append(Option(name, partial(session.background.open_system, name)))
    await screen.app.push_screen(Choice(session, "Load a setting", options))


async def save(screen: SessionScreen) -> None:
    session = screen.session
    if session.other:
        raise WorkbenchError(f"{session.other.name} is shown, and only a setting can be saved.")

    if session.builder.waits_for("setting"):
        raise WorkbenchError("The setting is still being prepared. Save it once it is shown.")

    def accept(name: str) -> None:
        session.project.save_setting(session.setting, name or CURRENT)
        session.experiments.save_tunings(session.setting)
        if name in ("", CURRENT):
            session.saved = session.setting
        screen.notify(f"Saved {name or 'the setting'} to {session.project.file}.")

    hint = (
        f"{to_text(session.setting.values)}\nGive it a name, or none to make it the project's own."
    )
    await screen.app.push_screen(InputDialog(session, "Save the setting", hint, "", accept))


async def choose_measures(screen: SessionScreen) -> None:
    session = screen.session

    def accept(names: str) -> None:
        session.measure_choice.choose([names])
        if session.project.file and session.project.file.exists():
            session.project.save_measures(tuple(measure.name for measure in session.measures))

    hint = "Such as P@5 AP nDCG@10 RR R@100 Judged@10 Rprec Bpref ERR@20 RBP P(rel=2)@10"
    names = " ".join(measure.name for measure in session.measures)
    await screen.app.push_screen(InputDialog(session, "Measures", hint, names, accept))


def next_lead(screen: SessionScreen) -> None:
    screen.session.measure_choice.next_lead()
