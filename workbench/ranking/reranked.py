"""The ranker that has a cross-encoder reorder the top of another's results."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from workbench.judgments.model import Query
from workbench.models.cross_encoder import CrossEncoder
from workbench.ranking.explanation import Explanation, Side
from workbench.ranking.listed import ListRanker, model_text, short_model_name
from workbench.ranking.ranker import Ranker, Ranking, Word
from workbench.settings.setting import Setting


class RerankedRanker(ListRanker):
    """The top `rerank` results have the model's scores, and the rest follow in their old order.

    Which results the model reads depends on every other parameter, so none can be rescored.
    """

    group_size = 1  # a query may take a second, and a job can stop only between groups

    def __init__(self, wrapped: Ranker, model: CrossEncoder) -> None:
        super().__init__(wrapped, short_model_name(model.name))
        self._model = model
        self._truncated: dict[str, tuple[int, int]] = {}  # by query: results cut, and results read

    def rankings(self, queries: Sequence[Query], setting: Setting, depth: int) -> Iterator[Ranking]:
        before = self.wrapped.rankings(queries, setting, max(depth, setting.rerank))
        for query, ranking in zip(queries, before, strict=True):
            yield self._reranked(query, ranking, setting).top(depth)

    def explain(self, query: Query, setting: Setting, doc_ids: Sequence[str]) -> list[Explanation]:
        before = self.wrapped.rank(query, setting, self.explained_depth)
        after = self._reranked(query, before, setting)
        explanations = []
        for earlier in self.wrapped.explain(query, setting, doc_ids):
            old_rank = before.ranks.get(earlier.doc_id)
            rank = after.ranks.get(earlier.doc_id)
            score = float(after.scores[rank - 1]) if rank else 0.0
            if old_rank and old_rank <= setting.rerank:
                note = f"rank {old_rank} before reranking"
            else:
                note = f"below the {setting.rerank} that are reranked"
            tree = Side(self.name, score, note, rank, score, earlier.tree, old_rank)
            explanations.append(replace(earlier, tree=tree))
        return explanations

    def words(self, text: str) -> list[Word]:
        return self.wrapped.words(text)

    def caveats(self, queries: Sequence[Query]) -> list[str]:
        counts = [self._truncated.get(query.text, (0, 0)) for query in queries]
        truncated = sum(cut for cut, _ in counts)
        read = sum(read for _, read in counts)
        notes = self.wrapped.caveats(queries)
        if truncated and len(queries) > 1:
            share = f"{truncated:,} of the {read:,} results that it reranked"
            return [*notes, f"{self.name} read only the start of {share}."]
        return notes

    def _reranked(self, query: Query, ranking: Ranking, setting: Setting) -> Ranking:
        top = ranking.doc_ids[: setting.rerank]
        documents = self.collection.documents(top)
        # A run or a function may return a document that the corpus lacks, and so has no text.
        read = [doc_id for doc_id in top if doc_id in documents]
        if not read:
            return ranking
        texts = [model_text(documents[doc_id], setting.model_fields) for doc_id in read]
        scores, truncated = self._model.scores(query.text.strip(), texts)
        self._truncated[query.text] = (int(truncated.sum()), len(read))
        best = sorted(zip(scores.tolist(), read, strict=True), reverse=True)
        rest = [doc_id for doc_id in ranking.doc_ids if doc_id not in documents]
        # A run is ordered by its scores, so those of the rest must go on falling.
        falling = np.floor(scores.min()) - np.arange(1, len(rest) + 1)
        doc_ids = [doc_id for _, doc_id in best] + rest
        return Ranking(np.concatenate([[score for score, _ in best], falling]), lambda: doc_ids)
