"""Several judges' files as one, and the grades on which they differ."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import mean, median_low

from workbench.errors import WorkbenchError, unknown
from workbench.judgments.alignment import Topic, align
from workbench.judgments.change import Judgment, with_judgments
from workbench.judgments.model import Detail, Judgments, Query

RULES: dict[str, Callable[[Sequence[float]], float]] = {
    "median": median_low,  # always a grade that someone gave
    "min": min,
    "max": max,
    "mean": mean,
    "first": lambda grades: grades[0],
}
_MARK = "rule: "  # starts the judge of a grade that nobody has settled


@dataclass(frozen=True)
class Disagreement:
    query_id: str  # as in the merged file
    text: str
    doc_id: str
    grades: Mapping[str, float]  # by judge


def merge(files: Mapping[str, Judgments], rule: str = "median") -> Judgments:
    """One grade for every pair that any judge graded. Models count only where no person did."""
    if rule not in RULES:
        raise WorkbenchError(unknown("rule", rule, RULES))
    head = Judgments({}, ", ".join(files), all(file.model for file in files.values()))
    queries = {}
    for topic in align(files):
        decided = {
            doc_id: _decide(files, topic, doc_id, grades, rule, head)
            for doc_id, grades in topic.grades().items()
        }
        note = _joined({judge: query.note for judge, query in topic.queries.items()})
        queries[topic.id] = with_judgments(Query(topic.id, topic.text, note), decided)
    return replace(head, queries=queries)


def disagreements(files: Mapping[str, Judgments]) -> list[Disagreement]:
    """The widest gaps first, and of those, the ones that dispute whether it is relevant at all."""

    def severity(found: Disagreement) -> tuple[float, bool]:
        low, high = min(found.grades.values()), max(found.grades.values())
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
        for found in disagreements({_MARK: ids, **files})
        if (query := merged.queries.get(found.query_id))
        and query.details.get(found.doc_id, Detail()).judge.startswith(_MARK)
    ]


def _decide(
    files: Mapping[str, Judgments],
    topic: Topic,
    doc_id: str,
    grades: Mapping[str, float],
    rule: str,
    head: Judgments,
) -> Judgment:
    details = {judge: topic.queries[judge].details.get(doc_id, Detail()) for judge in grades}
    people = [judge for judge in grades if not files[judge].by_model(topic.queries[judge], doc_id)]
    voters = people or list(grades)
    grade = RULES[rule]([grades[judge] for judge in voters])
    if len(set(grades.values())) > 1:
        who = f"{_MARK}{rule} of {', '.join(f'{judge}={grades[judge]:g}' for judge in voters)}"
    else:
        who = ", ".join(dict.fromkeys(details[judge].judge or judge for judge in voters))
    # Judges may have seen different versions of the text: the one that earned this grade counts.
    prints = (details[j].fingerprint for j in sorted(voters, key=lambda j: grades[j] != grade))
    detail = Detail(
        next(filter(None, prints), ""),
        _joined({judge: detail.note for judge, detail in details.items()}),
        "" if who == head.judge else who,
        None if head.model == (not people) else not people,
    )
    return Judgment(grade, detail)


def _joined(notes: Mapping[str, str]) -> str:
    """The judges' notes as one, with their names if they differ."""
    distinct = set(notes.values()) - {""}
    if len(distinct) == 1:
        return distinct.pop()
    return "\n".join(f"{judge}: {note}" for judge, note in notes.items() if note)
