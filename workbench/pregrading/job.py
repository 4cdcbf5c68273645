"""One run of pregrading: what is still to be asked, and asking it."""

import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing

from workbench.errors import WorkbenchError
from workbench.pregrading.cache import AssessmentCache
from workbench.pregrading.grader import Grader, Question
from workbench.pregrading.output import ModelFile
from workbench.pregrading.replies import Assessment
from workbench.progress import Progress

SAVE_SECONDS = 2
# After this many failures in a row the fault is hardly the pairs', and going on wastes money.
MAX_FAILURES = 50


class PregradingJob:
    """The questions of a pool, sorted into those that have an answer and those that cost money.

    Making one sends nothing and writes nothing. A question that once got an unusable reply counts
    as failed from the start, unless `retry` is given.
    """

    def __init__(
        self,
        pool: Sequence[Question],
        file: ModelFile | None,
        cache: AssessmentCache | None,
        *,
        retry: bool = False,
    ) -> None:
        self.pool = pool
        self.failures: dict[str, WorkbenchError] = {}  # by the digest of the question
        self._file = file
        self._cache = cache
        self._unsaved: list[tuple[Question, Assessment]] = []
        # Two documents with the same text make the same question, which is asked once.
        self._open: dict[str, list[Question]] = defaultdict(list)
        in_file = file.assessments() if file else {}
        for question in pool:
            if file and file.has(question):
                continue
            if known := in_file.get(question.digest):
                self._unsaved.append((question, known))
            else:
                self._open[question.digest].append(question)
        self._take_from_cache()
        if cache and not retry:
            for question in self.to_ask:
                if fault := cache.get_unusable(question.message):
                    self.failures[question.digest] = fault

    @property
    def to_ask(self) -> list[Question]:
        return [alike[0] for key, alike in self._open.items() if key not in self.failures]

    @property
    def graded(self) -> int:
        """How many pairs of the pool have a grade."""
        return len(self.pool) - sum(map(len, self._open.values()))

    @property
    def failed(self) -> list[tuple[Question, WorkbenchError]]:
        failures = self.failures.items()
        return [(question, error) for key, error in failures for question in self._open[key]]

    def run(self, grader: Grader, progress: Progress) -> None:
        """Ask, and save as the answers come. However it ends, the file holds all that came."""
        to_ask = self.to_ask
        # Pairs that failed last time come first again, and must not keep the rest from being tried.
        patience = MAX_FAILURES + self.graded
        in_a_row = 0
        self._save()
        saved_at = time.monotonic()
        try:
            with closing(grader.answers(to_ask)) as answers:
                for number, (question, outcome) in enumerate(answers, 1):
                    if isinstance(outcome, Assessment):
                        self._accept(question, outcome)
                        in_a_row = 0
                    else:
                        self.failures[question.digest] = outcome
                        in_a_row += 1
                    if in_a_row >= patience:
                        raise WorkbenchError(f"{in_a_row} requests in a row failed: {outcome}")
                    if time.monotonic() - saved_at > SAVE_SECONDS:
                        self._save()
                        saved_at = time.monotonic()
                    progress(number / len(to_ask))
        finally:
            self._take_from_cache()
            self._save()

    def _accept(self, question: Question, assessment: Assessment) -> None:
        self._unsaved += [(alike, assessment) for alike in self._open.pop(question.digest)]

    def _take_from_cache(self) -> None:
        if self._cache:
            for question in self.to_ask:
                if known := self._cache.get(question.message):
                    self._accept(question, known)

    def _save(self) -> None:
        if self._file and self._unsaved:
            self._file.save(self._unsaved)
            self._unsaved = []
