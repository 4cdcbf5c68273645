"""The options that mean the same in every command, and what they open."""

import textwrap
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from pathlib import Path

from workbench.bm25 import FORMULAS
from workbench.cli.output import progress, warn
from workbench.cli.reading import add_files, add_roles
from workbench.errors import WorkbenchError
from workbench.evaluation.systems.setting import SettingSystem
from workbench.evaluation.systems.system import System
from workbench.formats.options import NAMES as READ_OPTIONS
from workbench.project import Project
from workbench.ranking.engine import Engine
from workbench.settings.parameters import PARAMETERS

_PROJECT = ("corpus", "id_field", "source_field", "language", "show")
_JUDGMENTS = ("judgments", "model_judgments", "queries")
_SETTING = ("setting", "template", "ranker", "k1", "b", "judge", "endpoint")
_OPENSEARCH = ("search_type", "window", "ca_file")


def add_corpus(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("corpus (default: from workbench.toml)")
    group.add_argument("--corpus", help="a folder, a file of records, or an OpenSearch index's URL")
    group.add_argument(
        "--field",
        action="append",
        type=_weighted,
        metavar="NAME[=WEIGHT]",
        help="a field to search, in place of the usual ones; repeatable",
    )
    group.add_argument("--id-field", metavar="NAME", help="the field that holds a document's id")
    group.add_argument(
        "--source-field", metavar="NAME", help="in a corpus of chunks, the field with the document"
    )
    group.add_argument("--language", help="a Snowball name, or none (default: english)")
    group.add_argument(
        "--extensions", action="append", metavar="py,js", help="more text files to read in a folder"
    )
    group.add_argument(
        "--duplicates", choices=["first"], help="which to keep of documents that share an id"
    )
    group.add_argument(
        "--show", action="append", metavar="FIELD", help="a field to show beside each result"
    )
    add_files(parser)
    models = parser.add_argument_group("models")
    models.add_argument(
        "--endpoint", metavar="URL", help="an OpenAI-compatible server (default: OPENAI_BASE_URL)"
    )
    remote = parser.add_argument_group("OpenSearch")
    remote.add_argument("--template", type=_absolute, metavar="FILE", help="a JSON query template")
    remote.add_argument("--search-type", metavar="TYPE", help="such as dfs_query_then_fetch")
    remote.add_argument("--window", type=positive, metavar="N", help="candidates fetched a query")
    remote.add_argument("--ca-file", type=_absolute, metavar="FILE", help="certificates to trust")


def add_judgments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("judgments (default: from workbench.toml)")
    group.add_argument("--judgments", metavar="FILE", help="TOML, TREC qrels, TSV, CSV or JSON")
    group.add_argument(
        "--model-judgments", metavar="FILE", help="a model's grades, which help to estimate"
    )
    group.add_argument("--queries", metavar="FILE", help="JSONL, TSV, CSV, lines or TREC topics")
    add_roles(parser)


def add_setting(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("ranking (default: from workbench.toml)", _parameters_help())
    group.add_argument(
        "--setting", help="a name from workbench.toml, changes such as k1=0.9,title=2, or both"
    )
    group.add_argument("--ranker", help=f"{', '.join(FORMULAS)} (default: bm25)")
    group.add_argument("--k1", type=float, help="how slowly repeats saturate (default: 1.2)")
    group.add_argument("--b", type=float, help="how much length counts, 0 to 1 (default: 0.75)")


def add_format(parser: ArgumentParser, *others: str) -> None:
    parser.add_argument("--format", choices=["table", "json", "tsv", *others], default="table")


def positive(text: str) -> int:
    if not (text.isascii() and text.isdigit() and 0 < int(text) <= 10**9):
        raise ArgumentTypeError(f"must be a whole number from 1 to 1,000,000,000, not {text!r}")
    return int(text)


def load_project(args: Namespace, folder: Path = Path()) -> Project:
    given = {key: value for key, value in vars(args).items() if value is not None}
    project = Project.load(
        folder,
        **{key: given.get(key) for key in (*_PROJECT, *_JUDGMENTS, *_SETTING, *READ_OPTIONS)},
        fields=dict(given.get("field", ())) or None,
        opensearch={key: given[key] for key in _OPENSEARCH if key in given},
    )
    project.access.notice = warn
    project.access.status = warn
    project.notes.listener = warn
    return project


def to_repeat(args: Namespace) -> list[str]:
    """The options that another command needs in order to open the same files and systems."""
    words = []
    for name in (*_PROJECT, *_JUDGMENTS, *READ_OPTIONS, *_SETTING, *_OPENSEARCH, "field"):
        given = vars(args).get(name)
        for value in given if isinstance(given, list) else [given]:
            if name == "field" and value:
                field, weight = value
                value = field if weight == 1 else f"{field}={weight:.15g}"
            if value is not None and "://" not in str(value):  # a URL may hold a password
                words += [f"--{name.replace('_', '-')}", str(value)]
    return words


def open_engine(project: Project) -> Engine:
    built = False  # only a build reports progress

    def building(done: float) -> None:
        nonlocal built
        built = True
        report(done)

    with progress("Indexing") as report:
        engine = project.engine(building)
    if built:
        for note in project.corpus_notes():
            project.notes.tell(note)
    return engine


def open_current(project: Project) -> SettingSystem:
    """The project's own setting after the options, with its ranker built."""
    open_engine(project)
    system = project.current()
    _prepare(system)
    return system


def open_chosen(project: Project, args: Namespace) -> System:
    """What --setting names. A function is measured as `compare` does it, chunk by chunk."""
    if args.setting and project.function_named(args.setting):
        return project.system(args.setting)
    return open_current(project)


def open_systems(project: Project, names: Sequence[str]) -> list[System]:
    """The corpus is opened only if one of the systems needs it."""
    if names.count("-") > 1:
        raise WorkbenchError("standard input can hold only one run.")
    for name in names:
        if not (project.is_run(name) or project.function_named(name)):
            project.settings.layers(name)  # a slip is refused before any slow work
            open_engine(project)
    systems = [project.system(name) for name in names]
    for system in systems:
        if system.tunable:
            _prepare(system.tunable)
    return systems


def _prepare(system: SettingSystem) -> None:
    # An embedder reports only if there is new text, and its first batch may be long in coming.
    shown = progress("Embedding", delay=0) if system.setting.embedder else progress("Preparing")
    with shown as report:
        system.ranker(report)


def _parameters_help() -> str:
    lines = ["--setting takes these parameters. Any other name is a field, with its weight."]
    for parameter in PARAMETERS.values():
        name = f"{parameter.name}.NAME" if parameter.per else parameter.name
        lines.append(textwrap.fill(f"  {name:<16}{parameter.help}", 76, subsequent_indent=" " * 18))
    return "\n".join(lines).replace("%", "%%")


def _weighted(text: str) -> tuple[str, float]:
    name, equals, weight = text.rpartition("=")
    try:
        return (name, float(weight)) if equals else (text, 1.0)
    except ValueError:
        raise ArgumentTypeError(f"write NAME or NAME=WEIGHT, not {text!r}") from None


def _absolute(text: str) -> Path:
    return Path(text).absolute()
