"""The file of one model's grades."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.judgments.change import Change, id_among
from workbench.judgments.model import Judgment, Judgments, Query
from workbench.judgments.store import Store
from workbench.pregrading.grader import Question
from workbench.pregrading.prompt import Prompt
from workbench.pregrading.replies import Assessment


class ModelFile:
    """Holds the grades of one model under one prompt, and nobody else's."""

    def __init__(self, path: Path, model: str, prompt: Prompt) -> None:
        if path.suffix.lower() != ".toml":
            message = "only TOML can mark grades as a model's. End the name with .toml."
            raise WorkbenchError(message, path)
        # A model grades only a pool, so what it has not seen is never to be taken as irrelevant.
        start = Judgments(judge=model, model=True, complete=False, prompt=prompt.text)
        self._store = Store(path, start)
        if conflict := _conflict(self._store.judgments, start):
            raise WorkbenchError(f"{conflict} Name another file with -o.", path)

    def has(self, question: Question) -> bool:
        """Whether it holds the answer to this very question, for the text as it is now."""
        held = self._held(question.query)
        judgment = held and held.judgment(question.document.id)
        if not judgment:
            return False
        same_text = not question.document.differs_from(judgment.fingerprint)
        return judgment.prompt == question.digest and same_text

    def assessments(self) -> dict[str, Assessment]:
        """What it holds, by the digest of the question."""
        return {
            judgment.prompt: Assessment(judgment.grade, judgment.note)
            for query in self._store.judgments.queries.values()
            for judgment in query.judgments()
        }

    def save(self, answers: Iterable[tuple[Question, Assessment]]) -> None:
        queries: dict[str, Query] = {}
        judgments: dict[str, list[Judgment]] = defaultdict(list)
        # Replies arrive in any order, and the file should not depend on that.
        for question, assessment in sorted(
            answers, key=lambda a: (a[0].query.id, a[0].document.id)
        ):
            queries[question.query.id] = question.query
            judgments[question.query.id].append(question.judgment(assessment))
        for query in queries.values():
            held = self._held(query)
            current = replace(held, note=query.note) if held else query.ungraded()
            self._store.apply(Change(held, current.with_judgments(judgments[query.id])))
        self._store.sync()

    def _held(self, query: Query) -> Query | None:
        queries = self._store.judgments.queries
        # If the query's text has changed, its new grades are kept under another id.
        return queries.get(id_among(queries, query)) if query.id in queries else None


def _conflict(held: Judgments, wanted: Judgments) -> str:
    by_person = any(
        not held.by_model(query, target) for query in held.judged for target in query.details
    )
    if not held.model or by_person:
        return "this is not a file of a model's grades alone, so it is left as it is."
    if held.judge != wanted.judge:
        return f"it holds the grades of another model, {held.judge!r}."
    if held.prompt != wanted.prompt:
        return "its grades were given under another prompt or scale."
    return ""
