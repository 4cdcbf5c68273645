"""The `workbench` command. Each subcommand is a module with `arguments` and `main`."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from workbench import __version__
from workbench.cli import streams
from workbench.errors import WorkbenchError
from workbench.text import printable

COMMANDS = {
    "demo": "copy the sample project and open it",
    "open": "open a corpus in the app",
    "search": "print a query's top results",
    "score": "measure a ranker or a run file against judgments",
    "run": "write a TREC run",
    "index": "build the index ahead of time",
    "convert": "convert judgments between formats",
    "diagnose": "group the failing queries by cause, each with a change to try",
    "tune": "search for the best setting, cross-validated",
    "compare": "compare systems with a baseline",
    "snapshot": "keep today's ranking",
    "history": "measure the kept rankings by today's judgments",
    "judge": "grade the pooled results of systems, most telling first",
    "pregrade": "have a chat model grade the pooled results",
    "agree": "measure agreement between judges",
    "merge": "merge judges' files into one",
    "check": "report what is wrong with the judgments",
    "restore": "put back grades that git or an editor took out of the file",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Exit status: 0 done, 1 a gate or check failed, 2 bad input or usage."""
    return _run(_parse(list(sys.argv[1:] if argv is None else argv)))


def _run(args: argparse.Namespace) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # as the files that it reads, whatever the locale
    status = 0
    try:
        status = args.main(args)
        sys.stdout.flush()
    except KeyboardInterrupt:
        print("workbench: interrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:
        # The reader of a run has had enough. Keep Python from flushing to it again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (WorkbenchError, OSError) as error:
        named = isinstance(error, OSError) and error.filename
        message = f"{error.filename}: {error.strerror}" if named else str(error)  # type: ignore[union-attr]
        print(f"workbench: {printable(message, lines=True)}", file=sys.stderr)
        return 2
    return status


def script() -> int:
    """`main`, for a process of its own."""
    gc.set_threshold(100_000)  # imports and indexing make many objects, and almost no garbage
    # Once numpy is imported, OpenBLAS's threads spin for 2**26 cycles before they sleep. That is a
    # quarter of a short command's work.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
    streams.open_closed_streams()
    streams.outlive_reader("stderr")
    if sys.argv[1:2] != ["run"]:  # a run may be long, and has no status but success to reach
        streams.outlive_reader("stdout")
    args = _parse(sys.argv[1:])
    gc.freeze()  # the modules that the command has imported will never be garbage
    status = _run(args)
    gc.freeze()  # or Python searches every object for garbage on its way out
    return status


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """Without the usage, whose many lines of options would bury the message."""
        self.exit(2, f"{self.prog}: {printable(message)}\nSee `{self.prog} --help`.\n")


def _parse(argv: list[str]) -> argparse.Namespace:
    if not argv or (argv[0].startswith("--") and argv[0] not in ("--help", "--version")):
        argv.insert(0, "open")
    parser = _Parser(
        prog="workbench",
        description="Search, judge, tune and score in the terminal. "
        "Without a command, opens the project in the nearest workbench.toml.",
        epilog="New here? Try: workbench demo",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"workbench {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    # Only the help and the error for an unknown command list them all.
    for name in argv[:1] if argv[0] in COMMANDS else COMMANDS:
        command = commands.add_parser(
            name,
            help=COMMANDS[name],
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        # Only the chosen command is imported, which keeps start-up short.
        if name == argv[0]:
            module = import_module(f"workbench.cli.{name}")
            command.description = module.__doc__
            command.set_defaults(main=module.main)
            module.arguments(command)
    args, extra = parser.parse_known_args(argv)
    if extra:
        message = f"unrecognized arguments: {' '.join(extra)}"
        if "setting" in args and not extra[0].startswith("-"):
            message += ". A setting goes after --setting, and text with spaces in quotes."
        commands.choices.get(argv[0], parser).error(message)
    return args
