"""Blind judging: one pair of a query and a document at a time."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from workbench.errors import WorkbenchError
from workbench.evaluation.comparing.budget import sample_caveat
from workbench.evaluation.comparing.comparison import Comparison
from workbench.evaluation.pooling.pool import Pair
from workbench.judgments.model import Query
from workbench.progress import Progress
from workbench.project.experiments import draw_sample
from workbench.ranking.document import Document
from workbench.session.jobs import QUICK, Job
from workbench.session.judging_tasks import (
    JudgingTask,
    JudgingWork,
    Pooled,
    SampleRequest,
    random_sample,
)
from workbench.session.session import Session
from workbench.session.view import View


class ModelGrade(NamedTuple):
    """What a model made of a pair."""

    model: str
    grade: float
    reason: str


class AskedPair(NamedTuple):
    """The pair that is asked about, with what it takes to show it."""

    pair: Pair
    document: Document | None  # None if it is not in the corpus
    view: View  # for highlighting the query's words
    by_model: ModelGrade | None  # it stays hidden until the user has given their own


class Answer(NamedTuple):
    """A pair that has been dealt with, kept so that this can be undone."""

    pair: Pair
    skipped: bool
    grade: int | None = None
    by_model: ModelGrade | None = None


class Judging:
    """The user's way through a judging task. Given systems, the task is to judge their pool."""

    def __init__(self, session: Session, work: JudgingWork) -> None:
        self.task: JudgingTask | None = None
        self.note = ""  # goes with the next grade
        self.answers: list[Answer] = []
        self.pooling: Job[JudgingTask] = session.jobs.add("Pooling results")
        self.fetching: Job[AskedPair] = session.jobs.add("Fetching the document")
        self.comparing: Job[list[Comparison]] = session.jobs.add("Comparing")
        self._session = session
        self._pair: Pair | None = None
        self._queries = session.grading.listing.by_id
        if isinstance(work, Sequence):
            queries = [query for query in self._queries.values() if query.text]
            self.pooling.run(partial(Pooled, work, queries, session.k, [session.lead]), self._begin)
        elif isinstance(work, SampleRequest):
            self._draw(work)
        else:
            self._begin(work)

    @property
    def jobs(self) -> list[Job[Any]]:
        return [self.pooling, self.fetching, self.comparing]

    @property
    def ready(self) -> bool:
        return not (self.pooling.busy or self.fetching.busy)

    @property
    def question(self) -> AskedPair | None:
        question = self.fetching.value
        return question if question and question.pair == self._pair else None

    @property
    def outcome(self) -> list[Comparison] | None:
        """Each system against the first, once nothing is left to judge."""
        return None if self._pair or self.comparing.busy else self.comparing.value

    def query(self, pair: Pair) -> Query:
        """A query that was deleted meanwhile comes back with its next grade."""
        saved = self._session.grading.listing.by_id.get(pair.query_id)
        return saved or self._queries[pair.query_id].ungraded()

    def grade(self, grade: int) -> None:
        if self.fetching.error:
            raise WorkbenchError("The document could not be fetched. Ctrl+R retries, and s skips.")
        if question := self.question:
            pair = question.pair
            grading = self._session.grading
            grading.grade(self.query(pair), pair.doc_id, grade, question.document, self.note)
            self.answers.append(
                Answer(pair, skipped=False, grade=grade, by_model=question.by_model)
            )
            self._ask_next()

    def mark(self, stretch: Document, grade: int) -> None:
        """Grade some lines of the document. The pair is asked again unless they settle it."""
        if question := self.question:
            pair = question.pair
            grading = self._session.grading
            grading.mark(self.query(pair), pair.doc_id, stretch, grade)
            self.answers.append(
                Answer(pair, skipped=False, grade=grade, by_model=question.by_model)
            )
            taken = grading.rules(self.query(pair)).of(pair.doc_id)
            if taken and not taken.inherited:
                self._ask_next()

    def skip(self) -> None:
        if self.task and self._pair:
            self.task.skip(self._pair)
            self.answers.append(Answer(self._pair, skipped=True))
            self._ask_next()

    def undo(self) -> None:
        if not (self.answers and self.task):
            raise WorkbenchError("Nothing to undo.")
        answer = self.answers.pop()
        if answer.skipped:
            self.task.unskip(answer.pair)
        else:
            self._session.grading.undo()
        self._ask(answer.pair)

    def _draw(self, request: SampleRequest) -> None:
        session = self._session
        evidence = session.experiments.evidence
        depth = session.k

        def work(progress: Progress) -> JudgingTask:
            experiment = evidence.experiment
            pairs = draw_sample(session.project, experiment, request.systems, request.size, depth)
            if caveat := sample_caveat(request.systems, experiment.queries):
                session.jobs.notify(caveat, "warning")
            # A model's grades may bring queries that the judge does not have yet.
            self._queries = {query.id: query for query in experiment.all_queries}
            return random_sample(pairs, request.systems, evidence.listing.judgments)

        def begin(task: JudgingTask) -> None:
            session.experiments.forget()
            self._begin(task)

        self.pooling.run(work, begin)

    def _begin(self, task: JudgingTask) -> None:
        self.task = task
        self._ask_next()

    def _ask_next(self) -> None:
        assert self.task
        session = self._session
        current_query_id = self._pair.query_id if self._pair else None
        if pair := self.task.next(session.grading.listing.judgments, current_query_id):
            self._ask(pair)
            return
        self._pair = None
        self.fetching.cancel()
        systems = self.task.compared
        evidence = session.experiments.evidence
        measures = [session.lead]

        def compare(progress: Progress) -> list[Comparison]:
            experiment = evidence.experiment
            if not (systems and experiment.queries):
                return []
            return experiment.compare(systems, measures, progress=progress)

        self.comparing.run(compare)

    def _ask(self, pair: Pair) -> None:
        search = self._session.search
        text = self.query(pair).text

        def fetch(progress: Progress) -> AskedPair:
            ranker = search.tuned.ranker()
            document = ranker.collection.document(pair.doc_id)
            view = View(search, ranker, ranker.words(text))
            return AskedPair(pair, document, view, self._model_grade(pair, document))

        self._pair = pair
        self.note = ""
        self.fetching.run(fetch)
        self.fetching.collect(QUICK)

    def _model_grade(self, pair: Pair, document: Document | None) -> ModelGrade | None:
        try:
            judgments = self._session.experiments.model_judgments
        except WorkbenchError:
            return None  # the verdict will report the file, which must not hold up judging
        if not judgments or pair.query_id not in judgments.queries:
            return None
        given = judgments.queries[pair.query_id].judgment(pair.doc_id)
        if not given or (document and document.differs_from(given.fingerprint)):
            return None
        return ModelGrade(given.judge or judgments.judge or "the model", given.grade, given.note)
