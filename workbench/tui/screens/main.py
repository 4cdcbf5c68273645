"""The main screen."""

from textual.app import ComposeResult
from textual.widget import Widget

from workbench.session.session import Session
from workbench.session.tips import Tips
from workbench.tui.base import SessionScreen
from workbench.tui.widgets.box import Box
from workbench.tui.widgets.groups import Across, Down
from workbench.tui.widgets.hints import Hints
from workbench.tui.widgets.measures import Measures
from workbench.tui.widgets.queries import Queries
from workbench.tui.widgets.reader import Reader
from workbench.tui.widgets.results import Results
from workbench.tui.widgets.sliders import Sliders
from workbench.tui.widgets.status import CorpusLine, TipLine, WordsLine
from workbench.tui.widgets.why import Why


class MainScreen(SessionScreen):
    """The query, its results, the setting and the measures."""

    BLANK = True  # its panes fill it
    KEYS = (
        "Grading",
        "Searching",
        "The setting",
        "Choosing a query",
        "Queries",
        "Systems and measures",
        "Levers",
        "Looking closer",
        "Getting around",
    )

    def __init__(self, session: Session, *, tips: bool = False) -> None:
        super().__init__(session)
        self._tips = tips
        self._box = Box(session.text, "Type a query…", session.type, classes="focus")
        self._box.about = "Type a query. Enter or Down goes to its results, where these keys work."
        self._results = Results()

    def compose(self) -> ComposeResult:
        with Across(id="top"):
            yield self._box
            yield CorpusLine()
        yield WordsLine()
        with Across(id="middle"):
            with Down(id="left"):
                yield Queries()
                yield Sliders()
            with Down(id="work"):
                yield self._results
                with Down(id="detail"):
                    yield Reader()
                    yield Why()
        yield Measures()
        if self._tips:
            yield TipLine(Tips(self.session))
        yield Hints()

    @property
    def headings(self) -> tuple[str, ...]:
        in_box = self.focused is self._box or not (self.session.text or self.session.rows)
        return ("In the query box", *self.KEYS) if in_box else self.KEYS

    def takes_as_text(self, character: str) -> bool:
        """No query starts with / or ?, so there they are the keys that they are elsewhere."""
        return not (character in "/?" and self._box.at_start)

    def show(self) -> None:
        self._box.follow(self.session.text)
        super().show()

    def focus_query(self) -> None:
        self._box.put(self.session.text)
        self.set_focus(self._box)

    def focus_results(self) -> None:
        self.set_focus(self._results)

    def leave_query(self) -> None:
        """Go to the results, which are the first saved query's if nothing has been typed."""
        if not (self.session.text or self.session.finding):
            self.session.query_list.step(1)
        self.focus_results()

    def find_more(self) -> None:
        if self.session.finding:
            self.session.pick(self.session.query)
        else:
            self.session.find_more("")
            self.focus_query()

    async def next_pane(self, direction: int) -> None:
        await self.wait_for_refresh()  # which panes have room is known after the layout
        others = [self.query_one(kind) for kind in (Sliders, Queries, Reader, Why)]
        panes: list[Widget] = [pane for pane in (self._box, self._results, *others) if pane.region]
        position = panes.index(self.focused) if self.focused in panes else 0
        self.set_focus(panes[(position + direction) % len(panes)])
