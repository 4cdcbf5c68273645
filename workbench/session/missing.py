"""Where any document stands for a query, whether it is a result or not."""

from typing import NamedTuple

from workbench.judgments.model import Query
from workbench.passages.grades import QueryGrades
from workbench.progress import Progress
from workbench.ranking.document import Document
from workbench.ranking.explanation import Explanation
from workbench.session.session import Session
from workbench.session.view import View
from workbench.settings.parameter import Cost
from workbench.settings.parameters import parameter_of

_MATCHES = 3  # documents to show for words that are no id


class Whereabouts(NamedTuple):
    """A document's rank, if it has one, and its score's explanation, if the system gives any."""

    document: Document
    explanation: Explanation | None
    rank: int | None


def missed(session: Session) -> list[str]:
    """The query's relevant documents that are not in the top k, best first."""
    grades = session.query.grades
    top = session.grading.rules(session.query).ranks(session.view.ranking.doc_ids[: session.k])
    relevant = [doc_id for doc_id, grade in grades.items() if grade >= 1 and doc_id not in top]
    return sorted(relevant, key=lambda doc_id: -grades[doc_id])


def whereabouts(view: View, words: str, progress: Progress) -> list[Whereabouts]:
    """For the document with this id, or else for those that best match the words."""
    collection = view.ranker.collection
    found = collection.documents([words]) or collection.documents(_matching(view, words))
    explained = view.explain(list(found))
    targets = QueryGrades(Query("", grades=dict.fromkeys(found, 1)))
    ranks = targets.ranks(view.ranking.doc_ids)
    cut_short = len(view.ranking) >= view.search.depth
    if explained and cut_short and found.keys() - ranks.keys() and not collection.remote:
        whole = view.search.system.rankings([view.search.query], collection.size)
        ranks = targets.ranks(next(whole).doc_ids)
    return [
        Whereabouts(document, explained.get(doc_id), ranks.get(doc_id))
        for doc_id, document in found.items()
    ]


def _matching(view: View, words: str) -> list[str]:
    """Levers such as a filter are turned off, since they may be what hides the document."""
    if not words.strip():
        return []
    tuned = view.search.tuned
    levers = [
        key
        for key in tuned.setting.values
        if not parameter_of(key).basic and parameter_of(key).cost is Cost.GATHER
    ]
    plain = tuned.changed(dict.fromkeys(levers))
    return next(plain.rankings([Query("", words)], _MATCHES)).doc_ids
