"""Getting a model's grades for many pairs: side by side, and each paid for only once."""

import time
from collections.abc import Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from queue import Empty, SimpleQueue
from threading import Event, Thread

from workbench.errors import WorkbenchError
from workbench.judgments.model import Judgment, Query
from workbench.pregrading.cache import AssessmentCache
from workbench.pregrading.prompt import Prompt, digest, is_echo
from workbench.pregrading.replies import Assessment, read_assessment
from workbench.ranking.document import Document
from workbench.remote.chat import ChatModel, UnusableReplyError
from workbench.remote.endpoint import RejectedError, TooLongError
from workbench.remote.http import TimedOutError, UnreachableError
from workbench.remote.retries import TransientError

MIN_CHARACTERS = 500  # a document is not halved below this, to fit a small context
GRACE_SECONDS = 3  # how long replies that are already being paid for are awaited after a stop

# These may be the fault of one pair, so the others are still tried.
_PAIR_FAULTS = (UnusableReplyError, RejectedError, TimedOutError, TransientError)


@dataclass(frozen=True)
class Question:
    """One query and one document, as they are put to the model."""

    prompt: Prompt
    query: Query
    document: Document
    text: str  # the document, or as much of it as may be sent
    full_length: int

    @property
    def message(self) -> str:
        return self.prompt.filled(self.query.text, self.query.note, self.text)

    @cached_property
    def digest(self) -> str:
        """Two questions with the same digest have the same answer."""
        return digest(self.message)

    @property
    def is_cut(self) -> bool:
        return len(self.text) < self.full_length

    def judgment(self, assessment: Assessment) -> Judgment:
        grade, reason = assessment
        document = self.document
        return Judgment(
            document.id,
            grade,
            document.fingerprint,
            note=reason,
            prompt=self.digest,
            anchor=document.anchor,
        )


class Grader:
    """Puts questions to one model. A failure is handed back as such, and is never a grade."""

    def __init__(self, model: ChatModel, cache: AssessmentCache, jobs: int) -> None:
        self._model = model
        self._cache = cache
        self._jobs = jobs
        self._stopped = Event()

    def answers(
        self, questions: Sequence[Question]
    ) -> Generator[tuple[Question, Assessment | WorkbenchError], None, None]:
        """Each question with its outcome, as they arrive. A fault that dooms all of them is raised.

        Close the iterator to stop. The threads are daemons, so that a slow server cannot keep the
        program from ending, as it would with an executor.
        """
        waiting = SimpleQueue[Question]()
        for question in questions:
            waiting.put(question)
        arrived = SimpleQueue[tuple[Question, Assessment | Exception]]()

        def work() -> None:
            with suppress(Empty):
                while not self._stopped.is_set():
                    question = waiting.get_nowait()
                    try:
                        arrived.put((question, self._assess_and_keep(question)))
                    except Exception as error:  # it is raised or reported on the caller's thread
                        arrived.put((question, error))

        threads = [Thread(target=work, daemon=True) for _ in questions[: self._jobs]]
        try:
            for thread in threads:
                thread.start()
            for _ in questions:
                question, outcome = arrived.get()
                if isinstance(outcome, UnreachableError):
                    raise outcome
                if not isinstance(outcome, Assessment) and not isinstance(outcome, _PAIR_FAULTS):
                    raise outcome
                yield question, outcome
        finally:
            self._stopped.set()
            deadline = time.monotonic() + GRACE_SECONDS
            for thread in filter(Thread.is_alive, threads):
                thread.join(max(deadline - time.monotonic(), 0))

    def _assess_and_keep(self, question: Question) -> Assessment:
        try:
            assessment = self._assess(question)
        except UnusableReplyError as fault:
            self._cache.put_unusable(question.message, fault)
            raise
        self._cache.put(question.message, assessment)
        return assessment

    def _assess(self, question: Question) -> Assessment:
        try:
            reply = self._model.ask(question.message, self._pause)
        except TooLongError:
            half = len(question.text) // 2
            if half < MIN_CHARACTERS:
                raise
            return self._assess(replace(question, text=question.text[:half]))
        if is_echo(reply, question.message):
            raise UnusableReplyError("the reply only repeats the prompt.")
        grade, reason = read_assessment(reply, question.prompt.scale)
        if question.is_cut:
            reason += f" (The model read only the first {len(question.text):,} characters.)"
        return Assessment(grade, reason.strip())

    def _pause(self, seconds: float) -> None:
        if self._stopped.wait(seconds):
            raise WorkbenchError("stopped before the next try.")
