"""The options that mean the same in every command, and what they open."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from pathlib import Path

from workbench.bm25 import FORMULAS
from workbench.cli.output import progress, warn
from workbench.errors import WorkbenchError
from workbench.evaluation.systems import System
from workbench.project import Project
from workbench.ranking.embedded import Embedded
from workbench.ranking.source import Source

_PROJECT = ("corpus", "id_field", "encoding", "language", "judgments", "queries", "grade_column")
_SETTING = ("setting", "ranker", "k1", "b", "judge")
_OPENSEARCH = ("template", "search_type", "window", "ca_file")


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
    group.add_argument("--language", help="a Snowball name, or none (default: english)")
    group.add_argument("--encoding", help="of the input files (default: utf-8)")
    remote = parser.add_argument_group("OpenSearch")
    remote.add_argument("--template", type=_absolute, metavar="FILE", help="a JSON query template")
    remote.add_argument("--search-type", metavar="TYPE", help="such as dfs_query_then_fetch")
    remote.add_argument("--window", type=positive, metavar="N", help="candidates fetched a query")
    remote.add_argument("--ca-file", type=_absolute, metavar="FILE", help="certificates to trust")


def add_judgments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("judgments (default: from workbench.toml)")
    group.add_argument("--judgments", metavar="FILE", help="TOML, TREC qrels, TSV, CSV or JSON")
    group.add_argument("--queries", metavar="FILE", help="JSONL, TSV, CSV, lines or TREC topics")
    group.add_argument("--grade-column", metavar="NAME", help="where a table has several")


def add_setting(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("ranking (default: from workbench.toml)")
    group.add_argument("--setting", metavar="NAME", help="start from one named in workbench.toml")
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
    return Project.load(
        folder,
        **{key: given.get(key) for key in (*_PROJECT, *_SETTING)},
        fields=dict(given.get("field", ())) or None,
        opensearch={key: given[key] for key in _OPENSEARCH if key in given},
    )


def open_source(project: Project) -> Source:
    built = False  # only a build reports progress

    def building(done: float) -> None:
        nonlocal built
        built = True
        report(done)

    with progress("Indexing") as report:
        source = project.open_source(building)
    if built:
        warn_skipped(source)
    return source


def warn_skipped(source: Source) -> None:
    if isinstance(source, Embedded) and (skipped := source.index.skipped):
        warn(f"Files passed over: {', '.join(f'{n:,} {why}' for why, n in skipped.items())}.")


def open_systems(
    project: Project, names: Sequence[str], source: Source | None = None
) -> list[System]:
    """Systems in the same language share a source, which is opened only if one needs it."""
    if names.count("-") > 1:
        raise WorkbenchError("standard input can hold only one run.")
    sources = {project.language: source} if source else {}

    def opened(variant: Project) -> Source:
        if variant.language not in sources:
            sources[variant.language] = open_source(variant)
        return sources[variant.language]

    return [project.system(name, opened) for name in names]


def _weighted(text: str) -> tuple[str, float]:
    name, equals, weight = text.rpartition("=")
    try:
        return (name, float(weight)) if equals else (text, 1.0)
    except ValueError:
        raise ArgumentTypeError(f"write NAME or NAME=WEIGHT, not {text!r}") from None


def _absolute(text: str) -> Path:
    return Path(text).absolute()
