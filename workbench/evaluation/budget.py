"""Comparing systems that cut documents differently, on the same amount of text."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

from workbench.evaluation.measures import Measure, parse_measures
from workbench.evaluation.systems import SettingSystem, System
from workbench.judgments.model import Query
from workbench.passages.grades import has_stretches

EQUAL_BUDGET = ("SpanR(chars=4000)", "SpanP(chars=4000)", "SpanIoU(chars=4000)")


def cut_differently(systems: Iterable[System], queries: Sequence[Query]) -> bool:
    """Whether the systems' results differ in size, so that the top k would favour the larger.

    Grades on whole documents do not, since each document counts once however it is cut.
    """
    systems = list(systems)
    if all(s.tunable for s in systems) and len({_cutting(s, queries) for s in systems}) == 1:
        return False  # the usual case, which spares reading the grades
    if 2 * sum(has_stretches([query]) for query in queries) < max(len(queries), 1):
        return False
    return len({_cutting(system, queries) for system in systems}) > 1


def fair_measures(
    usual: Sequence[Measure], systems: Iterable[System], queries: Sequence[Query]
) -> Sequence[Measure]:
    """The measures to use where the user has named none."""
    if not cut_differently(systems, queries):
        return usual
    return [measure for measure in usual if measure.chars] or parse_measures(EQUAL_BUDGET)


def fair_to_tune(
    usual: Measure,
    system: SettingSystem,
    axes: Mapping[str, Sequence[Any]],
    queries: Sequence[Query],
) -> Measure:
    """The measure to maximise over these values, where the user has named none."""
    sizes = [system.changed({"passages": size}) for size in axes.get("passages", ())]
    return fair_measures([usual], [system, *sizes], queries)[0]


def budget_notes(
    systems: Iterable[System], measures: Sequence[Measure], queries: Sequence[Query]
) -> list[str]:
    if not cut_differently(systems, queries):
        return []
    if any(measure.chars for measure in measures):
        return ["The systems cut documents differently, so chars= gives each the same text."]
    return [
        "The systems cut documents differently, and a number of results favours the larger ones. "
        f"{EQUAL_BUDGET[0]} gives each the same amount of text."
    ]


def _cutting(system: System, queries: Sequence[Query]) -> Hashable:
    """Another program's passages are taken to be cut in a way of their own."""
    if not system.returns_passages(queries):
        return None
    return (system.tunable.setting.passages or ()) if system.tunable else id(system)
