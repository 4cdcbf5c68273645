"""The keys of a screen, from the table of keys."""

from collections.abc import Iterator
from itertools import groupby

from rich.segment import Segment

from workbench.tui.base import SessionScreen
from workbench.tui.palette import BOLD, Line, fit, wrapped
from workbench.tui.screens.dialogs import TextDialog

_KEYS_WIDTH = 14


class HelpScreen(TextDialog):
    """Says what the focused pane shows, and lists the keys that work there."""

    def __init__(self, screen: SessionScreen) -> None:
        super().__init__(screen.session, "Help", self._text)
        self._about: str = getattr(screen.focused, "about", "")
        offers = screen.workbench.offers(screen)
        self._offers = sorted(offers, key=lambda offer: offer.owner is not screen)

    @staticmethod
    async def open(screen: SessionScreen) -> None:
        if isinstance(screen, HelpScreen):
            screen.close()
        else:
            await screen.app.push_screen(HelpScreen(screen))

    def _text(self, width: int) -> Iterator[Line]:
        if self._about:
            yield from wrapped(self._about, width)
            yield []
        evaluation = self.session.evaluation
        if evaluation and evaluation.notes:
            yield from wrapped(f"About the measures: {' '.join(evaluation.notes)}", width)
            yield []
        for heading, offers in groupby(self._offers, key=lambda offer: offer.heading):
            yield [Segment(heading, BOLD)]
            for _, action, _ in offers:
                about = action.describe(self.session)
                if not (about and action.keys):
                    continue
                keys = "  " + " ".join(action.key_labels)
                for line in wrapped(about, width - _KEYS_WIDTH):
                    yield [fit(keys, _KEYS_WIDTH, self.palette.accent), *line]
                    keys = ""
            yield []
