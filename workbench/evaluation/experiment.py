"""The one way from judgments and systems to numbers and verdicts."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from workbench.errors import WorkbenchError
from workbench.evaluation import fit
from workbench.evaluation.audit import Audit, audit
from workbench.evaluation.budget import budget_notes
from workbench.evaluation.comparison import Comparison, compare, holm
from workbench.evaluation.coverage import with_coverage
from workbench.evaluation.estimate import Estimate, Estimator
from workbench.evaluation.held_out import TuningRecord, held_out_scores
from workbench.evaluation.measures import Measure
from workbench.evaluation.samples import Sample
from workbench.evaluation.sampling import Sampling
from workbench.evaluation.scores import Evaluator, Scores
from workbench.evaluation.systems import System, WithoutOwnDocuments
from workbench.judgments.model import Judgments, Query
from workbench.passages.grades import has_stretches
from workbench.progress import Progress, part_of, quiet
from workbench.ranking.collection import Collection
from workbench.text import count

COMPLETE = "The judgments list all that is relevant, so other documents count as not relevant."


class Experiment:
    """Judgments that have been checked against the corpus, on which systems are measured.

    The commands, the app and the API all go through it, so they refuse the same misfits, count the
    same grades, and give the same verdicts with the same notes.
    """

    def __init__(
        self,
        judgments: Judgments,
        corpus: Callable[[], Collection] | None = None,
        *,
        model_judgments: Judgments | None = None,
        samples: Sequence[Sample] = (),
        tunings: Sequence[TuningRecord] = (),
        only: Sequence[str] = (),
        audited: bool = False,
        own_ids: bool = False,
    ) -> None:
        """`corpus` is called only when it is needed, since runs can often be measured without.

        Judgments are `audited` if each grade is under its text's present id already. `own_ids`
        says that the corpus is of chunks, which the judgments may name by their own ids.
        """
        self._open_corpus = corpus
        self._given = judgments
        self._own_ids = own_ids
        self._tunings = tunings
        self._held_out: dict[object, Scores | None] = {}
        self._model_shares: dict[System, dict[str, float]] = {}
        self._notes: list[str] = []
        own = judgments if audited else self._following_text(judgments)
        by_people, by_models = fit.split_by_labeller(own)
        # Grades in the judgments themselves always count, as they would for trec_eval.
        self._counted_model_grades = by_models
        self._mixed = bool(by_people.judged and by_models.judged)
        if model_judgments:
            by_models = fit.joined(by_models, self._following_text_of(model_judgments), judgments)
        self._by_models = by_models
        self.judgments = own if own.judged else by_models
        self.model_labelled = bool(self._counted_model_grades.judged) or not own.judged
        self.complete = bool(self.judgments.complete)
        self.all_queries = fit.with_tags(list({**by_models.queries, **own.queries}.values()), only)
        chosen = {query.id for query in self.all_queries}
        self.queries = [query for query in self.judgments.judged if query.id in chosen]
        self.left_out = len(self.all_queries) - len(self.queries)
        self.sampling = Sampling(self.all_queries, by_people, by_models, samples)
        self._notes += self._notes_on_judgments(only)

    @property
    def notes(self) -> list[str]:
        """What qualifies any result on these judgments."""
        return list(self._notes)

    @property
    def tags(self) -> list[str]:
        return fit.all_tags(self.queries)

    def titles(self, doc_ids: Iterable[str]) -> dict[str, str]:
        """Of those documents that the corpus has, if there is a corpus."""
        documents = self._collection.documents(doc_ids) if self._collection else {}
        return {doc_id: document.title for doc_id, document in documents.items()}

    def check(self, system: System) -> list[str]:
        """Refuse a system that these judgments cannot be for. Returns notes on a partial fit."""
        if not self.queries:
            raise WorkbenchError("no query has a grade, so nothing can be measured.")
        notes = system.check(self.queries)
        if system.tunable:
            fit.check_corpus(self.queries, system.tunable.collection)
            notes += fit.audit_notes(self._audit) if self._audit else []
        elif system.whole:
            self._check_results(system)
        return notes

    def fitted(self, system: System) -> System:
        """The system as it is measured: no query finds itself. A ranker sees to that by itself."""
        if system.tunable or not self._open_corpus:
            return system
        if system.whole and not fit.returns_query_ids(system, self.queries):
            return system
        own = self._collection.own_documents(self.queries) if self._collection else None
        return WithoutOwnDocuments(system, own) if own else system

    def scores(
        self,
        system: System,
        measures: Sequence[Measure],
        progress: Progress = quiet,
        queries: Sequence[Query] | None = None,
    ) -> Scores:
        """The measured values, with every note that qualifies them."""
        notes = self.check(system)
        queries = self.shared_queries([system]) if queries is None else queries
        evaluator = Evaluator(queries, measures)
        ranks = self.fitted(system).judged_ranks(queries, measures, progress)
        if not (len(ranks.grades) or system.tunable or system.whole):
            self._check_results(system)
        if left_out := len(self.queries) - len(queries):
            notes.append(f"Left out {_queries(left_out)} that came after a snapshot was taken.")
        if empty := [queries[row] for row in np.flatnonzero(ranks.retrieved == 0).tolist()]:
            notes.append(fit.no_results_note(system, empty))
        notes = _distinct([*self.notes, *notes, *system.caveats(queries)])
        return replace(evaluator.scores(ranks, whole=system.whole), notes=notes)

    def shared_queries(self, systems: Sequence[System]) -> Sequence[Query]:
        """The judged queries that all the systems were asked."""
        shared = [query for query in self.queries if all(s.was_asked(query) for s in systems)]
        if self.queries and not shared:
            raise WorkbenchError("a snapshot has none of today's judged queries. Leave it out.")
        return shared

    def compare(
        self,
        systems: Sequence[System],
        measures: Sequence[Measure],
        test: str = "t",
        seed: int = 0,
        progress: Progress = quiet,
        by_tag: bool = False,
    ) -> list[Comparison]:
        """Each later system against the first, on each measure in turn, with Holm's correction."""
        queries = self.shared_queries(systems)
        scores = [
            self.scores(
                system, with_coverage(measures), part_of(progress, n, len(systems)), queries
            )
            for n, system in enumerate(systems)
        ]
        comparisons = []
        for system, after in zip(systems[1:], scores[1:], strict=True):
            pair = systems[0], system
            comparisons += self.compare_scores(pair, scores[0], after, measures, test, seed, by_tag)
        return holm(comparisons)

    def compare_scores(
        self,
        systems: tuple[System, System],
        before: Scores,
        after: Scores,
        measures: Sequence[Measure],
        test: str = "t",
        seed: int = 0,
        by_tag: bool = False,
    ) -> list[Comparison]:
        """For a caller that keeps the two systems' scores up to date itself."""
        estimator, notes = self._estimator(systems, measures)
        notes = _distinct([*self.notes, *before.notes, *after.notes, *notes])
        notes += budget_notes(systems, measures, before.queries)

        def compared(sides: Sequence[Scores], measure: Measure, tag: str | None) -> Comparison:
            first, second = (side.tagged(tag) for side in sides)
            by_model = [self._share_by_model(system, first.queries) for system in systems]
            return self.measured(first, second, measure, systems[1].name, test, seed, by_model)

        def qualified(measure: Measure, tag: str | None = None) -> Comparison:
            comparison = compared((before, after), measure, tag)
            estimate = estimator.estimate(measure, tag) if estimator else None
            held = self._held_out_sides(systems, (before, after), estimate or comparison)
            held_out = compared(held, measure, tag) if held else None
            return replace(comparison, estimate=estimate, held_out=held_out, notes=notes)

        tags = fit.all_tags(before.queries) if by_tag else []
        comparisons = []
        for measure in measures:
            tagged = holm([qualified(measure, tag) for tag in tags])
            by_name = dict(zip(tags, tagged, strict=True))
            comparisons.append(replace(qualified(measure), by_tag=by_name))
        return comparisons

    def measured(
        self,
        before: Scores,
        after: Scores,
        measure: Measure,
        name: str,
        test: str = "t",
        seed: int = 0,
        by_model: Sequence[float] = (0, 0),
    ) -> Comparison:
        """The comparison of these values as they stand, with no estimate and nothing held out."""
        comparison = compare(
            before, after, measure, name, test, seed, complete=self.complete, by_model=by_model
        )
        return replace(comparison, model_labelled=self.model_labelled)

    def _share_by_model(self, system: System, queries: Sequence[Query]) -> float:
        """Of its top results, where the judgments mix people's grades with a model's."""
        if not self._mixed:
            return 0
        if system not in self._model_shares:
            graded = self._counted_model_grades
            self._model_shares[system] = fit.graded_shares(self.fitted(system), graded.judged)
        return sum(self._model_shares[system].get(query.id, 0) for query in queries) / len(queries)

    def _estimator(
        self, systems: Sequence[System], measures: Sequence[Measure]
    ) -> tuple[Estimator | None, list[str]]:
        if not self.sampling.samples:
            return None, []
        return self.sampling.estimator([self.fitted(system) for system in systems], measures)

    def _held_out_sides(
        self, systems: Sequence[System], scores: Sequence[Scores], outcome: Comparison | Estimate
    ) -> list[Scores]:
        """Both sides' held-out scores, if these queries tuned the side that is ahead."""
        records = [self._tunings_of(system) for system in systems]
        # Values that both sides share flatter neither.
        own = [[r for r in records[side] if r not in records[1 - side]] for side in (0, 1)]
        ahead = int(outcome.difference > 0)
        if not (outcome.difference and own[ahead]):
            return []
        held = [self._held_out_scores(*side) for side in zip(systems, own, scores, strict=True)]
        if held[ahead] is None:
            return []
        return [held_out or measured for held_out, measured in zip(held, scores, strict=True)]

    def _tunings_of(self, system: System) -> list[TuningRecord]:
        tunable = system.tunable
        return [record for record in self._tunings if tunable and record.tuned(tunable.setting)]

    def _held_out_scores(
        self, system: System, records: Sequence[TuningRecord], scores: Scores
    ) -> Scores | None:
        """They are kept, since each measure and each step of a slider asks again."""
        if not (system.tunable and records):
            return None
        key = system, tuple(map(id, records)), tuple(scores.measures), len(scores.queries)
        if key not in self._held_out:
            self._held_out[key] = held_out_scores(system.tunable, records, scores)
        return self._held_out[key]

    def _check_results(self, system: System) -> None:
        graded = [*self.judgments.judged, *self._by_models.judged]
        fit.check_results(system, self.queries, graded, lambda: self._collection)

    def _following_text(self, judgments: Judgments) -> Judgments:
        """A grade can follow its text only by a fingerprint or a quote; others need no corpus."""
        details = (d for query in judgments.queries.values() for d in query.details.values())
        follows = self._own_ids or any("fingerprint" in d or "quote" in d for d in details)
        if not (follows and self._audit):
            fit.check_quotes(judgments)
            return judgments
        self._notes += fit.audit_notes(self._audit)
        return self._audit.judgments

    def _following_text_of(self, model_judgments: Judgments) -> Judgments:
        """A model's grades on stretches of text move with that text too."""
        collection = has_stretches(model_judgments.judged) and self._collection
        return audit(model_judgments, collection).judgments if collection else model_judgments

    @cached_property
    def _audit(self) -> Audit | None:
        return audit(self._given, self._collection) if self._collection else None

    @cached_property
    def _collection(self) -> Collection | None:
        """The corpus, if there is one. A run can be measured even if it cannot be opened."""
        try:
            return self._open_corpus() if self._open_corpus else None
        except (WorkbenchError, OSError) as error:
            self._notes.append(f"Not checked against the corpus: {error}")
            return None

    def _notes_on_judgments(self, only: Sequence[str]) -> list[str]:
        notes = []
        if only:
            notes.append(f"Only queries tagged {' or '.join(only)}.")
        if self.left_out:
            notes.append(f"Left out {_queries(self.left_out)} with no judgments.")
        total = _grades(self.judgments)
        counted = _grades(self._counted_model_grades) if self._mixed else total
        if self.model_labelled:
            notes.append(f"Model-labelled: {counted:,} of {count(total, 'grade')}.")
        elif aside := _grades(self._by_models):
            notes.append(f"A model's {count(aside, 'grade')} count only through an estimate.")
        return notes


def _grades(judgments: Judgments) -> int:
    return sum(len(query.grades) for query in judgments.queries.values())


def _queries(number: int) -> str:
    return count(number, "query", "queries")


def _distinct(notes: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(notes))
