"""Searching for one query, with each result's document."""

from dataclasses import dataclass, field

from workbench.evaluation.systems.setting import SettingSystem
from workbench.judgments.model import Query, new_query_id
from workbench.ranking.document import Document


@dataclass(frozen=True)
class Hit:
    """One result of a search."""

    rank: int
    doc_id: str
    score: float
    document: Document = field(repr=False)

    @property
    def title(self) -> str:
        return self.document.title


def search(system: SettingSystem, query: str, k: int) -> list[Hit]:
    ranker = system.ranker()
    pairs = ranker.rank(typed_query(query), system.setting, k).pairs()
    documents = ranker.collection.documents(doc_id for doc_id, _ in pairs)
    return [
        Hit(rank, doc_id, score, documents.get(doc_id, Document(doc_id, {})))
        for rank, (doc_id, score) in enumerate(pairs, 1)
    ]


def typed_query(text: str) -> Query:
    """A query that no file has given an id."""
    return Query(new_query_id(text), text)
