"""Keeps people's grades and models' grades apart, since models are the more generous."""

from collections.abc import Sequence
from dataclasses import replace

from workbench.evaluation.comparing.coverage import TOP
from workbench.evaluation.systems.system import System
from workbench.judgments.model import Judgments, Query
from workbench.passages.grades import on_results
from workbench.text import count


class Labellers:
    """Who gave the grades, and which of them count in the measured values.

    The project's own judgments always count, as they would for trec_eval. A separate file of a
    model's grades counts only if there are no others, and otherwise just informs the estimate.
    """

    def __init__(self, own: Judgments, separate: Judgments | None) -> None:
        self.by_people, self._own_by_models = _split(own)
        self.by_models = self._own_by_models
        if separate:
            self.by_models = _joined(self._own_by_models, separate, own)
        self.counted = own if own.judged else self.by_models
        self.model_labelled = bool(self._own_by_models.judged) or self.counted is not own
        # Every query, with the grades that count.
        self.queries = list({**self.by_models.queries, **own.queries}.values())
        self._mixed = bool(self.by_people.judged and self._own_by_models.judged)
        self._shares: dict[System, dict[str, float]] = {}

    @property
    def notes(self) -> list[str]:
        total = _size(self.counted)
        if self.model_labelled and total:
            by_models = _size(self._own_by_models) if self._mixed else total
            return [f"Model-labelled: {by_models:,} of {count(total, 'grade')}."]
        if aside := _size(self.by_models):
            return [f"Model grades, which count only through an estimate: {aside:,}."]
        return []

    def model_share(self, system: System, queries: Sequence[Query]) -> float:
        """The share of its top results that a model graded, where people graded the rest."""
        if not self._mixed:
            return 0
        if system not in self._shares:
            self._shares[system] = _graded_shares(system, self._own_by_models.judged)
        return sum(self._shares[system].get(query.id, 0) for query in queries) / len(queries)


def _split(judgments: Judgments) -> tuple[Judgments, Judgments]:
    """The grades that people gave, and those that models gave. The first has every query."""
    by_people = {}
    by_models = {}
    for query in judgments.queries.values():
        marked = query.grades if judgments.model else query.details
        targets = {target for target in marked if judgments.by_model(query, target)}
        if not targets:
            by_people[query.id] = query
        elif len(targets) == len(query.grades):
            by_people[query.id] = query.ungraded()
            by_models[query.id] = query
        else:
            by_people[query.id] = query.without(targets)
            by_models[query.id] = query.without(query.grades.keys() - targets)
    return replace(judgments, queries=by_people), replace(judgments, queries=by_models)


def _joined(by_models: Judgments, separate: Judgments, own: Judgments) -> Judgments:
    """All the models' grades. A query that the project has keeps its own text and tags."""
    queries = dict(by_models.queries)
    for query in separate.judged:
        known = queries.get(query.id) or own.queries.get(query.id, query).ungraded()
        grades = {**query.grades, **known.grades}
        queries[query.id] = replace(
            known, grades=grades, details={**query.details, **known.details}
        )
    return replace(by_models if by_models.judged else separate, queries=queries)


def _graded_shares(system: System, queries: Sequence[Query]) -> dict[str, float]:
    """By query id, the share of the system's top results that the query has a grade for."""
    queries = [query for query in queries if system.was_asked(query)]
    shares = {}
    for query, ranking in zip(queries, system.rankings(queries, TOP), strict=True):
        graded = on_results(query, ranking.doc_ids).grades
        shares[query.id] = len(graded.keys() & ranking.doc_ids) / max(len(ranking), 1)
    return shares


def _size(judgments: Judgments) -> int:
    return sum(len(query.grades) for query in judgments.queries.values())
