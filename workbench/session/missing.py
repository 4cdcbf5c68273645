"""Where any document stands for a query, whether it is a result or not."""

from typing import NamedTuple

from workbench.evaluation.systems import Ranker
from workbench.ranking.document import Document
from workbench.ranking.explanation import Explanation
from workbench.session.view import View


class Whereabouts(NamedTuple):
    document: Document
    explanation: Explanation
    rank: int | None


def whereabouts(view: View, words: str, limit: int = 3) -> list[Whereabouts]:
    """For the document with this id, or else for those that best match the words."""
    search = view.search
    source, setting = search.ranker.source, search.ranker.setting
    found = source.documents([words]) or source.documents(
        source.rank(words, setting, limit).doc_ids
    )
    explained, ranks = source.explain(search.text, setting, list(found)), view.ranking.ranks
    deeper = any(e.terms and e.doc_id not in ranks for e in explained)
    if deeper and isinstance(search.system, Ranker) and not source.remote:
        ranks = source.rank(search.text, setting, source.size).ranks
    return [Whereabouts(found[e.doc_id], e, ranks.get(e.doc_id)) for e in explained]
