"""The search of all parameters: its progress, and then what it found."""

from collections.abc import Iterator

from rich.segment import Segment

from workbench.session.fixing import try_tuned, tuning_job
from workbench.session.session import Session
from workbench.settings.syntax import to_text
from workbench.tui.palette import BOLD, DIM, Line, number, wrapped
from workbench.tui.screens.dialogs import TextDialog
from workbench.tui.widgets.verdict import verdict, verdict_details
from workbench.tuning.cross_validation import Tuning

_BAR_WIDTH = 16


class TuningScreen(TextDialog):
    """Starts the search. It goes on after the screen is closed."""

    KEYS = ("Tuning everything", "Leaving")

    def __init__(self, session: Session) -> None:
        self._job = tuning_job(session)
        super().__init__(session, "Tune everything")

    @property
    def ready(self) -> bool:
        return super().ready and not self._job.imminent

    def try_best(self) -> None:
        try_tuned(self.session, self._job.value)
        self.close()

    def start_again(self) -> None:
        self._job = tuning_job(self.session, again=True)

    def show(self) -> None:
        job = self._job
        if job.value or job.error:
            self.page.write_result(job, self._text)
        else:
            waiting = f"Tuning… {job.progress:.0%}. It goes on if you leave, and T comes back here."
            message = waiting if job.busy else "Tuning was stopped. Press r to start again."
            self.page.write(message, lambda width: wrapped(message, width, DIM))
        super().show()

    def _text(self, tuning: Tuning, width: int) -> Iterator[Line]:
        start = f"{tuning.measure} {number(tuning.baseline.value)}"
        if not tuning.contributions:
            yield from wrapped(
                f"Nothing clearly beats the setting that it began with: {start}.", width
            )
            return
        best = Segment(f"{start} → {number(tuning.best.value)}", BOLD)
        yield [best, Segment(" on the queries that chose it", DIM)]
        if held_out := tuning.held_out:
            figures = Segment(f"{start} → {number(held_out.value)}", BOLD)
            yield [figures, Segment(" held out: ", DIM), *verdict(held_out, self.palette)]
            yield from verdict_details(held_out, width)
        yield []
        yield from wrapped("What each change adds, as the fall when it alone is undone", width, DIM)
        most = max(tuning.contributions[0].gain, 1e-9)
        for key, gain in tuning.contributions:
            bar = "▇" * round(_BAR_WIDTH * gain / most)
            figure = self.palette.signed(f"{number(gain, True):>7} {bar:<{_BAR_WIDTH}} ", gain)
            change = to_text({key: tuning.best.setting[key]})
            for row, line in enumerate(wrapped(change, width - figure.cell_length)):
                yield [Segment(" " * figure.cell_length) if row else figure, *line]
