"""A report for programs, as JSON or TSV."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from workbench.evaluation.comparing.comparison import Comparison, Move
from workbench.report.content import Report
from workbench.report.tables import CellValue, tab_separated

LISTED_QUERIES = 10


def as_json(report: Report) -> str:
    content = {
        "comparisons": [_comparison(comparison) for comparison in report.comparisons],
        "queries": len(report.comparisons[0].queries),
        "test": report.test,
        "seed": report.seed,
        "date": report.date.isoformat(),
        "notes": report.notes,
        "systems": [system.as_dict() for system in report.systems],
        **report.provenance(),
    }
    if report.gate.promises():
        failed = [
            {
                "system": failure.comparison.system,
                "measure": failure.comparison.measure,
                "limit": failure.limit,
                "lost": _moves(failure.lost),
            }
            for section in report.sections
            for failure in section.failures
        ]
        content["gate"] = {**asdict(report.gate), "passed": not failed, "failed": failed}
    return json.dumps(content, indent=2, allow_nan=False) + "\n"


def as_tsv(report: Report) -> str:
    """A row for each comparison, followed by one for each of its tags."""
    rows = [
        _row(part) | {"tag": tag}
        for comparison in report.comparisons
        for tag, part in [("", comparison), *comparison.by_tag.items()]
    ]
    return tab_separated(list(rows[0]), [list(row.values()) for row in rows])


def _comparison(comparison: Comparison) -> dict[str, Any]:
    content = comparison.as_dict() | {
        "worst_losses": _moves(comparison.worst_losses(LISTED_QUERIES)),
        "best_wins": _moves(comparison.best_wins(LISTED_QUERIES)),
        "moved": _moves(comparison.moved(LISTED_QUERIES)),
    }
    if comparison.by_tag:
        content["by_tag"] = {
            tag: part.as_dict() | {"queries": len(part.queries)}
            for tag, part in comparison.by_tag.items()
        }
    return content


def _moves(moves: Sequence[Move]) -> list[dict[str, Any]]:
    return [
        {"query_id": query.id, "query": query.text, "baseline": before, "value": after}
        for query, before, after in moves
    ]


def _row(comparison: Comparison) -> dict[str, CellValue]:
    def named(*keys: str) -> dict[str, CellValue]:
        return {key: getattr(comparison, key) for key in keys}

    def ends(prefix: str, interval: tuple[float, float] | None) -> dict[str, CellValue]:
        low, high = interval or (None, None)
        return {f"{prefix}low": low, f"{prefix}high": high}

    def largest(name: str, moves: Sequence[Move]) -> dict[str, CellValue]:
        if not moves:
            return {name: None, f"{name}_query_id": None}
        return {name: moves[0].after - moves[0].before, f"{name}_query_id": moves[0].query.id}

    row = named("system", "measure", "baseline", "value", "difference")
    row |= ends("", comparison.interval) | named("p", "wins", "ties", "losses")
    row |= dict(zip(("baseline_judged", "judged"), comparison.judged, strict=True))
    row |= named("verdict", "reason")
    for name, figures in ("estimate", comparison.estimate), ("held_out", comparison.held_out):
        row[name] = figures.difference if figures else None
        row |= ends(f"{name}_", figures.interval if figures else None)
    row |= largest("worst_loss", comparison.worst_losses(1))
    row |= largest("best_win", comparison.best_wins(1))
    return row | {"notes": " ".join(comparison.notes)}
