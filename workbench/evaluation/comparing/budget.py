"""Comparing systems that cut documents differently, on the same amount of text."""

from bisect import bisect_left
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Any

from workbench.evaluation.measuring.measures import Measure, parse_measures
from workbench.evaluation.measuring.span_formulas import span_success
from workbench.evaluation.systems.setting import SettingSystem
from workbench.evaluation.systems.system import System
from workbench.judgments.model import Query
from workbench.passages.grades import has_stretches, on_whole_passages, span_of

EQUAL_BUDGET = ("SpanR(chars=4000)", "SpanP(chars=4000)", "SpanIoU(chars=4000)")
# Where whole passages were graded, nobody has said which of their characters are relevant.
EQUAL_BUDGET_BY_PASSAGE = ("SpanSuccess(chars=4000)", "SpanR(chars=4000)")
MOST_JUDGED = 100  # results of one ranking, however short they are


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
    names = EQUAL_BUDGET_BY_PASSAGE if on_whole_passages(queries) else EQUAL_BUDGET
    return [measure for measure in usual if measure.chars] or parse_measures(names)


def favours_a_size(systems: Iterable[System], measure: Measure, queries: Sequence[Query]) -> str:
    """Why a difference on this measure may come from the size that was graded, or else nothing."""
    by_character = measure.counts_text and measure.family.formula is not span_success
    if not (by_character and on_whole_passages(queries) and cut_differently(systems, queries)):
        return ""
    return (
        "whole passages were graded, which favours some sizes; mark the answers with z, "
        f"or use {EQUAL_BUDGET_BY_PASSAGE[0]}"
    )


def fair_to_tune(
    usual: Measure,
    system: SettingSystem,
    axes: Mapping[str, Sequence[Any]],
    queries: Sequence[Query],
) -> Measure:
    """The measure to maximise over these values, where the user has named none."""
    sizes = [system.changed({"passages": size}) for size in axes.get("passages", ())]
    return fair_measures([usual], [system, *sizes], queries)[0]


def budget_to_judge(
    usual: Sequence[Measure], systems: Sequence[System], queries: Sequence[Query]
) -> float | None:
    """The characters of each ranking that these systems will be compared on, if that is limited."""
    if not any(m.chars for m in usual) and len({_cutting(s, queries) for s in systems}) > 1:
        usual = parse_measures(EQUAL_BUDGET)
    return max((measure.chars for measure in usual if measure.chars), default=None)


def within(result_ids: Sequence[str], chars: float) -> Sequence[str]:
    """The results that are read, whole or in part, in so many characters."""
    ends = list(accumulate(span_of(result_id).length for result_id in result_ids))
    return result_ids[: bisect_left(ends, chars) + 1]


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


def sample_caveat(systems: Iterable[System], queries: Sequence[Query]) -> str:
    """What a judge should know before grading a sample for these systems, or else nothing."""
    if not cut_differently(systems, queries):
        return ""
    return (
        "These systems cut documents differently, so they are compared by characters, which a "
        "sample cannot estimate. Judging their pool settles that: `judge` with no --sample, or J."
    )


def _cutting(system: System, queries: Sequence[Query]) -> Hashable:
    """None for a system that ranks whole documents."""
    return (system.cutting or ()) if system.returns_passages(queries) else None
