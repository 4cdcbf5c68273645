"""The query, the setting and the selection. Every method here is quick."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from workbench.errors import WorkbenchError
from workbench.evaluation.formulas import ndcg
from workbench.evaluation.measures import DEPTH, Measure, parse_measures
from workbench.evaluation.scores import Evaluator
from workbench.evaluation.systems import Ranker, System, found_in
from workbench.judgments.model import Query, query_key
from workbench.project import Project
from workbench.ranking.document import Document
from workbench.ranking.source import Source
from workbench.session.evaluation import Evaluation
from workbench.session.grading import Grading, Step
from workbench.session.view import Search, View
from workbench.settings.setting import Setting

ORDERS = ("file order", "worst first", "best first")
_parsed = lru_cache(maxsize=16)(parse_measures)


class Session:
    def __init__(self, project: Project, source: Source, grading: Grading) -> None:
        self.project, self.source, self.grading = project, source, grading
        self.setting = self.saved = project.setting(source)
        self.other: System | None = None  # shown in place of the setting, such as a run file
        self.baseline: System | None = None
        self.choose_measures(project.measures)
        self.text = ""
        self.finding = False  # whether `text` searches on behalf of the picked query
        self.all_judged = False  # whether to list the query's judgments and not its results
        self.order = ORDERS[0]
        self._picked: Query | None = None
        self._selected: str | None = None
        self._judged_rows: list[str] = []
        self.view = View(self.search)
        self.evaluation: Evaluation | None = None

    # The query

    @property
    def query(self) -> Query:
        """The query that grades go to."""
        if picked := self._picked:
            return self.grading.listing.by_id.get(picked.id) or Query(picked.id, picked.text)
        return self.grading.query(self.text)

    def type(self, text: str) -> None:
        if query_key(text) != query_key(self.text):
            self._selected, self.all_judged = None, False
            self._picked = self._picked if self.finding else None
        self.text = text

    def pick(self, query: Query, doc_id: str | None = None) -> None:
        self._picked, self.text, self.finding = query, query.text, False
        self._selected, self._judged_rows = doc_id, []

    def find_more(self, text: str) -> None:
        if not self.query.text:
            raise WorkbenchError("Type or choose a query first.")
        self.pick(self.query)
        self.text, self.finding, self.all_judged = text, True, False

    def queries(self) -> list[Query]:
        """In the chosen order: by the lead measure, or by its change if there is a baseline."""
        queries, evaluation = list(self.grading.listing.by_id.values()), self.evaluation
        if (
            self.order == ORDERS[0]
            or not evaluation
            or self.lead.name not in evaluation.scores.mean
        ):
            return queries
        values = evaluation.scores.of(self.lead.name)
        if evaluation.baseline:
            values = values - evaluation.baseline.of(self.lead.name)
        signed = values if self.order == ORDERS[1] else -values
        keys = dict(zip(evaluation.columns, signed.tolist(), strict=True))
        return sorted(queries, key=lambda query: keys.get(query.id, float("inf")))

    # The system

    @property
    def ranker(self) -> Ranker:
        return self.other if isinstance(self.other, Ranker) else Ranker(self.source, self.setting)

    @property
    def system(self) -> System:
        return self.other or self.ranker

    def tune(self, setting: Setting) -> None:
        self._selected = self.selected if self.ranked else self._selected
        self.setting, self.other = setting, None

    def use(self, system: System) -> None:
        if isinstance(system, Ranker) and system.source is self.source:
            self.tune(system.setting)
        else:
            self.other = system

    def pin(self, baseline: System | None) -> None:
        """With a baseline, the queries that lost most come first."""
        self.baseline, self.order = baseline, ORDERS[bool(baseline)]

    def reopen(self, source: Source) -> None:
        """Go on with a new index of the corpus, whose fields may differ."""

        def fitted(setting: Setting) -> Setting:
            kept = {name: w for name, w in setting.weights.items() if name in source.fields}
            return replace(setting, weights=kept)

        if isinstance(old := self.baseline, Ranker) and old.source is self.source:
            self.baseline = Ranker(source, fitted(old.setting), old.label)
        self.source, self.setting, self.saved = source, fitted(self.setting), fitted(self.saved)

    @property
    def search(self) -> Search:
        query = self.query
        reference = self.baseline or Ranker(self.source, self.saved)
        own = query.text if self.finding else self.text
        depth = max(DEPTH, *(measure.depth for measure in self.measures))
        depth = depth if isinstance(self.system, Ranker) else 10**9
        return Search(self.text, query.id, own, self.ranker, self.system, reference, depth)

    # The measures

    def choose_measures(self, names: Sequence[str]) -> None:
        measures = parse_measures(names)
        self._names = [measure.name for measure in measures]
        self._lead = next((n for n, m in enumerate(measures) if m.family.formula is ndcg), 0)
        cutoffs = [m.cutoff for m in (measures[self._lead], *measures) if m.cutoff]
        self.k = self._named_k = cutoffs[0] if cutoffs else 10

    @property
    def measures(self) -> tuple[Measure, ...]:
        """Those that were named with the first k follow it."""
        return _parsed(tuple(re.sub(rf"@{self._named_k}$", f"@{self.k}", n) for n in self._names))

    @property
    def lead(self) -> Measure:
        """The measure that queries are listed by, and that the verdict is about."""
        return self.measures[self._lead % len(self.measures)]

    def next_lead(self) -> None:
        self._lead += 1

    def own_scores(self) -> dict[str, float]:
        if not ((query := self.query).grades and self.ranked):
            return {}
        evaluator, whole = Evaluator([query], self.measures), self.view.search.system.whole
        return evaluator.scores(found_in(self.view.own, query), whole=whole).mean

    # The results

    @property
    def ranked(self) -> bool:
        """Whether the view is of the query as typed. Only then may it be graded."""
        shown = self.view.search
        return shown.text == self.text and shown.query_id == self.query.id

    @property
    def rows(self) -> Sequence[str]:
        if not self.all_judged:
            return self.view.ranking.doc_ids
        # Rows keep their places while they are graded, and a cleared one stays.
        grades, ranks, listed = self.query.grades, self.view.own.ranks, set(self._judged_rows)
        new = [doc_id for doc_id in grades if doc_id not in listed]
        self._judged_rows += sorted(new, key=lambda d: (-grades[d], ranks.get(d, float("inf"))))
        return self._judged_rows

    def toggle_all_judged(self) -> None:
        self.all_judged, self._judged_rows, self._selected = not self.all_judged, [], None

    @property
    def cursor(self) -> int:
        """The selection follows its document, so that a re-rank cannot redirect a grade."""
        rows = self.rows
        return rows.index(self._selected) if self._selected and self._selected in rows else 0

    @property
    def selected(self) -> str | None:
        return rows[self.cursor] if (rows := self.rows) else None

    def select(self, row: int) -> None:
        if rows := self.rows:
            self._selected = rows[max(0, min(row, len(rows) - 1))]

    def document(self, doc_id: str) -> Document | None:
        passage = self.view.passages.get(doc_id)
        return passage.document if passage else None

    def revisit(self, step: Step) -> None:
        """Go to where an undone step was taken."""
        change = step.changes[0]
        query = change.after or change.before
        if query and not (self.finding and query.id == self.query.id):
            self.pick(query)
        self._selected = step.doc_id
