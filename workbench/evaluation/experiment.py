"""The one way from judgments and systems to numbers and verdicts."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from workbench.errors import WorkbenchError
from workbench.evaluation.auditing import fit
from workbench.evaluation.auditing.audit import Audit
from workbench.evaluation.comparing.budget import budget_notes, favours_a_size
from workbench.evaluation.comparing.comparison import Comparison, compare, holm
from workbench.evaluation.comparing.coverage import with_coverage
from workbench.evaluation.comparing.held_out import HeldOut, TuningRecord
from workbench.evaluation.comparing.labellers import Labellers
from workbench.evaluation.measuring.measures import Measure
from workbench.evaluation.measuring.scores import Evaluator, Scores
from workbench.evaluation.pooling.samples import Sample
from workbench.evaluation.pooling.sampling import Sampling
from workbench.evaluation.systems.own_documents import WithoutOwnDocuments
from workbench.evaluation.systems.system import System
from workbench.evaluation.tags import all_tags, with_tags
from workbench.judgments.model import Judgments, Query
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
        self._corpus = fit.LazyCorpus(corpus)
        self._given = judgments
        self._held_out = HeldOut(tunings)
        self._misfits: list[str] = []
        if not audited:
            judgments = self._following_text(judgments, own_ids)
            if model_judgments and fit.can_follow_text(model_judgments):
                found = self._corpus.audit(model_judgments)
                model_judgments = found.judgments if found else model_judgments
        labellers = Labellers(judgments, model_judgments)
        self._labellers = labellers
        self.model_labelled = labellers.model_labelled
        self.complete = bool(labellers.counted.complete)
        self.all_queries = with_tags(labellers.queries, only)  # judged or not
        chosen = {query.id for query in self.all_queries}
        self.queries = [query for query in labellers.counted.judged if query.id in chosen]
        self.left_out = len(self.all_queries) - len(self.queries)
        self.sampling = Sampling(self.all_queries, labellers, samples)

        self._scope: list[str] = []  # notes on which queries and whose grades these are
        if only:
            self._scope.append(f"Only queries tagged {' or '.join(only)}.")
        if self.left_out:
            self._scope.append(f"Left out {_queries(self.left_out)} with no judgments.")
        self._scope += labellers.notes

    @property
    def notes(self) -> list[str]:
        """What qualifies any result on these judgments."""
        return [*self._scope, *self._corpus.notes, *self._misfits]

    def misfits(self, notes: Iterable[str]) -> list[str]:
        """Those of a result's notes that tell of input which fits only in part."""
        return _distinct(note for note in notes if note not in self._scope)

    def add_notes(self, notes: Iterable[str]) -> None:
        """Add what was found while the judgments were read."""
        self._scope += notes

    @property
    def tags(self) -> list[str]:
        return all_tags(self.queries)

    def titles(self, doc_ids: Iterable[str]) -> dict[str, str]:
        """Of those documents that the corpus has, if there is a corpus."""
        collection = self._corpus.collection
        documents = collection.documents(doc_ids) if collection else {}
        return {doc_id: document.title for doc_id, document in documents.items()}

    def check(self, system: System) -> list[str]:
        """Refuse a system that these judgments cannot be for. Returns notes on a partial fit."""
        if not self.queries:
            raise WorkbenchError("no query has a grade, so nothing can be measured.")
        notes = system.check(self.queries)
        if system.tunable:
            fit.check_corpus(self.queries, system.tunable.collection)
            notes += fit.audit_notes(self._audit) if self._audit else []
        elif system.stored:
            self._check_results(system)
        return notes

    def check_to_judge(self, system: System) -> None:
        """As `check`, before judging, when there may be no grades yet."""
        if not self.all_queries:
            raise WorkbenchError("there are no queries. Name a file of them in --queries.")
        if system.stored:
            system.check(self.all_queries)
            if self._corpus.collection:
                fit.check_in_corpus(system, self.all_queries, self._corpus.collection)

    def fitted(self, system: System) -> System:
        """The system as it is measured: no query finds itself. A ranker sees to that by itself."""
        own = None if system.tunable else self._own_documents(system)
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
        ranks = self.fitted(system).judged_ranks(queries, measures, progress)
        if not (len(ranks.grades) or system.tunable or system.stored):
            self._check_results(system)
        if left_out := len(self.queries) - len(queries):
            notes.append(f"Left out {_queries(left_out)} that came after a snapshot was taken.")
        if empty := [queries[row] for row in np.flatnonzero(ranks.retrieved == 0).tolist()]:
            notes.append(fit.no_results_note(system, empty))
        if own := self._own_documents(system):
            notes.append(
                f"Queries that are documents too, and do not find themselves: {len(own):,}."
            )
        notes = _distinct([*self.notes, *notes, *system.caveats(queries)])
        return replace(
            Evaluator(queries, measures).scores(ranks, stored=system.stored), notes=notes
        )

    def shared_queries(self, systems: Sequence[System]) -> Sequence[Query]:
        """The judged queries that all the systems were asked."""
        shared = [query for query in self.queries if all(s.was_asked(query) for s in systems)]
        if self.queries and not shared:
            raise WorkbenchError("a snapshot has none of today's judged queries. Leave it out.")
        return shared

    def each_scores(
        self, systems: Sequence[System], measures: Sequence[Measure], progress: Progress = quiet
    ) -> list[Scores]:
        """Every system's scores on the same queries, ready to be compared."""
        queries = self.shared_queries(systems)
        needed = with_coverage(measures)
        return [
            self.scores(system, needed, part_of(progress, number, len(systems)), queries)
            for number, system in enumerate(systems)
        ]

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
        scores = self.each_scores(systems, measures, progress)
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
        estimator, notes = self.sampling.estimator(map(self.fitted, systems), measures)
        notes = _distinct([*self.notes, *before.notes, *after.notes, *notes])
        notes += budget_notes(systems, measures, before.queries)

        def compared(sides: Sequence[Scores], measure: Measure, tag: str | None) -> Comparison:
            first, second = (side.tagged(tag) for side in sides)
            return self.measured(first, second, measure, systems[1].name, systems, test, seed)

        def qualified(measure: Measure, tag: str | None = None) -> Comparison:
            comparison = compared((before, after), measure, tag)
            if doubt := favours_a_size(systems, measure, before.queries):
                return replace(comparison, doubt=doubt, notes=notes)
            estimate = estimator.estimate(measure, tag) if estimator else None
            held = self._held_out.sides(
                systems, (before, after), (estimate or comparison).difference
            )
            held_out = compared(held, measure, tag) if held else None
            return replace(comparison, estimate=estimate, held_out=held_out, notes=notes)

        tags = all_tags(before.queries) if by_tag else []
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
        systems: Sequence[System] = (),
        test: str = "t",
        seed: int = 0,
    ) -> Comparison:
        """The comparison of these values as they stand, with no estimate and nothing held out.

        The two `systems` show whether a model graded more of one side.
        """
        shares = [self._labellers.model_share(system, before.queries) for system in systems]
        comparison = compare(
            before,
            after,
            measure,
            name,
            test,
            seed,
            complete=self.complete,
            by_model=shares or (0, 0),
        )
        return replace(comparison, model_labelled=self.model_labelled)

    def _own_documents(self, system: System) -> set[str]:
        """The ids of the queries that the system could find as documents."""
        if not self._corpus.given:
            return set()
        if system.stored and not fit.returns_query_ids(system, self.queries):
            return set()
        collection = self._corpus.collection
        return collection.own_documents(self.queries) if collection else set()

    def _check_results(self, system: System) -> None:
        graded = [*self._labellers.counted.judged, *self._labellers.by_models.judged]
        fit.check_results(system, self.queries, graded, self._corpus)

    def _following_text(self, judgments: Judgments, own_ids: bool) -> Judgments:
        if not ((own_ids or fit.can_follow_text(judgments)) and self._audit):
            fit.check_quotes(judgments)
            return judgments
        self._misfits += fit.audit_notes(self._audit)
        return self._audit.judgments

    @cached_property
    def _audit(self) -> Audit | None:
        return self._corpus.audit(self._given)


def _queries(number: int) -> str:
    return count(number, "query", "queries")


def _distinct(notes: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(notes))
