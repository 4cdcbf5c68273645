"""Keeps the unsaved setting and the baseline from one sitting to the next."""

import hashlib
from contextlib import suppress
from pathlib import Path

import msgspec

from workbench.errors import WorkbenchError
from workbench.evaluation.systems.system import System
from workbench.files import replacing, state_folder
from workbench.session.session import Session


class Unsaved(msgspec.Struct):
    """What was on screen on quitting. The app always opens on the project's own setting."""

    system: str  # both as `--run` and `--baseline` take them
    baseline: str
    summary: str
    announced: bool = False


def keep(session: Session) -> Unsaved | None:
    """Store what quitting would lose, if anything."""
    if not (session.baseline or _is_unsaved(session)):
        return None
    parts = [session.name_of(session.system)]
    if session.baseline:
        parts.append(f"against {session.name_of(session.baseline)}")
    baseline = _text(session.baseline) if session.baseline else ""
    unsaved = Unsaved(_text(session.system), baseline, " ".join(parts))
    _write(session, unsaved)
    return unsaved


def kept(session: Session) -> Unsaved | None:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode(_path(session).read_bytes(), type=Unsaved)
    return None


def announce(session: Session) -> None:
    """Say once that there is something to go back to."""
    unsaved = kept(session)
    if unsaved and not unsaved.announced:
        session.jobs.notify(f"You left off at {unsaved.summary}. In the results, L brings it back.")
        _write(session, msgspec.structs.replace(unsaved, announced=True))


def restore(session: Session, unsaved: Unsaved) -> None:
    session.background.open_system(unsaved.system)
    if unsaved.baseline:
        session.background.open_baseline(unsaved.baseline)


def _is_unsaved(session: Session) -> bool:
    name = session.name_of(session.tuned)
    return session.setting != session.saved and name not in session.project.settings.named


def _text(system: System) -> str:
    return str(system.tunable.setting) if system.tunable else system.name


def _write(session: Session, unsaved: Unsaved) -> None:
    # The command prints the same on quitting, so nothing is lost in silence if this fails.
    with suppress(OSError, WorkbenchError), replacing(_path(session)) as file:
        file.write(msgspec.json.encode(unsaved))


def _path(session: Session) -> Path:
    """The working folder is part of the name, since a system may hold relative paths."""
    places = Path.cwd(), session.grading.store.path.resolve()
    digest = hashlib.sha256(repr(places).encode(errors="replace")).hexdigest()[:16]
    return state_folder() / f"unsaved-{digest}.json"
