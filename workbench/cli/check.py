"""Report what is wrong with the judgments. The exit status is 1 if a check fails.

It looks for graded documents that are gone, renamed or changed, for queries without
text or grades, and for too few grades among the current setting's top results.
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass

from workbench.cli import options
from workbench.cli.output import print_json, print_rows, warn
from workbench.errors import WorkbenchError
from workbench.evaluation.auditing.audit import Audit, audit, moves, refreshed
from workbench.evaluation.measuring.measures import parse_measures
from workbench.evaluation.systems.setting import SettingSystem
from workbench.judgments.change import Change
from workbench.judgments.model import Judgments
from workbench.project.judgments import JudgmentFiles
from workbench.text import count

_COVERAGE = "Judged@10"
_COLUMNS = ("query_id", "doc_id", "new_id", _COVERAGE, "text")
_SHOWN = 5


@dataclass(frozen=True)
class _Check:
    """One kind of fault, with a row for each case of it."""

    name: str
    meaning: str
    found: list[dict[str, str | float]]
    fails: bool = True  # if anything is found


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--min-judged", metavar="X", type=float, default=0.5, help="least mean Judged@10 (0.5)")
    add("--move-renamed", action="store_true", help="give grades to renamed documents' new ids")
    add("--refresh", action="store_true", help="accept edited texts as the ones that were judged")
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
    found = audit(judgments, system.collection)
    if (args.move_renamed and found.moved) or (args.refresh and found.shifted):
        judgments = _save(project.judgments, lambda stored: moves(stored, found))
        moved = count(len(found.moved) + len(found.shifted), "grade")
        warn(f"Moved {moved} in {project.judgments.graded_file}.")
        found = audit(judgments, system.collection)
    if args.refresh:
        judgments = _save(project.judgments, lambda s: refreshed(s, found, system.collection))
        warn(f"The fingerprints in {project.judgments.graded_file} are up to date.")
        found = audit(judgments, system.collection)
    mean, thin = _coverage(found.judgments, system, args.min_judged)
    checks = [*_documents(found), *_queries(judgments), thin]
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


def _save(files: JudgmentFiles, changes: Callable[[Judgments], list[Change]]) -> Judgments:
    store = files.open_store()
    store.apply(*changes(store.judgments))
    for notice in store.sync():
        warn(notice)
    return files.read()


def _documents(found: Audit) -> list[_Check]:
    def rows(pairs: list[tuple[str, str]]) -> list[dict[str, str | float]]:
        return [{"query_id": query_id, "doc_id": doc_id} for query_id, doc_id in pairs]

    return [
        _Check("gone", "Grades of documents that are not in the corpus.", rows(found.gone)),
        _Check(
            "not_found",
            "Graded stretches and quotes that the corpus lacks. A relevant one counts as missed.",
            [
                {"query_id": query_id, "doc_id": target, "text": " ".join(words.split())[:80]}
                for (query_id, target), words in found.lost.items()
            ],
        ),
        _Check(
            "renamed",
            "Grades that count for the id which has their text now. Save that with --move-renamed.",
            [
                {"query_id": q, "doc_id": old, "new_id": new}
                for (q, old), new in found.moved.items()
            ],
        ),
        _Check(
            "changed",
            "Grades of a text that has changed. Judge again with: workbench judge --changed",
            rows(found.changed),
        ),
        _Check(
            "unverified",
            "Grades that count, with fingerprints too old to check. Renew them with --refresh.",
            rows(found.unverified),
            fails=False,
        ),
    ]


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
    """Single queries may be thin: the check fails on the mean. A complete set has no gaps."""
    mean = None
    values = []
    if queries := [query for query in judgments.judged if query.text.strip()]:
        try:
            system.check(queries)
        except WorkbenchError as misfit:  # all are gone, and the findings are still wanted
            warn(str(misfit))
        scores = system.scores(queries, parse_measures(_COVERAGE))
        mean = scores.mean[_COVERAGE]
        if not judgments.complete:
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
