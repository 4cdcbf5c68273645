"""Running the app in a terminal that may be closed under it."""

import os
import signal
import sys
import threading
from collections.abc import Sequence

from textual.screen import Screen

from workbench.evaluation.systems import System
from workbench.session.judging_tasks import Round
from workbench.session.session import Session
from workbench.tui.app import Workbench


def run(session: Session, judging: Round | Sequence[System] | None = None) -> int:
    def judge_screen() -> Screen[None]:
        from workbench.tui.screens.judge import JudgeScreen

        return JudgeScreen(judging or [session.system])

    def hang_up() -> None:
        try:
            session.grading.close()
        finally:
            os._exit(129)  # with no terminal left, an orderly exit can wait for ever

    app = Workbench(session, judge_screen if judging else None)
    # Each handler starts a thread, since the code that it interrupts may hold the store's lock.
    handlers = {"SIGHUP": hang_up, "SIGTERM": lambda: app.call_from_thread(app.exit)}
    for name, handler in handlers.items():
        if hasattr(signal, name):
            signal.signal(
                getattr(signal, name), lambda *_, h=handler: threading.Thread(target=h).start()
            )
    sys.setswitchinterval(0.001)  # how long a lane may keep a key waiting for the interpreter
    app.run()
    return app.return_code or 0
