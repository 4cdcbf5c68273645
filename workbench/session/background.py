"""The jobs that every session has: searching, scoring, saving and keeping the index current."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from workbench.errors import WorkbenchError
from workbench.evaluation.auditing.audit import Audit, audit
from workbench.evaluation.systems.system import System
from workbench.judgments.model import Judgments
from workbench.progress import Progress
from workbench.project.settings import Settings
from workbench.ranking.engine import Engine
from workbench.session.building import carried_over, file_version
from workbench.session.jobs import QUICK, Job
from workbench.session.scoring import Scoring
from workbench.session.view import Search, View
from workbench.settings.sources import is_api
from workbench.text import count

if TYPE_CHECKING:
    from workbench.session.session import Session

DEBOUNCE = 0.15  # Seconds without a new letter before a costly search starts.
_PAINT = 0.004  # Seconds that it takes to paint the screen once more.


class Background:
    """Derives the session's view and evaluation from its state, and watches its files."""

    def __init__(self, session: "Session") -> None:
        self.page_size = 10  # how many results are on screen
        self._session = session
        self._said: set[str] = set()
        self._wanted: tuple[View, frozenset[str]] = session.view, frozenset()

        jobs = session.jobs
        self.opening_system: Job[System] = jobs.add("Opening the system")
        self.opening_baseline: Job[System] = jobs.add("Opening the baseline")
        self.searching = jobs.derive(
            "Searching", lambda: (session.search,), self._search, session.show
        )
        # The selected document is fetched alone, so that it can be graded if a neighbour fails.
        self.fetching = jobs.derive("Fetching the document", self._missing_selection, _load)
        self.fetching_page = jobs.derive("Fetching documents", self._missing_page, _load)
        self.scoring = Scoring(session)
        self.saving = jobs.derive(
            "Saving", lambda: (session.grading.store.judgments,), self._save, every=1
        )
        self.indexing = jobs.derive(
            "Indexing", lambda: (session.engine,), self._index_if_stale, self._reopen, every=1
        )
        jobs.derive("Reading the settings", self._config, self._read_settings, session.follow)
        self._audited = Audit()
        jobs.derive("Checking the grades", self._audit_inputs, self._audit, self._follow)
        jobs.derive("Looking for lost grades", lambda: (), self._announce_lost)
        jobs.derive("Looking at the corpus", lambda: (), self._suggest_passages)

    def update(self) -> None:
        """Bring all the jobs up to date. Scoring is waited for if that saves a paint."""
        jobs = self._session.jobs
        jobs.update()
        for job in self.scoring.lead, self.scoring.deep:
            if job.seconds < _PAINT and job.collect(_PAINT):
                jobs.update()

    def update_results(self) -> None:
        """Bring only the results up to date, waiting a moment if they are known to be quick."""
        opening = self.opening_system, self.opening_baseline, *self._session.builder.jobs
        for job in *opening, self.searching, self.fetching:
            job.refresh()
            job.collect(QUICK if job.seconds < QUICK and not job.slow else 0)

    def load(self, doc_ids: Sequence[str]) -> None:
        """Have these documents fetched and explained, since they are on screen."""
        view = self._session.view
        missing = {doc_id for doc_id in doc_ids if doc_id not in view.explanations}
        wanted = self._wanted[1] if self._wanted[0] is view else frozenset()
        if missing <= wanted:
            return
        self._wanted = view, frozenset(missing | (wanted - view.explanations.keys()))
        self.fetching_page.refresh()
        if self.fetching_page.seconds < QUICK:
            self.fetching_page.collect(QUICK)

    def open_system(self, text: str) -> None:
        """Show the system that the text names, once it has been read."""
        self._open(self.opening_system, text, self._session.use)

    def open_baseline(self, text: str) -> None:
        self._open(self.opening_baseline, text, self._session.pin)

    def _open(self, job: Job[System], text: str, use: Callable[[System], None]) -> None:
        if text == "-":
            raise WorkbenchError("Name a file: the app cannot read standard input.")
        project = self._session.project
        setting = self._session.setting
        if not (project.is_run(text) or project.function_named(text)):
            project.settings.layers(text)  # a slip is refused while it can still be mended
        job.cancel()
        job.run(lambda progress: project.system(text, progress, setting), use)

    def _search(self, search: Search, progress: Progress) -> View:
        last = self._session.view
        same_text = search.text == last.search.text
        if not same_text and _is_costly(search, last):
            time.sleep(DEBOUNCE)
            progress(0)
        view = self._with_own_caveats(View.of(search, last))
        rank = view.ranking.ranks.get(self._session.selected or "", 1) if same_text else 1
        page = view.ranking.doc_ids[max(rank - self.page_size, 0) : rank - 1 + self.page_size]
        # This only saves a second paint. If it fails, the jobs that fetch documents will say so.
        with suppress(Exception):
            view.load(page)
        return view

    def _with_own_caveats(self, view: View) -> View:
        """What holds for every query under a model is said once, and leaves the words in sight."""
        if view.ranker.collection.remote or not (general := view.ranker.caveats([])):
            return view
        for caveat in set(general) - self._said:
            self._session.jobs.notify(caveat, "warning")
        self._said.update(general)
        return replace(view, caveats=[caveat for caveat in view.caveats if caveat not in general])

    def _missing_selection(self) -> tuple[View, frozenset[str]] | None:
        view = self._session.view
        doc_id = self._session.selected
        if doc_id is None or doc_id in view.explanations:
            return None
        return view, frozenset([doc_id])

    def _missing_page(self) -> tuple[View, frozenset[str]] | None:
        return self._wanted if self._wanted[0] is self._session.view else None

    def _save(self, judgments: Judgments, progress: Progress) -> None:
        """Also picks up changes that were made to the file from outside."""
        # Notices are sent from here, since a newer save would drop this one's result.
        for notice in self._session.grading.store.sync():
            self._session.jobs.notify(notice, "warning")

    def _index_if_stale(self, engine: Engine, progress: Progress) -> Engine | None:
        if not engine.collection.stale():
            return None
        session = self._session
        new = session.project.reopen(progress)
        if new.collection.remote:
            return new  # A half-edited template must fail the search, and not this job.
        for system in session.tuned, session.baseline:
            if system and system.tunable:
                carried_over(system.tunable.setting, new).ranker(progress)
        return new

    def _reopen(self, engine: Engine | None) -> None:
        if engine:
            self._session.reopen(engine)
            if engine.collection.remote:
                self._session.jobs.notify("The template changed.")
            else:
                self._session.jobs.notify("The corpus changed, and has been indexed again.")

    def _config(self) -> tuple[tuple[int, int]] | None:
        file = self._session.project.file
        version = file_version(file) if file else None
        return (version,) if version else None

    def _read_settings(self, version: tuple[int, int], progress: Progress) -> Settings:
        return self._session.project.read_settings()

    def _audit_inputs(self) -> tuple[Engine, int]:
        """The user's own grades are of the present texts, so they need no audit."""
        return self._session.engine, self._session.grading.store.outside_changes

    def _audit(self, engine: Engine, outside_changes: int, progress: Progress) -> Audit:
        return audit(self._session.grading.store.judgments, engine.collection)

    def _follow(self, found: Audit) -> None:
        self._session.grading.follow(found)
        misfits = {*found.gone, *found.changed, *found.moved, *found.lost}
        old = self._audited
        if misfits - {*old.gone, *old.changed, *old.moved, *old.lost}:
            grades = count(len(misfits), "grade")
            message = f"{grades} on gone, changed or renamed documents. Press C to see."
            self._session.jobs.notify(message, "warning")
        self._audited = found

    def _suggest_passages(self, progress: Progress) -> None:
        session = self._session
        if length := session.collection.long_documents(session.saved):
            session.jobs.notify(
                f"The documents are long, about {length:,} characters each. To rank their "
                "passages, press A on the results and choose passages."
            )

    def _announce_lost(self, progress: Progress) -> None:
        store = self._session.grading.store
        if lost := [grade for grade in store.lost() if not grade.disputed]:
            message = f"{store.path.name} lacks {count(len(lost), 'grade')} that it once had."
            self._session.jobs.notify(f"{message} Press R to see or restore them.", "warning")


def _is_costly(search: Search, last: View) -> bool:
    """Whether a search for each letter would burden a server, cost money or hold up the next."""
    systems = (search.tuned, search.reference.tunable)
    paid = any(system and is_api(system.setting.embedder) for system in systems)
    return search.tuned.collection.remote or paid or last.seconds > DEBOUNCE


def _load(view: View, doc_ids: frozenset[str], progress: Progress) -> None:
    view.load(sorted(doc_ids))
