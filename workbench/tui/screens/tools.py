"""The keys that open the other screens, which are imported only when they are asked for."""

from typing import ClassVar

from textual.binding import BindingType

from workbench.errors import WorkbenchError
from workbench.tui.base import SessionScreen, key


class ToolKeys(SessionScreen):
    """Looking closer."""

    BINDINGS: ClassVar[list[BindingType]] = [
        key("h", "heat_map", "Heat map", "Heat map of k1 by b", True),
        key("s", "side_by_side", "Sides", "The baseline's ranking and this one, side by side"),
        key("w", "why_above", "Why above", "Why is this result above or below another?"),
        key("m", "why_missing", "Missing", "Why is a document missing?"),
        key("v", "curves", "Curves", "Precision-recall and gain curves"),
        key("J", "judge", "Judge", "Judge blind, starting with the grades that matter most", True),
        key("C", "check", "Check", "Check for documents that are gone, changed or renamed"),
    ]

    async def action_heat_map(self) -> None:
        from workbench.tui.screens.heatmap import HeatMapScreen

        self._need_grades()
        if self.session.other or not self.session.setting.formula.tunable:
            raise WorkbenchError(f"{self.session.system.name} has no k1 or b to map.")
        await self.app.push_screen(HeatMapScreen())

    async def action_side_by_side(self) -> None:
        from workbench.tui.screens.sides import SidesScreen

        await self.app.push_screen(SidesScreen())

    async def action_why_above(self) -> None:
        from workbench.tui.screens.above import AboveScreen

        if not await self.live.ranked() or len(self.session.rows) < 2:
            raise WorkbenchError("That takes two results.")
        await self.app.push_screen(AboveScreen())

    async def action_why_missing(self) -> None:
        from workbench.tui.screens.missing import MissingScreen

        await self.live.ranked()
        if not self.session.view.words:
            raise WorkbenchError("Type or choose a query first.")
        await self.app.push_screen(MissingScreen())

    async def action_curves(self) -> None:
        from workbench.tui.screens.curves import CurvesScreen

        self._need_grades()
        await self.app.push_screen(CurvesScreen())

    async def action_judge(self) -> None:
        from workbench.tui.screens.judge import JudgeScreen

        session = self.session
        if not session.grading.listing.by_id:
            raise WorkbenchError("There are no queries yet. Grade a result, or give --queries.")
        systems = [session.baseline, session.system] if session.baseline else [session.system]
        await self.app.push_screen(JudgeScreen(list(dict.fromkeys(systems))))

    async def action_check(self) -> None:
        from workbench.tui.screens.check import CheckScreen

        await self.app.push_screen(CheckScreen())

    def _need_grades(self) -> None:
        if not self.session.grading.listing.judged:
            raise WorkbenchError("That needs some grades first.")
