"""The default source: a corpus on this machine, through its own index."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np

from workbench.arrays import Floats
from workbench.bm25 import length_factor
from workbench.errors import WorkbenchError
from workbench.formats.corpus import Corpus
from workbench.index.analysis import Analyzer
from workbench.index.cache import index_path, open_index
from workbench.index.inverted import Index
from workbench.progress import Progress
from workbench.ranking.document import Document
from workbench.ranking.explanation import Explanation, TermScore
from workbench.ranking.lexical.matches import Entries, Matches
from workbench.ranking.lexical.maxscore import contenders
from workbench.ranking.lexical.postings import Reader, Term
from workbench.ranking.source import Source, Word
from workbench.settings.setting import Region, Setting

GROUP_ENTRIES = 100_000  # a group's arrays stay in the processor's cache
FEW_POSTINGS = 2_000  # scoring this many costs less than pruning them


class Embedded(Source):
    def __init__(self, index: Index, name: str, stale: Callable[[], bool] = bool) -> None:
        self.index, self.name, self._stale = index, name, stale
        self.size, self.fields, self.analyzer = index.size, index.fields, index.analyzer
        self._spare: list[Floats] = []

    @classmethod
    def open(cls, corpus: Corpus, language: str, progress: Progress) -> "Embedded":
        analyzer = Analyzer(language)
        path = index_path(corpus, analyzer)
        index = open_index(corpus, analyzer, path, progress)
        return cls(index, corpus.name, lambda: index_path(corpus, analyzer) != path)

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256(self.index.ids.data.data)
        digest.update(self.index.text.data)
        return digest.hexdigest()[:16]

    def candidates(self, texts: Sequence[str], region: Region, depth: int) -> Iterator[Matches]:
        reader = Reader(self.index, region.low)
        group, size = [], 0
        for text in texts:
            group.append(entries := self._entries(reader, reader.terms(text), region, depth))
            size += sum(len(docs) for docs, _, _ in entries)
            if size >= GROUP_ENTRIES:
                yield Matches.gather(reader, group)
                group, size = [], 0
        if group:
            yield Matches.gather(reader, group)

    def explain(self, text: str, setting: Setting, doc_ids: Sequence[str]) -> list[Explanation]:
        index, reader = self.index, Reader(self.index, setting)
        numbers = index.ids.find(doc_ids)
        if -1 in numbers:
            raise WorkbenchError(f"the corpus has no document {doc_ids[numbers.index(-1)]!r}.")
        docs = np.array(numbers, np.int32)
        lengths = reader.length(docs).tolist()
        parts: list[list[TermScore]] = [[] for _ in doc_ids]
        for term in reader.terms(text):
            postings = term.postings
            which, tfs = postings.lookup(docs)
            plain = index.docs[postings.span].searchsorted(docs[which]) + postings.span.start
            by_field = zip(*(column[plain].tolist() for column in index.field_tf), strict=True)
            found = zip(which.tolist(), tfs.tolist(), by_field, strict=True)
            for at, tf, counts in found:
                relative = lengths[at] / reader.average_length
                saturation = float(setting.saturation(tf, relative))
                part = TermScore(
                    term.text,
                    term.repeats,
                    tf,
                    len(postings.docs),
                    postings.idf,
                    length_factor(relative, setting.b) if setting.formula.tunable else 1.0,
                    saturation,
                    term.weight * saturation,
                    {name: n for name, n in zip(self.fields, counts, strict=True) if n},
                )
                parts[at].append(part)
        asked = dict.fromkeys(self.analyzer.terms(text))
        return [
            _explanation(doc_id, terms, asked, length, reader.average_length)
            for doc_id, terms, length in zip(doc_ids, parts, lengths, strict=True)
        ]

    def documents(self, doc_ids: Iterable[str]) -> dict[str, Document]:
        doc_ids = list(doc_ids)
        found = zip(doc_ids, self.index.ids.find(doc_ids), strict=True)
        return {i: Document(i, self.index.stored(doc)) for i, doc in found if doc >= 0}

    def absent(self, doc_ids: Iterable[str]) -> set[str]:
        doc_ids = list(set(doc_ids))
        return {i for i, doc in zip(doc_ids, self.index.ids.find(doc_ids), strict=True) if doc < 0}

    def scan(self) -> Iterator[Document]:
        return (Document(self.index.ids[doc], self.index.stored(doc)) for doc in range(self.size))

    def words(self, text: str) -> list[Word]:
        tokens, starts = list(self.analyzer.tokens(text)), self.index.starts
        numbers = self.index.terms.find([token.term for token in tokens])
        return [
            Word(*token, int(starts[number + 1] - starts[number]) if number >= 0 else 0)
            for token, number in zip(tokens, numbers, strict=True)
        ]

    def stale(self) -> bool:
        with suppress(WorkbenchError, OSError):  # a corpus that is gone leaves its index usable
            return self._stale()
        return False

    def _entries(
        self, reader: Reader, terms: list[Term], region: Region, depth: int
    ) -> list[Entries]:
        if sum(len(term.postings.docs) for term in terms) <= FEW_POSTINGS + 2 * depth:
            return [term.entries for term in terms]
        return contenders(reader, terms, region, depth, self._spare)


def _explanation(
    doc_id: str, terms: list[TermScore], asked: Iterable[str], length: float, average: float
) -> Explanation:
    score = 0.0
    for term in terms:  # not sum(), which from Python 3.12 rounds otherwise than the ranking does
        score += term.score
    held = {term.term for term in terms}
    missing = tuple(term for term in asked if term not in held)
    return Explanation(doc_id, score, tuple(terms), missing, length, average)
