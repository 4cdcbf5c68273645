"""Driving the app inside the test's process, and the corpora that it is driven on."""

import json
import time
import tomllib
from contextlib import asynccontextmanager
from pathlib import Path

from textual.events import Key
from textual.keys import _character_to_key

from workbench.errors import WorkbenchError
from workbench.project import Project
from workbench.session.grading import Grading
from workbench.session.session import Session
from workbench.tui.app import WorkbenchApp

FILE = Path("judgments/c.toml")
# For `cat`, d000 ranks first, d001 second, and so on.
CATS = {f"d{n:03}": "cat " + "filler " * n for n in range(200)}


def write_corpus(documents):
    records = (
        {"id": doc_id, **({"text": body} if isinstance(body, str) else body)}
        for doc_id, body in documents.items()
    )
    Path("c.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))


def saved(path=FILE):
    """Grades by query text, read without the product's own reader."""
    queries = tomllib.loads(path.read_text("utf-8")).get("queries", {}) if path.exists() else {}
    return {query["text"]: query["grades"] for query in queries.values() if query.get("grades")}


class User:
    expected_failures = WorkbenchError, OSError

    def __init__(self, pilot):
        self.pilot, self.app, self.session = pilot, pilot.app, pilot.app.session

    def type(self, *bursts):
        """Types each string at once, as a fast typist would. `<enter>` is one key."""
        for burst in bursts:
            named = len(burst) > 2 and burst[0] + burst[-1] == "<>"
            for name, character in [(burst[1:-1], None)] if named else map(_key, burst):
                self.app.post_message(Key(name, character))

    async def keys(self, *bursts):
        self.type(*bursts)
        await self.until(lambda: True)

    async def until(self, ready, idle=True):
        deadline, calm = time.monotonic() + 15, 0
        while calm < 2:
            await self.pilot.pause(0.001)
            calm = calm + 1 if (self.idle or not idle) and ready() else 0
            assert not self.app._exception
            assert time.monotonic() < deadline, self.screen

        for job in self.session.jobs.failed:
            if not isinstance(job.exception, self.expected_failures):
                raise job.exception

    @property
    def idle(self):
        app = self.app
        return self.session.jobs.idle and not (
            app.handling_key or app.update_asked or app.message_queue_size
        )

    async def sees(self, text, idle=True):
        await self.until(lambda: text in self.screen, idle)

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    def line(self, start):
        """The words that follow `start` on its line."""
        return self.screen.partition(start)[2].partition("\n")[0].split()


def _key(character):
    return "space" if character == " " else _character_to_key(character), character


@asynccontextmanager
async def opened(documents=None, size=(100, 30), **options):
    if documents:
        write_corpus(documents)
        options["corpus"] = "c.jsonl"
    project = Project.load(**options)
    app = WorkbenchApp(Session(project, Grading(project)))
    async with app.run_test(size=size, notifications=True, tooltips=True) as pilot:
        user = User(pilot)
        await user.keys()
        yield user
    assert app.session.grading.close() == ""
