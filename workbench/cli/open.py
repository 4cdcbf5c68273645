"""Open a corpus in the app: search, grade and tune.

Grades go to the judgments file, which is created at the first one. A file of another format is
never rewritten: a TOML file holds your changes to it.
"""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from workbench.cli import options
from workbench.cli.output import progress, warn
from workbench.errors import WorkbenchError
from workbench.judgments.merge import Disagreement
from workbench.project import Project
from workbench.session import unsaved
from workbench.session.building import without_models
from workbench.session.grading import Grading
from workbench.session.judging_tasks import JudgingWork, disputes
from workbench.session.session import Session


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--run", metavar="SYSTEM", help="show a run file or a named setting")
    parser.add_argument("--baseline", metavar="SYSTEM", help="compare with a run file or setting")
    add_shared(parser)


def add_shared(parser: ArgumentParser) -> None:
    parser.add_argument("--judge", metavar="NAME", help="who is grading (default: your login)")
    options.add_corpus(parser)
    options.add_judgments(parser)
    options.add_setting(parser)


def main(args: Namespace) -> int:
    session = open_session(options.load_project(args))
    if args.run:
        session.use(*options.open_systems(session.project, [args.run]))
    if args.baseline:
        session.pin(*options.open_systems(session.project, [args.baseline]))
    return show(session)


def launch(args: Namespace, judgments: Path, disagreements: Sequence[Disagreement]) -> int:
    """Walk through judges' disagreements, and settle them in the merged file."""
    project = options.load_project(args)
    project.judgments = replace(project.judgments, named=judgments)
    session = open_session(project)
    return show(session, disputes(disagreements, session.grading.store.judgments))


def open_session(project: Project) -> Session:
    project.corpus.required_place()
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise WorkbenchError("the app needs a terminal. For scripts, see `workbench --help`.")
    grading = Grading(project)
    engine = options.open_engine(project)
    project.shown_fields()  # a slip is refused before the app starts
    with progress("Preparing") as report:
        engine.ranker(without_models(project.current().setting), report)
    session = Session(project, grading)
    # The app hides what was printed before it started, so it says again how the files were read.
    project.notes.listener = session.jobs.notify
    if project.notes.told:
        session.jobs.notify("\n".join(project.notes.told))
    return session


def show(session: Session, judging: JudgingWork | None = None, *, tips: bool = False) -> int:
    from workbench.tui.running import run

    if not judging:
        unsaved.announce(session)
    before = session.system, session.baseline
    try:
        status = run(session, judging, tips=tips)
    finally:
        if (session.system, session.baseline) != before and (left := unsaved.keep(session)):
            warn(f"You left off at {left.summary}. Next time, L in the app brings it back.")
        if trouble := session.grading.close():
            for line in trouble.splitlines():
                warn(line)
    if session.grading.touched and not trouble:
        warn(f"Grades are saved in {session.grading.store.path}")
    return 2 if trouble else status
