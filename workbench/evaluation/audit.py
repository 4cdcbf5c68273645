"""Which grades no longer fit the corpus, because a document is gone, changed or renamed."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

from workbench.judgments.change import Change
from workbench.judgments.model import Judgments
from workbench.ranking.collection import Collection


@dataclass(frozen=True)
class Audit:
    gone: list[tuple[str, str]]  # query id and document id; renamed documents are gone too
    changed: list[tuple[str, str]]
    renamed: dict[str, str]  # old id to new id


def audit(judgments: Judgments, collection: Collection, *, renames: bool = False) -> Audit:
    """Reads only the documents that have fingerprints, unless `renames` calls for all of them."""
    queries = judgments.queries.values()
    absent = collection.absent(set().union(*(query.grades for query in queries)))
    gone = [(q.id, doc_id) for q in queries if absent for doc_id in q.grades if doc_id in absent]
    seen = [
        (query.id, doc_id, detail["fingerprint"])
        for query in queries
        for doc_id, detail in query.details.items()
        if "fingerprint" in detail
    ]
    documents = collection.documents({doc_id for _, doc_id, _ in seen} - absent)
    versions = {(doc_id, fingerprint) for _, doc_id, fingerprint in seen}
    stale = {(d, old) for d, old in versions if d in documents and documents[d].differs_from(old)}
    changed = [(query_id, doc_id) for query_id, doc_id, old in seen if (doc_id, old) in stale]
    lost = {(doc_id, old) for doc_id, old in versions if doc_id in absent}
    return Audit(gone, changed, _renamed(lost, collection) if renames and lost else {})


def _renamed(lost: set[tuple[str, str]], collection: Collection) -> dict[str, str]:
    """Old and new ids that share a text with each other, and with no third."""
    old_ids = defaultdict(list)
    for doc_id, fingerprint in sorted(lost):
        old_ids[fingerprint].append(doc_id)
    links = [(old, new.id) for new in collection.scan() for old in old_ids.get(new.fingerprint, ())]
    uses = Counter(doc_id for link in links for doc_id in link)
    return {old: new for old, new in links if uses[old] == uses[new] == 1}


def moves(judgments: Judgments, renamed: Mapping[str, str]) -> list[Change]:
    """Give each grade to its document's new id. Where that has a grade already, both stay."""
    changes = []
    for query in judgments.queries.values():
        moved = query
        for judgment in query.judgments():
            old = judgment.target
            if old in renamed and renamed[old] not in moved.grades:
                moved = moved.without([old]).with_judgments(
                    [replace(judgment, target=renamed[old])]
                )
        if moved is not query:
            changes.append(Change(query, moved))
    return changes
