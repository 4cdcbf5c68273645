"""Most of a command's time on a small project goes to imports, so each must be needed."""

import subprocess
import sys
from pathlib import Path

import pytest

from workbench.cli.demo import copy_sample

LIBRARIES = [
    "filelock",
    "markdown_it",
    "pandas",
    "pyarrow",
    "rapidfuzz",
    "selectolax",
    "sqlite3",
    "subprocess",
    "textual",
    "tomlrt",
    "torch",
    "urllib3",
]
OWN_MODULES = [
    "diagnosis",
    "evaluation.snapshots",
    "formats.containers",
    "formats.corpus_reading",
    "formats.imported",
    "formats.queries",
    "formats.records",
    "formats.roles",
    "formats.runs",
    "index.build",
    "index.columns",
    "index.positions",
    "judgments.store",
    "models",
    "opensearch",
    "ranking.chunks",
    "ranking.fused",
    "remote",
    "session",
]
UNUSED = {*LIBRARIES, *(f"workbench.{name}" for name in OWN_MODULES)}


@pytest.mark.parametrize(
    ("command", "also_unused"),
    [
        (
            ["score"],
            {"regex", "rich", "scipy", "workbench.ranking.explanation", "workbench.tuning"},
        ),
        (["search", "cast iron?"], {"scipy", "workbench.evaluation.experiment"}),
        (["compare", "k1=1.2", "k1=2"], {"regex", "workbench.ranking.explanation"}),
        (["tune"], {"regex"}),
    ],
)
def test_a_command_on_the_sample_imports_only_what_it_needs(cli, command, also_unused):
    copy_sample(Path())
    cli("index")
    code = "import sys, workbench.cli as c; assert not c.main(); print(*sys.modules)"
    result = subprocess.run([sys.executable, "-c", code, *command], capture_output=True, text=True)
    modules = set(result.stdout.split())
    assert "numpy" in modules
    assert not modules & (UNUSED | also_unused)
