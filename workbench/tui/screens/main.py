"""The main screen: its panes, and the ways to the other screens."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical

from workbench.errors import WorkbenchError
from workbench.session.sliders import sliders
from workbench.tui.base import HELP, key
from workbench.tui.screens.dialogs import Prompt
from workbench.tui.screens.document import DocumentScreen
from workbench.tui.screens.grading import GradeKeys
from workbench.tui.screens.querying import QueryKeys
from workbench.tui.screens.tools import ToolKeys
from workbench.tui.screens.tuning import KnobKeys, SystemKeys
from workbench.tui.widgets.box import Box, shown
from workbench.tui.widgets.hints import Hints
from workbench.tui.widgets.measures import Measures
from workbench.tui.widgets.queries import Queries
from workbench.tui.widgets.reader import Reader
from workbench.tui.widgets.results import Results
from workbench.tui.widgets.sliders import Sliders
from workbench.tui.widgets.status import CorpusLine, WordsLine
from workbench.tui.widgets.why import Why


class MainScreen(GradeKeys, KnobKeys, QueryKeys, SystemKeys, ToolKeys):
    """Getting around."""

    BINDINGS: ClassVar[list[BindingType]] = [
        key("slash", "focus_query", "Query", "Type a query", True),
        key("enter,down", "enter", "Results", "Go to the results", True),
        key("enter", "open", "Open", "Open the document", True),
        Binding("escape", "focus_results", show=False),
        key("tab", "pane(1)", "Pane", "Next pane", True),
        key("shift+tab", "pane(-1)", "Pane", "Previous pane"),
        HELP,
        key("q", "app.quit", "Quit", "Quit", True),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._box, self._boxed = Box(placeholder="Type a query…", classes="focus"), ""

    def compose(self) -> ComposeResult:
        with Horizontal(id="top"):
            yield self._box
            yield CorpusLine()
        yield WordsLine()
        with Horizontal(id="middle"):
            with Vertical(id="left"):
                yield Queries()
                yield Sliders()
            with Vertical(id="work"):
                yield Results()
                with Vertical(id="detail"):
                    yield Why()
                    yield Reader()
        yield Measures()
        yield Hints()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "enter" or isinstance(self.focused, Box | Queries) or not self.session.text

    def typed(self) -> bool:
        """Tell the session of any text that it has not seen, ahead of the box's own message."""
        if changed := self._box.value != self._boxed:
            self._boxed = self._box.value
            self.session.type(self._boxed)
        return changed

    def on_input_changed(self) -> None:
        if self.typed():
            self.live.update()

    def show(self) -> None:
        self.typed()
        if shown(self.session.text) != self._boxed:
            self._boxed = shown(self.session.text)
            self._box.value, self._box.cursor_position = self._boxed, 0
        super().show()

    def action_focus_query(self) -> None:
        self.show()
        self.set_focus(self._box)
        self._box.select_all()

    def action_focus_results(self) -> None:
        self.set_focus(self.query_one(Results))

    def action_pane(self, direction: int) -> None:
        panes = [self._box, *(self.query_one(p) for p in (Results, Why, Reader, Queries, Sliders))]
        panes = [pane for pane in panes if pane.region]
        at = panes.index(self.focused) if self.focused in panes else 0
        self.set_focus(panes[(at + direction) % len(panes)])

    def action_enter(self) -> None:
        if not self.session.text and not self.session.finding:
            self.query_one(Queries).step(1)
        self.action_focus_results()

    async def action_open(self) -> None:
        if await self.live.ranked():
            await self.app.push_screen(DocumentScreen())

    async def action_type_value(self) -> None:
        slider = sliders(self.session)[self.query_one(Sliders).cursor]

        def accept(text: str) -> None:
            try:
                value = float(text.replace(",", "."))
            except ValueError:
                raise WorkbenchError(f"{slider.name} must be a number.") from None
            slider.set(value)

        await self.app.push_screen(
            Prompt(slider.name, "Type a value.", f"{slider.value:g}", accept)
        )
