"""Make the screenshots in docs/pictures, from a copy of the sample project."""

import asyncio
import os
import re
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from workbench.cli.demo import copy_sample
from workbench.project import Project
from workbench.session.grading import Grading
from workbench.session.session import Session
from workbench.tui.app import WorkbenchApp

PICTURES = Path(__file__).resolve().parent.parent / "docs" / "pictures"
QUERY = [*"sourdough not rising", "enter"]
SCENES = {
    "main": ((144, 36), [*QUERY, *"[[[[-----j"]),
    "small": ((80, 24), [*QUERY, *"b[[[[[[--------"]),
    "heat-map": ((120, 25), [*QUERY, "h"]),
    "sides": ((120, 32), [*QUERY, *"b[[[[--------s"]),
    "judge": ((80, 20), [*"rescue a split custard", "enter", "2", "J"]),
}


async def take(size, keys):
    project = Project.load()
    app = WorkbenchApp(Session(project, Grading(project)))
    async with app.run_test(size=size) as pilot:
        for key in [*keys, None]:
            while app.update_asked or not app.session.jobs.idle:
                await pilot.pause(0.05)
            await (pilot.press(key) if key else pilot.pause(0.3))
        # Without the web font, a picture makes no request of its own.
        return re.sub(r"(?s)@font-face \{.*?\}", "", app.export_screenshot(simplify=True))


if __name__ == "__main__":
    os.environ.pop("NO_COLOR", None)
    for name, scene in SCENES.items():
        with TemporaryDirectory() as folder, chdir(folder):
            os.environ["WORKBENCH_CACHE"] = os.environ["WORKBENCH_STATE"] = folder
            copy_sample(Path())
            (PICTURES / f"{name}.svg").write_text(asyncio.run(take(*scene)), encoding="utf-8")
