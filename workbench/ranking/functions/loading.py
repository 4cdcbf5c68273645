"""Running the user's Python file, and finding a function in it."""

import sys
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from workbench.errors import WorkbenchError, unknown
from workbench.ranking.functions.thread import FunctionThread
from workbench.settings.sources import as_function
from workbench.threads import OncePerKey

# A file may load a model or lock a database, so like a module it runs once, until it is edited.
_files = OncePerKey[tuple[ModuleType, FunctionThread]]()


def load_function(path: Path, name: str) -> tuple[Callable[[str], Any], FunctionThread]:
    """The function, and the thread that its file ran on. `name` may be `retriever.invoke`."""
    try:
        source = path.read_bytes()
    except OSError as error:
        raise WorkbenchError(f"cannot be read: {error.strerror}. Check the path.", path) from None
    module, thread = _files.get((path, source), partial(_started, path, source))
    found: Any = module
    for part in name.split("."):
        if not hasattr(found, part):
            own = (key for key in dir(found) if not key.startswith("_"))
            functions = [key for key in own if callable(getattr(found, key, None))]
            raise WorkbenchError(unknown("function", part, functions), path)
        found = getattr(found, part)
    function = as_function(found)
    if function is None:
        raise WorkbenchError(f"{name} is no function. It must take a query's text.", path)
    return function, thread


def described(error: BaseException, filename: str) -> str:
    """An exception in one line, with the last place that it passed in the user's file."""
    text = f"{type(error).__name__}: {error}".removesuffix(": ")
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == filename]
    return f"{text} ({Path(filename).name}, line {lines[-1]})" if lines else text


def _started(path: Path, source: bytes) -> tuple[ModuleType, FunctionThread]:
    thread = FunctionThread()
    return thread.call(partial(_run, path, source)), thread


def _run(path: Path, source: bytes) -> ModuleType:
    # A name of its own keeps a file called `search.py` or `random.py` from replacing a module.
    module = ModuleType(f"_workbench_function_{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # dataclasses and pydantic look their module up
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # it may import its neighbours, as a script does
    try:
        # An import would leave bytecode beside the file, and could miss an edit because of it.
        exec(compile(source, str(path), "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        raise WorkbenchError(f"running it raised {described(error, str(path))}", path) from error
    return module
