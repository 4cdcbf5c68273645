"""Keeps the session's view, evaluation, file and index up to date, without making a key wait."""

import asyncio
import time
from collections.abc import Callable, Sequence
from typing import Any

from textual.screen import Screen

from workbench.errors import WorkbenchError
from workbench.evaluation.audit import Audit, audit
from workbench.evaluation.systems import Ranker
from workbench.progress import Progress
from workbench.ranking.source import Source
from workbench.session.evaluation import Evaluation, Evaluations
from workbench.session.session import Session
from workbench.session.view import Search, View
from workbench.settings.setting import Region
from workbench.text import count
from workbench.tui.lane import Lane, Superseded

DEBOUNCE = 0.15  # before a search that goes over the network
PATIENCE = 5.0  # how long a key may wait for the ranking that it is meant for


class Live:
    def __init__(self, session: Session, home: Screen[Any], paint: Callable[[], None]) -> None:
        self.session, self._home, self._paint = session, home, paint
        self.page = 10  # how many results are on screen
        self.save_error = self.score_error = ""
        self._lanes: list[Lane] = []
        self.searching, self.indexing, self.errands = self.lane(), self.lane(), self.lane()
        self.scoring, self._saving = self.lane(self._score_failed), self.lane(self._save_failed)
        self._loading, self._preparing = self.lane(), False
        self._evaluations = Evaluations(session.measures)
        self._search: Search | None = session.search
        self._scored: object = None
        self._wanted: set[str] = set()
        self._updating = False
        self._next_look = 0.0
        self._ticks = 0

    def start(self) -> None:
        self._home.set_interval(0.25, self._tick)
        self._audit()
        self.update()

    def lane(self, fail: Callable[[str], None] | None = None) -> Lane:
        self._lanes.append(Lane(self._home.call_later, fail or self._failed))
        return self._lanes[-1]

    def close(self) -> None:
        for lane in self._lanes:
            lane.close()

    @property
    def idle(self) -> bool:
        return not any(lane.busy for lane in self._lanes)

    def update(self) -> None:
        """Call after any change to the session."""
        session, self._updating = self.session, True
        try:
            if (search := session.search) != self._search:
                self._rank(search)
            wanted = session.system, session.baseline, session.measures, session.grading.listing
            if wanted != self._scored:
                self._scored = wanted
                self._score()
        finally:
            self._updating = False
        self._paint()
        if session.grading.store.unsaved and not self.save_error:
            self._save()

    async def until(self, ready: Callable[[], object]) -> None:
        """Later keys wait behind the one that awaits this, so they keep their order."""
        deadline = time.monotonic() + PATIENCE
        while not ready():
            if time.monotonic() > deadline:
                raise WorkbenchError("The results have not come yet, so that key did nothing.")
            await asyncio.sleep(0.002)

    async def ranked(self) -> str | None:
        """The selected document, once the results are those of the query as typed."""
        session = self.session

        def ready() -> bool:
            if session.ranked and session.selected:
                self.load([session.selected])
                return session.selected in session.view.passages
            return session.ranked

        await self.until(ready)
        return session.selected

    def load(self, doc_ids: Sequence[str]) -> None:
        view = self.session.view
        new = [doc_id for doc_id in doc_ids if doc_id not in view.explanations]
        if not self._wanted.issuperset(new):
            self._wanted, updating, self._updating = set(new), self._updating, True
            self._loading.run(lambda _: view.load(new), self._changed, patient=True)
            self._updating = updating

    def _changed(self, _: object = None) -> None:
        if not self._updating:
            self._paint()

    def _failed(self, message: str) -> None:
        self._home.notify(message, severity="error")
        self._changed()

    def _rank(self, search: Search) -> None:
        last, page, selected = self.session.view, self.page, self.session.selected
        pause = search.ranker.source.remote and search.text != last.search.text

        def job(progress: Progress) -> View:
            if pause:
                time.sleep(DEBOUNCE)
                progress(0)
            view = View.of(search, last)
            at = view.ranking.ranks.get(selected or "", 1) if last.search.text == search.text else 1
            view.load(view.ranking.doc_ids[max(at - page, 0) : at - 1 + page])
            return view

        def then(view: View) -> None:
            self.session.view, self._wanted = view, set()
            self._changed()

        self._search = search
        self.searching.run(job, then, patient=not pause)

    def _score(self) -> None:
        session = self.session
        if self._evaluations.measures != session.measures:
            self._evaluations = Evaluations(session.measures)
        evaluations, system, baseline = self._evaluations, session.system, session.baseline
        queries = session.grading.listing.judged

        def then(evaluation: Evaluation) -> None:
            session.evaluation, self.score_error, self._preparing = evaluation, "", True
            self._changed()

        self.scoring.run(lambda p: evaluations.of(system, baseline, queries, p), then, patient=True)

    def _score_failed(self, message: str) -> None:
        self.session.evaluation, self.score_error = None, message
        self._changed()

    def _prepare(self) -> None:
        """Gather the judged queries' candidates, so that steps of k1 and b are quick."""
        session, evaluations, ranker = self.session, self._evaluations, self.session.system
        untuned = session.source.remote and session.setting == session.source.default
        if isinstance(ranker, Ranker) and not untuned:  # spare a cluster until it is needed
            queries, region = session.grading.listing.judged, Region.around(ranker.setting)

            def still_useful(done: float) -> None:  # a grade or a step is no reason to start over
                if session.ranker.setting not in region or evaluations is not self._evaluations:
                    raise Superseded

            self.scoring.aside(lambda: evaluations.board.prepare(ranker, queries, still_useful))

    def _save(self) -> None:
        store = self.session.grading.store
        before = store.judgments, store.unsaved, self.save_error

        def job(_: Progress) -> None:
            # Told from here, since a newer save would keep this one's result from arriving.
            for notice in store.sync():
                self._home.notify(notice, severity="warning")

        def then(_: None) -> None:
            self.save_error = ""
            if store.judgments is not before[0]:
                self.update()
            elif any(before[1:]):
                self._paint()

        self._saving.run(job, then)

    def _save_failed(self, message: str) -> None:
        if message != self.save_error:
            self.save_error = message
            self._failed(message)

    def _tick(self) -> None:
        self._ticks += 1
        if self._preparing and not self.scoring.busy:
            self._preparing = False
            self._prepare()
        if self._ticks % 4 == 0 and not self._saving.busy:
            self._save()  # retries a failed save, and picks up changes made outside
        if time.monotonic() > self._next_look and not self.indexing.busy:
            self._look()
        if self.scoring.slow or any(lane.busy and lane.progress for lane in self._lanes):
            self._paint()

    def _look(self) -> None:
        """See whether the corpus has changed, the less often the longer that takes."""
        session, source = self.session, self.session.source

        def job(progress: Progress) -> Source | None:
            return session.project.open_source(progress) if source.stale() else None

        def then(new: Source | None) -> None:
            self._next_look = time.monotonic() + (1 if new else 1 + 50 * self.indexing.seconds)
            if new:
                session.reopen(new)
                self._home.notify("The corpus changed, and has been indexed again.")
                self._audit()
                self.update()

        self._next_look = time.monotonic() + 30  # stands if indexing fails
        self.indexing.run(job, then)

    def _audit(self) -> None:
        judgments, source = self.session.grading.store.judgments, self.session.source

        def then(found: Audit) -> None:
            if grades := len(found.gone) + len(found.changed):
                message = f"{count(grades, 'grade')} on gone or changed documents. Press C to see."
                self._home.notify(message, severity="warning")

        self.indexing.run(lambda _: audit(judgments, source), then)
