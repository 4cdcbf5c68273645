"""BM25 and its variants, over a local index."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from workbench.arrays import Floats
from workbench.bm25 import length_factor
from workbench.errors import WorkbenchError
from workbench.index.inverted import Index
from workbench.judgments.model import Query
from workbench.ranking.collection import Collection
from workbench.ranking.explanation import Explanation, Sum, TermScore
from workbench.ranking.lexical.matches import Entries, Matches
from workbench.ranking.lexical.maxscore import contenders
from workbench.ranking.lexical.postings import Reader, Term, saturation
from workbench.ranking.ranker import Ranker, Word
from workbench.settings.region import Region
from workbench.settings.setting import Setting

GROUP_ENTRIES = 100_000  # a group's arrays stay in the processor's cache
FEW_POSTINGS = 2_000  # scoring this many costs less than pruning them


class LexicalRanker(Ranker):
    """Ranks by the query's terms, under any formula, k1, b and field weights."""

    def __init__(self, collection: Collection, index: Index) -> None:
        self.collection = collection
        self.index = index
        self.analyzer = index.analyzer
        self._spare: list[Floats] = []

    def candidates(self, queries: Sequence[Query], region: Region, depth: int) -> Iterator[Matches]:
        reader = Reader(self.index, region.setting)
        group, size = [], 0
        for query in queries:
            group.append(entries := self._entries(reader, reader.terms(query.text), region, depth))
            size += sum(len(docs) for docs, _, _ in entries)
            if size >= GROUP_ENTRIES:
                yield Matches.gather(reader, group)
                group, size = [], 0
        if group:
            yield Matches.gather(reader, group)

    def explain(self, query: Query, setting: Setting, doc_ids: Sequence[str]) -> list[Explanation]:
        index, reader = self.index, Reader(self.index, setting)
        numbers = index.ids.find(doc_ids)
        if -1 in numbers:
            raise WorkbenchError(f"the corpus has no document {doc_ids[numbers.index(-1)]!r}.")
        docs = np.array(numbers, np.int32)
        lengths = reader.length(docs).tolist()
        parts: list[list[TermScore]] = [[] for _ in doc_ids]
        for term in reader.terms(query.text):
            postings = term.postings
            which, tfs = postings.lookup(docs)
            plain = index.docs[postings.span].searchsorted(docs[which]) + postings.span.start
            by_field = zip(*(column[plain].tolist() for column in index.field_tf), strict=True)
            found = zip(which.tolist(), tfs.tolist(), by_field, strict=True)
            for at, tf, counts in found:
                relative = lengths[at] / reader.average_length
                saturated = float(saturation(setting, tf, relative))
                part = TermScore(
                    term.text,
                    term.repeats,
                    tf,
                    len(postings.docs),
                    postings.idf,
                    length_factor(relative, setting.b) if setting.is_active("b") else 1.0,
                    saturated,
                    term.weight * saturated,
                    {name: n for name, n in zip(index.fields, counts, strict=True) if n},
                )
                parts[at].append(part)
        asked = dict.fromkeys(self.analyzer.terms(query.text))
        return [
            _explanation(doc_id, terms, asked, length, reader.average_length)
            for doc_id, terms, length in zip(doc_ids, parts, lengths, strict=True)
        ]

    def words(self, text: str) -> list[Word]:
        tokens, starts = list(self.analyzer.tokens(text)), self.index.starts
        numbers = self.index.terms.find([token.term for token in tokens])
        return [
            Word(*token, int(starts[number + 1] - starts[number]) if number >= 0 else 0)
            for token, number in zip(tokens, numbers, strict=True)
        ]

    def _entries(
        self, reader: Reader, terms: list[Term], region: Region, depth: int
    ) -> list[Entries]:
        if sum(len(term.postings.docs) for term in terms) <= FEW_POSTINGS + 2 * depth:
            return [term.entries for term in terms]
        return contenders(reader, terms, region, depth, self._spare)


def _explanation(
    doc_id: str, terms: list[TermScore], asked: Iterable[str], length: float, average: float
) -> Explanation:
    held = {term.term for term in terms}
    missing = tuple(term for term in asked if term not in held)
    return Explanation(doc_id, Sum("terms", tuple(terms)), missing, length, average)
