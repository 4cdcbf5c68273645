"""Checks that the judgments, the corpus and a system's results are about the same things.

Each refuses what cannot be meant, and returns notes on what fits only in part.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from workbench.errors import WorkbenchError, unknown
from workbench.evaluation.audit import Audit
from workbench.evaluation.coverage import TOP
from workbench.evaluation.measures import DEPTH
from workbench.evaluation.systems import System
from workbench.formats.names import listed
from workbench.judgments.model import Judgments, Query
from workbench.passages.grades import on_results
from workbench.passages.span import Span, document_of
from workbench.ranking.collection import Collection
from workbench.text import count

NO_TAGS = "no query has a tag. Give tags in a `tags` column of the queries, or in the app."


def split_by_labeller(judgments: Judgments) -> tuple[Judgments, Judgments]:
    """The grades that people gave, and those that models gave. The first has every query."""
    by_people = {}
    by_models = {}
    for query in judgments.queries.values():
        marked = query.grades if judgments.model else query.details
        targets = {target for target in marked if judgments.by_model(query, target)}
        if len(targets) == len(query.grades) > 0:
            by_people[query.id] = query.ungraded()
            by_models[query.id] = query
        elif targets:
            by_people[query.id] = query.without(targets)
            by_models[query.id] = query.without(query.grades.keys() - targets)
        else:
            by_people[query.id] = query
    return replace(judgments, queries=by_people), replace(judgments, queries=by_models)


def joined(by_models: Judgments, more: Judgments, project: Judgments) -> Judgments:
    """Add a file of model grades. A query that the project has keeps its text and tags."""
    queries = dict(by_models.queries)
    for query in more.judged:
        own = queries.get(query.id) or project.queries.get(query.id, query).ungraded()
        queries[query.id] = replace(own, grades={**query.grades, **own.grades})
    return replace(by_models if by_models.judged else more, queries=queries)


def with_tags(queries: Sequence[Query], tags: Sequence[str]) -> list[Query]:
    """The queries that have any of the tags, or all of them if no tag is given."""
    known = all_tags(queries)
    for tag in tags:
        if not known:
            raise WorkbenchError(NO_TAGS)
        if tag not in known:
            raise WorkbenchError(unknown("tag", tag, known))
    return [query for query in queries if not tags or not set(tags).isdisjoint(query.tags)]


def all_tags(queries: Sequence[Query]) -> list[str]:
    return sorted({tag for query in queries for tag in query.tags})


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
    corpus: Callable[[], Collection | None],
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
    collection = corpus()
    if collection and collection.absent(returned) != returned.keys():
        return
    where = "the judgments or the corpus" if collection else "the judgments"
    raise WorkbenchError(
        f"none of its documents is in {where}: it has ids like {next(iter(returned))!r}, and the "
        f"judgments like {next(iter(queries[0].grades))!r}. Give both the same ids"
        + ("." if collection else ", or name the corpus in --corpus if it truly finds none."),
        system.name,
    )


def returns_query_ids(system: System, queries: Sequence[Query]) -> bool:
    """Whether a query has its own id among its top results, where it would find itself."""
    rankings = zip(queries, system.rankings(queries, TOP), strict=True)
    return any(query.id in ranking.doc_ids for query, ranking in rankings)


def graded_shares(system: System, queries: Sequence[Query]) -> dict[str, float]:
    """By query id, the share of the system's top results that the query has a grade for."""
    shares = {}
    for query, ranking in zip(queries, system.rankings(queries, TOP), strict=True):
        graded = on_results(query, ranking.doc_ids).grades
        shares[query.id] = len(graded.keys() & ranking.doc_ids) / max(len(ranking), 1)
    return shares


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
    return (
        f"{system.name} has no results for {count(len(queries), 'judged query', 'judged queries')}"
        f", scored as 0: {listed(names)}."
    )
