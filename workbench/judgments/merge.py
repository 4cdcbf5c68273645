"""Several judges' files as one, and the grades on which they differ."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import mean, median_low
from typing import Any, TypeVar

from workbench.errors import WorkbenchError, unknown
from workbench.judgments.alignment import Topic, align
from workbench.judgments.model import Judgment, Judgments, Query, attributes

Described = TypeVar("Described", Judgment, Query, Judgments)

RULES: dict[str, Callable[[Sequence[float]], float]] = {
    "median": median_low,  # always a grade that someone gave
    "min": min,
    "max": max,
    "mean": mean,
    "first": lambda grades: grades[0],
}
_RULE_PREFIX = "rule: "  # starts the judge of a grade that nobody has settled


@dataclass(frozen=True)
class Disagreement:
    """A document that judges graded differently for the same query."""

    query_id: str  # as in the merged file
    text: str
    doc_id: str
    grades: Mapping[str, float]  # by judge


def merge(files: Mapping[str, Judgments], rule: str = "median") -> Judgments:
    """One grade for every pair that any judge graded. Models count only where no person did."""
    if rule not in RULES:
        raise WorkbenchError(unknown("rule", rule, RULES))
    head = replace(
        combined({judge: replace(file, queries={}) for judge, file in files.items()}),
        judge=", ".join(files),
        corpus="",
        prompt="",  # only a model's own file has one
        model=all(file.model for file in files.values()),
    )
    topics = align(files)
    queries = {}
    for topic in topics:
        query = replace(combined(topic.queries).ungraded(), id=topic.id, text=topic.text)
        unknown_keys = {
            k: v for q in reversed(topic.queries.values()) for k, v in q.unknown.items()
        }
        queries[topic.id] = replace(query, unknown=unknown_keys).with_judgments(
            _decide(files, topic, target, rule, head) for target in topic.grades()
        )
    complete = all(any(files[judge].complete for judge in topic.queries) for topic in topics)
    return replace(head, queries=queries, complete=complete and bool(topics))


def disagreements(files: Mapping[str, Judgments]) -> list[Disagreement]:
    """The widest gaps first, and of those, the ones that dispute whether it is relevant at all."""

    def severity(found: Disagreement) -> tuple[float, bool]:
        low = min(found.grades.values())
        high = max(found.grades.values())
        return high - low, low < 1 <= high

    found = (
        Disagreement(topic.id, topic.text, doc_id, grades)
        for topic in align(files)
        for doc_id, grades in topic.grades().items()
        if len(set(grades.values())) > 1
    )
    return sorted(found, key=severity, reverse=True)


def unsettled(files: Mapping[str, Judgments], merged: Judgments) -> list[Disagreement]:
    """The disagreements for which `merged` still holds the rule's grade."""
    # Lining up with the merged queries gives their ids, in whatever order the files now come.
    ids = Judgments({key: Query(key, query.text) for key, query in merged.queries.items()})
    return [
        found
        for found in disagreements({_RULE_PREFIX: ids, **files})
        if (query := merged.queries.get(found.query_id))
        and is_unsettled(merged.judge_of(query, found.doc_id))
    ]


def is_unsettled(judge: str) -> bool:
    """Whether a grade with this judge was decided by a rule, and not by anyone."""
    return judge.startswith(_RULE_PREFIX)


def _decide(
    files: Mapping[str, Judgments], topic: Topic, target: str, rule: str, head: Judgments
) -> Judgment:
    given = {
        judge: judgment
        for judge, query in topic.queries.items()
        if (judgment := query.judgment(target))
    }
    people = [judge for judge in given if not files[judge].by_model(topic.queries[judge], target)]
    voters = people or list(given)
    grade = RULES[rule]([given[judge].grade for judge in voters])
    if len({judgment.grade for judgment in given.values()}) > 1:
        votes = ", ".join(f"{judge}={given[judge].grade:g}" for judge in voters)
        who = f"{_RULE_PREFIX}{rule} of {votes}"
    else:
        who = ", ".join(dict.fromkeys(given[judge].judge or judge for judge in voters))
    # Judges may have seen different versions of the text: the one that earned this grade counts.
    winners_first = sorted(voters, key=lambda judge: given[judge].grade != grade)
    by_model = not people
    return replace(
        combined({judge: given[judge] for judge in winners_first}),
        grade=grade,
        note=_joined({judge: judgment.note for judge, judgment in given.items()}),
        judge="" if who == head.judge else who,
        model=None if by_model == head.model else by_model,
    )


def combined(records: Mapping[str, Described]) -> Described:
    """The first judge's record, with the attributes that only the others have.

    Notes are joined, and so are tuples such as tags.
    """
    values: dict[str, Any] = {}
    for record in records.values():
        for name, value in attributes(record).items():
            if isinstance(value, tuple) and name in values:
                values[name] += tuple(item for item in value if item not in values[name])
            else:
                values.setdefault(name, value)
    if "note" in values:
        values["note"] = _joined({j: attributes(r).get("note", "") for j, r in records.items()})
    return replace(next(iter(records.values())), **values)


def _joined(notes: Mapping[str, str]) -> str:
    """The judges' notes as one, with their names if they differ."""
    distinct = set(notes.values()) - {""}
    if len(distinct) == 1:
        return distinct.pop()
    return "\n".join(f"{judge}: {note}" for judge, note in notes.items() if note)
