"""Running the app in a terminal that may be closed under it."""

import os
import signal
import sys
import threading
from collections.abc import Callable

from workbench.session import unsaved
from workbench.session.judging_tasks import JudgingWork
from workbench.session.session import Session
from workbench.tui.app import WorkbenchApp
from workbench.tui.screens.judge import JudgeScreen


def run(session: Session, judging: JudgingWork | None = None, *, tips: bool = False) -> int:
    """Run the app, starting with a judging task if there is one. Returns the exit status."""

    def hang_up() -> None:
        try:
            session.grading.close()
            unsaved.keep(session)
        finally:
            os._exit(129)  # with no terminal left, an orderly exit can wait for ever

    app = WorkbenchApp(
        session, (lambda: JudgeScreen(session, judging)) if judging else None, tips=tips
    )
    _on_signal("SIGHUP", hang_up)
    _on_signal("SIGTERM", lambda: app.call_from_thread(app.exit))
    sys.setswitchinterval(0.001)  # how long a job may keep a key waiting for the interpreter
    app.run()
    return app.return_code or 0


def _on_signal(name: str, handle: Callable[[], object]) -> None:
    """The handler gets a thread, since the code that it interrupts may hold the store's lock."""
    if hasattr(signal, name):
        signal.signal(getattr(signal, name), lambda *_: threading.Thread(target=handle).start())
