"""The query, the setting and the selection. Every method here is quick."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from math import inf

from workbench.errors import WorkbenchError
from workbench.evaluation.measuring.measures import DEPTH, Measure
from workbench.evaluation.systems.setting import SettingSystem
from workbench.evaluation.systems.system import System
from workbench.judgments.model import Query, query_key
from workbench.project import Project
from workbench.project.settings import Settings
from workbench.ranking.collection import Collection
from workbench.ranking.document import Document
from workbench.ranking.engine import Engine
from workbench.session.background import Background
from workbench.session.building import Builder, carried_over, file_versions, without_models
from workbench.session.evaluation import Evaluation, query_scores
from workbench.session.experiments import Experiments
from workbench.session.grading import Grading, Listing, Step
from workbench.session.jobs import Jobs
from workbench.session.measure_choice import MeasureChoice
from workbench.session.query_list import Order, QueryList
from workbench.session.selection import Selection
from workbench.session.view import Search, View
from workbench.settings.setting import Setting
from workbench.settings.syntax import Changes

_WHOLE = 10**9  # a depth that takes in all of a run


class Session:
    """What the user is working on. `background` derives the view and the evaluation from it."""

    def __init__(self, project: Project, grading: Grading) -> None:
        self.project = project
        self.grading = grading
        self.jobs = Jobs()
        project.access.notice = self.jobs.notify  # what is about to be sent to an endpoint
        project.access.status = self.jobs.notify
        self.experiments = Experiments(project, grading)

        self._system_of = lru_cache(maxsize=4)(SettingSystem)  # asked for many times a key
        self.engine = project.engine()
        self.saved = project.current().setting
        self.setting = without_models(self.saved)  # never one whose ranker is still being built
        self.shown_fields = project.shown_fields()
        self.other: System | None = None  # shown in place of the setting, such as a run file
        self.baseline: System | None = None
        self.slider_keys: list[str] = []  # levers that keep a slider even while they are off
        self.builder = Builder(self.jobs, self.setting)
        self.measure_choice = MeasureChoice(project.measures, self.jobs, self._compared)

        self.text = ""
        self.finding = False  # whether `text` searches on behalf of the picked query
        self.all_judged = False  # whether to list the query's judgments and not its results
        self.query_list = QueryList(self)
        self._picked: Query | None = None
        self._typed: tuple[object, Query] = None, Query("", "")
        self._selection = Selection()
        self._judged_rows: list[str] = []

        self.view = View(self.search, self.tuned.ranker())
        self.background = Background(self)
        self._own_scores: tuple[object, dict[str, float]] = None, {}
        self.tune(self.saved)

    # The query

    @property
    def query(self) -> Query:
        """The query that grades go to."""
        if picked := self._picked:
            return self.grading.listing.by_id.get(picked.id) or Query(picked.id, picked.text)
        state = self.text, self.grading.listing
        if state != self._typed[0]:
            self._typed = state, self.grading.query(self.text)
        return self._typed[1]

    def type(self, text: str) -> None:
        if query_key(text) != query_key(self.text):
            self._selection = Selection()
            self.all_judged = False
            if not self.finding:
                self._picked = None
        self.text = text

    def pick(self, query: Query, doc_id: str | None = None) -> None:
        self._picked = query
        self.text = query.text
        self.finding = False
        self._selection = Selection(doc_id)
        self._judged_rows = []

    def find_more(self, text: str) -> None:
        """Search for other words, while grades still go to this query."""
        if not self.query.text:
            raise WorkbenchError("Type or choose a query first.")
        self.pick(self.query)
        self.text = text
        self.finding = True
        self.all_judged = False

    # The system

    @property
    def collection(self) -> Collection:
        return self.engine.collection

    @property
    def tuned(self) -> SettingSystem:
        """The setting as a system, whether or not another is shown in its place."""
        return self._system_of(self.engine, self.setting)

    @property
    def system(self) -> System:
        """What is shown."""
        return self.other or self.tuned

    @property
    def systems(self) -> list[System]:
        """The baseline, if there is one that differs, and then what is shown."""
        if self.baseline and self.baseline != self.system:
            return [self.baseline, self.system]
        return [self.system]

    @property
    def opening(self) -> bool:
        """Whether a system or a baseline that was just asked for is about to be shown."""
        background = self.background
        jobs = background.opening_system, background.opening_baseline, *self.builder.jobs
        return any(job.imminent for job in jobs)

    def name_of(self, system: System) -> str:
        """For the screen: a setting's name, or else how it differs from the project's own."""
        if not system.tunable:
            return system.name
        setting = system.tunable.setting
        return "the saved setting" if setting == self.saved else self.project.name_of(setting)

    def change(self, changes: Changes) -> None:
        self.tune(self.collection.changed(self.setting, changes))

    def tune(self, setting: Setting) -> None:
        """Rank by this setting: at once, or when its ranker has been built in the background."""
        self.background.opening_system.dismiss()
        system = SettingSystem(self.engine, setting)
        if self.engine.ready(setting):
            self.setting = system.setting
            self.other = None
        else:
            # Sliders that are moved in the meantime keep their new values.
            changes = setting.changes_from(self.setting)
            self.builder.build(system, "setting", lambda: self.change(changes))

    def use(self, system: System) -> None:
        """Show this system, in place of any that is still being built."""
        self.builder.forget("setting")
        if system.tunable:
            self.tune(system.tunable.setting)
        else:
            self.other = system

    def pin(self, baseline: System | None) -> None:
        """With a baseline, the queries that lost most come first."""
        self.builder.forget("baseline")
        self.background.opening_baseline.dismiss()
        tunable = baseline.tunable if baseline else None
        if tunable and not tunable.engine.ready(tunable.setting):
            self.builder.build(tunable, "baseline", lambda: self.pin(baseline))
            return
        self.baseline = baseline
        self.query_list.order = Order.WORST_FIRST if baseline else Order.FILE

    def follow(self, settings: Settings) -> None:
        """Take in a change to workbench.toml. An unsaved setting stays on screen."""
        self.project.settings = settings
        before = self.saved
        self.saved = self.project.current().setting
        if self.saved in (before, self.setting):
            return
        news = f"The project's own setting changed in its file: {self.saved.described(before)}."
        if self.setting == before and not (self.other or self.builder.waits_for("setting")):
            self.tune(self.saved)
            self.jobs.notify(news)
        else:
            self.jobs.notify(f"{news} L loads it.", "warning")

    def reopen(self, engine: Engine) -> None:
        """Go on with a new index of the corpus, on which the setting's ranker is built."""
        self.engine = engine
        self.setting = carried_over(self.setting, engine).setting
        self.saved = carried_over(self.saved, engine).setting
        if self.baseline and (old := self.baseline.tunable):
            self.baseline = carried_over(old.setting, engine, old.called)

    @property
    def _saved_system(self) -> SettingSystem | None:
        """Unless its ranker is still being built."""
        built = self.saved == self.setting or self.engine.ready(self.saved)
        return self._system_of(self.engine, self.saved) if built else None

    @property
    def search(self) -> Search:
        query = self.query
        own_text = query.text if self.finding else self.text
        reference = self.baseline or self._saved_system or self.system
        depth = max(DEPTH, *(measure.depth for measure in self.measures))
        if self.system.stored:
            depth = _WHOLE
        files = file_versions(self.tuned, reference)
        systems = self.tuned, self.system, reference
        own_answer = query.grades.get(query.id, 0) > 0
        return Search(self.text, query.id, own_text, *systems, depth, files, own_answer)

    # The measures

    @property
    def measures(self) -> tuple[Measure, ...]:
        return self.measure_choice.measures

    @property
    def lead(self) -> Measure:
        return self.measure_choice.lead

    @property
    def k(self) -> int:
        return self.measure_choice.k

    def _compared(self) -> tuple[System, System, Listing]:
        reference = self.baseline or SettingSystem(self.engine, self.saved)
        return reference, self.system, self.grading.listing

    @property
    def evaluation(self) -> Evaluation | None:
        """The latest. It is of an earlier state while `background.scoring.lead` is busy."""
        return self.background.scoring.evaluation

    def own_scores(self) -> dict[str, float]:
        """The query's value under each measure."""
        query = self.query
        if not (query.grades and self.ranked):
            return {}
        state = self.view, query, self.measures
        if state != self._own_scores[0]:
            scores = query_scores(self.view.search.system, query, self.view.own, self.measures)
            self._own_scores = state, scores
        return self._own_scores[1]

    def need_grades(self) -> None:
        if not self.grading.listing.judged:
            raise WorkbenchError("That needs some grades first.")

    # The results

    def show(self, view: View) -> None:
        if view.search.tuned.setting.passages != self.view.search.tuned.setting.passages:
            self._selection = Selection()  # every result has a new id
        self.view = view
        self._selection.hold(self.rows)

    @property
    def ranked(self) -> bool:
        """Whether the view is of the query as typed. Only then may it be graded."""
        shown = self.view.search
        return shown.text == self.text and shown.query_id == self.query.id

    @property
    def ready(self) -> bool:
        """Whether the results and the selected document have come, or have failed to."""
        return not (self.background.searching.busy or self.background.fetching.busy)

    @property
    def rows(self) -> Sequence[str]:
        if not self.all_judged:
            return self.view.ranking.doc_ids if self._showable else []
        # Rows keep their places while they are graded, and a cleared one stays.
        grades = self.query.grades
        ranks = self.view.own.ranks
        listed = set(self._judged_rows)
        new = [doc_id for doc_id in grades if doc_id not in listed]
        self._judged_rows += sorted(new, key=lambda d: (-grades[d], ranks.get(d, inf)))
        return self._judged_rows

    @property
    def _showable(self) -> bool:
        """After a failed search, the last results must not pass for the new ones."""
        return not self.background.searching.error

    @property
    def why_empty(self) -> str:
        if self.all_judged:
            return "This query has no grades yet."
        return self.background.searching.error or self.view.why_empty

    def toggle_all_judged(self) -> None:
        self.all_judged = not self.all_judged
        self._judged_rows = []
        self._selection = Selection()
        self._selection.hold(self.rows)

    @property
    def cursor(self) -> int:
        return self._selection.row(self.rows)

    @property
    def selected(self) -> str | None:
        return self._selection.document(self.rows)

    @property
    def why_no_selection(self) -> str:
        if not self.rows:
            return "There is no result."
        if self.cursor == len(self.rows):
            return "That was the last result. Move up to go back to it."
        return "The selected document has left the list, or its top. Move to a result."

    def select(self, row: int) -> None:
        self._selection.go(self.rows, row)

    def move(self, rows: int) -> None:
        self._selection.move(self.rows, rows)

    def target(self) -> str:
        """The document that a key acts on. It refuses if there is none."""
        if (doc_id := self.selected) and self.ranked:
            return doc_id
        raise WorkbenchError(self.why_no_selection)

    def document(self, doc_id: str) -> Document | None:
        preview = self.view.previews.get(doc_id)
        return preview.document if preview else None

    # The grades

    @property
    def scale(self) -> Mapping[int, str]:
        """The grades that can be given, with their meanings."""
        return self.grading.scale

    @property
    def least_relevant_grade(self) -> int:
        return min(grade for grade in self.scale if grade > 0)

    def check_grade(self, grade: int) -> None:
        if grade not in self.scale:
            grades = ", ".join(f"{grade} {label}" for grade, label in self.scale.items())
            raise WorkbenchError(f"The grades are {grades}.")

    def grade(self, grade: int | None, *, advance: bool = False) -> None:
        """Grade the selected document, or clear its grade with None."""
        if grade is not None:
            self.check_grade(grade)
        doc_id = self.target()
        if grade is not None and doc_id not in self.view.previews:
            raise WorkbenchError("This document could not be fetched. Ctrl+R tries again.")
        self.grading.grade(self.query, doc_id, grade, self.document(doc_id))
        if advance:
            self._selection.advance(self.rows)

    def revisit(self, step: Step) -> None:
        """Go to where an undone step was taken."""
        change = step.changes[0]
        query = change.after or change.before
        if query and not (self.finding and query.id == self.query.id):
            self.pick(query)
        self._selection = Selection(step.doc_id)
