"""BM25, its variants and the lexical levers, over a local index."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from workbench.arrays import Bools
from workbench.bm25 import FORMULAS
from workbench.errors import WorkbenchError
from workbench.index.directory import Directory
from workbench.index.inverted import Index
from workbench.judgments.model import Query
from workbench.progress import Progress, quiet
from workbench.ranking.collection import Collection
from workbench.ranking.lexical.matches import Matches
from workbench.ranking.lexical.postings import PostingsReader
from workbench.ranking.lexical.query import QueryParser, Wording
from workbench.ranking.lexical.search import LexicalSearch
from workbench.ranking.lexical.signals import Boosted, Coverage, Exact, Signal
from workbench.ranking.lexical.values import FieldValues
from workbench.ranking.ranker import Ranker, Ranking, Word
from workbench.settings.region import Region
from workbench.settings.setting import Setting
from workbench.threads import OncePerKey

if TYPE_CHECKING:
    from workbench.ranking.explanation import Explanation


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
        self._last_search: LexicalSearch | None = None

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
        return self._search(region, region).matches(queries, depth)

    def shortlist(self, queries: Sequence[Query], region: Region, depth: int) -> Iterator[Matches]:
        for matches in self._search(region, Region(region.setting)).matches(queries, depth):
            top, _ = matches.top_exactly(matches.scores(region.setting), depth)
            kept = np.zeros(len(matches.docs), bool)
            kept[top] = True
            yield matches.where(kept)

    def rankings(self, queries: Sequence[Query], setting: Setting, depth: int) -> Iterator[Ranking]:
        search = self._last_search
        if search is None or search.setting != setting:
            region = Region(setting)
            search = self._search(region, region)
            self._last_search = search
        if search.has_levers:
            return super().rankings(queries, setting, depth)
        return search.rankings(queries, depth)

    def explain(
        self, query: Query, setting: Setting, doc_ids: Sequence[str]
    ) -> list["Explanation"]:
        from workbench.ranking.lexical.explaining import Explainer, analysis_remarks

        numbers = self.store.ids.find(doc_ids)
        if -1 in numbers:
            raise WorkbenchError(f"the corpus has no document {doc_ids[numbers.index(-1)]!r}.")
        parser = self._by_field
        parsed = parser.parse(query.text, FORMULAS[setting["ranker"]], pairs=setting["phrase"] > 0)
        docs, places = np.unique(np.array(numbers, np.int32), return_inverse=True)
        explainer = Explainer(parser.reader, parsed, setting, docs)
        signals = self._signals(Region(setting))
        remarks = list(analysis_remarks(self.analyzer, setting, query.text, self.words))
        explanations = list(explainer.explanations(signals, self._values, remarks))
        return [explanations[place] for place in places]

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

    def _search(self, region: Region, reach: Region) -> LexicalSearch:
        passing = self.passing(region.setting)
        return LexicalSearch(self._parser(region), self._signals(region), passing, region, reach)

    def _parser(self, region: Region) -> QueryParser:
        """With all weights at 1, the index's sums over its fields save a good deal of work."""
        unweighted = all(region.range(f"fields.{name}") == (1, 1) for name in self._fields)
        if unweighted and len(self._fields) == len(self.index.fields):
            return self._summed
        return self._by_field

    @cached_property
    def _by_field(self) -> QueryParser:
        return QueryParser(PostingsReader(self._directory, self.index, self._fields), self._wording)

    @cached_property
    def _summed(self) -> QueryParser:
        reader = PostingsReader(self._directory, self.index, self._fields, summed=True)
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
        return Exact(PostingsReader(self._directory, index, [field]))
