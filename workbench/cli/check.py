"""Report what is wrong with the judgments. The exit status is 1 if a check fails.

It looks for graded documents that are gone, renamed or changed, for queries without
text or grades, and for too few grades among the current setting's top results.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

from workbench.cli import options
from workbench.cli.output import print_json, print_rows, warn
from workbench.errors import WorkbenchError
from workbench.evaluation.audit import Audit, audit, moves
from workbench.evaluation.measures import parse_measures
from workbench.evaluation.systems import SettingSystem
from workbench.judgments.model import Judgments
from workbench.text import count

_COVERAGE = "Judged@10"
_COLUMNS = ("query_id", "doc_id", "new_id", _COVERAGE)
_SHOWN = 5


@dataclass(frozen=True)
class _Check:
    name: str
    meaning: str
    found: list[dict[str, str | float]]
    fails: bool = True  # if anything is found


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--min-judged", metavar="X", type=float, default=0.5, help="least mean Judged@10 (0.5)")
    add("--move-renamed", action="store_true", help="give grades to renamed documents' new ids")
    options.add_format(parser)
    options.add_corpus(parser)
    options.add_judgments(parser)
    options.add_setting(parser)


def main(args: argparse.Namespace) -> int:
    if not 0 <= args.min_judged <= 1:
        raise WorkbenchError("--min-judged must be from 0 to 1.")
    project = options.load_project(args)
    judgments = project.judgments.read()
    system = options.open_current(project)
    found = audit(judgments, system.collection, renames=True)
    if args.move_renamed and found.renamed:
        _move(project.judgments.file, found.renamed)
        judgments = project.judgments.read()
        found = audit(judgments, system.collection, renames=True)
    mean, thin = _coverage(judgments, system, args.min_judged)
    checks = [*_documents(judgments, found), *_queries(judgments), thin]
    failed = [check.name for check in checks if check.found and check.fails]
    if args.format == "json":
        print_json({"failed": failed, _COVERAGE: mean, **{c.name: c.found for c in checks}})
    elif args.format == "tsv":
        rows = [[c.name, *map(row.get, _COLUMNS)] for c in checks for row in c.found]
        print_rows("tsv", ["check", *_COLUMNS], rows)
    else:
        for check in checks:
            _print(check)
        verdict = f"Failed: {', '.join(failed)}." if failed else "All checks passed."
        print(verdict if mean is None else f"{verdict} Mean {_COVERAGE} is {mean:.4f}.")
    return 1 if failed else 0


def _move(path: Path, renamed: dict[str, str]) -> None:
    from workbench.judgments.store import Store

    store = Store(path)
    changes = moves(store.judgments, renamed)
    for change in changes:
        store.apply(change)
    moved = sum(len(change.targets) for change in changes) // 2
    for notice in *store.sync(), f"Moved {count(moved, 'grade')} in {path}.":
        warn(notice)


def _documents(judgments: Judgments, found: Audit) -> list[_Check]:
    gone = _Check("gone", "Grades of documents that are not in the corpus.", [])
    renamed = _Check("renamed", "Grades of renamed documents. Move them with --move-renamed.", [])
    for query_id, doc_id in found.gone:
        row: dict[str, str | float] = {"query_id": query_id, "doc_id": doc_id}
        new_id = found.renamed.get(doc_id)
        if new_id is None or new_id in judgments.queries[query_id].grades:
            gone.found.append(row)
        else:
            renamed.found.append(row | {"new_id": new_id})
    changed = _Check(
        "changed",
        "Grades of a text that has changed. Judge again with: workbench judge --changed",
        [{"query_id": query_id, "doc_id": doc_id} for query_id, doc_id in found.changed],
    )
    return [gone, renamed, changed]


def _queries(judgments: Judgments) -> list[_Check]:
    return [
        _Check(
            "no_text",
            "Graded queries that cannot be searched. Give their text with --queries.",
            [{"query_id": query.id} for query in judgments.judged if not query.text.strip()],
        ),
        _Check(
            "no_grades",
            "Queries that are left out of every measure until they are graded.",
            [{"query_id": query.id} for query in judgments.queries.values() if not query.grades],
            fails=False,
        ),
    ]


def _coverage(
    judgments: Judgments, system: SettingSystem, least: float
) -> tuple[float | None, _Check]:
    """Single queries may be thin: the check fails on the mean."""
    mean, values = None, []
    if queries := [query for query in judgments.judged if query.text.strip()]:
        try:
            system.check(queries)
        except WorkbenchError as misfit:  # all are gone, and the findings are still wanted
            warn(str(misfit))
        scores = system.scores(queries, parse_measures(_COVERAGE))
        mean = scores.mean[_COVERAGE]
        values = sorted((row[_COVERAGE], key) for key, row in scores.per_query.items())
    return mean, _Check(
        "thin",
        f"Queries with {_COVERAGE} below {least:g}. Fill the gaps with: workbench judge",
        [{"query_id": query_id, _COVERAGE: value} for value, query_id in values if value < least],
        fails=mean is not None and mean < least,
    )


def _print(check: _Check) -> None:
    if check.found:
        print(f"{check.name} ({len(check.found):,}): {check.meaning}")
        print_rows("table", list(check.found[0]), [[*row.values()] for row in check.found[:_SHOWN]])
        if len(check.found) > _SHOWN:
            print(f"and {len(check.found) - _SHOWN:,} more, which --format tsv lists")
        print()
