"""Random keys, clicks and resizes. WORKBENCH_SEEDS makes the drill longer."""

import os
import random
import tomllib
from pathlib import Path

import pytest
from textual.events import Paste

from tests.tui.driving import FILE, opened, saved
from workbench.tui.actions import general
from workbench.tui.screens.dialogs import Choice, InputDialog
from workbench.tui.screens.judge import JudgeScreen
from workbench.tui.screens.main import MainScreen
from workbench.tui.screens.marking import MarkingScreen
from workbench.tui.widgets.box import Box

SEEDS, EVENTS = int(os.environ.get("WORKBENCH_SEEDS", 2)) // 10 + 1, 400
WORDS = [
    *["cat", "cats", "dog", "the", "[/", "[red]x", "[/b]", "\x1b]0;x\x07", "\r\n", "\t", "\0"],
    *["東京都の天気予報", "हिन्दी", "cafe\u0301", "👩‍🍳", "\u202eabc", "\u2028", "=1+1", '"', "\\"],
    "long" * 90,
]
_SKIPPED = general.quit_app, general.save_screenshot


def offered_keys(app):
    """The keys that do something now, from the table, in the form that `User.keys` takes."""
    taken = {}
    for _, action, _ in app.offers(app.screen):
        for key in action.keys.split():
            taken.setdefault(key, action)
    usable = [key for key, action in taken.items() if action.run not in _SKIPPED]
    return [key if len(key) == 1 else " " if key == "space" else f"<{key}>" for key in usable]


def random_key(chance, app):
    common = [*"0123jk", "<enter>", "<escape>", "<backspace>"]
    return chance.choice(common if chance.random() < 0.35 else offered_keys(app))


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
        if isinstance(screen, MarkingScreen) and key in tuple("0123"):
            self.give((screen._query.id, screen.marking.stretch.id), int(key))
        blind = isinstance(screen, JudgeScreen)
        if not (blind or "Grading" in screen.KEYS) or isinstance(screen.focused, Box):
            return
        if blind:
            pair = screen.judging.question and tuple(screen.judging.question.pair)
        else:
            pair = session.selected and (session.query.id, session.selected)
        answers = screen.judging.answers if blind else []
        if pair and key in tuple("0123"):
            self.give(pair, int(key))
        elif pair and key == " ":
            self.give(pair, None if self.grades.get(pair) and not blind else 1)
        elif pair and key == "x" and not blind:
            self.give(pair, None)
        elif key == "u" and not (blind and (not answers or answers[-1].skipped)):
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
            screen, roll, key = app.screen, chance.random(), random_key(chance, app)
            if isinstance(screen, Choice) and screen.query(Box):
                # The palette could run any action, behind the model's back.
                await user.keys(chance.choice(["[/", "a", "<escape>", "<escape>"]))
            elif roll < 0.04:
                await user.pilot.resize_terminal(chance.randint(40, 170), chance.randint(10, 50))
            elif roll < 0.12:
                # The last lines are left out, since a click on a hint or a grade presses its key.
                at = chance.randrange(app.size.width), chance.randrange(app.size.height - 2)
                await user.pilot.click(offset=at, times=chance.choice([1, 1, 2]))
            elif roll < 0.4 and isinstance(screen.focused, Box):
                app.post_message(Paste(text(2) + " "))
            elif roll < 0.6 and isinstance(screen.focused, Box):
                await user.keys("<enter>")
            else:
                model.press(key, screen, session)
                await user.keys(key)
            await user.keys()
            if isinstance(screen, InputDialog) and len(session.grading._done) > len(model.past):
                model.step(model.grades)  # a note or an edit: a step to undo, with the same grades
            on_disk = {
                (q, d): g for q, t in stored().items() for d, g in t.get("grades", {}).items()
            }
            assert on_disk == model.grades, key
    assert len(model.past + model.future) > 5


def state(user):
    session, screen = user.session, user.app.screen
    systems = [system.name for system in session.systems]
    text = screen.focused.value if isinstance(screen.focused, Box) else type(screen.focused)
    stack = [type(screen) for screen in user.app.screen_stack]
    return stack, text, session.text, session.selected, systems, session.measures, saved()


@pytest.mark.parametrize("seed", range(SEEDS))
async def test_a_burst_of_keys_does_what_the_same_keys_do_slowly(seed, tmp_path, monkeypatch):
    """Each key of the main screen starts a burst, so every screen in the table gets one."""
    chance = random.Random(seed)
    words = ["cat", "dog", "owl", "emu", "filler"]
    documents = {
        f"d{n}": {"title": chance.choice(words), "text": " ".join(chance.choices(words, k=n + 1))}
        for n in range(12)
    }
    start = ["cat", "<enter>", "30", "/dog", "<enter>", "12"]
    bursts, states = [], []

    for folder in "slow", "fast":
        (tmp_path / folder).mkdir()
    monkeypatch.chdir(tmp_path / "slow")
    async with opened(documents) as user:
        await user.keys(*start)

        async def press(key):
            bursts[-1].append(key)
            await user.keys(key)

        for first in offered_keys(user.app):
            bursts.append([])
            while len(user.app.screen_stack) > 1:
                await press("<escape>")
            for key in "<escape>", "n", first:
                await press(key)
            for _ in range(6 if len(user.app.screen_stack) > 1 else 1):
                await press(random_key(chance, user.app))
            states.append(state(user))

    monkeypatch.chdir(tmp_path / "fast")
    async with opened(documents) as user:
        await user.keys(*start)
        for burst, expected in zip(bursts, states, strict=True):
            await user.keys(*burst)
            assert state(user) == expected, burst
