"""What can be done on every screen."""

from functools import partial

from workbench.errors import WorkbenchError
from workbench.tui.base import SessionScreen
from workbench.tui.screens.dialogs import Choice, Option


async def find_action(screen: SessionScreen) -> None:
    """The palette: every action of this screen, to be found by typing."""
    app = screen.workbench
    options: dict[str, Option] = {}
    for offer in sorted(app.offers(screen), key=lambda offer: offer.owner is not screen):
        about = offer.action.describe(screen.session)
        if about and offer.action.run is not find_action:
            keys = " ".join(offer.action.key_labels)
            options.setdefault(about, Option(about, partial(app.perform, offer), keys))
    await app.push_screen(Choice(screen.session, "Actions", [*options.values()], searchable=True))


def retry(screen: SessionScreen) -> None:
    screen.session.jobs.retry()


async def stop_job(screen: SessionScreen) -> None:
    jobs = screen.session.jobs.long_running
    if not jobs:
        raise WorkbenchError("No long job is running.")
    options = [Option(job.name, job.cancel, f"{job.progress:.0%} done") for job in jobs]
    await screen.app.push_screen(Choice(screen.session, "Stop a job", options))


async def choose_theme(screen: SessionScreen) -> None:
    app = screen.app
    names = sorted(name for name, theme in app.available_themes.items() if not theme.ansi)
    options = [Option(name, partial(setattr, app, "theme", name)) for name in names]
    await app.push_screen(Choice(screen.session, "Theme", options, searchable=True))


def save_screenshot(screen: SessionScreen) -> None:
    screen.app.deliver_screenshot()


def quit_app(screen: SessionScreen) -> None:
    screen.app.exit()
