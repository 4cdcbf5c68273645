"""Blind judging: one pair of a query and a document at a time."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from workbench.errors import WorkbenchError
from workbench.evaluation.comparison import Comparison
from workbench.evaluation.pool import Pair
from workbench.evaluation.systems import System
from workbench.judgments.model import Query
from workbench.progress import Progress
from workbench.ranking.document import Document
from workbench.session.evaluation import verdicts
from workbench.session.jobs import QUICK, Job
from workbench.session.judging_tasks import JudgingTask, Pooled
from workbench.session.session import Session
from workbench.session.view import View


class Question(NamedTuple):
    """The pair that is asked about, with what it takes to show it."""

    pair: Pair
    document: Document | None  # None if it is not in the corpus
    view: View  # for highlighting the query's words


class Answer(NamedTuple):
    """A pair that has been dealt with, kept so that this can be undone."""

    pair: Pair
    skipped: bool


class Judging:
    """The user's way through a judging task. Given systems, the task is to judge their pool."""

    def __init__(self, session: Session, work: JudgingTask | Sequence[System]) -> None:
        self.task: JudgingTask | None = None
        self.note = ""  # goes with the next grade
        self.answers: list[Answer] = []
        self.pooling: Job[JudgingTask] = session.jobs.add("Pooling results")
        self.fetching: Job[Question] = session.jobs.add("Fetching the document")
        self.comparing: Job[list[Comparison]] = session.jobs.add("Comparing")
        self._session = session
        self._pair: Pair | None = None
        self._queries = session.grading.listing.by_id
        if isinstance(work, Sequence):
            queries = [query for query in self._queries.values() if query.text]
            depth = session.k
            self.pooling.run(lambda progress: Pooled(work, queries, depth, progress), self._begin)
        else:
            self._begin(work)

    @property
    def jobs(self) -> list[Job[Any]]:
        return [self.pooling, self.fetching, self.comparing]

    @property
    def ready(self) -> bool:
        return not (self.pooling.busy or self.fetching.busy)

    @property
    def question(self) -> Question | None:
        question = self.fetching.value
        return question if question and question.pair == self._pair else None

    @property
    def outcome(self) -> list[Comparison] | None:
        """Each system against the first, once nothing is left to judge."""
        return None if self._pair or self.comparing.busy else self.comparing.value

    def query(self, pair: Pair) -> Query:
        """A query that was deleted meanwhile comes back with its next grade."""
        saved = self._session.grading.listing.by_id.get(pair.query_id)
        return saved or replace(self._queries[pair.query_id], grades={}, details={})

    def grade(self, grade: int) -> None:
        if self.fetching.error:
            raise WorkbenchError("The document could not be fetched. Ctrl+R retries, and s skips.")
        if question := self.question:
            pair = question.pair
            grading = self._session.grading
            grading.grade(self.query(pair), pair.doc_id, grade, question.document, self.note)
            self.answers.append(Answer(pair, skipped=False))
            self._ask_next()

    def skip(self) -> None:
        if self.task and self._pair:
            self.task.skip(self._pair)
            self.answers.append(Answer(self._pair, skipped=True))
            self._ask_next()

    def undo(self) -> None:
        if not (self.answers and self.task):
            raise WorkbenchError("Nothing to undo.")
        pair, skipped = self.answers.pop()
        if skipped:
            self.task.unskip(pair)
        else:
            self._session.grading.undo()
        self._ask(pair)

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
        judged = session.grading.listing.judged
        measure = session.lead
        self.comparing.run(lambda progress: verdicts(systems, judged, measure, progress))

    def _ask(self, pair: Pair) -> None:
        search = self._session.search
        text = self.query(pair).text

        def fetch(progress: Progress) -> Question:
            ranker = search.tuned.ranker()
            document = ranker.collection.document(pair.doc_id)
            return Question(pair, document, View(search, ranker, ranker.words(text)))

        self._pair = pair
        self.note = ""
        self.fetching.run(fetch)
        self.fetching.collect(QUICK)
