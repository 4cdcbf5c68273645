"""Checks that the judgments, the corpus and a system's results are about the same things.

Each refuses what cannot be meant, and returns notes on what fits only in part.
"""

from collections.abc import Callable, Sequence
from functools import cached_property

from workbench.errors import WorkbenchError
from workbench.evaluation.auditing.audit import Audit, audit
from workbench.evaluation.comparing.coverage import TOP
from workbench.evaluation.measuring.measures import DEPTH
from workbench.evaluation.systems.system import System
from workbench.formats.names import listed
from workbench.judgments.model import Judgments, Query
from workbench.passages.span import Span, document_of
from workbench.ranking.collection import Collection
from workbench.text import count


class LazyCorpus:
    """The corpus, opened only when a check needs it, since runs can often be measured without."""

    def __init__(self, open_corpus: Callable[[], Collection] | None) -> None:
        self.given = open_corpus is not None
        self.notes: list[str] = []
        self._open = open_corpus

    @cached_property
    def collection(self) -> Collection | None:
        """None if there is none, or if it cannot be opened, which the notes then say."""
        try:
            return self._open() if self._open else None
        except (WorkbenchError, OSError) as error:
            self.notes.append(f"Not checked against the corpus: {error}")
            return None

    def audit(self, judgments: Judgments) -> Audit | None:
        return audit(judgments, self.collection) if self.collection else None


def can_follow_text(judgments: Judgments) -> bool:
    """A grade can follow its text only by a fingerprint or a quote. Others need no corpus."""
    details = (each for query in judgments.queries.values() for each in query.details.values())
    return any("fingerprint" in each or "quote" in each for each in details)


def check_corpus(queries: Sequence[Query], collection: Collection) -> None:
    if any(collection.absent(query.grades) != query.grades.keys() for query in queries):
        return
    if quotes := [d["quote"] for query in queries for d in query.details.values() if "quote" in d]:
        raise WorkbenchError(
            f"the corpus has none of the text that is quoted, such as {quotes[0][:60]!r}. "
            "Check --corpus."
        )
    own = next(collection.scan(), None)
    raise WorkbenchError(
        "the judgments and the corpus share no document: the judgments have ids like "
        f"{next(iter(queries[0].grades))!r}"
        + (f", and the corpus like {own.id!r}" if own else "")
        + ". Check --corpus and --id-field."
    )


def check_quotes(judgments: Judgments) -> None:
    """With no corpus to find them in, quotes can be measured only if they have offsets."""
    for query in judgments.queries.values():
        for target, details in query.details.items():
            if "quote" in details and not Span.parse(target):
                raise WorkbenchError(
                    "the judgments quote text, which has to be found in the documents. "
                    "Name the corpus in --corpus."
                )


def check_results(
    system: System,
    queries: Sequence[Query],
    graded: Sequence[Query],
    corpus: LazyCorpus,
) -> None:
    """Refuse a system that names its documents in another way, which would score a false 0.

    If none of its results is judged, only the corpus can show that the 0 is true.
    """
    first = next(system.rankings(queries[:1], TOP))
    if not queries[0].grades.keys().isdisjoint(first.doc_ids):
        return  # the usual case, which spares listing every judged id
    judged_ids = {document_of(target) for query in graded for target in query.grades}
    returned: dict[str, None] = {}
    for ranking in system.rankings(queries, DEPTH):
        if any(document_of(doc_id) in judged_ids for doc_id in ranking.doc_ids):
            return
        returned.update(dict.fromkeys(ranking.doc_ids[:TOP]))
    if not returned:
        return
    collection = corpus.collection
    if collection and collection.absent(returned) != returned.keys():
        return
    where = "the judgments or the corpus" if collection else "the judgments"
    raise WorkbenchError(
        f"none of its documents is in {where}: it has ids like {next(iter(returned))!r}, and the "
        f"judgments like {next(iter(queries[0].grades))!r}. Give both the same ids"
        + ("." if collection else ", or name the corpus in --corpus if it truly finds none."),
        system.name,
    )


def check_in_corpus(system: System, queries: Sequence[Query], collection: Collection) -> None:
    """Refuse a system none of whose results could be shown to a judge."""
    returned = ""
    for ranking in system.rankings(queries, TOP):
        documents = {*ranking.doc_ids, *map(document_of, ranking.doc_ids)}
        if collection.absent(documents) != documents:
            return
        returned = returned or min(documents, default="")
    if returned:
        own = next(collection.scan(), None)
        raise WorkbenchError(
            f"none of its documents is in the corpus: it has ids like {returned!r}"
            + (f", and the corpus like {own.id!r}" if own else "")
            + ". Give both the same ids.",
            system.name,
        )


def returns_query_ids(system: System, queries: Sequence[Query]) -> bool:
    """Whether a query has its own id among its top results, where it would find itself."""
    rankings = zip(queries, system.rankings(queries, TOP), strict=True)
    return any(query.id in ranking.doc_ids for query, ranking in rankings)


def audit_notes(audit: Audit) -> list[str]:
    """What became of the grades whose documents have changed."""
    lost = [(query_id, " ".join(words.split())[:40]) for (query_id, _), words in audit.lost.items()]
    fates = [
        (list(audit.moved), "Following the text of {} to a new id"),
        (audit.replaced, "Not counting {} for text that has been replaced"),
        (audit.edited, "Still counting {} on documents that have changed"),
        (audit.gone, "Still counting {} on documents that are not in the corpus"),
        (lost, "Not found in the corpus, and so missed by every system: the text of {}"),
    ]
    return [
        f"{fate.format(count(len(pairs), 'grade'))}, such as {pairs[0][1]!r}. "
        "See `workbench check`."
        for pairs, fate in fates
        if pairs
    ]


def no_results_note(system: System, queries: Sequence[Query]) -> str:
    few = len(queries) <= 3
    names = [f"{q.id} ({q.text[:40]})" if few and q.text else q.id for q in queries]
    is_unnamed = system.tunable and not system.tunable.called  # its name is then a long label
    subject = "The setting" if is_unnamed else system.name
    return (
        f"{subject} has no results for {count(len(queries), 'judged query', 'judged queries')}"
        f", scored as 0: {listed(names)}."
    )
