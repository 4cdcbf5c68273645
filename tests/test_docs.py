"""Each page's examples run, in order, in a fresh copy of the sample project."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^( *)```(sh|python)\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
OPENS_THE_APP = re.compile(r"workbench *($|#|--(?!help|version)|demo|open|judge)|.* --settle")


def examples(page):
    for indent, kind, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        code = re.sub(f"(?m)^{indent}", "", text)
        if kind == "python":
            yield kind, code
            continue
        for line in code.replace("\\\n", " ").splitlines():
            if re.match(r"workbench( |$)", line) and not OPENS_THE_APP.match(line):
                yield kind, line


PAGES = [p for p in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))] if any(examples(p))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, monkeypatch):
    for name in "sample_corpus", "judgments":
        shutil.copytree(ROOT / name, name)
    shutil.copy(ROOT / "workbench.toml", ".")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    namespace = {}
    for kind, code in examples(page):
        if kind == "python":
            exec(compile(code, page.name, "exec"), namespace)
        else:
            command = ["bash", "-o", "pipefail", "-c", code]
            result = subprocess.run(command, input="", capture_output=True, text=True, timeout=300)
            assert result.returncode == 0, f"{code}\n{result.stderr}"
