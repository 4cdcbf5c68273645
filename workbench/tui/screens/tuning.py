"""The keys that change the setting, the baseline and the measures."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import ClassVar

from textual.binding import BindingType

from workbench.errors import WorkbenchError
from workbench.evaluation.systems import System
from workbench.progress import Progress
from workbench.project import Project
from workbench.ranking.source import Source
from workbench.session.sliders import sliders
from workbench.tui.base import SessionScreen, key
from workbench.tui.screens.dialogs import Choice, Prompt


class KnobKeys(SessionScreen):
    """The setting."""

    BINDINGS: ClassVar[list[BindingType]] = [
        key("left_square_bracket", "turn(0, -1)", "k1", "Lower k1", True, "[ ]"),
        key("right_square_bracket", "turn(0, 1)", "k1", "Raise k1"),
        key("minus", "turn(1, -1)", "b", "Lower b", True, "- ="),
        key("equals_sign,plus", "turn(1, 1)", "b", "Raise b"),
        key("comma", "turn(2, -1)", "k", "Lower k, the cut-off"),
        key("full_stop", "turn(2, 1)", "k", "Raise k, the cut-off"),
        key("left_curly_bracket", "turn(3, -1)", "Weight", "Lower the first field's weight"),
        key("right_curly_bracket", "turn(3, 1)", "Weight", "Raise the first field's weight"),
        key("r", "next_ranker", "Ranker", "Switch to the next ranker"),
        key("d", "reset", "Defaults", "Reset to the default ranker, k1, b and weights"),
    ]

    def action_turn(self, slider: int, direction: int) -> None:
        if slider >= len(listed := sliders(self.session)):
            raise WorkbenchError("The corpus has one field, so there is nothing to weigh.")
        listed[slider].turn(direction)

    def action_next_ranker(self) -> None:
        setting, rankers = self.session.setting, self.session.source.rankers
        ranker = rankers[(rankers.index(setting.ranker) + 1) % len(rankers)]
        self.session.tune(replace(setting, ranker=ranker))

    def action_reset(self) -> None:
        self.session.tune(self.session.source.default)


class SystemKeys(SessionScreen):
    """Systems and measures."""

    BINDINGS: ClassVar[list[BindingType]] = [
        key("colon", "type_system", "Setting", "Type a setting, or the path of a run file"),
        key("L", "load", "Load", "Load a saved setting"),
        key("S", "save", "Save", "Save the setting to workbench.toml"),
        key("b", "pin", "Baseline", "Pin what is shown as the baseline, or unpin it", True),
        key("B", "type_baseline", "Baseline", "Choose a setting or a run file as the baseline"),
        key("M", "choose_measures", "Measures", "Choose the measures"),
        key("y", "next_lead", "Lead", "Make the next measure the lead one"),
    ]

    async def action_type_system(self) -> None:
        value = f"k1={self.session.setting.k1:g},b={self.session.setting.b:g}"
        await self._ask_system("Rank by", value, self.session.use)

    async def action_type_baseline(self) -> None:
        await self._ask_system("Baseline", "current", self.session.pin)

    async def action_load(self) -> None:
        session = self.session
        own = f"the project's own: {session.saved}", partial(session.tune, session.saved)
        named = [
            (name, partial(self._open, name, session.use)) for name in session.project.settings
        ]
        await self.app.push_screen(Choice("Load a setting", [own, *named]))

    async def action_save(self) -> None:
        session = self.session
        if session.other:
            raise WorkbenchError(f"{session.other.name} is shown, and only a setting can be saved.")

        def save(name: str) -> None:
            session.project = session.project.save_setting(session.setting, session.source, name)
            session.saved = session.saved if name else session.setting
            self.notify(f"Saved {name or session.setting} to {session.project.file}.")

        hint = "Give it a name, or none to make it the project's own setting."
        await self.app.push_screen(Prompt(f"Save {session.setting}", hint, "", save))

    def action_pin(self) -> None:
        self.session.pin(None if self.session.baseline else self.session.system)

    async def action_choose_measures(self) -> None:
        session = self.session

        def choose(names: str) -> None:
            session.choose_measures([names])
            if session.project.file and session.project.file.exists():
                session.project.save_measures(tuple(measure.name for measure in session.measures))

        hint = "Such as P@5 AP nDCG@10 RR R@100 Judged@10 Rprec Bpref ERR@20 RBP P(rel=2)@10"
        names = " ".join(measure.name for measure in session.measures)
        await self.app.push_screen(Prompt("Measures", hint, names, choose))

    def action_next_lead(self) -> None:
        self.session.next_lead()

    async def _ask_system(self, title: str, value: str, use: Callable[[System], None]) -> None:
        hint = "k1=0.9,b=0.4 or tfidf or title=2, a saved setting's name, or a run file's path."
        await self.app.push_screen(Prompt(title, hint, value, lambda text: self._open(text, use)))

    def _open(self, text: str, use: Callable[[System], None]) -> None:
        session = self.session
        if text == "-":
            raise WorkbenchError("Name a file: the app cannot read standard input.")
        setting = session.setting
        project = replace(session.project, ranker=setting.ranker, k1=setting.k1, b=setting.b)

        def job(progress: Progress) -> System:
            def source(variant: Project) -> Source:
                same = variant.language == project.language
                return session.source if same else variant.open_source(progress)

            return project.system(text, source)

        def then(system: System) -> None:
            use(system)
            self.live.update()

        self.live.errands.run(job, then, patient=True)
