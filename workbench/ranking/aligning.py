"""Restating another program's results in a collection's own units, so that they can be fused."""

from workbench.passages.grades import span_of
from workbench.passages.span import document_of
from workbench.ranking.collection import Collection
from workbench.ranking.ranker import Ranking


def aligned(ranking: Ranking, collection: Collection) -> Ranking:
    """Each document or passage has the score of the best result that stands for it."""
    doc_ids = ranking.doc_ids
    if collection.has_passages:
        places = collection.whole.passage_ids(doc_ids)
        units = [_passages(places.get(doc_id, doc_id), collection) for doc_id in doc_ids]
    elif any("#" in doc_id for doc_id in doc_ids):
        absent = collection.absent(map(document_of, doc_ids))
        units = [[i if document_of(i) in absent else document_of(i)] for i in doc_ids]
    else:
        return ranking
    scores: dict[str, float] = {}
    for own_ids, score in zip(units, ranking.scores.tolist(), strict=True):
        for own_id in own_ids:
            scores.setdefault(own_id, score)
    return Ranking.of(sorted(scores.items(), key=lambda pair: (pair[1], pair[0]), reverse=True))


def _passages(result_id: str, collection: Collection) -> list[str]:
    """The passages that a document or a chunk covers. One that it only grazes is left out."""
    span = span_of(result_id)
    touched = list(map(span_of, collection.passages_over(span)))
    if not touched or span in touched:
        return [result_id]
    covered = [passage for passage in touched if 2 * span.shared(passage) > passage.length]
    return [passage.id for passage in covered or [max(touched, key=span.shared)]]
