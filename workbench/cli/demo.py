"""Copy the sample project to a folder, or use the copy that is there, and open it."""

import shutil
from argparse import ArgumentParser, Namespace
from pathlib import Path

import workbench
from workbench.cli.open import open_session, show
from workbench.errors import WorkbenchError
from workbench.project import Project
from workbench.project.config import NAME

# workbench.toml comes last: once it is there, the copy is whole.
_PARTS = ("sample_corpus", "judgments/sample.toml", NAME)


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", nargs="?", type=Path, default="workbench-demo")


def main(args: Namespace) -> int:
    copy_sample(args.folder)
    session = open_session(Project.load(args.folder))
    session.query_list.go(0)
    return show(session, tips=True)


def copy_sample(folder: Path) -> None:
    """Never overwrites a file."""
    if (folder / NAME).exists():
        return
    if folder.exists() and not folder.is_dir():
        raise WorkbenchError("is a file. Name a folder for the sample project.", folder)
    beside = Path(workbench.__file__).parent.parent
    sample = beside if (beside / NAME).exists() else beside / "workbench_sample"
    for part in _PARTS:
        for source in sorted([sample / part, *(sample / part).rglob("*")]):
            target = folder / source.relative_to(sample)
            if source.is_file() and not target.exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, target)
