"""Judging away from the app: the pairs for a colleague or a model, and the grades that return."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.evaluation.auditing.audit import audit
from workbench.evaluation.comparing.budget import MOST_JUDGED, budget_to_judge, within
from workbench.evaluation.measuring.measures import parse_measures
from workbench.evaluation.pooling.pool import Pair, Pool
from workbench.evaluation.systems.system import System
from workbench.formats.handout import HandoutRow
from workbench.formats.names import shown
from workbench.judgments.change import same_query
from workbench.judgments.model import Judgments, Query, new_query_id
from workbench.passages.span import Span
from workbench.project import Project
from workbench.project.experiments import draw_sample, open_experiment, read_model_judgments
from workbench.ranking.document import Document
from workbench.ranking.finder import Quote
from workbench.session.grading import Grading


@dataclass
class Imported:
    """What became of the grades in a file that came back."""

    saved: int = 0
    known: int = 0  # they were there already
    left_out: dict[str, list[HandoutRow]] = field(
        default_factory=lambda: defaultdict(list)
    )  # by reason


class Delegation:
    """A project's queries, grades and documents, with no terminal. It needs no corpus for runs."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._collection = project.engine().collection if project.corpus.given else None
        self._shown = project.shown_fields() if self._collection else []
        self.grading = Grading(project)
        self.changed: Sequence[Pair] = ()  # pairs whose text has changed since they were graded
        if self._collection:
            found = audit(self.grading.store.judgments, self._collection)
            self.grading.follow(found)
            self.changed = [Pair(*pair) for pair in found.changed]
        own = self.grading.listing.by_id
        named = project.judgments.model_judgments  # pregrade may be about to write it
        self._by_model = None
        if named and named.exists():
            self._by_model = read_model_judgments(project, Judgments(own))
        # A model's grades may bring queries that the judge does not have yet.
        others = self._by_model.queries.values() if self._by_model else ()
        self.queries = own | {query.id: query.ungraded() for query in others if query.id not in own}

    def pool(self, systems: Sequence[System], depth: int, *, needs_text: bool = False) -> Pool:
        """The systems' top results, and any more that a comparison by characters would read.

        Only run files have any for a query that is just an id.
        """
        needs_text = needs_text or not all(system.stored for system in systems)
        queries = [query for query in self.queries.values() if query.text.strip() or not needs_text]
        if not queries:
            raise WorkbenchError(
                "there are no queries with their text. Name a file of them with --queries."
            )
        judgments = replace(self.grading.listing.judgments, queries=self.queries)
        experiment = open_experiment(self._project, judgments, audited=True)
        for system in systems:
            experiment.check_to_judge(system)
        chars = budget_to_judge(parse_measures(self._project.measures), systems, queries) or 0
        results = []
        for system in systems:
            read = max(depth, MOST_JUDGED) if chars else depth
            rankings = [r.doc_ids for r in experiment.fitted(system).rankings(queries, read)]
            results.append([ids[: max(depth, len(within(ids, chars)))] for ids in rankings])
        return Pool(queries, depth, results)

    def sample(self, systems: Sequence[System], size: int, depth: int) -> list[Pair]:
        """Draw and record a random sample. Returns its pairs that lack a grade, query by query."""
        listing = self.grading.listing
        judgments = replace(listing.judgments, queries=listing.by_id)
        by_model = self._by_model or read_model_judgments(self._project, judgments)
        experiment = open_experiment(self._project, judgments, by_model)
        order = {query_id: place for place, query_id in enumerate(self.queries)}
        pairs = draw_sample(self._project, experiment, systems, size, depth)
        return sorted(pairs, key=lambda pair: order.get(pair.query_id, len(order)))

    def documents(self, doc_ids: Iterable[str]) -> dict[str, Document]:
        return self._collection.documents(set(doc_ids)) if self._collection else {}

    def text_of(self, document: Document) -> str:
        """All that a judge reads. Several fields are named, and the longest is last."""
        title = document.title_field
        fields = {name: document.fields.get(name, "") for name in self._shown} | document.prose
        parts = {name: text for name, text in fields.items() if text.strip() and name != title}
        names = sorted(parts, key=lambda name: len(parts[name]))
        texts = [f"{name}: {parts[name]}" if len(names) > 1 else parts[name] for name in names]
        return "\n\n".join([document.fields[title], *texts] if title else texts)

    def rows(self, pairs: Sequence[Pair]) -> list[HandoutRow]:
        documents = self.documents(pair.doc_id for pair in pairs)
        rows = []
        for query_id, doc_id in pairs:
            query = self.queries.get(query_id) or Query(query_id)
            document = documents.get(doc_id)
            text = self.text_of(document) if document else ""
            fingerprint = document.fingerprint if document else ""
            rows.append(
                HandoutRow(query_id, query.text, query.note, doc_id, text, fingerprint=fingerprint)
            )
        return rows

    def take_back(
        self, rows: Sequence[tuple[int, HandoutRow]], path: Path, *, force: bool
    ) -> Imported:
        """Save the rows' grades. A fault in any row refuses them all.

        A person's other grade for the same text is replaced only by `force`.
        """
        checked = [(query, self._followed(row)) for query, row in self._checked(rows, path)]
        documents = self.documents(row.doc_id for _, row in checked)
        outcome = Imported()
        for query, row in checked:
            document = documents.get(row.doc_id)
            old = query.judgment(row.doc_id)
            by_person = old and not self.grading.store.judgments.by_model(query, row.doc_id)
            stands = old and by_person and not (document and document.differs_from(old.fingerprint))
            # A row with no fingerprint was exported with no text, and may be of a run's own ids.
            if row.fingerprint and self._collection and not document:
                outcome.left_out["the corpus has no document with that id"].append(row)
            elif document and document.differs_from(row.fingerprint):
                outcome.left_out["the text has changed since it was exported"].append(row)
            elif old and stands and old.grade == row.grade:
                outcome.known += 1
            elif stands and not force:
                outcome.left_out["another grade is there already; --force replaces it"].append(row)
            else:
                self.grading.grade(
                    query,
                    row.doc_id,
                    row.grade,
                    document,
                    row.note,
                    confirmed=True,
                    judge=row.judge,
                )
                outcome.saved += 1
        return outcome

    def _followed(self, row: HandoutRow) -> HandoutRow:
        """The row of a passage, with the id that its text has now. An edit above it moves it."""
        span = Span.parse(row.doc_id)
        if not (span and row.fingerprint and self._collection):
            return row
        finder = self._collection.finder

        def has_text(doc_id: str) -> bool:
            passage = finder.document(doc_id)
            return bool(passage and not passage.differs_from(row.fingerprint))

        if has_text(row.doc_id):
            return row
        text = row.text.replace("\r\n", "\n")[-span.length :]  # its title comes first
        (places,) = finder.places([Quote(text, span.doc_id, span.start)])
        return replace(row, doc_id=places[0].id) if places and has_text(places[0].id) else row

    def _checked(
        self, rows: Sequence[tuple[int, HandoutRow]], path: Path
    ) -> list[tuple[Query, HandoutRow]]:
        """Each pair once, with the query that it is for."""
        lowest = min(self.grading.scale)
        highest = max(self.grading.scale)
        checked: dict[Pair, tuple[Query, HandoutRow]] = {}
        for line, row in rows:
            try:
                query = self._query_of(row)
                if not row.doc_id:
                    raise WorkbenchError("the row has a grade and no doc_id. Put it back.")
                if row.grade is None or not lowest <= row.grade <= highest:
                    raise WorkbenchError(
                        f"the grade {row.grade} is not from {lowest} to {highest}. "
                        "Mend it, or give another [scale] in workbench.toml."
                    )
                _, first = checked.setdefault(Pair(query.id, row.doc_id), (query, row))
                if first.grade != row.grade:
                    raise WorkbenchError(
                        f"{shown(row.doc_id)!r} is graded both {first.grade} and {row.grade} for "
                        "one query. Keep one of them."
                    )
            except WorkbenchError as error:
                raise WorkbenchError(str(error), path, line) from None
        return list(checked.values())

    def _query_of(self, row: HandoutRow) -> Query:
        """The text decides where the two disagree, since a spreadsheet may change an id."""
        given = Query(row.query_id or new_query_id(row.query), row.query, row.query_note)
        by_id = self.queries.get(row.query_id)
        if by_id and same_query(by_id, given):
            return by_id if by_id.text else replace(by_id, text=row.query)
        by_text = self.grading.query(row.query)
        if by_text.id in self.queries:
            return by_text
        if by_id:
            raise WorkbenchError(
                f"the query {shown(row.query_id)!r} is {shown(by_id.text)!r} in the project, and "
                f"{shown(row.query)!r} here. Put the text back as it was."
            )
        if not row.query.strip():
            raise WorkbenchError(f"the project has no query {shown(row.query_id)!r}. Add its text.")
        return given
