"""What to search for in place of a word that no document holds."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache

from workbench.ranking.lexical.clauses import Terms
from workbench.ranking.lexical.postings import Reader

LONGEST_WORD = 40
MOST_PARTS = 4
SHORTEST_LOOSE_PART = 3


class Speller:
    """Corrects words by those of the searched fields."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._analyzer = reader.index.analyzer
        self.corrected = lru_cache(maxsize=10_000)(self._corrected)

    def _corrected(self, word: str) -> Terms:
        """The terms to search for, if there are any.

        Parts that some document has side by side are the surest sign, so they come first. Then
        comes the nearest word, and last two words that the documents only have apart.
        """
        word = self._analyzer.folded(word)
        if len(word) > LONGEST_WORD or word.isdigit():
            return ()
        return self._joined(word) or self._nearest(word) or self._two_words(word)

    def _joined(self, word: str) -> Terms:
        splits = [(parts, terms) for parts, terms in self._splits(word, (), 0) if len(terms) > 1]
        if not splits:
            return ()
        return min(splits, key=lambda split: (split[0], -self._df(split[1])))[1]

    def _splits(self, rest: str, terms: Terms, parts: int) -> Iterator[tuple[int, Terms]]:
        """The ways to cut `rest` into words that go on from `terms` in some document."""
        if not rest:
            yield parts, terms
        elif parts < MOST_PARTS:
            for size in range(1, len(rest) + 1):
                term = self._analyzer.term(rest[:size])
                longer = (*terms, term) if term else terms
                if not term or self._df(longer):
                    yield from self._splits(rest[size:], longer, parts + 1)

    def _nearest(self, word: str) -> Terms:
        """Within one edit, or two from six letters on. A swap of neighbours is one edit."""
        from rapidfuzz.distance import OSA
        from rapidfuzz.process import extract

        # A changed digit makes another number or model, and not a slip.
        if len(word) < 3 or any(map(str.isdigit, word)):
            return ()
        edits = 1 if len(word) < 6 else 2
        words = self._reader.positions().words
        first = bisect_left(words, len(word) - edits, key=len)
        end = bisect_left(words, len(word) + edits + 1, key=len)
        near = extract(word, words[first:end], scorer=OSA.distance, score_cutoff=edits, limit=None)
        ranked = []
        for other, distance, _ in near:
            term = self._analyzer.term(other)
            if df := self._df((term,)):
                ranked.append((distance, -df, term))
        return (min(ranked)[2],) if ranked else ()

    def _two_words(self, word: str) -> Terms:
        """The split whose rarer word is commonest. Beside a stop word, as in `themask`, one term."""
        ranked = []
        for size in range(1, len(word)):
            parts = (word[:size], word[size:])
            terms = tuple(filter(None, map(self._analyzer.term, parts)))
            telling = all(len(part) >= SHORTEST_LOOSE_PART or part.isdigit() for part in parts)
            if terms and telling and (df := min(self._df((term,)) for term in terms)):
                ranked.append((-df, terms))
        return min(ranked)[1] if ranked else ()

    def _df(self, terms: Terms) -> int:
        postings = self._reader.phrases([terms]) if len(terms) > 1 else self._reader.terms(terms)[0]
        return len(postings.docs)
