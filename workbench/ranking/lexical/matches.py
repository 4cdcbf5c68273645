"""Candidates from a local index, with all that is needed to score them under other settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from workbench.arrays import Bools, Floats, Ints, changes, offsets
from workbench.bm25 import FORMULAS, length_factor
from workbench.ranking.candidates import Candidates
from workbench.ranking.lexical.postings import PostingsReader
from workbench.ranking.lexical.query import ParsedQuery, ScoredClause
from workbench.ranking.lexical.scoring import (
    Bounds,
    Extremes,
    average_length,
    field_weights,
    lever_weight,
    times,
    weighted,
)
from workbench.ranking.lexical.signals import Signal, factor_range
from workbench.settings.region import Region
from workbench.settings.setting import Setting


class Entries(NamedTuple):
    """The candidates that hold one clause of a query."""

    scored: ScoredClause
    docs: Ints
    tf: Ints  # by the reader's row, and by entry


class Gathered(NamedTuple):
    """One query, and the entries of its clauses."""

    parsed: ParsedQuery
    entries: Sequence[Entries]


@dataclass
class Matches(Candidates):
    """An entry is one clause in one candidate. A clause's entries follow one another.

    Counts are kept by field and in the narrowest type that serves, so field weights can move.
    """

    reader: PostingsReader
    starts: Ints
    # By cell:
    docs: Ints
    lengths: Ints  # in a row for each of the reader's
    signals: Sequence[Signal]
    levels: Floats  # in a row for each signal
    # By clause:
    weights: Floats
    lever_sets: Sequence[tuple[str, ...]]  # the distinct ones
    levers: Ints  # which of those
    sizes: Ints  # the number of entries
    # By entry:
    cell: Ints
    tf: Ints  # in a row for each of the reader's

    @classmethod
    def gather(
        cls, reader: PostingsReader, signals: Sequence[Signal], queries: Sequence[Gathered]
    ) -> "Matches":
        store = reader.store
        entries = list(chain.from_iterable(query.entries for query in queries))
        no_tf = np.zeros((len(reader.tokens), 0), np.uint8)
        entry_docs = np.concatenate([no_tf[0], *(e.docs for e in entries)], dtype=np.intp)

        # Sorting by query and then by tie order puts the entries of each cell together.
        first_keys = np.arange(len(queries) + 1) * store.size
        counts = [sum(len(e.docs) for e in query.entries) for query in queries]
        keys = first_keys[:-1].repeat(counts)
        keys += store.tie_order.take(entry_docs)
        order = keys.argsort()
        keys = keys.take(order)
        is_new = changes(keys)
        cell = np.empty_like(order)
        cell[order] = is_new.cumsum() - 1
        starts = keys.compress(is_new).searchsorted(first_keys)
        docs = entry_docs.take(order.compress(is_new))

        levels = np.empty((len(signals), len(docs)))
        for query, (start, end) in zip(queries, pairwise(starts), strict=True) if signals else ():
            ascending = start + docs[start:end].argsort()
            for signal, own in zip(signals, levels, strict=True):
                own[ascending] = signal.levels(query.parsed, docs.take(ascending))

        lever_sets = list(dict.fromkeys([(), *(e.scored.levers for e in entries)]))
        return cls(
            reader,
            starts,
            docs,
            reader.lengths.take(docs, axis=1),
            signals,
            levels,
            np.array([e.scored.weight for e in entries], float),
            lever_sets,
            np.array([lever_sets.index(e.scored.levers) for e in entries], np.intp),
            np.array([len(e.docs) for e in entries], np.intp),
            cell,
            np.concatenate([no_tf, *(e.tf for e in entries)], axis=1),
        )

    def scores(self, setting: Setting) -> Floats:
        weights = field_weights(self.reader, setting)
        cell = self.cell.astype(np.intp, copy=False)
        relative_length = weighted(self.lengths, weights) / average_length(self.reader, weights)
        factor = length_factor(relative_length, setting["b"]).take(cell)
        saturation = FORMULAS[setting["ranker"]].saturation
        by_entry = self.weights.repeat(self.sizes)
        by_entry *= saturation(weighted(self.tf, weights), factor, setting["k1"])
        if len(self.lever_sets) > 1:
            by_entry *= self._by_entry([lever_weight(setting, keys) for keys in self.lever_sets])
        scores = self._by_cell(cell, by_entry)
        for signal, level in zip(self.signals, self.levels, strict=True):
            if weight := setting[signal.key]:
                scores *= signal.factor(weight, level)
        return scores

    def doc_ids(self, cells: Ints) -> list[str]:
        return self.reader.store.ids.take(self.docs.take(cells))

    def grades(self, judged: Sequence[Mapping[str, float]]) -> Floats:
        store = self.reader.store
        grades = np.full(len(self.docs), np.nan)
        if not len(grades):
            return grades
        doc_ids = list(chain.from_iterable(judged))
        docs = np.array(store.ids.find(doc_ids), np.int64)
        values = np.fromiter(chain.from_iterable(j.values() for j in judged), float, len(doc_ids))
        rows = np.arange(len(judged)).repeat(list(map(len, judged)))
        keys = self.rows * store.size + store.tie_order.take(self.docs)
        sought = rows * store.size + store.tie_order.take(docs)
        cells = keys.searchsorted(sought)
        found = (keys.take(cells, mode="clip") == sought) & (docs >= 0)
        grades[cells[found]] = values[found]
        return grades

    def narrowed(self, region: Region, depth: int | Ints, wanted: Bools) -> tuple["Matches", Ints]:
        depths = np.broadcast_to(depth, len(self.starts) - 1)
        depth = int(depths.max())
        low, high = self._sum_range(region)
        if self.signals and len(low):
            low, high = times((low, high), self._relative_factor_range(region, depth))
        high += 1e-9 * (1 + abs(high))  # rounding can step outside the bounds
        # A document goes if `depth` others always beat it, or if it never beats a wanted one.
        bar = np.full(len(self.starts) - 1, -np.inf)
        full = np.diff(self.starts) > depths
        if full.any():
            order, starts = self.top(low, depth)
            bar[full] = low[order[starts[:-1][full] + depths[full] - 1]]
        wanted = wanted & (high >= bar[self.rows])
        lowest_wanted = np.full(len(bar), np.inf)
        np.minimum.at(lowest_wanted, self.rows[wanted], low[wanted])
        kept = high >= np.maximum(bar, lowest_wanted)[self.rows]
        return self.where(kept), np.flatnonzero(kept)

    def where(self, kept: Bools) -> "Matches":
        """Only some of the cells. They keep their scores under every setting."""
        renumbered = offsets(kept.astype(np.int64))
        entries = np.flatnonzero(kept[self.cell])
        return replace(
            self,
            starts=renumbered[self.starts],
            docs=self.docs[kept].astype(np.int32),
            lengths=self.lengths.compress(kept, axis=1),
            levels=self.levels.compress(kept, axis=1),
            sizes=np.diff(entries.searchsorted(offsets(self.sizes))),
            cell=renumbered[self.cell[entries]].astype(np.min_scalar_type(renumbered[-1])),
            tf=self.tf.take(entries, axis=1),
        )

    def _sum_range(self, region: Region) -> Extremes:
        """The least and the most that each cell's clauses add up to."""
        bounds = Bounds(self.reader, region)
        cell = self.cell.astype(np.intp, copy=False)
        saturations = bounds.saturations(self.tf, self.lengths.take(cell, axis=1))
        weights = self.weights.repeat(self.sizes)
        by_entry = times((weights, weights), saturations)
        if len(self.lever_sets) > 1:
            least, most = zip(*map(bounds.levers, self.lever_sets), strict=True)
            by_entry = times(by_entry, (self._by_entry(least), self._by_entry(most)))
        low, high = (self._by_cell(cell, end) for end in by_entry)
        return low, high

    def _relative_factor_range(self, region: Region, depth: int) -> Extremes:
        """The range of each cell's factors, over those of the last of its query's results.

        Dividing all of a query's scores by one number changes no rank. Factors rise together, so
        this makes the ranges far narrower where they matter.
        """
        order, starts = self.top(self.scores(region.setting), depth)
        last = order.take(np.minimum(starts[:-1] + depth, starts[1:]) - 1).take(self.rows)
        return factor_range(self.signals, self.levels, region, self.levels.take(last, axis=1))

    def _by_entry(self, by_lever_set: Sequence[float]) -> Floats:
        return np.array(by_lever_set, float).take(self.levers).repeat(self.sizes)

    def _by_cell(self, cell: Ints, by_entry: Floats) -> Floats:
        # bincount adds in the entries' order, so every path rounds alike and ties stay ties.
        return np.bincount(cell, by_entry, len(self.docs)).astype(float, copy=False)
