"""A diagnosis in words, which the command and the app both show."""

from collections.abc import Iterator

from workbench.diagnosis.causes import Cause
from workbench.diagnosis.diagnosis import Diagnosis, Problem, Trial
from workbench.judgments.model import Query
from workbench.text import count

SHOWN_QUERIES = 3
SHOWN_EVIDENCE = 8
_QUERY_WIDTH = 50
_EVIDENCE = {Cause.FIELD: "fields", Cause.LEFT_OUT: "levers"}


def summary(diagnosis: Diagnosis) -> str:
    queries = count(diagnosis.queries, "query", "queries")
    failing = f"{diagnosis.failing:,}" if diagnosis.failing else "none"
    return f"{diagnosis.measure} is {diagnosis.value:.4f} over {queries}. Failing: {failing}."


def heading(problem: Problem) -> str:
    return f"{problem.title} ({count(len(problem.findings), 'query', 'queries')})"


def details(problem: Problem, queries: int = SHOWN_QUERIES) -> Iterator[tuple[str, str]]:
    """Lines of a label and its text. A line with no label goes on from the one above."""
    if problem.evidence:
        more = ", …" if len(problem.evidence) > SHOWN_EVIDENCE else ""
        names = ", ".join(problem.evidence[:SHOWN_EVIDENCE]) + more
        yield _EVIDENCE.get(problem.cause, "words"), names
    yield "advice", problem.advice
    if problem.trial:
        yield from _trial(problem.trial)
    for number, finding in enumerate(problem.findings[:queries]):
        yield "" if number else "worst", f"{finding.value:.2f}  {_text(finding.query)}"


def _trial(trial: Trial) -> Iterator[tuple[str, str]]:
    effect = trial.effect
    yield "try", trial.changes
    yield (
        "effect",
        f"{effect.difference:+z.4f} over all queries: {effect.wins:,} won, "
        f"{effect.losses:,} lost; it mends {trial.mended:,} of these",
    )
    for number, (query, before, after) in enumerate(effect.worst_losses(SHOWN_QUERIES)):
        yield "" if number else "losses", f"{before:.2f} to {after:.2f}  {_text(query)}"


def _text(query: Query) -> str:
    text = query.text or query.id
    return text if len(text) <= _QUERY_WIDTH else f"{text[: _QUERY_WIDTH - 1]}…"
