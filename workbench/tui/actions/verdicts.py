"""Settling a comparison with a random sample, and reporting it."""

from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.evaluation.pooling.samples import USUAL_SIZE
from workbench.session.judging_tasks import SampleRequest
from workbench.session.reports import compared_systems, start_report
from workbench.tui.base import SessionScreen
from workbench.tui.screens.dialogs import InputDialog
from workbench.tui.screens.judge import JudgeScreen


async def judge_sample(screen: SessionScreen) -> None:
    """Of the size that the verdict asks for, if it does."""
    session = screen.session
    systems = compared_systems(session)
    comparisons = session.evaluation.comparisons if session.evaluation else {}
    lead = comparisons.get(session.lead.name)
    size = (lead and lead.grades_needed) or USUAL_SIZE
    await screen.app.push_screen(JudgeScreen(session, SampleRequest(systems, size)))


async def write_report(screen: SessionScreen) -> None:
    session = screen.session
    compared_systems(session)

    def accept(name: str) -> None:
        if not name:
            raise WorkbenchError("Name a file, such as report.html.")
        try:
            start_report(session, Path(name).expanduser())
        except (OSError, RuntimeError) as error:  # a name that is too long, or an unknown ~user
            raise WorkbenchError(f"That cannot be a file's name: {error}") from None

    hint = "Its extension sets the format: .html, .md, .json or .tsv."
    await screen.app.push_screen(
        InputDialog(session, "Write a report", hint, "report.html", accept)
    )
