"""Rankers that give a finished list for each query, which no parameter can rescore."""

from abc import abstractmethod
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice, pairwise

import numpy as np
from numpy.typing import NDArray

from workbench.arrays import Bools, Floats, Ints, offsets
from workbench.judgments.model import Query
from workbench.ranking.candidates import Candidates
from workbench.ranking.document import Document
from workbench.ranking.explanation import Explanation, Side
from workbench.ranking.ranker import Ranker, Ranking
from workbench.settings.region import Region
from workbench.settings.setting import Setting


@dataclass
class Listed(Candidates):
    """The results of some queries, with the scores that they have under one setting."""

    starts: Ints
    ids: NDArray[np.object_]
    fixed_scores: Floats

    @classmethod
    def of(cls, rankings: Sequence[Ranking]) -> "Listed":
        starts = offsets(np.array([len(ranking) for ranking in rankings], np.int64))
        doc_ids = list(chain.from_iterable(ranking.doc_ids for ranking in rankings))
        scores = np.concatenate([ranking.scores for ranking in rankings], dtype=float)
        order = by_descending_id(doc_ids, starts)
        return cls(starts, np.array(doc_ids, object)[order], scores[order])

    def scores(self, setting: Setting) -> Floats:
        return self.fixed_scores

    def doc_ids(self, cells: Ints) -> list[str]:
        doc_ids: list[str] = self.ids[cells].tolist()
        return doc_ids

    def grades(self, judged: Sequence[Mapping[str, float]]) -> Floats:
        """Most results are unjudged, so each judged one is sought among its query's sorted ids."""
        grades = np.full(len(self.ids), np.nan)
        for (start, end), own_grades in zip(pairwise(self.starts.tolist()), judged, strict=True):
            ascending = self.ids[start:end][::-1].tolist()
            for doc_id, grade in own_grades.items():
                place = bisect_left(ascending, doc_id)
                if ascending[place : place + 1] == [doc_id]:
                    grades[end - 1 - place] = grade
        return grades

    def narrowed(self, region: Region, depth: int | Ints, wanted: Bools) -> tuple["Listed", Ints]:
        cells = np.sort(self.top_exactly(self.fixed_scores, int(np.max(depth)))[0])
        starts = cells.searchsorted(self.starts)
        return Listed(starts, self.ids[cells], self.fixed_scores[cells]), cells


class ListRanker(Ranker):
    """A ranker that starts from `rankings`, and wraps the ranker whose documents it shares."""

    group_size = 64  # queries between two reports of progress
    explained_depth = 1000

    def __init__(self, wrapped: Ranker, name: str) -> None:
        self.wrapped = wrapped
        self.name = name
        self.collection = wrapped.collection
        self.analyzer = wrapped.analyzer

    @abstractmethod
    def rankings(self, queries: Sequence[Query], setting: Setting, depth: int) -> Iterator[Ranking]:
        """Each query's results. Those with equal scores must be in descending order of id."""

    def candidates(self, queries: Sequence[Query], region: Region, depth: int) -> Iterator[Listed]:
        rankings = self.rankings(queries, region.setting, depth)
        while group := list(islice(rankings, self.group_size)):
            yield Listed.of(group)

    def explain(self, query: Query, setting: Setting, doc_ids: Sequence[str]) -> list[Explanation]:
        ranking = self.rank(query, setting, self.explained_depth)
        explanations = []
        for doc_id in doc_ids:
            side = Side(self.name, 0.0, "not among its results")
            if rank := ranking.ranks.get(doc_id):
                score = float(ranking.scores[rank - 1])
                side = Side(self.name, score, f"rank {rank}", rank, score)
            explanations.append(Explanation(doc_id, side))
        return explanations

    def rescores(self, key: str) -> bool:
        return False


def by_descending_id(doc_ids: Sequence[str], starts: Ints) -> Ints:
    """The order that puts each query's documents as `Candidates` keeps them."""
    order: list[int] = []
    for start, end in pairwise(starts.tolist()):
        order += sorted(range(start, end), key=doc_ids.__getitem__, reverse=True)
    return np.array(order, np.int64)


def model_text(document: Document, fields: Sequence[str]) -> str:
    """What a model reads of a document."""
    texts = (document.fields.get(field, "").strip() for field in fields)
    return " ".join(filter(None, texts))


def short_model_name(name: str) -> str:
    """For the screen, without its publisher or its folder's path."""
    return name.rpartition("/")[2]
