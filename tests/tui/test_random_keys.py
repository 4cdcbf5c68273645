"""Random keys, clicks and resizes. WORKBENCH_SEEDS makes the drill longer."""

import os
import random
import tomllib
from pathlib import Path

import pytest
from textual.command import CommandPalette
from textual.events import Paste

from tests.tui.driving import FILE, opened
from workbench.tui.screens.dialogs import Prompt
from workbench.tui.screens.grading import GradeKeys
from workbench.tui.screens.judge import JudgeScreen
from workbench.tui.screens.main import MainScreen
from workbench.tui.widgets.box import Box

SEEDS, EVENTS = int(os.environ.get("WORKBENCH_SEEDS", 2)) // 10 + 1, 400
WORDS = [
    *["cat", "cats", "dog", "the", "[/", "[red]x", "[/b]", "\x1b]0;x\x07", "\r\n", "\t", "\0"],
    *["東京都の天気予報", "हिन्दी", "cafe\u0301", "👩‍🍳", "\u202eabc", "\u2028", "=1+1", '"', "\\"],
    "long" * 90,
]
KEYS = [
    *"0123" * 6,
    *"9 xuuUcnnpjjjkgGafletDo[]-=,.{}rd:LSbBMyhswmvJJC?*///",
    *["<enter>", "<escape>"] * 7,
    *[
        "<up>",
        "<down>",
        "<left>",
        "<right>",
        "<tab>",
        "<tab>",
        "<shift+tab>",
        "<pagedown>",
        "<pageup>",
        "<backspace>",
    ],
    *["<home>", "<end>", "<f1>", "<ctrl+p>"],
]


class Model:
    """Grades by query and document, and the states to go back and forth to."""

    def __init__(self):
        self.grades, self.past, self.future = {}, [], []

    def step(self, grades):
        self.past.append(self.grades)
        self.grades, self.future = grades, []

    def give(self, pair, grade):
        if grade is not None or pair in self.grades:
            self.step({p: g for p, g in {**self.grades, pair: grade}.items() if g is not None})

    def move(self, source, target):
        if source:
            target.append(self.grades)
            self.grades = source.pop()

    def press(self, key, screen, session):
        if not isinstance(screen, GradeKeys) or isinstance(screen.focused, Box):
            return
        blind = isinstance(screen, JudgeScreen)
        pair = screen._pair if blind else session.selected and (session.query.id, session.selected)
        if pair and key in tuple("0123"):
            self.give(pair, int(key))
        elif pair and key == " " and not (blind and self.grades.get(pair)):
            self.give(pair, None if self.grades.get(pair) else 1)
        elif pair and key == "x" and not blind:
            self.give(pair, None)
        elif key == "u" and not (blind and (not screen._history or screen._history[-1][1])):
            self.move(self.past, self.future)
        elif key == "U" and not blind:
            self.move(self.future, self.past)
        elif key == "D" and isinstance(screen, MainScreen) and session.query.id in stored():
            self.step({p: g for p, g in self.grades.items() if p[0] != session.query.id})


def stored():
    return tomllib.loads(FILE.read_text("utf-8")).get("queries", {}) if FILE.exists() else {}


@pytest.mark.parametrize("seed", range(SEEDS))
async def test_the_file_matches_a_model_of_what_was_graded(seed, monkeypatch):
    chance, model = random.Random(seed), Model()
    monkeypatch.setenv("NO_COLOR", "1") if seed % 3 == 1 else monkeypatch.delenv("NO_COLOR", False)
    monkeypatch.setenv("HOME", str(Path.cwd()))

    def text(most):
        return " ".join(chance.choices(WORDS, k=chance.randint(0, most)))

    documents = {f"{text(2)}#{n}": {"title": text(4), "text": text(60)} for n in range(40)}
    async with opened(documents) as user:
        app, session = user.app, user.session
        for event in range(EVENTS):
            if event % 50 == 0:  # left alone, it can wander where there is nothing to grade
                while len(app.screen_stack) > 1:
                    await user.keys("<escape>")
                await user.keys("<escape>", f"/{chance.choice(['cat', 'dog', '天気'])}", "<enter>")
            screen, roll, key = app.screen, chance.random(), chance.choice(KEYS)
            if isinstance(screen, CommandPalette):
                await user.keys(chance.choice(["[/", "a", "<escape>", "<escape>"]))
            elif roll < 0.04:
                await user.pilot.resize_terminal(chance.randint(40, 170), chance.randint(10, 50))
            elif roll < 0.12:
                # The last line is left out: a click on a hint presses its key, and one is Quit.
                at = chance.randrange(app.size.width), chance.randrange(app.size.height - 1)
                await user.pilot.click(offset=at, times=chance.choice([1, 1, 2]))
            elif roll < 0.4 and isinstance(screen.focused, Box):
                app.post_message(Paste(text(2) + " "))
            elif roll < 0.6 and isinstance(screen.focused, Box):
                await user.keys("<enter>")
            else:
                model.press(key, screen, session)
                await user.keys(key)
            await user.keys()
            if isinstance(screen, Prompt) and len(session.grading._done) > len(model.past):
                model.step(model.grades)  # a note or an edit: a step to undo, with the same grades
            on_disk = {
                (q, d): g for q, t in stored().items() for d, g in t.get("grades", {}).items()
            }
            assert on_disk == model.grades, key
    assert len(model.past + model.future) > 5
