"""Running queries under one region of settings, or under one setting."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np

from workbench.arrays import Bools, Floats, Ints, changes
from workbench.bm25 import FORMULAS
from workbench.judgments.model import Query
from workbench.ranking.candidates import best_by_ties, nth_best
from workbench.ranking.lexical.admission import admitted
from workbench.ranking.lexical.batches import Top, tops
from workbench.ranking.lexical.impacts import Impacts, pays_after
from workbench.ranking.lexical.matches import Entries, Gathered, Matches
from workbench.ranking.lexical.maxscore import MaxScore
from workbench.ranking.lexical.query import ParsedQuery, QueryParser
from workbench.ranking.lexical.scoring import (
    Bounds,
    average_length,
    field_weights,
    saturation,
    weighted,
)
from workbench.ranking.lexical.signals import Signal, factor_range
from workbench.ranking.ranker import Ranking
from workbench.settings.region import Region

GROUP_ENTRIES = 100_000  # a group's arrays stay in the processor's cache
FEW_POSTINGS = 3_000  # making candidates of this many costs less than pruning them
FEW_TO_SUM = 20_000  # and so does summing this many under one setting


class _Sums(NamedTuple):
    """Zeros by document. Clearing what a query touched is quicker than making new ones."""

    bounds: Floats
    scores: Floats


@lru_cache(maxsize=4)
def _spare_arrays(size: int) -> list[_Sums]:
    return []


class LexicalSearch:
    """All that queries share under a region, worked out once. Threads may share one."""

    def __init__(
        self,
        parser: QueryParser,
        signals: Sequence[Signal],
        passing: Bools | None,
        region: Region,
        reach: Region,
    ) -> None:
        """It finds what is in the top anywhere in `reach`, to be scored anywhere in `region`."""
        setting = region.setting
        self.setting = setting
        self._parser = parser
        self._reader = parser.reader
        self._signals = signals
        self._passing = passing
        self._reach = reach
        self._bounds = Bounds(parser.reader, reach)
        self._formula = FORMULAS[setting["ranker"]]
        self._min_match = setting["min_match"]
        self._pairs = region.range("phrase")[1] > 0
        self._weights = field_weights(self._reader, setting)
        self._average_length = average_length(self._reader, self._weights)
        self._spare = _spare_arrays(self._reader.index.size)
        is_plain = parser.is_plain and passing is None and self._min_match == 1
        self._queries_to_impacts = pays_after(self._reader) if is_plain else np.inf
        self.has_levers = bool(signals or self._pairs or setting["fuzzy"])

    def matches(self, queries: Sequence[Query], depth: int) -> Iterator[Matches]:
        group = []
        size = 0
        for query in queries:
            group.append(self._gather(query.text, depth, FEW_POSTINGS))
            size += sum(len(entry.docs) for entry in group[-1].entries)
            if size >= GROUP_ENTRIES:
                yield Matches.gather(self._reader, self._signals, group)
                group = []
                size = 0
        if group:
            yield Matches.gather(self._reader, self._signals, group)

    def rankings(self, queries: Sequence[Query], depth: int) -> Iterator[Ranking]:
        """The same as `matches` would give, and much sooner, unless the setting `has_levers`."""
        store = self._reader.store
        depth = min(depth, store.size)
        texts = [query.text for query in queries]
        search = partial(self._top, depth=depth)
        results = map(search, texts) if len(texts) == 1 else tops(search, texts, depth)
        return (Ranking(scores, partial(store.ids.take, docs)) for docs, scores in results)

    def _top(self, text: str, depth: int) -> Top:
        self._queries_to_impacts -= 1
        if self._queries_to_impacts < 0 and (top := self._impacts.top(text, depth)):
            return top
        entries = self._gather(text, depth, FEW_TO_SUM).entries
        if not entries:
            return np.zeros(0, np.intp), np.zeros(0)
        clauses, docs_by_clause, tf_by_clause = zip(*entries, strict=True)
        docs: Ints = np.concatenate(docs_by_clause, dtype=np.intp)
        tf = weighted(np.concatenate(tf_by_clause, axis=1), self._weights)
        lengths = weighted(self._reader.lengths.take(docs, axis=1), self._weights)
        scores = np.array([s.weight for s in clauses]).repeat(list(map(len, docs_by_clause)))
        scores *= saturation(self.setting, tf, lengths / self._average_length)

        sums = self._zeros()
        np.add.at(sums.scores, docs, scores)
        scores = sums.scores.take(docs)
        sums.scores[docs] = 0
        self._spare.append(sums)

        # A document is still listed once for each clause that it holds.
        enough = depth * len(entries)
        if len(docs) > 2 * enough:
            kept = (scores >= nth_best(scores, enough)).nonzero()[0]
            docs = docs.take(kept)
            scores = scores.take(kept)
        best = best_by_ties(scores, self._reader.store.tie_order.take(docs))[:enough]
        best = best.compress(changes(docs.take(best)))[:depth]
        return docs.take(best), scores.take(best)

    @cached_property
    def _impacts(self) -> Impacts:
        return Impacts(self._reader, self.setting)

    def _gather(self, text: str, depth: int, few: int) -> Gathered:
        """The query's entries, which are pruned if they are more than a `few`."""
        parsed = self._parser.parse(text, self._formula, pairs=self._pairs)
        clauses = admitted(parsed, self._min_match, self._passing, self._reader.index.size)
        entries = [
            Entries(s, s.postings.docs, s.postings.tf) for s in clauses if len(s.postings.docs)
        ]
        if sum([len(entry.docs) for entry in entries]) > few + 2 * depth:
            handicap = partial(self._handicap, parsed) if self._signals else None
            sums = self._zeros()
            pruning = MaxScore(self._reader, self._bounds, depth, sums.bounds, handicap)
            entries = pruning.entries([entry.scored for entry in entries])
            self._spare.append(sums)
        return Gathered(parsed, entries)

    def _handicap(self, query: ParsedQuery, docs: Ints) -> Floats:
        levels = [signal.levels(query, docs) for signal in self._signals]
        handicap: Floats = factor_range(self._signals, levels, self._reach, [1.0] * len(levels))[0]
        return handicap

    def _zeros(self) -> _Sums:
        """They go back to the spare ones only when they are clear, so not after an exception."""
        try:
            return self._spare.pop()
        except IndexError:
            size = self._reader.index.size
            return _Sums(np.zeros((2, size), np.float32), np.zeros(size))
