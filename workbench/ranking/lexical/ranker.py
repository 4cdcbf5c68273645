"""BM25, its variants and the lexical levers, over a local index."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial

import numpy as np

from workbench.arrays import Bools, Floats, Ints, ranges
from workbench.bm25 import FORMULAS
from workbench.errors import WorkbenchError
from workbench.index.directory import Directory
from workbench.index.inverted import Index
from workbench.judgments.model import Query
from workbench.progress import Progress, quiet
from workbench.ranking.collection import Collection
from workbench.ranking.explanation import Explanation
from workbench.ranking.lexical.admission import admitted
from workbench.ranking.lexical.explaining import Explainer, analysis_remarks
from workbench.ranking.lexical.matches import Entries, Gathered, Matches
from workbench.ranking.lexical.maxscore import MaxScore
from workbench.ranking.lexical.postings import Reader
from workbench.ranking.lexical.query import ParsedQuery, QueryParser, Wording
from workbench.ranking.lexical.scoring import Bounds
from workbench.ranking.lexical.signals import Boosted, Coverage, Exact, Signal, factor_range
from workbench.ranking.lexical.spelling import Speller
from workbench.ranking.lexical.synonyms import SynonymMap
from workbench.ranking.lexical.values import FieldValues
from workbench.ranking.ranker import Ranker, Word
from workbench.settings.region import Region
from workbench.settings.setting import Setting
from workbench.threads import OncePerKey

GROUP_ENTRIES = 100_000  # a group's arrays stay in the processor's cache
FEW_POSTINGS = 2_000  # scoring this many costs less than pruning them


class LexicalRanker(Ranker):
    """Ranks by the query's words.

    It is built for what decides which clauses a query has and which documents hold them: the
    analysis, the searched fields and the wording.
    """

    def __init__(
        self,
        collection: Collection,
        directory: Directory,
        values: FieldValues,
        index: Index,
        fields: Sequence[str],
        wording: Wording,
    ) -> None:
        self.collection = collection
        self.store = directory.store
        self.index = index
        self.analyzer = index.analyzer
        self._directory = directory
        self._values = values
        self._fields = fields
        self._wording = wording
        self._exact = OncePerKey[Exact]()
        self._spare_sums: list[Floats] = []  # clearing what a query touched is quicker than new ones

    def prepare(self, setting: Setting, progress: Progress) -> None:
        """Build what the setting's levers need, and refuse values that the corpus cannot take."""
        if self._needs_positions(setting):
            self._by_field.reader.positions(progress)
        for field in setting.filter:
            self._values.column(field, progress)
        self.passing(setting)
        self._signals(Region(setting), progress)

    def prepared(self, setting: Setting) -> bool:
        """Whether `prepare` has nothing slow left to do."""
        return (
            (not self._needs_positions(setting) or self._by_field.reader.has_positions)
            and all(map(self._values.has, [*setting.filter, *setting.boost]))
            and all(field in self._exact for field in setting.exact)
        )

    def passing(self, setting: Setting) -> Bools | None:
        """Which documents pass the filters, in the corpus's order. None if there are no filters."""
        return self._values.passing(setting.filter)

    def candidates(self, queries: Sequence[Query], region: Region, depth: int) -> Iterator[Matches]:
        return self._gather(queries, region, region, depth)

    def shortlist(self, queries: Sequence[Query], region: Region, depth: int) -> Iterator[Matches]:
        for matches in self._gather(queries, region, Region(region.setting), depth):
            order, starts = matches.top(matches.scores(region.setting), depth)
            kept = np.zeros(len(matches.docs), bool)
            kept[order[ranges(starts[:-1], np.minimum(np.diff(starts), depth))]] = True
            yield matches.where(kept)

    def explain(self, query: Query, setting: Setting, doc_ids: Sequence[str]) -> list[Explanation]:
        numbers = self.store.ids.find(doc_ids)
        if -1 in numbers:
            raise WorkbenchError(f"the corpus has no document {doc_ids[numbers.index(-1)]!r}.")
        parser = self._by_field
        parsed = parser.parse(query.text, FORMULAS[setting["ranker"]], pairs=setting["phrase"] > 0)
        explainer = Explainer(parser.reader, parsed, setting, np.array(numbers, np.int32))
        signals = self._signals(Region(setting))
        remarks = list(analysis_remarks(self.analyzer, setting, query.text, self.words))
        return list(explainer.explanations(signals, self._values, remarks))

    def words(self, text: str) -> list[Word]:
        parser = self._by_field
        tokens = list(self.analyzer.tokens(text))
        terms = list(dict.fromkeys(token.term for token in tokens))
        df = {term: len(p.docs) for term, p in zip(terms, parser.reader.terms(terms), strict=True)}
        words = [Word(*token, df[token.term]) for token in tokens]
        for item in parser.rewritten(self.analyzer.words(text)):
            for at in range(item.first, item.last + 1):
                word = words[at]
                if not word.term:
                    continue
                if parser.stops(item.clause) and not item.corrects:
                    words[at] = word._replace(term="", df=0)
                elif item.clause.terms != (word.term,):
                    words[at] = word._replace(searched_as=word.searched_as + item.clause.terms)
        return words

    def _gather(
        self, queries: Sequence[Query], region: Region, reach: Region, depth: int
    ) -> Iterator[Matches]:
        """What is in the top anywhere in `reach`, ready to be scored anywhere in `region`."""
        setting = region.setting
        parser = self._parser(region)
        reader = parser.reader
        signals = self._signals(region)
        bounds = Bounds(reader, reach)
        passing = self.passing(setting)
        pairs = region.range("phrase")[1] > 0
        group = []
        size = 0
        for query in queries:
            parsed = parser.parse(query.text, FORMULAS[setting["ranker"]], pairs=pairs)
            clauses = admitted(parsed, setting["min_match"], passing, self.index.size)
            clauses = [scored for scored in clauses if len(scored.postings.docs)]
            if sum(len(scored.postings.docs) for scored in clauses) <= FEW_POSTINGS + 2 * depth:
                entries = [Entries(s, s.postings.docs, s.postings.tf) for s in clauses]
            else:
                handicap = partial(_handicap, signals, parsed, reach) if signals else None
                sums = self._zeroed_sums()
                entries = MaxScore(reader, bounds, depth, sums, handicap).entries(clauses)
                self._spare_sums.append(sums)
            group.append(Gathered(parsed, entries))
            size += sum(len(entry.docs) for entry in entries)
            if size >= GROUP_ENTRIES:
                yield Matches.gather(reader, signals, group)
                group = []
                size = 0
        if group:
            yield Matches.gather(reader, signals, group)

    def _parser(self, region: Region) -> QueryParser:
        """With all weights at 1, the index's sums over its fields save a good deal of work."""
        unweighted = all(region.range(f"fields.{name}") == (1, 1) for name in self._fields)
        if unweighted and len(self._fields) == len(self.index.fields):
            return self._summed
        return self._by_field

    @cached_property
    def _by_field(self) -> QueryParser:
        return QueryParser(Reader(self._directory, self.index, self._fields), self._wording)

    @cached_property
    def _summed(self) -> QueryParser:
        reader = Reader(self._directory, self.index, self._fields, summed=True)
        return QueryParser(reader, self._wording)

    def _needs_positions(self, setting: Setting) -> bool:
        synonyms = self._wording.synonyms
        phrases = synonyms is not None and synonyms.has_phrases
        return phrases or self._wording.corrects or setting["phrase"] > 0

    def _signals(self, region: Region, progress: Progress = quiet) -> list[Signal]:
        """Those that count anywhere in the region, in one order, so that products round alike."""
        signals: list[Signal] = []
        for key in sorted({*region.setting.values, *region.ranges}):
            name, _, field = key.partition(".")
            if name not in ("coverage", "exact", "boost") or not region.range(key)[1]:
                continue
            if name == "coverage":
                signals.append(Coverage())
            elif name == "exact":
                signals.append(self._exact.get(field, partial(self._new_exact, field, progress)))
            else:
                self._values.column(field, progress)
                signals.append(Boosted(field, self._values.boost(field), self.store))
        return signals

    def _new_exact(self, field: str, progress: Progress) -> Exact:
        index = self.index
        if field not in index.fields:
            index = self._directory.index(self.analyzer, [field], progress)
        return Exact(Reader(self._directory, index, [field]))

    def _zeroed_sums(self) -> Floats:
        try:
            return self._spare_sums.pop()
        except IndexError:
            return np.zeros((2, self.index.size), np.float32)


def _handicap(
    signals: Sequence[Signal], query: ParsedQuery, region: Region, docs: Ints
) -> Floats:
    least, _ = factor_range(signals, [signal.levels(query, docs) for signal in signals], region)
    _, greatest = factor_range(signals, [1.0] * len(signals), region)
    handicap: Floats = least / greatest
    return handicap
