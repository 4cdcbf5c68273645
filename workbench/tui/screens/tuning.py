"""The keys that change the setting, the baseline and the measures."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import ClassVar

from textual.binding import BindingType

from workbench.bench.knobs import knobs
from workbench.errors import WorkbenchError
from workbench.evaluation.pool import Progress
from workbench.evaluation.systems import System
from workbench.project import Project
from workbench.ranking.source import Source
from workbench.tui.base import BenchScreen, key
from workbench.tui.screens.dialogs import Choice, Prompt


class KnobKeys(BenchScreen):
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

    def action_turn(self, knob: int, direction: int) -> None:
        if knob >= len(listed := knobs(self.bench)):
            raise WorkbenchError("The corpus has one field, so there is nothing to weigh.")
        listed[knob].turn(direction)

    def action_next_ranker(self) -> None:
        setting, rankers = self.bench.setting, self.bench.source.rankers
        ranker = rankers[(rankers.index(setting.ranker) + 1) % len(rankers)]
        self.bench.tune(replace(setting, ranker=ranker))

    def action_reset(self) -> None:
        self.bench.tune(self.bench.source.default)


class SystemKeys(BenchScreen):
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
        value = f"k1={self.bench.setting.k1:g},b={self.bench.setting.b:g}"
        await self._ask_system("Rank by", value, self.bench.use)

    async def action_type_baseline(self) -> None:
        await self._ask_system("Baseline", "current", self.bench.pin)

    async def action_load(self) -> None:
        bench = self.bench
        own = f"the project's own: {bench.saved}", partial(bench.tune, bench.saved)
        named = [(name, partial(self._open, name, bench.use)) for name in bench.project.settings]
        await self.app.push_screen(Choice("Load a setting", [own, *named]))

    async def action_save(self) -> None:
        bench = self.bench
        if bench.other:
            raise WorkbenchError(f"{bench.other.name} is shown, and only a setting can be saved.")

        def save(name: str) -> None:
            bench.project = bench.project.save_setting(bench.setting, bench.source, name)
            bench.saved = bench.saved if name else bench.setting
            self.notify(f"Saved {name or bench.setting} to {bench.project.file}.")

        hint = "Give it a name, or none to make it the project's own setting."
        await self.app.push_screen(Prompt(f"Save {bench.setting}", hint, "", save))

    def action_pin(self) -> None:
        self.bench.pin(None if self.bench.baseline else self.bench.system)

    async def action_choose_measures(self) -> None:
        bench = self.bench

        def choose(names: str) -> None:
            bench.choose_measures([names])
            if bench.project.file and bench.project.file.exists():
                bench.project.save_measures(tuple(measure.name for measure in bench.measures))

        hint = "Such as P@5 AP nDCG@10 RR R@100 Judged@10 Rprec Bpref ERR@20 RBP P(rel=2)@10"
        names = " ".join(measure.name for measure in bench.measures)
        await self.app.push_screen(Prompt("Measures", hint, names, choose))

    def action_next_lead(self) -> None:
        self.bench.next_lead()

    async def _ask_system(self, title: str, value: str, use: Callable[[System], None]) -> None:
        hint = "k1=0.9,b=0.4 or tfidf or title=2, a saved setting's name, or a run file's path."
        await self.app.push_screen(Prompt(title, hint, value, lambda text: self._open(text, use)))

    def _open(self, text: str, use: Callable[[System], None]) -> None:
        bench = self.bench
        if text == "-":
            raise WorkbenchError("Name a file: the app cannot read standard input.")
        setting = bench.setting
        project = replace(bench.project, ranker=setting.ranker, k1=setting.k1, b=setting.b)

        def job(progress: Progress) -> System:
            def source(variant: Project) -> Source:
                same = variant.language == project.language
                return bench.source if same else variant.open_source(progress)

            return project.system(text, source)

        def then(system: System) -> None:
            use(system)
            self.live.update()

        self.live.errands.run(job, then, patient=True)
