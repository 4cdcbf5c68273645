"""The ranker that mixes BM25 with a second ranking."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from workbench.arrays import offsets
from workbench.judgments.model import Query
from workbench.ranking.candidates import Candidates
from workbench.ranking.explanation import Explanation, Side, Sum
from workbench.ranking.fusion import FUSED_DEPTH, Fused, scaled
from workbench.ranking.listed import Listed, ListRanker
from workbench.ranking.ranker import Ranker, Ranking, Word
from workbench.settings.region import Region
from workbench.settings.setting import Setting

_KEPT_CELLS = 500_000

_Gather = Callable[[Sequence[Query], Region, int], Iterator[Candidates]]


class FusedRanker(Ranker):
    """Gives the second ranking a share of `alpha`, and the first the rest.

    At 0 and at 1 it is one side alone, with that side's own scores and to any depth.
    """

    def __init__(self, first: Ranker, second: ListRanker) -> None:
        self.first = first
        self.second = second
        self.collection = first.collection
        self.analyzer = first.analyzer
        self._last: tuple[object, list[Fused]] = None, []

    def candidates(
        self, queries: Sequence[Query], region: Region, depth: int
    ) -> Iterator[Candidates]:
        return self._gathered(self.first.candidates, queries, region, depth)

    def shortlist(
        self, queries: Sequence[Query], region: Region, depth: int
    ) -> Iterator[Candidates]:
        return self._gathered(self.first.shortlist, queries, region, depth)

    def explain(self, query: Query, setting: Setting, doc_ids: Sequence[str]) -> list[Explanation]:
        if setting.alpha == 0:
            return self.first.explain(query, setting, doc_ids)
        if setting.alpha == 1:
            return self.second.explain(query, setting, doc_ids)
        # A run or a function may return documents that the corpus lacks.
        absent = self.collection.absent(doc_ids)
        present = [doc_id for doc_id in doc_ids if doc_id not in absent]
        lexical = dict(zip(present, self.first.explain(query, setting, present), strict=True))
        tops = [side.rank(query, setting, FUSED_DEPTH) for side in (self.first, self.second)]
        firsts = _sides(setting.ranker, tops[0], 1 - setting.alpha, setting, doc_ids)
        seconds = _sides(self.second.name, tops[1], setting.alpha, setting, doc_ids)
        explanations = []
        for doc_id, first, second in zip(doc_ids, firsts, seconds, strict=True):
            tree = Sum(setting.fusion, (first, second))
            own = lexical.get(doc_id)
            if own:
                tree = Sum(setting.fusion, (replace(first, breakdown=own.tree), second))
            explanations.append(replace(own or Explanation(doc_id, tree), tree=tree))
        return explanations

    def rescores(self, key: str) -> bool:
        return key == "alpha" or self.first.rescores(key)

    def words(self, text: str) -> list[Word]:
        return self.first.words(text)

    def caveats(self, queries: Sequence[Query]) -> list[str]:
        return [*self.first.caveats(queries), *self.second.caveats(queries)]

    def _gathered(
        self,
        gather_first: _Gather,
        queries: Sequence[Query],
        region: Region,
        depth: int,
    ) -> Iterator[Candidates]:
        low, high = region.range("alpha")
        own = Region(region.setting, {k: r for k, r in region.ranges.items() if k != "alpha"})
        if high == 0:
            return gather_first(queries, own, depth)
        if low == 1:
            return self.second.candidates(queries, own, depth)

        # At its own end of alpha a side stands alone, and is then read to the whole depth.
        first_depth = max(depth, FUSED_DEPTH) if low == 0 else FUSED_DEPTH
        second_depth = max(depth, FUSED_DEPTH) if high == 1 else FUSED_DEPTH
        groups = self._fused(gather_first, queries, own, depth, first_depth, second_depth)
        if own.ranges or len(queries) * (first_depth + second_depth) > _KEPT_CELLS:
            return groups
        texts = [(query.id, query.text) for query in queries]
        without_alpha = own.setting.changed({"alpha": None})
        return self._kept((texts, without_alpha, depth, first_depth, second_depth), groups)

    def _kept(self, key: object, groups: Iterator[Fused]) -> Iterator[Fused]:
        """The last candidates serve again if only alpha has changed, as after a tuning's start."""
        last_key, last_groups = self._last
        if key == last_key:
            yield from last_groups
            return
        gathered = []
        for group in groups:
            gathered.append(group)
            yield group
        self._last = key, gathered

    def _fused(
        self,
        gather_first: _Gather,
        queries: Sequence[Query],
        region: Region,
        depth: int,
        first_depth: int,
        second_depth: int,
    ) -> Iterator[Fused]:
        seconds = self.second.rankings(queries, region.setting, second_depth)
        for first in gather_first(queries, region, first_depth):
            second = Listed.of(list(islice(seconds, len(first.starts) - 1)))
            yield Fused(first.reaching(region, first_depth)[0], second, region, depth)


def _sides(
    name: str, top: Ranking, share: float, setting: Setting, doc_ids: Sequence[str]
) -> Iterator[Side]:
    """What one side adds to the score of each document."""
    worth = scaled(top.scores, offsets(np.array([len(top)])), setting.fusion)
    for doc_id in doc_ids:
        rank = top.ranks.get(doc_id)
        if rank is None:
            yield Side(name, 0.0, f"not in its top {FUSED_DEPTH}", weight=share)
            continue
        score = float(top.scores[rank - 1])
        value = float(worth[rank - 1])
        note = f"rank {rank}, score {score:.4g}; {share:g} × {value:.3g}"
        yield Side(name, share * value, note, rank, score, weight=share)
